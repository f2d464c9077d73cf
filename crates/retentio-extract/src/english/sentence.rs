//! Where sentences start and end, leaving out code and quoted lines.

use std::ops::Range;

use super::token::next_span;

/// A longer run of words with no full stop is not prose, and its rest is passed over.
const MOST_WORDS: usize = 120;

/// A sentence, or a part of one that a dash or a semicolon sets off.
pub struct Sentence {
    /// Its words and inner marks.
    pub words: Vec<Range<usize>>,
    /// It ends in a question mark.
    pub asks: bool,
    /// A dash or a semicolon, and not a full stop, is before it.
    pub continues: bool,
    /// From its first word to its last mark.
    pub span: Range<usize>,
}

/// The sentences of a text, in order.
pub fn sentences(text: &str) -> impl Iterator<Item = Sentence> {
    prose_lines(text).flat_map(move |line| {
        let (mut at, mut continues) = (line.start, false);
        std::iter::from_fn(move || next_sentence(text, &mut at, line.end, &mut continues))
    })
}

fn prose_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut end, mut in_code) = (0, false);
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let is_fence = line.matches("```").count() % 2 == 1;
        in_code ^= is_fence;
        let is_prose = !(in_code || is_fence || line.trim_start().starts_with('>'));
        is_prose.then(|| end - line.len()..end)
    })
}

fn next_sentence(text: &str, at: &mut usize, end: usize, continues: &mut bool) -> Option<Sentence> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let (mut asks, mut sets_off) = (false, false);
    while let Some(span) = next_span(text, *at, end) {
        *at = span.end;
        let written = &text[span.clone()];
        if matches!(written, "." | "!" | "?" | ";" | "…" | "-" | "–" | "—" | "•" | "。") {
            if words.is_empty() {
                continue;
            }
            let rest = &text[span.start..end];
            let marks = &rest[..rest.len() - rest.trim_start_matches(['.', '!', '?']).len()];
            *at = span.end.max(span.start + marks.len());
            (asks, sets_off) = (marks.contains('?'), marks.is_empty());
            break;
        }
        if words.len() < MOST_WORDS {
            words.push(span);
        }
        if written.len() > 3 && [".\"", "?\"", "!\"", ".”", "?”", "!”"].iter().any(|close| written.ends_with(close))
        {
            break;
        }
    }
    let span = words.first()?.start..*at;
    Some(Sentence { words, asks, continues: std::mem::replace(continues, sets_off), span })
}
