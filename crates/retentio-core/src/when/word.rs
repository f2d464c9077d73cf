//! The words that time phrases are made of.

use std::ops::Range;

use jiff::civil::Date;

use super::Grain;

const LONGEST_WORD: usize = 12;
const YEARS: Range<i32> = 1900..2200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Past,
    Future,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Digits(i32),
    Year(i16),
    Spelled(i32),
    Ordinal(i32),
    Date(Date),
    /// "2026-07-25/26": its first and last day.
    Dates(Date, Date),
    /// "25-26", which is days if a month is beside it.
    DaysOfMonth(i32, i32),
    /// `sure` is false where the word is also a name, a verb or an abbreviation.
    Month {
        number: i8,
        sure: bool,
    },
    /// From Monday, which is 0.
    Weekday {
        number: i32,
        sure: bool,
    },
    /// By its first month.
    Season(i8),
    Unit(Grain),
    Weekend,
    /// Other languages' "the weekend", with no "last" or "next".
    NearestWeekend,
    /// Yesterday, today or tomorrow.
    DaysAhead(i32),
    Night,
    PartOfDay,
    Last,
    Past,
    This,
    Next,
    Other,
    A,
    The,
    Of,
    And,
    Couple,
    Few,
    Ago,
    /// "From now", as the one word that other languages have.
    Hence,
    /// Only in other languages. In English it is the reader of a date who looks for it.
    Every,
    From,
    Now,
    Before,
    After,
    In,
    On,
    Since,
    Until,
    To,
    /// Another word that can lead up to a month or a year.
    Preposition,
    /// Early, mid or late: 0, 1 or 2.
    Third(i32),
    Verb(Tense),
    /// The end of a sentence.
    Stop,
    Plain,
}

#[derive(Clone)]
pub struct Token {
    pub word: Word,
    pub span: Range<usize>,
    pub capital: bool,
}

pub fn tokens(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 5);
    let mut characters = text.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        if !first.is_alphanumeric() {
            let abbreviates = first == '.'
                && tokens.last().is_some_and(|last| last.span.len() <= 4 && matches!(last.word, Word::Month { .. }))
                && bytes.get(start + 2).is_some_and(u8::is_ascii_digit);
            if matches!(first, '.' | '!' | '?' | ';' | '\n' | '。' | '！' | '？') && !abbreviates {
                tokens.push(Token { word: Word::Stop, span: start..start + first.len_utf8(), capital: false });
            }
            continue;
        }
        let continues = |&(at, character): &(usize, char)| {
            let joins_digits = matches!(character, '-' | '–' | '/' | '.' | ':')
                && bytes[at - 1].is_ascii_digit()
                && bytes.get(at + character.len_utf8()).is_some_and(u8::is_ascii_digit);
            character.is_alphanumeric() || joins_digits
        };
        while characters.next_if(continues).is_some() {}
        let span = start..characters.peek().map_or(text.len(), |&(end, _)| end);
        let written = &text[span.clone()];
        let word = if first.is_ascii_digit() { number(written) } else { named(written) };
        tokens.push(Token { word: word.unwrap_or(Word::Plain), span, capital: first.is_uppercase() });
    }
    tokens
}

pub fn number(written: &str) -> Option<Word> {
    let suffix = written.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = &written[..written.len() - suffix.len()];
    let value: i32 = digits.parse().ok().filter(|&value| value < 10_000)?;
    match suffix {
        "" if YEARS.contains(&value) => Some(Word::Year(value as i16)),
        "" => Some(Word::Digits(value)),
        "st" | "nd" | "rd" | "th" => Some(Word::Ordinal(value)),
        _ => numeric_date(written).map(Word::Date).or_else(|| numeric_range(written)),
    }
}

/// An interval of ISO 8601, whose end leaves out what it shares with the start; or two days of a month.
fn numeric_range(written: &str) -> Option<Word> {
    if let Some((first, last)) = written.split_once('/').filter(|(first, _)| first.contains('-')) {
        let whole = format!("{}{last}", first.get(..first.len().saturating_sub(last.len()))?);
        let (first, last) = (numeric_date(first)?, numeric_date(&whole)?);
        return (first <= last).then_some(Word::Dates(first, last));
    }
    let (first, last) = written.split_once(['-', '–'])?;
    let (first, last) = (first.parse().ok()?, last.trim_end_matches(char::is_alphabetic).parse().ok()?);
    (first < last).then_some(Word::DaysOfMonth(first, last))
}

