//! Reading episodes back as they were stored.

use retentio_core::{Episode, Result, Time, id, json, limits};
use retentio_store::Listing;

use crate::api::cursor;
use crate::state::View;
use crate::{Buffer, Episodes, GetEpisode, ListEpisodes};

pub(crate) fn list(view: View<'_>, request: ListEpisodes) -> Result<Episodes> {
    let view = view.as_agent(request.agent.as_deref())?;
    let (engine, scope, size) = (view.engine, view.scope, cursor::page_size(request.limit)?);
    // A cursor hides its `seq`, whose gaps would count other agents' private episodes.
    let masked = |nonce: u64, seq: i64| seq ^ engine.tombstones(scope).mask(nonce);
    let session = request.session.as_deref().map(json::without_nul);
    let listing = Listing {
        sight: if request.include_private { view.sight() } else { view.usual_sight() },
        after: cursor::position(request.cursor.as_deref())?.map(|(nonce, seq)| masked(nonce, seq)),
        newest_first: request.newest_first,
        session: session.as_deref(),
        quarantined: request.quarantined,
        with_hidden: false,
        limit: size + 1,
    };
    let mut page = match &request.external_id {
        Some(id) => listing.among(engine.store.read()?.episodes_by_external_id(scope, &[id])?),
        None => engine.store.read()?.episodes(scope, &listing)?,
    };
    let (nonce, now) = (id::nonce(), engine.now());
    let next_cursor = cursor::cut(&mut page, size, |episode| (nonce, masked(nonce, episode.seq)));
    Ok(Episodes { episodes: page.into_iter().map(|episode| as_of(episode, now)).collect(), next_cursor })
}

pub(crate) fn get(view: View<'_>, request: GetEpisode) -> Result<Episode> {
    let view = view.as_agent(request.agent.as_deref())?;
    Ok(as_of(view.episode(&mut view.engine.store.read()?, &request.id)?, view.engine.now()))
}

pub(crate) fn buffer(view: View<'_>, request: Buffer) -> Result<Episodes> {
    let (viewer, engine) = (view.as_agent(request.agent.as_deref())?.viewer(), view.engine);
    let turns = request.turns.unwrap_or(engine.config.context.buffer_turns);
    limits::in_range("turns", Some(turns as f64), 0.0, limits::PAGE as f64)?;
    let turns = engine.cached(view.scope)?.read().index.last_turns(&request.session, turns, &|turn| viewer.sees(turn));
    Ok(Episodes { episodes: turns.iter().map(|turn| Episode::clone(turn)).collect(), next_cursor: None })
}

/// Nobody sees expired text, swept yet or not.
fn as_of(mut episode: Episode, now: Time) -> Episode {
    if episode.is_expired(now) {
        episode.expire();
    }
    episode
}
