//! Fits the models that tell what kind of question a query is, to the model-labelled questions in `data/kinds`.

use std::path::Path;

use retentio_rank::fitting::{KINDS, UNIT, WORD_INPUTS, inputs};
use retentio_rank::main_question;

use crate::case::{FOLDS, read_text};
use crate::models::Models;
use crate::{Result, heading, percent, row};

const STEPS: usize = 400;
const RATE: f32 = 12.0;
const MOMENTUM: f32 = 0.95;
const PENALTY: f32 = 1e-5;
/// As `Intent::is` has it.
const LIKELY: f32 = 0.3;

type ByKind = [f32; KINDS.len()];

struct Example {
    inputs: Vec<(usize, f32)>,
    labels: ByKind,
}

/// Prints how each model does on a fifth that it was not fitted to, and then fits both to everything.
pub fn fit(models: &mut Models, output: &Path) -> Result<()> {
    let mut paths: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data/kinds"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    paths.sort();
    let text = paths.iter().map(|path| read_text(path)).collect::<Result<Vec<_>>>()?.join("\n");
    let lines: Vec<(&str, &str)> = text.lines().filter_map(|line| line.split_once(" | ")).collect();
    let vectors = models.vectors(&lines.iter().map(|(_, query)| main_question(query)).collect::<Vec<_>>())?;

    let mut bytes = format!("{}\n", models.fingerprint()).into_bytes();
    heading("Precision; recall", KINDS.map(String::from));
    for (name, dimensions) in [("words", 0), ("words and vector", vectors[0].values.len())] {
        let example = |(&(labels, query), vector)| Example {
            inputs: inputs(query, Some(vector).filter(|_| dimensions > 0)),
            labels: KINDS.map(|kind| str::split(labels, ',').any(|label| label.trim() == kind).into()),
        };
        let all: Vec<Example> = lines.iter().zip(&vectors).map(example).collect();
        let (width, part) = (WORD_INPUTS + 1 + dimensions, |is_held| {
            all.iter().enumerate().filter(move |(at, _)| (at % FOLDS == 0) == is_held).map(|(_, it)| it)
        });
        let weights = train(&part(false).collect::<Vec<_>>(), width);
        let held: Vec<_> = part(true).map(|it| (chances(&weights, it), it.labels)).collect();
        let scores = (0..KINDS.len()).map(|kind| {
            let precision = held.iter().filter(|(chances, _)| chances[kind] >= LIKELY).map(|(_, labels)| labels[kind]);
            let positives = held.iter().filter(|(_, labels)| labels[kind] > 0.0);
            format!(
                "{}; {}",
                percent(precision),
                percent(positives.map(|(chances, _)| (chances[kind] >= LIKELY).into()))
            )
        });
        row(name, scores);
        let weights = train(&all.iter().collect::<Vec<_>>(), width);
        bytes.extend(weights.iter().flatten().flat_map(|weight| ((weight * UNIT).round() as i16).to_le_bytes()));
    }
    Ok(std::fs::write(output, bytes)?)
}

fn chances(weights: &[ByKind], example: &Example) -> ByKind {
    let mut sums = ByKind::default();
    for &(at, value) in &example.inputs {
        sums.iter_mut().zip(weights[at]).for_each(|(sum, weight)| *sum += value * weight);
    }
    sums.map(|sum| 1.0 / (1.0 + (-sum).exp()))
}

fn train(examples: &[&Example], width: usize) -> Vec<ByKind> {
    let (mut weights, mut speeds) = (vec![ByKind::default(); width], vec![ByKind::default(); width]);
    for _ in 0..STEPS {
        let all_weights = weights.as_flattened().iter();
        for (speed, weight) in speeds.as_flattened_mut().iter_mut().zip(all_weights) {
            *speed = MOMENTUM * *speed - RATE * PENALTY * weight;
        }
        for example in examples {
            let chances = chances(&weights, example);
            let steps: ByKind =
                std::array::from_fn(|kind| RATE * (example.labels[kind] - chances[kind]) / examples.len() as f32);
            for &(at, value) in &example.inputs {
                speeds[at].iter_mut().zip(steps).for_each(|(speed, step)| *speed += value * step);
            }
        }
        weights.as_flattened_mut().iter_mut().zip(speeds.as_flattened()).for_each(|(weight, speed)| *weight += speed);
    }
    weights
}
