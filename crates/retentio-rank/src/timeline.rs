//! The episodes that one caller may see, laid end to end, conversation by conversation.
//!
//! Every statistic and every neighbour is taken from this and not from the index, so an episode that the caller may not
//! see changes no score.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use retentio_core::Episode;

use crate::index::{Index, Turn};
use crate::search::Filter;

/// A silence this long ends a conversation, whatever the session is called.
const SILENCE_MICROS: i64 = 6 * 3600 * 1_000_000;
const LOOK_BACK: usize = 6;
const HIDDEN: u32 = u32::MAX;

pub struct Timeline<'a> {
    pub index: &'a Index,
    /// By position.
    pub slots: Vec<u32>,
    /// By position.
    pub conversation_of: Vec<u32>,
    /// The positions of each conversation.
    pub conversations: Vec<Range<usize>>,
    /// By slot.
    positions: Vec<u32>,
    pub passages: usize,
    pub keywords: usize,
}

impl<'a> Timeline<'a> {
    pub fn new(index: &'a Index, visible: Option<Filter<'_>>) -> Self {
        let mut timeline = Self {
            index,
            slots: Vec::with_capacity(index.len()),
            conversation_of: Vec::with_capacity(index.len()),
            conversations: Vec::new(),
            positions: vec![HIDDEN; index.episodes.len()],
            passages: 0,
            keywords: 0,
        };
        // Reading each episode would cost more in cache misses than all the rest of a search.
        let is_seen = |&slot: &u32| {
            let Some(episode) = &index.episodes[slot as usize] else { return false };
            !index.turns[slot as usize].is_restricted || visible.is_none_or(|visible| visible(episode))
        };
        for session in &index.sessions {
            let mut last_heard = None;
            for slot in session.iter().copied().filter(is_seen) {
                let micros = index.turns[slot as usize].micros;
                let continues = last_heard.replace(micros).is_some_and(|last| micros - last < SILENCE_MICROS);
                timeline.push(slot, continues);
            }
        }
        timeline
    }

    fn push(&mut self, slot: u32, continues: bool) {
        let position = self.slots.len();
        match self.conversations.last_mut() {
            Some(conversation) if continues => conversation.end += 1,
            _ => self.conversations.push(position..position + 1),
        }
        self.positions[slot as usize] = position as u32;
        self.slots.push(slot);
        self.passages += self.turn(position).passages.len();
        self.keywords += self.turn(position).keywords as usize;
        self.conversation_of.push(self.conversations.len() as u32 - 1);
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn turn(&self, at: usize) -> &'a Turn {
        &self.index.turns[self.slots[at] as usize]
    }

    pub fn position_of_passage(&self, passage: u32) -> Option<usize> {
        let position = self.positions[self.index.passages[passage as usize].slot as usize];
        (position != HIDDEN).then_some(position as usize)
    }

    pub fn conversation(&self, at: usize) -> &Range<usize> {
        &self.conversations[self.conversation_of[at] as usize]
    }

    /// For each turn, the greatest of its passages' values.
    pub fn best_by_turn(&self, by_passage: &[f32]) -> Vec<f32> {
        let best = |at| self.turn(at).passages.clone().map(|passage| by_passage[passage as usize]).reduce(f32::max);
        (0..self.len()).map(|at| best(at).unwrap_or(0.0)).collect()
    }

    /// The `count` wanted turns with the highest scores, in order. Of two equals, the later comes first.
    pub fn best(&self, wanted: Option<Filter<'_>>, count: usize, score: impl Fn(usize) -> f32) -> Vec<(usize, f32)> {
        let is_wanted =
            |&(at, _): &(usize, f32)| wanted.is_none_or(|wanted| self.episode(at).is_some_and(|found| wanted(found)));
        let mut scored: Vec<(usize, f32)> = (0..self.len()).map(|at| (at, score(at))).collect();
        let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then_with(|| self.later_first(a.0, b.0));
        let bring_forward = |scored: &mut [(usize, f32)]| {
            if count < scored.len() {
                scored.select_nth_unstable_by(count, order);
            }
        };
        // Most filters pass everything, so the rest are read only if one of the best fails.
        bring_forward(&mut scored);
        if !scored.iter().take(count).all(is_wanted) {
            scored.retain(is_wanted);
            bring_forward(&mut scored);
        }
        scored.truncate(count);
        scored.sort_unstable_by(order);
        scored
    }

    pub fn later_first(&self, first: usize, second: usize) -> Ordering {
        let moment = |at| (self.turn(at).micros, self.turn(at).seq);
        moment(second).cmp(&moment(first))
    }

    pub fn episode(&self, at: usize) -> Option<&'a Arc<Episode>> {
        self.index.episodes[self.slots[at] as usize].as_ref()
    }

    /// The turns just before this one in its conversation, nearest first.
    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        (self.conversation(at).start..at).rev().take(LOOK_BACK)
    }

    pub fn same_speaker(&self, first: usize, second: usize) -> bool {
        let who = |at| (self.turn(at).speaker, self.turn(at).role);
        who(first) == who(second)
    }

    /// The share of turns that follow another speaker's.
    pub fn turn_taking(&self) -> f32 {
        let replies = self.conversations.iter().flat_map(|turns| turns.start + 1..turns.end);
        replies.filter(|&at| !self.same_speaker(at - 1, at)).count() as f32 / self.len().max(1) as f32
    }

    /// What someone else had just said when this turn's speaker took over, nearest first. People write in bursts, so
    /// either side may be several turns long.
    pub fn prompt(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        let others = self.before(at).skip_while(move |&other| self.same_speaker(at, other));
        others.take_while(move |&other| !self.same_speaker(at, other))
    }

    /// The question that this turn follows.
    pub fn question_before(&self, at: usize) -> Option<usize> {
        self.prompt(at).find(|&other| self.turn(other).manner.asking > 0.0)
    }
}
