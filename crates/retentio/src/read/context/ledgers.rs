//! The ledgers as lines under a heading: what is open, what keeps going wrong, and what has changed.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use retentio_core::predicate::{EVENT, NOTE, PROBLEM, SPENT, TO_DO};
use retentio_core::time::DAY_SECONDS;
use retentio_core::working::{Item, ItemKind};
use retentio_core::{Fact, Status, Time};

use super::lines::{Writer, date};
use super::{extract, figures};
use crate::read::ledgers::open;
use crate::read::recall::Search;
use crate::read::recall::facts::FactHit;

const MOST_LINES: usize = 15;
/// The priority of a ledger's first line, if that is as pressing as can be and the ledger is surely wanted.
const TOP: f64 = 0.88;
/// Each line counts so much less than the one before it, so that a long ledger leaves room for the others.
const STEP: f64 = 0.03;
/// What lacks urgency, and what may not have been asked for, counts up to so much less.
const URGENCY: f64 = 0.2;
const DOUBT: f64 = 0.4;
/// What was due or last told of so many days ago is half as pressing.
const HALF_LIFE_DAYS: f64 = 21.0;
const LATELY_DAYS: i64 = 30;
/// A new fact of these is no change, or is in another ledger.
const IN_PASSING: [&str; 6] = [NOTE, EVENT, PROBLEM, TO_DO, "detail", "count"];
/// A value of so few words, such as "book that", is shown with the sentence that it came from.
const TERSE_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ledger {
    Problems,
    Open,
    Changes,
}

struct Line<'a> {
    writer: &'a Writer,
    at: usize,
    /// From 0 to 1, and more if it bears on the query.
    urgency: f64,
}

/// Each ledger comes with the chance that it is wanted. A fact is in only one.
pub(super) fn items(search: &Search<'_>, writers: &[Writer], wanted: &[(Ledger, f32)], hits: &[FactHit]) -> Vec<Item> {
    let relevances: HashMap<&str, f32> = hits.iter().map(|hit| (hit.fact.id.as_str(), hit.relevance)).collect();
    let has = |ledger| wanted.iter().any(|&(other, _)| other == ledger);
    let (mut items, mut terse, mut shown) = (Vec::new(), Vec::new(), HashSet::new());
    for &(ledger, chance) in wanted {
        let (now, mut lines) = (writers[0].moment.time, Vec::new());
        let named = (ledger == Ledger::Changes).then(|| figures::period_in(&search.request.query, now).0).flatten();
        let period = named.unwrap_or(now.plus_seconds(-LATELY_DAYS * DAY_SECONDS)..now.plus_seconds(1));
        for writer in writers {
            let line = |(at, fact): (usize, &Fact)| {
                let urgency = match ledger {
                    Ledger::Open if has(Ledger::Problems) && fact.predicate == PROBLEM => None,
                    Ledger::Open => of_open(writer, at),
                    Ledger::Problems => of_problem(writer, at),
                    Ledger::Changes => of_change(writer, at, &period),
                };
                let urgency = urgency? + f64::from(relevances.get(fact.id.as_str()).copied().unwrap_or(0.0));
                (!shown.contains(&fact.id)).then_some(Line { writer, at, urgency })
            };
            lines.extend(writer.sheet.facts.iter().enumerate().filter_map(line));
        }
        lines.sort_by(|one, other| other.urgency.total_cmp(&one.urgency));
        let heading = match ledger {
            Ledger::Open => format!("Open and coming ({})", lines.len()),
            Ledger::Problems => format!("Problems ({})", lines.len()),
            Ledger::Changes => format!("Changed since {}", date(period.start)),
        };
        for (place, Line { writer, at, urgency }) in lines.into_iter().take(MOST_LINES).enumerate() {
            let fact = &writer.sheet.facts[at];
            let loss = STEP * place as f64 + URGENCY * (1.0 - urgency.min(1.0)) + DOUBT * f64::from(1.0 - chance);
            let item = writer.item(ItemKind::Fact, at, true).heading(&heading).with_priority((TOP - loss).max(0.0));
            let is_terse = [TO_DO, PROBLEM].contains(&fact.predicate.as_str())
                && fact.object.split_whitespace().count() <= TERSE_WORDS;
            terse.extend(is_terse.then_some((items.len(), fact)));
            items.push(item.order([1 + ledger as i64, place as i64, 0]));
            shown.insert(&fact.id);
        }
    }
    add_sentences(search, &mut items, &terse);
    items
}

