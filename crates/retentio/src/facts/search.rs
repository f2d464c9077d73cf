//! Finding the facts that bear on a query: by meaning, by words, and along the graph's edges.
//!
//! A fact's sentence is short and has no neighbours, so its score is far simpler than an episode's. The weights are set
//! by hand, to put relevance on the same scale; they are not fitted to data.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use retentio_core::fold::{self, Moment};
use retentio_core::graph::{DEFAULT_DEPTH, Graph};
use retentio_core::{Fact, Scope, TextHash, Time, limits};
use retentio_rank::{Cosines, Index, closeness, keywords};

use super::Sheet;
use crate::cache::View;
use crate::engine::Engine;
use crate::recall::Search;

/// Relevance is the logistic of this, plus the weighted similarity and share of the query's words.
const BIAS: f32 = -4.4;
const SIMILARITY_WEIGHT: f32 = 10.5;
const WORDS_WEIGHT: f32 = 3.0;
/// No fact holds many words of a long query, so this many count as all of them.
const ENOUGH_WORDS: usize = 3;
/// The relevance of a thing that the query names.
const NAMED: f32 = 0.6;
/// The share of a thing's relevance that each edge passes on.
const PASSED_ON: f32 = 0.6;
/// How many of the best facts lead on into the graph.
const LEADS: usize = 3;

pub(crate) struct FactHit {
    pub fact: Fact,
    pub relevance: f32,
}

/// What is embedded for a fact's sentence. An entity's id means nothing to a model, and drowns the few words that do.
pub(crate) fn embedded_text(sentence: &str, entity: &str) -> String {
    let about_the_entity = sentence.strip_prefix(entity).filter(|rest| rest.starts_with([' ', '\'']));
    about_the_entity.map_or_else(|| sentence.to_owned(), |rest| format!("The user{rest}"))
}

/// What a search needs of a sheet's facts, by their places.
pub(super) struct Terms {
    /// By the number of a stem.
    postings: Vec<Vec<usize>>,
    sentences: Vec<TextHash>,
    /// Each sentence's row in the index, once it has been found there.
    rows: Vec<OnceLock<u32>>,
    /// From when each is valid, to when it is superseded or withdrawn.
    lives: Vec<Range<Time>>,
}

impl Terms {
    fn new(sheet: &Sheet) -> Self {
        let (mut stems, mut postings) = (sheet.stems.lock(), Vec::<Vec<usize>>::new());
        for (at, fact) in sheet.facts.iter().enumerate() {
            let (predicate, topic) = (fact.predicate.replace('_', " "), fact.topic.as_deref().unwrap_or_default());
            stems.for_each(&format!("{} {predicate} {topic} {}", fact.text, fact.object), |stem| {
                postings.resize_with(postings.len().max(stem as usize + 1), Vec::new);
                let holders = &mut postings[stem as usize];
                holders.extend((holders.last() != Some(&at)).then_some(at));
            });
        }
        // The entity's own name is in nearly every sentence, and tells none apart.
        stems.for_each(sheet.entity(), |stem| postings.get_mut(stem as usize).into_iter().for_each(Vec::clear));
        let sentence = |fact: &Fact| TextHash::of(&embedded_text(&fact.text, sheet.entity()));
        Self {
            postings,
            sentences: sheet.facts.iter().map(sentence).collect(),
            rows: vec![OnceLock::new(); sheet.facts.len()],
            lives: sheet.facts.iter().map(|fact| fact.valid_from..fold::ended_from(fact)).collect(),
        }
    }

    fn row(&self, at: usize, index: &Index) -> Option<u32> {
        let find = || index.row_of(&self.sentences[at]).map(|row| *self.rows[at].get_or_init(|| row));
        self.rows[at].get().copied().or_else(find)
    }
}

impl Sheet {
    /// For each fact, the share of a text's words that it has, from 0 to 1. Common words count for less.
    pub fn word_shares(&self, text: &str) -> Vec<f32> {
        let words: BTreeSet<String> = keywords(text).into_iter().collect();
        let (count, enough) = (self.facts.len() as f32, words.len().min(ENOUGH_WORDS) as f32);
        let mut shares = vec![0.0; self.facts.len()];
        let (postings, stems) = (&self.terms().postings, self.stems.lock());
        for holders in words.iter().filter_map(|word| postings.get(stems.number(word)? as usize)) {
            let rarity = (1.0 + count / holders.len() as f32).ln() / (1.0 + count).ln();
            holders.iter().for_each(|&at| shares[at] = f32::min(shares[at] + rarity / enough, 1.0));
        }
        shares
    }

    pub(super) fn terms(&self) -> &Terms {
        self.terms.get_or_init(|| Terms::new(self))
    }
}

/// The moment at which a search reads facts.
pub(crate) fn moment_of(engine: &Engine, search: &Search<'_>) -> Moment {
    let moment = super::moment(engine, search.request.now);
    Moment { time: search.request.until.map_or(moment.time, |until| until.min(moment.time)), ..moment }
}

/// The facts that bear on a query, best first. A past fact is not among them: it speaks for the one that replaced it.
pub(crate) fn search(
    engine: &Engine,
    scope: &Scope,
    view: &View,
    search: &Search<'_>,
    cosines: &Cosines,
) -> Vec<FactHit> {
    let request = search.request;
    if view.facts.is_empty() || request.query.trim().is_empty() {
        return Vec::new();
    }
    let sheet = Sheet::of(view, scope.entity(), request.agent.as_deref(), search.viewer.clock);
    let moment = moment_of(engine, search);
    let lives = &sheet.terms().lives;
    let is_live = |at: usize| moment.time < lives[at].end && request.until.is_none_or(|until| lives[at].start < until);
    let mut relevances = direct_relevances(&sheet, view, search, cosines);
    for past in (0..relevances.len()).filter(|&at| !is_live(at)) {
        let relevance = std::mem::take(&mut relevances[past]);
        if let Some(heir) = sheet.after(past).take(limits::RECALL_HITS).find(|&at| is_live(at)) {
            relevances[heir] = relevances[heir].max(relevance);
        }
    }
    follow_edges(&sheet, &request.query, &mut relevances, &is_live);
    let best = best(&relevances, (0..relevances.len()).filter(|&at| is_live(at)), search.limit());
    best.into_iter().map(|at| FactHit { fact: sheet.read(at, moment), relevance: relevances[at] }).collect()
}

fn direct_relevances(sheet: &Sheet, view: &View, search: &Search<'_>, cosines: &Cosines) -> Vec<f32> {
    let terms = sheet.terms();
    let relevance = |(at, share): (usize, f32)| {
        let similarity = terms.row(at, &view.index).and_then(|row| cosines.of(row));
        // Until a sentence is embedded, its words stand in for its meaning.
        let similarity = similarity.map_or(0.05 + 0.45 * share, |cosine| closeness(cosine, search.unrelated_cosine));
        1.0 / (1.0 + (-(BIAS + SIMILARITY_WEIGHT * similarity + WORDS_WEIGHT * share)).exp())
    };
    sheet.word_shares(&search.request.query).into_iter().enumerate().map(relevance).collect()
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
