//! mem0's memories, from its API or from the payloads of its vector store. One that names no role is a statement about
//! its user, and becomes a note. One whose text has changed since the last import becomes a revision.

use retentio::{Error, NewEpisode, Result, Role};
use serde_json::Value;

use super::text_at;
use crate::loader::Loader;
use crate::text::snake_case;
use crate::{DateOrder, dates};

const OWNERS: [&str; 4] = ["user_id", "agent_id", "app_id", "run_id"];

pub(super) fn recognises(record: &Value) -> bool {
    let memory = flattened(record);
    let is_text = |key: &str| memory[key].is_string();
    let is_marked = is_text("hash") || OWNERS.iter().any(|&key| !memory[key].is_null());
    let is_bare = is_marked && !memory["id"].is_null() && memory["role"].is_null() && memory["type"].is_null();
    is_text("memory") || (is_text("data") && is_marked) || (is_text("content") && is_bare)
}

/// Its fields and those of its payload, with their names in snake case.
fn flattened(record: &Value) -> Value {
    let payload = record["payload"].as_object().into_iter().flatten();
    let fields = record.as_object().into_iter().flatten().chain(payload);
    fields.map(|(key, value)| (snake_case(key), value.clone())).collect()
}

/// Remembers whose memories came first, since `--entity` can gather several users' in one entity.
#[derive(Default)]
pub(super) struct Reader {
    first_owner: Option<String>,
}

impl Reader {
    pub fn read(&mut self, record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        let memory = flattened(record);
        let is_deleted = memory["state"] == "deleted" || text_at(&memory, &["event"]).is_some_and(|it| it == "DELETE");
        if is_deleted {
            loader.leave_out("deleted memories", 1);
            return Ok(());
        }
        let Some(mut episode) = loader.or_skip(place, episode(&memory, loader.options.date_order)) else {
            return Ok(());
        };
        let owner = text_at(&memory, &OWNERS);
        let Some(given) = loader.options.entity.as_deref() else {
            return loader.revisable(owner.as_deref(), place, episode);
        };
        if owner.as_ref().is_some_and(|owner| owner != self.first_owner.get_or_insert_with(|| owner.clone())) {
            loader.warn(
                "it holds several users' memories, now all in one entity; leave out `--entity` to keep them apart",
            );
            episode.name = episode.name.or(owner);
            // A note is taken to be about the entity itself.
            episode.consolidate = Some(episode.role != Role::Note);
        }
        loader.revisable(Some(given), place, episode)
    }
}

fn episode(memory: &Value, order: Option<DateOrder>) -> Result<NewEpisode> {
    let text = text_at(memory, &["memory", "data", "content", "text"]);
    let mut episode = NewEpisode::new(text.ok_or_else(|| Error::invalid("memory", "it has no text"))?);
    let role = text_at(memory, &["role"]).map_or(Ok(Role::Note), |role| role.trim().parse());
    episode.role = role.map_err(|error| error.within("role"))?;
    episode.external_id = text_at(memory, &["id"]).map(|id| format!("mem0:{id}"));
    (episode.name, episode.agent) = (text_at(memory, &["actor_id"]), text_at(memory, &["agent_id"]));
    episode.session = text_at(memory, &["run_id", "session_id"]);
    episode.time = dates::field(memory, &["created_at", "timestamp", "updated_at"], order)?;
    episode.expires_at = dates::field(memory, &["expiration_date"], order)?;
    episode.metadata = memory["metadata"].as_object().cloned().unwrap_or_default();
    if memory["categories"].as_array().is_some_and(|categories| !categories.is_empty()) {
        episode.metadata.insert("categories".to_owned(), memory["categories"].clone());
    }
    Ok(episode)
}
