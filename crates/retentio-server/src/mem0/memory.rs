//! An episode as mem0's client sees it, under an id that says where it is kept and that outlasts its revisions.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use retentio::{Code, Episode, Error, ListEpisodes, Result, Time};
use retentio_core::json;
use serde_json::{Value, json};

use super::owner::{APP_KEY, Kind};
use crate::access::Caller;

const BY_EXTERNAL_ID: &str = "mem_";
/// For an episode that came by another route with no external id, and so has no revisions.
const BY_EPISODE_ID: &str = "rec_";
const DAY_SECONDS: i64 = 86_400;

pub(super) fn id_of(episode: &Episode) -> String {
    let (prefix, key) = episode.external_id.as_ref().map_or((BY_EPISODE_ID, &episode.id), |id| (BY_EXTERNAL_ID, id));
    format!("{prefix}{}", URL_SAFE_NO_PAD.encode(format!("{}\0{key}", episode.entity)))
}

/// The memory with this id, as it is now.
pub(super) fn find(caller: &Caller, id: &str) -> Result<Episode> {
    versions(caller, id)?.pop().ok_or_else(|| not_found(id))
}

/// Each version of the memory with this id, oldest first.
pub(super) fn versions(caller: &Caller, id: &str) -> Result<Vec<Episode>> {
    let (prefix, encoded) = id.split_at_checked(BY_EXTERNAL_ID.len()).ok_or_else(|| not_found(id))?;
    let place = URL_SAFE_NO_PAD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let (entity, key) = place.as_deref().and_then(|place| place.split_once('\0')).ok_or_else(|| not_found(id))?;
    let versions = match prefix {
        BY_EXTERNAL_ID => revisions(caller, entity, key)?,
        BY_EPISODE_ID => vec![episode(caller, entity, key)?],
        _ => Vec::new(),
    };
    let is_there = |latest: &Episode| !latest.expired && !latest.hidden && latest.is_visible_to(caller.bound_agent());
    if versions.last().is_some_and(is_there) { Ok(versions) } else { Err(not_found(id)) }
}

pub(super) fn episode(caller: &Caller, entity: &str, id: &str) -> Result<Episode> {
    caller.memory.entity(entity)?.episode(id)
}

fn revisions(caller: &Caller, entity: &str, external_id: &str) -> Result<Vec<Episode>> {
    scan(caller, entity, ListEpisodes::default().external_id(external_id), Some)
}

/// What `keep` makes of the episodes on every page of a listing.
pub(super) fn scan<T>(
    caller: &Caller,
    entity: &str,
    listing: ListEpisodes,
    keep: impl Fn(Episode) -> Option<T>,
) -> Result<Vec<T>> {
    let (entity, mut found, mut request) = (caller.memory.entity(entity)?, Vec::new(), listing);
    loop {
        let page = entity.episodes(request.clone())?;
        found.extend(page.episodes.into_iter().filter_map(&keep));
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            return Ok(found);
        }
    }
}

pub(super) fn show(episode: &Episode) -> Value {
    let mut metadata = episode.metadata.clone();
    metadata.shift_remove(APP_KEY);
    let mut memory = json!({
        "id": id_of(episode),
        "memory": episode.content,
        "role": episode.role,
        "metadata": metadata,
        "categories": [],
        "created_at": episode.time,
        "updated_at": episode.recorded_at,
        "expiration_date": episode.expires_at.map(|end| end.plus_seconds(-1).local().date().to_string()),
    });
    for kind in Kind::ALL {
        memory[kind.field()] = kind.of(episode).into();
    }
    if episode.quarantined {
        memory["quarantined"] = true.into();
    }
    memory
}

/// A time that ends something. A plain date lasts to the end of that day.
pub(super) fn end_of(value: Value) -> Result<Time> {
    let is_date = value.as_str().is_some_and(|text| text.len() == "2026-01-31".len() && text.contains('-'));
    let time: Time = json::from_value(value)?;
    Ok(if is_date { Time::from_micros(time.plus_seconds(DAY_SECONDS).micros() - 1) } else { time })
}

fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(120).collect();
    Error::new(Code::NotFound, format!("there is no memory {id:?}; give an id from add, search or get_all"))
}
