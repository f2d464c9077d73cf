//! The read path: embed the query, rank the entity's index, rerank if asked, and diversify.
//!
//! A model that is missing or late costs quality, never the answer: the reply says what was left out.

pub(crate) mod across;
pub(crate) mod facts;
mod filter;

use std::time::Instant;

use facts::FactHit;
use filter::Filters;
use retentio_core::{Episode, Result, Scope, Tenant, Time, Vector};
use retentio_rank::{
    Boosts, Cosines, Hit, Index, Intent, Kind, Query, RERANK_DEPTH, RERANK_TOKENS, Scoring, Told, Viewer, blend,
    main_question,
};

use super::progress;
use crate::state::cache::Shared;
use crate::state::{Engine, View, observe};
use crate::{Contribution, Mode, Recall, Recalled, RecalledEpisode};

const DEFAULT_LIMIT: usize = 10;
const DEFAULT_MIN_RELEVANCE: f64 = retentio_rank::DEFAULT_MIN_RELEVANCE as f64;
/// A context has room for doubtful episodes, and a model can ignore them. So by default it takes them if the best is
/// this relevant, and then all that have this share of the best one's relevance.
const CONTEXT_LEAST_BEST: f64 = 0.04;
const CONTEXT_LEAST_SHARE: f64 = 0.04;
/// It takes all that there is room for if the question is about memory as a whole, or memory has no more hits than this.
const BROAD: [Kind; 5] = [Kind::Summary, Kind::Order, Kind::State, Kind::Changed, Kind::Open];
const SURELY_BROAD: f32 = 0.5;
const SMALL_MEMORY: usize = 19;
const CLASSIC_WEIGHT: f64 = 0.3;
/// How many times the limit is ranked when some hits will be passed over for others.
const DIVERSITY_POOL: usize = 3;

/// What one recall found, best first.
#[derive(Default)]
pub(crate) struct Found {
    pub episodes: Vec<Hit>,
    pub facts: Vec<FactHit>,
    pub degraded: Vec<String>,
}

/// One recall, checked and with its defaults filled in.
pub(crate) struct Search<'a> {
    pub engine: &'a Engine,
    pub request: &'a Recall,
    /// The entity, and then those that the request adds.
    pub entities: Vec<(Scope, Shared)>,
    /// The moment against which ages and time phrases are read.
    pub now: Time,
    /// Expiry goes by the real clock, which no request can turn back.
    pub viewer: Viewer<'a>,
    pub vector: Option<Vector>,
    /// Its cosine to unrelated texts, which differs from one embedder to another.
    pub unrelated_cosine: f32,
    pub intent: Intent,
    deadline: Option<Instant>,
    degraded: Vec<String>,
}

pub(crate) fn recall(view: View<'_>, request: Recall) -> Result<Recalled> {
    let found = Search::new(view, &request)?.run(false);
    let explained = |hit: &FactHit| (hit.fact.id.clone(), contributions(&hit.reasons));
    Ok(Recalled {
        episodes: found.episodes.iter().map(recalled).collect(),
        fact_explanations: found.facts.iter().filter(|_| request.explain).map(explained).collect(),
        facts: found.facts.into_iter().map(|hit| hit.fact).collect(),
        degraded: found.degraded,
    })
}

impl<'a> Search<'a> {
    pub fn new(view: View<'a>, request: &'a Recall) -> Result<Self> {
        let view = view.as_agent(request.agent.as_deref())?;
        let (engine, scope, deadline) = (view.engine, view.scope, view.deadline(request.deadline_ms));
        filter::validate(request)?;
        let (scopes, mut degraded) = (view.with_also(&request.also)?, Vec::new());
        for scope in &scopes {
            degraded.extend(progress::catch_up(view.view(scope), &progress::ALL_WORK, deadline)?);
        }
        degraded.dedup();
        let with_cache = |scope: Scope| engine.cached(&scope).map(|cached| (scope, cached));
        let entities = scopes.into_iter().map(with_cache).collect::<Result<Vec<_>>>()?;
        let is_empty = entities
            .iter()
            .map(|(_, cached)| cached.read())
            .all(|cached| cached.index.is_empty() && cached.facts.is_empty());
        let now = request.now.unwrap_or_else(|| engine.now());
        let viewer = view.viewer();
        let mut search = Self {
            engine,
            request,
            entities,
            now,
            viewer,
            vector: None,
            unrelated_cosine: 0.0,
            intent: Intent::default(),
            deadline,
            degraded,
        };
        if !is_empty
            && !request.query.trim().is_empty()
            && let Err(error) = search.embed(scope.tenant())
        {
            search.degraded.insert(0, format!("searched by words alone: {error}"));
        }
        if search.vector.is_none() {
            search.intent = Intent::of(&request.query, None);
        }
        Ok(search)
    }

