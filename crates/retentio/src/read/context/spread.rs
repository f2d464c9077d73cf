//! Keeps the hits for a broad question from all telling of one time, or of one thing.

use std::collections::HashSet;

use retentio_core::predicate::NOTE;
use retentio_rank::Hit;

use super::lines::Writer;

/// The period is that of so many of the best hits, and is cut into so many stretches.
const TELLING_HITS: usize = 40;
const STRETCHES: usize = 8;
/// Each better hit of its stretch leaves a hit this share of its relevance.
const KEPT_IN_A_STRETCH: f32 = 0.85;
const KEPT_OF_A_REPEAT: f32 = 0.2;

/// For a summary or an order of events.
pub(super) fn over_time(hits: &mut [Hit]) {
    let times = || hits.iter().take(TELLING_HITS).map(|hit| hit.episode.time.micros() as f64);
    let (first, last) = (times().fold(f64::MAX, f64::min), times().fold(f64::MIN, f64::max));
    let mut taken = [0; STRETCHES];
    for hit in hits.iter_mut() {
        let share = (hit.episode.time.micros() as f64 - first) / (last - first).max(1.0);
        let taken = &mut taken[((share * STRETCHES as f64) as usize).min(STRETCHES - 1)];
        hit.relevance *= KEPT_IN_A_STRETCH.powi(*taken);
        *taken += 1;
    }
    hits.sort_by(|one, other| other.relevance.total_cmp(&one.relevance));
}

/// For a list. A hit counts for little if better ones have told all of its facts.
pub(super) fn each_thing_once(writers: &[Writer], hits: &mut [Hit]) {
    let mut told = HashSet::new();
    for hit in hits.iter_mut() {
        let facts = writers.iter().flat_map(|it| it.sheet.told_by(&hit.episode.id).map(|at| &it.sheet.facts[at]));
        let are_new: Vec<bool> = facts.map(|fact| fact.predicate == NOTE || told.insert(&fact.id)).collect();
        if !are_new.is_empty() && !are_new.contains(&true) {
            hit.relevance *= KEPT_OF_A_REPEAT;
        }
    }
    hits.sort_by(|one, other| other.relevance.total_cmp(&one.relevance));
}
