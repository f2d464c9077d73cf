//! Reading episodes again, as with a better extractor.

use retentio_core::marks::READER_EDITION;
use retentio_core::{Code, Error, Result, Scope, limits};
use retentio_store::{Intent, JobKind, Listing, Priority};

use super::record;
use crate::state::{Engine, View};
use crate::{Consolidate, Queued};

pub(crate) fn consolidate(view: View<'_>, request: Consolidate) -> Result<Queued> {
    view.whole_tenant()?;
    let (engine, scope) = (view.engine, view.scope);
    if engine.models.extractor.is_none() {
        return Err(Error::new(
            Code::InvalidConfig,
            "there is no extractor; set `extraction.extractor` to local or llm",
        ));
    }
    let listing = Listing { session: request.session.as_deref(), ..view.listing() };
    Ok(Queued { queued: queue(engine, scope, listing)? })
}

/// Queues the listed episodes to be read, and returns their number.
pub(crate) fn queue(engine: &Engine, scope: &Scope, listing: Listing<'_>) -> Result<usize> {
    let session = listing.session;
    engine.store.amend(scope, Intent::Durable, |commit| {
        if session.is_none() {
            commit.count_unsupported(-commit.head().profile.unsupported_turns)?;
        }
        // The table of predicates may have changed too.
        record::regroup(engine, commit)
    })?;
    let mut listing = Listing { limit: limits::PAGE, ..listing };
    let mut queued = 0;
    loop {
        let last = engine.store.amend(scope, Intent::Durable, |commit| {
            let page = commit.db.episodes(scope, &listing)?;
            let wanted = page.iter().filter(|episode| episode.is_readable() && !episode.is_expired(commit.now));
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
            return Ok(queued);
        }
    }
}
