//! Memory in bulk, on its way in or out. What is public here is for `retentio-import`, and is not a stable API.

#![allow(missing_docs)]

mod export;
pub mod format;
mod restore;
mod rows;

use retentio_core::{Code, Error, Result, Scope};
use retentio_store::{Commit, Priority};
pub use rows::{Cell, Row};

use crate::engine::Engine;
use crate::remember::{Draft, Rules, append};
use crate::{OnConflict, Receipt, Remember, blocking};

/// How an import writes.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub dry_run: bool,
    pub restore_erased: bool,
}

#[doc(hidden)]
impl blocking::Entity {
    /// What `remember` would do with these episodes.
    pub fn rehearse(&self, request: Remember) -> Result<Vec<Receipt>> {
        let (engine, scope) = (self.engine(), &self.scope);
        let drafts = request.episodes.into_iter().map(|episode| Draft::new(engine, episode)).collect::<Result<_>>()?;
        let run = Run { dry_run: true, restore_erased: request.restore_erased };
        let rules = run.rules(engine, scope, request.on_conflict)?;
        let appended = run.commit(engine, scope, |commit| append(engine, commit, drafts, &rules))?;
        Ok(appended.into_iter().map(|appended| appended.receipt).collect())
    }
}

impl Run {
    fn rules(self, engine: &Engine, scope: &Scope, on_conflict: OnConflict) -> Result<Rules> {
        let tombstones = (!self.restore_erased).then(|| engine.tombstones(scope)).transpose()?;
        Ok(Rules { on_conflict, tombstones, priority: Priority::Bulk })
    }

    /// A dry run does all the work of a commit and then rolls it back, so it counts as the real one would.
    fn commit<T>(self, engine: &Engine, scope: &Scope, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        let mut outcome = None;
        let ended = engine.store.commit(scope, |commit| match work(commit)? {
            value if self.dry_run => {
                outcome = Some(value);
                Err(Error::new(Code::Internal, "a dry run is rolled back"))
            }
            value => Ok(value),
        });
        engine.activity.wake();
        outcome.map_or(ended, Ok)
    }
}
