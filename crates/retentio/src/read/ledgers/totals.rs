//! Sums of what was spent or logged, and counts of what happened. A language model adds badly, and cannot count what
//! was not retrieved, so the arithmetic is done here, over every entry.

use std::collections::BTreeMap;
use std::ops::Range;

use retentio_core::predicate::{EVENT, LOGGED, SPENT};
use retentio_core::quantity::Quantity;
use retentio_core::{Fact, Result, Status, Time, limits};
use retentio_rank::keywords;

use super::kinds;
use crate::read::facts::catch_up;
use crate::state::{Sheet, View};
use crate::{ListTotals, Total, Totals};

const FACTS_NAMED: usize = 100;

/// A purchase, a quantity that was logged, or something that happened.
pub(crate) struct Entry<'a> {
    pub fact: &'a Fact,
    pub quantity: Option<Quantity>,
    stems: Vec<String>,
}

impl Entry<'_> {
    pub fn is_of(&self, kind: &String) -> bool {
        kinds::covers(kind, &self.stems)
    }
}

/// Those that hold at `now` and are dated within a period, newest first.
pub(crate) fn entries<'a>(sheet: &'a Sheet, period: Option<&Range<Time>>, now: Time) -> Vec<Entry<'a>> {
    let facts = sheet.with_status(Status::Current, now).map(|at| &sheet.facts[at]);
    let facts = facts.filter(|it| !it.negated && period.is_none_or(|period| period.contains(&it.valid_from)));
    let entry = |fact: &'a Fact| {
        let quantity = match fact.predicate.as_str() {
            SPENT => Quantity::of_money(&fact.object),
            EVENT => Quantity::of_measure(&fact.object, fact.text.contains(LOGGED)),
            _ => return None,
        };
        let topic = fact.topic.as_deref().filter(|_| fact.predicate == SPENT).unwrap_or_default();
        Some(Entry { fact, quantity, stems: keywords(&format!("{topic} {}", fact.object)) })
    };
    let mut entries: Vec<Entry<'a>> = facts.filter_map(entry).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse((entry.fact.valid_from, entry.fact.last_said)));
    entries
}

/// One for each subject and unit, with the most entries first.
pub(crate) fn sums<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> Vec<Total> {
    let mut sums: BTreeMap<(&str, bool, &str), (Quantity, Total)> = BTreeMap::new();
    for (fact, quantity) in entries.filter_map(|entry| Some((entry.fact, entry.quantity.as_ref()?))) {
        let nothing = || (Quantity { amount: 0.0, ..quantity.clone() }, Total::default());
        let (sum, total) = sums.entry((&fact.subject, quantity.is_money, &quantity.unit)).or_insert_with(nothing);
        sum.amount += quantity.amount;
        total.entries += 1;
        total.facts.extend((total.facts.len() < FACTS_NAMED).then(|| fact.id.clone()));
    }
    let total = |((subject, ..), (sum, total)): ((&str, bool, &str), (Quantity, Total))| {
        let amount = (sum.amount * 100.0).round() / 100.0;
        Total { subject: subject.to_owned(), amount, text: sum.to_string(), unit: sum.unit, ..total }
    };
    let mut totals: Vec<Total> = sums.into_iter().map(total).collect();
    totals.sort_by_key(|total| std::cmp::Reverse(total.entries));
    totals
}

pub(crate) fn totals(view: View<'_>, request: ListTotals) -> Result<Totals> {
    let view = view.as_agent(request.agent.as_deref())?;
    request.kind.as_deref().map_or(Ok(()), |kind| limits::name("kind", kind))?;
    let degraded = catch_up(view)?;
    let (sheet, now) = (view.sheet()?, view.engine.moment(None).time);
    let period =
        request.since.unwrap_or(Time::from_micros(i64::MIN))..request.until.unwrap_or(Time::from_micros(i64::MAX));
    let (entries, kind) = (entries(&sheet, Some(&period), now), request.kind.as_deref().map(keywords));
    let is_wanted =
        |entry: &&Entry<'_>| kind.as_ref().is_none_or(|kind| !kind.is_empty() && kind.iter().all(|it| entry.is_of(it)));
    Ok(Totals { totals: sums(entries.iter().filter(is_wanted)), degraded })
}
