//! The extractor that needs no model: a small grammar of English finds clauses, and a table says what they mean.
//!
//! Precision comes first. A clause yields a claim only if it is asserted, its subject is known, and a pattern fits it.
//! So it misses what is implied ("another long day at the mill"), irony, and wordings that the table lacks.

mod answer;
mod cast;
mod claim;
mod line;
mod matcher;
mod noun;
mod rewrite;
mod rule;
mod slot;
mod turn;
mod wording;

use retentio_core::ports::{Extraction, Extractor, Finding, Reading};
use retentio_core::{Episode, Result, Role};

use crate::english::language::is_foreign;
use crate::{Table, summary};
use turn::TurnReader;

/// A longer turn has too many people in it for a later pronoun to be safe.
const LONGEST_FOLLOWED: usize = 600;

/// Finds facts in English text by grammar and patterns, with no model and no network.
#[derive(Debug, Clone)]
pub struct LocalExtractor {
    table: Table,
}

impl LocalExtractor {
    /// An extractor for the predicates of this table.
    pub fn new(table: Table) -> Self {
        Self { table }
    }

    fn read<'a>(&'a self, reading: &'a Reading<'a>, turn: &'a Episode, before: &[&'a Episode]) -> Vec<Finding> {
        let mut reader = TurnReader::new(&self.table, reading, turn);
        let is_same_speaker =
            |other: &Episode| (other.role, &other.name, &other.speaker_id) == (turn.role, &turn.name, &turn.speaker_id);
        let is_usable = |other: &&&Episode| !other.quarantined && other.is_visible_to(turn.private_to());
        let own_last = before.iter().rev().take(2).find(|other| is_same_speaker(other)).filter(is_usable);
        if let Some(earlier) =
            own_last.filter(|earlier| earlier.content.len() <= LONGEST_FOLLOWED && looks_back(&turn.content))
        {
            let mut earlier_reader = TurnReader::new(&self.table, reading, earlier);
            earlier_reader.read();
            reader.cast.follow(earlier_reader.cast, &earlier.id);
        }
        let asked = before
            .last()
            .filter(is_usable)
            .filter(|asked| matches!(asked.role, Role::Assistant | Role::User) && !is_same_speaker(asked));
        if let Some(asked) = asked.filter(|_| turn.role == Role::User) {
            reader.read_as_answer(asked);
        }
        reader.read();
        reader.findings
    }
}

/// Whether the text opens with words that may mean something from the turn before.
fn looks_back(text: &str) -> bool {
    let opening = text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()).take(4);
    opening
        .map(str::to_lowercase)
        .any(|word| matches!(word.as_str(), "he" | "she" | "it" | "his" | "her" | "project" | "app"))
}

impl Extractor for LocalExtractor {
    fn name(&self) -> &str {
        "local"
    }

    fn reads_facts(&self) -> bool {
        false
    }

    fn extract(&self, reading: &Reading<'_>) -> Result<Extraction> {
        let mut extraction = Extraction { summary: summary::summarise(reading.turns), ..Extraction::default() };
        let session: Vec<&Episode> = reading.earlier.iter().chain(reading.turns).collect();
        for (index, turn) in session.iter().enumerate().skip(reading.earlier.len()) {
            if turn.quarantined || !matches!(turn.role, Role::User | Role::Note | Role::Tool) {
                continue;
            }
            if is_foreign(&turn.content) {
                extraction.unsupported_language += 1;
                continue;
            }
            extraction.findings.extend(self.read(reading, turn, &session[..index]));
        }
        Ok(extraction)
    }
}
