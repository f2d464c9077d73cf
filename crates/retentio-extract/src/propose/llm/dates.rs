//! When a fact began and ends. Models are poor at calendars, so they point at the words, and code does the counting.

use std::ops::Range;

use jiff::civil::Date;
use retentio_core::{Time, when};
use whatlang::Lang;

use super::page::Shown;
use super::support::Words;

/// Nothing for "today" or "this year": the turn's own time is closer, and keeps facts of one day in order.
pub fn since(written: &str, turn: &Shown<'_>) -> Option<Time> {
    resolve(written, turn).filter(|period| !period.contains(&turn.episode.time)).map(|period| period.start)
}

pub fn until(written: &str, turn: &Shown<'_>) -> Option<Time> {
    resolve(written, turn).map(|period| period.end)
}

fn resolve(written: &str, turn: &Shown<'_>) -> Option<Range<Time>> {
    let now = turn.episode.time;
    let mentions = when::find(turn.text, now);
    if let Some(span) = Words::of(turn.text).find(written)
        && let Some(mention) =
            mentions.iter().find(|mention| mention.span.start < span.end && span.start < mention.span.end)
    {
        return Some(mention.start..mention.end);
    }
    let date: Date = written.trim().parse().ok()?;
    let day = now.at_local(date.into())..now.at_local(date.tomorrow().ok()?.into());
    if let Some(mention) = mentions.iter().find(|mention| (mention.start..mention.end).contains(&day.start)) {
        return Some(mention.start..mention.end);
    }
    // Only in a language whose dates cannot be checked is the model taken at its word.
    whatlang::detect(turn.text).filter(|guess| guess.lang() != Lang::Eng && guess.is_reliable()).map(|_| day)
}
