//! Puts each question to a real index, and keeps the shortlist with its features.

use std::collections::HashMap;
use std::sync::Arc;

use retentio_core::{Claim, Episode, Role, TextHash, Vector};
use retentio_rank::fitting::{Trace, trace};
use retentio_rank::{Hit, Index, Intent, Query, Told, UNRELATED_TEXTS, key_of, passages, unrelated_cosine};

use crate::Result;
use crate::case::{Case, Message, Question, Set};
use crate::models::Models;

/// Assistants write seven eighths of a chat. Unless all is embedded, their turns are only in so many sessions, those
/// nearest to the question. Each of the others takes the vector of the user's turn before it.
const NEAREST_SESSIONS: usize = 4;

pub struct Sample {
    pub query: String,
    pub kind: String,
    pub fold: usize,
    pub trace: Trace,
    /// For each turn on the shortlist, its share of the question's evidence.
    pub labels: Vec<f32>,
}

pub struct Samples {
    pub name: String,
    pub share: f32,
    pub answerable: Vec<Sample>,
    pub unanswerable: Vec<Sample>,
}

impl Samples {
    /// What each question counts in a fit. A larger set counts for more, but not in proportion.
    pub fn weight(&self) -> f32 {
        self.share / (self.answerable.len() as f32).sqrt()
    }

    pub fn is_original(&self) -> bool {
        self.share >= 1.0
    }
}

pub fn search(set: &Set, models: &mut Models, embed_all: bool) -> Result<Samples> {
    let unrelated = models.vectors(&UNRELATED_TEXTS)?;
    let mut samples = Samples { name: set.name.clone(), share: set.share, answerable: vec![], unanswerable: vec![] };
    for case in set.cases.iter().filter(|case| !case.questions.is_empty()) {
        let episodes: Vec<Arc<Episode>> = case.messages.iter().zip(1..).map(episode).collect();
        let mut index = Index::new(Vec::new());
        episodes.iter().for_each(|episode| index.upsert(episode.clone()));
        let asked: Vec<String> = case.questions.iter().map(|asked| index.text_to_embed(&asked.text, None)).collect();
        let vectors = models.vectors(&asked.iter().map(String::as_str).collect::<Vec<_>>())?;
        if set.has_vectors {
            // A history with several questions has no part that is far from all of them.
            let is_whole = embed_all || case.questions.iter().filter(|it| !it.evidence.is_empty()).count() > 1;
            embed(&mut index, &episodes, (!is_whole).then(|| &vectors[0]), models)?;
        }
        let facts = facts_by_key(&episodes, models)?;
        for (question, vector) in case.questions.iter().zip(&vectors) {
            let told = |key: u32| {
                let and = |told: Told, (predicate, sentence): &(String, Vector)| {
                    told.and(predicate, set.has_vectors.then(|| sentence.cosine(vector)))
                };
                facts.get(&key).into_iter().flatten().fold(Told::default(), and)
            };
            let query = Query {
                intent: Intent::of(&question.text, set.has_vectors.then_some((vector, models.fingerprint()))),
                told: Some(&told),
                vector: set.has_vectors.then_some(vector),
                unrelated_cosine: unrelated_cosine(vector, &unrelated),
                ..Query::new(&question.text, question.asked_at)
            };
            let list = if question.evidence.is_empty() { &mut samples.unanswerable } else { &mut samples.answerable };
            list.push(label(case, question, trace(&index, &query)));
        }
    }
    Ok(samples)
}

/// The predicate of each fact, and the vector of its sentence.
fn facts_by_key(episodes: &[Arc<Episode>], models: &mut Models) -> Result<HashMap<u32, Vec<(String, Vector)>>> {
    let claims = models.claims(&episodes.iter().map(Arc::as_ref).collect::<Vec<_>>())?;
    let sentences: Vec<&str> = claims.iter().flatten().map(|claim| claim.text.as_str()).collect();
    let mut vectors = models.vectors(&sentences)?.into_iter();
    let of_episode = |(episode, claims): (&Arc<Episode>, Vec<Claim>)| {
        (key_of(&episode.id), claims.into_iter().map(|claim| claim.predicate).zip(vectors.by_ref()).collect())
    };
    Ok(episodes.iter().zip(claims).map(of_episode).collect())
}

fn label(case: &Case, question: &Question, mut trace: Trace) -> Sample {
    let mut evidence = question.evidence.clone();
    evidence.sort();
    evidence.dedup();
    if evidence.is_empty() {
        trace.features = Vec::new();
    }
    let label = |hit: &Hit| f32::from(evidence.contains(&hit.episode.id)) / evidence.len().max(1) as f32;
    let labels = trace.hits.iter().map(label).collect();
    Sample { query: question.text.clone(), kind: question.kind.clone(), fold: case.fold, trace, labels }
}

fn episode((message, seq): (&Message, i64)) -> Arc<Episode> {
    let mut episode = Episode::default();
    let Message { id, session, role, name, time, content } = message.clone();
    (episode.id, episode.session, episode.role, episode.name) = (id, session, role, name);
    (episode.time, episode.content, episode.seq, episode.importance) = (time, content, seq, 0.5);
    Arc::new(episode)
}

fn embed(index: &mut Index, episodes: &[Arc<Episode>], near: Option<&Vector>, models: &mut Models) -> Result<()> {
    let texts = |episode: &Episode| passages(episode, &[]).into_iter().map(|passage| passage.text);
    let mut add = |index: &mut Index, is_chosen: &dyn Fn(&Episode) -> bool| -> Result<()> {
        let chosen: Vec<String> = episodes.iter().filter(|it| is_chosen(it)).flat_map(|it| texts(it)).collect();
        let vectors = models.vectors(&chosen.iter().map(String::as_str).collect::<Vec<_>>())?;
        chosen.iter().zip(vectors).for_each(|(text, vector)| index.add_vector(TextHash::of(text), vector));
        Ok(())
    };
    add(index, &|episode| near.is_none() || episode.role != Role::Assistant)?;
    let Some(near) = near else { return Ok(()) };

    let mut nearness: HashMap<&Option<String>, f32> = HashMap::new();
    let mut last = None;
    for (episode, text) in episodes.iter().flat_map(|episode| texts(episode).map(move |text| (episode, text))) {
        match (retentio_rank::fitting::vector(index, &TextHash::of(&text)), &last) {
            (Some(vector), _) => {
                let best = nearness.entry(&episode.session).or_insert(f32::MIN);
                *best = best.max(vector.cosine(near));
                last = Some(vector);
            }
            (None, Some(last)) => index.add_vector(TextHash::of(&text), last.clone()),
            (None, None) => {}
        }
    }
    let mut sessions: Vec<_> = nearness.into_iter().collect();
    sessions.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    sessions.truncate(NEAREST_SESSIONS);
    add(index, &|episode| sessions.iter().any(|(session, _)| **session == episode.session))
}
