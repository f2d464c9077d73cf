//! Reading episodes back as they were stored.

use retentio_core::{Code, Episode, Error, Result, Scope, Time, json, limits};
use retentio_store::Listing;

use crate::api::cursor;
use crate::state::Engine;
use crate::{Buffer, Episodes, GetEpisode, ListEpisodes};

pub(crate) fn list(engine: &Engine, scope: &Scope, request: ListEpisodes) -> Result<Episodes> {
    let size = cursor::page_size(request.limit)?;
    let session = request.session.as_deref().map(json::without_nul);
    let listing = Listing {
        after: cursor::position(request.cursor.as_deref())?,
        newest_first: request.newest_first,
        session: session.as_deref(),
        quarantined: request.quarantined,
        with_hidden: false,
        limit: size + 1,
    };
    let mut page = match request.external_id {
        Some(id) => listing.among(engine.store.read()?.episodes_by_external_id(scope, &[&id])?),
        None => engine.store.read()?.episodes(scope, &listing)?,
    };
    let next_cursor = cursor::cut(&mut page, size, |episode| episode.seq);
    let now = engine.now();
    let episodes = page.into_iter().filter_map(|episode| as_seen(episode, request.agent.as_deref(), now)).collect();
    Ok(Episodes { episodes, next_cursor })
}

pub(crate) fn get(engine: &Engine, scope: &Scope, request: GetEpisode) -> Result<Episode> {
    let episode = engine.store.read()?.episode(scope, &request.id)?;
    episode
        .and_then(|episode| as_seen(episode, request.agent.as_deref(), engine.now()))
        .ok_or_else(|| not_found(&request.id))
}

pub(crate) fn buffer(engine: &Engine, scope: &Scope, request: Buffer) -> Result<Episodes> {
    let turns = request.turns.unwrap_or(engine.config.context.buffer_turns);
    limits::in_range("turns", Some(turns as f64), 0.0, limits::PAGE as f64)?;
    let now = engine.now();
    let is_seen = |episode: &Episode| episode.is_visible_to(request.agent.as_deref()) && !episode.is_expired(now);
    let turns = engine.cached(scope)?.read().index.last_turns(&request.session, turns, &is_seen);
    Ok(Episodes { episodes: turns.iter().map(|turn| Episode::clone(turn)).collect(), next_cursor: None })
}

pub(crate) fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(80).collect();
    Error::new(Code::NotFound, format!("this entity has no episode {id:?}; give the `id` that its write returned"))
}

/// The application sees every episode; an agent does not see those private to others. Nobody sees expired text.
pub(crate) fn as_seen(mut episode: Episode, agent: Option<&str>, now: Time) -> Option<Episode> {
    if episode.is_expired(now) {
        episode.expire();
    }
    (agent.is_none() || episode.is_visible_to(agent)).then_some(episode)
}
