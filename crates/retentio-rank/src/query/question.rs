//! What a query asks for: its keywords, its dates, whose words it wants and what kind of answer.
//!
//! The cues are English. A query in another language is searched by its words, its dates and its vector.

use std::ops::Range;

use retentio_core::Time;
use retentio_core::when::{self, Grain, Mention};

use crate::index::layout::Viewer;
use crate::index::timeline::Timeline;
use crate::index::{Index, day_number};
use crate::query::main_question::main_question;
use crate::text::{self, english, keywords, stem};

const MOST_TERMS: usize = 48;
const MOST_DATES: usize = 8;
/// Of a long query, so much is read at each end.
const ASIDE_BYTES: usize = 4096;
const MOST_ASIDE_TERMS: usize = 16;
/// Whoever speaks in one turn of so many is named everywhere, and their name finds nothing.
const REGULAR_ONE_IN: usize = 10;
const REGULAR_LEAST_TURNS: usize = 4;

pub struct Question {
    pub terms: Vec<String>,
    /// The rarest terms of the rest of a long query.
    pub aside_terms: Vec<String>,
    /// Terms, each with a stem that its word has in another of the entity's languages.
    pub other_stems: Vec<(String, u32)>,
    /// Those of `terms` that are meant exactly as written.
    pub identifiers: Vec<String>,
    pub days: Vec<Range<f32>>,
    /// It has nothing to go by but its dates, as in "What did we talk about yesterday?"
    pub is_only_dated: bool,
    /// The speakers whom it names, in order.
    pub speakers: Vec<u32>,
    pub asks: Asks,
}

/// The kind of answer that is wanted.
pub struct Asks {
    pub when: bool,
    pub number: bool,
    pub name: bool,
    pub assistant: bool,
}

struct Named {
    speaker: u32,
    /// Which word of the query names them first.
    place: usize,
    is_regular: bool,
}

impl Question {
    pub fn new(query: &str, now: Time, timeline: &Timeline<'_>) -> Self {
        let text = main_question(query);
        let words = text::words(text);
        let named = named(&words, timeline);
        let mentions = when::find(text, now);
        let is_name = |word: &String| is_regular_name(word, &named, timeline.index);
        let date_words: Vec<String> =
            mentions.iter().flat_map(|found| text::words(&text[found.span.clone()])).collect();
        // A query that is nothing but a date, a name or stop words is searched by those.
        let passes: [&dyn Fn(&String) -> bool; 4] = [
            &|word| !english::is_stop_word(word) && !is_name(word) && !date_words.contains(word),
            &|word| !english::is_stop_word(word) && !is_name(word),
            &|word| !english::is_stop_word(word),
            &|_| true,
        ];
        let is_kept = passes.into_iter().find(|pass| words.iter().any(pass)).unwrap_or(&|_| true);
        let mut terms: Vec<String> = words.iter().filter(|word| is_kept(word)).map(|word| stem(word).into()).collect();
        terms.sort_unstable();
        terms.dedup();
        let terms = rarest(terms, MOST_TERMS, timeline);
        let is_terse = text.split_whitespace().count() <= 3;
        Self {
            aside_terms: if text.len() < query.trim().len() { aside(query, &terms, timeline) } else { Vec::new() },
            other_stems: timeline.index.vocabulary.other_stems(text),
            identifiers: terms.iter().filter(|term| is_identifier(term, is_terse)).cloned().collect(),
            terms,
            is_only_dated: words
                .iter()
                .all(|word| english::is_vague(word) || is_name(word) || date_words.contains(word)),
            days: days(text, &mentions, now),
            speakers: named.iter().map(|named| named.speaker).collect(),
            asks: Asks::of(&words),
        }
    }
}

impl Index {
    /// What to embed for a query: its question, without the names of regular speakers, which would match everything
    /// that they ever said.
    pub fn text_to_embed(&self, query: &str, viewer: Option<Viewer<'_>>) -> String {
        let text = main_question(query);
        let words = text::words(text);
        if !self.speakers.iter().flatten().any(|part| words.contains(part)) {
            return text.to_owned();
        }
        let named = named(&words, &Timeline::new(self, viewer));
        let is_name =
            |written: &&str| matches!(&text::words(written)[..], [word] if is_regular_name(word, &named, self));
        let closing = |name: &str| name[name.trim_end_matches(['?', '.', ',', '!']).len()..].to_owned();
        let kept =
            text.split_whitespace().map(|written| if is_name(&written) { closing(written) } else { written.into() });
        let rest = kept.filter(|written| !written.is_empty()).collect::<Vec<_>>().join(" ");
        if keywords(&rest).is_empty() { text.to_owned() } else { rest }
    }
}

