//! One event of a client, in terms that all four share.

use std::path::{Path, PathBuf};

use retentio_core::deed::Deed;
use retentio_core::{limits, private};
use retentio_import::agents::typed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Client, tools};

/// Who can send a prompt that is the person's own.
const PEOPLE: [&str; 2] = ["user", "sdk"];

#[derive(Clone)]
pub struct Event {
    name: String,
    pub session: String,
    pub folder: PathBuf,
    pub happenings: Vec<Happening>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Happening {
    Start(Start),
    /// The conversation is about to be summarised, and the client has no event for when it has been.
    Compacting,
    Prompt(String),
    Answer(String),
    Deed(Deed),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    New,
    Resumed,
    Compacted,
}

impl Event {
    /// An event of a kind that is not known has no happenings.
    pub fn read(client: Client, given: &Value) -> Self {
        let text = |keys: &[&str]| keys.iter().find_map(|&key| given[key].as_str().filter(|text| !text.is_empty()));
        let name = text(&["hook_event_name"]).unwrap_or_default();
        let root = given["workspace_roots"][0].as_str().or(text(&["cwd"]));
        let folder = std::path::absolute(root.unwrap_or(".")).unwrap_or_default();
        let transcript = text(&["transcript_path"]).map(Path::new);
        let is_subagents = text(&["agent_id"]).is_some();
        let happening = match name {
            // Cursor also runs Claude Code's hooks, and has its own.
            _ if client != Client::Cursor && given.get("cursor_version").is_some() => None,
            _ if is_subagents => None,
            "SessionStart" | "sessionStart" => Some(Happening::Start(match text(&["source"]) {
                Some("compact") => Start::Compacted,
                Some("resume") => Start::Resumed,
                _ => Start::New,
            })),
            // Gemini CLI sends an automatic one whenever it checks, so at every turn.
            "PreCompress" if given["trigger"] == "manual" => Some(Happening::Compacting),
            "preCompact" => Some(Happening::Compacting),
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => text(&["prompt"])
                .filter(|_| text(&["source"]).is_none_or(|source| PEOPLE.contains(&source)))
                .and_then(|prompt| storable(typed(prompt)))
                .map(Happening::Prompt),
            "Stop" | "AfterAgent" | "afterAgentResponse" => {
                text(&["last_assistant_message", "prompt_response", "text"])
                    .map(str::to_owned)
                    .or_else(|| tools::last_answer(transcript.filter(|_| client == Client::ClaudeCode)?))
                    .filter(|answer| answer != "[no response text]")
                    .and_then(storable)
                    .map(Happening::Answer)
            }
            _ => None,
        };
        let deeds = tools::deeds(client, name, given, &folder, transcript).into_iter().map(Happening::Deed);
        let session = text(&["conversation_id", "session_id"]).unwrap_or(client.name());
        let session = session[..session.floor_char_boundary(limits::NAME_BYTES)].to_owned();
        Self { name: name.to_owned(), session, happenings: happening.into_iter().chain(deeds).collect(), folder }
    }

    /// What the client takes from a hook: text for the model, and a warning for the person.
    pub fn reply(&self, client: Client, context: &str, warning: Option<String>) -> Option<Value> {
        let mut reply = json!({});
        match client {
            _ if context.is_empty() => {}
            Client::Cursor if self.name == "sessionStart" => reply["additional_context"] = context.into(),
            Client::Cursor => reply = json!({ "continue": true, "additional_context": context }),
            _ => reply["hookSpecificOutput"] = json!({ "hookEventName": self.name, "additionalContext": context }),
        }
        if let Some(warning) = warning.filter(|_| client != Client::Cursor) {
            reply["systemMessage"] = format!("Retentio: {warning}").into();
        }
        (reply != json!({})).then_some(reply)
    }
}

/// What is private must not reach even the inbox.
fn storable(mut text: String) -> Option<String> {
    private::strip(&mut text);
    text.truncate(text.floor_char_boundary(limits::CONTENT_BYTES));
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