    /// What it has had to do without so far.
    pub fn degraded(&self) -> &[String] {
        &self.degraded
    }

    fn embed(&mut self, tenant: &Tenant) -> Result<()> {
        let models = &self.engine.models;
        let text = self.entities[0].1.read().index.text_to_embed(&self.request.query, Some(self.viewer));
        if let Some(vector) = models.query_vector(&self.engine.store, tenant, &text, self.deadline)? {
            self.unrelated_cosine = models.unrelated_cosine(&vector, self.deadline)?;
            let embedder = models.own_embedder(self.deadline)?;
            self.intent = Intent::of(&self.request.query, embedder.as_ref().map(|it| (&vector, it.fingerprint())));
            self.vector = Some(vector);
        }
        Ok(())
    }

    /// For a context, an episode that nearly repeats a better one is left out, and the default threshold is lower.
    pub fn run(&self, for_context: bool) -> Found {
        let mut found = Found { degraded: self.degraded.clone(), ..Found::default() };
        let least = self.request.min_relevance.unwrap_or(DEFAULT_MIN_RELEVANCE);
        for (scope, cached) in &self.entities {
            let (mut hits, mut facts) = {
                let cached = cached.read();
                let cosines = cached.index.cosines(self.vector.as_ref());
                let sheet = cached.facts.sheet(scope.entity(), self.viewer.agent, self.viewer.clock);
                let told = |key: u32| sheet.told(key, &cached.index, &cosines);
                (self.rank(&cached.index, &cosines, &told, for_context), facts::search(&sheet, &cached, self, &cosines))
            };
            if let Err(error) = self.rerank(&mut hits) {
                found.degraded.push(format!("the reranker was skipped: {error}"));
            }
            let least_of_episodes = match self.request.min_relevance {
                None if for_context => context_threshold(&hits, self.intent),
                _ => least,
            };
            hits.retain(|hit| f64::from(hit.relevance) >= least_of_episodes);
            facts.retain(|hit| f64::from(hit.relevance) >= least);
            if let Some(lambda) = self.request.lambda() {
                hits = cached.read().index.diversify(hits, lambda as f32, self.limit());
            }
            found.episodes.extend(hits);
            found.facts.extend(facts);
        }
        if self.entities.len() > 1 {
            found.episodes.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
            found.facts.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
            found.degraded.dedup();
        }
        found.episodes.truncate(self.limit());
        found.facts.truncate(self.limit());
        self.count(&found);
        found
    }

    pub fn limit(&self) -> usize {
        self.request.limit.unwrap_or(DEFAULT_LIMIT)
    }

