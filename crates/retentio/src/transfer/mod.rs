//! Memory in bulk, on its way in or out.

use retentio_core::{Code, Error, Result, Scope};
use retentio_store::{Commit, Priority};

use crate::engine::Engine;
use crate::remember::{Draft, Rules, append};
use crate::{Receipt, Remember, blocking};

/// The steps of an import. They are for `retentio-import`, and not a stable API.
#[doc(hidden)]
impl blocking::Entity {
    /// What `remember` would do with these episodes.
    pub fn rehearse(&self, request: Remember) -> Result<Vec<Receipt>> {
        let (engine, scope) = (self.engine(), &self.scope);
        let drafts = request.episodes.into_iter().map(|episode| Draft::new(engine, episode)).collect::<Result<_>>()?;
        let tombstones = (!request.restore_erased).then(|| engine.tombstones(scope)).transpose()?;
        let rules = Rules { on_conflict: request.on_conflict, tombstones, priority: Priority::Bulk };
        let appended = commit_unless(true, engine, scope, |commit| append(engine, commit, drafts, &rules))?;
        Ok(appended.into_iter().map(|appended| appended.receipt).collect())
    }
}

/// A commit which, in a dry run, does all its work and is then rolled back. So a dry run counts as the real one would.
fn commit_unless<T>(
    dry_run: bool,
    engine: &Engine,
    scope: &Scope,
    work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
) -> Result<T> {
    let mut outcome = None;
    let ended = engine.store.commit(scope, |commit| match work(commit)? {
        value if dry_run => {
            outcome = Some(value);
            Err(Error::new(Code::Internal, "a dry run is rolled back"))
        }
        value => Ok(value),
    });
    engine.activity.wake();
    outcome.map_or(ended, Ok)
}
