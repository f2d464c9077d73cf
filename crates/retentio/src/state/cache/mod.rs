//! The indexes of recently used entities, bounded in bytes and idle time.
//!
//! Every read compares the entity's stamp in the store with the cached one, and catches up or reloads, so the cache is
//! never stale, across processes too. An entity larger than the whole cache is loaded for each read, which is slow.

mod cached;
pub(crate) mod digests;
mod facts;
mod histories;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

pub(crate) use cached::{Cached, Shared};
use parking_lot::{Mutex, RwLock};
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use retentio_core::{Result, Scope, Time};
use retentio_store::Stamp;

use self::histories::Histories;
use crate::Config;
use crate::state::Engine;

/// What an entry costs besides its index.
const ENTRY_BYTES: usize = 2_048;

const USUAL_ENTITIES: usize = 1_000;

struct Loaded {
    cached: Shared,
    stamp: Stamp,
    model: Option<String>,
}

struct Slot {
    /// Held during a load, so that readers who come meanwhile share it.
    loaded: Mutex<Option<Loaded>>,
    used: Mutex<Instant>,
}

/// A slot, and its size when it was last loaded.
type Entry = (Arc<Slot>, usize);

#[derive(Clone)]
struct ByBytes;

impl Weighter<Scope, Entry> for ByBytes {
    fn weight(&self, _: &Scope, (_, bytes): &Entry) -> u64 {
        *bytes as u64
    }
}

pub(crate) struct Cache {
    slots: quick_cache::sync::Cache<Scope, Entry, ByBytes>,
    pub histories: Histories,
    capacity: usize,
    idle: Duration,
    /// In microseconds. See [`Cache::latest_commit`].
    latest_commit: AtomicI64,
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        let capacity = config.cache.megabytes.saturating_mul(1 << 20);
        // One shard, with no part set aside, so that one entity may fill it.
        let mut options = OptionsBuilder::new();
        options.shards(1).hot_allocation(1.0).estimated_items_capacity(USUAL_ENTITIES).weight_capacity(capacity as u64);
        let options = options.build().expect("the options are complete");
        Self {
            slots: quick_cache::sync::Cache::with_options(
                options,
                ByBytes,
                DefaultHashBuilder::default(),
                DefaultLifecycle::default(),
            ),
            histories: Histories::default(),
            capacity,
            idle: Duration::from_secs(config.cache.idle_seconds),
            latest_commit: AtomicI64::new(0),
        }
    }

    pub fn cached(&self, engine: &Engine, scope: &Scope) -> Result<Shared> {
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(engine, scope)) };
        let model = engine.models.target(&engine.store)?;
        let blank = || Arc::new(Slot { loaded: Mutex::default(), used: Mutex::new(Instant::now()) });
        let (slot, _) = self.slots.get_or_insert_with(scope, || Result::<_>::Ok((blank(), ENTRY_BYTES)))?;
        *slot.used.lock() = Instant::now();
        let mut loaded = slot.loaded.lock();
        if let Some(current) = loaded.as_ref().filter(|loaded| loaded.stamp == head.stamp() && loaded.model == model) {
            return Ok(current.cached.clone());
        }
        // Another reader may have gone past the head that was read before the lock.
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(engine, scope)) };
        let model = engine.models.target(&engine.store)?;
        self.latest_commit.fetch_max(head.updated_at.micros(), Ordering::Relaxed);
        loaded.take_if(|loaded| !head.follows(loaded.stamp) || loaded.model != model);
        let cached = if let Some(earlier) = loaded.as_ref() {
            cached::catch_up(engine, &earlier.cached, &head, model.as_deref(), earlier.stamp.version)?;
            earlier.cached.clone()
        } else {
            engine.count(|counters| counters.cache_loads += 1);
            Arc::new(RwLock::new(Cached::load(engine, &head, model.as_deref())?))
        };
        *loaded = Some(Loaded { cached: cached.clone(), stamp: head.stamp(), model });
        let bytes = cached.read().bytes() + ENTRY_BYTES;
        if bytes > self.capacity {
            tracing::warn!(bytes, "an entity is larger than the cache, so each read loads it; raise cache.megabytes");
        }
        // It fails if the entity has left the cache meanwhile.
        let _ = self.slots.replace(scope.clone(), (slot.clone(), bytes), false);
        Ok(cached)
    }

    /// When, by the database's clock, the latest commit that any cached holds was made.
    pub fn latest_commit(&self) -> Time {
        Time::from_micros(self.latest_commit.load(Ordering::Relaxed))
    }

    pub fn forget(&self, scope: &Scope) {
        self.slots.remove(scope);
        self.histories.forget(scope);
    }

    pub fn drop_idle(&self) {
        let idle = self.slots.iter().filter(|(_, (slot, _))| slot.used.lock().elapsed() >= self.idle);
        idle.for_each(|(scope, _)| self.forget(&scope));
        self.histories.drop_idle(self.idle);
    }

    pub fn bytes(&self) -> usize {
        self.slots.weight() as usize
    }

    fn absent(&self, engine: &Engine, scope: &Scope) -> Shared {
        self.forget(scope);
        Arc::new(RwLock::new(Cached::empty(engine)))
    }
}
