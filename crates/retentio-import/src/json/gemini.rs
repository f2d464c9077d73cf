//! Gemini CLI's chats: one object with its `messages`, or lines in which a message is written again whenever it changes.
//! Its `logs.json`, of prompts alone, is read too.

use retentio::{NewEpisode, Result, Role};
use serde_json::Value;

use super::{NOT_TURNS, text_at};
use crate::agents::typed;
use crate::dates;
use crate::loader::Loader;

pub(super) fn recognises(record: &Value) -> bool {
    let has = |record: &Value, keys: &[&str]| keys.iter().all(|&key| record.get(key).is_some());
    let is_message = |it: &Value| {
        let is_bare =
            it["type"] == "user" && !["role", "sessionId", "message"].iter().any(|&key| it.get(key).is_some());
        it["type"] == "gemini" || is_bare && has(it, &["id", "timestamp"]) && it["content"][0]["text"].is_string()
    };
    has(record, &["sessionId", "projectHash"])
        || has(record, &["sessionId", "messageId"]) && record["message"].is_string()
        || is_message(record)
        || record["messages"].as_array().is_some_and(|all| all.iter().any(is_message))
}

#[derive(Default)]
pub(super) struct Reader {
    session: Option<String>,
    is_of_subagent: bool,
    last_prompt: Option<String>,
    /// The pieces of the answer so far, each with its place. The hook is given them as one.
    answer: Vec<(String, NewEpisode)>,
}

impl Reader {
    pub fn read(&mut self, record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        if let Some(session) = text_at(record, &["sessionId"]) {
            self.flush(loader)?;
            (self.session, self.is_of_subagent) = (Some(session), record["kind"] == "subagent");
        }
        match record["messages"].as_array() {
            Some(all) => {
                (1..).zip(all).try_for_each(|(at, it)| self.message(it, &format!("{place}, message {at}"), loader))
            }
            None => self.message(record, place, loader),
        }
    }

    fn message(&mut self, message: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        let content =
            ["displayContent", "content", "message"].map(|key| &message[key]).into_iter().find(|it| !it.is_null());
        let parts = content.map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        let said = parts.iter().filter(|part| part["thought"] != true);
        let text = said.filter_map(|part| part.as_str().or(part["text"].as_str())).collect::<Vec<_>>().join("\n");
        let mut episode = match message["type"].as_str().filter(|_| !self.is_of_subagent) {
            Some("user") => NewEpisode::new(typed(&text)),
            Some("gemini" | "model" | "assistant") => NewEpisode::new(text.trim()).role(Role::Assistant),
            _ => NewEpisode::default(),
        };
        if episode.content.is_empty() {
            loader.leave_out(NOT_TURNS, 1);
            return Ok(());
        }
        let time = dates::field(message, &["timestamp"], loader.options.date_order);
        let Some(time) = loader.or_skip(place, time) else { return Ok(()) };
        (episode.time, episode.session) = (time, self.session.clone());
        let session = self.session.as_deref().unwrap_or_default();
        episode.external_id = text_at(message, &["id"]).map(|id| format!("gemini:{session}:{id}"));
        if episode.role == Role::Assistant {
            self.answer.pop_if(|(_, last)| last.external_id.is_some() && last.external_id == episode.external_id);
            self.answer.push((place.to_owned(), episode));
            return Ok(());
        }
        self.flush(loader)?;
        let is_rewritten = episode.external_id.is_some() && self.last_prompt == episode.external_id;
        self.last_prompt.clone_from(&episode.external_id);
        if is_rewritten { Ok(()) } else { loader.agents_turn(place, self.session.clone(), episode) }
    }

    /// The answer has the id of its last piece, so that one which was read half done is read again.
    pub fn flush(&mut self, loader: &mut Loader<'_>) -> Result<()> {
        let text = self.answer.iter().map(|(_, piece)| piece.content.as_str()).collect::<Vec<_>>().join("\n");
        let Some((place, mut episode)) = std::mem::take(&mut self.answer).pop() else { return Ok(()) };
        episode.content = text;
        loader.agents_turn(&place, self.session.clone(), episode)
    }
}
