//! The words of a sheet's facts, laid out for a search.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use retentio_core::{Fact, TextHash, Time, fold};
use retentio_rank::{Cosines, Index, Told, key_of, keywords};

use super::Sheet;
use crate::state::embedded_text;

/// No fact holds many words of a long query, so this many count as all of them.
const ENOUGH_WORDS: usize = 3;

/// What a search needs of a sheet's facts, by their places.
pub(crate) struct Terms {
    /// By the number of a stem.
    postings: Vec<Vec<usize>>,
    sentences: Vec<TextHash>,
    /// Each sentence's row in the index, once it has been found there.
    rows: Vec<OnceLock<u32>>,
    /// From when each is valid, to when it is superseded or withdrawn.
    pub lives: Vec<Range<Time>>,
    /// The key of each source, with its fact, in order.
    sources: Vec<(u32, u32)>,
    /// Those with more sources than they list.
    pub often_told: Vec<usize>,
    pub first_said: Time,
}

impl Terms {
    fn new(sheet: &Sheet) -> Self {
        let (mut stems, mut postings) = (sheet.stems.lock(), Vec::<Vec<usize>>::new());
        for (at, fact) in sheet.facts.iter().enumerate() {
            let (predicate, topic) = (fact.predicate.replace('_', " "), fact.topic.as_deref().unwrap_or_default());
            stems.for_each(&format!("{} {predicate} {topic} {}", fact.text, fact.object), |stem| {
                postings.resize_with(postings.len().max(stem as usize + 1), Vec::new);
                let holders = &mut postings[stem as usize];
                holders.extend((holders.last() != Some(&at)).then_some(at));
            });
        }
        // The entity's own name is in nearly every sentence, and tells none apart.
        stems.for_each(sheet.entity(), |stem| postings.get_mut(stem as usize).into_iter().for_each(Vec::clear));
        let sentence = |fact: &Fact| TextHash::of(&embedded_text(&fact.text, sheet.entity()));
        let keys =
            sheet.facts.iter().zip(0..).flat_map(|(fact, at)| fact.sources.iter().map(move |id| (key_of(id), at)));
        let mut sources: Vec<(u32, u32)> = keys.collect();
        sources.sort_unstable();
        let is_often_told = |&at: &usize| sheet.facts[at].source_count > sheet.facts[at].sources.len();
        Self {
            sources,
            often_told: (0..sheet.facts.len()).filter(is_often_told).collect(),
            first_said: sheet.facts.iter().map(|fact| fact.last_said).min().unwrap_or_default(),
            postings,
            sentences: sheet.facts.iter().map(sentence).collect(),
            rows: vec![OnceLock::new(); sheet.facts.len()],
            lives: sheet.facts.iter().map(|fact| fact.valid_from..fold::ended_from(fact)).collect(),
        }
    }

    pub fn row(&self, at: usize, index: &Index) -> Option<u32> {
        let find = || index.row_of(&self.sentences[at]).map(|row| *self.rows[at].get_or_init(|| row));
        self.rows[at].get().copied().or_else(find)
    }
}

impl Sheet {
    /// For each fact, the share of a text's words that it has, from 0 to 1. Common words count for less.
    pub fn word_shares(&self, text: &str) -> Vec<f32> {
        let words: BTreeSet<String> = keywords(text).into_iter().collect();
        let (count, enough) = (self.facts.len() as f32, words.len().min(ENOUGH_WORDS) as f32);
        let mut shares = vec![0.0; self.facts.len()];
        let (postings, stems) = (&self.terms().postings, self.stems.lock());
        for holders in words.iter().filter_map(|word| postings.get(stems.number(word)? as usize)) {
            let rarity = (1.0 + count / holders.len() as f32).ln() / (1.0 + count).ln();
            holders.iter().for_each(|&at| shares[at] = f32::min(shares[at] + rarity / enough, 1.0));
        }
        shares
    }

    /// The facts that list an episode among their sources.
    pub fn told_by(&self, episode: &str) -> impl Iterator<Item = usize> {
        self.with_key(key_of(episode)).filter(move |&at| self.facts[at].sources.iter().any(|id| id == episode))
    }

    /// The same, as the ranker wants them.
    pub fn told(&self, key: u32, index: &Index, cosines: &Cosines) -> Told {
        let cosine = |at: usize| self.terms().row(at, index).and_then(|row| cosines.of(row));
        self.with_key(key).fold(Told::default(), |told, at| told.and(&self.facts[at].predicate, cosine(at)))
    }

    fn with_key(&self, key: u32) -> impl Iterator<Item = usize> {
        let sources = &self.terms().sources;
        let from_first = sources[sources.partition_point(|&(other, _)| other < key)..].iter();
        from_first.take_while(move |&&(other, _)| other == key).map(|&(_, at)| at as usize)
    }

    pub fn terms(&self) -> &Terms {
        self.terms.get_or_init(|| Terms::new(self))
    }
}
