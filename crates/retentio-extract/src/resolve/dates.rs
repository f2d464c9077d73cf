//! Dates as they read on another day.

use std::ops::Range;

use retentio_core::Time;
use retentio_core::when::{self, Grain, Mention};

/// Words after which a date needs no preposition of its own.
pub const OF_TIME: &[&str] =
    &["on", "in", "since", "until", "till", "by", "for", "from", "during", "of", "to", "before", "after", "due"];
/// Words after which a time phrase names no one date: "every Friday", "the Monday meeting", "Black Friday".
const OF_NO_DATE: &[&str] = &["every", "each", "a", "the", "my", "our", "black", "good", "cyber", "easter"];

/// "on 15 March 2022", "in March 2022", "25 to 26 July 2026"
pub fn spell_date(mention: &Mention, has_preposition: bool) -> String {
    let (first, last) = (mention.start.local(), mention.end.plus_seconds(-1).local());
    if is_range(mention) && !mention.relative {
        let format = if first.first_of_month().date() == last.first_of_month().date() { "%-d" } else { "%-d %B %Y" };
        return format!("{} to {}", first.strftime(format), last.strftime("%-d %B %Y"));
    }
    let (preposition, format) = match mention.grain {
        Grain::Day => ("on ", "%-d %B %Y"),
        Grain::Week => ("around ", "%-d %B %Y"),
        Grain::Month => ("in ", "%B %Y"),
        Grain::Season => ("around ", "%B %Y"),
        Grain::Year => ("in ", "%Y"),
    };
    format!("{}{}", if has_preposition { "" } else { preposition }, first.strftime(format))
}

/// Whether a date would be misread as it was said: it counts from the day of speaking, is a range of days, or is in
/// another language, which a fact's sentence has too little of to tell.
pub fn needs_spelling(mention: &Mention) -> bool {
    mention.relative || is_range(mention) || !mention.is_english
}

fn is_range(mention: &Mention) -> bool {
    mention.grain == Grain::Day && mention.end.days_since(mention.start) > 1.5
}

/// "2026-03-17", or as much of it as is known: the topic that keeps two events of a kind apart.
pub fn day_of(mention: &Mention) -> String {
    let format = match mention.grain {
        Grain::Day | Grain::Week => "%Y-%m-%d",
        Grain::Month | Grain::Season => "%Y-%m",
        Grain::Year => "%Y",
    };
    mention.start.local().strftime(format).to_string()
}

/// Whether a claim is about the past or the future, where its sentence does not say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    Back,
    Ahead,
    Either,
}

/// The dates of one sentence that are beyond doubt.
pub struct Dates<'a> {
    text: &'a str,
    /// With their spans counted in `text`.
    mentions: Vec<Mention>,
}

impl<'a> Dates<'a> {
    pub fn new(text: &'a str, sentence: Range<usize>, said_at: Time, bearing: Bearing) -> Self {
        let find = if bearing == Bearing::Ahead { when::find_ahead } else { when::find };
        let mut mentions = find(&text[sentence.clone()], said_at);
        if bearing == Bearing::Either {
            let ahead = when::find_ahead(&text[sentence.clone()], said_at);
            mentions.retain(|mention| ahead.contains(mention));
        }
        for Mention { span, .. } in &mut mentions {
            *span = sentence.start + span.start..sentence.start + span.end;
        }
        mentions.retain(|mention| !OF_NO_DATE.contains(&word_before(text, mention.span.start).as_str()));
        Self { text, mentions }
    }

    /// The first date among these bytes.
    pub fn within(&self, bytes: &Range<usize>) -> Option<&Mention> {
        self.mentions.iter().find(|mention| mention.span.start < bytes.end && bytes.start < mention.span.end)
    }

    /// The words, with each date that counts from the day of speaking spelled out, and each range of days.
    pub fn resolved(&self, bytes: Range<usize>) -> String {
        let (mut written, mut at) = (String::new(), bytes.start);
        for mention in self.mentions.iter().filter(|it| bytes.start <= it.span.start && it.span.end <= bytes.end) {
            let (said, lead) = (&self.text[mention.span.clone()], word_before(self.text, mention.span.start));
            let is_span = lead == "for" || said.to_lowercase().starts_with("past");
            if !needs_spelling(mention) || is_span {
                continue;
            }
            written += &self.text[at..mention.span.start];
            let owns = self.text[mention.span.end..].starts_with(['\'', '’']);
            let is_rough = mention.relative && (is_range(mention) || mention.grain != Grain::Day);
            written += &match is_rough {
                // The speaker's own words stay, with the date beside them.
                true if !mention.is_english => format!("{said} ({})", rough(mention)),
                false if !mention.is_english => format!("{said} ({})", spell_date(mention, true)),
                // "Next week" and "last summer" say more than the day on which they start.
                true if !owns => format!("{said} ({})", rough(mention)),
                true => said.to_owned(),
                false if lead == "in" => format!("{said} ({})", spell_date(mention, true)),
                false => spell_date(mention, owns || OF_TIME.contains(&lead.as_str())),
            };
            at = mention.span.end;
        }
        written + &self.text[at..bytes.end]
    }
}

fn rough(mention: &Mention) -> String {
    let format = match mention.grain {
        Grain::Day | Grain::Week => "from %-d %B %Y",
        Grain::Month => "%B %Y",
        Grain::Season | Grain::Year => "%Y",
    };
    mention.start.local().strftime(format).to_string()
}

/// In lower case. Empty if a mark, and not just a space, is before the byte.
pub fn word_before(text: &str, byte: usize) -> String {
    let before = text[..byte].strip_suffix(' ').unwrap_or_default();
    before[before.trim_end_matches(char::is_alphabetic).len()..].to_lowercase()
}
