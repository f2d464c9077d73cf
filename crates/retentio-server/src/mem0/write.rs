//! add and update.

use std::collections::{BTreeMap, HashSet};

use retentio::{
    Code, Episode, Error, KeyRole, Metadata, NewEpisode, OnConflict, Remember, Result, Role, Thread, Time, Wait,
};
use retentio_core::limits;
use retentio_core::message::Conversation;
use serde_json::{Value, json};

use super::filter::Filter;
use super::memory;
use super::options::Options;
use super::owner::{APP_KEY, Kind};
use crate::access::Caller;

/// How long a write waits to be found by meaning. It is stored, and found by its words, either way.
const WAIT_MS: u64 = 30_000;

pub(super) fn add(caller: &Caller, mut options: Options) -> Result<Value> {
    let (entity, shared) = take_shared(&mut options)?;
    let messages: Vec<Value> = options.require("messages")?;
    limits::at_most("messages", messages.len(), limits::BATCH, "messages")?;
    options.finish()?;

    let conversation = Conversation::read(&messages)?;
    let filed = json!([shared.agent, shared.session, shared.metadata, shared.expires_at]).to_string();
    let mut episodes = Vec::new();
    for turn in conversation.episodes.into_iter().filter(|turn| turn.role != Role::System) {
        let mut episode = shared.clone();
        (episode.content, episode.role, episode.name) = (turn.content, turn.role, turn.name);
        episode.time = episode.time.or(turn.time);
        episodes.push(episode);
    }
    if episodes.is_empty() {
        return Err(Error::invalid("messages", "there is no text to remember; system messages are not kept"));
    }

    let settings = waiting(Remember::default());
    let stored = caller.memory.entity(&entity)?.continue_history(Thread::Filed(&filed), episodes, &settings)?.written;
    let mut results = Vec::new();
    for receipt in &stored.episodes {
        let Some(id) = &receipt.id else { continue };
        let mut result = memory::show(&memory::episode(caller, &entity, id)?);
        result["event"] = if receipt.duplicate { "NONE" } else { "ADD" }.into();
        results.push(result);
    }
    Ok(json!({
        "event_id": results.last().map(|last| &last["id"]),
        "status": "SUCCEEDED",
        "results": results,
        "skipped_parts": conversation.skipped_parts,
        "degraded": stored.degraded,
    }))
}

/// The entity of an add, and what its messages have in common.
fn take_shared(options: &mut Options) -> Result<(String, NewEpisode)> {
    let filter = Filter::take(options, &[])?;
    let not_ids = || Error::invalid("filters", "an add takes only user_id, agent_id, app_id and run_id, one of each");
    let ids = filter.ids().ok_or_else(not_ids)?;
    let id_of = |wanted: Kind| ids.iter().find(|(kind, _)| *kind == wanted).map(|&(_, id)| id);
    for &(kind, id) in &ids {
        limits::name(kind.field(), id)?;
        if id_of(kind) != Some(id) {
            return Err(not_ids());
        }
    }
    let entity = Kind::ALL.into_iter().find_map(|kind| Some(kind.entity(id_of(kind)?))).ok_or_else(not_ids)??;
    let mut shared = NewEpisode::default();
    shared.agent = id_of(Kind::Agent).map(str::to_owned);
    shared.session = id_of(Kind::Run).map(str::to_owned);
    shared.metadata = with_app(options.take("metadata")?.unwrap_or_default(), id_of(Kind::App))?;
    shared.consolidate = options.take("infer")?;
    shared.time = options.take("timestamp")?;
    shared.expires_at = take_expiry(options)?;
    Ok((entity, shared))
}

pub(super) fn update(caller: &Caller, mut options: Options) -> Result<Value> {
    let id: String = options.require("id")?;
    let (entity, revision) = revision(caller, &id, options)?;
    revise(caller, &entity, vec![revision])?;
    Ok(memory::show(&memory::find(caller, &id)?))
}

