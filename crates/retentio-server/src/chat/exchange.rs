//! One reply's way back to its client. Its end is held back until it has been stored, so that a client which has seen
//! the end can rely on that.

use std::convert::Infallible;
use std::io::Read;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{AppendHeaders, IntoResponse, Response};
use retentio::blocking::Entity;
use retentio::{EndTurn, Error, OpenTurn, Result};
use retentio_core::{json, limits};
use retentio_models::{Events, Forwarded, Route};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use super::protocol::{Protocol, Said, broken, error_body, refusal};

const DONE: &[u8] = b"data: [DONE]\n\n";

pub(super) fn run<P: Protocol>(
    reply: Result<Forwarded>,
    entity: &Entity,
    turn: &OpenTurn,
    respond: oneshot::Sender<Response>,
) {
    let store = |said: Said| {
        let mut end = EndTurn::new(turn, said.messages);
        end.reply_id = said.id;
        entity.end_turn(end)
    };
    match reply {
        Ok(reply) if is_success(&reply) && reply.content_type.starts_with("text/event-stream") => {
            let (stream, events) = mpsc::channel(64);
            let events = Body::from_stream(ReceiverStream::new(events).map(Ok::<_, Infallible>));
            let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache")];
            drop(respond.send((headers, AppendHeaders(reply.headers), events).into_response()));
            let last = relay::<P>(reply.body, &stream).and_then(|(said, last)| store(said).map(|_| last));
            drop(stream.blocking_send(last.unwrap_or_else(|error| error_event(P::ROUTE, &error))));
        }
        reply => {
            let stored = reply.and_then(read_whole).and_then(|(body, response)| {
                if response.status().is_success() {
                    store(P::whole(&body)?)?;
                }
                Ok(response)
            });
            drop(respond.send(stored.unwrap_or_else(refusal)));
        }
    }
}

fn is_success(reply: &Forwarded) -> bool {
    (200..300).contains(&reply.status)
}

/// Its JSON, or null, and the reply as it is to be passed on.
pub(super) fn read_whole(reply: Forwarded) -> Result<(Value, Response)> {
    let mut bytes = Vec::new();
    reply.body.take(limits::REQUEST_BYTES as u64).read_to_end(&mut bytes).map_err(broken)?;
    let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
    let body = json::parse(&bytes).unwrap_or_default();
    Ok((body, (status, [(CONTENT_TYPE, reply.content_type)], AppendHeaders(reply.headers), bytes).into_response()))
}

/// Passes a stream on as it arrives, but for its last event. Returns what it adds up to, and that event.
fn relay<P: Protocol>(body: impl Read, stream: &mpsc::Sender<Vec<u8>>) -> Result<(Said, Vec<u8>)> {
    let (mut events, mut sum) = (Events::new(body), P::default());
    while let Some(event) = events.read().map_err(broken)? {
        match (event.data.trim(), json::parse::<Value>(event.data.as_bytes())) {
            ("[DONE]", _) if P::ROUTE == Route::Completions => return Ok((sum.said()?, DONE.to_vec())),
            (_, Ok(chunk)) if sum.add(&chunk) => return Ok((sum.said()?, event.bytes)),
            ("", _) | (_, Ok(_)) => {}
            // Half an event is not passed on, since the client would fail on it before it read the error.
            (_, Err(_)) => continue,
        }
        // A client that has gone saw only this much.
        if stream.blocking_send(event.bytes).is_err() {
            return Ok((sum.said()?, Vec::new()));
        }
    }
    let last = if P::ROUTE == Route::Completions { DONE } else { &[] };
    if sum.is_finished() { Ok((sum.said()?, last.to_vec())) } else { Err(broken("it stopped early")) }
}

fn error_event(route: Route, error: &Error) -> Vec<u8> {
    let mut body = error_body(error);
    if route == Route::Responses {
        (body["code"], body["message"]) = (body["error"]["code"].clone(), error.detail.as_str().into());
        body["sequence_number"] = 0.into();
    }
    let name = if route == Route::Completions { "" } else { "event: error\n" };
    format!("{name}data: {body}\n\n").into_bytes()
}
