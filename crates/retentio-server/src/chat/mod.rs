//! `/v1/chat/completions`: an application gets memory by changing its base URL and naming the user.
//!
//! The request goes to the provider in the server's settings, with memory added to its system message, and the reply comes back
//! as it was sent. Nothing in a request can name another provider.

mod reply;

use std::convert::Infallible;
use std::io::Read;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use reply::{Streamed, broken, is_cut_short, marked};
use retentio::blocking::Entity;
use retentio::operations::of_an_entity;
use retentio::{Code, Context, EndTurn, Error, OpenTurn, Primed, Result, Turn};
use retentio_core::{json, limits};
use retentio_models::Events;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use crate::access::Caller;
use crate::wire::off_thread;

const DEFAULT_BUDGET: usize = 2_000;

pub(crate) fn routes() -> Router {
    Router::new().route(
        "/v1/chat/completions",
        post(|request: Request| async { complete(request).await.unwrap_or_else(refusal) }),
    )
}

async fn complete(request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = Caller::of(&head.extensions)?;
    let begin = of_an_entity::begin_turn().about;
    caller.memory.require_role(begin.role)?;
    let body: Value = json::parse(&caller.read_json(body).await?)?;
    let messages = body["messages"].as_array().ok_or_else(|| Error::invalid("messages", "give a list of messages"))?;
    let budget = header(&head.headers, "x-retentio-budget")?.map(|budget| budget.parse()).transpose();
    let budget = budget.map_err(|_| Error::invalid("X-Retentio-Budget", "give a number of tokens"))?;
    let mut turn = Turn::new(messages.clone()).context(Context::default().budget(budget.unwrap_or(DEFAULT_BUDGET)));
    turn.session = header(&head.headers, "x-retentio-session")?;

    let named = header(&head.headers, "x-retentio-entity")?;
    let id =
        named.as_deref().or(body["user"].as_str()).or(body["safety_identifier"].as_str()).or(caller.bound_entity());
    let id = id.ok_or_else(|| Error::invalid("user", "it is missing; name the user whose memory this is"))?;
    caller.memory.require(begin.role, Some(id))?;
    let entity = caller.memory.entity(id)?;
    entity.upstream()?;
    let (entity, turn) = caller.run(begin.load, move |_| entity.begin_turn(turn).map(|turn| (entity, turn))).await?;
    let quarantined = turn.quarantined;

    let (respond, response) = oneshot::channel();
    tokio::spawn(off_thread(move || {
        Exchange { respond: Some(respond), ..Exchange::default() }.run(&entity, &turn, body);
        // The request keeps its place among those in hand until its stream ends.
        drop(caller);
        Ok(())
    }));
    let crashed = |_| Error::new(Code::Internal, "the turn crashed; please report it, with the server's log");
    let held_back = (quarantined > 0).then(|| [("x-retentio-quarantined", quarantined.to_string())]);
    Ok((held_back, response.await.map_err(crashed)?).into_response())
}

fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let text = headers.get(name).map(|value| String::from_utf8(value.as_bytes().to_vec()));
    text.transpose().map_err(|_| Error::invalid(name, "it is not UTF-8"))
}

/// In OpenAI's shape, which its clients can show.
fn refusal(error: Error) -> Response {
    let status = StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let wait = error.retry_after.map(|wait| [(RETRY_AFTER, wait.as_secs().max(1).to_string())]);
    // Those clients try every 5xx again, unless they are told not to.
    let is_final = status.is_server_error() && !error.code.is_transient();
    (status, wait, is_final.then_some([("x-should-retry", "false")]), Json(error_body(&error))).into_response()
}

fn error_body(error: &Error) -> Value {
    json!({"error": {"message": error.detail, "type": "retentio_error", "code": error.code, "param": null}})
}

