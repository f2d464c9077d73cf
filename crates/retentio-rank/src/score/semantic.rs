//! How near each turn is to the query by its vector, on a scale that no embedder sets.
//!
//! One model calls unrelated texts 0.05 alike and another 0.75. So a cosine becomes a *closeness*, which is 0 for
//! unrelated texts and 1 for the same text, and that becomes a z-score among the entity's turns.

use retentio_core::Vector;

use crate::index::IndexedPassage;
use crate::index::timeline::Timeline;
use crate::index::vectors::Cosines;
use crate::query::Query;
use crate::simd::columns;

/// Texts on nothing in particular. Their vectors show what an embedder makes of no relation at all.
pub const UNRELATED_TEXTS: [&str; 5] = [
    "The train leaves from platform four.",
    "Mix the flour with two eggs.",
    "Our quarterly figures were revised.",
    "It might rain on the coast.",
    "The function returns a pointer.",
];

/// So many unrelated turns are imagined, with this spread of closeness, so that three episodes have statistics too.
const IMAGINED_TURNS: f32 = 16.0;
const UNRELATED_SPREAD: f32 = 0.08;
/// The closeness of a passage that has no vector yet, if it has all the query's words.
const CLOSENESS_OF_WORDS: f32 = 0.6;
/// In a conversation, a turn's closeness and the next one's correlate at least so much.
const CONVERSATION_CORRELATION: f32 = 0.25;
/// Or else at least this share of its turns pass from one speaker to another.
const CONVERSATION_TURN_TAKING: f32 = 0.2;

/// The value for [`Query::unrelated_cosine`], given the vectors of [`UNRELATED_TEXTS`].
pub fn unrelated_cosine(query: &Vector, unrelated: &[Vector]) -> f32 {
    let mut cosines: Vec<f32> = unrelated.iter().map(|other| query.cosine(other)).collect();
    cosines.sort_by(f32::total_cmp);
    // The median, since the query may well be about trains.
    cosines.get(cosines.len() / 2).copied().unwrap_or(0.0)
}

/// A cosine on a scale from 0, for unrelated texts, to 1.
pub fn closeness(cosine: f32, unrelated_cosine: f32) -> f32 {
    (cosine - unrelated_cosine) * (1.0 - unrelated_cosine).max(0.05).recip()
}

pub struct Meaning {
    /// By passage.
    pub passage_closeness: Vec<f32>,
    /// By position: that of its closest passage.
    pub closeness: Vec<f32>,
    /// By position.
    pub z: Vec<f32>,
    /// What a closeness is multiplied by in a z-score.
    pub per_spread: f32,
    /// 1 where neighbours share a subject, as in a conversation, and 0 where they do not, as in a pile of notes.
    pub coherence: f32,
}

impl Meaning {
    pub fn new(timeline: &Timeline<'_>, query: &Query<'_>, cosines: &Cosines, passage_cover: &[f32]) -> Self {
        let index = timeline.index;
        let of_passage = |(passage, cover): (&IndexedPassage, &f32)| {
            cosines
                .of(passage.row)
                .map_or(CLOSENESS_OF_WORDS * cover, |cosine| closeness(cosine, query.unrelated_cosine))
        };
        let passage_closeness: Vec<f32> = index.passages.iter().zip(passage_cover).map(of_passage).collect();
        let closeness = timeline.best_by_turn(&passage_closeness);

        let turns = closeness.len() as f32;
        let sum = columns::sum(&closeness, &closeness, |near, _| near);
        let squares = columns::sum(&closeness, &closeness, |near, _| near * near);
        let mean = sum / (turns + IMAGINED_TURNS);
        let mean_square = (squares + IMAGINED_TURNS * UNRELATED_SPREAD.powi(2)) / (turns + IMAGINED_TURNS);
        let per_spread = (mean_square - mean * mean).max((UNRELATED_SPREAD / 2.0).powi(2)).sqrt().recip();
        let z = closeness.iter().map(|near| (near - mean) * per_spread).collect();
        let correlation = neighbour_correlation(timeline, &closeness, sum / turns);
        let likeness = (correlation / CONVERSATION_CORRELATION).max(timeline.turn_taking() / CONVERSATION_TURN_TAKING);
        let coherence = likeness.clamp(0.0, 1.0) * (turns / IMAGINED_TURNS / 2.0).min(1.0);
        Self { passage_closeness, closeness, z, per_spread, coherence }
    }
}

fn neighbour_correlation(timeline: &Timeline<'_>, values: &[f32], mean: f32) -> f32 {
    let product = |first: f32, second: f32| (first - mean) * (second - mean);
    let all_pairs = columns::sum(values, values.get(1..).unwrap_or_default(), product);
    let breaks =
        timeline.conversations.iter().skip(1).map(|turns| product(values[turns.start - 1], values[turns.start]));
    (all_pairs - breaks.sum::<f32>()) / columns::sum(values, values, product).max(1e-6)
}
