//! A digest: some episodes and vectors with the work of indexing them already done, as bytes to store.
//!
//! Absorbing one leaves an index as if it had been given those episodes and vectors, in a tenth of the time.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use retentio_core::{Code, Episode, Error, Result, TextHash, Vector};
use serde::{Deserialize, Serialize};

use crate::index::packing::{self, LazyEpisode};
use crate::index::vectors;
use crate::index::{Index, IndexedEpisode, IndexedPassage};

/// Raise this with any change to these structs, or to how an episode becomes passages, terms, times or a style.
pub const DIGEST_LAYOUT: u32 = 4;

/// The parts of a small index. Every number in it is that index's own.
#[derive(Serialize, Deserialize)]
struct Digest<'a> {
    /// The `seq` of each episode that is not to be searched.
    absent: Vec<i64>,
    turns: Vec<IndexedEpisode>,
    /// The parts of a [`packing::Packed`], and where each episode ends.
    sample: &'a [u8],
    episodes: &'a [u8],
    ends: Vec<usize>,
    passages: Vec<IndexedPassage>,
    mentions: Vec<std::ops::Range<f32>>,
    sessions: Vec<&'a str>,
    speakers: Vec<&'a str>,
    owners: Vec<&'a str>,
    /// Left as bytes, for another thread to read.
    vocabulary: &'a [u8],
    matrix: vectors::Packed<'a>,
}

/// A digest's vocabulary, on its way to the thread that absorbs it.
struct Words {
    packed: Vec<u8>,
    first_passage: u32,
    growth: f32,
}

/// The digest of some episodes, each once, and of any vectors. It ends in a checksum.
pub fn digest(metadata_keys: &[String], episodes: Vec<Episode>, vectors: &[(TextHash, Vector)]) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::new(Code::Internal, format!("cannot make a digest: {cause}"));
    let mut index = Index::new(metadata_keys.to_vec());
    let (mut absent, mut packed, mut ends) = (Vec::new(), packing::Packed::default(), Vec::new());
    for episode in episodes.into_iter().map(Arc::new) {
        index.upsert(episode.clone());
        if index.episode(episode.seq).is_none() {
            absent.push(episode.seq);
            continue;
        }
        ends.push(packed.push(&episode).map_err(|error| failed(&error))?);
    }
    vectors.iter().for_each(|(hash, vector)| index.matrix.set(*hash, vector));
    let (mut rows, vocabulary) = (Vec::new(), index.vocabulary.pack().map_err(|error| failed(&error))?);
    let digest = Digest {
        absent,
        turns: std::mem::take(&mut index.turns),
        sample: &packed.sample,
        episodes: &packed.bytes,
        ends,
        passages: std::mem::take(&mut index.passages),
        mentions: std::mem::take(&mut index.mentions),
        sessions: index.session_names.in_order(),
        speakers: index.speaker_names.in_order(),
        owners: index.owners.in_order(),
        vocabulary: &vocabulary,
        matrix: index.matrix.pack(&mut rows),
    };
    let mut bytes = postcard::to_extend(&digest, Vec::new()).map_err(|error| failed(&error))?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

impl Index {
    /// Takes in each digest that `read` gives to the function that it is passed. They must be of this [`DIGEST_LAYOUT`]
    /// and these metadata keys. For a damaged one, nothing changes, and that function answers false.
    ///
    /// Words that cannot be read are noticed too late for that. Then the index is emptied, and the result is None.
    pub fn absorb<T>(&mut self, read: impl FnOnce(&mut dyn FnMut(&[u8]) -> bool) -> T) -> Option<T> {
        // The words are about half of the work, and depend on nothing else.
        let (sender, receiver) = mpsc::channel::<Words>();
        let words = Mutex::new((receiver, std::mem::take(&mut self.vocabulary)));
        let absorb_words = || {
            let (receiver, vocabulary) = &mut *words.lock().unwrap_or_else(PoisonError::into_inner);
            receiver.iter().try_for_each(|Words { packed, first_passage, growth }| {
                vocabulary.absorb(&packed, first_passage, growth)
            })
        };
        let outcome = thread::scope(|scope| {
            let beside = thread::Builder::new().spawn_scoped(scope, absorb_words);
            let outcome = read(&mut |digest| self.absorb_one(digest, &sender));
            drop(sender);
            beside
                .map_or_else(|_| absorb_words(), |thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))?;
            Some(outcome)
        });
        self.vocabulary = words.into_inner().unwrap_or_else(PoisonError::into_inner).1;
        if outcome.is_none() {
            *self = Self::new(std::mem::take(&mut self.metadata_keys));
        }
        outcome
    }

    fn absorb_one(&mut self, digest: &[u8], words: &Sender<Words>) -> bool {
        let whole = digest.split_last_chunk().filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        let Some(digest) = whole.and_then(|(body, _)| postcard::from_bytes::<Digest<'_>>(body).ok()) else {
            return false;
        };
        let (first_passage, first_mention) = (self.passages.len() as u32, self.mentions.len() as u32);
        let growth = self.passages.capacity() as f32 / (self.passages.len() + digest.passages.len()).max(1) as f32;
        if words.send(Words { packed: digest.vocabulary.to_vec(), first_passage, growth }).is_err() {
            return false;
        }
        let rows = self.matrix.absorb(&digest.matrix);
        self.passages.extend(
            digest.passages.into_iter().map(|passage| IndexedPassage { row: rows[passage.row as usize], ..passage }),
        );
        self.mentions.extend(digest.mentions);

        let sessions: Vec<u32> = digest.sessions.iter().map(|name| self.session_number(name)).collect();
        let speakers: Vec<u32> = digest.speakers.iter().map(|name| self.speaker_number(name)).collect();
        let owners: Vec<u32> = digest.owners.iter().map(|name| self.owners.number(name)).collect();
        let episodes = Arc::new(packing::Packed { sample: digest.sample.to_vec(), bytes: digest.episodes.to_vec() });
        self.packed_bytes += episodes.bytes.len();
        let mut start = 0;
        digest.absent.into_iter().for_each(|seq| self.remove(seq));
        for (turn, end) in digest.turns.into_iter().zip(digest.ends) {
            self.remove(turn.seq);
            let turn = IndexedEpisode {
                passages: first_passage + turn.passages.start..first_passage + turn.passages.end,
                mentions: first_mention + turn.mentions.start..first_mention + turn.mentions.end,
                session: sessions[turn.session as usize],
                speaker: turn.speaker.map(|speaker| speakers[speaker as usize]),
                owner: turn.owner.map(|owner| owners[owner as usize]),
                ..turn
            };
            self.push(turn, LazyEpisode::packed(episodes.clone(), start..end));
            start = end;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_whose_words_cannot_be_read_leaves_the_index_empty() {
        let mut episode = Episode::default();
        (episode.seq, episode.content) = (1, "The dentist moved.".to_owned());
        let whole = digest(&[], vec![episode], &[]).unwrap();
        let wordless = Digest { vocabulary: &[0xff], ..postcard::from_bytes(&whole).unwrap() };
        let mut bytes = postcard::to_extend(&wordless, Vec::new()).unwrap();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());

        let mut index = Index::new(Vec::new());
        assert_eq!((index.absorb(|absorb| absorb(&bytes)), index.len()), (None, 0));
        assert_eq!((index.absorb(|absorb| absorb(&whole)), index.len()), (Some(true), 1));
    }
}
