//! How well each turn, and the talk around it, matches the query's words. Only postings are walked.

use crate::index::timeline::Timeline;
use crate::index::vocabulary::Posting;
use crate::query::question::Question;
use crate::simd::columns::{divide_by_best, greater};

const BM25_K1: f32 = 1.2;
const BM25_B: f32 = 0.75;
/// The rest of a long query weighs this much in all, beside its question.
const ASIDE_SHARE: f32 = 0.4;
/// A match on less than this share of the question does not count as a full one, even if it is the best.
pub const POOR_MATCH: f32 = 0.3;
/// A word keeps a subject alive for so many turns.
const REACH: usize = 8;
/// How much of a word is left at each turn after it, and at each turn before it.
const NEAR: Fading = Fading { after: 0.7, before: 0.5 };
const WIDE: Fading = Fading { after: 0.88, before: 0.8 };

#[derive(Clone, Copy)]
struct Fading {
    after: f32,
    before: f32,
}

struct Term {
    /// Its rarity, less for a term of the aside.
    weight: f32,
    /// The positions of the turns that hold it, in order.
    holders: Vec<usize>,
}

pub struct Words {
    terms: Vec<Term>,
    /// By passage: BM25, divided by the best.
    pub passage_bm25: Vec<f32>,
    /// By passage: the share of the question's weight that it holds.
    pub passage_cover: Vec<f32>,
    /// By position, from its best passage.
    pub bm25: Vec<f32>,
    /// The positions of the turns that hold one of the question's identifiers, in order.
    pub identified: Vec<usize>,
    /// The weight of all the question's terms, known or not.
    pub whole: f32,
}

/// Inverse document frequency.
pub fn rarity(holders: usize, all: usize) -> f32 {
    (1.0 + (all as f32 - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

impl Words {
    pub fn new(timeline: &Timeline<'_>, question: &Question) -> Self {
        let index = timeline.index;
        let mean_length = (timeline.keywords as f32 / timeline.passages as f32).max(1.0);
        let aside_weight =
            (ASIDE_SHARE * question.terms.len() as f32 / question.aside_terms.len() as f32).min(ASIDE_SHARE);
        let (mut passage_bm25, mut passage_cover) = (vec![0.0; index.passages.len()], vec![0.0; index.passages.len()]);
        let (mut terms, mut identified, mut whole) = (Vec::new(), Vec::new(), 1e-9);
        for (place, term) in question.terms.iter().chain(&question.aside_terms).enumerate() {
            let postings = index.vocabulary.postings_in_any_language(term, &question.other_stems);
            let mut found: (Vec<usize>, Vec<&Posting>) =
                (Vec::with_capacity(postings.len()), Vec::with_capacity(postings.len()));
            found.extend(
                postings.iter().filter_map(|posting| Some((timeline.position_of_passage(posting.passage)?, posting))),
            );
            let (mut holders, seen) = found;
            let rarity = rarity(seen.len().max(1), timeline.passages.max(1));
            let (weight, covers) =
                if place < question.terms.len() { (rarity, rarity) } else { (rarity * aside_weight, 0.0) };
            for posting in seen {
                let (passage, count) = (posting.passage as usize, posting.count as f32);
                let damping = BM25_K1 * (1.0 - BM25_B + BM25_B * index.passages[passage].keywords / mean_length);
                passage_bm25[passage] += weight * count / (count + damping);
                passage_cover[passage] += covers;
            }
            holders.sort_unstable();
            holders.dedup();
            if question.identifiers.contains(term) {
                identified.extend(&holders);
            }
            whole += covers;
            terms.push(Term { weight, holders });
        }
        identified.sort_unstable();
        identified.dedup();
        divide_by_best(&mut passage_bm25, POOR_MATCH * whole / (1.0 + BM25_K1));
        let per_whole = whole.recip();
        passage_cover.iter_mut().for_each(|cover| *cover *= per_whole);
        Self { terms, bm25: timeline.best_by_turn(&passage_bm25), passage_bm25, passage_cover, identified, whole }
    }

    pub fn has_identifier(&self, at: usize) -> bool {
        self.identified.binary_search(&at).is_ok()
    }

    /// By position: the weight of the terms in the turn or close by, and the same over a longer reach. Each term counts
    /// once for a turn, by its nearest holder. In the second it counts for more if the turns that hold it are near the
    /// query in meaning, which tells "kayak" from "kind" in "what kind of kayak".
    pub fn spread(&self, timeline: &Timeline<'_>, meaning: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let profile: [[f32; 2]; 2 * REACH + 1] = std::array::from_fn(|place| {
            [NEAR, WIDE].map(|it| (if place < REACH { it.before } else { it.after }).powi(place.abs_diff(REACH) as i32))
        });
        let (mut near, mut wide) = (vec![0.0; timeline.len()], vec![0.0; timeline.len()]);
        for term in &self.terms {
            let agreement = term.holders.iter().map(|&at| meaning[at]).sum::<f32>() / (term.holders.len() + 1) as f32;
            let weights = [term.weight, term.weight * (0.3 + agreement.clamp(0.0, 2.0))];
            // What the term gives the turns from `first` on, which a later holder may still better.
            let (mut first, mut held) = (0, Vec::<[f32; 2]>::new());
            let mut settle = |first: usize, held: &mut Vec<[f32; 2]>| {
                for ((near, wide), held) in near[first..].iter_mut().zip(&mut wide[first..]).zip(held.drain(..)) {
                    (*near, *wide) = (*near + held[0], *wide + held[1]);
                }
            };
            for &at in &term.holders {
                let conversation = timeline.conversation(at);
                let reached = at.saturating_sub(REACH).max(conversation.start)..(at + REACH + 1).min(conversation.end);
                if reached.start >= first + held.len() {
                    settle(std::mem::replace(&mut first, reached.start), &mut held);
                }
                held.resize(reached.end - first, [0.0; 2]);
                // A long document holds most words somewhere.
                let is_long = timeline.long_turns.binary_search(&at).is_ok();
                let dilution =
                    if is_long { (timeline.turn(at).passages.len() as f32).sqrt().sqrt().recip() } else { 1.0 };
                let weights = weights.map(|weight| weight * dilution);
                let shares = profile[reached.start + REACH - at..].iter();
                for ([near, wide], [near_share, wide_share]) in held[reached.start - first..].iter_mut().zip(shares) {
                    *near = greater(*near, weights[0] * near_share);
                    *wide = greater(*wide, weights[1] * wide_share);
                }
            }
            settle(first, &mut held);
        }
        (near, wide)
    }

    /// The share of the question's weight that this turn is the first in its conversation to hold.
    pub fn first_said(&self, timeline: &Timeline<'_>, at: usize) -> f32 {
        if self.bm25[at] == 0.0 {
            return 0.0;
        }
        let start = timeline.conversation(at).start;
        let is_first =
            |term: &&Term| term.holders.get(term.holders.partition_point(|&other| other < start)) == Some(&at);
        self.terms.iter().filter(is_first).map(|term| term.weight).sum::<f32>() / self.whole
    }
}
