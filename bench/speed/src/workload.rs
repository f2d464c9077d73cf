//! Real messages and questions, no two alike, so that no cache can answer for a model.

use std::collections::HashSet;
use std::path::Path;

use retentio::{NewEpisode, Role, Time};
use serde::Deserialize;

use crate::Result;

/// Longer ones are mostly pasted documents.
const LONGEST_MESSAGE: usize = 600;
const FEWEST_QUESTIONS: usize = 600;

#[derive(Deserialize)]
struct Conversation {
    id: String,
    messages: Vec<Message>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Message {
    session: Option<String>,
    #[serde(default)]
    role: Role,
    name: Option<String>,
    time: Time,
    content: String,
}

#[derive(Deserialize)]
struct Question {
    text: String,
}

pub struct Workload {
    messages: Vec<Message>,
    questions: Vec<String>,
}

impl Workload {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let (mut messages, mut questions, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for conversation in serde_json::Deserializer::from_str(&text).into_iter::<Conversation>() {
            let Conversation { id, messages: all, questions: asked } = conversation?;
            for mut message in all.into_iter().filter(|message| message.role == Role::User) {
                if message.content.len() < LONGEST_MESSAGE && seen.insert(message.content.clone()) {
                    message.session = message.session.map(|session| format!("{id}/{session}"));
                    messages.push(message);
                }
            }
            questions.extend(asked.into_iter().map(|it| it.text).filter(|text| seen.insert(text.clone())));
        }
        if messages.is_empty() || questions.len() < FEWEST_QUESTIONS {
            return Err(format!("{} needs users' messages, and {FEWEST_QUESTIONS} questions", path.display()).into());
        }
        fastrand::Rng::with_seed(1).shuffle(&mut questions);
        Ok(Self { messages, questions })
    }

    /// Past the last message they come round again, numbered, in new sessions.
    pub fn episode(&self, number: usize) -> NewEpisode {
        let (round, message) = (number / self.messages.len(), &self.messages[number % self.messages.len()]);
        let mut episode = NewEpisode::new(numbered(&message.content, round)).time(message.time);
        episode.session = message.session.as_deref().map(|session| numbered(session, round));
        (episode.name, episode.external_id) = (message.name.clone(), Some(number.to_string()));
        episode
    }

    pub fn episodes(&self, numbers: std::ops::Range<usize>) -> Vec<NewEpisode> {
        numbers.map(|number| self.episode(number)).collect()
    }

    pub fn question(&self, number: usize) -> String {
        numbered(&self.questions[number % self.questions.len()], number / self.questions.len())
    }
}

fn numbered(text: &str, round: usize) -> String {
    if round == 0 { text.to_owned() } else { format!("{text} {round}") }
}
