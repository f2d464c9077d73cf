//! Matches every turn against the query, and keeps the likeliest for the full set of features.

use std::ops::Range;

use crate::index::timeline::Timeline;
use crate::index::vectors::Cosines;
use crate::index::{IndexedEpisode, day_number, voices};
use crate::query::intent::Intent;
use crate::query::question::Question;
use crate::query::{Query, Scoring, Told, sum};
use crate::score::lexical::{POOR_MATCH, Words};
use crate::score::second_hop;
use crate::score::semantic::{Meaning, closeness};
use crate::simd::columns::{divide_by_best, halved, widely};

const LENGTH: usize = 256;
const SEEDS: usize = 8;
/// People tell of a thing some days after it, and seldom before.
const DAYS_BEFORE: f32 = 1.5;
const DAYS_AFTER: f32 = 5.0;
/// What an exact match adds to a score: more than any other one thing.
pub const EXACT_WEIGHT: f32 = 8.0;

/// What is known of every turn.
pub struct Matches<'a> {
    pub timeline: Timeline<'a>,
    pub question: Question,
    pub intent: Intent,
    pub words: Words,
    pub meaning: Meaning,
    /// By position, and divided by the best.
    pub near: Vec<f32>,
    pub wide: Vec<f32>,
    /// The share of the question's weight that a `near` of 1 stands for.
    pub near_share: f32,
    pub unrelated_cosine: f32,
}

/// A turn on the shortlist.
pub struct Candidate<'a> {
    pub matches: &'a Matches<'a>,
    pub at: usize,
    pub turn: &'a IndexedEpisode,
    /// Its conversation's share of the first guess's probability.
    pub conversation_share: f32,
    /// The best meaning in its conversation, among the candidates.
    pub conversation_meaning: f32,
    /// How many turns of its conversation the first guess put ahead of it.
    pub rivals: usize,
    pub shared_words: f32,
    pub told: Told,
    /// That of the nearest of its facts, or 0.
    pub closeness_of_facts: f32,
}

impl<'a> Matches<'a> {
    pub fn new(timeline: Timeline<'a>, query: &Query<'_>, cosines: &Cosines) -> Self {
        timeline.fetch_ahead();
        let question = Question::new(query.text, query.now, &timeline);
        let words = Words::new(&timeline, &question);
        let meaning = Meaning::new(&timeline, query, cosines, &words.passage_cover);
        let (mut near, mut wide) = words.spread(&timeline, &meaning.z);
        let near_share = divide_by_best(&mut near, POOR_MATCH * words.whole) / words.whole;
        divide_by_best(&mut wide, POOR_MATCH * words.whole);
        Self {
            timeline,
            question,
            intent: query.intent,
            words,
            meaning,
            near,
            wide,
            near_share,
            unrelated_cosine: query.unrelated_cosine,
        }
    }

