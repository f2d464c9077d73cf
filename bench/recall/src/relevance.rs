//! The relevance's weights, how well it is calibrated, and what each threshold trades.

use retentio_rank::DEFAULT_MIN_RELEVANCE;
use retentio_rank::fitting::signs;

use crate::newton::{Choice, fit_folds};
use crate::sample::{Sample, Samples};
use crate::{heading, percent, print_weights, row};

const PENALTY: f64 = 1e-4;
const THRESHOLDS: [f32; 8] = [0.01, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2, 0.3];
const BANDS: [f32; 6] = [0.0, 0.1, 0.3, 0.6, 0.9, 1.01];

/// Each question, and whether it has an answer.
fn questions(set: &Samples) -> impl Iterator<Item = (&Sample, bool)> {
    let (answerable, unanswerable) = (set.answerable.iter(), set.unanswerable.iter());
    answerable.map(|sample| (sample, true)).chain(unanswerable.map(|sample| (sample, false)))
}

pub fn report(sets: &[Samples]) {
    let width = signs().len();
    // A yes or no is a choice between the question's row and a row of zeros.
    let choice = |set: &Samples, (sample, has_answer): (&Sample, bool)| Choice {
        rows: [&sample.trace.signs[..], &vec![0.0; width]].concat(),
        labels: vec![has_answer.into(), (!has_answer).into()],
        weight: set.weight(),
        fold: sample.fold,
    };
    let choices: Vec<Choice> = sets.iter().flat_map(|set| questions(set).map(move |it| choice(set, it))).collect();
    let (weights, by_fold) = fit_folds(&choices, vec![0.0; width], PENALTY);
    print_weights("Sign", &signs(), &weights);

    let of_hit = |sample: &Sample, place: usize| {
        let mut verdict = sample.trace.verdict;
        verdict.log_odds =
            sample.trace.signs.iter().zip(&by_fold[sample.fold]).map(|(value, weight)| value * weight).sum();
        let hits = &sample.trace.hits;
        hits.get(place).map_or(0.0, |hit| verdict.relevance(place, hits[0].score - hit.score))
    };
    println!("\nPoints of recall@10 lost, then the unanswerable questions with at most two hits, and with none.");
    heading("min_relevance", sets.iter().map(|set| set.name.clone()));
    for threshold in THRESHOLDS {
        let lost = |sample: &Sample| {
            let first = sample.labels.iter().enumerate().take(10);
            first.filter(|&(place, _)| of_hit(sample, place) < threshold).map(|(_, label)| label).sum()
        };
        let cell = |set: &Samples| {
            let at_most = |count| percent(set.unanswerable.iter().map(|it| (of_hit(it, count) < threshold).into()));
            format!("{}, {}%, {}%", percent(set.answerable.iter().map(lost)), at_most(2), at_most(0))
        };
        let mark = if threshold == DEFAULT_MIN_RELEVANCE { " (default)" } else { "" };
        row(&format!("{threshold}{mark}"), sets.iter().map(cell));
    }

    let asked = sets.iter().filter(|set| set.is_original()).flat_map(questions);
    let firsts: Vec<(f32, bool)> = asked.map(|(sample, has_answer)| (of_hit(sample, 0), has_answer)).collect();
    heading("First hit's relevance", ["questions", "mean, %", "answerable, %"].map(String::from));
    for band in BANDS.windows(2) {
        let within = || firsts.iter().filter(|first| (band[0]..band[1]).contains(&first.0));
        let (mean, answerable) = (percent(within().map(|it| it.0)), percent(within().map(|it| it.1.into())));
        row(&format!("{} to {}", band[0], band[1].min(1.0)), [within().count().to_string(), mean, answerable]);
    }
}
