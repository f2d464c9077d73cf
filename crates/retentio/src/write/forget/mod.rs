//! Erasure removes the information that it names, with everything that was made from it, and nothing else.
//!
//! `selection` says what is named, `judge` what that does to each episode, `plan` counts it, and `commits` does it. It
//! calls no model. It reads all of the entity, but holds no lock meanwhile.

pub(crate) mod audit;
mod commits;
mod fact;
mod judge;
mod plan;
mod selection;
pub(super) mod strike;
pub(crate) mod wishes;

use std::time::Duration;

use commits::Remainder;
pub(crate) use commits::finish_interrupted;
use plan::Plan;
use retentio_core::{Result, Trust};
use retentio_store::Sight;
use selection::{Selection, Target};

use super::editing::Editor;
use crate::state::{Engine, View};
use crate::{Forget, Forgotten};

/// How long a scrub of SQLite's log waits for its readers: in an erasure, and in one that says `wait`.
const USUAL_PATIENCE: Duration = Duration::from_secs(2);
const LONG_PATIENCE: Duration = Duration::from_secs(20);

pub(crate) fn forget(view: View<'_>, request: Forget) -> Result<Forgotten> {
    let view = view.as_agent(request.agent.as_deref())?;
    let view = if view.agent().is_some() { view.trusted_as(Trust::Agent) } else { view };
    let editor = Editor::new(view.engine, view.scope)?;
    erase(editor, &Selection::new(view, &request)?, &request)
}

/// The editor is from before the selection was made.
fn erase(editor: Editor<'_>, selection: &Selection<'_>, request: &Forget) -> Result<Forgotten> {
    let (view, engine, scope) = (selection.view, selection.view.engine, selection.view.scope);
    let plan = Plan::new(selection, request.dry_run)?;
    if request.dry_run {
        return Ok(Forgotten { dry_run: true, ..plan.report });
    }
    let is_of_entity = matches!(selection.target, Target::Entity);
    if plan.is_empty() && !(is_of_entity && view.sight() == Sight::Everything) {
        return Ok(Forgotten { files_pending: !scrub(engine, request.wait), ..Forgotten::default() });
    }
    let remainder = Remainder {
        tenant: scope.tenant().as_str().to_owned(),
        entity: scope.entity().to_owned(),
        target: selection.target.name().to_owned(),
        seqs: plan.erased,
        counts: plan.report.erased.clone(),
        only_of: view.agent().filter(|_| !plan.touches_shared).map(str::to_owned),
        began: engine.store.read()?.now()?,
    };
    let audit_id = remainder.carry_out(engine, scope, editor, &plan.edited, &|record| selection.judge(record))?;
    engine.cache.forget(scope);
    engine.activity.wake();
    engine.activity.ask_for_digests(scope);
    engine.count(|counters| counters.episodes_erased += plan.report.erased.episodes as u64);
    Ok(Forgotten { audit_id, files_pending: !scrub(engine, request.wait), ..plan.report })
}

/// Says whether the store's files are clean. The erasure has been committed, so a failure here only leaves this pending.
pub(super) fn scrub(engine: &Engine, wait: bool) -> bool {
    let scrubbed = engine.store.scrub(if wait { LONG_PATIENCE } else { USUAL_PATIENCE });
    scrubbed.inspect_err(|error| tracing::warn!(%error, "erased text is still in the store's log")).is_ok()
}
