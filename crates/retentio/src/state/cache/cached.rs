//! One entity's memory, and how it is read from the store.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use parking_lot::RwLock;
use retentio_core::worked::{self, Tally};
use retentio_core::{Episode, Result, Scope, TextHash, Vector};
use retentio_rank::{Index, Viewer};
use retentio_store::{Head, Profile};

use super::digests;
use super::facts::FactIndex;
use crate::state::Engine;

/// It only grows: a deletion makes a new one, so positions in it stay good between two locks.
pub(crate) struct Cached {
    pub index: Index,
    pub facts: FactIndex,
    pub profile: Profile,
}

/// Lock it briefly, and never across a call to a model: a reader that has to catch up waits for the lock.
pub(crate) type Shared = Arc<RwLock<Cached>>;

impl Cached {
    pub(super) fn empty(engine: &Engine) -> Self {
        Self { index: empty_index(engine), facts: FactIndex::default(), profile: Profile::default() }
    }

    /// Rows of commits later than `head` may come too, here and in [`catch_up`]. Applying them again does no harm.
    pub(super) fn load(engine: &Engine, head: &Head, model: Option<&str>) -> Result<Self> {
        let load_facts = || {
            let mut facts = FactIndex::default();
            facts.put_all(engine.store.read()?.facts_since(&head.scope, 0)?);
            Ok(facts)
        };
        let load_for_search =
            || load_facts().inspect(|facts: &FactIndex| facts.prepare(head.scope.entity(), engine.now()));
        thread::scope(|scope| {
            // A large entity's facts take about as long as its episodes.
            let spawn = || thread::Builder::new().spawn_scoped(scope, load_for_search).ok();
            let beside = digests::could_have(head).then(spawn).flatten();
            let index = load_index(engine, head, model)?;
            let facts =
                beside.map_or_else(load_facts, |thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Ok(Self { index, facts: facts?, profile: head.profile.clone() })
        })
    }

    /// The success counts of the episodes that `viewer` may see.
    pub fn tallies(&self, viewer: Viewer<'_>) -> Vec<Tally> {
        worked::tally(self.index.attempts().map(Arc::as_ref).filter(|episode| viewer.sees(episode)))
    }

    /// What it costs the process: a fifth more than it asks for, since the allocator rounds up and leaves gaps.
    pub(super) fn bytes(&self) -> usize {
        (self.index.bytes() + self.facts.bytes()) / 5 * 6
    }
}

/// Applies the rows written after the commit `since`.
pub(super) fn catch_up(engine: &Engine, cached: &Shared, head: &Head, model: Option<&str>, since: i64) -> Result<()> {
    let rows = Rows::since(engine, &head.scope, model, since)?;
    let groups = engine.store.read()?.facts_since(&head.scope, since)?;
    let mut cached = cached.write();
    cached.profile = head.profile.clone();
    rows.add_to(&mut cached.index);
    cached.facts.put_all(groups);
    Ok(())
}

fn empty_index(engine: &Engine) -> Index {
    Index::new(engine.config.episodes.metadata_keys.clone())
}

fn load_index(engine: &Engine, head: &Head, model: Option<&str>) -> Result<Index> {
    let mut index = empty_index(engine);
    let digested = if digests::could_have(head) { digests::load(engine, &head.scope, model, &mut index)? } else { 0 };
    let rows = Rows::since(engine, &head.scope, model, digested)?;
    if rows.episodes.len() >= digests::LEAST_ROWS {
        engine.activity.ask_for_digests(&head.scope);
    }
    rows.add_to(&mut index);
    Ok(index)
}

struct Rows {
    episodes: Vec<Episode>,
    vectors: Vec<(TextHash, Vector)>,
}

impl Rows {
    fn since(engine: &Engine, scope: &Scope, model: Option<&str>, since: i64) -> Result<Self> {
        let mut db = engine.store.read()?;
        let episodes = db.episodes_since(scope, since)?;
        let vectors = model.map(|model| db.vectors_between(scope, model, since, i64::MAX)).transpose()?;
        Ok(Self { episodes, vectors: vectors.unwrap_or_default() })
    }

    fn add_to(self, index: &mut Index) {
        self.episodes.into_iter().for_each(|episode| index.upsert(Arc::new(episode)));
        self.vectors.into_iter().for_each(|(hash, vector)| index.add_vector(hash, vector));
    }
}
