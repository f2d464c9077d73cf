//! Episodes as the API takes them, and messages in OpenAI's and Anthropic's shapes: one by one, or a conversation at a time.

use retentio::{Error, NewEpisode, Result, Role};
use retentio_core::message::Conversation;
use retentio_core::{id, json, limits};
use serde_json::{Map, Value};

use super::{NOT_TEXT, text_at};
use crate::loader::Loader;
use crate::text::{as_shown, excerpt};
use crate::{DateOrder, dates, transcript};

/// The fields of an episode that a provider's message lacks.
const EPISODE_FIELDS: [&str; 14] = [
    "speaker_id",
    "session",
    "agent",
    "external_id",
    "entity_type",
    "summary",
    "kind",
    "actions",
    "outcome",
    "sentiment",
    "importance",
    "visibility",
    "metadata",
    "consolidate",
];
const MESSAGE_FIELDS: [&str; 18] = [
    "role",
    "content",
    "name",
    "time",
    "expires_at",
    "entity",
    "id",
    "type",
    "status",
    "model",
    "refusal",
    "annotations",
    "tool_calls",
    "tool_call_id",
    "function_call",
    "stop_reason",
    "stop_sequence",
    "usage",
];
/// What other programs call our fields.
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("content", &["text", "message", "parts"]),
    ("role", &["sender"]),
    ("name", &["speaker"]),
    ("session", &["session_id", "conversation_id"]),
    ("time", &["timestamp", "created_at", "date"]),
];
/// The items that the Responses API puts beside messages.
const ITEMS: [&str; 5] =
    ["function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output", "reasoning"];

pub(super) fn recognises(record: &Value) -> bool {
    let is_message = |record: &Value| {
        let has = |name: &str| record.as_object().is_some_and(|fields| fields.keys().any(|key| is_key(key, name)));
        has("content")
            || has("text")
            || (has("role") && (has("parts") || has("tool_calls") || has("message")))
            || is_item(record)
    };
    is_message(record) || record["messages"].is_array() || is_message(&record[0])
}

fn is_key(key: &str, name: &str) -> bool {
    key.trim().eq_ignore_ascii_case(name)
}

fn is_item(record: &Value) -> bool {
    let is_call = |kind: &str| ITEMS.contains(&kind) || kind.ends_with("_call");
    record["role"].is_null() && record["type"].as_str().is_some_and(is_call)
}

/// What the messages of one conversation share.
#[derive(Default)]
struct Shared {
    entity: Option<String>,
    session: Option<String>,
}

pub(super) fn read(mut record: Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let messages = match record.get_mut("messages").map(Value::take) {
        Some(Value::Array(messages)) => messages,
        _ if record.is_array() => json::from_value(record.take())?,
        _ => return read_message(record, &Shared::default(), place, loader),
    };
    let session = text_at(&record, &["session", "session_id", "conversation_id", "id"]);
    let session = session.or_else(|| loader.options.session.clone()).unwrap_or_else(|| session_of(&messages));
    let shared = Shared { entity: entity_of(&record), session: Some(session) };
    if loader.refuses_name(place, "entity", shared.entity.as_deref())
        || loader.refuses_name(place, "session", shared.session.as_deref())
    {
        return Ok(());
    }
    loader.begin_conversation();
    if let Some(prompt) = record.get("system").filter(|prompt| !prompt.is_null() && *prompt != "") {
        read_message(serde_json::json!({"role": "system", "content": prompt}), &shared, place, loader)?;
    }
    for (index, message) in messages.into_iter().enumerate() {
        read_message(message, &shared, &format!("{place}, message {}", index + 1), loader)?;
    }
    Ok(())
}

fn entity_of(record: &Value) -> Option<String> {
    text_at(record, &["entity"]).map(|name| as_shown(&name).trim().to_owned())
}

/// A name that stays the same as the conversation grows.
fn session_of(messages: &[Value]) -> String {
    let opening = messages.iter().find(|message| message["role"] == "user").or(messages.first());
    id::derived("chat", &[&opening.map(|message| message["content"].to_string()).unwrap_or_default()])
}

