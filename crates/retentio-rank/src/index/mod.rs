//! One entity's episodes, ready to be searched.
//!
//! Everything is appended. An episode that leaves keeps an empty slot, which searches skip, until the empty slots
//! outnumber the others and the index is rebuilt.

pub(crate) mod digest;
pub(crate) mod layout;
mod lookup;
pub(crate) mod packing;
pub(crate) mod style;
pub(crate) mod timeline;
pub(crate) mod vectors;
pub(crate) mod vocabulary;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Episode, Role, TextHash, Time, Vector, when, worked};
use serde::{Deserialize, Serialize};

use crate::index::layout::Layouts;
use crate::index::packing::{LazyEpisode, bytes_of};
use crate::index::style::Style;
use crate::index::vectors::{Cosines, Matrix};
use crate::index::vocabulary::Vocabulary;
use crate::text;
use crate::text::numbering::Numbering;
use crate::text::passage::passages;

/// One entity's searchable episodes, with their terms and vectors.
#[derive(Debug, Default)]
pub struct Index {
    pub(crate) metadata_keys: Vec<String>,
    slots: HashMap<i64, u32>,
    /// By slot.
    episodes: Vec<Option<LazyEpisode>>,
    /// By slot.
    pub(crate) turns: Vec<IndexedEpisode>,
    pub(crate) passages: Vec<IndexedPassage>,
    /// The days that episodes speak of.
    pub(crate) mentions: Vec<Range<f32>>,
    /// Each session's slots in time order. Episodes with no session make one more, whose name is empty.
    pub(crate) sessions: Vec<VecDeque<u32>>,
    pub(crate) session_names: Numbering,
    /// The words of each speaker's name.
    pub(crate) speakers: Vec<Vec<String>>,
    pub(crate) speaker_names: Numbering,
    /// The agents that have private episodes.
    pub(crate) owners: Numbering,
    /// The `seq` of each episode that tells of something tried.
    attempts: BTreeSet<i64>,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) matrix: Matrix,
    pub(crate) layouts: Layouts,
    episode_bytes: usize,
    pub(crate) packed_bytes: usize,
}

/// What scoring needs of an episode, packed so that a search need not touch the episode itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct IndexedEpisode {
    pub seq: i64,
    /// See [`key_of`].
    pub key: u32,
    pub micros: i64,
    /// In microseconds; the greatest number if it never does.
    pub expires: i64,
    pub passages: Range<u32>,
    pub mentions: Range<u32>,
    pub session: u32,
    pub speaker: Option<u32>,
    /// The agent to which it is private.
    pub owner: Option<u32>,
    pub role: Role,
    pub keywords: u32,
    pub importance: f32,
    pub feedback: f32,
    pub style: Style,
    pub bytes: u32,
    pub is_attempt: bool,
    pub is_removed: bool,
}

impl IndexedEpisode {
    /// One number for its speaker and whether it is the agent's: see [`voices`].
    pub fn voice(&self) -> u32 {
        2 * self.speaker.map_or(0, |speaker| speaker + 1) + u32::from(self.is_agents())
    }

    /// Whether it is the agent's, or its instructions.
    pub fn is_agents(&self) -> bool {
        matches!(self.role, Role::Assistant | Role::System)
    }

    pub fn has_speaker_of(&self, other: &Self) -> bool {
        (self.speaker, self.role) == (other.speaker, other.role)
    }

    /// Its part of the first guess, whatever the query.
    pub fn appeal(&self) -> f32 {
        0.5 * f32::from(self.style.first_person > 0.0) + 0.1 * self.keywords.min(16) as f32
    }
}

