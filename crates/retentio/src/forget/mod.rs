//! Erasure: an episode leaves with everything that was made from it, in one commit.
//!
//! It calls no model. To find what read an episode it goes through all of the entity's episodes and assertions, under
//! its lock, so it takes as long as loading the entity does.

pub(crate) mod audit;
mod plan;
pub(crate) mod sweep;
mod target;

use std::time::{Duration, Instant};

use plan::{Holdings, Plan};
use retentio_core::{Episode, Result, Scope, TextHash};
use retentio_store::Intent;
pub(crate) use target::Selection;
use target::Target;

use crate::engine::Engine;
use crate::{Erased, Forget, Forgotten};

/// How long a scrub of SQLite's log waits for its readers: in the background, in an erasure, and in one that says `wait`.
pub(crate) const BACKGROUND_PATIENCE: Duration = Duration::from_millis(100);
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

/// The background's share of forgetting: scheduled sweeps, and the scrubs that erasures have left pending.
#[derive(Default)]
pub(crate) struct Chores {
    last_sweep: Option<Instant>,
}

impl Chores {
    /// Does what is due.
    pub fn run(&mut self, engine: &Engine) -> Result<()> {
        let interval = Duration::from_secs(engine.config.forgetting.sweep_seconds);
        if !interval.is_zero() && self.last_sweep.is_none_or(|last| last.elapsed() >= interval) {
            self.last_sweep = Some(Instant::now());
            sweep::run(engine, None, false)?;
        }
        engine.store.scrub(BACKGROUND_PATIENCE)
    }
}

/// The texts of an episode that have vectors, its facts' sentences aside.
pub(crate) fn passage_hashes(engine: &Engine, episode: &Episode) -> impl Iterator<Item = TextHash> + use<> {
    let keys = &engine.config.episodes.metadata_keys;
    let passages = if episode.expired { Vec::new() } else { retentio_rank::passages(episode, keys) };
    passages.into_iter().map(|passage| TextHash::of(&passage.text))
}
