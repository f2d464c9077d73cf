//! A whole turn of an agent: prime the context, store what is new, call the model, store its reply.

use std::collections::HashSet;

use retentio_core::message::{Chain, Conversation};
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Error, NewEpisode, Result, Role, id, json, limits};
use serde_json::Value;

use super::history::{self, Continued, Thread};
use super::remember;
use crate::read::context;
use crate::state::View;
use crate::{Context, EndTurn, OnConflict, OpenTurn, Primed, Remember, Remembered, Turn};

pub(crate) fn begin(view: View<'_>, mut request: Turn) -> Result<OpenTurn> {
    request.session.iter_mut().for_each(json::mend_text);
    let view = view.as_agent(request.agent.as_deref())?;
    if request.messages.is_empty() {
        return Err(Error::invalid("messages", "there are none; give the conversation so far"));
    }
    let (turns, agent) = (said_in(&request.messages)?, view.agent().map(str::to_owned));

    // The context comes first, or the question would be recalled as its own best answer.
    let mut wanted = Context { agent: None, ..request.context };
    wanted.query = wanted.query.or_else(|| last_question(&turns));
    if wanted.history.is_empty() {
        let asked = turns.iter().rposition(|turn| turn.role == Role::User).unwrap_or(0);
        let said = turns[..asked].iter().rev().filter(|turn| turn.role != Role::Tool).take(2);
        said.for_each(|turn| wanted.history.insert(0, turn.content.clone()));
    }
    let context = without_turns(context::context(view, wanted)?, &turns)?;
    // A turn with no text, such as a picture alone, still gets the profile.
    if turns.is_empty() {
        let session = request.session.unwrap_or_else(|| id::random("chat"));
        return Ok(OpenTurn { context, after: session.clone(), session, agent, ..OpenTurn::default() });
    }
    let thread = request.session.as_deref().map_or(Thread::Unnamed, Thread::Named);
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
    let reply = Remember::new(turns).session(request.session).on_conflict(OnConflict::Keep);
    remember::remember(view, Remember { agent: request.agent, ..reply })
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
