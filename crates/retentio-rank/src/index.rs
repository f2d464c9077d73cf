//! One entity's episodes, ready to be searched.
//!
//! Everything is appended. An episode that leaves keeps an empty slot, which searches skip, until the empty slots
//! outnumber the others and the index is rebuilt.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Episode, Role, TextHash, Time, Vector, when};

use crate::manner::Manner;
use crate::matrix::Matrix;
use crate::passage::passages;
use crate::text;
use crate::vocabulary::Vocabulary;

/// One entity's searchable episodes, with their terms and vectors.
#[derive(Debug, Default)]
pub struct Index {
    metadata_keys: Vec<String>,
    slots: HashMap<i64, u32>,
    /// By slot.
    pub(crate) episodes: Vec<Option<Arc<Episode>>>,
    /// By slot.
    pub(crate) turns: Vec<Turn>,
    pub(crate) passages: Vec<IndexedPassage>,
    /// The days that episodes speak of.
    pub(crate) mentions: Vec<Range<f32>>,
    /// Each session's slots in time order. Episodes with no session make one more.
    pub(crate) sessions: Vec<VecDeque<u32>>,
    session_numbers: HashMap<Option<String>, usize>,
    /// The words of each speaker's name.
    pub(crate) speakers: Vec<Vec<String>>,
    speaker_numbers: HashMap<String, u32>,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) matrix: Matrix,
    episode_bytes: usize,
}

/// What scoring needs of an episode, packed so that a search need not touch the episode itself.
#[derive(Debug, Clone)]
pub(crate) struct Turn {
    pub seq: i64,
    pub micros: i64,
    pub passages: Range<u32>,
    pub mentions: Range<u32>,
    pub speaker: Option<u32>,
    pub role: Role,
    pub keywords: u32,
    pub importance: f32,
    pub feedback: f32,
    pub manner: Manner,
    /// It is private or can expire, so not every caller may see it.
    pub is_restricted: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct IndexedPassage {
    pub slot: u32,
    pub row: u32,
    pub keywords: f32,
    pub span: Option<Range<u32>>,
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
        let held = self.slots.get(&episode.seq).and_then(|&slot| self.episodes[slot as usize].as_ref());
        if held == Some(&episode) {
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

    /// The vector of a text, if it has been added.
    pub fn vector(&self, hash: &TextHash) -> Option<Vector> {
        self.matrix.get(hash)
    }

    /// The searchable episode with this `seq`.
    pub fn episode(&self, seq: i64) -> Option<&Arc<Episode>> {
        self.episodes[*self.slots.get(&seq)? as usize].as_ref()
    }

    /// The last `count` turns of a session that pass `filter`, oldest first.
    pub fn last_turns(&self, session: &str, count: usize, filter: &dyn Fn(&Episode) -> bool) -> Vec<Arc<Episode>> {
        let Some(&number) = self.session_numbers.get(&Some(session.to_owned())) else { return Vec::new() };
        let newest_first = self.sessions[number].iter().rev().filter_map(|&slot| self.episodes[slot as usize].as_ref());
        let mut turns: Vec<_> = newest_first.filter(|episode| filter(episode)).take(count).cloned().collect();
        turns.reverse();
        turns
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
        const BOOKKEEPING: usize = 48;
        const NAME: usize = 160;
        self.episode_bytes
            + self.turns.capacity() * (size_of::<Turn>() + BOOKKEEPING)
            + self.passages.capacity() * size_of::<IndexedPassage>()
            + self.mentions.capacity() * size_of::<Range<f32>>()
            + (self.sessions.len() + self.speakers.len()) * NAME
            + self.vocabulary.bytes()
            + self.matrix.bytes()
    }

    fn remove(&mut self, seq: i64) {
        if let Some(episode) = self.slots.remove(&seq).and_then(|slot| self.episodes[slot as usize].take()) {
            self.episode_bytes -= bytes_of(&episode);
        }
    }

    fn rebuild(&mut self) {
        let old = std::mem::take(self);
        *self = Self { metadata_keys: old.metadata_keys, matrix: old.matrix, ..Self::default() };
        old.episodes.into_iter().flatten().for_each(|episode| self.insert(episode));
    }

    fn insert(&mut self, episode: Arc<Episode>) {
        let passages = passages(&episode, &self.metadata_keys);
        if passages.is_empty() {
            return;
        }
        let slot = self.episodes.len() as u32;
        let (first_passage, first_mention) = (self.passages.len() as u32, self.mentions.len() as u32);
        let mut all_keywords = 0;
        for passage in passages {
            let keywords = self.vocabulary.add(self.passages.len() as u32, &passage.text);
            all_keywords += keywords;
            self.passages.push(IndexedPassage {
                slot,
                row: self.matrix.row(TextHash::of(&passage.text)),
                keywords: keywords as f32,
                span: passage.span.map(|span| span.start as u32..span.end as u32),
            });
        }
        let mentions = when::find(&episode.content, episode.time);
        let day = |time: Time| day_number(time.micros());
        self.mentions.extend(mentions.iter().map(|mention| day(mention.start)..day(mention.end)));
        let speaker = episode.name.as_deref().map(|name| self.speaker_number(name));
        self.turns.push(Turn {
            seq: episode.seq,
            micros: episode.time.micros(),
            passages: first_passage..self.passages.len() as u32,
            mentions: first_mention..self.mentions.len() as u32,
            speaker,
            role: episode.role,
            keywords: all_keywords,
            importance: episode.importance as f32,
            feedback: (episode.feedback as f32 / 2.0).tanh(),
            manner: Manner::of(&episode.content),
            is_restricted: episode.private_to().is_some() || episode.expires_at.is_some(),
        });
        self.join_session(&episode, slot);
        self.slots.insert(episode.seq, slot);
        self.episode_bytes += bytes_of(&episode);
        self.episodes.push(Some(episode));
    }

    fn speaker_number(&mut self, name: &str) -> u32 {
        self.speaker_numbers.get(name).copied().unwrap_or_else(|| {
            let number = self.speakers.len() as u32;
            self.speakers.push(text::words(name));
            self.speaker_numbers.insert(name.to_owned(), number);
            number
        })
    }

    fn join_session(&mut self, episode: &Episode, slot: u32) {
        let number = self.session_numbers.get(&episode.session).copied().unwrap_or_else(|| {
            self.session_numbers.insert(episode.session.clone(), self.sessions.len());
            self.sessions.push(VecDeque::new());
            self.sessions.len() - 1
        });
        let order = |slot: u32| (self.turns[slot as usize].micros, self.turns[slot as usize].seq);
        let session = &mut self.sessions[number];
        session.insert(session.partition_point(|&other| order(other) <= order(slot)), slot);
    }
}

fn bytes_of(episode: &Episode) -> usize {
    const SHORT_FIELDS: usize = 160;
    const ENTRY: usize = 128;
    let summaries = episode.summary.iter().chain(&episode.generated_summary).chain(&episode.actions);
    let metadata = episode.metadata.values().map(|value| ENTRY + value.to_string().len());
    size_of::<Episode>()
        + SHORT_FIELDS
        + episode.content.len()
        + summaries.map(String::len).chain(metadata).sum::<usize>()
}
