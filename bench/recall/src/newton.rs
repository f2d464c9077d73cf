//! Minimises a softmax cross-entropy with an L2 penalty. It is convex, so the answer does not depend on the start.

const MOST_STEPS: usize = 40;
const CONVERGED: f64 = 1e-5;
/// Rows less likely than this are left out of the curvature, which only slows the steps a little.
const NEGLIGIBLE: f32 = 2e-4;

/// Rows of features that compete, and how much of the truth each holds.
#[derive(Clone)]
pub struct Choice {
    pub rows: Vec<f32>,
    pub labels: Vec<f32>,
    pub weight: f32,
    pub fold: usize,
}

impl Choice {
    pub fn scores(&self, weights: &[f32]) -> Vec<f32> {
        self.rows.chunks(weights.len()).map(|row| row.iter().zip(weights).map(|(x, w)| x * w).sum()).collect()
    }
}

/// The weights fitted on everything, and for each fold those fitted on the others.
pub fn fit_folds(choices: &[Choice], start: Vec<f32>, penalty: f64) -> (Vec<f32>, Vec<Vec<f32>>) {
    let all = fit(choices.iter(), start, penalty);
    let without = |fold| fit(choices.iter().filter(move |choice| choice.fold != fold), all.clone(), penalty);
    let by_fold = (0..crate::case::FOLDS).map(without).collect();
    (all, by_fold)
}

fn fit<'a>(choices: impl Iterator<Item = &'a Choice> + Clone, mut weights: Vec<f32>, penalty: f64) -> Vec<f32> {
    let width = weights.len();
    let total: f32 = choices.clone().map(|choice| choice.weight).sum();
    for _ in 0..MOST_STEPS {
        let mut slope: Vec<f64> = weights.iter().map(|&weight| penalty * f64::from(weight)).collect();
        let mut curvature = vec![vec![0.0; width]; width];
        (0..width).for_each(|at| curvature[at][at] = penalty);
        choices.clone().for_each(|choice| add(choice, choice.weight / total, &weights, &mut slope, &mut curvature));
        let step = solve(curvature, slope.clone());
        let decrement: f64 = step.iter().zip(&slope).map(|(step, slope)| step * slope).sum();
        // Far from the minimum a whole step overshoots.
        let damping = (3.0 * decrement.sqrt()).max(1.0);
        weights.iter_mut().zip(step).for_each(|(weight, step)| *weight -= (step / damping) as f32);
        if decrement < CONVERGED {
            break;
        }
    }
    weights
}

fn add(choice: &Choice, weight: f32, weights: &[f32], slope: &mut [f64], curvature: &mut [Vec<f64>]) {
    let scores = choice.scores(weights);
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<f32> = scores.iter().map(|score| (score - best).exp()).collect();
    let (all_odds, truth): (f32, f32) = (odds.iter().sum(), choice.labels.iter().sum());
    let rows = || choice.rows.chunks(weights.len()).zip(odds.iter().map(|odds| odds / all_odds));
    let mut mean = vec![0.0; weights.len()];
    for ((row, chance), label) in rows().zip(&choice.labels) {
        let error = weight * (truth * chance - label);
        slope.iter_mut().zip(row).for_each(|(slope, value)| *slope += f64::from(error * value));
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += chance * value);
    }
    for (row, chance) in rows().filter(|&(_, chance)| chance > NEGLIGIBLE) {
        let centred: Vec<f64> = row.iter().zip(&mean).map(|(value, mean)| f64::from(value - mean)).collect();
        for (line, first) in curvature.iter_mut().zip(&centred) {
            let scale = f64::from(weight * truth * chance) * first;
            line.iter_mut().zip(&centred).for_each(|(cell, second)| *cell += scale * second);
        }
    }
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: Vec<Vec<f64>>, mut values: Vec<f64>) -> Vec<f64> {
    for pivot in 0..values.len() {
        let line = matrix[pivot].clone();
        for other in (0..values.len()).filter(|&other| other != pivot) {
            let factor = matrix[other][pivot] / line[pivot];
            matrix[other].iter_mut().zip(&line).for_each(|(cell, above)| *cell -= factor * above);
            values[other] -= factor * values[pivot];
        }
    }
    values.iter().enumerate().map(|(at, value)| value / matrix[at][at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_log_odds() {
        let choice = |rows: [f32; 4], chance| Choice {
            rows: rows.into(),
            labels: vec![chance, 1.0 - chance],
            weight: 1.0,
            fold: 0,
        };
        let choices = [choice([1.0, 0.0, 0.0, 0.0], 0.75), choice([1.0, 1.0, 0.0, 0.0], 0.5)];
        let weights = fit(choices.iter(), vec![0.0; 2], 1e-9);
        assert!((weights[0] - 3.0_f32.ln()).abs() < 1e-3 && (weights[0] + weights[1]).abs() < 1e-3, "{weights:?}");
    }
}
