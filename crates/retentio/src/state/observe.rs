//! What an operator sees of each operation, whichever transport asked for it. None of it holds a user's text, nor an
//! entity's id, which is often an email address.

use std::time::Instant;

use retentio_core::{Episode, Fact, Result, Status, Tenant, Time};

use crate::state::Engine;
use crate::{OperationCounts, TIMING_BOUNDS};

pub(crate) fn operation<T>(engine: &Engine, name: &str, tenant: &Tenant, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    let outcome = run();
    let seconds = started.elapsed().as_secs_f64();
    let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |_| "ok");
    tracing::info!(operation = name, tenant = tenant.as_str(), code, ms = (seconds * 1e4).round() / 10.0);
    engine.count(|counters| {
        let counts: &mut OperationCounts = counters.operations.entry(name.to_owned()).or_default();
        counts.by_duration.resize(TIMING_BOUNDS.len() + 1, 0);
        counts.by_duration[TIMING_BOUNDS.partition_point(|&bound| bound < seconds)] += 1;
        counts.seconds += seconds;
        counts.failed += u64::from(outcome.is_err());
    });
    outcome
}

/// Counts those that should not have been served. It looks at the items alone, and trusts no filter before it.
pub(crate) fn served_episodes<'a>(engine: &Engine, episodes: impl Iterator<Item = &'a Episode>) {
    let now = engine.now();
    count_stale(engine, episodes.filter(|episode| episode.is_expired(now) || episode.revised_by.is_some()).count());
}

/// The same, for facts that were served as holding at `time`.
pub(crate) fn served_facts<'a>(engine: &Engine, time: Time, facts: impl Iterator<Item = &'a Fact>) {
    let has_ended = |fact: &&Fact| {
        matches!(fact.status, Status::Superseded | Status::Invalidated)
            || fact.valid_until.is_some_and(|end| end <= time)
    };
    count_stale(engine, facts.filter(has_ended).count());
}

fn count_stale(engine: &Engine, items: usize) {
    if items > 0 {
        tracing::warn!(items, "expired or superseded items were served as current");
        engine.count(|counters| counters.stale_items_served += items as u64);
    }
}
