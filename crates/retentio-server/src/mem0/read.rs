//! search, get_all, get, history and users.

use std::sync::Arc;

use retentio::{Code, Episode, ListEpisodes, Mode, Recall, Result};
use retentio_core::limits;
use serde_json::{Value, json};

use super::filter::Filter;
use super::options::{Options, not_offered};
use super::{memory, owner};
use crate::access::Caller;

const DEFAULT_TOP_K: usize = 10;
const DEFAULT_PAGE_SIZE: usize = 100;

pub(super) fn search(caller: &Caller, mut options: Options) -> Result<Value> {
    let filter = Arc::new(Filter::take(&mut options, &["metadata"])?);
    let top_k = options.count("top_k", limits::RECALL_HITS)?;
    let top_k = options.count("limit", limits::RECALL_HITS)?.or(top_k).unwrap_or(DEFAULT_TOP_K);
    let threshold = options.take("threshold")?;
    limits::in_range("threshold", threshold, 0.0, 1.0)?;
    let wanted = filter.clone();
    let mut request = Recall::new(options.require::<String>("query")?)
        .limit(top_k)
        .min_relevance(threshold.unwrap_or(0.0))
        .mode(if options.take("rerank")? == Some(true) { Mode::Best } else { Mode::Fast })
        .only(move |episode| wanted.passes(episode));
    request.now = options.take("reference_date")?;
    let fields = options.take("fields")?;
    options.finish()?;

    let (mut hits, mut degraded) = (Vec::new(), Vec::new());
    for entity in filter.entities(caller, limits::MEM0_ENTITIES)? {
        let found = caller.memory.entity(&entity)?.recall(request.clone())?;
        hits.extend(found.episodes);
        degraded.extend(found.degraded);
    }
    hits.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    let mut results = Vec::new();
    for hit in hits.iter().take(top_k) {
        let Some(mut result) = shown(caller, &hit.entity, &hit.id)? else { continue };
        result["score"] = hit.relevance.into();
        results.push(with_only(result, fields.as_ref())?);
    }
    degraded.dedup();
    Ok(json!({ "results": results, "degraded": degraded }))
}

pub(super) fn list(caller: &Caller, mut options: Options) -> Result<Value> {
    let filter = Filter::take(&mut options, &["metadata", "start_date", "end_date"])?;
    let page = Page::take(&mut options, DEFAULT_PAGE_SIZE)?;
    let fields = options.take("fields")?;
    options.finish()?;
    let (entities, mut found) = (filter.entities(caller, limits::MEM0_ENTITIES)?, Vec::new());
    for entity in &entities {
        // Only the page that is asked for is held whole.
        let key = |episode: Episode| {
            (episode.is_searchable() && filter.passes(&episode)).then_some((episode.time, episode.id, entity))
        };
        found.extend(memory::scan(caller, entity, ListEpisodes::default(), key)?);
    }
    found.sort_by(|a, b| b.cmp(a));
    let show = |(_, id, entity): &(_, String, &String)| {
        shown(caller, entity, id)?.map(|it| with_only(it, fields.as_ref())).transpose()
    };
    page.of("/v3/memories/", &found, show)
}

/// None if it was erased a moment ago.
fn shown(caller: &Caller, entity: &str, id: &str) -> Result<Option<Value>> {
    match memory::episode(caller, entity, id) {
        Err(error) if error.code == Code::NotFound => Ok(None),
        episode => Ok(Some(memory::show(&episode?))),
    }
}

pub(super) fn get(caller: &Caller, options: Options) -> Result<Value> {
    Ok(memory::show(&memory::find(caller, &only_id(options)?)?))
}

/// An add is done before it answers. Its event has the id of its last memory, and is there while that memory is.
pub(super) fn event(caller: &Caller, options: Options) -> Result<Value> {
    let last = memory::find(caller, &only_id(options)?)?;
    Ok(json!({ "id": memory::id_of(&last), "event_type": "ADD", "status": "SUCCEEDED" }))
}

pub(super) fn history(caller: &Caller, options: Options) -> Result<Value> {
    let id = only_id(options)?;
    let versions = memory::versions(caller, &id)?;
    let before = std::iter::once(None).chain(versions.iter().map(Some));
    let change = |(old, new): (Option<&Episode>, &Episode)| {
        let shown = memory::show(new);
        json!({
            "id": new.id,
            "memory_id": id,
            "event": if old.is_some() { "UPDATE" } else { "ADD" },
            "old_memory": old.map(|old| &old.content),
            "new_memory": new.content,
            "user_id": shown["user_id"],
            "metadata": shown["metadata"],
            "created_at": new.recorded_at,
            "updated_at": new.recorded_at,
        })
    };
    Ok(before.zip(&versions).map(change).collect())
}

/// All on one page by default, since the client's `reset` deletes only what the first page lists.
pub(super) fn owners(caller: &Caller, mut options: Options) -> Result<Value> {
    let page = Page::take(&mut options, usize::MAX)?;
    options.finish()?;
    page.of("/v1/entities/", &owner::entities(caller, "", usize::MAX)?, |entity| {
        let (kind, name) = owner::of_entity(entity);
        Ok(Some(json!({ "id": entity, "name": name, "type": kind.name() })))
    })
}

fn only_id(mut options: Options) -> Result<String> {
    let id = options.require("id")?;
    options.finish().map(|()| id)
}

fn with_only(memory: Value, fields: Option<&Vec<String>>) -> Result<Value> {
    let Some(fields) = fields else { return Ok(memory) };
    limits::at_most("fields", fields.len(), limits::FILTER_CONDITIONS, "fields")?;
    let pick = |name: &String| {
        let value = memory.get(name).ok_or_else(|| not_offered(name).within("fields"))?;
        Ok((name.clone(), value.clone()))
    };
    fields.iter().map(pick).collect::<Result<_>>().map(Value::Object)
}

struct Page {
    /// From 1.
    number: usize,
    size: usize,
}

impl Page {
    fn take(options: &mut Options, default_size: usize) -> Result<Self> {
        let number = options.count("page", u32::MAX as usize)?.unwrap_or(1);
        Ok(Self { number, size: options.count("page_size", limits::PAGE)?.unwrap_or(default_size) })
    }

    fn of<T>(&self, path: &str, all: &[T], show: impl Fn(&T) -> Result<Option<Value>>) -> Result<Value> {
        let Self { number, size } = *self;
        let results =
            all.chunks(size).nth(number - 1).unwrap_or_default().iter().filter_map(|item| show(item).transpose());
        let link = |number: usize| format!("{path}?page={number}&page_size={}", size.min(limits::PAGE));
        Ok(json!({
            "count": all.len(),
            "next": (number.saturating_mul(size) < all.len()).then(|| link(number + 1)),
            "previous": (number > 1).then(|| link(number - 1)),
            "results": results.collect::<Result<Vec<_>>>()?,
        }))
    }
}
