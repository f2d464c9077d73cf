//! The file of the reference MCP memory server: a graph of named things, which all goes into one entity. An observation
//! becomes a note under its thing's name; a thing's type and a relation become facts.

use retentio::{NewEpisode, NewFact, Result, Role};
use retentio_core::{id, limits};
use serde_json::Value;

use super::text_at;
use crate::loader::{BATCH_BYTES, Loader};
use crate::text::snake_case;

const SOURCE: &str = "mcp-memory";
const TYPE: [&str; 2] = ["entityType", "entity_type"];
const RELATION: [&str; 2] = ["relationType", "relation_type"];

pub(super) fn recognises(record: &Value) -> bool {
    let is_thing = |record: &Value| {
        record["observations"].is_array() || (record["name"].is_string() && record[TYPE[0]].is_string())
    };
    is_thing(record) || text_at(record, &RELATION).is_some() || is_thing(&record["entities"][0]) || is_marker(record)
}

/// A line with which a fork of the server marks its own files.
fn is_marker(record: &Value) -> bool {
    record["type"].as_str().is_some_and(|kind| kind.starts_with('_'))
}

/// Gathers facts, since each commit folds again all that their subjects have under their predicates.
#[derive(Default)]
pub(super) struct Reader {
    facts: Vec<(String, NewFact)>,
    bytes: usize,
}

impl Reader {
    pub fn read(&mut self, record: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        // The server's `read_graph` gives it all as one object.
        if record["entities"].is_array() {
            let items = ["entities", "relations"].into_iter().filter_map(|key| record[key].as_array()).flatten();
            return items
                .zip(1..)
                .try_for_each(|(item, number)| self.read_item(item, &format!("{place}, item {number}"), loader));
        }
        self.read_item(record, place, loader)
    }

    fn read_item(&mut self, item: &Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        let text = |key| text_at(item, &[key]);
        if let (Some(from), Some(relation), Some(to)) = (text("from"), text_at(item, &RELATION), text("to")) {
            return self.fact(place, NewFact::new(snake_case(&relation), to).subject(from), loader);
        }
        let Some(name) = text("name") else {
            if !is_marker(item) {
                loader.skip(place, "it has neither a `name`, nor `from`, `relationType` and `to`");
            }
            return Ok(());
        };
        if loader.refuses_name(place, "name", Some(&name)) {
            return Ok(());
        }
        if let Some(kind) = text_at(item, &TYPE) {
            self.fact(place, NewFact::new("is", kind).subject(&name), loader)?;
        }
        let observations = match &item["observations"] {
            Value::Array(observations) => observations.as_slice(),
            Value::Null => &[],
            single => std::slice::from_ref(single),
        };
        // "Lives in Tartu" names no subject, and would be learned of the entity whomever it is about.
        let names = ["user", "default_user"].into_iter().chain(loader.options.entity.as_deref());
        let is_the_entity = names.map(snake_case).any(|own| own == snake_case(&name));
        observations.iter().try_for_each(|observation| {
            let text = observation.as_str().map(str::to_owned).or_else(|| text_at(observation, &["content", "text"]));
            let text = text.unwrap_or_default();
            let id = id::derived("mcp", &[&name, &text]);
            let note = NewEpisode::new(text).role(Role::Note).name(&name).session(SOURCE).external_id(id);
            loader.episode(None, place, note.consolidate(is_the_entity))
        })
    }

    fn fact(&mut self, place: &str, fact: NewFact, loader: &mut Loader<'_>) -> Result<()> {
        self.bytes += fact.predicate.len() + fact.object.len() + fact.subject.as_ref().map_or(0, String::len);
        self.facts.push((place.to_owned(), fact));
        if self.facts.len() < limits::BATCH && self.bytes < BATCH_BYTES { Ok(()) } else { self.flush(loader) }
    }

    pub fn flush(&mut self, loader: &mut Loader<'_>) -> Result<()> {
        loader.facts(SOURCE, std::mem::take(self).facts)
    }
}