    /// The likeliest of the turns that the query wants, likeliest first.
    pub fn shortlist(&self, query: &Query<'_>) -> Vec<Candidate<'_>> {
        let timeline = &self.timeline;
        let first_guesses = self.first_guesses();
        let mut promises = first_guesses.clone();
        match query.scoring {
            Scoring::Linear => widely(
                #[inline(always)]
                || query.boost_all(timeline, &mut promises),
            ),
            Scoring::Classic { weight } => promises.iter_mut().enumerate().for_each(|(at, promise)| {
                *promise = sum(query.classic(weight, self.meaning.closeness[at], timeline.turn(at)));
            }),
        }
        let kept = timeline.best(query.wanted, LENGTH.max(query.limit), &promises);
        let mut guesses: Vec<(usize, f32)> = kept.into_iter().map(|(at, _)| (at, first_guesses[at])).collect();
        guesses.sort_by(|a, b| b.1.total_cmp(&a.1));

        let best = guesses.first().map_or(0.0, |guess| guess.1);
        let seeds: Vec<_> = guesses.iter().take(SEEDS).map(|&(at, guess)| (at, ((guess - best) / 2.0).exp())).collect();
        let shared_words = second_hop::shared_words(timeline, &self.question, &seeds);
        let conversations = timeline.conversations.len();
        let (mut mass, mut meaning, mut met) =
            (vec![0.0; conversations], vec![f32::MIN; conversations], vec![0; conversations]);
        for &(at, guess) in &guesses {
            let conversation = timeline.conversation_of[at] as usize;
            mass[conversation] += (guess - best).exp();
            meaning[conversation] = meaning[conversation].max(self.meaning.z[at]);
        }
        let all_mass: f32 = mass.iter().sum();
        let describe = |(at, _): (usize, f32)| {
            let conversation = timeline.conversation_of[at] as usize;
            met[conversation] += 1;
            let told = query.told.map(|told| told(timeline.turn(at).key)).unwrap_or_default();
            Candidate {
                matches: self,
                at,
                turn: timeline.turn(at),
                conversation_share: mass[conversation] / all_mass,
                conversation_meaning: meaning[conversation],
                rivals: met[conversation] - 1,
                told,
                closeness_of_facts: told
                    .cosine
                    .map_or(0.0, |cosine| closeness(cosine, query.unrelated_cosine).max(0.0)),
                shared_words: shared_words.get(&at).copied().unwrap_or(0.0),
            }
        };
        guesses.into_iter().map(describe).collect()
    }

    /// A rough score for every turn. Its weights are set, not fitted, since features are built on it.
    fn first_guesses(&self) -> Vec<f32> {
        let (timeline, named) = (&self.timeline, &self.question.speakers);
        let of_voice = |(speaker, is_agents): (Option<u32>, bool)| {
            2.0 * f32::from(named.len() == 1 && speaker == Some(named[0]))
                - 3.0 * f32::from(is_agents && !self.asks_about_agent(speaker))
        };
        let by_voice: Vec<f32> = voices(timeline.index.speakers.len()).map(of_voice).collect();
        let mut guesses: Vec<f32> = timeline.voices.iter().map(|&voice| by_voice[voice as usize]).collect();
        let signals = [&self.meaning.z, &self.words.bm25, &self.near, &self.wide, &timeline.appeals];
        let [z, bm25, near, wide, appeals] = signals.map(|signal| &signal[..guesses.len()]);
        for (at, guess) in guesses.iter_mut().enumerate() {
            *guess = *guess + 0.6 * z[at] + bm25[at] + 1.5 * near[at] + 2.5 * wide[at] + appeals[at];
        }
        let dated = widely(
            #[inline(always)]
            || self.all_dated(),
        );
        guesses.iter_mut().zip(&dated).for_each(|(guess, dated)| *guess += 3.3 * dated);
        let dated_at = |at: usize| dated.get(at).map_or(0.0, |&dated| self.exactly_dated(dated));
        if self.question.is_only_dated {
            guesses.iter_mut().enumerate().for_each(|(at, guess)| *guess += EXACT_WEIGHT * dated_at(at));
        }
        self.words.identified.iter().for_each(|&at| guesses[at] += EXACT_WEIGHT * (1.0 - dated_at(at)));
        guesses
    }

    /// [`dated`](Self::dated) for every turn, or nothing if the query names no date.
    #[inline(always)]
    fn all_dated(&self) -> Vec<f32> {
        let timeline = &self.timeline;
        let mut dated = vec![0.0_f32; if self.question.days.is_empty() { 0 } else { timeline.len() }];
        for days in &self.question.days {
            dated.iter_mut().zip(&timeline.days).for_each(|(dated, &day)| *dated = dated.max(nearness(day, days)));
        }
        if !dated.is_empty() {
            timeline
                .telling_turns
                .iter()
                .for_each(|&at| dated[at] = dated[at].max(self.tells_of_then(timeline.turn(at))));
        }
        dated
    }

    /// 1 if it holds one of the query's identifiers, or is of the dates that are all that the query names.
    pub fn exact(&self, at: usize) -> f32 {
        self.exactly_dated(self.dated(self.timeline.turn(at))).max(self.words.has_identifier(at).into())
    }

    fn exactly_dated(&self, dated: f32) -> f32 {
        if self.question.is_only_dated { dated.powi(4) } else { 0.0 }
    }

    /// Whether its speaker is the first whom the query names.
    pub fn is_named(&self, turn: &IndexedEpisode) -> bool {
        turn.speaker.is_some() && turn.speaker == self.question.speakers.first().copied()
    }

    /// Whether it is the agent's or its instructions, when the query does not ask about them.
    pub fn is_unasked_agent(&self, turn: &IndexedEpisode) -> bool {
        turn.is_agents() && !self.asks_about_agent(turn.speaker)
    }

    fn asks_about_agent(&self, speaker: Option<u32>) -> bool {
        self.question.asks.assistant || speaker.is_some_and(|speaker| self.question.speakers.contains(&speaker))
    }

    pub fn dated(&self, turn: &IndexedEpisode) -> f32 {
        if self.question.days.is_empty() { 0.0 } else { self.said_then(turn).max(self.tells_of_then(turn)) }
    }

    /// 1 if it was said within the query's dates, and less the further outside them.
    pub fn said_then(&self, turn: &IndexedEpisode) -> f32 {
        self.question.days.iter().map(|days| nearness(day_number(turn.micros), days)).fold(0.0, f32::max)
    }

    /// 1 if it speaks of a time within the query's dates, and less if of a longer time that overlaps them.
    pub fn tells_of_then(&self, turn: &IndexedEpisode) -> f32 {
        let told = &self.timeline.index.mentions[turn.mentions.start as usize..turn.mentions.end as usize];
        let pairs = told.iter().flat_map(|told| self.question.days.iter().map(move |asked| (told, asked)));
        let share = |(told, asked): (&Range<f32>, &Range<f32>)| {
            (told.end.min(asked.end) - told.start.max(asked.start)) / (told.end - told.start).max(1.0)
        };
        pairs.map(share).fold(0.0, f32::max).sqrt().sqrt()
    }
}

/// 1 for a day within `days`, and less the further outside them.
fn nearness(day: f32, days: &Range<f32>) -> f32 {
    let distance = ((days.start - day) * DAYS_BEFORE.recip()).max((day - days.end) * DAYS_AFTER.recip());
    halved(distance * std::f32::consts::LOG2_E)
}
