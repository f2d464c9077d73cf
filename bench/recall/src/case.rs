//! Labelled conversations.

use std::path::Path;

use retentio_core::{Role, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;

/// Whole conversations are left out of a fit, one in so many at a time.
pub const FOLDS: usize = 5;

pub struct Set {
    pub name: String,
    pub cases: Vec<Case>,
    /// How much it counts in a fit, beside 1 for a set as it was read.
    pub share: f32,
    pub has_vectors: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    pub messages: Vec<Message>,
    pub questions: Vec<Question>,
    /// The same for everything that is made from one conversation.
    #[serde(skip)]
    pub fold: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Message {
    pub id: String,
    pub session: Option<String>,
    #[serde(default)]
    pub role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub time: Time,
    pub content: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    #[serde(default)]
    pub answer: Value,
    #[serde(default)]
    pub kind: String,
    pub asked_at: Time,
    /// The ids of the messages that answer it. None, if the conversation does not.
    pub evidence: Vec<String>,
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()).into())
}

impl Case {
    /// The speakers' names, in the order in which they first speak.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self.messages.iter().filter_map(|message| message.name.as_deref()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
