//! How much of a question's evidence comes back.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use retentio::blocking::Entity;
use retentio::{Code, Context, Error, Mode, Recall, Result};
use serde::Serialize;

use super::cases::Question;

/// One question, in one mode. The shares are absent when it has no labelled evidence.
#[derive(Clone)]
pub struct Outcome {
    at_5: Option<f64>,
    at_10: Option<f64>,
    in_context: Option<f64>,
    milliseconds: f64,
    /// Whether it was answered correctly with memory, and without.
    pub answered: Option<(bool, bool)>,
}

/// Percentages, but for the count and the time.
#[derive(Serialize)]
pub struct Figures {
    pub questions: usize,
    pub recall_at_5: Option<f64>,
    pub recall_at_10: Option<f64>,
    pub any_at_10: Option<f64>,
    pub in_context: Option<f64>,
    pub recall_p50_ms: f64,
    pub correct_with_memory: Option<f64>,
    pub correct_without_memory: Option<f64>,
}

/// A figure measured without one of its models would mislead.
pub fn complete(degraded: &[String]) -> Result<()> {
    degraded.first().map_or(Ok(()), |reason| Err(Error::new(Code::ModelUnavailable, reason)))
}

/// Also returns the context's text. `episodes` has the episode of each message, by id.
pub fn ask(
    entity: &Entity,
    question: &Question,
    episodes: &HashMap<String, String>,
    mode: Mode,
    budget: usize,
) -> Result<(Outcome, String)> {
    let mut recall = Recall::new(&question.text).mode(mode).limit(10).min_relevance(0.0);
    let mut context = Context::new(&question.text).mode(mode).budget(budget);
    (recall.now, context.now) = (question.asked_at, question.asked_at);
    let started = Instant::now();
    let recalled = entity.recall(recall)?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    let context = entity.context(context)?;
    complete(&recalled.degraded).and(complete(&context.degraded))?;

    let evidence: HashSet<&String> = question.evidence.iter().filter_map(|id| episodes.get(id)).collect();
    let share = |found: Vec<&String>| {
        let hits = found.iter().filter(|id| evidence.contains(**id)).count();
        (!evidence.is_empty()).then(|| hits as f64 / evidence.len() as f64)
    };
    let first = |count| recalled.episodes.iter().take(count).map(|episode| &episode.id).collect();
    let in_context = share(context.items.iter().map(|item| &item.id).collect());
    Ok((
        Outcome { at_5: share(first(5)), at_10: share(first(10)), in_context, milliseconds, answered: None },
        context.text,
    ))
}

#[derive(Clone, Default)]
pub struct Tally(BTreeMap<String, Vec<Outcome>>);

impl Tally {
    pub fn add(&mut self, kind: &str, outcome: Outcome) {
        self.0.entry(kind.to_owned()).or_default().push(outcome);
    }

    pub fn overall(&self) -> Figures {
        figures(&self.0.values().flatten().collect::<Vec<_>>())
    }

    pub fn by_kind(&self) -> impl Iterator<Item = (String, Figures)> {
        self.0.iter().map(|(kind, outcomes)| (kind.clone(), figures(&outcomes.iter().collect::<Vec<_>>())))
    }
}

fn figures(outcomes: &[&Outcome]) -> Figures {
    let percent = |of: &dyn Fn(&Outcome) -> Option<f64>| {
        let values: Vec<f64> = outcomes.iter().filter_map(|outcome| of(outcome)).collect();
        (!values.is_empty()).then(|| 100.0 * values.iter().sum::<f64>() / values.len() as f64)
    };
    let mut times: Vec<f64> = outcomes.iter().map(|outcome| outcome.milliseconds).collect();
    times.sort_by(f64::total_cmp);
    Figures {
        questions: outcomes.len(),
        recall_at_5: percent(&|outcome| outcome.at_5),
        recall_at_10: percent(&|outcome| outcome.at_10),
        any_at_10: percent(&|outcome| outcome.at_10.map(f64::ceil)),
        in_context: percent(&|outcome| outcome.in_context),
        recall_p50_ms: times.get(times.len() / 2).copied().unwrap_or_default(),
        correct_with_memory: percent(&|outcome| outcome.answered.map(|(with, _)| with.into())),
        correct_without_memory: percent(&|outcome| outcome.answered.map(|(_, without)| without.into())),
    }
}
