//! The walk through one group's assertions, in the order of the events that they report.

use std::collections::HashMap;

use super::event::Event;
use super::interval::Interval;
use super::value::{Slot, Value};
use crate::link::LinkKind;
use crate::predicate::{PROBLEM, Registry, TO_DO};
use crate::{Effect, Time};

pub(super) fn intervals<'a>(events: &[Event<'a>], registry: &Registry) -> Vec<Interval<'a>> {
    let (open, latest, homes) = Default::default();
    let mut walk = Walk { registry, intervals: Vec::new(), open, latest, homes };
    events.iter().for_each(|event| walk.step(event));
    link_moves(&mut walk.intervals);
    for event in events.iter().filter(|event| event.mended_from.is_some()) {
        if let Some((&index, start)) = walk.homes.get(event.assertion.id.as_str()).zip(event.mended_from) {
            walk.intervals[index].from = walk.intervals[index].from.min(start);
        }
    }
    walk.intervals
}

struct Walk<'a, 'r> {
    registry: &'r Registry,
    intervals: Vec<Interval<'a>>,
    /// The intervals of each slot that had not ended at its last event.
    open: HashMap<Slot, Vec<usize>>,
    /// The last interval of each value.
    latest: HashMap<Value<'a>, usize>,
    /// The interval that each assertion states, by its id.
    homes: HashMap<&'a str, usize>,
}

impl<'a> Walk<'a, '_> {
    fn step(&mut self, event: &Event<'a>) {
        let holds = |interval: &Interval<'_>| interval.until.is_none_or(|end| event.time < end);
        if let Some(open) = self.open.get_mut(&event.slot) {
            open.retain(|&index| holds(&self.intervals[index]));
        }
        let latest = self.latest.get(&event.value).copied();
        let holding = latest.filter(|&index| holds(&self.intervals[index]));
        match event.effect {
            _ if event.assertion.is_link(LinkKind::Tries) => {
                latest.into_iter().for_each(|index| self.intervals[index].tried.push(event.assertion));
            }
            Effect::States => self.state(event, holding),
            _ if event.assertion.link.is_some() => self.end_by_link(event, holding),
            Effect::Ends
                if holding.is_some_and(|index| self.intervals[index].withstands(event.rank, event.assertion)) =>
            {
                let denial = Value { negated: !event.value.negated, ..event.value.clone() };
                let holding = self.latest.get(&denial).copied().filter(|&index| holds(&self.intervals[index]));
                self.state(&Event { value: denial, ..event.clone() }, holding);
            }
            Effect::Ends => {
                let index = latest.unwrap_or_else(|| self.begin(event));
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

    /// Where the earlier fact is too strong to be ended, the one that would have replaced it is disputed.
    fn end_by_link(&mut self, event: &Event<'a>, holding: Option<usize>) {
        let Some(link) = &event.assertion.link else { return };
        let heir = self.homes.get(link.later.as_str()).copied().filter(|_| link.has_heir);
        let has_just_ended = |&index: &usize| {
            self.intervals[index].ended_by.last().is_some_and(|end| end.episode == event.assertion.episode)
        };
        let Some(index) = holding.or(self.latest.get(&event.value).copied().filter(has_just_ended)) else { return };
        if heir == Some(index) {
            return;
        }
        if !self.intervals[index].withstands(event.rank, event.assertion) {
            let interval = self.close(index, event.time);
            interval.ended_by.push(event.assertion);
            interval.successor = heir.or(interval.successor);
        } else if let Some(heir) = heir.filter(|&heir| !self.intervals[heir].outranked_by.contains(&index)) {
            self.intervals[heir].outranked_by.push(index);
        }
    }

    fn state(&mut self, event: &Event<'a>, holding: Option<usize>) {
        let index = holding.unwrap_or_else(|| self.begin(event));
        self.homes.insert(&event.assertion.id, index);
        let interval = &mut self.intervals[index];
        interval.stated_by.push(event.assertion);
        if event.rank >= interval.rank {
            // A pin does not take over the end that a lesser source gave.
            let earlier_end = interval.until.filter(|_| interval.rank.0 || !event.rank.0);
            interval.rank = event.rank;
            interval.wording = event.wording;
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
        self.intervals.push(Interval::new(event.value.clone(), event.time, event.rank, event.wording));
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
        // A task that is mentioned beside a finished one does not take its place.
        let is_closed = matches!(ended.value.predicate, TO_DO | PROBLEM);
        let end = ended.ended_by.first().filter(|end| end.link.is_none() && !is_closed).or(ended.withdrawn_by.as_ref());
        let beside = end.and_then(|end| stated_in.get(end.episode.as_str()));
        let follows = |&other: &usize| {
            let value = &intervals[other].value;
            value.predicate == ended.value.predicate && *value != ended.value
        };
        intervals[index].successor = ended.successor.or_else(|| beside?.iter().copied().find(follows));
    }
}
