//! A search, from the query to its hits.

use std::ops::Range;
use std::sync::Arc;

use retentio_core::{Episode, Time, Vector};

use crate::features::describe;
use crate::index::{Index, Turn, day_number};
use crate::question::Question;
use crate::signals::Signals;
use crate::timeline::Timeline;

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

/// What counts besides the match. A weight of 1 is worth about as much as one more matching word.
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
    /// The text's embedding. Without it, the search is by words.
    pub vector: Option<&'a Vector>,
    pub now: Time,
    pub scoring: Scoring,
    /// What the caller may see. Any other episode is as if it had never been stored.
    pub visible: Option<Filter<'a>>,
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
        Self { text, vector: None, now, scoring, visible: None, wanted: None, boosts, limit: 10, explain: false }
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
}

/// An episode that a search found.
#[derive(Debug, Clone)]
pub struct Hit {
    pub episode: Arc<Episode>,
    /// The bytes of the content that match best; `None` if its summary does.
    pub span: Option<Range<usize>>,
    /// Comparable only within one search.
    pub score: f32,
    /// From 0 to 1, comparable across searches.
    pub relevance: f32,
    /// What each feature added to the score, if the query asked.
    pub contributions: Vec<(&'static str, f32)>,
    /// The turn before it in its conversation.
    pub previous: Option<Arc<Episode>>,
    /// The matrix row of its best passage.
    pub(crate) row: Option<u32>,
}

impl Hit {
    /// The part of the content that matches best.
    pub fn passage(&self) -> &str {
        let episode = &*self.episode;
        let summary = episode.generated_summary.as_ref().or(episode.summary.as_ref());
        self.span.clone().map_or(summary.unwrap_or(&episode.content), |span| &episode.content[span])
    }
}

impl Index {
    /// The best episodes, best first.
    pub fn search(&self, query: &Query<'_>) -> Vec<Hit> {
        let timeline = Timeline::new(self, query.visible);
        let question = Question::new(query.text, query.now, &timeline);
        let signals = Signals::new(&timeline, &question, query.vector);
        let episode = |at: usize| self.episodes[timeline.slots[at] as usize].as_ref();
        let is_blank = query.text.trim().is_empty();
        let parts = |at: usize, add: &mut dyn FnMut(&'static str, f32)| {
            let turn = timeline.turn(at);
            match query.scoring {
                _ if is_blank => add("recency", query.recency(turn) * query.importance(turn)),
                Scoring::Classic { weight } => {
                    add("similarity", (1.0 - weight) * signals.cosine[at].unwrap_or(signals.words[at]));
                    add("recency", weight * query.recency(turn) * query.importance(turn));
                }
                Scoring::Linear => {
                    for (name, value, weight) in describe(&timeline, &question, &signals, at) {
                        add(name, value * weight);
                    }
                    add("recency", query.boosts.recency * query.recency(turn));
                    add("importance", query.boosts.importance * (query.importance(turn) - 0.5));
                    add("feedback", query.boosts.feedback * turn.feedback);
                }
            }
        };
        let is_wanted = |&at: &usize| query.wanted.is_none_or(|wanted| episode(at).is_some_and(|found| wanted(found)));
        let score = |at| {
            let mut score = 0.0;
            parts(at, &mut |_, part| score += part);
            (score, at)
        };
        let mut scored: Vec<(f32, usize)> = (0..timeline.len()).filter(is_wanted).map(score).collect();
        let age = |at| (timeline.turn(at).micros, timeline.turn(at).seq);
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| age(b.1).cmp(&age(a.1))));
        let hit = |(score, at): (f32, usize)| {
            let passage = timeline.turn(at).passages.clone().find(|&passage| passage == signals.best_passage[at]);
            let passage = passage.map(|passage| &self.passages[passage as usize]);
            let mut contributions = Vec::new();
            if query.explain {
                parts(at, &mut |name, part| contributions.push((name, part)));
            }
            Some(Hit {
                episode: episode(at)?.clone(),
                span: passage
                    .and_then(|passage| passage.span.as_ref())
                    .map(|span| span.start as usize..span.end as usize),
                score,
                relevance: if is_blank {
                    1.0
                } else {
                    signals.words[at].max(signals.cosine[at].unwrap_or(0.0)).min(1.0)
                },
                contributions,
                previous: timeline.neighbour(at, -1).and_then(episode).cloned(),
                row: passage.map(|passage| passage.row),
            })
        };
        scored.into_iter().take(query.limit).filter_map(hit).collect()
    }
}
