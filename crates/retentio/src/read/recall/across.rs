//! Search across a tenant's entities. The store names the nearest vectors; their episodes are read, filtered, and
//! ranked as one small memory of unrelated notes, so relevance means what it does in a recall.
//!
//! Candidates come from vectors alone. A word that the embedder cannot tell from others, such as an order number, is
//! found only if its sentence is near in meaning too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use retentio_core::{Code, Episode, Error, Result, Scope, Tenant, TextHash, Vector, limits};
use retentio_rank::{Hit, Index, Query, Viewer, main_question, passages};
use retentio_store::JobKind;

use super::{DEFAULT_LIMIT, DEFAULT_MIN_RELEVANCE, filter, recalled};
use crate::state::{Caller, Engine};
use crate::{Recall, Search, Searched};

/// The fewest episodes that are ranked, if there are that many.
const POOL: usize = 50;
/// The store is asked for this many times more vectors whenever too few episodes pass the filters.
const WIDENING: usize = 4;
const MOST_VECTORS: usize = 50_000;

/// The episodes that may be returned, by entity.
type Candidates = HashMap<Scope, Vec<Episode>>;

pub(crate) fn search(caller: Caller<'_>, request: Search) -> Result<Searched> {
    let Search { query, limit, per_entity, min_relevance, agent, role, kinds, since, until, metadata } = request;
    let request =
        Recall { query, limit, min_relevance, agent, role, kinds, since, until, metadata, ..Recall::default() };
    let caller = caller.as_agent(request.agent.as_deref())?;
    let (engine, tenant, viewer) = (caller.engine, caller.tenant_in_sight(), caller.viewer());
    filter::validate(&request)?;
    limits::in_range("per_entity", per_entity.map(|most| most as f64), 1.0, limits::RECALL_HITS as f64)?;
    if request.query.trim().is_empty() {
        return Err(Error::invalid("query", "it is empty; say what to find"));
    }
    let Some(vector) = engine.models.query_vector(&engine.store, tenant, main_question(&request.query), None)? else {
        return Err(Error::new(Code::Unsupported, "search across entities needs an embedder; set `embedder.provider`"));
    };
    let model = engine.models.target(&engine.store)?.unwrap_or_default();
    let limit = limit.unwrap_or(DEFAULT_LIMIT);
    let search = Across { engine, tenant, viewer, request: &request, model, vector, limit, per_entity };

    let mut degraded = Vec::new();
    if engine.store.read()?.has_queued(tenant, JobKind::Index)? {
        degraded.push("some episodes are waiting to be embedded, and were not searched".to_owned());
    }
    let hits = search.rank(search.candidates(&mut degraded)?)?;
    let least = min_relevance.unwrap_or(DEFAULT_MIN_RELEVANCE);
    let relevant = hits.iter().filter(|hit| f64::from(hit.relevance) >= least);
    Ok(Searched { episodes: relevant.take(limit).map(recalled).collect(), degraded })
}

struct Across<'a> {
    engine: &'a Engine,
    tenant: &'a Tenant,
    viewer: Viewer<'a>,
    request: &'a Recall,
    model: String,
    vector: Vector,
    limit: usize,
    per_entity: Option<usize>,
}

impl Across<'_> {
    fn candidates(&self, degraded: &mut Vec<String>) -> Result<Candidates> {
        let store = &self.engine.store;
        let filters = filter::Filters::of(self.request);
        let is_allowed =
            |episode: &Episode| episode.is_searchable() && self.viewer.sees(episode) && filters.pass(episode);
        let (mut candidates, mut seen) = (Candidates::new(), HashSet::new());
        let mut asked = 2 * self.limit.max(POOL);
        loop {
            let mut neighbours = store.nearest(self.tenant, &self.model, &self.vector, asked)?;
            let is_all = neighbours.len() < asked;
            neighbours.retain(|neighbour| seen.insert((neighbour.scope_key.clone(), neighbour.seq)));
            // The sort is stable, so each entity's stay nearest first.
            neighbours.sort_by(|a, b| a.scope_key.cmp(&b.scope_key));
            let mut db = store.read()?;
            for group in neighbours.chunk_by(|a, b| a.scope_key == b.scope_key) {
                let Some(scope) = db.scope_of(&group[0])? else { continue };
                let seqs: Vec<i64> = group.iter().map(|neighbour| neighbour.seq).collect();
                let kept = candidates.entry(scope.clone()).or_default();
                let most = self.per_entity.unwrap_or(self.limit.max(POOL));
                for seqs in seqs.chunks(limits::RECALL_HITS) {
                    if kept.len() < most {
                        let mut episodes = db.episodes_by_seq(&scope, seqs)?;
                        episodes.sort_by_key(|episode| seqs.iter().position(|&seq| seq == episode.seq));
                        kept.extend(episodes.into_iter().filter(is_allowed).take(most - kept.len()));
                    }
                }
            }
            if is_all || candidates.values().map(Vec::len).sum::<usize>() >= self.limit {
                return Ok(candidates);
            }
            if asked == MOST_VECTORS {
                degraded.push(format!("only the {MOST_VECTORS} nearest passages were searched; loosen the filters"));
                return Ok(candidates);
            }
            asked = (asked * WIDENING).min(MOST_VECTORS);
        }
    }

    fn rank(&self, candidates: Candidates) -> Result<Vec<Hit>> {
        let unrelated_cosine = self.engine.models.unrelated_cosine(&self.vector, None)?;
        let metadata_keys = &self.engine.config.episodes.metadata_keys;
        let (mut index, mut originals) = (Index::new(metadata_keys.clone()), Vec::new());
        let mut candidates: Vec<_> = candidates.into_iter().collect();
        candidates.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut db = self.engine.store.read()?;
        for (scope, episodes) in candidates {
            let texts = episodes.iter().flat_map(|episode| passages(episode, metadata_keys));
            let hashes: Vec<TextHash> = texts.map(|passage| TextHash::of(&passage.text)).collect();
            for episode in episodes {
                // Each is alone in its conversation: its neighbours here are not its context.
                let mut alone = episode.clone();
                originals.push(Arc::new(episode));
                (alone.seq, alone.session) = (originals.len() as i64, Some(originals.len().to_string()));
                index.upsert(Arc::new(alone));
            }
            for (hash, vector) in db.vectors_of(&scope, &self.model, &hashes)? {
                index.add_vector(hash, vector);
            }
        }
        let mut hits = index.search(&Query {
            vector: Some(&self.vector),
            unrelated_cosine,
            limit: originals.len(),
            ..Query::new(&self.request.query, self.engine.now())
        });
        hits.iter_mut().for_each(|hit| hit.episode = originals[hit.episode.seq as usize - 1].clone());
        Ok(hits)
    }
}
