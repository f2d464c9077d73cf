//! An entity's terms, and the passages that hold each.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;
use retentio_core::{TextHash, language};
use serde::{Deserialize, Serialize};

use crate::text::{self, english, foreign};

/// A term with so many is likely to go on as it began, and is given room ahead, though not too much.
const COMMON_POSTINGS: usize = 8;
const MOST_GROWTH: f32 = 16.0;
/// So many words of a query are tried in other languages.
const MOST_FOREIGN_WORDS: usize = 64;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Posting {
    pub passage: u32,
    pub count: u32,
}

/// A word in a fixed size, so that a look-up follows no pointer: its bytes and then zeros, or the hash of a long one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Key([u8; 16]);

impl Key {
    fn of(word: &str) -> Self {
        Self::padded(word.as_bytes()).unwrap_or_else(|| Self(TextHash::of(word).0))
    }

    fn padded(bytes: &[u8]) -> Option<Self> {
        let mut key = [0; 16];
        key.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self(key))
    }

    fn trimmed(&self) -> &[u8] {
        &self.0[..self.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }
}

/// What one spelling comes to. Stemming is slow, so it is done once for each.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Spelling {
    term: u32,
    is_keyword: bool,
    /// Its bit in a passage's signature.
    bit: u8,
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    spellings: HashMap<Key, Spelling>,
    terms: HashMap<Key, u32>,
    /// By term, each in the order of its passages.
    postings: Vec<Vec<Posting>>,
    heap_bytes: usize,
}

