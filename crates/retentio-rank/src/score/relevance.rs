//! Relevance: the chance that the history answers the query at all, discounted by how far a hit trails the best one.
//!
//! A score only orders the hits of one query, and some turn always comes first. So a logistic model, fitted by
//! `bench/recall` on as many questions with no answer as with one, judges the best hits in absolute terms. It is fooled
//! by a question on a familiar subject whose answer was never said.
//!
//! The benchmarks' questions nearly always share words with their answers, and people's often do not. So two rules are
//! set by hand: with no word or date in common a hit must be closer than chance, and the first hits are kept if they are.

use crate::score::shortlist::{Candidate, Matches};

/// Hits under this are held back, unless a request says otherwise.
pub const DEFAULT_MIN_RELEVANCE: f32 = 0.1;
/// A hit this far behind the best has 1/e of its relevance.
const TRAIL: f32 = 3.0;
/// So many of the first hits speak for the query.
const LEADERS: usize = 3;
/// What an exact match adds to the log-odds.
const EXACT_ODDS: f32 = 6.0;
/// So many of the first hits are given the benefit of the doubt, and this much of it, if they are closer than chance.
const DOUBTFUL_HITS: usize = 2;
const DOUBTFUL_RELEVANCE: f32 = 0.2;
const OUTLIER_MARGIN: f32 = 2.5;
const OUTLIER_CHANCE: f32 = 0.25;

pub struct Sign {
    pub name: &'static str,
    pub weight: f32,
    pub value: fn(&Outlook<'_>) -> f32,
}

const fn sign(name: &'static str, weight: f32, value: fn(&Outlook<'_>) -> f32) -> Sign {
    Sign { name, weight, value }
}

/// The terms of the log-odds that the query has an answer.
pub const SIGNS: &[Sign] = &[
    sign("bias", -4.30, |_| 1.0),
    sign("score", 2.87, |it| it.ranked[0].1 / 10.0),
    sign("rivals", -0.14, |it| it.ranked.iter().map(|(_, score)| (score - it.ranked[0].1).exp()).sum::<f32>().ln()),
    sign("closeness_of_first", 1.12, |it| it.best(1, closeness)),
    sign("closeness_of_leaders", 3.47, |it| it.first(LEADERS).map(closeness).sum::<f32>() / LEADERS as f32),
    sign("closeness_of_closest", 3.82, |it| it.best(10, closeness)),
    sign("words_share", 3.09, |it| it.near_cover()),
    sign("words_rarity", 1.00, |it| (it.near_cover() * it.matches.words.whole / 10.0).min(3.0)),
    sign("turns", -0.45, |it| it.log_turns()),
    sign("date_named", -1.93, |it| (!it.matches.question.days.is_empty()).into()),
    sign("date_met", 3.50, |it| it.best(LEADERS, |it| it.matches.dated(it.turn))),
];

/// How a query fared as a whole.
pub struct Outlook<'a> {
    matches: &'a Matches<'a>,
    /// The candidates and their scores, best first. Never empty.
    ranked: &'a [(Candidate<'a>, f32)],
}

/// What an [`Outlook`] comes to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Verdict {
    /// That the query has an answer, by the fitted model.
    pub log_odds: f32,
    exact: f32,
    /// From 0 to 1: whether the first hits are closer than chance.
    close: f32,
    has_other_support: bool,
}

fn closeness(it: &Candidate<'_>) -> f32 {
    it.matches.meaning.closeness[it.at]
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Verdict {
    /// The relevance of the hit in this place, from 0, whose score is so far behind the best.
    pub fn relevance(self, place: usize, behind: f32) -> f32 {
        let support = if self.has_other_support { 1.0 } else { self.close };
        let answerable = logistic(self.log_odds + EXACT_ODDS * self.exact) * support;
        let doubtful = if place < DOUBTFUL_HITS { DOUBTFUL_RELEVANCE * self.close } else { 0.0 };
        answerable.max(doubtful) * (-behind / TRAIL).exp()
    }
}

impl<'a> Outlook<'a> {
    pub fn new(ranked: &'a [(Candidate<'a>, f32)]) -> Option<Self> {
        Some(Self { matches: ranked.first()?.0.matches, ranked })
    }

    pub fn verdict(&self) -> Verdict {
        let is_dated = self.best(LEADERS, |it| it.matches.dated(it.turn)) > 0.5;
        Verdict {
            log_odds: SIGNS.iter().map(|sign| sign.weight * (sign.value)(self)).sum(),
            exact: self.best(1, |it| it.matches.exact(it.at)),
            close: logistic((self.best(DOUBTFUL_HITS, closeness) - self.chance()) / 0.03),
            has_other_support: self.near_cover() > 0.0 || is_dated,
        }
    }

    /// The closeness that the closest turn reaches by luck: 0.2 among three, and 0.4 among 500. Turns that are all alike,
    /// as a log's are, give luck few tries, and that shows as one hit standing further out than luck would put it.
    fn chance(&self) -> f32 {
        let luckiest_z = (2.0 * self.log_turns()).sqrt();
        let stands_out = self.best(DOUBTFUL_HITS, |it| it.matches.meaning.z[it.at]) > luckiest_z + OUTLIER_MARGIN;
        let chance = 0.19 + 0.0055 * self.log_turns().powi(2);
        if stands_out { chance.min(OUTLIER_CHANCE) } else { chance }
    }

    fn first(&self, count: usize) -> impl Iterator<Item = &Candidate<'a>> {
        self.ranked.iter().take(count).map(|(candidate, _)| candidate)
    }

    fn best(&self, among: usize, value: fn(&Candidate<'a>) -> f32) -> f32 {
        self.first(among).map(value).fold(0.0, f32::max)
    }

    fn near_cover(&self) -> f32 {
        (self.best(LEADERS, |it| it.matches.near[it.at]) * self.matches.near_share).min(1.0)
    }

    /// Held to the sizes that were fitted.
    fn log_turns(&self) -> f32 {
        (self.matches.timeline.len().clamp(3, 1000) as f32).ln()
    }
}
