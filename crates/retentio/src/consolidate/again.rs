//! Reading episodes again: with a better extractor, or once they are released from quarantine.

use retentio_core::marks::READER_EDITION;
use retentio_core::{Code, Episode, Error, Result, Scope, limits};
use retentio_store::{Intent, JobKind, Listing, Priority};

use super::is_readable;
use crate::engine::Engine;
use crate::facts::record;
use crate::{Consolidate, GetEpisode, Queued, episodes};

pub(crate) fn consolidate(engine: &Engine, scope: &Scope, request: Consolidate) -> Result<Queued> {
    if engine.models.extractor.is_none() {
        return Err(Error::new(
            Code::InvalidConfig,
            "there is no extractor; set `extraction.extractor` to local or llm",
        ));
    }
    let session = request.session.as_deref();
    engine.store.amend(scope, Intent::Durable, |commit| {
        if session.is_none() {
            commit.count_unsupported(-commit.head().profile.unsupported_turns)?;
        }
        // The table of predicates may have changed too.
        record::regroup(engine, commit)
    })?;
    let mut listing = Listing { session, limit: limits::PAGE, ..Listing::default() };
    let mut queued = 0;
    loop {
        let last = engine.store.amend(scope, Intent::Durable, |commit| {
            let page = commit.db.episodes(scope, &listing)?;
            let wanted = page.iter().filter(|episode| is_readable(episode) && !episode.is_expired(commit.now));
            let seqs: Vec<i64> = wanted.map(|episode| episode.seq).collect();
            commit.enqueue(JobKind::Consolidate, &seqs, Priority::Bulk)?;
            queued += seqs.len();
            Ok(page.last().map(|episode| episode.seq))
        })?;
        engine.activity.wake();
        listing.after = last.flatten();
        if listing.after.is_none() {
            if session.is_none() {
                engine.store.amend(scope, Intent::Durable, |commit| {
                    commit.set_reader(READER_EDITION);
                    Ok(())
                })?;
            }
            return Ok(Queued { queued });
        }
    }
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
        commit.enqueue(JobKind::Consolidate, is_readable(&episode).then_some(episode.seq).as_slice(), Priority::Live)
    });
    released?;
    engine.activity.wake();
    episodes::get(engine, scope, request)
}