/// A vocabulary in a digest.
#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    /// By term: its stem, and how many postings it has.
    #[serde(borrow)]
    terms: Vec<(&'a [u8], usize)>,
    postings: Vec<Posting>,
    spellings: Vec<(&'a [u8], Spelling)>,
}

impl Vocabulary {
    /// Returns how many keywords it has, and their signature. Passages must be added in the order of their numbers.
    pub fn add(&mut self, passage: u32, text: &str) -> (u32, u64) {
        let (mut keywords, mut signature) = (0, 0);
        text::for_each_word(text, |word| {
            let spelling = self.spellings.get(&Key::of(word)).copied().unwrap_or_else(|| self.learn(word));
            keywords += u32::from(spelling.is_keyword);
            signature |= u64::from(spelling.is_keyword) << spelling.bit;
            self.post(spelling.term, passage);
        });
        if let Some(language) = language::guess(text, &[]) {
            for word in foreign::words(text).iter().map(String::as_str).chain([""]) {
                let spelling = Key::of(&(foreign::mark(language) + word));
                let known = self.spellings.get(&spelling).copied();
                let term =
                    known.unwrap_or_else(|| self.note(spelling, Key::of(&foreign::term(language, word)), false, 0));
                self.post(term.term, passage);
            }
        }
        (keywords, signature)
    }

    fn post(&mut self, term: u32, passage: u32) {
        let postings = &mut self.postings[term as usize];
        match postings.last_mut() {
            Some(last) if last.passage == passage => last.count += 1,
            _ => {
                let reserved = postings.capacity();
                postings.push(Posting { passage, count: 1 });
                self.heap_bytes += (postings.capacity() - reserved) * size_of::<Posting>();
            }
        }
    }

    pub fn pack(&self) -> postcard::Result<Vec<u8>> {
        let mut terms = vec![(&[][..], 0); self.postings.len()];
        for (stem, &term) in &self.terms {
            terms[term as usize] = (stem.trimmed(), self.postings_of(term).len());
        }
        let mut spellings: Vec<_> = self.spellings.iter().map(|(word, &spelling)| (word.trimmed(), spelling)).collect();
        spellings.sort_unstable_by_key(|&(word, _)| word);
        postcard::to_extend(&Packed { terms, postings: self.postings.concat(), spellings }, Vec::new())
    }

    /// Adds the passages of a digest, numbered from `first_passage`. Its checksum has vouched for the bytes.
    /// After it, the passages are expected to grow `growth` times.
    pub fn absorb(&mut self, packed: &[u8], first_passage: u32, growth: f32) -> Option<()> {
        let packed: Packed<'_> = postcard::from_bytes(packed).ok()?;
        // In passes of their own, so that the look-ups wait for memory together.
        let words: Vec<Key> = packed.spellings.iter().map(|(word, _)| Key::padded(word)).collect::<Option<_>>()?;
        let known: Vec<Option<u32>> = words.iter().map(|word| Some(self.spellings.get(word)?.term)).collect();
        let mut terms = vec![0; packed.terms.len()];
        for ((word, known), (_, spelling)) in words.into_iter().zip(known).zip(packed.spellings) {
            let own = spelling.term as usize;
            terms[own] = match known {
                Some(term) => term,
                None => self.note(word, Key::padded(packed.terms[own].0)?, spelling.is_keyword, spelling.bit).term,
            };
        }
        let mut rest = packed.postings.as_slice();
        for (term, &(_, count)) in terms.into_iter().zip(&packed.terms) {
            let (postings, own) = (&mut self.postings[term as usize], rest.split_off(..count).unwrap_or_default());
            let (reserved, needed) = (postings.capacity(), postings.len() + own.len());
            if needed > reserved && needed >= COMMON_POSTINGS {
                postings.reserve(((needed as f32 * growth.min(MOST_GROWTH)) as usize).saturating_sub(postings.len()));
            }
            postings.extend(own.iter().map(|posting| Posting { passage: first_passage + posting.passage, ..*posting }));
            self.heap_bytes += (postings.capacity() - reserved) * size_of::<Posting>();
        }
        Some(())
    }

    fn learn(&mut self, word: &str) -> Spelling {
        let stem = text::stem(word);
        let bit = (crc32fast::hash(stem.as_bytes()) % 64) as u8;
        self.note(Key::of(word), Key::of(&stem), !english::is_stop_word(word), bit)
    }

    fn note(&mut self, word: Key, stem: Key, is_keyword: bool, bit: u8) -> Spelling {
        let term = *self.terms.entry(stem).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() as u32 - 1
        });
        let spelling = Spelling { term, is_keyword, bit };
        self.spellings.insert(word, spelling);
        spelling
    }

    /// The terms of those words of a text that have been seen, and are not stop words.
    pub fn keywords(&self, text: &str) -> Vec<u32> {
        // The words are gathered first, so that their look-ups wait for memory together.
        let mut words = Vec::with_capacity(text.len() / 4);
        text::for_each_word(text, |word| words.push(Key::of(word)));
        let spellings = words.iter().filter_map(|word| self.spellings.get(word));
        spellings.filter(|spelling| spelling.is_keyword).map(|spelling| spelling.term).collect()
    }

    pub fn term(&self, stem: &str) -> Option<u32> {
        self.terms.get(&Key::of(stem)).copied()
    }

    pub fn postings_of(&self, term: u32) -> &[Posting] {
        &self.postings[term as usize]
    }

    pub fn postings(&self, term: &str) -> &[Posting] {
        self.term(term).map_or(&[], |term| self.postings_of(term))
    }

    /// For each term of a query, the terms of the same word in the other languages that these passages have.
    pub fn other_stems(&self, query: &str) -> Vec<(String, u32)> {
        let languages: Vec<_> = language::others().filter(|&it| self.term(&foreign::mark(it)).is_some()).collect();
        let words = if languages.is_empty() { Vec::new() } else { foreign::words(query) };
        let mut found = Vec::new();
        for word in words.iter().take(MOST_FOREIGN_WORDS) {
            let terms = languages.iter().filter_map(|&language| self.term(&foreign::term(language, word)));
            found.extend(terms.filter_map(|term| Some((text::terms(word).pop()?, term))));
        }
        found
    }

    /// The passages that hold a term, or one of its [`Self::other_stems`].
    pub fn postings_in_any_language(&self, term: &str, other_stems: &[(String, u32)]) -> Cow<'_, [Posting]> {
        let mut all = Cow::Borrowed(self.postings(term));
        for (_, other) in other_stems.iter().filter(|(own, _)| own == term) {
            let all = all.to_mut();
            all.extend(self.postings_of(*other));
            all.sort_by_key(|posting| (posting.passage, Reverse(posting.count)));
            all.dedup_by_key(|posting| posting.passage);
        }
        all
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes
            + (self.spellings.capacity() + self.terms.capacity()) * size_of::<(Key, Spelling)>()
            + self.postings.capacity() * size_of::<Vec<Posting>>()
    }
}
