//! The extractor that needs no key and no network.
//!
//! The reader, a small model, says what each turn holds. The patterns add users' own predicates, and give tidy
//! statements their usual form. `reader/agreement.rs` settles which of the two is believed.

use std::sync::Arc;

use retentio_core::marks::{Reader, Shown};
use retentio_core::ports::{Conduct, Extraction, Extractor, Reading};
use retentio_core::{Episode, Result, Role};

use super::reader::{Projects, QUESTION_MARKS, Scene, edges};
use super::{patterns, promises, summary};
use crate::Table;
use crate::english::language::is_foreign;
use crate::resolve::voice::own_words;

/// A longer turn has too many people in it for a later pronoun to be safe.
const LONGEST_FOLLOWED: usize = 600;
/// Opening words that may mean something from the speaker's turn before, and that may mend it.
const LOOKING_BACK: [&str; 7] = ["he", "she", "it", "his", "her", "project", "app"];
const CORRECTING: [&str; 7] = ["sorry", "wait", "oops", "correction", "meant", "mean", "typo"];

/// Finds facts in text of the languages that its reader knows.
#[derive(Clone)]
pub struct LocalExtractor {
    table: Table,
    reader: Arc<dyn Reader>,
}

/// A turn to read, and the earlier ones that it may lean on. Each holds only its writer's own words.
pub(super) struct Exchange {
    pub turn: Episode,
    /// The same speaker's last turn, if this one opens with a word that looks back.
    pub followed: Option<Episode>,
    /// The turn before, if it is someone else's and asks something.
    pub asked: Option<Episode>,
    /// The patterns, and all that goes by a word's part of speech, are for English alone.
    pub is_english: bool,
}

impl LocalExtractor {
    /// An extractor for the predicates of this table.
    pub fn new(table: Table, reader: Arc<dyn Reader>) -> Self {
        Self { table, reader }
    }
}

impl Exchange {
    fn new(turn: &Episode, before: &[&Episode]) -> Self {
        let is_same_speaker =
            |other: &Episode| (other.role, &other.name, &other.speaker_id) == (turn.role, &turn.name, &turn.speaker_id);
        let is_usable = |other: &&&Episode| !other.quarantined && other.is_visible_to(turn.private_to());
        let followed = before.iter().rev().take(2).find(|other| is_same_speaker(other)).filter(is_usable);
        let asked = before.last().filter(is_usable).filter(|other| {
            let may_ask = matches!(other.role, Role::Assistant | Role::User) && !is_same_speaker(other);
            turn.role == Role::User && may_ask && other.content.contains(QUESTION_MARKS)
        });
        let opens_with =
            |words: &[&str], first| opening(&turn.content).take(first).any(|it| words.contains(&it.as_str()));
        let looks_back = opens_with(&LOOKING_BACK, 4) || asked.is_none() && opens_with(&CORRECTING, 2);
        let followed =
            followed.filter(|own| own.content.len() <= LONGEST_FOLLOWED && looks_back && turn.role != Role::Assistant);
        let own = |episode: &Episode| {
            let mut own = episode.clone();
            own.content = own_words(&episode.content);
            own
        };
        let mut turn = own(turn);
        if turn.role == Role::Assistant {
            turn.content = promises::undertakings(&turn.content);
        }
        Self {
            is_english: !is_foreign(&turn.content),
            turn,
            followed: followed.copied().map(own),
            asked: asked.copied().map(own),
        }
    }

    /// The one earlier turn that the reader is shown.
    pub fn before(&self) -> Option<&Episode> {
        self.followed.as_ref().or(self.asked.as_ref())
    }

    pub fn shown(&self) -> Shown<'_> {
        let before = match (&self.followed, &self.asked) {
            (Some(followed), _) => &followed.content,
            (None, Some(asked)) => asked.content.trim_end_matches(|last| !QUESTION_MARKS.contains(&last)),
            (None, None) => "",
        };
        Shown { role: self.turn.role, before, text: &self.turn.content }
    }
}

fn opening(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

impl Extractor for LocalExtractor {
    fn name(&self) -> &str {
        "local"
    }

    fn conduct(&self) -> Conduct {
        Conduct::OF_LOCAL_READING
    }

    fn warm_up(&self) -> Result<()> {
        self.reader.warm_up()
    }

    fn extract(&self, reading: &Reading<'_>) -> Result<Extraction> {
        let mut extraction = Extraction { summary: summary::summarise(reading.turns), ..Extraction::default() };
        let session: Vec<&Episode> = reading.earlier.iter().chain(reading.turns).collect();
        let mut exchanges = Vec::new();
        for (index, turn) in session.iter().enumerate().skip(reading.earlier.len()) {
            if turn.quarantined || turn.role == Role::System {
                continue;
            }
            let exchange = Exchange::new(turn, &session[..index]);
            if !exchange.is_english && !self.reader.is_multilingual() {
                extraction.unsupported_language += usize::from(turn.role != Role::Assistant);
            } else if !exchange.turn.content.is_empty() {
                exchanges.push(exchange);
            }
        }
        let marked = self.reader.read(&exchanges.iter().map(Exchange::shown).collect::<Vec<_>>())?;
        let mut projects = Projects::known_from(reading.facts);
        for (exchange, marked) in exchanges.iter().zip(marked) {
            let marked = if self.reader.is_multilingual() { edges::trimmed(&exchange.shown(), marked) } else { marked };
            let scene = Scene::new(&self.table, reading, exchange, marked, &projects);
            let findings = match exchange.turn.role {
                Role::Assistant => scene.promises(),
                _ if !exchange.is_english => scene.findings(patterns::Parsed::default()),
                _ => scene.findings(patterns::read(&self.table, reading, exchange)),
            };
            projects.add(&findings);
            extraction.findings.extend(findings);
        }
        Ok(extraction)
    }
}