fn numeric_date(written: &str) -> Option<Date> {
    let mut parts = written.split('T').next()?.split(['-', '/', '.']).map(|part| part.parse::<i32>().ok());
    let (first, second, third) = (parts.next()??, parts.next()??, parts.next()??);
    let (year, month, day) = match (first, second, third) {
        _ if parts.next().is_some() => return None,
        (year, month, day) if YEARS.contains(&year) => (year, month, day),
        (.., year) if !YEARS.contains(&year) => return None,
        (day, month, year) if day > 12 || (month <= 12 && written.contains('.')) => (year, month, day),
        (month, day, year) => (year, month, day),
    };
    Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok()
}

pub fn named(written: &str) -> Option<Word> {
    let mut buffer = [0; LONGEST_WORD];
    let lower = buffer.get_mut(..written.len())?;
    lower.copy_from_slice(written.as_bytes());
    lower.make_ascii_lowercase();
    let lower = std::str::from_utf8(lower).ok()?;
    grammar(lower).or_else(|| calendar(lower)).or_else(|| spelled(lower))
}

fn grammar(lower: &str) -> Option<Word> {
    Some(match lower {
        "day" | "days" => Word::Unit(Grain::Day),
        "week" | "weeks" => Word::Unit(Grain::Week),
        "month" | "months" => Word::Unit(Grain::Month),
        "year" | "years" => Word::Unit(Grain::Year),
        "weekend" | "weekends" => Word::Weekend,
        "yesterday" => Word::DaysAhead(-1),
        "today" | "tonight" => Word::DaysAhead(0),
        "tomorrow" => Word::DaysAhead(1),
        "night" => Word::Night,
        "morning" | "afternoon" | "evening" => Word::PartOfDay,
        "last" => Word::Last,
        "past" => Word::Past,
        "this" => Word::This,
        "next" | "coming" => Word::Next,
        "other" => Word::Other,
        "a" | "an" => Word::A,
        "the" => Word::The,
        "of" => Word::Of,
        "and" | "or" => Word::And,
        "couple" => Word::Couple,
        "few" | "several" => Word::Few,
        "ago" => Word::Ago,
        "from" => Word::From,
        "now" => Word::Now,
        "before" => Word::Before,
        "after" => Word::After,
        "in" => Word::In,
        "on" => Word::On,
        "since" => Word::Since,
        "until" | "till" => Word::Until,
        "to" => Word::To,
        "during" | "between" | "around" | "through" | "throughout" => Word::Preposition,
        "early" | "beginning" | "start" => Word::Third(0),
        "mid" | "middle" => Word::Third(1),
        "late" | "end" => Word::Third(2),
        "will" | "ll" | "gonna" | "going" | "planning" | "upcoming" | "due" | "starts" | "starting" | "moving" => {
            Word::Verb(Tense::Future)
        }
        "was" | "were" | "did" | "had" | "went" | "got" => Word::Verb(Tense::Past),
        _ => return None,
    })
}

fn calendar(lower: &str) -> Option<Word> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let is_short = lower.len() == 3 || matches!(lower, "sept" | "tues" | "thur" | "thurs");
    let names = |name: &&str| {
        *name == lower || (is_short && name.as_bytes().first_chunk::<3>() == lower.as_bytes().first_chunk())
    };
    if let Some(index) = MONTHS.iter().position(names) {
        let sure = !is_short && !matches!(lower, "march" | "april" | "june" | "august");
        return Some(Word::Month { number: index as i8 + 1, sure });
    }
    if let Some(index) = WEEKDAYS.iter().position(names) {
        return Some(Word::Weekday { number: index as i32, sure: !is_short });
    }
    Some(Word::Season(match lower {
        "spring" => 3,
        "summer" => 6,
        "autumn" | "fall" => 9,
        "winter" => 12,
        _ => return None,
    }))
}

fn spelled(lower: &str) -> Option<Word> {
    const CARDINALS: [&str; 12] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
    const ORDINALS: [&str; 4] = ["first", "second", "third", "fourth"];
    let place = |names: &[&str]| names.iter().position(|&name| name == lower).map(|index| index as i32 + 1);
    match lower {
        "fifteen" => Some(Word::Spelled(15)),
        "twenty" => Some(Word::Spelled(20)),
        "thirty" => Some(Word::Spelled(30)),
        _ => place(&CARDINALS).map(Word::Spelled).or_else(|| place(&ORDINALS).map(Word::Ordinal)),
    }
}
