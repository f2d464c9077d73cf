//! The library for programs with no async runtime. Each call blocks its thread.

use std::sync::Arc;

use retentio_core::{Scope, Tenant};

use crate::admin::upgrade;
use crate::background::Workers;
use crate::state::{Caller, Engine, Parts, Rights, View};
use crate::{Config, Counters, QueueStatus, Result};

/// An open store, as one tenant sees it. Clones share it, and its background work stops when the last is dropped.
#[derive(Clone)]
pub struct Memory {
    workers: Arc<Workers>,
    pub(super) tenant: Tenant,
    pub(super) rights: Rights,
}

impl Memory {
    /// Opens a SQLite file, which is created if need be, or a `postgres://` address, with the default settings.
    pub fn open(store: &str) -> Result<Self> {
        Self::with_config(Config { store: Some(store.to_owned()), ..Config::default() })
    }

    /// Opens the store that the settings name.
    pub fn with_config(config: Config) -> Result<Self> {
        Self::with_parts(config, Parts::default())
    }

    #[doc(hidden)]
    pub fn with_parts(config: Config, parts: Parts) -> Result<Self> {
        let workers = Workers::start(Arc::new(upgrade::open(config, parts)?))?;
        Ok(Self { workers: Arc::new(workers), tenant: Tenant::default(), rights: Rights::default() })
    }

    /// The same store, as another tenant sees it. Until this is called, the tenant is `default`.
    pub fn tenant(&self, name: &str) -> Result<Self> {
        Ok(Self { tenant: Tenant::new(name)?, ..self.clone() })
    }

    /// The memory of one user, customer or project. It comes into being with its first write.
    pub fn entity(&self, id: &str) -> Result<Entity> {
        Ok(Entity { memory: self.clone(), scope: self.tenant.entity(id)? })
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.engine().config
    }

    /// Loads the models now, so that the first request need not. Returns why any could not be loaded.
    pub fn warm_up(&self) -> Vec<String> {
        self.engine().warm_up()
    }

    /// Fails unless the store answers.
    pub fn ping(&self) -> Result<()> {
        self.engine().store.read()?.meta("ping").map(drop)
    }

    /// What this process has done since it opened the store, for all tenants.
    pub fn counters(&self) -> Counters {
        self.engine().counters()
    }

    /// The background work of all tenants.
    pub fn queue(&self) -> Result<QueueStatus> {
        crate::admin::status::queue(&mut self.engine().store.read()?, None)
    }

    /// Runs on this thread all the background work that is due, and returns how many batches that was. It is for
    /// programs that set `jobs.background` to false.
    pub fn run_jobs(&self) -> Result<usize> {
        crate::background::run_due(self.engine())
    }

    pub(super) fn caller(&self) -> Caller<'_> {
        Caller::new(self.engine(), &self.tenant, &self.rights)
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.workers.engine
    }
}

/// The memory of one user, customer or project.
#[derive(Clone)]
pub struct Entity {
    pub(super) memory: Memory,
    scope: Scope,
}

impl Entity {
    /// Its id.
    pub fn id(&self) -> &str {
        self.scope.entity()
    }

    pub(super) fn view(&self) -> View<'_> {
        self.memory.caller().view(&self.scope)
    }
}
