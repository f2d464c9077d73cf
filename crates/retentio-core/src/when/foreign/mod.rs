//! Time phrases of other languages, put into the words and the order that the English grammar reads.

mod lexicon;
mod order;

use std::ops::Range;

use self::lexicon::{LEXICON, Phrases, fold};
use super::Grain;
use super::word::{self, Token, Word};
use crate::language::{self, Lang, is_unspaced};

const NUMERALS: &str = "〇一二三四五六七八九";
const TEN: char = '十';
const LONGEST_NUMBER: usize = 4;

/// The tokens, and whether they are still as English had them.
pub fn translated(text: &str, tokens: Vec<Token>) -> (Vec<Token>, bool) {
    let language = language_of(text, &tokens);
    let Some(phrases) = language.and_then(|language| LEXICON.phrases_of(language)) else { return (tokens, true) };
    let has_own_script = matches!(language, Some(Lang::Rus | Lang::Jpn | Lang::Cmn));
    let pieces: Vec<Token> = tokens.into_iter().flat_map(|token| letters_of(text, token)).collect();
    let folded: Vec<String> = pieces.iter().map(|piece| fold(&text[piece.span.clone()])).collect();
    let (mut read, mut at) = (Vec::<Token>::new(), 0);
    while at < pieces.len() {
        // Beside another script an English word is English, as in "I will fly to 東京 on Friday".
        if has_own_script && pieces[at].word != Word::Plain {
            read.push(pieces[at].clone());
            at += 1;
            continue;
        }
        let (length, words) = meaning(phrases, &folded[at..], pieces[at].word, &read);
        let span = pieces[at].span.start..pieces[at + length - 1].span.end;
        // To the grammar a capital tells "May" from "may", and a season from the start of a name.
        let is_name = |word| matches!(word, Word::Month { .. } | Word::Weekday { .. });
        read.extend(words.into_iter().map(|word| Token { word, span: span.clone(), capital: is_name(word) }));
        at += length;
    }
    (order::as_in_english(text, read), false)
}

/// None if no word of time says that it may be another.
fn language_of(text: &str, tokens: &[Token]) -> Option<Lang> {
    if !text.is_ascii() && text.contains(is_unspaced) {
        let is_kana = |letter| ('\u{3040}'..='\u{30ff}').contains(&letter) || "週曜".contains(letter);
        return Some(if text.contains(is_kana) { Lang::Jpn } else { Lang::Cmn });
    }
    let (mut hints, mut may_be) = (Vec::new(), false);
    for token in tokens.iter().filter(|token| !matches!(token.word, Word::Stop | Word::Digits(_))) {
        let languages = LEXICON.languages_with(&text[token.span.clone()]);
        may_be |= !languages.is_empty() || matches!(token.word, Word::Year(_));
        match token.word {
            Word::Plain => hints.extend(languages),
            Word::DaysAhead(_) | Word::Weekday { sure: true, .. } => hints.push(Lang::Eng),
            _ => {}
        }
    }
    if hints.contains(&Lang::Rus) { Some(Lang::Rus) } else { may_be.then(|| language::guess(text, &hints))? }
}

/// A token with no spaces between its words, as single letters and the words of other scripts among them.
fn letters_of(text: &str, token: Token) -> Vec<Token> {
    let written = &text[token.span.clone()];
    if !written.contains(is_unspaced) {
        return vec![token];
    }
    let (mut spans, mut goes_on) = (Vec::<Range<usize>>::new(), false);
    for (at, letter) in written.char_indices() {
        let start = token.span.start + at;
        let start = spans.pop_if(|_| goes_on && !is_unspaced(letter)).map_or(start, |span| span.start);
        spans.push(start..token.span.start + at + letter.len_utf8());
        goes_on = !is_unspaced(letter);
    }
    spans.into_iter().map(|span| Token { word: Word::Plain, span, capital: false }).collect()
}

/// How many of the pieces make the next word, and what it is in English.
fn meaning(phrases: &Phrases, pieces: &[String], in_english: Word, read: &[Token]) -> (usize, Vec<Word>) {
    let last = read.last().map(|token| token.word);
    let follows_a_number = matches!(last, Some(Word::Digits(_) | Word::Spelled(_)));
    // 五月底 is the end of May, and 月底 of this month.
    let is_numbered =
        matches!(last, Some(Word::Digits(_) | Word::Year(_))) && matches!(pieces[0].as_str(), "月" | "年");
    let pieces = if is_numbered { &pieces[..1] } else { pieces };
    if let Some((length, words)) = phrases.longest(pieces).filter(|(length, _)| *length > 1 || last != Some(WEEK)) {
        // In 三日月 and 日本 it is no day.
        let is_bare_unit = matches!(words, [Word::Unit(_)]) && length == 1 && pieces[0].starts_with(is_unspaced);
        let counts = follows_a_number || matches!(last, Some(Word::Year(_) | Word::Few)) || words == [WEEK];
        return (length, if is_bare_unit && !counts { vec![Word::Plain] } else { words.to_vec() });
    }
    let numerals: String = pieces.iter().take(LONGEST_NUMBER).map_while(|piece| numeral(piece)).collect();
    match (pieces[0].as_str(), last) {
        // 周五 is the week's fifth day.
        ("日" | "天", Some(WEEK)) => (1, vec![Word::Weekday { number: 6, sure: true }]),
        (_, Some(WEEK)) if let Some(day @ 1..=6) = numerals.chars().next().and_then(digit) => {
            (1, vec![Word::Weekday { number: day - 1, sure: true }])
        }
        _ if !numerals.is_empty() => (numerals.chars().count(), vec![spelled(&numerals).unwrap_or(Word::Plain)]),
        (piece, _) => match phrases.longest(&pieces[..1]) {
            Some((_, words)) => (1, words.to_vec()),
            None => (1, vec![other(piece, in_english)]),
        },
    }
}

const WEEK: Word = Word::Unit(Grain::Week);

/// A word that the language's list lacks. Numbers and English names of times keep their sense.
fn other(piece: &str, in_english: Word) -> Word {
    use Word::{A, On, Plain, Verb};
    match in_english {
        // "1er", "1º"
        Plain => word::number(piece.trim_end_matches("er").trim_end_matches('o')).unwrap_or(Plain),
        A | On | Verb(_) => Plain,
        word => word,
    }
}

fn numeral(piece: &str) -> Option<char> {
    piece.chars().next().filter(|&letter| letter == TEN || digit(letter).is_some())
}

fn digit(numeral: char) -> Option<i32> {
    let numeral = if "两兩".contains(numeral) { '二' } else { numeral };
    NUMERALS.chars().position(|known| known == numeral).map(|value| value as i32)
}

/// 十五, 二十三 or 二〇二四.
fn spelled(numerals: &str) -> Option<Word> {
    let value = |digits: &str| digits.chars().try_fold(0, |value, numeral| Some(10 * value + digit(numeral)?));
    let number = match numerals.split_once(TEN) {
        Some((tens, ones)) => 10 * value(tens)?.max(1) + value(ones)?,
        // 两三天 is two or three days.
        None if numerals.chars().count() == 2 => return Some(Word::Few),
        None => value(numerals)?,
    };
    word::number(&number.to_string())
}
