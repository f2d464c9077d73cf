//! What one call shows the model. It is a JSON document, so no text can pass for a turn or an instruction.
//!
//! Some servers cut a long prompt without a word, so a long reading is spread over several calls.

use retentio_core::ports::Reading;
use retentio_core::{Episode, Fact, Role};
use serde_json::{Value, json};

use crate::resolve::speaker;

const PAGE_BYTES: usize = 8000;
/// How much is shown of a turn that is only context. It is the end, where a question would be.
const CONTEXT_BYTES: usize = 600;
const TOOL_BYTES: usize = 4000;
/// Shorter turns are their own summary.
const SUMMARISED_BYTES: usize = 400;
const EARLIER_TURNS: usize = 6;
const KNOWN_FACTS: usize = 30;
const FACT_BYTES: usize = 300;

/// An episode, or the part of it that is shown.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub episode: &'a Episode,
    pub text: &'a str,
}

impl Shown<'_> {
    pub fn yields_facts(&self) -> bool {
        !matches!(self.episode.role, Role::Assistant | Role::System)
    }

    /// What sentences call the speaker.
    pub fn speaker_name(&self) -> &str {
        speaker::label(self.episode)
    }

    fn as_context(self) -> Self {
        let start = self.text.ceil_char_boundary(self.text.len().saturating_sub(CONTEXT_BYTES));
        Self { text: &self.text[start..], ..self }
    }
}

pub struct Page<'a> {
    pub reading: Reading<'a>,
    pub earlier: Vec<Shown<'a>>,
    pub turns: Vec<Shown<'a>>,
    pub facts: &'a [Fact],
}

/// The calls that a reading needs: usually one, and none if no turn could yield a fact.
pub fn split<'a>(reading: &Reading<'a>) -> Vec<Page<'a>> {
    let agent = reading.turns.first().and_then(Episode::private_to);
    let whole = |episode: &'a Episode| {
        (!episode.quarantined && episode.is_visible_to(agent)).then_some(Shown { episode, text: &episode.content })
    };
    let mut shown: Vec<Shown<'a>> = reading.earlier.iter().filter_map(whole).collect();
    let mut start = shown.len();
    shown.extend(reading.turns.iter().filter_map(whole).flat_map(pieces));

    let mut pages = Vec::new();
    while start < shown.len() {
        let mut bytes = 0;
        let fitting = shown[start..].iter().take_while(|turn| {
            bytes += turn.text.len();
            bytes <= PAGE_BYTES
        });
        let turns: Vec<Shown<'a>> = fitting.copied().collect();
        let earlier = shown[start.saturating_sub(EARLIER_TURNS)..start].iter().map(|turn| turn.as_context()).collect();
        start += turns.len();
        if turns.iter().any(Shown::yields_facts) {
            let facts = &reading.facts[..reading.facts.len().min(KNOWN_FACTS)];
            pages.push(Page { reading: *reading, earlier, turns, facts });
        }
    }
    pages
}

/// What is shown of a new turn, in pieces that each fit a page. Only people's words and notes are read to the end.
fn pieces(turn: Shown<'_>) -> Vec<Shown<'_>> {
    let mut rest = match turn.episode.role {
        Role::Assistant | Role::System => turn.as_context().text,
        Role::Tool => &turn.text[..turn.text.floor_char_boundary(TOOL_BYTES)],
        _ => turn.text,
    };
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let mut end = rest.floor_char_boundary(PAGE_BYTES);
        if end < rest.len() {
            let last_stop = rest[..end].rfind(['\n', '.', '!', '?']).filter(|&stop| stop > PAGE_BYTES / 2);
            end = last_stop.map_or(end, |stop| stop + 1);
        }
        pieces.push(Shown { text: &rest[..end], ..turn });
        rest = &rest[end..];
    }
    pieces
}

impl<'a> Page<'a> {
    pub fn document(&self) -> Value {
        let fact = |(number, fact): (usize, &Fact)| {
            let text = &fact.text[..fact.text.floor_char_boundary(FACT_BYTES)];
            json!({"number": number, "subject": fact.subject, "predicate": fact.predicate, "topic": fact.topic, "text": text})
        };
        let numbered = |(number, turn): (usize, &Shown<'a>)| {
            let mut described = self.describe(turn);
            described["turn"] = number.into();
            described
        };
        json!({
            "entity": self.reading.entity,
            "entity_type": self.reading.entity_type.unwrap_or("person"),
            "known_facts": (1..).zip(self.facts).map(fact).collect::<Value>(),
            "earlier_turns": self.earlier.iter().map(|turn| self.describe(turn)).collect::<Value>(),
            "new_turns": (1..).zip(&self.turns).map(numbered).collect::<Value>(),
        })
    }

    fn describe(&self, turn: &Shown<'a>) -> Value {
        let Episode { role, time, .. } = turn.episode;
        let mut described = json!({"role": role, "date": time.local().strftime("%A %F").to_string()});
        if *role == Role::User {
            described["speaker"] = turn.speaker_name().into();
        }
        described["text"] = turn.text.into();
        described
    }

    /// The subject of what a turn says in the first person.
    pub fn speaker(&self, turn: &Shown<'a>) -> &'a str {
        speaker::subject(&self.reading, turn.episode)
    }

    pub fn is_group(&self) -> bool {
        speaker::is_group(&self.reading)
    }

    pub fn is_entity(&self, written: &str) -> bool {
        speaker::is_entity(&self.reading, written)
    }

    pub fn wants_summary(&self) -> bool {
        self.turns.iter().map(|turn| turn.text.len()).sum::<usize>() >= SUMMARISED_BYTES
    }

    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Shown<'a>> {
        self.earlier.iter().chain(&self.turns)
    }

    /// Every episode but `source` that the model saw, itself or through a fact.
    pub fn read(&self, source: &str) -> Vec<String> {
        let turns = self.shown().map(|turn| &turn.episode.id);
        let sources = self.facts.iter().flat_map(|fact| &fact.sources);
        let mut ids: Vec<String> = turns.chain(sources).filter(|id| *id != source).cloned().collect();
        ids.sort();
        ids.dedup();
        ids
    }
}
