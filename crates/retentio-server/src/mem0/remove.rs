//! delete, delete_all and delete_users. Each erases for good, with the facts that were learned.

use std::collections::BTreeSet;

use retentio::{Code, Episode, Error, Forget, ListEpisodes, Result};
use serde_json::{Value, json};

use super::filter::Filter;
use super::memory;
use super::options::Options;
use super::owner::{self, Kind};
use crate::{Caller, Need};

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
    entities
        .iter()
        .try_for_each(|entity| caller.entity(entity, Need::Write, &mut ListEpisodes::default()).map(drop))?;
    let mut count = 0;
    for entity in entities {
        let is_wanted = |episode: &Episode| episode.revised_by.is_none() && filter.passes(episode);
        let episodes = memory::scan(caller, &entity, ListEpisodes::default(), is_wanted)?;
        let names_the_entity = filter.ids().is_some_and(|ids| ids == [owner::of_entity(&entity)]);
        if names_the_entity && caller.bound_agent().is_none() {
            erase(caller, &entity, Forget::everything())?;
            count += episodes.len();
        } else {
            count += erase_each(caller, episodes)?;
        }
    }
    Ok(count)
}

fn erase_each(caller: &Caller, episodes: Vec<Episode>) -> Result<usize> {
    let distinct: BTreeSet<(String, String)> =
        episodes.into_iter().map(|episode| (episode.entity, episode.id)).collect();
    for (done, (entity, id)) in distinct.iter().enumerate() {
        match erase(caller, entity, Forget::episode(id)) {
            Err(error) if error.code != Code::NotFound => {
                return Err(error.within(format_args!("after {done} deletions")));
            }
            _ => {}
        }
    }
    Ok(distinct.len())
}

fn erase(caller: &Caller, entity: &str, mut request: Forget) -> Result<()> {
    caller.entity(entity, Need::Write, &mut request)?.blocking().forget(request).map(drop)
}

fn deleted(count: usize) -> Value {
    json!({ "message": format!("Successfully deleted {count} memories") })
}
