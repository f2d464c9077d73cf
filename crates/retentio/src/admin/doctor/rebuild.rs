//! Making everything derived again from its sources, in one commit for each entity.
//!
//! Assertions count as sources. They hold when each thing was learned, and all that is left of expired text, and a
//! language model would neither read for free nor read the same twice. Fact ids follow from them, and so are kept.

use retentio_core::{Episode, Result};
use retentio_store::{Commit, Intent, JobKind, Priority};
use serde::Serialize;

use super::derived::{named, unrecorded};
use super::models::try_embedder;
use crate::state::Engine;
use crate::write::record;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Rebuilt {
    pub entities: usize,
    /// Whether the vectors were dropped, and queued to be made again.
    pub vectors: bool,
}

/// Rebuilds every tenant's entities, and leaves the embedding to jobs. It can be run again after an interruption.
pub(crate) fn rebuild(engine: &Engine) -> Result<Rebuilt> {
    engine.store.check_files()?;
    // Vectors that could not be made again are better kept.
    let embedder = engine.models.embedder(&engine.store, None).ok().flatten();
    let mut rebuilt = Rebuilt { entities: 0, vectors: embedder.is_some_and(|it| try_embedder(&*it).is_ok()) };
    for scope in engine.all_entities(None)? {
        let done = engine.store.amend(&scope, Intent::Durable, |commit| entity(engine, commit, rebuilt.vectors));
        rebuilt.entities += usize::from(done.map_err(|error| error.within(named(&scope)))?.is_some());
        engine.activity.ask_for_digests(&scope);
    }
    engine.activity.wake();
    Ok(rebuilt)
}

fn entity(engine: &Engine, commit: &mut Commit<'_>, with_vectors: bool) -> Result<()> {
    let (episodes, filed) = (commit.db.episodes_since(commit.scope, 0)?, commit.db.assertions(commit.scope)?);
    let as_first_recorded = |episode: &Episode| record::supplied_by(episode, episode.recorded_at);
    let lost = unrecorded(&episodes, &filed).into_iter().flat_map(as_first_recorded).collect();
    commit.clear_facts()?;
    record::put(engine, commit, lost, Priority::Bulk)?;
    record::regroup(engine, commit)?;

    // Asking again revives those that have failed, and puts each in its queue.
    for job in commit.db.jobs_between(commit.scope, 0, i64::MAX)? {
        commit.enqueue(job.kind, &[job.seq], job.priority)?;
    }
    if with_vectors {
        commit.clear_vectors()?;
        let seqs: Vec<i64> = episodes.iter().map(|episode| episode.seq).collect();
        // This kind embeds an episode's passages too.
        commit.enqueue(JobKind::IndexDerived, &seqs, Priority::Bulk)?;
    }
    Ok(())
}
