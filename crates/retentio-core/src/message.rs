//! Messages in OpenAI's (chat and Responses) and Anthropic's shapes, read into episodes.

use serde_json::Value;

use crate::content::{append, flatten, text_of_part};
use crate::{Error, NewEpisode, Result, Role, id, json, limits};

/// The `kind` of an episode that records an assistant's call to a tool. Its `actions` name the tool.
pub const TOOL_CALL: &str = "tool_call";
/// The `status` of a message that broke off, and so the `outcome` of its episode.
pub const INCOMPLETE: &str = "incomplete";
/// The metadata key that ties a tool's result to its call.
pub const CALL_ID: &str = "tool_call_id";

/// The episodes in a list of messages.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conversation {
    pub episodes: Vec<NewEpisode>,
    /// Images, audio, files and reasoning, which are not kept.
    pub skipped_parts: usize,
}

impl Conversation {
    pub fn read(messages: &[Value]) -> Result<Self> {
        let mut conversation = Self::default();
        for (place, message) in messages.iter().enumerate() {
            conversation.push(message).map_err(|error| error.within(format_args!("messages[{place}]")))?;
        }
        Ok(conversation)
    }

    /// Adds one message, which may hold several episodes or none.
    pub fn push(&mut self, message: &Value) -> Result<()> {
        let mut turn = NewEpisode::default();
        if let Some(time) =
            ["time", "timestamp", "created_at"].iter().map(|&key| &message[key]).find(|time| !time.is_null())
        {
            turn.time = Some(json::from_value(time.clone()).map_err(|error| error.within("time"))?);
        }
        let Some(role) = message["role"].as_str() else {
            if !message["type"].is_string() {
                return Err(Error::invalid("role", "it is missing; give user, assistant, system or tool"));
            }
            // The Responses API puts tool calls and their output beside messages, not in them.
            self.push_part(message, &mut turn);
            self.flush(&mut turn);
            return Ok(());
        };
        turn.role = read_role(role)?;
        turn.name = text_at(message, "name").map(str::to_owned);
        // Each of the message's episodes gets a copy of these, so they cannot wait to be checked with it.
        turn.name.as_deref().map_or(Ok(()), |name| limits::name("name", name))?;
        turn.outcome = (message["status"] == INCOMPLETE).then(|| INCOMPLETE.to_owned());
        if let Some(call) = text_at(message, CALL_ID) {
            limits::at_most(CALL_ID, call.len(), limits::SUMMARY_BYTES, "bytes")?;
            turn.metadata.insert(CALL_ID.to_owned(), call.into());
        }
        match &message["content"] {
            Value::Null => {}
            Value::Array(parts) => parts.iter().for_each(|part| self.push_part(part, &mut turn)),
            part @ (Value::String(_) | Value::Object(_)) => self.push_part(part, &mut turn),
            _ => return Err(Error::invalid("content", "give text, an array of parts, or null")),
        }
        append(&mut turn.content, text_at(message, "refusal").unwrap_or_default());
        self.flush(&mut turn);
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            self.episodes.push(tool_call(call, &turn));
        }
        if message["function_call"].is_object() {
            self.episodes.push(tool_call(&message["function_call"], &turn));
        }
        Ok(())
    }

    fn push_part(&mut self, part: &Value, turn: &mut NewEpisode) {
        if let Some(text) = text_of_part(part) {
            return append(&mut turn.content, text);
        }
        let episode = match part["type"].as_str() {
            Some("tool_use" | "server_tool_use" | "function_call" | "custom_tool_call") => tool_call(part, turn),
            Some("tool_result" | "function_call_output" | "custom_tool_call_output") => self.tool_result(part, turn),
            _ => return self.skipped_parts += 1,
        };
        self.flush(turn);
        self.flush(&mut { episode });
    }

    fn tool_result(&mut self, part: &Value, turn: &NewEpisode) -> NewEpisode {
        let (content, skipped) = flatten(if part["output"].is_null() { &part["content"] } else { &part["output"] });
        self.skipped_parts += skipped;
        let mut result = NewEpisode { content, role: Role::Tool, time: turn.time, ..NewEpisode::default() };
        if let Some(call) = text_at(part, "tool_use_id").or(text_at(part, "call_id")) {
            result.metadata.insert(CALL_ID.to_owned(), call.into());
        }
        if part["is_error"] == true {
            result.outcome = Some("error".to_owned());
        }
        result
    }

    fn flush(&mut self, turn: &mut NewEpisode) {
        let content = std::mem::take(&mut turn.content);
        if !content.trim().is_empty() {
            self.episodes.push(NewEpisode { content, ..turn.clone() });
        }
    }
}

