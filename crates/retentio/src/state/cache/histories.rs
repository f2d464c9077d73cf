//! The assertions of the entities that were linked last, so that a live write need not load them all again.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use retentio_core::{Result, Scope};
use retentio_extract::link::History;
use retentio_store::{Head, Stamp};

use crate::state::Engine;

/// The latest is kept whatever its size, since it has just been in memory anyway.
const MOST_BYTES: usize = 16 << 20;
const MOST_ENTITIES: usize = 256;

struct Kept {
    scope: Scope,
    history: History,
    stamp: Stamp,
    bytes: usize,
    used: Instant,
}

/// Latest first.
#[derive(Default)]
pub(crate) struct Histories(Mutex<VecDeque<Kept>>);

impl Histories {
    /// Runs `work` on the entity's assertions as they are at `head`, or later.
    pub fn with<T>(&self, engine: &Engine, head: &Head, work: impl FnOnce(&mut History) -> Result<T>) -> Result<T> {
        let (scope, mut db) = (&head.scope, engine.store.read()?);
        let kept = self.take(scope).filter(|kept| head.follows(kept.stamp));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        match &kept {
            Some(kept) => {
                for group in db.groups_since(scope, kept.stamp.version)? {
                    groups.insert(group.clone(), db.assertions_in(scope, &group)?);
                }
            }
            None => db.assertions(scope)?.into_iter().for_each(|(group, it)| groups.entry(group).or_default().push(it)),
        }
        drop(db);
        let mut history = kept.map(|kept| kept.history).unwrap_or_default();
        groups.into_iter().for_each(|(group, assertions)| history.put(group, assertions, &engine.registry));
        let outcome = work(&mut history);

        let mut all = self.0.lock();
        let (bytes, used) = (history.bytes(), Instant::now());
        all.push_front(Kept { scope: scope.clone(), history, stamp: head.stamp(), bytes, used });
        while all.len() > MOST_ENTITIES
            || all.len() > 1 && all.iter().map(|kept| kept.bytes).sum::<usize>() > MOST_BYTES
        {
            all.pop_back();
        }
        outcome
    }

    pub fn forget(&self, scope: &Scope) {
        self.take(scope);
    }

    pub fn drop_idle(&self, idle: Duration) {
        self.0.lock().retain(|kept| kept.used.elapsed() < idle);
    }

    fn take(&self, scope: &Scope) -> Option<Kept> {
        let mut all = self.0.lock();
        all.iter().position(|kept| kept.scope == *scope).and_then(|at| all.remove(at))
    }
}
