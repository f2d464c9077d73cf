//! The file of labelled questions.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use retentio::blocking::Entity;
use retentio::{Error, NewEpisode, Remember, Result, Role, Time, Wait};
use retentio_core::{json, limits};
use serde::Deserialize;
use serde_json::Value;

use super::score::complete;

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    messages: Vec<Message>,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    content: String,
    #[serde(default)]
    role: Role,
    name: Option<String>,
    session: Option<String>,
    time: Option<Time>,
}

#[derive(Deserialize)]
pub struct Question {
    pub text: String,
    #[serde(default)]
    answer: Value,
    pub kind: Option<String>,
    pub asked_at: Option<Time>,
    #[serde(default)]
    pub evidence: Vec<String>,
}

impl Question {
    pub fn answer(&self) -> Option<String> {
        match &self.answer {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }
}

impl Case {
    /// Stores the history, and returns the episode of each message, by id.
    pub fn store(&self, entity: &Entity) -> Result<HashMap<String, String>> {
        let mut ids = HashMap::new();
        for messages in self.messages.chunks(limits::BATCH) {
            let episodes = messages.iter().map(|message| {
                let mut episode = NewEpisode::new(&message.content).role(message.role).external_id(&message.id);
                (episode.name, episode.session, episode.time) =
                    (message.name.clone(), message.session.clone(), message.time);
                episode
            });
            let stored = entity.remember(Remember::new(episodes).wait(Wait::Consolidated).deadline_ms(0))?;
            complete(&stored.degraded)?;
            ids.extend(stored.episodes.into_iter().filter_map(|receipt| receipt.external_id.zip(receipt.id)));
        }
        Ok(ids)
    }

    fn validate(self) -> Result<Self> {
        let mut evidence = self.questions.iter().flat_map(|question| &question.evidence);
        match evidence.find(|id| self.messages.iter().all(|message| message.id != **id)) {
            Some(id) => Err(Error::invalid("evidence", format_args!("no message has the id {id:?}"))),
            None => Ok(self),
        }
    }
}

pub fn read(path: &Path, limit: Option<usize>) -> Result<Vec<Case>> {
    let unreadable = |error| Error::invalid(&path.display().to_string(), error);
    let input: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let lines = BufReader::new(input)
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    let case = |(line, number): (std::io::Result<String>, usize)| {
        let case =
            json::parse(line.map_err(unreadable)?.trim_start_matches('\u{feff}').as_bytes()).and_then(Case::validate);
        case.map_err(|error| error.within(format_args!("line {number}")))
    };
    lines.take(limit.unwrap_or(usize::MAX)).map(case).collect()
}