/// Ids from a hash chain over a conversation, so that a resent history stores only its new turns.
#[derive(Debug, Clone)]
pub struct Chain(String);

impl Chain {
    /// `seed` tells apart conversations that begin alike, as a session's name does.
    pub fn new(seed: &str) -> Self {
        Self(seed.to_owned())
    }

    /// Gives the next episode of the conversation an external id, unless it has one.
    pub fn identify(&mut self, episode: &mut NewEpisode) {
        let name = episode.name.as_deref().unwrap_or_default();
        let time = episode.time.map(|time| time.micros().to_string()).unwrap_or_default();
        self.0 = id::derived("msg", &[&self.0, episode.role.as_str(), name, &time, &episode.content]);
        episode.external_id.get_or_insert_with(|| self.0.clone());
    }
}

fn read_role(role: &str) -> Result<Role> {
    match role.to_lowercase().as_str() {
        "human" => Ok(Role::User),
        "ai" | "model" => Ok(Role::Assistant),
        "developer" => Ok(Role::System),
        "function" => Ok(Role::Tool),
        other => other.parse().map_err(|error: Error| error.within("role")),
    }
}

fn tool_call(call: &Value, turn: &NewEpisode) -> NewEpisode {
    let function = [&call["function"], &call["custom"]].into_iter().find(|inner| inner.is_object()).unwrap_or(call);
    let name = text_at(function, "name").unwrap_or("tool");
    let arguments = match [&function["arguments"], &function["input"]].into_iter().find(|value| !value.is_null()) {
        Some(Value::String(text)) => text.clone(),
        other => other.map(Value::to_string).unwrap_or_default(),
    };
    let action = name[..name.floor_char_boundary(limits::NAME_BYTES)].to_owned();
    let mut episode = NewEpisode::new(format!("{name}({arguments})")).role(Role::Assistant).kind(TOOL_CALL);
    (episode.time, episode.actions) = (turn.time, vec![action]);
    if let Some(id) = text_at(call, "call_id").or(text_at(call, "id")) {
        episode.metadata.insert(CALL_ID.to_owned(), id.into());
    }
    episode
}

fn text_at<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value[key].as_str().filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(messages: Value) -> (Vec<(Role, String)>, usize) {
        let conversation = Conversation::read(messages.as_array().unwrap()).unwrap();
        (conversation.episodes.into_iter().map(|e| (e.role, e.content)).collect(), conversation.skipped_parts)
    }

    #[test]
    fn openai_parts_keep_their_order_and_images_are_counted() {
        let (turns, skipped) = read(json!([
            {"role": "user", "content": [
                {"type": "text", "text": "Before"}, {"type": "image_url", "image_url": {}}, {"type": "text", "text": "after"}]},
            {"role": "assistant", "content": null,
             "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "c1", "content": "a cat"},
            {"type": "function_call_output", "call_id": "c2", "output": "a dog"},
        ]));
        let expected = [
            (Role::User, "Before\nafter"),
            (Role::Assistant, "look({})"),
            (Role::Tool, "a cat"),
            (Role::Tool, "a dog"),
        ];
        assert_eq!((turns, skipped), (expected.map(|(role, text)| (role, text.to_owned())).to_vec(), 1));
    }

    #[test]
    fn an_anthropic_tool_result_is_not_the_users_word() {
        let (turns, _) = read(json!([{"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "I live in Oslo"}]},
            {"type": "text", "text": "Thanks"}]}]));
        assert_eq!(turns, [(Role::Tool, "I live in Oslo".to_owned()), (Role::User, "Thanks".to_owned())]);
    }

    #[test]
    fn a_chain_tells_a_repeated_turn_from_a_resent_one() {
        let ids = || {
            let mut chain = Chain::new("s");
            [NewEpisode::new("ok"), NewEpisode::new("ok")].map(|mut episode| {
                chain.identify(&mut episode);
                episode.external_id
            })
        };
        assert_eq!(ids(), ids());
        assert_ne!(ids()[0], ids()[1]);
    }
}
