//! What never held: a mistake that was corrected, or a change that was called off before its day.
//!
//! Such statements are taken out before the walk, so that they supersede nothing, and come back as facts with no length.

use std::collections::{HashMap, HashSet};

use super::event::Event;
use super::interval::Interval;
use super::walk;
use crate::link::LinkKind;
use crate::predicate::Registry;

pub(super) fn intervals<'a>(mut events: Vec<Event<'a>>, registry: &Registry) -> Vec<Interval<'a>> {
    let times: HashMap<&str, _> = events.iter().map(|event| (event.assertion.id.as_str(), event.time)).collect();
    let voids = |event: &Event<'a>| {
        let Some(link) = event.assertion.link.as_ref().filter(|link| link.ends()) else { return false };
        link.kind == LinkKind::Corrects || times.get(link.earlier.as_str()) > Some(&event.assertion.said_at)
    };
    let voiding: Vec<Event<'a>> = events.iter().filter(|event| voids(event)).cloned().collect();
    let as_believed = walk::intervals(&events, registry);
    if voiding.is_empty() {
        return as_believed;
    }

    let homes = |intervals: &[Interval<'a>]| -> HashMap<&'a str, usize> {
        let all = intervals.iter().enumerate();
        all.flat_map(|(at, interval)| interval.stated_by.iter().map(move |it| (it.id.as_str(), at))).collect()
    };
    let (believed, mut taken, mut voided) = (homes(&as_believed), HashSet::new(), Vec::new());
    for Event { assertion, rank, .. } in voiding {
        let Some(link) = assertion.link.as_ref().filter(|link| !taken.contains(link.earlier.as_str())) else {
            continue;
        };
        let Some(mut interval) = believed.get(link.earlier.as_str()).map(|&at| as_believed[at].clone()) else {
            continue;
        };
        if interval.withstands(rank, assertion) {
            continue;
        }
        interval.stated_by.retain(|it| (it.said_at, it.place) < (assertion.said_at, assertion.place));
        interval.stated_by.retain(|it| taken.insert(it.id.as_str()));
        // The "not peanuts" of "walnuts, not peanuts" says no more than the link does.
        let denies = |it: &&Event<'a>| {
            it.assertion.id == link.later && !link.has_heir
                || it.value.negated && it.value.object == interval.value.object
        };
        let denial =
            events.iter().filter(|it| it.assertion.episode == assertion.episode).find(denies).map(|it| it.assertion);
        interval.ended_by = denial.into_iter().filter(|it| taken.insert(it.id.as_str())).collect();
        (interval.until, interval.successor, interval.outranked_by) = (Some(interval.from), None, Vec::new());
        match link.kind {
            LinkKind::Corrects => interval.withdrawn_by = Some(assertion),
            _ => interval.ended_by.push(assertion),
        }
        voided.push((interval, link));
    }
    events.retain(|Event { assertion, .. }| {
        let bears_on_one =
            assertion.link.as_ref().is_some_and(|it| !it.states() && taken.contains(it.earlier.as_str()));
        !bears_on_one && !taken.contains(assertion.id.as_str())
    });
    let mut intervals = walk::intervals(&events, registry);
    let heirs = homes(&intervals);
    intervals.extend(
        voided
            .into_iter()
            .map(|(interval, link)| Interval { successor: heirs.get(link.later.as_str()).copied(), ..interval }),
    );
    intervals
}