/// 1 for now, and less the further off a time is.
fn nearness(time: Time, now: Time) -> f64 {
    (-now.days_since(time).max(time.days_since(now)) / HALF_LIFE_DAYS).exp2()
}

fn of_open(writer: &Writer, at: usize) -> Option<f64> {
    let (fact, now) = (&writer.sheet.facts[at], writer.moment.time);
    open::place(fact, writer.sheet.status(at, now), now)?;
    Some(match fact.due {
        // A date far ahead, such as a renewal, is still to be known. One long past was most likely met.
        Some(due) if due >= now => 0.6 + 0.4 * nearness(due, now),
        Some(due) => 0.2 + 0.8 * nearness(due.max(fact.last_said), now),
        None if fact.predicate == TO_DO => 0.1 + 0.7 * nearness(fact.last_said, now),
        None => 0.6 * nearness(fact.last_said, now),
    })
}

/// A problem that stands, or that has been fixed after several reports.
fn of_problem(writer: &Writer, at: usize) -> Option<f64> {
    let (fact, now) = (&writer.sheet.facts[at], writer.moment.time);
    let recurrence = fact.recurrence.as_ref()?;
    let repeats = (recurrence.count.saturating_sub(1) as f64 / 2.0).min(1.0);
    let has_come_back = || {
        let is_later = |other: &Fact| {
            let counted = other.recurrence.as_ref().filter(|it| it.count > recurrence.count);
            counted.is_some_and(|it| it.reported_at.contains(&fact.valid_from)) && other.valid_from <= now
        };
        writer.sheet.facts.iter().any(is_later)
    };
    match writer.sheet.status(at, now) {
        Status::Current => Some(0.4 * repeats + 0.6 * nearness(fact.last_said, now)),
        Status::Superseded if repeats > 0.0 && !has_come_back() => Some(0.5 * repeats * nearness(fact.last_said, now)),
        _ => None,
    }
}

/// A fact that replaced another, was closed, ended or is new within a period.
fn of_change(writer: &Writer, at: usize, period: &Range<Time>) -> Option<f64> {
    let (sheet, now) = (&writer.sheet, writer.moment.time);
    let fact = &sheet.facts[at];
    let end = fact.valid_until.filter(|end| period.contains(end) && fact.superseded_by.is_none());
    if end.is_none() && !period.contains(&fact.valid_from) || fact.predicate == SPENT {
        return None;
    }
    let (weight, time) = match sheet.status(at, now) {
        // The end of a task that was never known.
        _ if fact.valid_until == Some(fact.valid_from) => return None,
        Status::Current if sheet.before(at).next().is_some() => (1.0, fact.valid_from),
        // What is merely new is news only to one who knew the rest.
        Status::Current if sheet.terms().first_said >= period.start => return None,
        Status::Current if fact.predicate == "decision" => (0.7, fact.valid_from),
        Status::Current if fact.subject == sheet.entity() && !IN_PASSING.contains(&fact.predicate.as_str()) => {
            (0.3, fact.valid_from)
        }
        Status::Superseded if fact.outcome.is_some() => (0.7, end?),
        Status::Superseded if fact.due.is_none() && fact.predicate != NOTE => (0.8, end?),
        _ => return None,
    };
    Some(weight * (0.6 + 0.4 * nearness(time, now)))
}

fn add_sentences(search: &Search<'_>, items: &mut [Item], terse: &[(usize, &Fact)]) {
    let ids: Vec<&str> = terse.iter().filter_map(|(_, fact)| fact.sources.first()).map(String::as_str).collect();
    let sources: Vec<_> =
        search.entities.iter().flat_map(|(_, it)| it.read().index.with_ids(search.viewer, &ids)).collect();
    for &(place, fact) in terse {
        let source = sources.iter().find(|it| fact.sources.first() == Some(&it.id));
        if let Some(sentence) = source.and_then(|it| extract::sentence_with(&it.content, &fact.object)) {
            items[place].remark.iter_mut().for_each(|remark| remark.extend(["; from \"", &sentence, "\""]));
        }
    }
}