/// Every entry is checked before any is applied.
pub(super) fn update_batch(caller: &Caller, options: Options) -> Result<Value> {
    let (mut seen, mut by_entity) = (HashSet::new(), BTreeMap::<String, Vec<NewEpisode>>::new());
    for (place, mut entry) in options.batch()?.into_iter().enumerate() {
        let checked = entry.require("memory_id").and_then(|id: String| match seen.insert(id.clone()) {
            true => revision(caller, &id, entry),
            false => Err(Error::invalid("memory_id", "it is in the batch twice; give it once")),
        });
        let (entity, revision) = checked.map_err(|error| error.within(format_args!("memories[{place}]")))?;
        by_entity.entry(entity).or_default().push(revision);
    }
    let mut done = 0;
    for (entity, revisions) in by_entity {
        done +=
            revise(caller, &entity, revisions).map_err(|error| error.within(format_args!("after {done} updates")))?;
    }
    Ok(json!({ "message": format!("Successfully updated {done} memories") }))
}

/// The entity of a memory, and the episode that the options make of it.
fn revision(caller: &Caller, id: &str, mut options: Options) -> Result<(String, NewEpisode)> {
    let old = memory::find(caller, id)?;
    if old.external_id.is_none() {
        let cause = "this memory was stored by another route with no external_id, so it cannot be updated";
        return Err(Error::new(Code::Unsupported, format!("{cause}; delete it and add it again")));
    }
    let mut new = unchanged(&old);
    if let Some(text) = options.take("text")? {
        new.content = text;
    }
    if let Some(metadata) = options.take("metadata")? {
        new.metadata = with_app(metadata, Kind::App.of(&old))?;
    }
    if options.has("expiration_date") {
        new.expires_at = take_expiry(&mut options)?;
    }
    new.time = options.take("timestamp")?.or(new.time);
    options.finish()?;
    new.validate()?;
    caller.memory.require(KeyRole::Write, Some(&old.entity))?;
    Ok((old.entity, new))
}

fn unchanged(old: &Episode) -> NewEpisode {
    let Episode { content, name, speaker_id, session, agent, external_id, kind, outcome, actions, metadata, .. } =
        old.clone();
    let mut new = NewEpisode::new(content).role(old.role).time(old.time).actions(actions).metadata(metadata);
    (new.name, new.speaker_id, new.session, new.agent) = (name, speaker_id, session, agent);
    (new.external_id, new.kind, new.outcome) = (external_id, kind, outcome);
    (new.sentiment, new.expires_at) = (old.sentiment, old.expires_at.filter(|_| old.facts_expire));
    new.importance(old.importance).visibility(old.visibility).consolidate(old.consolidate)
}

fn revise(caller: &Caller, entity: &str, revisions: Vec<NewEpisode>) -> Result<usize> {
    let request = waiting(Remember::new(revisions).on_conflict(OnConflict::Revise).restore_erased(true));
    Ok(caller.memory.entity(entity)?.remember(request)?.episodes.len())
}

fn waiting(request: Remember) -> Remember {
    request.wait(Wait::Searchable).deadline_ms(WAIT_MS)
}

fn take_expiry(options: &mut Options) -> Result<Option<Time>> {
    let end = options.take("expiration_date")?.map(memory::end_of).transpose();
    match end.map_err(|error| error.within("expiration_date"))? {
        Some(end) if end <= Time::now() => {
            Err(Error::invalid("expiration_date", "it has passed, and expiry removes the text; give a later date"))
        }
        end => Ok(end),
    }
}

fn with_app(mut metadata: Metadata, app: Option<&str>) -> Result<Metadata> {
    if metadata.contains_key(APP_KEY) {
        return Err(Error::invalid("metadata", format!("the key {APP_KEY} is reserved; pass app_id instead")));
    }
    metadata.extend(app.map(|app| (APP_KEY.to_owned(), app.into())));
    Ok(metadata)
}
