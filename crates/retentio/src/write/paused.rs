//! Pausing and resuming working memories.

use retentio_core::working::{Snapshot, WorkingMemory};
use retentio_core::{Code, Error, Result, id, json, limits};
use retentio_extract::redact;

use crate::state::View;
use crate::{Discarded, Pause, Paused, PausedId, Primed};

const DEFAULT_SECONDS: u32 = 24 * 3_600;
const LONGEST_SECONDS: u32 = limits::PAUSE_DAYS * 24 * 3_600;

pub(crate) fn pause(view: View<'_>, request: Pause) -> Result<Paused> {
    let (engine, scope, agent) = (view.engine, view.scope, view.as_agent(request.agent.as_deref())?.agent());
    let id = request.id.unwrap_or_else(|| id::random("wm"));
    let seconds = request.ttl_seconds.unwrap_or(DEFAULT_SECONDS);
    limits::in_range("ttl_seconds", Some(seconds.into()), 1.0, LONGEST_SECONDS.into())?;
    let budget = request.budget.unwrap_or(engine.config.context.budget);
    let encoding = request.encoding.unwrap_or(engine.config.context.encoding);
    let mut snapshot = Snapshot { budget, encoding, items: request.items };
    for item in &mut snapshot.items {
        json::mend_text(&mut item.text);
        retentio_core::private::strip(&mut item.text);
        if engine.config.episodes.redact {
            redact::credentials(&mut item.text);
        }
    }
    let body = serde_json::to_string(&WorkingMemory::try_from(snapshot)?);
    let body =
        body.map_err(|error| Error::new(Code::Internal, format!("cannot encode the working memory: {error}")))?;
    engine.store.pause(scope, &key(&id, agent)?, agent, &body, seconds.into())?;
    Ok(Paused { id, expires_at: engine.now().plus_seconds(seconds.into()) })
}

pub(crate) fn resume(view: View<'_>, request: PausedId) -> Result<Primed> {
    let (engine, scope, agent) = (view.engine, view.scope, view.as_agent(request.agent.as_deref())?.agent());
    let Some(body) = engine.store.paused(scope, &key(&request.id, agent)?)? else {
        let detail = format!("no working memory is paused as {:?}; it may have expired, or been erased", request.id);
        return Err(Error::new(Code::NotFound, detail));
    };
    let mut memory: WorkingMemory = json::parse(body.as_bytes())?;
    memory.expire(engine.now());
    Ok(Primed::of(memory))
}

pub(crate) fn discard(view: View<'_>, request: PausedId) -> Result<Discarded> {
    let (engine, scope, agent) = (view.engine, view.scope, view.as_agent(request.agent.as_deref())?.agent());
    Ok(Discarded { discarded: engine.store.discard_paused(scope, &key(&request.id, agent)?)? })
}

/// It may hold what is private to its agent, so each agent has its own ids.
fn key(id: &str, agent: Option<&str>) -> Result<String> {
    limits::name("id", id)?;
    Ok(id::derived("wm", &[id, agent.unwrap_or_default()]))
}
