//! Facts as items: the profile, the ledgers that are asked for, and those that bear on the query.
//!
//! Every token here pushes out evidence. So a fact is shown once, and is left out if the episode that says it will be.

use std::collections::{HashMap, HashSet};

use retentio_core::Status;
use retentio_core::predicate::{HEALTH, OF_SAFETY};
use retentio_core::working::{Item, ItemKind, WorkingMemory};
use retentio_rank::{Hit, Kind};

use super::ledgers::{self, Ledger};
use super::lines::Writer;
use super::{figures, priority_of, worked};
use crate::read::profile::{self, Tier};
use crate::read::recall::{Found, Search};
use crate::state::observe;

const LEAST_RELEVANT_CONFIDENCE: f64 = 0.5;
/// Facts that are merely recent get a line in the profile for each so many tokens of the budget, within bounds. Those
/// that bear on the query get as many again, or twice as many if it asks for several things.
const TOKENS_PER_LINE: usize = 200;
const LINES: std::ops::RangeInclusive<usize> = 8..=40;
/// The profile is taken to be full once this many lines have not fitted.
const MISFITS: usize = 8;
/// A line that is merely recent, doubtful or of someone else gives way to an episode that is likely to answer.
const RECENT_PRIORITY: f64 = 0.43;
/// A fact that says no more than its episode counts for this share of its relevance.
const PLAIN_SHARE: f32 = 0.5;
/// About how much of episodes a context holds for each token of its budget, and what each takes besides its text.
const BYTES_OF_EPISODES: usize = 3;
const LINE_BYTES: usize = 40;
const SAFETY_PRIORITY: f64 = 0.9;
const MOST_OF_SAFETY: usize = 12;
/// To show an allergy needlessly costs a line, so a slight chance that it matters will do.
const MAY_MATTER: f32 = 0.15;
/// A ledger is shown from this chance that it is asked for, and counts for more as that grows.
const ASKED: f32 = 0.25;

/// `room` is an empty working memory, in which the profile is tried for size.
pub(super) fn items(search: &Search<'_>, writers: &[Writer], found: &Found, room: WorkingMemory) -> Vec<Item> {
    let (intent, budget) = (search.intent, room.budget());
    let lines = (budget / TOKENS_PER_LINE).clamp(*LINES.start(), *LINES.end());
    let asked = [
        (Ledger::Open, intent[Kind::Open].max(intent[Kind::State]).max(intent[Kind::Resume] / 2.0)),
        (Ledger::Problems, intent[Kind::Problems].max(intent[Kind::State])),
        (Ledger::Changes, intent[Kind::Changed].max(intent[Kind::State] / 2.0)),
    ];
    let asked: Vec<_> = asked.into_iter().filter(|&(_, chance)| chance >= ASKED).collect();
    let mut items = ledgers::items(search, writers, &asked, &found.facts);
    let listed: HashSet<&str> = items.iter().map(|item| item.id.as_str()).collect();
    let mut profile = profile_items(search, writers, lines, room, &listed);
    items.retain(|item| profile.iter().all(|line| line.id != item.id));
    let lines = if intent.is(Kind::Several) { 2 * lines } else { lines };
    let mut shown: HashSet<String> = items.iter().map(|item| item.id.clone()).collect();
    let mut relevant = relevant(writers, found, budget);
    relevant.retain(|(item, is_news)| *is_news || profile.iter().any(|line| line.id == item.id));
    for item in of_safety(search, writers).chain(relevant.into_iter().map(|(item, _)| item).take(lines)) {
        match profile.iter_mut().find(|line| line.id == item.id) {
            Some(line) => line.priority = Some(line.priority().max(item.priority())),
            None => items.extend(shown.insert(item.id.clone()).then_some(item)),
        }
    }
    let figures = |it: &Writer| figures::items(&it.sheet, &search.request.query, intent, it.moment.time);
    items.extend(writers.iter().flat_map(figures));
    items.extend(worked::items(search, &found.episodes));
    items.extend(profile);
    items
}

/// Each with whether it says more than a recalled episode does.
fn relevant(writers: &[Writer], found: &Found, budget: usize) -> Vec<(Item, bool)> {
    let mut room = BYTES_OF_EPISODES * budget;
    let is_likely_to_fit = |hit: &&Hit| {
        room = room.saturating_sub(hit.passage().len() + LINE_BYTES);
        room > 0
    };
    let recalled: HashMap<&String, &Hit> =
        found.episodes.iter().take_while(is_likely_to_fit).map(|hit| (&hit.episode.id, hit)).collect();
    let sure = found.facts.iter().filter(|hit| hit.fact.confidence >= LEAST_RELEVANT_CONFIDENCE);
    sure.take(*LINES.end() * 2)
        .filter_map(|hit| {
            let (writer, at) = writers.iter().find_map(|writer| Some((writer, writer.sheet.find(&hit.fact.id)?)))?;
            // A disputed claim is a remark on the fact that stands against it.
            let against = writer.sheet.standing_against(at, writer.moment.time).next();
            let at = against.filter(|_| hit.fact.status == Status::Disputed).unwrap_or(at);
            let fact = &writer.sheet.facts[at];
            let mut told = fact.sources.iter().filter_map(|source| recalled.get(source));
            let is_told = told.any(|hit| hit.episode.content.len() <= 2 * hit.passage().len());
            let is_in_a_ledger = fact.due.is_some() || fact.recurrence.as_ref().is_some_and(|it| it.count > 1);
            let says_more = is_in_a_ledger || writer.history(at).next().is_some();
            let relevance = if says_more { hit.relevance } else { PLAIN_SHARE * hit.relevance };
            Some((writer.item(ItemKind::Fact, at, true).with_priority(priority_of(relevance)), says_more || !is_told))
        })
        .collect()
}