/// In the order of their numbers, the speaker of each voice and whether it is the agent's.
pub(crate) fn voices(speakers: usize) -> impl Iterator<Item = (Option<u32>, bool)> {
    (0..=speakers as u32).flat_map(|number| [false, true].map(|is_agents| (number.checked_sub(1), is_agents)))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct IndexedPassage {
    pub row: u32,
    pub keywords: f32,
    /// A bit for each keyword, by a hash of its stem.
    pub signature: u64,
    pub span: Option<Range<u32>>,
}

/// A short stand-in for an episode's id. Two ids can share one, though seldom.
pub fn key_of(id: &str) -> u32 {
    crc32fast::hash(id.as_bytes())
}

/// Days since 1970: exact to a few minutes, which is enough to compare with a date.
pub(crate) fn day_number(micros: i64) -> f32 {
    (micros as f64 * (1e-6 / DAY_SECONDS as f64)) as f32
}

impl Index {
    /// An empty index, in which these keys of the metadata are searched too.
    pub fn new(metadata_keys: Vec<String>) -> Self {
        Self { metadata_keys, ..Self::default() }
    }

    /// Adds an episode, or replaces the one with its `seq`. One that is not searchable leaves the index.
    pub fn upsert(&mut self, episode: Arc<Episode>) {
        if self.episode(episode.seq) == Some(&episode) {
            return;
        }
        self.remove(episode.seq);
        if episode.is_searchable() {
            self.insert(episode);
        }
        if self.episodes.len() > 2 * self.slots.len() + 64 {
            self.rebuild();
        }
    }

    /// Keeps the vector of a text: a passage, whether or not its episode has come yet, or any other.
    pub fn add_vector(&mut self, hash: TextHash, vector: Vector) {
        self.matrix.set(hash, &vector);
    }

    /// Makes room for so many more episodes.
    pub fn reserve(&mut self, episodes: usize) {
        self.slots.reserve(episodes);
        self.episodes.reserve(episodes);
        self.turns.reserve(episodes);
        self.passages.reserve(episodes);
        // Facts' sentences have rows too.
        self.matrix.reserve(episodes + episodes / 4);
    }

    /// Compares a vector with every text's.
    pub fn cosines(&self, vector: Option<&Vector>) -> Cosines {
        self.matrix.cosines(vector)
    }

    /// Where a text is among the [`Cosines`]. Once it has a row, it keeps it.
    pub fn row_of(&self, hash: &TextHash) -> Option<u32> {
        self.matrix.find(hash)
    }

    /// The searchable episode with this `seq`.
    pub fn episode(&self, seq: i64) -> Option<&Arc<Episode>> {
        self.in_slot(*self.slots.get(&seq)?)
    }

    /// The episodes that tell of something tried, in the order in which they were stored.
    pub fn attempts(&self) -> impl Iterator<Item = &Arc<Episode>> {
        self.attempts.iter().filter_map(|&seq| self.episode(seq))
    }

    /// How many episodes it holds.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it holds no episode.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// About how much memory it holds, its episodes included. Takes constant time.
    pub fn bytes(&self) -> usize {
        const BOOKKEEPING: usize = 32;
        const NAME: usize = 160;
        self.episode_bytes
            + self.packed_bytes
            + self.turns.capacity()
                * (size_of::<IndexedEpisode>() + size_of::<LazyEpisode>() + layout::TURN_BYTES + BOOKKEEPING)
            + self.passages.capacity() * size_of::<IndexedPassage>()
            + self.mentions.capacity() * size_of::<Range<f32>>()
            + (self.sessions.len() + self.speakers.len()) * NAME
            + self.vocabulary.bytes()
            + self.matrix.bytes()
    }

    pub(crate) fn in_slot(&self, slot: u32) -> Option<&Arc<Episode>> {
        self.episodes[slot as usize].as_ref()?.get(self.turns[slot as usize].seq)
    }

    pub(crate) fn remove(&mut self, seq: i64) {
        let Some(slot) = self.slots.remove(&seq) else { return };
        let turn = &mut self.turns[slot as usize];
        (turn.is_removed, self.episodes[slot as usize]) = (true, None);
        self.episode_bytes -= turn.bytes as usize;
        self.attempts.remove(&seq);
        self.layouts.clear();
    }

    fn rebuild(&mut self) {
        let episodes: Vec<_> = (0..self.episodes.len() as u32).filter_map(|slot| self.in_slot(slot)).cloned().collect();
        let old = std::mem::take(self);
        *self = Self { metadata_keys: old.metadata_keys, matrix: old.matrix, ..Self::default() };
        episodes.into_iter().for_each(|episode| self.insert(episode));
    }

    fn insert(&mut self, episode: Arc<Episode>) {
        let passages = passages(&episode, &self.metadata_keys);
        if passages.is_empty() {
            return;
        }
        let (first_passage, first_mention) = (self.passages.len() as u32, self.mentions.len() as u32);
        let mut all_keywords = 0;
        // Found by its words, and left out of what is embedded, where it would mean nothing.
        if let Some(label) = episode.label() {
            self.vocabulary.add(first_passage, label);
        }
        for passage in passages {
            let (keywords, signature) = self.vocabulary.add(self.passages.len() as u32, &passage.text);
            all_keywords += keywords;
            self.passages.push(IndexedPassage {
                signature,
                row: self.matrix.row(TextHash::of(&passage.text)),
                keywords: keywords as f32,
                span: passage.span.map(|span| span.start as u32..span.end as u32),
            });
        }
        let mentions = when::find(&episode.content, episode.time);
        let day = |time: Time| day_number(time.micros());
        self.mentions.extend(mentions.iter().map(|mention| day(mention.start)..day(mention.end)));
        let turn = IndexedEpisode {
            seq: episode.seq,
            key: key_of(&episode.id),
            micros: episode.time.micros(),
            expires: episode.expires_at.map_or(i64::MAX, Time::micros),
            passages: first_passage..self.passages.len() as u32,
            mentions: first_mention..self.mentions.len() as u32,
            session: self.session_number(episode.session.as_deref().unwrap_or_default()),
            speaker: episode.name.as_deref().map(|name| self.speaker_number(name)),
            owner: episode.private_to().map(|agent| self.owners.number(agent)),
            role: episode.role,
            keywords: all_keywords,
            importance: episode.importance as f32,
            feedback: (episode.feedback as f32 / 2.0).tanh(),
            style: Style::of(&episode.content),
            bytes: bytes_of(&episode) as u32,
            is_attempt: worked::is_attempt(&episode),
            is_removed: false,
        };
        self.push(turn, LazyEpisode::whole(episode));
    }

    /// Gives the next slot to a turn whose passages and mentions are in place.
    pub(crate) fn push(&mut self, turn: IndexedEpisode, episode: LazyEpisode) {
        let slot = self.episodes.len() as u32;
        let is_earlier = |&other: &u32| {
            let other = &self.turns[other as usize];
            (other.micros, other.seq) <= (turn.micros, turn.seq)
        };
        let session = &mut self.sessions[turn.session as usize];
        let place =
            if session.back().is_none_or(is_earlier) { session.len() } else { session.partition_point(is_earlier) };
        session.insert(place, slot);
        self.slots.insert(turn.seq, slot);
        self.attempts.extend(turn.is_attempt.then_some(turn.seq));
        self.episode_bytes += turn.bytes as usize;
        self.episodes.push(Some(episode));
        self.turns.push(turn);
        self.layouts.clear();
    }

    pub(crate) fn speaker_number(&mut self, name: &str) -> u32 {
        let number = self.speaker_names.number(name);
        if number as usize == self.speakers.len() {
            self.speakers.push(text::words(name));
        }
        number
    }

    pub(crate) fn session_number(&mut self, name: &str) -> u32 {
        let number = self.session_names.number(name);
        if number as usize == self.sessions.len() {
            self.sessions.push(VecDeque::new());
        }
        number
    }
}
