//! What every operation works with.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use retentio_core::ports::{Embedder, Extractor, Llm, Reranker};
use retentio_core::predicate::Registry;
use retentio_core::{Result, Scope, Time};
use retentio_store::Store;

use crate::cache::{Cache, Shared};
use crate::jobs::Activity;
use crate::models::Models;
use crate::{Config, Counters, upgrade};

/// Stand-ins for the models that the settings name, for tests.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Parts {
    pub embedder: Option<Arc<dyn Embedder>>,
    pub reranker: Option<Arc<dyn Reranker>>,
    pub llm: Option<Arc<dyn Llm>>,
    pub extractor: Option<Arc<dyn Extractor>>,
}

pub(crate) struct Engine {
    pub config: Config,
    pub store: Store,
    pub models: Models,
    pub cache: Cache,
    pub activity: Activity,
    pub registry: Registry,
    pub key_changes: AtomicU64,
    counters: Mutex<Counters>,
    pub erasure_key: OnceLock<String>,
}

impl Engine {
    pub fn open(config: Config, parts: Parts) -> Result<Self> {
        config.validate()?;
        let table = config.extraction.table()?;
        let engine = Self {
            registry: table.registry(),
            models: Models::new(&config, table, parts)?,
            store: Store::open(&config.store_address()?)?
                .with_redis(config.redis.as_ref().map(|redis| redis.0.as_str()))?,
            cache: Cache::new(&config),
            activity: Activity::default(),
            key_changes: AtomicU64::new(0),
            counters: Mutex::default(),
            erasure_key: OnceLock::new(),
            config,
        };
        upgrade::finish(&engine).map(|()| engine)
    }

    /// The present, for reads. A commit has the database's.
    pub fn now(&self) -> Time {
        self.store.clock().now()
    }

    /// The entity's episodes and facts, with every write that had been acknowledged when this was called.
    pub fn view(&self, scope: &Scope) -> Result<Shared> {
        self.cache.view(self, scope)
    }

    pub fn count(&self, change: impl FnOnce(&mut Counters)) {
        change(&mut self.counters.lock());
    }

    pub fn counters(&self) -> Counters {
        Counters { cache_bytes: self.cache.bytes() as u64, ..self.counters.lock().clone() }
    }

    pub fn warm_up(&self) -> Vec<String> {
        self.config.context.encoding.count("");
        let extractor = self.models.extractor.as_ref().and_then(|extractor| extractor.warm_up().err());
        let problems = [self.models.embedder(&self.store, None).err(), self.models.reranker(None).err(), extractor];
        problems.into_iter().flatten().map(|error| error.detail).collect()
    }
}
