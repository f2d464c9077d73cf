//! An entity's terms, and the passages that hold each.

use foldhash::HashMap;

use crate::text::{self, english};

#[derive(Debug, Clone, Copy)]
pub struct Posting {
    pub passage: u32,
    pub count: u32,
}

/// What one spelling comes to. Stemming is slow, so it is done once for each.
#[derive(Debug, Clone, Copy)]
struct Spelling {
    term: u32,
    is_keyword: bool,
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    spellings: HashMap<Box<str>, Spelling>,
    terms: HashMap<Box<str>, u32>,
    /// By term, each in the order of its passages.
    postings: Vec<Vec<Posting>>,
    heap_bytes: usize,
}

impl Vocabulary {
    /// Returns how many keywords it has. Passages must be added in the order of their numbers.
    pub fn add(&mut self, passage: u32, text: &str) -> u32 {
        let mut keywords = 0;
        text::for_each_word(text, |word| {
            let spelling = self.spellings.get(word).copied().unwrap_or_else(|| self.learn(word));
            keywords += u32::from(spelling.is_keyword);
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
        keywords
    }

    fn learn(&mut self, word: &str) -> Spelling {
        let term = *self.terms.entry(text::stem(word).into()).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() as u32 - 1
        });
        let spelling = Spelling { term, is_keyword: !english::is_stop_word(word) };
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
