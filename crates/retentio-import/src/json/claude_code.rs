//! Claude Code's transcripts. Most records of type `user` are not the person: they are the output of tools, prompts to
//! subagents, or the program's own notes. Only what the person typed and the assistant answered is kept, also because
//! the output of tools holds secrets.

use retentio::{NewEpisode, Result, Role};
use serde_json::Value;

use super::{NOT_TEXT, TOOL_USE, text_at};
use crate::dates;
use crate::loader::Loader;

const NOT_TURNS: &str = "the program's own records";
const FLAGS: [&str; 5] =
    ["isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly"];
/// How the names of the tags begin in which the program wraps its own text.
const MARKUP: [&str; 7] =
    ["command-", "local-command-", "system-reminder", "bash-", "ide_", "task-notification", "user-prompt-submit-hook"];
const NOTICES: [&str; 3] =
    ["[Request interrupted by user", "Caveat: The messages below", "This session is being continued from a previous"];

pub(super) fn recognises(record: &Value) -> bool {
    let is_marked = ["sessionId", "leafUuid", "parentUuid", "snapshot"].iter().any(|&key| record.get(key).is_some());
    record["type"].is_string() && (is_marked || record["message"]["role"].is_string())
}

pub(super) fn read(record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let is_flagged = FLAGS.iter().any(|&flag| record[flag] == true) || record["message"]["model"] == "<synthetic>";
    let role = match record["type"].as_str().map(str::to_lowercase).as_deref() {
        Some("user") if !is_flagged => Role::User,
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
    let parts = match &record["message"]["content"] {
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
    if texts.is_empty() {
        return Ok(());
    }
    let mut episode = NewEpisode::new(texts.join("\n")).role(role);
    let time = dates::field(record, &["timestamp"], loader.options.date_order);
    let Some(time) = loader.or_skip(place, time) else { return Ok(()) };
    (episode.time, episode.session) = (time, text_at(record, &["sessionId", "session_id"]));
    // A resumed session repeats its history under the same uuids, so the session is no part of the id.
    let moment = time.map(|time| time.micros()).unwrap_or_default();
    episode.external_id = text_at(record, &["uuid"]).map(|uuid| format!("claude-code:{uuid}:{moment}"));
    loader.episode(None, place, episode)
}

/// What is left of a user's text without the program's markup.
fn typed(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, tag)) = rest.split_once('<') {
        kept.push_str(before);
        let name = tag.split(|c: char| !c.is_ascii_lowercase() && c != '-' && c != '_').next().unwrap_or_default();
        if MARKUP.iter().any(|start| name.starts_with(start)) && tag[name.len()..].starts_with('>') {
            let Some((_, after)) = tag.split_once(&format!("</{name}>")) else { return format!("{kept}<{tag}") };
            rest = after;
        } else {
            kept.push('<');
            rest = tag;
        }
    }
    let kept = format!("{kept}{rest}").trim().to_owned();
    if NOTICES.iter().any(|notice| kept.starts_with(notice)) { String::new() } else { kept }
}
