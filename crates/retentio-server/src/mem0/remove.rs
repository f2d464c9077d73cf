//! delete, delete_all and delete_users. Each erases for good, with the facts that were learned.

use std::collections::{BTreeMap, BTreeSet};

use retentio::{Episode, Error, Forget, KeyRole, ListEpisodes, Result};
use serde_json::{Value, json};

use super::filter::Filter;
use super::memory;
use super::options::Options;
use super::owner::{self, Kind};
use crate::access::Caller;

pub(super) fn one(caller: &Caller, options: Options) -> Result<Value> {
    erase_each(caller, vec![named(caller, "id", options)?])?;
    Ok(json!({ "message": "Memory deleted successfully!" }))
}

/// Every entry is checked before any is erased.
pub(super) fn batch(caller: &Caller, options: Options) -> Result<Value> {
    let checked = |(place, entry)| {
        named(caller, "memory_id", entry).map_err(|error| error.within(format_args!("memories[{place}]")))
    };
    let episodes = options.batch()?.into_iter().enumerate().map(checked).collect::<Result<_>>()?;
    Ok(deleted(erase_each(caller, episodes)?))
}

pub(super) fn matching(caller: &Caller, mut options: Options) -> Result<Value> {
    let filter = Filter::take(&mut options, &["metadata"])?;
    options.finish()?;
    Ok(deleted(erase_matching(caller, &filter)?))
}

pub(super) fn owner(caller: &Caller, mut options: Options) -> Result<Value> {
    let (kind, name): (String, String) = (options.require("type")?, options.require("name")?);
    options.finish()?;
    let kind = Kind::ALL.into_iter().find(|known| known.name() == kind);
    let kind = kind.ok_or_else(|| Error::invalid("type", "give user, agent, app or run"))?;
    Ok(deleted(erase_matching(caller, &Filter::owned_by(kind, &name))?))
}

fn named(caller: &Caller, field: &str, mut options: Options) -> Result<Episode> {
    // There are no linked memories: a memory's older versions always go with it.
    options.take::<bool>("delete_linked")?;
    let id: String = options.require(field)?;
    options.finish()?;
    memory::find(caller, &id)
}

fn erase_matching(caller: &Caller, filter: &Filter) -> Result<usize> {
    let entities = filter.entities(caller, usize::MAX)?;
    // Nothing is erased unless the key opens them all.
    entities.iter().try_for_each(|entity| caller.memory.require(KeyRole::Write, Some(entity)))?;
    let mut count = 0;
    for entity in entities {
        let wanted = |episode: Episode| (episode.revised_by.is_none() && filter.passes(&episode)).then_some(episode.id);
        let listing = ListEpisodes::default().include_private(caller.bound_agent().is_none());
        let ids = memory::scan(caller, &entity, listing, wanted)?;
        let names_the_entity = filter.ids().is_some_and(|ids| ids == [owner::of_entity(&entity)]);
        if names_the_entity && caller.bound_agent().is_none() {
            caller.memory.entity(&entity)?.forget(Forget::everything())?;
            count += ids.len();
        } else {
            count = erase(caller, &entity, ids.into_iter().collect(), count)?;
        }
    }
    Ok(count)
}

fn erase_each(caller: &Caller, episodes: Vec<Episode>) -> Result<usize> {
    let mut by_entity: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for episode in episodes {
        by_entity.entry(episode.entity).or_default().insert(episode.id);
    }
    by_entity.into_iter().try_fold(0, |done, (entity, ids)| erase(caller, &entity, ids, done))
}

/// It is one erasure, however many they are. Returns how many have been deleted by then.
fn erase(caller: &Caller, entity: &str, ids: BTreeSet<String>, done: usize) -> Result<usize> {
    let total = done + ids.len();
    if !ids.is_empty() {
        let erased = caller.memory.entity(entity)?.forget(Forget::matching(move |episode| ids.contains(&episode.id)));
        erased.map_err(|error| if done > 0 { error.within(format_args!("after {done} deletions")) } else { error })?;
    }
    Ok(total)
}

fn deleted(count: usize) -> Value {
    json!({ "message": format!("Successfully deleted {count} memories") })
}
