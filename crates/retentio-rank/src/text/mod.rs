//! From text to the terms that are searched.
//!
//! Case and accents are folded and English words are stemmed. Scripts written without spaces become pairs of
//! characters. An identifier such as `TK-1042` is a term as a whole, as well as in parts. A word in the
//! Cyrillic, Greek, Arabic or Tamil script is stemmed by its script. For other languages in the Latin one, see `foreign`.

pub(crate) mod english;
pub(crate) mod foreign;
pub(crate) mod numbering;
pub(crate) mod passage;

use std::borrow::Cow;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::numbering::Numbering;

/// Longer runs, such as encoded data, are known by their start.
const LONGEST_WORD: usize = 64;

/// Every term of a text, in order.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_word(text, |word| terms.push(stem(word).into_owned()));
    terms
}

/// The same without stop words, such as "the" and "did".
pub fn keywords(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_word(text, |word| {
        if !english::is_stop_word(word) {
            terms.push(stem(word).into_owned());
        }
    });
    terms
}

/// Numbers the keywords of many texts. Stemming is slow, so it is done once for each spelling.
#[derive(Default)]
pub struct Stems {
    /// None for a stop word.
    spellings: HashMap<Box<str>, Option<u32>>,
    numbers: Numbering,
}

impl Stems {
    /// Calls `visit` with the number of each of a text's [`keywords`].
    pub fn for_each(&mut self, text: &str, mut visit: impl FnMut(u32)) {
        for_each_word(text, |word| {
            let number = self.spellings.get(word).copied().unwrap_or_else(|| {
                let number = (!english::is_stop_word(word)).then(|| self.numbers.number(&stem(word)));
                *self.spellings.entry(word.into()).or_insert(number)
            });
            number.into_iter().for_each(&mut visit);
        });
    }

    /// The number of a keyword that has been seen.
    pub fn number(&self, keyword: &str) -> Option<u32> {
        self.numbers.get(keyword)
    }
}

pub(crate) fn stem(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Stemmer::create(Algorithm::English).stem(english::regular_form(word));
    }
    let algorithm = match word.chars().next() {
        _ if !word.chars().all(|letter| letter.is_alphabetic() || is_combining_mark(letter)) => return word.into(),
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        Some('\u{b80}'..='\u{bff}') => Algorithm::Tamil,
        _ => return word.into(),
    };
    Stemmer::create(algorithm).stem(word)
}

/// Each word of a text, folded but not stemmed.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_owned()));
    words
}

/// The sentences of a text, each with its closing mark. A line is a sentence too.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let ends = |&(at, mark): &(usize, &str)| {
            !matches!(mark, "." | "!" | "?") || rest[at + 1..].starts_with(char::is_whitespace)
        };
        let last = rest.match_indices(['.', '!', '?', '\n', '。', '！', '？']).find(ends);
        let sentence;
        (sentence, rest) = rest.split_at(last.map_or(rest.len(), |(at, mark)| at + mark.len()));
        (!sentence.is_empty()).then(|| sentence.trim_end())
    })
}

pub(crate) fn is_question(sentence: &str) -> bool {
    sentence.ends_with(['?', '？'])
}

/// Calls `visit` with each word, folded but not stemmed.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    let folded = fold(text);
    let mut rest = folded.as_str();
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let read = if rest.starts_with(is_unspaced) { unspaced(rest, &mut visit) } else { compound(rest, &mut visit) };
        rest = &rest[read..];
    }
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Й is a letter of its own, on which Russian endings turn.
    let mut base = ' ';
    let mut is_accent = |&character: &char| {
        let is_short_i = matches!((std::mem::replace(&mut base, character), character), ('и' | 'И', '\u{306}'));
        ('\u{300}'..='\u{36f}').contains(&character) && !is_short_i
    };
    let mut folded = String::with_capacity(text.len());
    for character in text.nfkd().filter(|character| !is_accent(character)).nfc().flat_map(char::to_lowercase) {
        match character {
            '’' => folded.push('\''),
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(character),
        }
    }
    folded
}

/// Han and Hangul, in which one character can be a word.
fn is_syllabic(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{323af}')
}

/// Those, with Thai, Lao, Burmese, Khmer and kana.
fn is_unspaced(character: char) -> bool {
    is_syllabic(character)
        || matches!(character, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}')
}

/// Visits the run of unspaced script at the start of `text`, and returns its length.
fn unspaced(text: &str, visit: &mut impl FnMut(&str)) -> usize {
    let run = &text[..text.find(|character| !is_unspaced(character)).unwrap_or(text.len())];
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        if is_syllabic(character) || character.len_utf8() == run.len() {
            visit(&run[start..end]);
        }
        if let Some(previous) = previous.replace(start) {
            visit(&run[previous..end]);
        }
    }
    run.len()
}

fn word_length(text: &str) -> usize {
    let is_letter = |character: char| match character.is_ascii() {
        true => character.is_ascii_alphanumeric(),
        false => (character.is_alphanumeric() || is_combining_mark(character)) && !is_unspaced(character),
    };
    text.find(|character| !is_letter(character)).unwrap_or(text.len())
}

/// Visits the word at the start of `text`, or each part of a compound and then the whole, and returns the length read.
fn compound(text: &str, visit: &mut impl FnMut(&str)) -> usize {
    let mut visit = |word: &str| visit(&word[..word.floor_char_boundary(LONGEST_WORD)]);
    let first = word_length(text);
    if let Some(clitic) = text[first..].strip_prefix('\'') {
        let end = first + 1 + word_length(clitic);
        match &text[first + 1..end] {
            "t" => visit(&text[..end].replace('\'', "")),
            "s" | "m" | "d" | "re" | "ve" | "ll" | "" => visit(&text[..first]),
            second => [&text[..first], second].into_iter().for_each(visit),
        }
        return end;
    }
    let sign_at = |at: usize| ["++", "#"].into_iter().find(|sign| text[at..].starts_with(sign)).map_or(0, str::len);
    // C++ is not C.
    if first > 1 || sign_at(first) == 0 {
        visit(&text[..first]);
    }
    let mut end = first;
    while let Some(part) = text[end..].strip_prefix(['-', '_', '.', '/', '@']) {
        let length = word_length(part);
        if length == 0 {
            break;
        }
        visit(&part[..length]);
        end += 1 + length;
    }
    end += sign_at(end);
    if end > first {
        visit(&text[..end]);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_folded_and_stemmed() {
        assert_eq!(terms("Zoë's CAFÉS bought running"), ["zoe", "cafe", "buy", "run"]);
        assert_eq!(keywords("What didn’t she paint?"), ["paint"]);
    }

    #[test]
    fn other_scripts_are_stemmed_by_their_script() {
        for (one, other) in [("встреча", "Встречу"), ("новый", "новая"), ("γάτα", "γάτες"), ("الكتاب", "كتاب")]
        {
            assert_eq!(terms(one), terms(other));
        }
    }

    #[test]
    fn identifiers_are_kept_whole_too() {
        assert_eq!(terms("(OPS-77), C++."), ["ops", "77", "ops-77", "c++"].map(|word| stem(word).into_owned()));
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(terms("喝茶ok"), ["喝", "茶", "喝茶", "ok"]);
        assert_eq!(terms("กาแฟ"), ["กา", "าแ", "แฟ"]);
    }
}
