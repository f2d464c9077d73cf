//! One sentence, ready to be matched: its tokens, and the dates in it.

use std::ops::Range;

use retentio_core::when::{Grain, Mention};

use crate::Table;
use crate::english::lexicon::Tag;
use crate::english::token::{Token, Tokens, join};
use crate::resolve::dates::{OF_TIME, needs_spelling, spell_date};

/// In bytes.
const LONGEST_REMARK: usize = 140;

pub struct Line<'a> {
    pub table: &'a Table,
    pub tokens: &'a [Token],
    /// Each date, with the tokens that say it.
    pub dates: Vec<(Range<usize>, Mention)>,
    pub style: Style,
}

/// How a turn is written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// It has no capitals, so their absence means nothing.
    pub is_uncased: bool,
    /// It is a short remark, and not a request with its background.
    pub is_short: bool,
}

impl Style {
    pub fn of(turn: &str) -> Self {
        Self { is_uncased: !turn.contains(char::is_uppercase), is_short: turn.len() <= LONGEST_REMARK }
    }
}

impl<'a> Line<'a> {
    /// `mentions` have their spans counted from `offset` in the text that the tokens came from.
    pub fn new(table: &'a Table, tokens: &'a [Token], mentions: Vec<Mention>, offset: usize, style: Style) -> Self {
        let dates = mentions.into_iter().filter_map(|mention| {
            let start = tokens.iter().position(|token| token.span.end > offset + mention.span.start)?;
            let count = tokens[start..].iter().take_while(|token| token.span.start < offset + mention.span.end).count();
            // In "the Thursday service" and "every Thursday" the day does not say when.
            let modifies = tokens.tag_is(tokens.skip(start + count, &[Tag::Time]), &[Tag::Noun, Tag::Genitive])
                && tokens.tag_is(start.wrapping_sub(1), &[Tag::Name, Tag::Determiner, Tag::Possessive]);
            let recurs =
                tokens.get(start + count).is_some_and(|next| next.tag == Tag::Time && next.word.ends_with('s'));
            let owns = tokens[start..start + count].iter().any(|token| token.tag == Tag::Genitive);
            let is_feast =
                start > 0 && ["Black", "Good", "Cyber", "Easter", "Palm", "Ash"].contains(&&*tokens[start - 1].shown);
            let is_no_date = is_feast || owns || recurs || modifies || count == 1 && tokens[start].tag == Tag::Name;
            (count > 0 && !is_no_date && !tokens.word_is(start.wrapping_sub(1), &["every", "each", "a"]))
                .then_some((start..start + count, mention))
        });
        Self { table, tokens, dates: dates.collect(), style }
    }

    pub fn is_dated(&self, at: usize) -> bool {
        self.dates.iter().any(|(words, _)| words.contains(&at))
    }

    pub fn date_in(&self, words: &Range<usize>) -> Option<&(Range<usize>, Mention)> {
        // A date after ", which" belongs to something else.
        let aside = words
            .clone()
            .skip(2)
            .find(|&at| self.tokens.word_is(at, &["which"]) && self.tokens.word_is(at + 1, &["i", "we"]));
        self.dates.iter().find(|(date, _)| (words.start..aside.unwrap_or(words.end)).contains(&date.start))
    }

    /// The words in lower case.
    pub fn lower(&self, words: Range<usize>) -> String {
        join(&self.tokens[words], |_, token| Some(token.word.clone()))
    }

    /// The words as they read when someone else says them, on another day.
    pub fn retold(&self, words: Range<usize>) -> String {
        let start = words.start;
        join(&self.tokens[words], |index, token| {
            let at = start + index;
            let is_span = |date: &Range<usize>| {
                self.tokens[date.start.saturating_sub(1)..date.end].iter().any(|token| token.is(&["past", "for"]))
            };
            let fixed = |at: usize| {
                self.dates
                    .iter()
                    .find(|(date, mention)| needs_spelling(mention) && date.contains(&at) && !is_span(date))
            };
            // "In two weeks" becomes a day, which takes another preposition.
            let is_within = |at: usize| {
                self.tokens[at].is(&["in"]) && fixed(at + 1).is_some_and(|(_, mention)| mention.grain <= Grain::Week)
            };
            if let Some((date, mention)) = fixed(at) {
                let has_preposition = at > start && self.tokens[at - 1].is(OF_TIME) && !is_within(at - 1);
                let is_first = at == date.start && (at == start || !self.is_dated(at - 1));
                return is_first.then(|| spell_date(mention, has_preposition));
            }
            let word = match token.word.as_str() {
                _ if token.tag == Tag::Name => &token.shown,
                "my" | "our" => "their",
                "me" | "us" => "them",
                "i" | "we" => "they",
                "mine" | "ours" => "theirs",
                "myself" | "ourselves" => "themselves",
                "am" if token.verb.is_some() => "are",
                "in" if is_within(at) => return None,
                "about" | "around" | "like" if fixed(at + 1).is_some() => return None,
                "actually" | "really" | "just" | "also" | "recently" | "lately" | "definitely" | "currently" => {
                    return None;
                }
                _ => &token.shown,
            };
            Some(word.to_owned())
        })
    }
}
