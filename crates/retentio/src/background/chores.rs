//! Work that belongs to no job: scheduled sweeps, and what an erasure could not finish.

use std::time::{Duration, Instant};

use retentio_core::Result;

use crate::state::Engine;
use crate::write::{expiry, forget};

/// How long emptying the log waits for its readers.
pub(super) const SCRUB_PATIENCE: Duration = Duration::from_millis(100);

/// A large erasure that began this long ago is taken to have died with its process.
const ABANDONED_SECONDS: i64 = 120;

#[derive(Default)]
pub(super) struct Chores {
    last_sweep: Option<Instant>,
}

impl Chores {
    /// Does what is due.
    pub fn run(&mut self, engine: &Engine) -> Result<()> {
        let interval = Duration::from_secs(engine.config.forgetting.sweep_seconds);
        if !interval.is_zero() && self.last_sweep.is_none_or(|last| last.elapsed() >= interval) {
            self.last_sweep = Some(Instant::now());
            expiry::run(engine, None, false)?;
        }
        forget::finish_interrupted(engine, ABANDONED_SECONDS)?;
        engine.store.scrub(SCRUB_PATIENCE)
    }
}
