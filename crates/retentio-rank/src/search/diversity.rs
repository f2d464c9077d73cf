//! Keeps hits that say the same thing from crowding out the rest.

use std::cell::OnceCell;

use foldhash::HashSet;

use crate::text::english;
use crate::{Hit, Index, terms};

/// The share of their terms that two near-duplicates have in common.
const NEAR_DUPLICATE: f32 = 0.85;
/// Texts whose vectors or signatures are less alike than this are not near-duplicates, and their terms need not be read.
const LEAST_COSINE: f32 = 0.8;
const LEAST_SHARED_BITS: f32 = 0.6;

struct Compared {
    hit: Hit,
    terms: OnceCell<HashSet<String>>,
}

impl Compared {
    fn new(hit: Hit) -> Self {
        Self { terms: OnceCell::new(), hit }
    }

    fn terms(&self) -> &HashSet<String> {
        self.terms.get_or_init(|| terms(self.hit.passage()).into_iter().collect())
    }

    fn cosine(&self, other: &Self, index: &Index) -> Option<f32> {
        index.matrix.cosine(self.hit.row?, other.hit.row?)
    }

    /// One changed number or negation is news, however much else is the same.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let is_news = |term: &String| term.contains(char::is_numeric) || english::is_negation(term);
        let (fewer, more) = (self.terms().len().min(other.terms().len()), self.terms().len().max(other.terms().len()));
        fewer as f32 >= NEAR_DUPLICATE * more as f32
            && self.overlap(other) >= NEAR_DUPLICATE
            && !self.terms().symmetric_difference(other.terms()).any(is_news)
    }

    fn overlap(&self, other: &Self) -> f32 {
        let shared = self.terms().intersection(other.terms()).count();
        shared as f32 / (self.terms().len() + other.terms().len() - shared).max(1) as f32
    }
}

impl Index {
    /// Maximal marginal relevance: picks `limit` hits, each time the one with the most
    /// `lambda x its score - (1 - lambda) x its likeness to one already picked`.
    pub fn diversify(&self, hits: Vec<Hit>, lambda: f32, limit: usize) -> Vec<Hit> {
        let (lowest, highest) =
            hits.iter().fold((f32::MAX, f32::MIN), |(low, high), hit| (low.min(hit.score), high.max(hit.score)));
        let merit = |hit: &Hit| lambda * (hit.score - lowest) / (highest - lowest).max(f32::MIN_POSITIVE);
        let mut waiting: Vec<(Compared, f32)> = hits.into_iter().map(|hit| (Compared::new(hit), 0.0)).collect();
        let mut picked = Vec::new();
        while picked.len() < limit {
            let loss = |at: &usize| (1.0 - lambda) * waiting[*at].1 - merit(&waiting[*at].0.hit);
            let Some(best) = (0..waiting.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))) else { break };
            let (chosen, _) = waiting.remove(best);
            for (other, likeness) in &mut waiting {
                *likeness = likeness.max(chosen.cosine(other, self).unwrap_or_else(|| chosen.overlap(other)));
            }
            picked.push(chosen.hit);
        }
        picked
    }

    /// Drops each hit that repeats a better one by the same speaker almost word for word.
    pub fn without_near_duplicates(&self, hits: Vec<Hit>) -> Vec<Hit> {
        let mut kept: Vec<Compared> = Vec::new();
        for next in hits.into_iter().map(Compared::new) {
            let repeats = |earlier: &Compared| {
                let (ours, theirs) = (next.hit.signature, earlier.hit.signature);
                (ours & theirs).count_ones() as f32 >= LEAST_SHARED_BITS * (ours | theirs).count_ones() as f32
                    && earlier.hit.episode.speaker() == next.hit.episode.speaker()
                    && earlier.cosine(&next, self).is_none_or(|cosine| cosine >= LEAST_COSINE)
                    && earlier.is_repeated_by(&next)
            };
            if !kept.iter().any(repeats) {
                kept.push(next);
            }
        }
        kept.into_iter().map(|compared| compared.hit).collect()
    }
}
