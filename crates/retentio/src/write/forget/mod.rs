//! Erasure: an episode leaves with everything that was made from it, in one commit.
//!
//! It calls no model. To find what read an episode it goes through all of the entity's episodes and assertions, under
//! its lock, so it takes as long as loading the entity does.

pub(crate) mod audit;
mod plan;
pub(crate) mod sweep;
mod target;

use std::time::Duration;

use plan::{Holdings, Plan};
use retentio_core::{Result, Scope};
use retentio_store::Intent;
pub(crate) use target::Selection;
use target::Target;

use crate::state::Engine;
use crate::{Erased, Forget, Forgotten};

/// How long a scrub of SQLite's log waits for its readers: in an erasure, and in one that says `wait`.
const USUAL_PATIENCE: Duration = Duration::from_secs(2);
const LONG_PATIENCE: Duration = Duration::from_secs(20);

pub(crate) fn forget(engine: &Engine, scope: &Scope, request: Forget) -> Result<Forgotten> {
    let target = Target::of(engine, scope, &request)?;
    let agent = request.agent.as_deref();
    let plan_for = |holdings: Holdings| Ok(Plan::new(engine, target.select(engine, &holdings, agent)?, holdings));
    if request.dry_run {
        let plan = plan_for(Holdings::read(&mut engine.store.read()?, scope)?)?;
        return Ok(Forgotten { dry_run: true, ..plan.report() });
    }
    let tombstones = engine.tombstones(scope)?;
    let forgotten = engine.store.amend(scope, Intent::Durable, |commit| {
        let plan = plan_for(Holdings::read(&mut commit.db, scope)?)?;
        let mut forgotten = plan.report();
        if matches!(target, Target::Entity) {
            commit.count_unsupported(-commit.head().profile.unsupported_turns)?;
            commit.removes_text()?;
            commit.erase_entity()?;
        } else if plan.is_empty() {
            return Ok(Forgotten { erased: Erased::default(), ..forgotten });
        } else {
            commit.mark_erased(&plan.tombstone_names().map(|id| tombstones.of(id)).collect::<Vec<_>>())?;
            commit.erase_paused()?;
            plan.apply(engine, commit)?;
        }
        forgotten.audit_id = Some(audit::write(commit, &tombstones, target.name(), &forgotten.erased)?);
        Ok(forgotten)
    })?;
    let forgotten = match forgotten {
        Some(forgotten) => forgotten,
        // There is no such entity, and a target that must exist says so here.
        None => plan_for(Holdings::none(scope))?.report(),
    };
    engine.cache.forget(scope);
    engine.activity.wake();
    engine.activity.ask_for_digests(scope);
    engine.count(|counters| counters.episodes_erased += forgotten.erased.episodes as u64);
    Ok(Forgotten { files_pending: !scrub(engine, request.wait), ..forgotten })
}

/// What erasing a person would start from.
pub(crate) fn select_person(engine: &Engine, scope: &Scope, person: &str) -> Result<Selection<'static>> {
    let request = Forget::person(person);
    Target::of(engine, scope, &request)?.select(engine, &Holdings::read(&mut engine.store.read()?, scope)?, None)
}

/// Says whether the store's files are clean. The erasure has been committed, so a failure here only leaves this pending.
fn scrub(engine: &Engine, wait: bool) -> bool {
    let scrubbed = engine.store.scrub(if wait { LONG_PATIENCE } else { USUAL_PATIENCE });
    scrubbed.inspect_err(|error| tracing::warn!(%error, "erased text is still in the store's log")).is_ok()
}
