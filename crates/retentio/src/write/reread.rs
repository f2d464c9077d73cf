//! Reading episodes again, as with a better extractor.

use retentio_core::marks::READER_EDITION;
use retentio_core::{Code, Error, Result, limits};
use retentio_store::{Intent, JobKind, Listing, Priority};

use super::record;
use crate::state::View;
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
    let session = request.session.as_deref();
    engine.store.amend(scope, Intent::Durable, |commit| {
        if session.is_none() {
            commit.count_unsupported(-commit.head().profile.unsupported_turns)?;
        }
        // The table of predicates may have changed too.
        record::regroup(engine, commit)
    })?;
    let mut listing = Listing { session, limit: limits::PAGE, ..view.listing() };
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
            return Ok(Queued { queued });
        }
    }
}
