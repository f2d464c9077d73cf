//! The ranker's insides, for the tool that fits its weights.

use retentio_core::{TextHash, Vector};

use crate::index::timeline::Timeline;
use crate::score::features::FEATURES;
use crate::score::relevance::{Outlook, SIGNS};
use crate::score::shortlist::Matches;
use crate::search::rank;
use crate::search::rerank;
use crate::{Hit, Index, Query};

pub use crate::query::intent::{KINDS, UNIT, WORD_INPUTS, inputs};
pub use crate::score::relevance::Verdict;

/// The shipped weight of the cross-encoder's logit.
pub const LOGIT_WEIGHT: f32 = rerank::LOGIT_WEIGHT;

/// The name and shipped weight of each feature of the score.
pub fn features() -> Vec<(&'static str, f32)> {
    FEATURES.iter().map(|feature| (feature.name, feature.weight)).collect()
}

/// The name and shipped weight of each term of the relevance.
pub fn signs() -> Vec<(&'static str, f32)> {
    SIGNS.iter().map(|sign| (sign.name, sign.weight)).collect()
}

/// The vector of a text, if it has been added.
pub fn vector(index: &Index, hash: &TextHash) -> Option<Vector> {
    let (scale, values) = index.matrix.at(index.row_of(hash)?)?;
    Some(Vector { scale, values: values.to_vec() })
}

/// A search, with the values from which its scores and its relevance were made.
#[derive(Default)]
pub struct Trace {
    /// The whole shortlist, best first by the shipped weights.
    pub hits: Vec<Hit>,
    /// For each hit.
    pub features: Vec<Vec<f32>>,
    pub signs: Vec<f32>,
    pub verdict: Verdict,
}

/// Searches as [`Index::search`] does, but with no boosts.
pub fn trace(index: &Index, query: &Query<'_>) -> Trace {
    let matches = Matches::new(Timeline::new(index, query.viewer), query, &index.cosines(query.vector));
    let ranked = rank(&matches, query);
    let Some(outlook) = Outlook::new(&ranked) else { return Trace::default() };
    let verdict = outlook.verdict();
    let traced = ranked.iter().enumerate().filter_map(|(place, (it, score))| {
        let mut hit = Hit::new(&matches.timeline, it.at, *score, verdict.relevance(place, ranked[0].1 - score))?;
        hit.choose_passages(&matches, it.at);
        Some((hit, FEATURES.iter().map(|feature| (feature.value)(it)).collect()))
    });
    let (hits, features) = traced.unzip();
    Trace { hits, features, verdict, signs: SIGNS.iter().map(|sign| (sign.value)(&outlook)).collect() }
}
