//! What is asked: the caller's settings here, and what the words of the query say in the files beside it.

pub(crate) mod intent;
pub(crate) mod main_question;
pub(crate) mod question;

use retentio_core::{Time, Vector};

use crate::index::layout::Viewer;
use crate::index::timeline::{Filter, Timeline};
use crate::index::{IndexedEpisode, day_number};
use crate::query::intent::Intent;
use crate::simd::columns::halved;

/// A named term of a score.
pub(crate) type Part = (&'static str, f32);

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

/// What was learned from one episode. Its facts are further keys to it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Told {
    pub facts: usize,
    /// Whether one of them is a rule or a taste, which bears on more than its own subject.
    pub is_standing: bool,
    /// That of the nearest of their sentences to the query.
    pub cosine: Option<f32>,
}

impl Told {
    /// Takes in one more fact.
    #[must_use]
    pub fn and(self, predicate: &str, cosine: Option<f32>) -> Self {
        Self {
            facts: self.facts + 1,
            is_standing: self.is_standing || ["rule", "prefers", "likes", "dislikes"].contains(&predicate),
            cosine: self.cosine.into_iter().chain(cosine).reduce(f32::max),
        }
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
    pub intent: Intent,
    /// By the [`key_of`](crate::key_of) an episode's id.
    pub told: Option<&'a dyn Fn(u32) -> Told>,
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
            intent: Intent::default(),
            told: None,
            scoring,
            viewer: None,
            wanted: None,
            boosts,
            limit: 10,
            explain: false,
        }
    }

    pub(crate) fn recency(&self, turn: &IndexedEpisode) -> f32 {
        self.decay(turn, self.boosts.half_life_days)
    }

    pub(crate) fn importance(&self, turn: &IndexedEpisode) -> f32 {
        turn.importance * self.boosts.importance_half_life_days.map_or(1.0, |half_life| self.decay(turn, half_life))
    }

    fn decay(&self, turn: &IndexedEpisode, half_life_days: f32) -> f32 {
        let age = day_number(self.now.micros() - turn.micros).max(0.0);
        (-age / half_life_days.max(f32::MIN_POSITIVE)).exp2()
    }

    pub(crate) fn boosts(&self, turn: &IndexedEpisode) -> [Part; 3] {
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

    pub(crate) fn classic(&self, weight: f32, closeness: f32, turn: &IndexedEpisode) -> [Part; 2] {
        [("similarity", (1.0 - weight) * closeness), ("recency", weight * self.recency(turn) * self.importance(turn))]
    }
}

pub(crate) fn sum(parts: impl IntoIterator<Item = Part>) -> f32 {
    parts.into_iter().map(|(_, part)| part).sum()
}
