//! Reading facts: lists, one fact with its evidence, conflicts, the graph, and what worked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use retentio_core::fold::{self, GroupKey};
use retentio_core::graph::{self, DEFAULT_DEPTH};
use retentio_core::{Assertion, Code, Episode, Error, Fact, Result, Scope, Status, Time, limits, name};
use retentio_store::{Db, JobKind};

use super::progress;
use crate::api::cursor;
use crate::state::{Engine, Sheet, View};
use crate::{
    Conflict, Conflicts, Edge, FactDetail, FactSource, Facts, GetFact, GetGraph, Graph, ListFacts, ListWorked,
    Viewpoint, Worked,
};

/// Where a fact comes in a list: its entity's place in the request, its subject, predicate, start, value, last saying
/// and id.
type Position = (usize, String, String, i64, u64, i64, String);

/// Waits briefly for the writes before a read of facts, and says what it could not wait for.
pub(super) fn catch_up(view: View<'_>) -> Result<Vec<String>> {
    Ok(Vec::from_iter(progress::catch_up(view, &[JobKind::Consolidate, JobKind::Link], view.deadline(None))?))
}

pub(crate) fn list(view: View<'_>, request: ListFacts) -> Result<Facts> {
    let view = view.as_agent(request.agent.as_deref())?;
    let engine = view.engine;
    let size = cursor::page_size(request.limit)?;
    let after: Option<Position> = cursor::position(request.cursor.as_deref())?;
    let scopes = view.with_also(&request.also)?;
    let mut degraded = scopes.iter().map(|scope| catch_up(view.view(scope))).collect::<Result<Vec<_>>>()?.concat();
    degraded.dedup();
    let caches = scopes.iter().map(|scope| engine.cached(scope)).collect::<Result<Vec<_>>>()?;
    let moment = engine.moment(request.as_of.or(request.known_at.map(|known_at| known_at.min(engine.now()))));
    let status = request.status.or((!request.history).then_some(Status::Current));
    let predicate = request.predicate.as_deref().map(|predicate| engine.registry.canonical(predicate));
    let (agent, topic) = (view.agent(), request.topic.as_deref().map(fold::topic_key));

    let (mut sheets, mut found) = (Vec::new(), Vec::new());
    for (place, (scope, cached)) in scopes.iter().zip(&caches).enumerate() {
        let sheet = match request.known_at {
            Some(known_at) => Arc::new(sheet_known_at(engine, scope, agent, known_at)?),
            None => cached.read().facts.sheet(scope.entity(), agent, engine.now()),
        };
        let subject = request
            .subject
            .as_deref()
            .map(|it| name::key(name::subject_named(it, scope.entity(), &cached.read().profile.aliases)));
        for (at, fact) in sheet.facts.iter().enumerate() {
            let is_wanted = status.is_none_or(|status| sheet.status(at, moment.time) == status)
                && predicate.as_ref().is_none_or(|predicate| *predicate == fact.predicate)
                && (topic.is_none() || topic == fact.topic.as_deref().map(fold::topic_key))
                && subject.as_ref().is_none_or(|subject| *subject == name::key(&fact.subject));
            found.extend(is_wanted.then(|| (position(place, fact), at)));
        }
        sheets.push(sheet);
    }
    found.retain(|(position, _)| after.as_ref().is_none_or(|after| position > after));
    found.sort();
    let next_cursor = cursor::cut(&mut found, size, |(position, _)| position.clone());
    Ok(Facts {
        facts: found.iter().map(|(position, at)| sheets[position.0].read(*at, moment)).collect(),
        next_cursor,
        degraded,
    })
}

fn position(place: usize, fact: &Fact) -> Position {
    // Ids are random, and a value is too long for a cursor.
    let value = u128::from_le_bytes(retentio_core::id::digest(&[fact.object.as_bytes()])) as u64;
    let (start, last_said) = (fact.valid_from.micros(), fact.last_said.micros());
    (place, name::key(&fact.subject), fact.predicate.clone(), start, value, last_said, fact.id.clone())
}

/// Only the latest folds are stored, so an earlier belief is folded when it is asked for.
fn sheet_known_at(engine: &Engine, scope: &Scope, agent: Option<&str>, known_at: Time) -> Result<Sheet> {
    let mut groups: BTreeMap<GroupKey, Vec<Assertion>> = BTreeMap::new();
    for (group, assertion) in engine.store.read()?.assertions(scope)? {
        groups.entry(group).or_default().push(assertion);
    }
    let folds = groups.values().flat_map(|assertions| fold::fold(assertions, &engine.registry, agent, Some(known_at)));
    let now = engine.now();
    let folds = folds.filter(|supported| supported.expires_at().is_none_or(|expiry| now < expiry));
    Ok(Sheet::new(scope.entity(), folds.map(|supported| supported.fact).collect()))
}

/// The assertions behind a fact that the caller can see.
pub(crate) fn evidence(view: View<'_>, db: &mut Db<'_>, fact: &Fact) -> Result<Vec<Assertion>> {
    let registry = &view.engine.registry;
    let group = db.assertions_in(view.scope, &GroupKey::of_fact(fact, registry))?;
    let found = fold::fold(&group, registry, view.agent(), None).into_iter().find(|it| it.fact.id == fact.id);
    Ok(found.ok_or_else(|| not_found(&fact.id))?.assertions.into_iter().cloned().collect())
}

/// The fact with this id, as it stands now.
pub(crate) fn find(view: View<'_>, id: &str) -> Result<Fact> {
    let sheet = view.sheet()?;
    Ok(sheet.read(sheet.find(id).ok_or_else(|| not_found(id))?, view.engine.moment(None)))
}

