//! What every operation works with.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use retentio_core::fold::Moment;
use retentio_core::ports::{Embedder, Extractor, Llm, Reranker};
use retentio_core::predicate::Registry;
use retentio_core::{Result, Scope, Tenant, Time, limits};
use retentio_store::Store;

use super::activity::Activity;
use super::cache::{Cache, Shared};
use super::models::Models;
use super::sheet::Sheet;
use super::tombstones::{self, Tombstones};
use crate::{Config, Counters};

/// How far the database's clock is allowed to be ahead of this process's.
const CLOCK_SKEW_SECONDS: i64 = 30;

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
    erasure_secret: String,
}

impl Engine {
    pub fn open(config: Config, parts: Parts) -> Result<Self> {
        config.validate()?;
        let table = config.extraction.table()?;
        let (registry, models) = (table.registry(), Models::new(&config, table, parts)?);
        let redis = config.redis.as_ref().map(|redis| redis.0.as_str());
        let store = Store::open(&config.store_address()?)?.with_redis(redis)?;
        Ok(Self {
            erasure_secret: tombstones::secret_of(&store)?,
            registry,
            models,
            store,
            cache: Cache::new(&config),
            activity: Activity::default(),
            key_changes: AtomicU64::new(0),
            counters: Mutex::default(),
            config,
        })
    }

    /// The present, for reads. A commit has the database's.
    pub fn now(&self) -> Time {
        self.store.clock().now()
    }

    /// The entity's episodes and facts, with every write that had been acknowledged when this was called.
    pub fn cached(&self, scope: &Scope) -> Result<Shared> {
        self.cache.cached(self, scope)
    }

    /// The entity's facts that are shared or are private to `agent`. An operation asks its view for them.
    pub fn sheet(&self, scope: &Scope, agent: Option<&str>) -> Result<Arc<Sheet>> {
        Ok(self.cached(scope)?.read().facts.sheet(scope.entity(), agent, self.now()))
    }

    pub fn tombstones(&self, scope: &Scope) -> Tombstones {
        Tombstones::new(&self.erasure_secret, scope)
    }

    /// Whether this process does background work.
    pub fn has_workers(&self) -> bool {
        self.config.jobs.background && !self.store.is_read_only()
    }

    /// How facts are read at `time`; by default, now. Call it once the entity has been read from the cache.
    pub fn moment(&self, time: Option<Time>) -> Moment {
        Moment {
            time: time.unwrap_or_else(|| self.present()),
            half_life_days: self.config.forgetting.fact_half_life_days,
        }
    }

    /// Now, but not before the writes that have been read: by a clock that is behind, a new fact would not yet hold.
    fn present(&self) -> Time {
        // The episodes of one write are dated a microsecond apart, from the time of its commit.
        let written = Time::from_micros(self.cache.latest_commit().micros() + limits::BATCH as i64);
        let now = self.now();
        written.clamp(now, now.plus_seconds(CLOCK_SKEW_SECONDS))
    }

    /// Every entity of one tenant, or of all.
    pub fn all_entities(&self, tenant: Option<&Tenant>) -> Result<Vec<Scope>> {
        let (mut scopes, mut after) = (Vec::new(), None);
        loop {
            let page = self.store.read()?.all_entities(after.as_ref(), limits::PAGE)?;
            let Some(last) = page.last() else { return Ok(scopes) };
            after = Some(last.scope.clone());
            scopes.extend(
                page.into_iter().map(|head| head.scope).filter(|scope| tenant.is_none_or(|it| it == scope.tenant())),
            );
        }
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