/// One request's way back to its client. The end of the reply is held back until the reply has been stored, so that
/// a client which has seen it can rely on that.
#[derive(Default)]
struct Exchange {
    respond: Option<oneshot::Sender<Response>>,
    stream: Option<mpsc::Sender<Vec<u8>>>,
    held_back: Option<Response>,
    /// The provider's headers that go with its reply.
    headers: Vec<(&'static str, String)>,
}

impl Exchange {
    fn run(mut self, entity: &Entity, turn: &OpenTurn, body: Value) {
        let reply = self.ask_provider(entity, &with_memory(body, &turn.context));
        let outcome = reply.and_then(|message| entity.end_turn(EndTurn::new(turn, [message])));
        if let Some(stream) = self.stream {
            let last = outcome.map_or_else(|error| error_body(&error).to_string(), |_| "[DONE]".to_owned());
            return drop(stream.blocking_send(format!("data: {last}\n\n").into_bytes()));
        }
        let response = match (outcome, self.held_back) {
            (Ok(_), Some(reply)) => reply,
            (Err(_), Some(reply)) if !reply.status().is_success() => reply,
            (Err(error), _) => refusal(error),
            (Ok(_), None) => refusal(Error::new(Code::Internal, "the provider was not called")),
        };
        self.respond.map(|respond| respond.send(response));
    }

    fn ask_provider(&mut self, entity: &Entity, request: &Value) -> Result<Value> {
        let reply = entity.upstream()?.forward(request)?;
        let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
        self.headers = reply.headers;
        if status.is_success() && reply.content_type.starts_with("text/event-stream") {
            return self.relay(reply.body);
        }
        self.hold(status, reply.content_type, reply.body)
    }

    /// Reads a reply that is not a stream, and returns its message.
    fn hold(&mut self, status: StatusCode, content_type: String, body: impl Read) -> Result<Value> {
        let mut bytes = Vec::new();
        body.take(limits::REQUEST_BYTES as u64).read_to_end(&mut bytes).map_err(broken)?;
        let choice = json::parse::<Value>(&bytes)
            .ok()
            .and_then(|reply| reply.pointer("/choices/0").cloned())
            .unwrap_or_default();
        self.held_back = Some((status, [(CONTENT_TYPE, content_type)], self.take_headers(), bytes).into_response());
        let mut message = choice
            .get("message")
            .cloned()
            .filter(|message| status.is_success() && message.is_object())
            .ok_or_else(|| broken("it holds no message"))?;
        message["role"] = "assistant".into();
        Ok(marked(message, choice["finish_reason"].as_str().is_some_and(is_cut_short)))
    }

    /// Passes a stream on as it arrives, and returns the message that it adds up to.
    fn relay(&mut self, body: impl Read) -> Result<Value> {
        let (sender, receiver) = mpsc::channel(64);
        let events = Body::from_stream(ReceiverStream::new(receiver).map(Ok::<_, Infallible>));
        let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache")];
        let response = (headers, self.take_headers(), events).into_response();
        self.respond.take().map(|respond| respond.send(response));
        let stream = self.stream.insert(sender);

        let (mut events, mut streamed) = (Events::new(body), Streamed::default());
        while let Some(event) = events.read().map_err(broken)? {
            match (event.data.trim(), json::parse::<Value>(event.data.as_bytes())) {
                ("[DONE]", _) => return streamed.message(),
                (_, Ok(chunk)) => streamed.add(&chunk),
                ("", _) => {}
                // Half an event is not passed on, since the client would fail on it before it read the error.
                (_, Err(_)) => continue,
            }
            // A client that has gone saw only this much.
            if stream.blocking_send(event.bytes).is_err() {
                return streamed.message();
            }
        }
        if streamed.is_finished() { streamed.message() } else { Err(broken("it stopped early")) }
    }

    fn take_headers(&mut self) -> AppendHeaders<Vec<(&'static str, String)>> {
        AppendHeaders(std::mem::take(&mut self.headers))
    }
}

/// Memory goes after the application's own instructions, which stay a prefix that providers can cache.
fn with_memory(mut body: Value, context: &Primed) -> Value {
    if let Some(messages) = body["messages"].as_array_mut().filter(|_| !context.text.is_empty()) {
        let instructions =
            messages.iter().take_while(|message| matches!(message["role"].as_str(), Some("system" | "developer")));
        match instructions.count().checked_sub(1).map(|last| &mut messages[last]["content"]) {
            // Some local models' templates take one system message only.
            Some(Value::String(text)) => *text = format!("{text}\n\n{}", context.text),
            Some(Value::Array(parts)) => parts.push(json!({"type": "text", "text": context.text})),
            _ => messages.insert(0, json!({"role": "system", "content": context.text})),
        }
    }
    body
}