/// What bears on a meal or a medicine unasked, whoever it is of.
fn of_safety<'a>(search: &Search<'_>, writers: &'a [Writer]) -> impl Iterator<Item = Item> + 'a {
    let [is_food, is_health] = [Kind::Food, Kind::Health].map(|kind| search.intent[kind] >= MAY_MATTER);
    let of_writer = move |writer: &'a Writer| {
        let weight = |at: usize| {
            let fact = &writer.sheet.facts[at];
            let weight = match fact.predicate.as_str() {
                "allergic_to" => Some(0.0),
                "diet" => is_food.then_some(0.01),
                "takes_medication" => is_health.then_some(0.0),
                name if OF_SAFETY.contains(&name) => Some(if is_health { 0.02 } else { 0.35 }),
                _ => (is_health && fact.topic.as_deref() == Some(HEALTH)).then_some(0.3),
            };
            weight.filter(|_| !fact.negated).map(|weight: f64| (SAFETY_PRIORITY - weight, at))
        };
        let current = writer.sheet.with_status(Status::Current, writer.moment.time);
        let mut found: Vec<(f64, usize)> = current.filter_map(weight).collect();
        let last_said = |at: usize| writer.sheet.facts[at].last_said;
        found.sort_by(|one, other| other.0.total_cmp(&one.0).then(last_said(other.1).cmp(&last_said(one.1))));
        let item = move |(priority, at)| writer.item(ItemKind::Fact, at, true).with_priority(priority);
        found.into_iter().take(MOST_OF_SAFETY).map(item)
    };
    writers.iter().filter(move |_| is_food || is_health).flat_map(of_writer)
}

/// The profile's facts in order, without those of the lesser tiers that are `listed` elsewhere.
pub(super) fn profile_of<'a>(
    search: &Search<'_>,
    writers: &'a [Writer],
    recent: usize,
    listed: &HashSet<&str>,
) -> Vec<(Tier, &'a Writer, usize)> {
    let mut ranked = Vec::new();
    for writer in writers {
        let own = profile::first(search.engine, &writer.sheet, writer.moment, recent + listed.len()).into_iter();
        let own = own.filter(|&(tier, at)| tier <= Tier::Rule || !listed.contains(writer.sheet.facts[at].id.as_str()));
        ranked.extend(own.map(|(tier, at)| (tier, writer, at)));
    }
    ranked.sort_by_key(|&(tier, ..)| tier);
    ranked.truncate(ranked.partition_point(|&(tier, ..)| tier < Tier::Other) + recent);
    ranked
}

fn profile_items(
    search: &Search<'_>,
    writers: &[Writer],
    lines: usize,
    room: WorkingMemory,
    listed: &HashSet<&str>,
) -> Vec<Item> {
    let ranked = profile_of(search, writers, lines, listed);
    let fill = |with_history: bool| {
        let (mut room, mut items, mut misfits) = (room.clone(), Vec::new(), Vec::new());
        let mut admit = room.filler();
        for &(tier, writer, at) in &ranked {
            let mut item = writer.item(ItemKind::Profile, at, with_history).order([items.len() as i64, 0, 0]);
            let is_of_another = writer.sheet.facts[at].subject != writer.sheet.entity();
            let gives_way = matches!(tier, Tier::Other | Tier::SafetyNote) || tier == Tier::Identity && is_of_another;
            item.priority = gives_way.then_some(RECENT_PRIORITY);
            if admit(item.clone()) {
                items.push(item)
            } else {
                misfits.push(tier)
            }
            if misfits.len() == MISFITS {
                break;
            }
        }
        (items, misfits.first().is_none_or(|tier| *tier > Tier::Safety))
    };
    // Anyone can dispute a fact, and remarks must not crowd out what is pinned or bears on safety.
    let items = match fill(true) {
        (items, true) => items,
        _ => fill(false).0,
    };
    for Writer { sheet, moment, .. } in writers {
        let served = items.iter().filter_map(|item| Some(sheet.read(sheet.find(&item.id)?, *moment)));
        observe::served_facts(search.engine, moment.time, served.collect::<Vec<_>>().iter());
    }
    items
}
