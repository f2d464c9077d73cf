//! The indexes of recently used entities, bounded in bytes and idle time.
//!
//! Every read compares the entity's stamp in the store with the cached one, and catches up or reloads, so the cache is
//! never stale, across processes too. An entity larger than the whole cache is loaded for each read, which is slow.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use retentio_core::{Result, Scope, Time};
use retentio_rank::Index;
use retentio_store::{Head, Profile, Stamp};

use crate::Config;
use crate::engine::Engine;
use crate::facts::FactIndex;

/// What an entry costs besides its index.
const ENTRY_BYTES: usize = 2_048;

/// One entity's memory. It only grows: a deletion makes a new one, so positions in it stay good between two locks.
pub(crate) struct View {
    pub index: Index,
    pub facts: FactIndex,
    pub profile: Profile,
}

/// Lock it briefly, and never across a call to a model: a reader that has to catch up waits for the lock.
pub(crate) type Shared = Arc<RwLock<View>>;

#[derive(Clone)]
struct Loaded {
    view: Shared,
    stamp: Stamp,
    model: Option<String>,
}

struct Entry {
    /// Held during a load, which makes loads single-flight.
    loaded: Arc<Mutex<Option<Loaded>>>,
    bytes: usize,
    used: Instant,
}

pub(crate) struct Cache {
    entries: Mutex<HashMap<Scope, Entry>>,
    capacity: usize,
    idle: Duration,
    metadata_keys: Vec<String>,
    /// In microseconds. See [`Cache::latest_commit`].
    latest_commit: AtomicI64,
}

impl Cache {
    pub fn new(config: &Config) -> Self {
        Self {
            entries: Mutex::default(),
            capacity: config.cache.megabytes.saturating_mul(1 << 20),
            idle: Duration::from_secs(config.cache.idle_seconds),
            metadata_keys: config.episodes.metadata_keys.clone(),
            latest_commit: AtomicI64::new(0),
        }
    }

    pub fn view(&self, engine: &Engine, scope: &Scope) -> Result<Shared> {
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(scope)) };
        let model = engine.models.target(&engine.store)?;
        let slot = self.slot(scope);
        let mut loaded = slot.lock();
        if let Some(current) = loaded.as_ref().filter(|loaded| loaded.stamp == head.stamp() && loaded.model == model) {
            return Ok(current.view.clone());
        }
        // Another reader may have gone past the head that was read before the lock.
        let Some(head) = engine.store.read()?.head(scope)? else { return Ok(self.absent(scope)) };
        let model = engine.models.target(&engine.store)?;
        self.latest_commit.fetch_max(head.updated_at.micros(), Ordering::Relaxed);
        let earlier = loaded.clone().filter(|loaded| head.follows(loaded.stamp) && loaded.model == model);
        if earlier.is_none() {
            *loaded = None;
            engine.count(|counters| counters.cache_loads += 1);
        }
        let (view, since) = earlier.map_or_else(|| (self.empty(), 0), |earlier| (earlier.view, earlier.stamp.version));
        let bytes = catch_up(engine, &view, &head, model.as_deref(), since)?;
        *loaded = Some(Loaded { view: view.clone(), stamp: head.stamp(), model });
        self.resize(scope, bytes + ENTRY_BYTES);
        Ok(view)
    }

    /// When, by the database's clock, the latest commit that any view holds was made.
    pub fn latest_commit(&self) -> Time {
        Time::from_micros(self.latest_commit.load(Ordering::Relaxed))
    }

    pub fn forget(&self, scope: &Scope) {
        self.entries.lock().remove(scope);
    }

    pub fn drop_idle(&self) {
        self.entries.lock().retain(|_, entry| entry.used.elapsed() < self.idle);
    }

    pub fn bytes(&self) -> usize {
        self.entries.lock().values().map(|entry| entry.bytes).sum()
    }

    fn absent(&self, scope: &Scope) -> Shared {
        self.forget(scope);
        self.empty()
    }

    fn empty(&self) -> Shared {
        let index = Index::new(self.metadata_keys.clone());
        Arc::new(RwLock::new(View { index, facts: FactIndex::default(), profile: Profile::default() }))
    }

    fn slot(&self, scope: &Scope) -> Arc<Mutex<Option<Loaded>>> {
        let (mut entries, used) = (self.entries.lock(), Instant::now());
        let entry = entries.entry(scope.clone()).or_insert_with(|| Entry { loaded: Arc::default(), bytes: 0, used });
        entry.used = used;
        entry.loaded.clone()
    }

    fn resize(&self, scope: &Scope, bytes: usize) {
        if bytes > self.capacity {
            tracing::warn!(bytes, "an entity is larger than the cache, so each read loads it; raise cache.megabytes");
            return self.forget(scope);
        }
        let mut entries = self.entries.lock();
        if let Some(entry) = entries.get_mut(scope) {
            entry.bytes = bytes;
        }
        let mut total: usize = entries.values().map(|entry| entry.bytes).sum();
        while total > self.capacity {
            let oldest = entries.iter().min_by_key(|(_, entry)| entry.used).map(|(scope, _)| scope.clone());
            total -= oldest.and_then(|scope| entries.remove(&scope)).map_or(total, |entry| entry.bytes);
        }
    }
}

/// Applies the rows written after the commit `since`, and returns the view's size. Rows of commits later than `head`
/// may come too; applying them again next time does no harm.
fn catch_up(engine: &Engine, view: &Shared, head: &Head, model: Option<&str>, since: i64) -> Result<usize> {
    let mut db = engine.store.read()?;
    let episodes = db.episodes_since(&head.scope, since)?;
    let vectors = model.map(|model| db.vectors_since(&head.scope, model, since)).transpose()?;
    let groups = db.facts_since(&head.scope, since)?;
    drop(db);

    let mut view = view.write();
    view.profile = head.profile.clone();
    for episode in episodes.into_iter().map(Arc::new) {
        view.facts.note(&episode);
        view.index.upsert(episode);
    }
    vectors.into_iter().flatten().for_each(|(hash, vector)| view.index.add_vector(hash, vector));
    groups.into_iter().for_each(|(key, folded)| view.facts.put(key, folded));
    Ok(view.index.bytes() + view.facts.bytes())
}
