//! Claude Code's transcripts. Most records of type `user` are not the person: they are the output of tools, prompts to
//! subagents, or the program's own notes. Only what the person typed and the assistant answered is kept, also because
//! the output of tools holds secrets.

use retentio::{NewEpisode, Result, Role};
use serde_json::Value;

use super::{NOT_TEXT, NOT_TURNS, TOOL_USE, text_at};
use crate::agents::typed;
use crate::dates;
use crate::loader::Loader;

const FLAGS: [&str; 5] =
    ["isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly"];

pub(super) fn recognises(record: &Value) -> bool {
    let is_marked = ["sessionId", "leafUuid", "parentUuid", "snapshot"].iter().any(|&key| record.get(key).is_some());
    record["type"].is_string() && (is_marked || record["message"]["role"].is_string())
}

pub(super) fn read(record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    // What is typed while the agent is busy has no record of type `user`.
    let queued = Some(&record["attachment"]).filter(|it| it["type"] == "queued_command");
    let is_flagged = is_not_the_persons(record) || queued.is_some_and(is_not_the_persons);
    let role = match record["type"].as_str().map(str::to_lowercase).as_deref() {
        Some("user") if !is_flagged => Role::User,
        Some("attachment") if !is_flagged && queued.is_some() => Role::User,
        Some("assistant") if !is_flagged => Role::Assistant,
        Some(_) => {
            loader.leave_out(NOT_TURNS, 1);
            return Ok(());
        }
        None => {
            loader.skip(place, "type: it is missing");
            return Ok(());
        }
    };
    let parts = match queued.map_or(&record["message"]["content"], |it| &it["prompt"]) {
        Value::Array(parts) => parts.as_slice(),
        text @ Value::String(_) => std::slice::from_ref(text),
        _ => {
            loader.skip(place, "message: it has no content");
            return Ok(());
        }
    };
    let mut texts = Vec::new();
    for part in parts {
        match part.as_str().or(part["text"].as_str()) {
            Some(text) => match if role == Role::User { typed(text) } else { text.to_owned() } {
                text if text.trim().is_empty() => loader.leave_out(NOT_TURNS, 1),
                text => texts.push(text),
            },
            None if part["type"].as_str().is_some_and(|kind| kind.contains("tool")) => loader.leave_out(TOOL_USE, 1),
            None => loader.leave_out(NOT_TEXT, 1),
        }
    }
    // The hook kept this turn's final answer, and chose to leave what was said on the way to it.
    let is_on_the_way =
        record["message"]["stop_reason"] == "tool_use" || parts.iter().any(|it| it["type"] == "tool_use");
    if texts.is_empty() || is_on_the_way && loader.follows_captured_prompt {
        return Ok(());
    }
    let mut episode = NewEpisode::new(texts.join("\n")).role(role);
    let time = dates::field(record, &["timestamp"], loader.options.date_order);
    let Some(time) = loader.or_skip(place, time) else { return Ok(()) };
    (episode.time, episode.session) = (time, text_at(record, &["sessionId", "session_id"]));
    // A resumed session repeats its history under the same uuids, so the session is no part of the id.
    let moment = time.map(|time| time.micros()).unwrap_or_default();
    episode.external_id = text_at(record, &["uuid"]).map(|uuid| format!("claude-code:{uuid}:{moment}"));
    let first_session = text_at(&record["forkedFrom"], &["sessionId"]).or_else(|| episode.session.clone());
    loader.agents_turn(place, first_session, episode)
}

fn is_not_the_persons(record: &Value) -> bool {
    FLAGS.iter().any(|&flag| record[flag] == true)
        || record["message"]["model"] == "<synthetic>"
        || record["commandMode"].as_str().is_some_and(|mode| mode != "prompt")
        || record["origin"]["kind"].as_str().is_some_and(|kind| kind != "human")
        || record["turnOrigin"] == "peer"
        || record["promptSource"] == "system"
        || record["agentId"].is_string()
}
