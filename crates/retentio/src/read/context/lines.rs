//! A fact as one line, with its dates, its past values and any dispute as remarks.

use std::collections::HashMap;
use std::sync::Arc;

use retentio_core::fact::Recurrence;
use retentio_core::fold::Moment;
use retentio_core::working::{Item, ItemKind};
use retentio_core::{Fact, Outcome, Status, Time, Trust, name};

use crate::read::recall::Search;
use crate::read::recall::facts::moment_of;
use crate::state::Sheet;

const CONFIRMED: f64 = 0.8;
const PAST_VALUES: usize = 2;
const ATTEMPTS: usize = 4;

/// Writes the facts of one entity as lines.
pub(super) struct Writer {
    pub sheet: Arc<Sheet>,
    pub moment: Moment,
    /// The disputed claims against each fact.
    disputes: HashMap<usize, Vec<usize>>,
}

impl Writer {
    /// One for each entity of the search.
    pub fn all(search: &Search<'_>) -> Vec<Self> {
        let (viewer, moment) = (search.viewer, moment_of(search.engine, search));
        let sheets =
            search.entities.iter().map(|(scope, it)| it.read().facts.sheet(scope.entity(), viewer.agent, viewer.clock));
        sheets.map(|sheet| Self::new(sheet, moment)).collect()
    }

    fn new(sheet: Arc<Sheet>, moment: Moment) -> Self {
        let mut disputes: HashMap<usize, Vec<usize>> = HashMap::new();
        let opposed = (0..sheet.facts.len()).filter(|&at| !sheet.facts[at].disputed_by.is_empty());
        for claim in opposed.filter(|&at| sheet.status(at, moment.time) == Status::Disputed) {
            sheet.standing_against(claim, moment.time).for_each(|fact| disputes.entry(fact).or_default().push(claim));
        }
        Self { sheet, moment, disputes }
    }

    pub fn item(&self, kind: ItemKind, at: usize, with_history: bool) -> Item {
        let fact = self.sheet.read(at, self.moment);
        let mut remarks = vec![match fact.status {
            Status::Scheduled => format!("from {}", date(fact.valid_from)),
            _ => date(fact.last_said),
        }];
        let is_dated =
            fact.status != Status::Scheduled && fact.source_count == 1 && date(fact.valid_from) != date(fact.last_said);
        remarks.extend(is_dated.then(|| format!("since {}", date(fact.valid_from))));
        // A date ends with its own day, and that goes without saying.
        let end = fact.valid_until.filter(|_| fact.due.is_none() || fact.status != Status::Current);
        remarks.extend(
            end.map(|end| {
                format!("{} {}", ending_of(&fact).map_or("until".into(), |it| format!("{it} on")), date(end))
            }),
        );
        remarks.extend(
            fact.due.filter(|_| fact.outcome.is_none()).map(|due| due_remark(due, fact.overdue, self.moment.time)),
        );
        remarks.extend(fact.recurrence.iter().flat_map(|recurrence| recurrence_remarks(recurrence, self.moment.time)));
        remarks.extend(standing_of(&fact).map(str::to_owned));
        remarks.extend(fact.set_by.iter().map(|name| format!("set by {name}")));
        remarks.extend(fact.reason.iter().map(|reason| format!("reason: {reason}")));
        remarks.extend(self.history(at).filter(|_| with_history));
        Item::named(&fact.id, kind, fact.text.trim_end_matches('.')).remark(remarks.join("; "))
    }

    /// What the fact replaced, and what is claimed against it.
    pub fn history(&self, at: usize) -> impl Iterator<Item = String> {
        let facts = &self.sheet.facts;
        let is_past = |&past: &usize| self.sheet.status(past, self.moment.time) == Status::Superseded;
        let past = self.sheet.before(at).take_while(is_past).take(PAST_VALUES).map(move |past| {
            format!(
                "was {} until {}",
                value(&facts[past], &facts[at]),
                date(facts[past].valid_until.unwrap_or_default())
            )
        });
        let claims = self.disputes.get(&at).into_iter().flatten().rev().take(PAST_VALUES);
        past.chain(claims.map(move |&claim| {
            let by = facts[claim].set_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            format!("disputed claim{by}: {}", value(&facts[claim], &facts[at]))
        }))
    }
}

fn due_remark(due: Time, is_overdue: bool, now: Time) -> String {
    match due.local().date().duration_since(now.local().date()).as_hours() / 24 {
        _ if is_overdue => format!("overdue since {}", date(due)),
        ..0 => "that day has passed".to_owned(),
        0 => "that is today".to_owned(),
        1 => "that is tomorrow".to_owned(),
        days => format!("in {days} days"),
    }
}

fn recurrence_remarks(recurrence: &Recurrence, now: Time) -> impl Iterator<Item = String> {
    let Recurrence { count, reported_at, tried, .. } = recurrence;
    let month = |time: &Time| time.local().date().first_of_month();
    let lately = match reported_at.iter().filter(|time| month(time) == month(&now)).count() {
        0 => String::new(),
        all if all == *count => ", all this month".to_owned(),
        some => format!(", {some} of them this month"),
    };
    let first = reported_at.first().filter(|_| *count > 1);
    let attempts = tried[tried.len().saturating_sub(ATTEMPTS)..].iter().map(|attempt| {
        let result = attempt.worked.map_or("tried", |worked| if worked { "worked" } else { "did not work" });
        format!("{result}: \"{}\"", attempt.text)
    });
    first.map(|&first| format!("reported {count} times{lately}, first on {}", date(first))).into_iter().chain(attempts)
}

/// Whose word a fact is, unless it is the person's own, said once.
fn standing_of(fact: &Fact) -> Option<&'static str> {
    match fact.trust {
        Trust::Application => Some("pinned"),
        Trust::Import => Some("imported"),
        Trust::Agent => Some("from an agent"),
        Trust::Tool => Some("from a tool"),
        _ => (fact.confidence > CONFIRMED).then_some("confirmed"),
    }
}

/// The fewest words that tell a fact from another of its group.
pub(super) fn value(fact: &Fact, beside: &Fact) -> String {
    let is_same_object = name::key(&fact.object) == name::key(&beside.object);
    let predicate = if is_same_object || fact.predicate != beside.predicate {
        format!("{} ", fact.predicate.replace('_', " "))
    } else {
        String::new()
    };
    format!("\"{}{predicate}{}\"", if fact.negated { "not " } else { "" }, fact.object)
}

pub(super) fn date(time: Time) -> String {
    time.local().strftime("%-d %b %Y").to_string()
}

/// How a task or a problem was closed, in a word.
pub(super) fn ending_of(fact: &Fact) -> Option<&'static str> {
    Some(match fact.outcome? {
        Outcome::Dropped => "dropped",
        _ if fact.recurrence.is_some() => "fixed",
        _ => "done",
    })
}
