//! A whole turn of an agent: prime the context, store what is new, call the model, store its reply.
//!
//! Clients resend their history with no ids, so each message gets one from a hash chain over those before it. That
//! cannot tell a resent conversation from a new one with the very same words: naming the session can.

use std::collections::HashSet;

use retentio_core::message::{Chain, Conversation};
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Error, NewEpisode, Result, Role, Scope, id, json, limits};
use retentio_store::Listing;
use serde_json::Value;

use super::remember;
use crate::read::context;
use crate::state::Engine;
use crate::{EndTurn, OnConflict, OpenTurn, Primed, Remember, Remembered, Turn};

/// How many of the latest episodes are searched for the place at which a history goes on.
const RECENT: usize = 100;

pub(crate) fn begin(engine: &Engine, scope: &Scope, mut request: Turn) -> Result<OpenTurn> {
    request.session.iter_mut().for_each(json::mend_text);
    let mut turns = said_in(&request.messages)?;
    let Some(first) = turns.first() else {
        return context_only(engine, scope, request);
    };
    let mut session = request.session.clone().unwrap_or_else(|| id::derived("chat", &[&first.content]));
    let mut after = session.clone();

    // The context comes first, or the question would be recalled as its own best answer.
    let mut wanted = request.context;
    wanted.query = wanted.query.or_else(|| last_question(&turns));
    wanted.agent = request.agent.clone();
    let primed = context::context(engine, scope, wanted)?;
    let primed = without_turns(primed, &turns)?;

    let listing =
        Listing { newest_first: true, session: request.session.as_deref(), limit: RECENT, ..Listing::default() };
    let mut recent = engine.store.read()?.episodes(scope, &listing)?;
    recent.retain(|episode| episode.agent == request.agent);
    if let Some((known, name, id)) = last_stored_reply(&turns, &recent) {
        (session, after) = (name.to_owned(), id.to_owned());
        turns.drain(..=known);
    }
    let mut stored = 0;
    for batch in turns.chunks(limits::BATCH) {
        let written = store(engine, scope, batch.to_vec(), &session, &after, request.agent.clone())?;
        stored += written.episodes.iter().filter(|receipt| !receipt.duplicate).count();
        after = written.episodes.last().and_then(|receipt| receipt.external_id.clone()).unwrap_or(after);
    }
    Ok(OpenTurn { context: primed, session, after, stored, agent: request.agent })
}

pub(crate) fn end(engine: &Engine, scope: &Scope, request: EndTurn) -> Result<Remembered> {
    if request.session.is_empty() || request.after.is_empty() {
        return Err(Error::invalid("after", "give the `session` and `after` that `begin_turn` returned"));
    }
    match said_in(&request.messages)? {
        turns if turns.is_empty() => Ok(Remembered::default()),
        turns => store(engine, scope, turns, &request.session, &request.after, request.agent),
    }
}

/// A turn with no text, such as a picture alone, still gets the profile.
fn context_only(engine: &Engine, scope: &Scope, request: Turn) -> Result<OpenTurn> {
    if request.messages.is_empty() {
        return Err(Error::invalid("messages", "there are none; give the conversation so far"));
    }
    let session = request.session.unwrap_or_else(|| id::random("chat"));
    let context = context::context(engine, scope, crate::Context { agent: request.agent.clone(), ..request.context })?;
    Ok(OpenTurn { context, after: session.clone(), session, stored: 0, agent: request.agent })
}

/// System prompts are left out: they are the application's, and often differ from one call to the next.
fn said_in(messages: &[Value]) -> Result<Vec<NewEpisode>> {
    let mut turns = Conversation::read(messages)?.episodes;
    turns.retain(|turn| turn.role != Role::System);
    Ok(turns)
}

fn last_question(turns: &[NewEpisode]) -> Option<String> {
    let text = without_blocks(&turns.iter().rfind(|turn| turn.role == Role::User)?.content);
    Some(text[text.ceil_char_boundary(text.len().saturating_sub(limits::QUERY_BYTES))..].to_owned())
}

/// The model is sent the history anyway.
fn without_turns(primed: Primed, turns: &[NewEpisode]) -> Result<Primed> {
    let sent: HashSet<&str> = turns.iter().map(|turn| turn.content.trim()).collect();
    let is_sent =
        |item: &&Item| matches!(item.kind, ItemKind::Episode | ItemKind::Turn) && sent.contains(item.text.trim());
    if !primed.items.iter().any(|item| is_sent(&item)) {
        return Ok(primed);
    }
    let mut memory = primed.working_memory()?;
    for item in primed.items.iter().filter(is_sent) {
        memory.remove(&item.id);
    }
    Ok(Primed { left_out: primed.left_out, degraded: primed.degraded, ..Primed::of(memory) })
}

/// The place in `turns` of the model's last reply, with its session and external id, if that reply is stored. Going on
/// from there keeps a history whose oldest turns have been dropped from being stored again under a new chain.
fn last_stored_reply<'a>(turns: &[NewEpisode], recent: &'a [Episode]) -> Option<(usize, &'a str, &'a str)> {
    let place = turns.iter().rposition(|turn| turn.role == Role::Assistant)?;
    let is_same = |turn: &NewEpisode, stored: &Episode| turn.role == stored.role && turn.content == stored.content;
    let is_reply = |&(at, stored): &(usize, &Episode)| {
        let before = recent[at + 1..].iter().find(|earlier| earlier.session == stored.session);
        let follows_alike = turns[..place].last().is_none_or(|turn| before.is_some_and(|before| is_same(turn, before)));
        is_same(&turns[place], stored) && follows_alike
    };
    let (_, stored) = recent.iter().enumerate().find(is_reply)?;
    Some((place, stored.session.as_deref()?, stored.external_id.as_deref()?))
}

fn store(
    engine: &Engine,
    scope: &Scope,
    mut turns: Vec<NewEpisode>,
    session: &str,
    after: &str,
    agent: Option<String>,
) -> Result<Remembered> {
    let mut chain = Chain::new(after);
    turns.iter_mut().for_each(|turn| chain.identify(turn));
    remember::remember(
        engine,
        scope,
        Remember { agent, ..Remember::new(turns).session(session).on_conflict(OnConflict::Keep) },
    )
}
