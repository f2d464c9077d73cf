//! Finding the facts that bear on a query: by meaning, by words, and along the graph's edges.
//!
//! A fact's sentence is short and has no neighbours, so its score is far simpler than an episode's. The weights are set
//! by hand, to put relevance on the same scale; they are not fitted to data.

use retentio_core::fold::Moment;
use retentio_core::graph::{DEFAULT_DEPTH, Graph};
use retentio_core::{Fact, limits};
use retentio_rank::{Cosines, closeness};

use super::Search;
use crate::state::cache::Cached;
use crate::state::{Engine, Sheet};

/// Relevance is the logistic of this, plus the weighted similarity and share of the query's words.
const BIAS: f32 = -4.4;
const SIMILARITY_WEIGHT: f32 = 10.5;
const WORDS_WEIGHT: f32 = 3.0;
/// The relevance of a thing that the query names.
const NAMED: f32 = 0.6;
/// The share of a thing's relevance that each edge passes on.
const PASSED_ON: f32 = 0.6;
/// How many of the best facts lead on into the graph.
const LEADS: usize = 3;

pub(crate) struct FactHit {
    pub fact: Fact,
    pub relevance: f32,
    /// What its relevance is made of, if the request asked.
    pub reasons: Vec<(&'static str, f32)>,
}

/// The moment at which a search reads facts.
pub(crate) fn moment_of(engine: &Engine, search: &Search<'_>) -> Moment {
    let moment = engine.moment(search.request.now);
    Moment { time: search.request.until.map_or(moment.time, |until| until.min(moment.time)), ..moment }
}

/// The facts that bear on a query, best first. A past fact is not among them: it speaks for the one that replaced it.
pub(crate) fn search(sheet: &Sheet, cached: &Cached, search: &Search<'_>, cosines: &Cosines) -> Vec<FactHit> {
    let request = search.request;
    if cached.facts.is_empty() || request.query.trim().is_empty() {
        return Vec::new();
    }
    let moment = moment_of(search.engine, search);
    let lives = &sheet.terms().lives;
    let is_live = |at: usize| moment.time < lives[at].end && request.until.is_none_or(|until| lives[at].start < until);
    let matches = matches(sheet, cached, search, cosines);
    let mut relevances: Vec<f32> = matches.iter().map(direct_relevance).collect();
    for past in (0..relevances.len()).filter(|&at| !is_live(at)) {
        let relevance = std::mem::take(&mut relevances[past]);
        if let Some(heir) = sheet.after(past).take(limits::RECALL_HITS).find(|&at| is_live(at)) {
            relevances[heir] = relevances[heir].max(relevance);
        }
    }
    let inherited = request.explain.then(|| relevances.clone());
    follow_edges(sheet, &request.query, &mut relevances, &is_live);
    let best = best(&relevances, (0..relevances.len()).filter(|&at| is_live(at)), search.limit());
    let reasons = |at: usize, inherited: &[f32]| {
        let ([meaning, words], direct) = (matches[at].map(|part| part.max(0.0)), direct_relevance(&matches[at]));
        let share = direct / (meaning + words).max(f32::EPSILON);
        let indirect = [("replaces", inherited[at] - direct), ("graph", relevances[at] - inherited[at])];
        [[("meaning", meaning * share), ("words", words * share)], indirect].concat()
    };
    let hit = |at| {
        let reasons = inherited.as_deref().map(|inherited| reasons(at, inherited)).unwrap_or_default();
        FactHit { fact: sheet.read(at, moment), relevance: relevances[at], reasons }
    };
    best.into_iter().map(hit).collect()
}

/// For each fact, the weighted match of its meaning and that of its words.
fn matches(sheet: &Sheet, cached: &Cached, search: &Search<'_>, cosines: &Cosines) -> Vec<[f32; 2]> {
    let terms = sheet.terms();
    let parts = |(at, share): (usize, f32)| {
        let similarity = terms.row(at, &cached.index).and_then(|row| cosines.of(row));
        // Until a sentence is embedded, its words stand in for its meaning.
        let similarity = similarity.map_or(0.05 + 0.45 * share, |cosine| closeness(cosine, search.unrelated_cosine));
        [SIMILARITY_WEIGHT * similarity, WORDS_WEIGHT * share]
    };
    sheet.word_shares(&search.request.query).into_iter().enumerate().map(parts).collect()
}

fn direct_relevance([meaning, words]: &[f32; 2]) -> f32 {
    1.0 / (1.0 + (-(BIAS + meaning + words)).exp())
}

/// Raises the facts near the things that the query names, and near those that the best facts name: "my project" finds
/// "works on Heron", which leads to "Heron uses Rust". The entity itself leads nowhere, since everything is near it.
fn follow_edges(sheet: &Sheet, query: &str, relevances: &mut [f32], is_live: &dyn Fn(usize) -> bool) {
    let graph = sheet.graph();
    let named = graph.named_in(query).into_iter().map(|node| (node, NAMED));
    let leads = best(relevances, 0..relevances.len(), LEADS).into_iter().map(|at| (graph.edges[at].1, relevances[at]));
    for (node, relevance) in named.chain(leads).collect::<Vec<_>>() {
        for (at, distance) in graph.walk(node, DEFAULT_DEPTH, |from, edge| from != Graph::ENTITY && is_live(edge)) {
            relevances[at] = relevances[at].max(relevance * PASSED_ON.powi(distance as i32));
        }
    }
}

/// The `count` most relevant of `places`, best first.
fn best(relevances: &[f32], places: impl Iterator<Item = usize>, count: usize) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::with_capacity(count + 1);
    for at in places {
        if best.len() < count || best.last().is_some_and(|&last| relevances[last] < relevances[at]) {
            best.insert(best.partition_point(|&other| relevances[other] >= relevances[at]), at);
            best.truncate(count);
        }
    }
    best
}
