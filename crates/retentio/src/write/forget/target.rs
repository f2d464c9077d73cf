//! What an erasure names, and which episodes that is.

use std::collections::{BTreeSet, HashSet};

use retentio_core::fold::{self, GroupKey};
use retentio_core::graph::Graph;
use retentio_core::name::{self, Mentions};
use retentio_core::{Assertion, Claim, Code, Effect, Episode, Error, Fact, Result, Scope, limits};

use super::plan::Holdings;
use crate::Forget;
use crate::read::{episodes, facts};
use crate::state::Engine;

pub(super) enum Target<'a> {
    Episode(&'a str),
    Session(&'a str),
    Person(&'a str),
    Fact(Box<Fact>),
    Entity,
}

/// What is to go, before anything made from it is counted.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    /// The ids of episodes.
    pub episodes: HashSet<String>,
    /// The keys of the names of a person, whom no claim may go on naming.
    pub names: BTreeSet<String>,
    pub agent: Option<&'a str>,
}

impl<'a> Target<'a> {
    pub fn of(engine: &Engine, scope: &Scope, request: &'a Forget) -> Result<Self> {
        match (&request.episode, &request.session, &request.person, &request.fact, request.everything) {
            (Some(id), None, None, None, false) => Ok(Self::Episode(id)),
            (None, Some(session), None, None, false) => {
                limits::name("session", session).map(|()| Self::Session(session))
            }
            (None, None, Some(person), None, false) => {
                limits::name("person", person.trim()).map(|()| Self::Person(person))
            }
            (None, None, None, Some(id), false) => {
                Ok(Self::Fact(facts::find(engine, scope, id, request.agent.as_deref())?.into()))
            }
            (None, None, None, None, true) => Ok(Self::Entity),
            _ => Err(Error::new(
                Code::InvalidInput,
                "give exactly one of `episode`, `session`, `person`, `fact` and `everything`",
            )),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Episode(_) => "episode",
            Self::Session(_) => "session",
            Self::Person(_) => "person",
            Self::Fact(_) => "fact",
            Self::Entity => "entity",
        }
    }

    pub fn select<'s>(&self, engine: &Engine, holdings: &Holdings, agent: Option<&'s str>) -> Result<Selection<'s>> {
        let mut selection = Selection { agent, ..Selection::default() };
        let reachable: Vec<&Episode> =
            holdings.episodes.iter().filter(|episode| selection.reaches(episode.private_to())).collect();
        let those = |wanted: &dyn Fn(&Episode) -> bool| {
            reachable.iter().copied().filter(|episode| wanted(episode)).collect::<Vec<_>>()
        };
        let chosen = match self {
            Self::Episode(id) => Some(those(&|episode| episode.id == *id))
                .filter(|it| !it.is_empty())
                .ok_or_else(|| episodes::not_found(id))?,
            Self::Session(session) => those(&|episode| episode.session.as_deref() == Some(session)),
            Self::Fact(fact) => {
                let sources = sources_of(engine, holdings, fact, agent)?;
                those(&|episode| sources.contains(&episode.id))
            }
            Self::Person(person) => {
                let known_as = names_of(holdings, person)?;
                let turns = those(&|episode| speaker_keys(episode).any(|key| known_as.contains(&key)));
                selection.names = turns.iter().flat_map(|turn| speaker_keys(turn)).chain(known_as).collect();
                turns
            }
            Self::Entity if reachable.len() < holdings.episodes.len() => {
                let detail =
                    "the entity has other agents' private episodes; erase it as the application, with no `agent`";
                return Err(Error::new(Code::Forbidden, detail));
            }
            Self::Entity => reachable.clone(),
        };
        let records: HashSet<&String> = chosen.iter().filter_map(|episode| episode.external_id.as_ref()).collect();
        let revisions = those(&|episode| episode.external_id.as_ref().is_some_and(|id| records.contains(id)));
        selection.episodes = chosen.iter().chain(&revisions).map(|episode| episode.id.clone()).collect();
        Ok(selection)
    }
}

impl Selection<'_> {
    /// Whether the caller may erase something that is private to `owner`.
    pub fn reaches(&self, owner: Option<&str>) -> bool {
        self.agent.is_none() || owner.is_none() || owner == self.agent
    }

    pub fn is_named_in<'t>(&self, texts: impl IntoIterator<Item = &'t String>) -> bool {
        let has_a_name = |text: &String| {
            let text = Mentions::of(text);
            self.names.iter().any(|name| text.has(name))
        };
        !self.names.is_empty() && texts.into_iter().any(has_a_name)
    }

    pub fn is_named_by(&self, claim: &Claim) -> bool {
        self.is_named_in(
            [&claim.subject, &claim.object, &claim.text].into_iter().chain(&claim.topic).chain(&claim.reason),
        )
    }
}

fn speaker_keys(episode: &Episode) -> impl Iterator<Item = String> {
    episode.name.iter().chain(&episode.speaker_id).map(|name| name::key(name))
}

/// The ids of the episodes that say that a fact holds, or that it held.
fn sources_of(engine: &Engine, holdings: &Holdings, fact: &Fact, agent: Option<&str>) -> Result<HashSet<String>> {
    let key = GroupKey::of_fact(fact, &engine.registry);
    let group: Vec<Assertion> =
        holdings.assertions.iter().filter(|(group, _)| *group == key).map(|(_, it)| it.clone()).collect();
    let found = fold::fold(&group, &engine.registry, agent, None).into_iter().find(|it| it.fact.id == fact.id);
    let says_it = |assertion: &&Assertion| assertion.claim.effect != Effect::Invalidates;
    let assertions = found.ok_or_else(|| facts::not_found(&fact.id))?.assertions;
    Ok(assertions.into_iter().filter(says_it).map(|assertion| assertion.episode.clone()).collect())
}

/// The keys of the name given, and of the others that the graph knows the person by.
fn names_of(holdings: &Holdings, person: &str) -> Result<BTreeSet<String>> {
    let facts: Vec<&Fact> = holdings.folds.iter().flat_map(|(_, folded)| folded.in_any_view()).collect();
    let (entity, aliases) = (holdings.scope.entity(), &holdings.aliases);
    if name::subject_named(person, entity, aliases) == entity {
        return Err(Error::invalid(
            "person",
            "that name means the entity itself; erase the entity, or change its aliases",
        ));
    }
    let graph = Graph::new(entity, aliases, &facts);
    let node = graph.find(person).filter(|&node| node != Graph::ENTITY).map(|node| &graph.nodes[node]);
    let others = node.into_iter().flat_map(|node| node.aliases.iter().chain([&node.name])).map(String::as_str);
    Ok(others.chain([person]).map(name::key).collect())
}
