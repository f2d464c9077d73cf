//! The score's weights, what each group of features is worth, and the cross-encoder's blend.

use std::collections::BTreeSet;

use retentio_rank::fitting::{LOGIT_WEIGHT, features};
use retentio_rank::{RERANK_DEPTH, main_question};

use crate::models::Models;
use crate::newton::{Choice, fit_folds};
use crate::sample::{Sample, Samples};
use crate::{Result, heading, percent, print_weights, row};

const PENALTY: f64 = 0.002;

/// By set, question and turn on its shortlist.
type Scores = Vec<Vec<Vec<f32>>>;

fn order(scores: &[f32]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

fn recall(sample: &Sample, scores: &[f32], depth: usize) -> f32 {
    order(scores).into_iter().take(depth).map(|at| sample.labels[at]).sum()
}

fn recalls<'a>(sets: &'a [Samples], scores: &'a Scores, depth: usize) -> impl Iterator<Item = String> {
    let of_set = move |(set, scores): (&Samples, &Vec<Vec<f32>>)| {
        percent(set.answerable.iter().zip(scores).map(|(sample, scores)| recall(sample, scores, depth)))
    };
    sets.iter().zip(scores).map(of_set)
}

fn names(sets: &[Samples]) -> impl Iterator<Item = String> {
    sets.iter().map(|set| set.name.clone())
}

/// Fits the features that `is_used` names. Returns their weights, and each question's scores from a fit that never saw
/// its conversation.
fn cross_validate(sets: &[Samples], is_used: impl Fn(&str) -> bool) -> (Vec<f32>, Scores) {
    let all = features();
    let columns: Vec<usize> = (0..all.len()).filter(|&column| is_used(all[column].0)).collect();
    let choice = |set: &Samples, sample: &Sample| Choice {
        rows: sample.trace.features.iter().flat_map(|turn| columns.iter().map(|&column| turn[column])).collect(),
        labels: sample.labels.clone(),
        weight: set.weight(),
        fold: sample.fold,
    };
    let choices: Vec<Choice> = sets.iter().flat_map(|set| set.answerable.iter().map(|it| choice(set, it))).collect();
    let (weights, by_fold) = fit_folds(&choices, vec![0.0; columns.len()], PENALTY);
    let mut scores = choices.iter().map(|choice| choice.scores(&by_fold[choice.fold]));
    (weights, sets.iter().map(|set| scores.by_ref().take(set.answerable.len()).collect()).collect())
}

pub fn report(sets: &[Samples]) -> Scores {
    let (weights, scores) = cross_validate(sets, |_| true);
    print_weights("Feature", &features(), &weights);
    let shipped = |sample: &Sample| sample.trace.hits.iter().map(|hit| hit.score).collect();
    let shipped: Scores = sets.iter().map(|set| set.answerable.iter().map(shipped).collect()).collect();
    heading("fast", names(sets));
    row("recall@10, shipped weights", recalls(sets, &shipped, 10));
    for depth in [1, 5, 10, 40] {
        row(&format!("recall@{depth}, cross-validated"), recalls(sets, &scores, depth));
    }
    by_kind(sets, &scores);
    scores
}

fn by_kind(sets: &[Samples], scores: &Scores) {
    heading("Kind", ["questions", "recall@10, cross-validated"].map(String::from));
    for (set, scores) in sets.iter().zip(scores).filter(|(set, _)| set.is_original()) {
        for kind in set.answerable.iter().map(|sample| &sample.kind).collect::<BTreeSet<_>>() {
            let of_kind = set.answerable.iter().zip(scores).filter(|(sample, _)| sample.kind == *kind);
            let found: Vec<f32> = of_kind.map(|(sample, scores)| recall(sample, scores, 10)).collect();
            row(&format!("{} {kind}", set.name), [found.len().to_string(), percent(found)]);
        }
    }
}

/// A feature's group is the first word of its name. The shortlist stays as it is, so a group is worth at least this.
pub fn ablate(sets: &[Samples]) {
    fn group_of(name: &str) -> &str {
        name.split('_').next().unwrap_or(name)
    }
    let mut groups: Vec<&str> = features().into_iter().map(|(name, _)| group_of(name)).collect();
    groups.dedup();
    heading("recall@10, cross-validated", names(sets));
    for group in groups {
        row(&format!("without `{group}`"), recalls(sets, &cross_validate(sets, |name| group_of(name) != group).1, 10));
    }
    let is_plain = |name: &str| matches!(group_of(name), "meaning" | "words");
    row("`meaning` and `words` alone", recalls(sets, &cross_validate(sets, is_plain).1, 10));
}

pub fn blend(sets: &[Samples], scores: &Scores, models: &mut Models) -> Result<()> {
    let mut choices = Vec::new();
    let originals = || sets.iter().zip(scores).filter(|(set, _)| set.is_original());
    for (set, scores) in originals() {
        eprintln!("reranking {}", set.name);
        for (sample, scores) in set.answerable.iter().zip(scores) {
            let first: Vec<usize> = order(scores).into_iter().take(RERANK_DEPTH).collect();
            let texts: Vec<String> = first.iter().map(|&at| sample.trace.hits[at].rerank_text()).collect();
            let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
            let logits = models.logits(main_question(&sample.query), &texts)?;
            let rows = first.iter().zip(logits).flat_map(|(&at, logit)| [scores[at], logit]).collect();
            let labels = first.iter().map(|&at| sample.labels[at]).collect();
            choices.push(Choice { rows, labels, weight: set.weight(), fold: sample.fold });
        }
    }
    let (weights, by_fold) = fit_folds(&choices, vec![0.0; 2], PENALTY);
    print_weights("Blend", &[("cross_encoder", LOGIT_WEIGHT)], &[weights[1] / weights[0]]);
    heading("best", originals().map(|(set, _)| set.name.clone()));
    for depth in [1, 5, 10] {
        let mut found = choices.iter().map(|choice| {
            order(&choice.scores(&by_fold[choice.fold])).into_iter().take(depth).map(|at| choice.labels[at]).sum()
        });
        let cells = originals().map(|(set, _)| percent(found.by_ref().take(set.answerable.len())));
        row(&format!("recall@{depth}, cross-validated"), cells);
    }
    Ok(())
}
