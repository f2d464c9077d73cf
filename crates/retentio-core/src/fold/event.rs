//! A group's assertions as events, in the order of what they report. Links have given each the value that it means.

use std::collections::{HashMap, HashSet};

use super::dates::due_of;
use super::interval::Rank;
use super::value::{Slot, Value};
use crate::link::{Link, LinkKind};
use crate::predicate::{PROBLEM, Registry};
use crate::{Assertion, Effect, Time, Trust};

/// How far back a date in conversation, such as "last year", can reach and still be news.
const NEWS_DAYS: f64 = 730.0;

#[derive(Clone)]
pub(super) struct Event<'a> {
    pub assertion: &'a Assertion,
    /// Whose words the fact shows. "Same timeout again" keeps those of what it repeats.
    pub wording: &'a Assertion,
    pub effect: Effect,
    pub time: Time,
    /// When the wrong value that a caller has corrected was thought to begin.
    pub mended_from: Option<Time>,
    pub value: Value<'a>,
    pub slot: Slot,
    pub rank: Rank,
}

pub(super) fn events<'a>(mut assertions: Vec<&'a Assertion>, registry: &Registry) -> Vec<Event<'a>> {
    // A link comes after the statement that it speaks for.
    assertions.sort_by_key(|it| (it.said_at, it.place, it.link.as_ref().map(|link| !link.states()), &it.id));
    let mut seen = HashSet::new();
    assertions.retain(|assertion| seen.insert(&assertion.id));
    let mut events: Vec<Event<'a>> = assertions.into_iter().map(|assertion| Event::new(assertion, registry)).collect();
    if events.iter().any(|event| event.assertion.link.is_some()) {
        events = follow_links(events, registry);
    }
    hold_back_corrections(&mut events);
    put_news_last(&mut events, registry);
    // The sort is stable, so what happened at one time stays in the order in which it was said.
    events.sort_by_key(|event| event.time);
    events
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
        let value = Value::said_by(assertion);
        Self { assertion, wording: assertion, effect, time, mended_from: None, slot: value.slot(registry), value, rank }
    }
}

/// Gives each link, and each statement that a link speaks for, the value of what it bears on. A link whose anchor is
/// not among the events is left out.
fn follow_links<'a>(events: Vec<Event<'a>>, registry: &Registry) -> Vec<Event<'a>> {
    let mut by_later: HashMap<&str, Vec<(&Link, &Assertion)>> = HashMap::new();
    for assertion in events.iter().map(|event| event.assertion) {
        assertion.link.iter().for_each(|link| by_later.entry(&link.later).or_default().push((link, assertion)));
    }
    let (mut kept, mut places) = (Vec::<Event<'a>>::new(), HashMap::<&str, usize>::new());
    // For a value that was linked once, the event that says what it means from then on.
    let mut meanings: HashMap<Value<'a>, usize> = HashMap::new();
    for mut event in events {
        let (assertion, own) = (event.assertion, event.value.clone());
        let mut meant = meanings.get(&own).copied();
        if let Some(link) = &assertion.link {
            let anchor = link.anchor().map(|id| places.get(id).copied());
            let is_spoken_for = link.kind == LinkKind::Same && places.contains_key(link.later.as_str());
            if anchor == Some(None) || is_spoken_for || matches!(link.kind, LinkKind::Mends | LinkKind::Beside) {
                continue;
            }
            meant = if link.states() { meant } else { anchor.flatten() };
        }
        for &(link, its) in by_later.get(assertion.id.as_str()).into_iter().flatten() {
            let earlier = places.get(link.earlier.as_str()).copied();
            match link.kind {
                LinkKind::Same if earlier.is_some() => {
                    meant = earlier;
                    meanings.insert(own.clone(), kept.len());
                }
                LinkKind::Beside => {
                    event.value.topic.clone_from(&own.object);
                    meanings.insert(own.clone(), kept.len());
                }
                LinkKind::Mends => event.time = event.time.min(its.claim.valid_from.unwrap_or(event.time)),
                _ if link.absorbs && earlier.is_some() => {
                    (meant, event.effect) = (earlier, Effect::Ends);
                }
                _ if link.ends() && event.effect == Effect::Ends => meant = earlier.or(meant),
                _ => {}
            }
        }
        if let Some(meant) = meant.map(|at| &kept[at]) {
            event.value = meant.value.clone();
            let gives_a_date = assertion.has_sentence() && own.predicate != PROBLEM && due_of(assertion).is_some();
            event.wording = if gives_a_date || event.rank > meant.rank && assertion.has_sentence() {
                assertion
            } else {
                meant.wording
            };
        }
        event.slot = event.value.slot(registry);
        places.insert(&assertion.id, kept.len());
        kept.push(event);
    }
    kept
}

/// The right value of a caller's correction holds from when the wrong one was thought to. It is still walked when it was
/// said, or each later repetition of the wrong one would replace it.
fn hold_back_corrections(events: &mut [Event<'_>]) {
    let withdrawals = events.iter().filter(|it| it.effect == Effect::Invalidates && it.assertion.link.is_none());
    let correcting: HashSet<&str> = withdrawals.map(|event| event.assertion.episode.as_str()).collect();
    for event in events {
        if event.effect == Effect::States && correcting.contains(event.assertion.episode.as_str()) {
            event.mended_from = Some(event.time);
            event.time = event.time.max(event.assertion.said_at);
        }
    }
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
