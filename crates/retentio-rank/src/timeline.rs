//! The episodes that one caller may see, laid end to end, conversation by conversation.
//!
//! Every statistic and every neighbour is taken from this and not from the index, so an episode that the caller may not
//! see changes no score.

use std::ops::Range;

use crate::index::{Index, Turn};
use crate::search::Filter;

/// A silence this long ends a conversation, whatever the session is called.
const SILENCE_MICROS: i64 = 6 * 3600 * 1_000_000;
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
}

impl<'a> Timeline<'a> {
    pub fn new(index: &'a Index, visible: Option<Filter<'_>>) -> Self {
        let mut timeline = Self {
            index,
            slots: Vec::with_capacity(index.len()),
            conversation_of: Vec::with_capacity(index.len()),
            conversations: Vec::new(),
            positions: vec![HIDDEN; index.episodes.len()],
        };
        let is_seen = |slot: &u32| {
            index.episodes[*slot as usize]
                .as_ref()
                .is_some_and(|episode| visible.is_none_or(|visible| visible(episode)))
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

    /// The turn so many before or after, within the conversation.
    pub fn neighbour(&self, at: usize, step: isize) -> Option<usize> {
        at.checked_add_signed(step).filter(|other| self.conversation(at).contains(other))
    }

    /// The turn with those around it, within the conversation.
    pub fn around(&self, at: usize, reach: usize) -> Range<usize> {
        let conversation = self.conversation(at);
        at.saturating_sub(reach).max(conversation.start)..(at + reach + 1).min(conversation.end)
    }
}
