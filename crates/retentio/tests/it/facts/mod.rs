//! Learning, changing and forgetting facts.

mod brief;
pub mod erasure;
mod expiry;
mod learning;
mod ledgers;
mod links;
mod model;
mod notes;
mod properties;
mod questions;
mod wishes;
mod writing;

use retentio::blocking::Entity;
use retentio::config::EmbedderProvider;
use retentio::{Config, Fact, ListFacts, NewEpisode, Parts, Role};

use crate::harness::Story;

const DAY: i64 = 86_400;

/// For stories that search nothing by its meaning.
fn without_models(config: &mut Config, parts: &mut Parts) {
    (config.embedder.provider, config.reranker.enabled) = (EmbedderProvider::None, false);
    (parts.embedder, parts.reranker) = (None, None);
}

pub fn plain_story() -> Story {
    Story::with(without_models)
}

fn user(content: &str) -> NewEpisode {
    NewEpisode::new(content)
}

fn assistant(content: &str) -> NewEpisode {
    NewEpisode::new(content).role(Role::Assistant)
}

/// Noon on a day of March 2026, whose first is a Sunday.
fn march(day: i64) -> retentio::Time {
    crate::harness::time("2026-03-01T12:00:00Z").plus_seconds((day - 1) * DAY)
}

/// Said in a conversation of its own, on a day of March.
fn on(day: i64, content: &str) -> NewEpisode {
    user(content).time(march(day)).session(format!("day {day}"))
}

fn ticket(day: i64, content: &str) -> NewEpisode {
    on(day, content).role(Role::Note).entity_type("organisation")
}

fn facts(entity: &Entity, request: impl Into<ListFacts>) -> Vec<Fact> {
    entity.facts(request).unwrap().facts
}

fn history() -> ListFacts {
    ListFacts::default().history(true)
}

/// The objects of the facts listed, in lower case and in alphabetical order.
fn objects(entity: &Entity, request: impl Into<ListFacts>) -> Vec<String> {
    let mut objects: Vec<String> = facts(entity, request).iter().map(|fact| fact.object.to_lowercase()).collect();
    objects.sort();
    objects
}

/// The one fact, past or present, whose object holds this.
#[track_caller]
fn fact_with(entity: &Entity, object: &str) -> Fact {
    let all = facts(entity, history());
    match all.iter().filter(|fact| fact.object.contains(object)).collect::<Vec<_>>().as_slice() {
        [only] => (*only).clone(),
        _ => panic!("not exactly one fact has {object:?}: {all:#?}"),
    }
}

fn context(entity: &Entity, query: &str) -> String {
    entity.context(query).unwrap().text
}
