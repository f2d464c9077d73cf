//! A whole turn of an agent: prime the context, store what is new, call the model, store its reply.

use std::collections::HashSet;

use retentio_core::message::{Chain, Conversation};
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Error, NewEpisode, Result, Role, id, json, limits};
use retentio_store::Listing;
use serde_json::Value;

use super::history::{self, Continued, Thread};
use super::remember;
use crate::read::context;
use crate::state::View;
use crate::{Context, EndTurn, OnConflict, OpenTurn, Primed, Remember, Remembered, Turn};

/// The key in a reply's metadata that holds the provider's id for it.
const REPLY_ID: &str = "reply_id";

pub(crate) fn begin(view: View<'_>, mut request: Turn) -> Result<OpenTurn> {
    request.session.iter_mut().for_each(json::mend_text);
    let view = view.as_agent(request.agent.as_deref())?;
    if request.messages.is_empty() {
        return Err(Error::invalid("messages", "there are none; give the conversation so far"));
    }
    let (turns, agent) = (said_in(&request.messages)?, view.agent().map(str::to_owned));
    let earlier = request.previous_reply_id.as_deref().map_or(Ok(Vec::new()), |id| up_to_reply(view, id))?;
    let again = |it: &Episode| NewEpisode::new(&it.content).role(it.role);
    let whole: Vec<NewEpisode> = earlier.iter().filter(|it| !it.quarantined).map(again).chain(turns.clone()).collect();

    // The context comes first, or the question would be recalled as its own best answer.
    let mut wanted = Context { agent: None, ..request.context };
    wanted.query = wanted.query.or_else(|| last_question(&whole));
    if wanted.history.is_empty() {
        let asked = whole.iter().rposition(|turn| turn.role == Role::User).unwrap_or(0);
        let said = whole[..asked].iter().rev().filter(|turn| turn.role != Role::Tool).take(2);
        said.for_each(|turn| wanted.history.insert(0, turn.content.clone()));
    }
    let context = without_turns(context::context(view, wanted)?, &whole)?;
    // A turn with no text, such as a picture alone, still gets the profile.
    if turns.is_empty() {
        let session = request.session.unwrap_or_else(|| id::random("chat"));
        return Ok(OpenTurn { context, after: session.clone(), session, agent, ..OpenTurn::default() });
    }
    let thread = match (earlier.last(), request.session.as_deref()) {
        (Some(reply), None) => Thread::After(reply),
        (Some(reply), session) if reply.session.as_deref() == session => Thread::After(reply),
        (_, session) => session.map_or(Thread::Unnamed, Thread::Named),
    };
    request.session.iter().try_for_each(|session| limits::name("session", session))?;
    let Continued { session, after, written } = history::store(view, thread, turns, &Remember::default())?;
    let new = written.episodes.iter().filter(|receipt| !receipt.duplicate);
    let (stored, quarantined) = (new.clone().count(), new.filter(|receipt| receipt.quarantined).count());
    Ok(OpenTurn { context, session: session.unwrap_or_default(), after, stored, quarantined, agent })
}

pub(crate) fn end(view: View<'_>, request: EndTurn) -> Result<Remembered> {
    view.as_agent(request.agent.as_deref())?;
    if request.session.is_empty() || request.after.is_empty() {
        return Err(Error::invalid("after", "give the `session` and `after` that `begin_turn` returned"));
    }
    let (mut turns, mut chain) = (said_in(&request.messages)?, Chain::new(&request.after));
    if turns.is_empty() {
        return Ok(Remembered::default());
    }
    turns.iter_mut().for_each(|turn| chain.identify(turn));
    if let Some((last, id)) = turns.last_mut().zip(request.reply_id) {
        last.metadata.insert(REPLY_ID.to_owned(), id.into());
    }
    let reply = Remember::new(turns).session(request.session).on_conflict(OnConflict::Keep);
    remember::remember(view, Remember { agent: request.agent, ..reply })
}

/// The latest turns of a conversation, oldest first, that end in the reply with this id. Empty if it is not found.
fn up_to_reply(view: View<'_>, id: &str) -> Result<Vec<Episode>> {
    let is_reply = |it: &Episode| {
        it.role == Role::Assistant && it.session.is_some() && it.metadata.get(REPLY_ID).is_some_and(|own| own == id)
    };
    for limit in history::RECENT {
        let listing = Listing { newest_first: true, limit, ..Listing::default() };
        let mut recent = view.engine.store.read()?.episodes(view.scope, &listing)?;
        let is_all = recent.len() < limit;
        recent.retain(|it| it.agent.as_deref() == view.agent());
        if let Some(at) = recent.iter().position(is_reply) {
            let session = recent[at].session.clone();
            return Ok(recent.drain(at..).rev().filter(|it| it.session == session).collect());
        } else if is_all {
            break;
        }
    }
    Ok(Vec::new())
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
