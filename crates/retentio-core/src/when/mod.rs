//! Dates and time phrases in English and, through `foreign`, the everyday ones of seven other languages.
//!
//! A phrase becomes a run of whole days on the speaker's wall. Weeks start on Monday. Where the year or the week is left
//! out ("on 3 May", "on Friday"), the tense of the sentence decides, and the past is the default.
//!
//! It does not read clock times or holidays, its seasons are the northern ones, and 3/4/2026 is the fourth of March.

mod days;
mod foreign;
mod phrase;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;

use jiff::civil::{self, Date};

use crate::Time;
use phrase::Reader;
use word::{Tense, Word};

/// How exact a phrase is: "three weeks ago" names one day, but means it to within a week.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    Day,
    Week,
    Month,
    Season,
    Year,
}

/// A time that a text names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// The phrase's bytes in the text, without a preposition such as "on" or "since".
    pub span: Range<usize>,
    pub start: Time,
    /// Exclusive.
    pub end: Time,
    pub grain: Grain,
    /// It counts from the moment of speaking, as "yesterday" does and "3 May" does not.
    pub relative: bool,
    pub is_english: bool,
}

/// Every time that `text` names, in order, read as if it was said at `now`.
pub fn find(text: &str, now: Time) -> Vec<Mention> {
    find_in_tense(text, now, Tense::Unknown)
}

/// The same for a text about something to come, such as a deadline, though no verb may say so.
pub fn find_ahead(text: &str, now: Time) -> Vec<Mention> {
    find_in_tense(text, now, Tense::Future)
}

fn find_in_tense(text: &str, now: Time, unsaid: Tense) -> Vec<Mention> {
    let (tokens, is_english) = foreign::translated(text, word::tokens(text));
    let today = now.local().date();
    let midnight = |date: Date| now.at_local(date.to_datetime(civil::Time::midnight()));
    let mut mentions = Vec::new();
    let mut tense = unsaid;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        match token.word {
            Word::Stop => tense = unsaid,
            Word::Verb(said) => tense = said,
            Word::Since => tense = Tense::Past,
            Word::Until if tense == Tense::Unknown => tense = Tense::Future,
            _ => {}
        }
        let Some((days, next)) = (Reader { tokens: &tokens, today, tense }).phrase(at) else {
            at += 1;
            continue;
        };
        // Translation can change their order, and make two of one word.
        let spans = tokens[at..next].iter().map(|token| token.span.clone());
        let span = spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default();
        let is_apart = mentions.last().is_none_or(|last: &Mention| last.span.end <= span.start);
        mentions.extend(is_apart.then(|| Mention {
            span,
            start: midnight(days.start),
            end: midnight(days.end),
            grain: days.grain,
            relative: days.relative,
            is_english,
        }));
        at = next;
    }
    mentions
}
