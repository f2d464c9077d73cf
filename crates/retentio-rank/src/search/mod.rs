//! A search, from the query to its hits.

pub(crate) mod diversity;
pub(crate) mod hit;
pub(crate) mod rerank;

use self::hit::Hit;
use crate::index::Index;
use crate::index::timeline::Timeline;
use crate::index::vectors::Cosines;
use crate::query::{Part, Query, Scoring, sum};
use crate::score::features::FEATURES;
use crate::score::relevance::Outlook;
use crate::score::shortlist::{Candidate, EXACT_WEIGHT, Matches};

impl Index {
    /// The best episodes, best first, however low their relevance.
    pub fn search(&self, query: &Query<'_>) -> Vec<Hit> {
        self.search_with(query, &self.cosines(query.vector))
    }

    /// The same, given the [`cosines`](Self::cosines) of the query's vector.
    pub fn search_with(&self, query: &Query<'_>, cosines: &Cosines) -> Vec<Hit> {
        let timeline = Timeline::new(self, query.viewer);
        if query.text.trim().is_empty() {
            return latest(&timeline, query);
        }
        let matches = Matches::new(timeline, query, cosines);
        let ranked = rank(&matches, query);
        let Some(verdict) = Outlook::new(&ranked).map(|outlook| outlook.verdict()) else { return Vec::new() };
        let judge = |(place, (it, fit)): (usize, &(Candidate<'_>, f32))| {
            (it.at, score(it, *fit, query), verdict.relevance(place, ranked[0].1 - fit), place)
        };
        let mut scored: Vec<_> = ranked.iter().enumerate().map(judge).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| matches.timeline.later_first(a.0, b.0)));
        let hit = |(at, score, relevance, place): (usize, f32, f32, usize)| {
            let mut hit = Hit::new(&matches.timeline, at, score, relevance)?;
            hit.choose_passages(&matches, at);
            if query.explain {
                hit.contributions = explain(&ranked[place].0, query);
            }
            Some(hit)
        };
        scored.into_iter().take(query.limit).filter_map(hit).collect()
    }
}

/// The shortlist, by how well each turn fits the query, best first.
pub(crate) fn rank<'a>(matches: &'a Matches<'a>, query: &Query<'_>) -> Vec<(Candidate<'a>, f32)> {
    let weigh = |it: Candidate<'a>| {
        let fit = sum(fit_parts(&it));
        (it, fit)
    };
    let mut ranked: Vec<_> = matches.shortlist(query).into_iter().map(weigh).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| matches.timeline.later_first(a.0.at, b.0.at)));
    ranked
}

fn fit_parts(it: &Candidate<'_>) -> impl Iterator<Item = Part> {
    let exact = ("exact", EXACT_WEIGHT * it.matches.exact(it.at));
    FEATURES.iter().map(|feature| (feature.name, feature.weight * (feature.value)(it))).chain([exact])
}

fn score(it: &Candidate<'_>, fit: f32, query: &Query<'_>) -> f32 {
    match query.scoring {
        Scoring::Linear => fit + sum(query.boosts(it.turn)),
        Scoring::Classic { weight } => sum(query.classic(weight, it.matches.meaning.closeness[it.at], it.turn)),
    }
}

fn explain(it: &Candidate<'_>, query: &Query<'_>) -> Vec<Part> {
    match query.scoring {
        Scoring::Linear => fit_parts(it).chain(query.boosts(it.turn)).filter(|&(_, part)| part != 0.0).collect(),
        Scoring::Classic { weight } => query.classic(weight, it.matches.meaning.closeness[it.at], it.turn).into(),
    }
}

/// With no query there is nothing to be irrelevant to, so every hit's relevance is 1.
fn latest(timeline: &Timeline<'_>, query: &Query<'_>) -> Vec<Hit> {
    let worth = |at| query.recency(timeline.turn(at)) * query.importance(timeline.turn(at));
    let hit = |(at, score)| {
        let contributions = if query.explain { vec![("recency", score)] } else { Vec::new() };
        Some(Hit { contributions, ..Hit::new(timeline, at, score, 1.0)? })
    };
    let worths: Vec<f32> = (0..timeline.len()).map(worth).collect();
    timeline.best(query.wanted, query.limit, &worths).into_iter().filter_map(hit).collect()
}
