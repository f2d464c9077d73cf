//! Verdicts on a stored episode: whether it was useful, and that it may leave quarantine.

use retentio_core::{Episode, Result, Scope};
use retentio_store::{Intent, JobKind, Priority};

use super::record;
use crate::read::episodes::{self, as_seen};
use crate::state::Engine;
use crate::{Feedback, GetEpisode};

pub(crate) fn feedback(engine: &Engine, scope: &Scope, request: Feedback) -> Result<Episode> {
    let Feedback { id, useful, agent } = request;
    engine.store.amend(scope, Intent::Durable, |commit| {
        let episode = commit.db.episode(scope, &id)?;
        let is_seen = |episode: &Episode| as_seen(episode.clone(), agent.as_deref(), engine.now()).is_some();
        let Some(mut episode) = episode.filter(is_seen) else { return Ok(()) };
        episode.feedback = episode.feedback.saturating_add(if useful.unwrap_or(true) { 1 } else { -1 });
        commit.put_episodes(&[episode]).map(drop)
    })?;
    episodes::get(engine, scope, GetEpisode { id, agent })
}

pub(crate) fn release(engine: &Engine, scope: &Scope, request: GetEpisode) -> Result<Episode> {
    let released = engine.store.amend(scope, Intent::Durable, |commit| {
        let episode = commit.db.episode(scope, &request.id)?;
        let is_seen = |episode: &Episode| request.agent.is_none() || episode.is_visible_to(request.agent.as_deref());
        let Some(mut episode) = episode.filter(|episode| episode.quarantined && is_seen(episode)) else {
            return Ok(());
        };
        episode.quarantined = false;
        commit.put_episodes(std::slice::from_ref(&episode))?;
        record::replace(engine, commit, &[&episode], Vec::new(), Priority::Live)?;
        commit.enqueue(JobKind::Consolidate, episode.is_readable().then_some(episode.seq).as_slice(), Priority::Live)
    });
    released?;
    engine.activity.wake();
    episodes::get(engine, scope, request)
}
