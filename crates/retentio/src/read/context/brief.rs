//! What a colleague would want to know before a conversation, when there is no question yet.

use std::collections::HashSet;

use retentio_core::working::{Item, ItemKind};
use retentio_core::{Result, Status};

use super::ledgers::{self, Ledger};
use super::lines::Writer;
use super::{facts, fill, last, notices, room};
use crate::read::profile::Tier;
use crate::read::recall::Search;
use crate::state::View;
use crate::{Brief, Primed, Recall};

const DEFAULT_BUDGET: usize = 1_500;
const RECENT_FACTS: usize = 8;
const DECISIONS: usize = 10;
const DECISION_PRIORITY: f64 = 0.7;
/// No line is shorter, which bounds how many are worth writing.
const LEAST_LINE_TOKENS: usize = 8;
/// How much each is wanted.
const LEDGERS: [(Ledger, f32); 3] = [(Ledger::Problems, 1.0), (Ledger::Open, 1.0), (Ledger::Changes, 0.7)];
/// That of the last conversation's last turn.
const LAST_TURN_PRIORITY: f64 = 0.8;

pub(crate) fn brief(view: View<'_>, request: Brief) -> Result<Primed> {
    let memory = room(view.engine, request.budget.or(Some(DEFAULT_BUDGET)), request.encoding)?;
    let Brief { now, agent, also, session, deadline_ms, .. } = request;
    let recall = Recall { now, agent, also, deadline_ms, ..Recall::default() };
    let search = Search::new(view, &recall)?;
    let writers = Writer::all(&search);

    let mut items = ledgers::items(&search, &writers, &LEDGERS, &[]);
    let listed: HashSet<&str> = items.iter().map(|item| item.id.as_str()).collect();
    let profile = facts::profile_of(&search, &writers, RECENT_FACTS, &listed);
    items.retain(|item| profile.iter().all(|&(_, writer, at)| writer.sheet.facts[at].id != item.id));
    let mut trial = memory.clone();
    let mut fits_the_profile = trial.filler();
    for tier in
        profile[..profile.len().min(memory.budget() / LEAST_LINE_TOKENS + 1)].chunk_by(|one, other| one.0 == other.0)
    {
        for (place, &(tier, writer, at)) in tier.iter().enumerate() {
            let order = [0, tier as i64, place as i64];
            let mut item = writer.item(ItemKind::Profile, at, true).order(order).with_priority(priority(tier, place));
            // The profile's share is a context's rule. Here what is over it follows as facts.
            item.kind = if fits_the_profile(item.clone()) { ItemKind::Profile } else { ItemKind::Fact };
            items.push(item);
        }
    }
    let decided: Vec<Item> = decisions(&writers).filter(|it| items.iter().all(|item| item.id != it.id)).collect();
    items.extend(decided);
    items.extend(notices(&search)?);
    items.extend(last::conversations(&search, &writers, session.as_deref(), LAST_TURN_PRIORITY));
    Ok(fill(view.engine, memory, items, search.degraded().to_vec()))
}

/// The latest first. One stands for months, long after it has ceased to be among the recent facts.
fn decisions(writers: &[Writer]) -> impl Iterator<Item = Item> {
    let writer = &writers[0];
    let (facts, current) = (&writer.sheet.facts, writer.sheet.with_status(Status::Current, writer.moment.time));
    let mut places: Vec<usize> = current.filter(|&at| facts[at].predicate == "decision").collect();
    places.sort_by_key(|&at| std::cmp::Reverse(facts[at].last_said));
    places.into_iter().take(DECISIONS).enumerate().map(|(place, at)| {
        let item = writer.item(ItemKind::Fact, at, true).order([0, Tier::Other as i64 + 1, place as i64]);
        item.with_priority(DECISION_PRIORITY - 0.02 * place as f64)
    })
}

fn priority(tier: Tier, place: usize) -> f64 {
    let (first, step) = match tier {
        Tier::Pinned => (0.98, 0.001),
        Tier::Safety => (0.94, 0.01),
        Tier::Rule => (0.86, 0.01),
        Tier::Identity => (0.8, 0.04),
        Tier::SafetyNote => (0.5, 0.05),
        Tier::Other => (0.5, 0.02),
    };
    f64::max(first - step * place as f64, first / 2.0)
}
