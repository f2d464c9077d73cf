//! Stems of the other languages in the Latin script.
//!
//! A query is too short to show its language, and a passage's can be guessed wrongly. So these stems are kept beside the
//! usual terms, each under its language's name, and a query's word is tried in every language that the entity has.

use retentio_core::language::Lang;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::{LONGEST_WORD, fold};

/// A shorter word has no ending to lose.
const SHORTEST_WORD: usize = 3;

/// The term that every passage in a language has.
pub(crate) fn mark(language: Lang) -> String {
    format!("{} ", language.code())
}

/// The words of a text in lower case, with the accents that a stemmer needs.
pub(crate) fn words(text: &str) -> Vec<String> {
    let lower: String = text.nfc().flat_map(char::to_lowercase).collect();
    let words = lower.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| (SHORTEST_WORD..=LONGEST_WORD).contains(&word.len())).map(str::to_owned).collect()
}

pub(crate) fn term(language: Lang, word: &str) -> String {
    let algorithm = match language {
        Lang::Dan => Algorithm::Danish,
        Lang::Deu => Algorithm::German,
        Lang::Fin => Algorithm::Finnish,
        Lang::Fra => Algorithm::French,
        Lang::Hun => Algorithm::Hungarian,
        Lang::Ita => Algorithm::Italian,
        Lang::Nld => Algorithm::Dutch,
        Lang::Nob => Algorithm::Norwegian,
        Lang::Por => Algorithm::Portuguese,
        Lang::Ron => Algorithm::Romanian,
        Lang::Spa => Algorithm::Spanish,
        Lang::Swe => Algorithm::Swedish,
        Lang::Tur => Algorithm::Turkish,
        _ => Algorithm::English,
    };
    mark(language) + &fold(&Stemmer::create(algorithm).stem(word))
}
