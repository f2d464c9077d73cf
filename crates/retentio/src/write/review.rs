//! Verdicts on a stored episode: whether it was useful, and that it may leave quarantine.

use retentio_core::{Episode, Result};
use retentio_store::{Intent, JobKind, Priority};

use super::forget::wishes;
use super::record;
use crate::read::episodes;
use crate::state::View;
use crate::{Feedback, GetEpisode};

pub(crate) fn feedback(view: View<'_>, request: Feedback) -> Result<Episode> {
    let view = view.as_agent(request.agent.as_deref())?;
    view.engine.store.amend(view.scope, Intent::Durable, |commit| {
        let mut episode = view.episode(&mut commit.db, &request.id)?;
        episode.feedback = episode.feedback.saturating_add(if request.useful.unwrap_or(true) { 1 } else { -1 });
        commit.put_episodes(&[episode])
    })?;
    episodes::get(view, request.id.as_str().into())
}

pub(crate) fn release(view: View<'_>, request: GetEpisode) -> Result<Episode> {
    let view = view.as_agent(request.agent.as_deref())?;
    view.engine.store.amend(view.scope, Intent::Durable, |commit| {
        let mut episode = view.episode(&mut commit.db, &request.id)?;
        if !episode.withheld.is_empty() {
            return episode.withheld.iter().try_for_each(|hold| wishes::undo(view.engine, commit, &hold.wish));
        }
        if !std::mem::take(&mut episode.quarantined) {
            return Ok(());
        }
        commit.put_episodes(std::slice::from_ref(&episode))?;
        record::replace(view.engine, commit, &[&episode], Vec::new(), Priority::Live)?;
        commit.enqueue(JobKind::Consolidate, episode.is_readable().then_some(episode.seq).as_slice(), Priority::Live)
    })?;
    view.engine.activity.wake();
    episodes::get(view, request.id.as_str().into())
}