fn named(words: &[String], timeline: &Timeline<'_>) -> Vec<Named> {
    let place_of =
        |name: &Vec<String>| words.iter().position(|word| name.contains(word) && !english::is_stop_word(word));
    let places: Vec<Option<usize>> = timeline.index.speakers.iter().map(place_of).collect();
    if places.iter().all(Option::is_none) {
        return Vec::new();
    }
    let turns = &timeline.turns_spoken;
    let least = REGULAR_LEAST_TURNS.max(timeline.len() / REGULAR_ONE_IN);
    let heard = (0..places.len()).filter(|&speaker| turns[speaker] > 0);
    let describe = |speaker: usize| {
        Some(Named { speaker: speaker as u32, place: places[speaker]?, is_regular: turns[speaker] >= least })
    };
    let mut named: Vec<Named> = heard.filter_map(describe).collect();
    named.sort_by_key(|named| named.place);
    named
}

fn is_regular_name(word: &String, named: &[Named], index: &Index) -> bool {
    named.iter().any(|named| named.is_regular && index.speakers[named.speaker as usize].contains(word))
}

/// A code such as `tk-1042` or `c++`. A plain compound counts only when it is about all that was typed.
fn is_identifier(term: &str, is_terse: bool) -> bool {
    let digits = term.bytes().filter(u8::is_ascii_digit).count();
    let is_code = term.starts_with(char::is_alphabetic) && (digits > 0 || term.contains(['+', '#', '_', '@']));
    is_code || digits >= 5 || (is_terse && term.contains(['-', '.', '/']))
}

/// At most `most` of the terms: if some must go, those that are commonest or unknown.
fn rarest(mut terms: Vec<String>, most: usize, timeline: &Timeline<'_>) -> Vec<String> {
    if terms.len() > most {
        terms.sort_by_cached_key(|term| {
            let postings = timeline.index.vocabulary.postings(term).iter();
            let holders =
                postings.filter_map(|posting| timeline.position_of_passage(posting.passage)).take(256).count();
            holders.wrapping_sub(1)
        });
        terms.truncate(most);
    }
    terms
}

fn aside(query: &str, asked: &[String], timeline: &Timeline<'_>) -> Vec<String> {
    let mut terms = keywords(&query[..query.floor_char_boundary(ASIDE_BYTES)]);
    terms.extend(keywords(&query[query.ceil_char_boundary(query.len().saturating_sub(ASIDE_BYTES))..]));
    terms.sort_unstable();
    terms.dedup();
    terms.retain(|term| !asked.contains(term));
    rarest(terms, MOST_ASIDE_TERMS, timeline)
}

fn days(text: &str, mentions: &[Mention], now: Time) -> Vec<Range<f32>> {
    let mut days: Vec<Range<f32>> = Vec::new();
    let mut range_opened_at = None;
    // "What shall I cook next week?" does not ask about next week's messages.
    for mention in mentions.iter().filter(|mention| !mention.relative || mention.start <= now).take(MOST_DATES) {
        let slack = match mention.grain {
            _ if !mention.relative => 0.0,
            Grain::Day => 0.0,
            Grain::Week => 2.0,
            Grain::Month | Grain::Season | Grain::Year => 4.0,
        };
        let (start, end) = (day_number(mention.start.micros()) - slack, day_number(mention.end.micros()) + slack);
        let link = range_opened_at.map(|at| text[at..mention.span.start].trim());
        match (days.last_mut(), link) {
            (Some(last), Some("and" | "to" | "until" | "-")) if last.start < end => last.end = end,
            _ => days.push(start..end),
        }
        let lead = text[..mention.span.start].split_whitespace().next_back().unwrap_or_default().to_lowercase();
        range_opened_at = matches!(&*lead, "between" | "from").then_some(mention.span.end);
    }
    days
}

impl Asks {
    fn of(words: &[String]) -> Self {
        let among = |word: &String, list: &str| list.split(' ').any(|listed| listed == word);
        let has = |list: &str| words.iter().any(|word| among(word, list));
        let pair = |first: &str, reach: usize, second: &str| {
            let starts = (0..words.len()).filter(|&at| among(&words[at], first));
            starts.flat_map(|at| words[at + 1..].iter().take(reach)).any(|word| among(word, second))
        };
        Self {
            when: pair("when", 1, "did was is were will has have does do")
                || pair("how", 1, "long")
                || pair("what which", 1, "year month day date")
                || pair("many", 1, "days weeks months years"),
            number: pair("how", 1, "many much long old often"),
            name: has("where who which name names called"),
            assistant: has("assistant bot chatbot agent")
                || pair("you", 2, "said told mentioned suggested recommended provided gave wrote listed explained")
                || pair("did", 1, "you")
                || pair("your", 2, "advice answer suggestion suggestions recommendation recommendations")
                || pair("remind", 1, "me")
                || pair("previous last earlier", 1, "chat conversation discussion"),
        }
    }
}
