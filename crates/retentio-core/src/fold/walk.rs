//! The walk through one group's assertions, in the order of the events that they report.

use std::collections::{HashMap, HashSet};

use super::interval::{Interval, Rank};
use super::value::{Slot, Value};
use crate::predicate::Registry;
use crate::{Assertion, Effect, Time, Trust};

/// How far back a date in conversation, such as "last year", can reach and still be news.
const NEWS_DAYS: f64 = 730.0;

struct Event<'a> {
    assertion: &'a Assertion,
    effect: Effect,
    time: Time,
    value: Value<'a>,
    slot: Slot,
    rank: Rank,
}

pub(super) fn intervals<'a>(mut assertions: Vec<&'a Assertion>, registry: &Registry) -> Vec<Interval<'a>> {
    assertions.sort_by_key(|assertion| (assertion.said_at, assertion.place, &assertion.id));
    let mut seen = HashSet::new();
    assertions.retain(|assertion| seen.insert(&assertion.id));
    let mut events: Vec<Event<'a>> = assertions.into_iter().map(|assertion| Event::new(assertion, registry)).collect();
    let corrections = hold_back_corrections(&mut events);
    put_news_last(&mut events, registry);
    // The sort is stable, so what happened at one time stays in the order in which it was said.
    events.sort_by_key(|event| event.time);

    let mut walk = Walk { registry, intervals: Vec::new(), open: HashMap::new(), latest: HashMap::new() };
    for event in events {
        walk.step(event);
    }
    link_moves(&mut walk.intervals);
    for interval in &mut walk.intervals {
        let starts = interval.stated_by.iter().filter_map(|assertion| corrections.get(assertion.id.as_str()));
        interval.from = starts.copied().fold(interval.from, Time::min);
    }
    walk.intervals
}

impl<'a> Event<'a> {
    fn new(assertion: &'a Assertion, registry: &Registry) -> Self {
        let claim = &assertion.claim;
        let start = claim.valid_from.unwrap_or(assertion.said_at);
        let (effect, time) = match (claim.effect, claim.valid_until) {
            // "Until 2012", with no start, tells only of an end.
            (Effect::States, Some(end)) if end <= start => (Effect::Ends, end),
            (effect, _) => (effect, start),
        };
        let authority = registry.get(&claim.predicate).authority.as_ref();
        let is_authority = authority.is_some() && authority == assertion.source.as_ref();
        let rank = (assertion.trust == Trust::Application, is_authority, assertion.trust);
        let value = Value::of(claim);
        Self { assertion, effect, time, slot: value.slot(registry), value, rank }
    }
}

/// The right value of a correction holds from when the wrong one was thought to. It is still walked when it was said,
/// or each later repetition of the wrong one would replace it. Returns those starts, by the ids of the assertions.
fn hold_back_corrections<'a>(events: &mut [Event<'a>]) -> HashMap<&'a str, Time> {
    let withdrawals = events.iter().filter(|event| event.effect == Effect::Invalidates);
    let correcting: HashSet<&str> = withdrawals.map(|event| event.assertion.episode.as_str()).collect();
    let is_right_value = |event: &&mut Event<'a>| {
        event.effect == Effect::States && correcting.contains(event.assertion.episode.as_str())
    };
    let hold_back = |event: &mut Event<'a>| {
        let start = event.time;
        event.time = start.max(event.assertion.said_at);
        (event.assertion.id.as_str(), start)
    };
    events.iter_mut().filter(is_right_value).map(hold_back).collect()
}

