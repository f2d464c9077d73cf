//! The indexes of recently used entities, bounded in bytes and idle time.
//!
//! Every read compares the entity's stamp in the store with the cached one, and catches up or reloads, so the cache is
//! never stale, across processes too. An entity larger than the whole cache is loaded for each read, which is slow.

mod cached;
pub(crate) mod digests;
mod facts;
mod recency;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

pub(crate) use cached::{Cached, Shared};
use parking_lot::{Mutex, RwLock};
use recency::Recency;
use retentio_core::{Result, Scope, Time};
use retentio_store::Stamp;

use crate::Config;
use crate::state::Engine;

/// What an entry costs besides its index.
const ENTRY_BYTES: usize = 2_048;

struct Loaded {
    view: Shared,
    stamp: Stamp,
    model: Option<String>,
}

/// EpisodeLine during a load, which makes loads single-flight.
type Slot = Arc<Mutex<Option<Loaded>>>;

pub(crate) struct Cache {
    slots: Mutex<Recency<Slot>>,
    capacity: usize,
    idle: Duration,
    /// In microseconds. See [`Cache::latest_commit`].
    latest_commit: AtomicI64,
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        Self {
            slots: Mutex::default(),
            capacity: config.cache.megabytes.saturating_mul(1 << 20),
            idle: Duration::from_secs(config.cache.idle_seconds),
            latest_commit: AtomicI64::new(0),
        }
    }

    pub fn view(&self, engine: &Engine, scope: &Scope) -> Result<Shared> {
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(engine, scope)) };
        let model = engine.models.target(&engine.store)?;
        let slot = self.slots.lock().touch(scope);
        let mut loaded = slot.lock();
        if let Some(current) = loaded.as_ref().filter(|loaded| loaded.stamp == head.stamp() && loaded.model == model) {
            return Ok(current.view.clone());
        }
        // Another reader may have gone past the head that was read before the lock.
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(engine, scope)) };
        let model = engine.models.target(&engine.store)?;
        self.latest_commit.fetch_max(head.updated_at.micros(), Ordering::Relaxed);
        loaded.take_if(|loaded| !head.follows(loaded.stamp) || loaded.model != model);
        let view = if let Some(earlier) = loaded.as_ref() {
            cached::catch_up(engine, &earlier.view, &head, model.as_deref(), earlier.stamp.version)?;
            earlier.view.clone()
        } else {
            engine.count(|counters| counters.cache_loads += 1);
            Arc::new(RwLock::new(Cached::load(engine, &head, model.as_deref())?))
        };
        *loaded = Some(Loaded { view: view.clone(), stamp: head.stamp(), model });
        let bytes = view.read().bytes() + ENTRY_BYTES;
        self.resize(scope, bytes);
        Ok(view)
    }

    /// When, by the database's clock, the latest commit that any view holds was made.
    pub fn latest_commit(&self) -> Time {
        Time::from_micros(self.latest_commit.load(Ordering::Relaxed))
    }

    pub fn forget(&self, scope: &Scope) {
        // Freeing a large entity takes a while, so here and below it is done after the lock.
        let _removed = self.slots.lock().remove(scope);
    }

    pub fn drop_idle(&self) {
        let _removed = self.slots.lock().trim(self.capacity, self.idle);
    }

    pub fn bytes(&self) -> usize {
        self.slots.lock().bytes()
    }

    fn absent(&self, engine: &Engine, scope: &Scope) -> Shared {
        self.forget(scope);
        Arc::new(RwLock::new(Cached::empty(engine)))
    }

    fn resize(&self, scope: &Scope, bytes: usize) {
        if bytes > self.capacity {
            tracing::warn!(bytes, "an entity is larger than the cache, so each read loads it; raise cache.megabytes");
            return self.forget(scope);
        }
        let _removed = {
            let mut slots = self.slots.lock();
            slots.resize(scope, bytes);
            slots.trim(self.capacity, Duration::MAX)
        };
    }
}
