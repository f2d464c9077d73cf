//! The profile: the facts that a context shows whatever is asked, in their order.

use std::cmp::Reverse;

use retentio_core::fold::Moment;
use retentio_core::predicate::{HEALTH, NOTE, OF_SAFETY, RULE, SPENT};
use retentio_core::{Result, Status, Trust};

use crate::state::{Engine, Sheet, View};
use crate::{Profile, Viewpoint};

const LEAST_CONFIDENCE: f64 = 0.6;

/// Why a fact is in the profile, in the order in which it is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    Pinned,
    Safety,
    /// A note that may bear on safety. It is less sure than a typed fact, so it cannot push one out.
    SafetyNote,
    Rule,
    Identity,
    Other,
}

/// The places of the profile's facts in order, with only so many of those that are merely recent.
pub(crate) fn first(engine: &Engine, sheet: &Sheet, moment: Moment, recent: usize) -> Vec<(Tier, usize)> {
    let tier = |at: usize| {
        let fact = &sheet.facts[at];
        match () {
            () if fact.predicate == RULE && !fact.is_pinned() => Some(Tier::Rule),
            () if moment.confidence(fact) < LEAST_CONFIDENCE && fact.predicate != RULE => None,
            () if fact.is_pinned() => Some(Tier::Pinned),
            () if OF_SAFETY.contains(&fact.predicate.as_str()) && !fact.negated => Some(Tier::Safety),
            () if fact.predicate == NOTE && fact.topic.as_deref() == Some(HEALTH) => Some(Tier::SafetyNote),
            // A note is found by recall. One from a system of record is a column like any other.
            () if fact.predicate == NOTE && fact.trust != Trust::Import => None,
            // An expense matters in its total.
            () if fact.predicate == SPENT => None,
            () if engine.registry.get(&fact.predicate).identity => Some(Tier::Identity),
            () => Some(Tier::Other),
        }
    };
    let current = sheet.with_status(Status::Current, moment.time);
    let mut ranked: Vec<_> =
        current.filter_map(|at| Some((tier(at)?, Reverse(sheet.facts[at].last_said), at))).collect();
    let kept = ranked.iter().filter(|(tier, ..)| *tier < Tier::Other).count().saturating_add(recent);
    if kept < ranked.len() {
        ranked.select_nth_unstable(kept);
        ranked.truncate(kept);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(tier, _, at)| (tier, at)).collect()
}

pub(crate) fn profile(view: View<'_>, request: Viewpoint) -> Result<Profile> {
    let view = view.as_agent(request.agent.as_deref())?;
    let degraded = super::facts::catch_up(view)?;
    let (engine, sheet) = (view.engine, view.sheet()?);
    let (moment, mut profile) = (engine.moment(request.as_of), Profile { degraded, ..Profile::default() });
    for (_, at) in first(engine, &sheet, moment, usize::MAX) {
        if sheet.facts[at].predicate == RULE { &mut profile.rules } else { &mut profile.facts }
            .push(sheet.read(at, moment));
    }
    Ok(profile)
}