pub(crate) fn get(view: View<'_>, request: GetFact) -> Result<FactDetail> {
    let view = view.as_agent(request.agent.as_deref())?;
    let (engine, scope) = (view.engine, view.scope);
    let (sheet, moment) = (view.sheet()?, engine.moment(None));
    let at = sheet.find(&request.id).ok_or_else(|| not_found(&request.id))?;
    let mut chain: Vec<usize> = sheet.before(at).collect();
    chain.reverse();
    let revisions = chain.into_iter().chain([at]).chain(sheet.after(at)).map(|at| sheet.read(at, moment)).collect();

    let mut db = engine.store.read()?;
    let assertions = evidence(view, &mut db, &sheet.facts[at])?;
    let ids: Vec<&str> = assertions.iter().map(|assertion| assertion.episode.as_str()).collect();
    let episodes = db.episodes_by_id(scope, &ids)?;
    let episodes: BTreeMap<&String, &Episode> = episodes.iter().map(|episode| (&episode.id, episode)).collect();
    // A link has no words of its own.
    let beside = db.assertions_of(scope, &ids)?;
    let with_episode = |assertion: &Assertion| {
        let later = assertion.link.as_ref().and_then(|link| beside.iter().find(|(_, it)| it.id == link.later));
        let quote = &later.map_or(assertion, |(_, later)| later).claim.quote;
        Some(source(assertion, quote, episodes.get(&assertion.episode)?, moment.time))
    };
    let mut sources: Vec<FactSource> = assertions.iter().filter_map(with_episode).collect();
    sources
        .dedup_by(|one, other| (&one.episode, &one.quote, one.effect) == (&other.episode, &other.quote, other.effect));
    Ok(FactDetail { fact: sheet.read(at, moment), sources, revisions })
}

fn source(assertion: &Assertion, quote: &str, episode: &Episode, now: Time) -> FactSource {
    FactSource {
        episode: episode.id.clone(),
        external_id: episode.external_id.clone(),
        session: episode.session.clone(),
        role: episode.role,
        name: episode.name.clone(),
        quote: (!quote.is_empty() && !episode.is_expired(now) && !episode.quarantined).then(|| quote.to_owned()),
        effect: assertion.claim.effect,
        trust: assertion.trust,
        source: assertion.source.clone(),
        said_at: assertion.said_at,
        recorded_at: assertion.recorded_at,
    }
}

pub(crate) fn conflicts(view: View<'_>, request: Viewpoint) -> Result<Conflicts> {
    let view = view.as_agent(request.agent.as_deref())?;
    let degraded = catch_up(view)?;
    let (sheet, moment) = (view.sheet()?, view.engine.moment(request.as_of));
    let conflict = |at: usize| Conflict {
        disputed: sheet.read(at, moment),
        standing: sheet.standing_against(at, moment.time).map(|other| sheet.read(other, moment)).collect(),
    };
    Ok(Conflicts { conflicts: sheet.with_status(Status::Disputed, moment.time).map(conflict).collect(), degraded })
}

pub(crate) fn graph(view: View<'_>, request: GetGraph) -> Result<Graph> {
    let view = view.as_agent(request.agent.as_deref())?;
    let (engine, scope) = (view.engine, view.scope);
    limits::in_range("depth", request.depth.map(|depth| depth as f64), 1.0, limits::GRAPH_DEPTH as f64)?;
    let limit = cursor::page_size(request.limit.or(Some(limits::PAGE)))?;
    let degraded = catch_up(view)?;
    let (cached, moment) = (engine.cached(scope)?, engine.moment(request.as_of));
    let sheet = cached.read().facts.sheet(scope.entity(), view.agent(), engine.now());
    let places: Vec<usize> = sheet.with_status(Status::Current, moment.time).collect();
    let facts: Vec<&Fact> = places.iter().map(|&at| &sheet.facts[at]).collect();
    let graph = graph::Graph::new(scope.entity(), &cached.read().profile.aliases, &facts);

    let mut edges: Vec<usize> = match &request.from {
        None => (0..facts.len()).collect(),
        Some(name) => {
            let missing =
                || Error::new(Code::NotFound, "from: no fact names it at that time; leave it out to see every node");
            let reached =
                graph.walk(graph.find(name).ok_or_else(missing)?, request.depth.unwrap_or(DEFAULT_DEPTH), |_, _| true);
            reached.into_iter().map(|(edge, _)| edge).collect()
        }
    };
    let truncated = edges.len() > limit;
    edges.truncate(limit);
    let nodes: BTreeSet<usize> = edges.iter().flat_map(|&edge| <[usize; 2]>::from(graph.edges[edge])).collect();
    let edge = |edge: usize| {
        let [from, to] = <[usize; 2]>::from(graph.edges[edge]).map(|node| graph.nodes[node].name.clone());
        Edge { from, to, fact: sheet.read(places[edge], moment) }
    };
    let edges = edges.into_iter().map(edge).collect();
    Ok(Graph { nodes: nodes.into_iter().map(|node| graph.nodes[node].clone()).collect(), edges, truncated, degraded })
}

pub(crate) fn worked(view: View<'_>, request: ListWorked) -> Result<Worked> {
    let view = view.as_agent(request.agent.as_deref())?;
    let (engine, scope) = (view.engine, view.scope);
    let mut actions = engine.cached(scope)?.read().tallies(view.viewer());
    let problem = request.problem.as_deref().map(name::key);
    actions.retain(|tally| problem.is_none() || problem == tally.problem.as_deref().map(name::key));
    actions.truncate(limits::PAGE);
    Ok(Worked { actions })
}

pub(crate) fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(80).collect();
    Error::new(Code::NotFound, format!("this entity has no fact {id:?}; give an `id` from its list of facts"))
}
