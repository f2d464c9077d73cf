//! One sentence, ready to be matched: its tokens, and the dates in it.

use std::ops::Range;

use retentio_core::when::{Grain, Mention};

use crate::Table;
use crate::english::lexicon::Tag;
use crate::english::token::{Token, join};

pub struct Line<'a> {
    pub table: &'a Table,
    pub tokens: &'a [Token],
    /// Each date, with the tokens that say it.
    pub dates: Vec<(Range<usize>, Mention)>,
    /// The turn is written without capitals, so their absence means nothing.
    pub is_uncased: bool,
}

impl<'a> Line<'a> {
    /// `mentions` have their spans counted from `offset` in the text that the tokens came from.
    pub fn new(table: &'a Table, tokens: &'a [Token], mentions: Vec<Mention>, offset: usize, is_uncased: bool) -> Self {
        let dates = mentions.into_iter().filter_map(|mention| {
            let start = tokens.iter().position(|token| token.span.end > offset + mention.span.start)?;
            let count = tokens[start..].iter().take_while(|token| token.span.start < offset + mention.span.end).count();
            let is_in_title = count == 1 && tokens[start].tag == Tag::Name;
            (count > 0 && !is_in_title).then_some((start..start + count, mention))
        });
        Self { table, tokens, dates: dates.collect(), is_uncased }
    }

    pub fn is_dated(&self, at: usize) -> bool {
        self.dates.iter().any(|(words, _)| words.contains(&at))
    }

    pub fn date_in(&self, words: &Range<usize>) -> Option<&(Range<usize>, Mention)> {
        self.dates.iter().find(|(date, _)| words.contains(&date.start))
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
            if let Some((date, mention)) =
                self.dates.iter().find(|(date, mention)| mention.relative && date.contains(&at))
            {
                let has_preposition = at > start
                    && self.tokens[at - 1].is(&[
                        "on", "in", "since", "until", "by", "for", "from", "during", "over", "of", "to", "around",
                        "about", "before", "after",
                    ]);
                return (at == date.start).then(|| spell_date(mention, has_preposition));
            }
            let word = match token.word.as_str() {
                _ if token.tag == Tag::Name => &token.shown,
                "my" | "our" => "their",
                "me" | "us" => "them",
                "i" | "we" => "they",
                "mine" | "ours" => "theirs",
                "myself" | "ourselves" => "themselves",
                "am" if token.verb.is_some() => "are",
                "actually" | "really" | "just" | "also" | "recently" | "lately" | "definitely" | "currently" => {
                    return None;
                }
                _ => &token.shown,
            };
            Some(word.to_owned())
        })
    }
}

/// "on 15 March 2022", "in March 2022"
pub fn spell_date(mention: &Mention, has_preposition: bool) -> String {
    let (preposition, format) = match mention.grain {
        Grain::Day => ("on ", "%-d %B %Y"),
        Grain::Week => ("around ", "%-d %B %Y"),
        Grain::Month => ("in ", "%B %Y"),
        Grain::Season => ("around ", "%B %Y"),
        Grain::Year => ("in ", "%Y"),
    };
    format!("{}{}", if has_preposition { "" } else { preposition }, mention.start.local().strftime(format))
}
