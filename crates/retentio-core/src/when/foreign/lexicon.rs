//! The list of other languages' words of time, ready to look up.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::language::{Lang, is_unspaced};
use crate::when::word::{self, Word};

/// In words, or in letters where there are no spaces.
const LONGEST_PHRASE: usize = 5;
const LONGEST_WORD: usize = 32;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::parse(include_str!("words.txt")));

#[derive(Default)]
pub struct Lexicon {
    phrases: Vec<(Lang, Phrases)>,
    /// The words that name a time themselves, and so show that a text is worth translating.
    names_of_times: HashMap<String, Vec<Lang>>,
}

/// One language's, by their folded words joined with spaces.
#[derive(Default)]
pub struct Phrases(HashMap<String, Vec<Word>>);

impl Lexicon {
    fn parse(list: &str) -> Self {
        let mut lexicon = Self::default();
        for line in list.lines().filter(|line| !line.starts_with('#')) {
            if let Some(language) = Lang::from_code(line.trim_matches(['[', ']'])) {
                lexicon.phrases.push((language, Phrases::default()));
            }
            for (english, phrases) in line.split(" | ").filter_map(|entry| entry.split_once(": ")) {
                let words: Vec<Word> = english.split(' ').filter_map(in_english).collect();
                phrases.split(", ").flat_map(with_endings).for_each(|phrase| lexicon.add(&phrase, &words));
            }
        }
        lexicon
    }

    fn add(&mut self, phrase: &str, words: &[Word]) {
        use Word::{DaysAhead, Last, Month, Next, PartOfDay, Season, Unit, Weekday, Weekend};
        let Some((language, Phrases(phrases))) = self.phrases.last_mut() else { return };
        let mut key = fold(phrase);
        let names_a_time = |word: &Word| {
            matches!(
                word,
                DaysAhead(_) | Month { .. } | PartOfDay | Season(_) | Unit(_) | Weekday { .. } | Weekend | Last | Next
            )
        };
        // "Finales" shows its language, and "final" does not.
        let is_telling = words.iter().any(names_a_time) || matches!(words, [Word::Third(_)]) && key.len() > 5;
        if key.contains(is_unspaced) {
            key = key.chars().map(String::from).collect::<Vec<_>>().join(" ");
        } else if is_telling && !key.contains(' ') && key.len() > 2 {
            self.names_of_times.entry(key.clone()).or_default().push(*language);
        }
        phrases.insert(key, words.to_vec());
    }

    pub fn phrases_of(&self, language: Lang) -> Option<&Phrases> {
        self.phrases.iter().find(|(own, _)| *own == language).map(|(_, phrases)| phrases)
    }

    /// The languages in which a word names a time. It is asked of every word that is stored.
    pub fn languages_with(&self, word: &str) -> &[Lang] {
        let is_folded = word.bytes().all(|byte| byte.is_ascii_lowercase());
        let found = match word.len() {
            3..=LONGEST_WORD if is_folded => self.names_of_times.get(word),
            3..=LONGEST_WORD => self.names_of_times.get(&fold(word)),
            _ => None,
        };
        found.map_or(&[], Vec::as_slice)
    }
}

impl Phrases {
    /// The longest that the pieces begin with: how many it takes, and what it means.
    pub fn longest(&self, pieces: &[String]) -> Option<(usize, &[Word])> {
        let lengths = (1..=LONGEST_PHRASE.min(pieces.len())).rev();
        lengths.into_iter().find_map(|length| Some((length, self.0.get(&pieces[..length].join(" "))?.as_slice())))
    }
}

/// With no capitals or accents, which people leave out.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    word.nfkd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter)).nfc().flat_map(char::to_lowercase).collect()
}

fn with_endings(phrase: &str) -> Vec<String> {
    match phrase.strip_suffix(')').and_then(|phrase| phrase.split_once('(')) {
        Some((stem, endings)) => endings.split('/').map(|ending| format!("{stem}{ending}")).collect(),
        None => vec![phrase.to_owned()],
    }
}

fn in_english(name: &str) -> Option<Word> {
    Some(match name {
        "nothing" => return None,
        "hence" => Word::Hence,
        "every" => Word::Every,
        _ if let Some(days) = name.strip_prefix("day").and_then(|days| days.parse().ok()) => Word::DaysAhead(days),
        // A month's name is often a person's or a place's too, so it needs a day, a year or a preposition.
        _ => match word::number(name).or_else(|| word::named(name)) {
            Some(Word::Month { number, .. }) => Word::Month { number, sure: false },
            word => word.unwrap_or(Word::Plain),
        },
    })
}