/// "I live in Paris", and a day later "I moved to Rome last month": the move is the news, though its loose date is the
/// earlier one. So a change that is quoted from conversation starts no earlier than the undated statement that it
/// overturns. The events are in the order in which they were said.
fn put_news_last(events: &mut [Event<'_>], registry: &Registry) {
    let mut last_undated: HashMap<Slot, (Value<'_>, Time)> = HashMap::new();
    for event in events {
        let claim = &event.assertion.claim;
        if event.effect == Effect::States && claim.valid_from.is_none() {
            last_undated.insert(event.slot.clone(), (event.value.clone(), event.time));
            continue;
        }
        let Some((value, said_at)) = last_undated.get(&event.slot) else { continue };
        let overturns = match event.effect {
            Effect::States => claim.valid_until.is_none() && event.value.conflicts_with(value, registry),
            _ => event.value == *value,
        };
        if overturns && !claim.quote.is_empty() && (0.0..NEWS_DAYS).contains(&said_at.days_since(event.time)) {
            event.time = *said_at;
        }
    }
}

struct Walk<'a, 'r> {
    registry: &'r Registry,
    intervals: Vec<Interval<'a>>,
    /// The intervals of each slot that had not ended at its last event.
    open: HashMap<Slot, Vec<usize>>,
    /// The last interval of each value.
    latest: HashMap<Value<'a>, usize>,
}

impl<'a> Walk<'a, '_> {
    fn step(&mut self, event: Event<'a>) {
        let holds = |interval: &Interval<'_>| interval.until.is_none_or(|end| event.time < end);
        if let Some(open) = self.open.get_mut(&event.slot) {
            open.retain(|&index| holds(&self.intervals[index]));
        }
        let latest = self.latest.get(&event.value).copied();
        let holding = latest.filter(|&index| holds(&self.intervals[index]));
        match event.effect {
            Effect::States => self.state(&event, holding),
            Effect::Ends
                if holding.is_some_and(|index| self.intervals[index].withstands(event.rank, event.assertion)) =>
            {
                let denial = Value { negated: !event.value.negated, ..event.value.clone() };
                let holding = self.latest.get(&denial).copied().filter(|&index| holds(&self.intervals[index]));
                self.state(&Event { value: denial, ..event }, holding);
            }
            Effect::Ends => {
                let index = latest.unwrap_or_else(|| self.begin(&event));
                self.close(index, event.time).ended_by.push(event.assertion);
            }
            Effect::Invalidates => {
                // One that was written before the fact was pinned can be dated after it.
                if let Some(index) = latest.filter(|&index| event.rank.0 || !self.intervals[index].rank.0) {
                    self.close(index, event.time).withdrawn_by = Some(event.assertion);
                }
            }
        }
    }

    fn state(&mut self, event: &Event<'a>, holding: Option<usize>) {
        let index = holding.unwrap_or_else(|| self.begin(event));
        let interval = &mut self.intervals[index];
        interval.stated_by.push(event.assertion);
        if event.rank >= interval.rank {
            // A pin does not take over the end that a lesser source gave.
            let earlier_end = interval.until.filter(|_| interval.rank.0 || !event.rank.0);
            interval.rank = event.rank;
            interval.wording = event.assertion;
            interval.until = event.assertion.claim.valid_until.filter(|&end| event.time < end).or(earlier_end);
        }
        let rank = interval.rank;
        for other in self.open.get(&event.slot).cloned().unwrap_or_default() {
            if !self.intervals[other].value.conflicts_with(&event.value, self.registry) {
                continue;
            }
            if !self.intervals[other].withstands(rank, event.assertion) {
                self.close(other, event.time).successor = Some(index);
            } else if !self.intervals[index].outranked_by.contains(&other) {
                self.intervals[index].outranked_by.push(other);
            }
        }
    }

    fn begin(&mut self, event: &Event<'a>) -> usize {
        let index = self.intervals.len();
        self.intervals.push(Interval::new(event.value.clone(), event.time, event.rank, event.assertion));
        self.open.entry(event.slot.clone()).or_default().push(index);
        self.latest.insert(event.value.clone(), index);
        index
    }

    fn close(&mut self, index: usize, time: Time) -> &mut Interval<'a> {
        let interval = &mut self.intervals[index];
        interval.until = Some(interval.until.map_or(time, |end| end.min(time)));
        interval
    }
}

/// In "moved from X to Y", or a correction of X to Y, Y is the successor of X, even where the predicate holds many values.
fn link_moves(intervals: &mut [Interval<'_>]) {
    let mut stated_in: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, interval) in intervals.iter().enumerate().filter(|(_, interval)| !interval.value.negated) {
        for assertion in &interval.stated_by {
            stated_in.entry(&assertion.episode).or_default().push(index);
        }
    }
    for index in 0..intervals.len() {
        let ended = &intervals[index];
        let beside =
            ended.ended_by.first().or(ended.withdrawn_by.as_ref()).and_then(|end| stated_in.get(end.episode.as_str()));
        let follows = |&other: &usize| {
            let value = &intervals[other].value;
            value.predicate == ended.value.predicate && *value != ended.value
        };
        intervals[index].successor = ended.successor.or_else(|| beside?.iter().copied().find(follows));
    }
}
