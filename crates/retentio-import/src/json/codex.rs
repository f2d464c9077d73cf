//! Codex's rollouts. A turn is there as an item that the model was sent, as an event that the person was shown, or as
//! both. The oldest files have bare items, under a line that names the session.

use retentio::{NewEpisode, Result, Role, Time};
use retentio_core::id;
use serde_json::Value;

use super::{NOT_TURNS, TOOL_USE, text_at};
use crate::agents::typed;
use crate::dates;
use crate::loader::Loader;

const KINDS: [&str; 5] = ["session_meta", "response_item", "event_msg", "turn_context", "compacted"];

pub(super) fn recognises(record: &Value) -> bool {
    let is_old_opening = ["id", "timestamp", "instructions"].iter().all(|&key| record.get(key).is_some());
    let is_wrapped = record["payload"].is_object() && KINDS.iter().any(|&kind| record["type"] == kind);
    is_wrapped || is_old_opening && record.get("content").is_none() || record["record_type"] == "state"
}

#[derive(Default)]
pub(super) struct Reader {
    session: Option<String>,
    time: Option<Time>,
    is_of_subagent: bool,
    /// The last turn, and whether it came as an event.
    last: Option<(Role, String, bool)>,
}

impl Reader {
    pub fn read(&mut self, record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        let item = record.get("payload").unwrap_or(record);
        let Some(time) = loader.or_skip(place, dates::field(record, &["timestamp"], None)) else { return Ok(()) };
        self.time = time.or(self.time);
        if self.session.is_none() && (record["type"] == "session_meta" || record.get("instructions").is_some()) {
            self.session = text_at(item, &["id", "session_id"]);
            self.is_of_subagent = item["source"].get("subagent").is_some();
        }
        let kind = item["type"].as_str().unwrap_or_default();
        let (role, content) = match (kind, item["role"].as_str()) {
            _ if self.is_of_subagent || item["phase"] == "commentary" || record["type"] == "compacted" => (None, item),
            ("message" | "", Some("user")) => (Some(Role::User), &item["content"]),
            ("message" | "", Some("assistant")) => (Some(Role::Assistant), &item["content"]),
            ("user_message", _) => (Some(Role::User), &item["message"]),
            ("agent_message", _) if record["type"] == "event_msg" => (Some(Role::Assistant), &item["message"]),
            _ => (None, item),
        };
        let Some((role, text)) = role.map(|role| (role, said(role, content))).filter(|(_, text)| !text.is_empty())
        else {
            loader.leave_out(if kind.contains("_call") { TOOL_USE } else { NOT_TURNS }, 1);
            return Ok(());
        };
        let is_event = record["type"] == "event_msg";
        if self.last.take().is_some_and(|last| (last.0, &last.1, last.2) == (role, &text, !is_event)) {
            return Ok(());
        }
        self.last = Some((role, text.clone(), is_event));
        let mut episode = NewEpisode::new(text).role(role);
        (episode.session, episode.time) = (self.session.clone(), self.time);
        episode.external_id = time.map(|it| id::derived("codex", &[&it.to_string(), role.as_str(), &episode.content]));
        loader.agents_turn(place, self.session.clone(), episode)
    }
}

fn said(role: Role, content: &Value) -> String {
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
    // A picture comes between two parts that are only its tags.
    let texts = texts.filter(|text| !text.starts_with("<image") && *text != "</image>");
    let texts = texts.map(|text| if role == Role::User { typed(text) } else { text.trim().to_owned() });
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}
