//! Whether words are in a text, allowing for what a faithful model changes: case, spacing, quotation marks, endings.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// Shorter words in Latin letters are mostly grammar.
const CONTENT_LETTERS: usize = 3;
const STEM_LETTERS: usize = 4;
const LONGEST_ENDING: usize = 5;
const ORDINALS: [&str; 4] = ["st", "nd", "rd", "th"];
/// Words that can follow a number and are not its unit.
const LINKS: [&str; 12] = ["a", "an", "and", "or", "of", "to", "in", "on", "at", "for", "per", "is"];
/// In English, German, French, Portuguese and Russian. Spanish has "no".
const DENIALS: [&str; 16] = [
    "not", "no", "never", "cannot", "dont", "doesnt", "isnt", "cant", "nicht", "kein", "keine", "nie", "pas", "não",
    "nunca", "не",
];

/// The words of a text, in lower case, with their places.
pub struct Words(Vec<(String, Range<usize>)>);

impl Words {
    pub fn of(text: &str) -> Self {
        let word = |(at, word): (usize, &str)| (word.to_lowercase().replace('\u{2019}', "'"), at..at + word.len());
        Self(text.unicode_word_indices().map(word).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(word, _)| word.as_str())
    }

    /// Where all the words of `quote` stand in a row.
    pub fn find(&self, quote: &str) -> Option<Range<usize>> {
        let quote = Self::of(quote);
        let last = quote.0.len().checked_sub(1)?;
        let run = self.0.windows(last + 1).find(|run| run.iter().map(|(word, _)| word).eq(quote.iter()))?;
        Some(run[0].1.start..run[last].1.end)
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.iter().any(|word| is_same_word(word, wanted))
    }

    /// Whether every number of the phrase is here, and most of its other words.
    pub fn support(&self, phrase: &str) -> bool {
        let phrase = Self::of(phrase);
        let mut wanted: Vec<&str> = phrase.iter().filter(|word| is_content(word)).collect();
        if wanted.is_empty() {
            wanted = phrase.iter().collect();
        }
        let missing: Vec<&str> = wanted.iter().copied().filter(|word| !self.has(word)).collect();
        2 * missing.len() < wanted.len() && !missing.into_iter().any(has_digit) && self.has_units_of(&phrase)
    }

    /// Each number, with the letters or the word that follow it.
    fn quantities(&self) -> impl Iterator<Item = (&str, &str)> {
        let next_words = self.iter().skip(1).chain([""]);
        self.iter().zip(next_words).filter(|(word, _)| word.starts_with(char::is_numeric)).map(|(word, next)| {
            let (number, letters) = word.split_at(word.trim_end_matches(char::is_alphabetic).len());
            (number, if letters.is_empty() || ORDINALS.contains(&letters) { next } else { letters })
        })
    }

    /// Whether what follows each number of the phrase is here too: "50 g" is not in "50 mg".
    fn has_units_of(&self, phrase: &Self) -> bool {
        phrase.quantities().all(|(number, unit)| {
            let mut said = self.quantities().filter(|(other, _)| is_same_word(other, number)).map(|(_, unit)| unit);
            let is_no_unit = unit.is_empty() || has_digit(unit) || LINKS.contains(&unit);
            is_no_unit || said.any(|said| is_same_word(said, unit)) || unit.len() > CONTENT_LETTERS && self.has(unit)
        })
    }

    pub fn has_denial(&self) -> bool {
        self.iter().any(|word| word.ends_with("n't") || DENIALS.contains(&word))
    }

    /// Whether the sentence adds no number and no long word to those that are here.
    pub fn cover(&self, sentence: &str) -> bool {
        let is_grammar = |word: &str| word.len() <= CONTENT_LETTERS && word.is_ascii() && !has_digit(word);
        let sentence = Self::of(sentence);
        sentence.iter().all(|word| is_grammar(word) || self.has(word)) && self.has_units_of(&sentence)
    }
}

fn has_digit(word: &str) -> bool {
    word.contains(char::is_numeric)
}

fn is_content(word: &str) -> bool {
    word.len() >= CONTENT_LETTERS && word != "the" || has_digit(word)
}

fn is_same_word(one: &str, other: &str) -> bool {
    if has_digit(one) || has_digit(other) {
        let digits = |word: &str| word.replace(|letter: char| !letter.is_numeric() && letter != '.', "");
        return digits(one) == digits(other);
    }
    let shared = one.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let lengths = [one.chars().count(), other.chars().count()];
    let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    // "Dog" is in "dogs" and "dog's", and "study" in "studies".
    let is_stem = shared == shorter && shared >= CONTENT_LETTERS && longer <= shared + 2;
    one == other || is_stem || shared >= STEM_LETTERS && shared + 1 >= shorter && longer <= shared + LONGEST_ENDING
}
