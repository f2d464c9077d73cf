//! A search, from the query to its hits.

use retentio_core::{Episode, Time, Vector};

use crate::features::FEATURES;
use crate::hit::Hit;
use crate::index::{Index, Turn, day_number};
use crate::lanes::halved;
use crate::layout::Viewer;
use crate::matrix::Cosines;
use crate::relevance::Outlook;
use crate::shortlist::{Candidate, EXACT_WEIGHT, Matches};
use crate::timeline::Timeline;

/// A named term of a score.
type Part = (&'static str, f32);

/// Says yes or no to an episode.
pub type Filter<'a> = &'a dyn Fn(&Episode) -> bool;

/// How episodes are scored.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Scoring {
    /// The fitted features.
    #[default]
    Linear,
    /// `(1 - weight) x similarity + weight x recency x importance`.
    Classic { weight: f32 },
}

/// What counts besides the match. A weight of 1 can multiply a hit's odds by about three.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Boosts {
    pub recency: f32,
    pub importance: f32,
    pub feedback: f32,
    /// The age at which recency has halved.
    pub half_life_days: f32,
    /// The age at which importance has halved, if it decays.
    pub importance_half_life_days: Option<f32>,
}

impl Default for Boosts {
    fn default() -> Self {
        Self { recency: 0.1, importance: 0.5, feedback: 1.0, half_life_days: 30.0, importance_half_life_days: None }
    }
}

/// What to search for. Start from [`Query::new`].
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// With no text, recency and importance decide the order.
    pub text: &'a str,
    /// The embedding of [`Index::text_to_embed`]. Without it, the search is by words.
    pub vector: Option<&'a Vector>,
    /// Its cosine to texts that have nothing to do with it: see [`unrelated_cosine`](crate::unrelated_cosine).
    pub unrelated_cosine: f32,
    pub now: Time,
    pub scoring: Scoring,
    /// With none, private and expired episodes are searched too.
    pub viewer: Option<Viewer<'a>>,
    /// What the caller wants back. Other visible episodes still count as context for their neighbours.
    pub wanted: Option<Filter<'a>>,
    pub boosts: Boosts,
    pub limit: usize,
    /// Whether to fill in [`Hit::contributions`].
    pub explain: bool,
}

impl<'a> Query<'a> {
    /// A search of everything, by words, for ten hits.
    pub fn new(text: &'a str, now: Time) -> Self {
        let (scoring, boosts) = Default::default();
        Self {
            text,
            vector: None,
            unrelated_cosine: 0.0,
            now,
            scoring,
            viewer: None,
            wanted: None,
            boosts,
            limit: 10,
            explain: false,
        }
    }

    fn recency(&self, turn: &Turn) -> f32 {
        self.decay(turn, self.boosts.half_life_days)
    }

    fn importance(&self, turn: &Turn) -> f32 {
        turn.importance * self.boosts.importance_half_life_days.map_or(1.0, |half_life| self.decay(turn, half_life))
    }

    fn decay(&self, turn: &Turn, half_life_days: f32) -> f32 {
        let age = day_number(self.now.micros() - turn.micros).max(0.0);
        (-age / half_life_days.max(f32::MIN_POSITIVE)).exp2()
    }

    pub(crate) fn boosts(&self, turn: &Turn) -> [Part; 3] {
        [
            ("recency", self.boosts.recency * self.recency(turn)),
            ("importance", self.boosts.importance * (self.importance(turn) - 0.5)),
            ("feedback", self.boosts.feedback * turn.feedback),
        ]
    }

    /// Adds the sum of [`boosts`](Self::boosts) to every turn's score, roughly.
    #[inline(always)]
    pub(crate) fn boost_all(&self, timeline: &Timeline<'_>, scores: &mut [f32]) {
        let (boosts, today) = (self.boosts, day_number(self.now.micros()));
        let rate = |half_life: f32| half_life.max(f32::MIN_POSITIVE).recip();
        let (recency_rate, importance_rate) = (rate(boosts.half_life_days), boosts.importance_half_life_days.map(rate));
        let turns = timeline.days.iter().zip(&timeline.importances).zip(&timeline.feedbacks);
        for (score, ((day, importance), feedback)) in scores.iter_mut().zip(turns) {
            let kept = importance_rate.map_or(1.0, |rate| halved((today - day) * rate));
            *score += boosts.recency * halved((today - day) * recency_rate)
                + boosts.importance * (importance * kept - 0.5)
                + boosts.feedback * feedback;
        }
    }

    pub(crate) fn classic(&self, weight: f32, closeness: f32, turn: &Turn) -> [Part; 2] {
        [("similarity", (1.0 - weight) * closeness), ("recency", weight * self.recency(turn) * self.importance(turn))]
    }
}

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

pub(crate) fn sum(parts: impl IntoIterator<Item = Part>) -> f32 {
    parts.into_iter().map(|(_, part)| part).sum()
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
