//! Times, in milliseconds.

use std::time::Instant;

use crate::Result;

#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    /// Does `work`, and notes how long it took.
    pub fn time<T, E>(&mut self, work: impl FnOnce() -> std::result::Result<T, E>) -> Result<T>
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        let started = Instant::now();
        let value = work().map_err(Into::into)?;
        self.push(started.elapsed().as_secs_f64() * 1e3);
        Ok(value)
    }

    pub fn push(&mut self, milliseconds: f64) {
        self.0.insert(self.0.partition_point(|&other| other < milliseconds), milliseconds);
    }

    pub fn merged(all: impl Iterator<Item = Self>) -> Self {
        let mut times: Vec<f64> = all.flat_map(|times| times.0).collect();
        times.sort_by(f64::total_cmp);
        Self(times)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn p50(&self) -> f64 {
        self.percentile(50)
    }

    pub fn p99(&self) -> f64 {
        self.percentile(99)
    }

    fn percentile(&self, rank: usize) -> f64 {
        self.0.get(self.0.len() * rank / 100).copied().unwrap_or(f64::NAN)
    }
}

/// Prints a time beside the one that it is held to.
pub fn report(what: &str, time: f64, against: &str, floor: f64) {
    println!("{what}: {time:.2} ms, {:.2} times {against} ({floor:.2} ms)", time / floor);
}
