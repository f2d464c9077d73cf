//! An entity's terms, and the passages that hold each.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::text::{self, english};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Posting {
    pub passage: u32,
    pub count: u32,
}

/// What one spelling comes to. Stemming is slow, so it is done once for each.
#[derive(Debug, Clone, Copy)]
struct Spelling {
    term: u32,
    is_keyword: bool,
    /// Its bit in a passage's signature.
    bit: u8,
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    spellings: HashMap<Box<str>, Spelling>,
    terms: HashMap<Box<str>, u32>,
    /// By term, each in the order of its passages.
    postings: Vec<Vec<Posting>>,
    heap_bytes: usize,
}

/// A vocabulary in a digest.
#[derive(Serialize, Deserialize)]
pub struct Packed<'a> {
    /// By term: its stem, and how many postings it has.
    #[serde(borrow)]
    terms: Vec<(&'a str, usize)>,
    postings: Vec<Posting>,
    /// Each with its term, and whether it is a keyword.
    spellings: Vec<(&'a str, u32, bool)>,
}

impl Vocabulary {
    /// Returns how many keywords it has, and their signature. Passages must be added in the order of their numbers.
    pub fn add(&mut self, passage: u32, text: &str) -> (u32, u64) {
        let (mut keywords, mut signature) = (0, 0);
        text::for_each_word(text, |word| {
            let spelling = self.spellings.get(word).copied().unwrap_or_else(|| self.learn(word));
            keywords += u32::from(spelling.is_keyword);
            signature |= u64::from(spelling.is_keyword) << spelling.bit;
            let postings = &mut self.postings[spelling.term as usize];
            match postings.last_mut() {
                Some(last) if last.passage == passage => last.count += 1,
                _ => {
                    let reserved = postings.capacity();
                    postings.push(Posting { passage, count: 1 });
                    self.heap_bytes += (postings.capacity() - reserved) * size_of::<Posting>();
                }
            }
        });
        (keywords, signature)
    }

    pub fn pack(&self) -> Packed<'_> {
        let mut terms = vec![("", 0); self.postings.len()];
        self.terms.iter().for_each(|(stem, &term)| terms[term as usize] = (&**stem, self.postings_of(term).len()));
        let mut spellings: Vec<_> = self.spellings.iter().map(|(word, it)| (&**word, it.term, it.is_keyword)).collect();
        spellings.sort_unstable();
        Packed { terms, postings: self.postings.concat(), spellings }
    }

    /// Adds the passages of a digest, numbered from `first_passage`.
    pub fn absorb(&mut self, packed: &Packed<'_>, first_passage: u32) {
        let mut terms = vec![0; packed.terms.len()];
        for &(word, term, is_keyword) in &packed.spellings {
            let known = self.spellings.get(word).copied();
            terms[term as usize] =
                known.unwrap_or_else(|| self.note(word, packed.terms[term as usize].0, is_keyword)).term;
        }
        let mut rest = packed.postings.as_slice();
        for (term, &(_, count)) in terms.into_iter().zip(&packed.terms) {
            let (postings, own) = (&mut self.postings[term as usize], rest.split_off(..count).unwrap_or_default());
            let reserved = postings.capacity();
            postings.extend(own.iter().map(|posting| Posting { passage: first_passage + posting.passage, ..*posting }));
            self.heap_bytes += (postings.capacity() - reserved) * size_of::<Posting>();
        }
    }

    fn learn(&mut self, word: &str) -> Spelling {
        self.note(word, &text::stem(word), !english::is_stop_word(word))
    }

    fn note(&mut self, word: &str, stem: &str, is_keyword: bool) -> Spelling {
        let term = *self.terms.entry(stem.into()).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() as u32 - 1
        });
        let spelling = Spelling { term, is_keyword, bit: (crc32fast::hash(stem.as_bytes()) % 64) as u8 };
        self.spellings.insert(word.into(), spelling);
        self.heap_bytes += 2 * word.len().next_multiple_of(16);
        spelling
    }

    /// The term of a word that has been seen, unless it is a stop word.
    pub fn keyword(&self, word: &str) -> Option<u32> {
        self.spellings.get(word).filter(|spelling| spelling.is_keyword).map(|spelling| spelling.term)
    }

    pub fn term(&self, stem: &str) -> Option<u32> {
        self.terms.get(stem).copied()
    }

    pub fn postings_of(&self, term: u32) -> &[Posting] {
        &self.postings[term as usize]
    }

    pub fn postings(&self, term: &str) -> &[Posting] {
        self.term(term).map_or(&[], |term| self.postings_of(term))
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes
            + (self.spellings.capacity() + self.terms.capacity()) * size_of::<(Box<str>, Spelling)>()
            + self.postings.capacity() * size_of::<Vec<Posting>>()
    }
}