fn read_message(message: Value, shared: &Shared, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let is_item = is_item(&message);
    let Value::Object(fields) = message else {
        loader.skip(place, "it is not an object; give one with `content`");
        return Ok(());
    };
    let fields = if is_item { fields } else { standard_fields(fields) };
    let is_known = |key: &str| EPISODE_FIELDS.contains(&key) || MESSAGE_FIELDS.contains(&key);
    for key in fields.keys().filter(|key| !is_item && !is_known(key)) {
        loader.warn(format!("the field {} is not known, and was not stored; put it under `metadata`", excerpt(key)));
    }
    let message = Value::Object(fields);
    let entity = entity_of(&message).or_else(|| shared.entity.clone());
    let Some(conversation) = loader.or_skip(place, episodes(message, is_item, loader.options.date_order)) else {
        return Ok(());
    };
    loader.leave_out(NOT_TEXT, conversation.skipped_parts);
    conversation.episodes.into_iter().try_for_each(|mut episode| {
        episode.session = episode.session.or_else(|| shared.session.clone());
        loader.episode(entity.as_deref(), place, episode)
    })
}

fn standard_fields(fields: Map<String, Value>) -> Map<String, Value> {
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    let mut fields: Map<String, Value> = given.map(|(key, value)| (key.trim().to_lowercase(), value)).collect();
    for (name, synonyms) in SYNONYMS {
        let synonym = synonyms.iter().find(|&&synonym| !fields.contains_key(name) && fields.contains_key(synonym));
        if let Some(value) = synonym.and_then(|&synonym| fields.remove(synonym)) {
            fields.insert(name.to_owned(), value);
        }
    }
    for name in ["session", "external_id", "speaker_id"] {
        if let Some(number) = fields.get_mut(name).filter(|value| value.is_number()) {
            *number = number.to_string().into();
        }
    }
    // A file that has been through a spreadsheet has only text.
    for name in ["importance", "sentiment", "consolidate"] {
        let Some(value) = fields.get_mut(name) else { continue };
        let read = value.as_str().and_then(|text| text.trim().to_lowercase().replace(',', ".").parse::<Value>().ok());
        *value = read.unwrap_or_else(|| value.take());
    }
    fields.retain(|key, value| *value != "" || !EPISODE_FIELDS.contains(&key.as_str()));
    // LangChain and Gemini CLI say who speaks in `type`.
    let by_type = fields.get("type").and_then(Value::as_str).and_then(transcript::role_of).unwrap_or(Role::User);
    let role = fields.get("role").and_then(Value::as_str).map_or(by_type.as_str(), str::trim).to_owned();
    fields.insert("role".to_owned(), role.into());
    fields
}

fn episodes(mut message: Value, is_item: bool, order: Option<DateOrder>) -> Result<Conversation> {
    let own = EPISODE_FIELDS.iter().filter(|_| !is_item);
    let own = own.filter_map(|&key| Some((key.to_owned(), message.get_mut(key)?.take())));
    let mut base: NewEpisode = json::from_value(Value::Object(own.collect()))?;
    base.expires_at = dates::field(&message, &["expires_at"], order)?;
    message["time"] = dates::field(&message, &["time"], order)?.map(|time| time.to_string()).into();
    let mut conversation = Conversation::default();
    conversation.push(&message)?;
    if conversation.episodes.is_empty() && conversation.skipped_parts == 0 && message["role"] != "tool" && !is_item {
        return Err(Error::invalid("content", "it is empty; give the text to remember"));
    }
    // Each part gets a copy of the message's fields.
    if conversation.episodes.len() > 1 {
        limits::at_most("content", conversation.episodes.len(), limits::BATCH, "parts")?;
        base.content = "any".to_owned();
        base.mend();
        base.validate()?;
    }
    for (index, part) in conversation.episodes.iter_mut().enumerate() {
        *part = merge(&base, std::mem::take(part), index);
    }
    Ok(conversation)
}

/// One message can hold several episodes, such as its text and its calls to tools.
fn merge(base: &NewEpisode, part: NewEpisode, index: usize) -> NewEpisode {
    let mut episode = base.clone();
    (episode.content, episode.role, episode.name, episode.time) = (part.content, part.role, part.name, part.time);
    (episode.kind, episode.outcome) = (part.kind.or(episode.kind), part.outcome.or(episode.outcome));
    episode.actions.extend(part.actions);
    episode.metadata.extend(part.metadata);
    if index > 0 {
        episode.external_id = episode.external_id.map(|id| format!("{id}#{index}"));
    }
    episode
}