    fn rank(&self, index: &Index, cosines: &Cosines, told: &dyn Fn(u32) -> Told, distinct: bool) -> Vec<Hit> {
        let request = self.request;
        let filters = Filters::of(request);
        let wanted = |episode: &Episode| filters.pass(episode);
        let pool = if request.lambda().is_some() { DIVERSITY_POOL } else { 1 };
        let or = |given: Option<f64>, default: f32| given.map_or(default, |given| given as f32);
        let defaults = Boosts::default();
        let query = Query {
            vector: self.vector.as_ref(),
            unrelated_cosine: self.unrelated_cosine,
            scoring: match request.mode {
                Some(Mode::Classic) => {
                    Scoring::Classic { weight: request.recency_weight.unwrap_or(CLASSIC_WEIGHT) as f32 }
                }
                _ => Scoring::Linear,
            },
            intent: self.intent,
            told: Some(told),
            viewer: Some(self.viewer),
            wanted: (!filters.is_empty()).then_some(&wanted),
            boosts: Boosts {
                recency: or(request.recency_weight, defaults.recency),
                importance: or(request.importance_weight, defaults.importance),
                feedback: or(request.feedback_weight, defaults.feedback),
                half_life_days: or(request.half_life_days, defaults.half_life_days),
                importance_half_life_days: self
                    .engine
                    .config
                    .forgetting
                    .importance_half_life_days
                    .map(|days| days as f32),
            },
            limit: (self.limit() * pool).max(RERANK_DEPTH),
            explain: request.explain,
            ..Query::new(&request.query, self.now)
        };
        let hits = index.search_with(&query, cosines);
        if distinct { index.without_near_duplicates(hits) } else { hits }
    }

    fn rerank(&self, hits: &mut [Hit]) -> Result<()> {
        if self.request.mode != Some(Mode::Best) || hits.is_empty() || self.request.query.trim().is_empty() {
            return Ok(());
        }
        let Some(reranker) = self.engine.models.reranker(self.deadline)? else { return Ok(()) };
        let texts: Vec<String> = hits.iter().take(RERANK_DEPTH).map(Hit::rerank_text).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        blend(hits, &reranker.score(main_question(&self.request.query), &texts, RERANK_TOKENS, self.deadline)?);
        Ok(())
    }

    fn count(&self, found: &Found) {
        let mut relevances =
            found.episodes.iter().map(|hit| hit.relevance).chain(found.facts.iter().map(|hit| hit.relevance));
        let is_relevant = relevances.any(|relevance| f64::from(relevance) >= DEFAULT_MIN_RELEVANCE);
        observe::served_episodes(self.engine, found.episodes.iter().map(|hit| &*hit.episode));
        observe::served_facts(
            self.engine,
            facts::moment_of(self.engine, self).time,
            found.facts.iter().map(|hit| &hit.fact),
        );
        self.engine.count(|counters| {
            counters.recalls += 1;
            counters.recalls_with_relevant_hit += u64::from(is_relevant);
            counters.recalls_degraded += u64::from(!found.degraded.is_empty());
        });
    }
}

fn context_threshold(hits: &[Hit], intent: Intent) -> f64 {
    let best = f64::from(hits.iter().map(|hit| hit.relevance).fold(0.0, f32::max));
    match () {
        () if BROAD.iter().any(|&kind| intent[kind] >= SURELY_BROAD) => 0.0,
        () if best < CONTEXT_LEAST_BEST => CONTEXT_LEAST_BEST,
        () if hits.len() <= SMALL_MEMORY || intent.is(Kind::Several) => 0.0,
        () => best * CONTEXT_LEAST_SHARE,
    }
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

fn contributions(parts: &[(&str, f32)]) -> Vec<Contribution> {
    let contribution =
        |&(feature, score): &(&str, f32)| Contribution { feature: feature.to_owned(), score: rounded(score) };
    parts.iter().filter(|(_, score)| *score != 0.0).map(contribution).collect()
}

pub(crate) fn recalled(hit: &Hit) -> RecalledEpisode {
    let episode = &*hit.episode;
    RecalledEpisode {
        id: episode.id.clone(),
        external_id: episode.external_id.clone(),
        entity: episode.entity.clone(),
        content: episode.content.clone(),
        passage: Some(hit.passage()).filter(|passage| *passage != episode.content.trim()).map(str::to_owned),
        role: episode.role,
        name: episode.name.clone(),
        session: episode.session.clone(),
        agent: episode.agent.clone(),
        time: episode.time,
        kind: episode.kind.clone(),
        outcome: episode.outcome.clone(),
        importance: episode.importance,
        metadata: episode.metadata.clone(),
        relevance: rounded(hit.relevance),
        explanation: contributions(&hit.contributions),
    }
}
