//! Consolidation: from episodes to assertions.

use retentio_core::{Episode, Result, Scope};
use retentio_store::Intent;

use crate::engine::Engine;
use crate::jobs::{Batch, Outcome};

pub(crate) fn run(engine: &Engine, batch: &Batch) -> Result<()> {
    let done = batch.jobs.iter().map(|(job, _)| job.clone()).collect();
    batch.settle(engine, Intent::Rewritable, |_| Ok(Outcome { done, ..Outcome::default() }))
}

/// The sentences of an episode's assertions, to be embedded.
pub(crate) fn derived_texts(_engine: &Engine, _scope: &Scope, _episode: &Episode) -> Result<Vec<String>> {
    Ok(Vec::new())
}
