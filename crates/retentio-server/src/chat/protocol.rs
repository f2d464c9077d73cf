//! What differs between the routes, and the shapes that they share.

use axum::Json;
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use retentio::{Code, Error, Result, Turn};
use retentio_core::message::INCOMPLETE;
use retentio_models::Route;
use serde_json::{Value, json};

/// A client's headers that say which edition of the protocol it speaks.
const PASSED_HEADERS: [&str; 3] = ["anthropic-version", "anthropic-beta", "openai-beta"];

/// One route's requests and replies. A value of the type adds up the events of one stream.
pub(super) trait Protocol: Default + 'static {
    const ROUTE: Route;
    /// Where a request names its user.
    const USER_FIELDS: &[&str];

    fn turn(request: &Value) -> Result<Turn>;

    /// Memory goes after the application's own instructions, which stay a prefix that providers can cache.
    fn add_memory(request: &mut Value, memory: &str);

    /// Reads a reply that is not a stream.
    fn whole(reply: &Value) -> Result<Said>;

    /// Returns whether the event is the last.
    fn add(&mut self, event: &Value) -> bool;

    /// Whether the model has said why it stopped.
    fn is_finished(&self) -> bool;

    fn said(&self) -> Result<Said>;
}

/// What the model said, in a shape that `end_turn` reads.
pub(super) struct Said {
    pub messages: Vec<Value>,
    /// Only where a later request can name it.
    pub id: Option<String>,
}

impl Said {
    /// Half a reply must not be stored as a whole one.
    pub fn message(mut message: Value, is_incomplete: bool) -> Self {
        message["role"] = "assistant".into();
        if is_incomplete {
            message["status"] = INCOMPLETE.into();
        }
        Self { messages: vec![message], id: None }
    }
}

pub(super) fn turn_of_messages(request: &Value) -> Result<Turn> {
    let messages =
        request["messages"].as_array().ok_or_else(|| Error::invalid("messages", "give a list of messages"))?;
    Ok(Turn::new(messages.clone()))
}

/// Adds to instructions that are text, a list of parts, or absent.
pub(super) fn append(instructions: &mut Value, memory: &str) {
    match instructions {
        Value::String(text) if !text.is_empty() => *text = format!("{text}\n\n{memory}"),
        Value::Array(parts) => parts.push(json!({"type": "text", "text": memory})),
        _ => *instructions = memory.into(),
    }
}

pub(super) fn text(piece: &Value) -> &str {
    piece.as_str().unwrap_or_default()
}

pub(super) fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let text = headers.get(name).map(|value| String::from_utf8(value.as_bytes().to_vec()));
    text.transpose().map_err(|_| Error::invalid(name, "it is not UTF-8"))
}

pub(super) fn passed_headers(headers: &HeaderMap) -> Result<Vec<(&'static str, String)>> {
    let given = |name| header(headers, name).map(|value| Some((name, value?))).transpose();
    PASSED_HEADERS.into_iter().filter_map(given).collect()
}

pub(super) fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::ModelUnavailable, format!("the provider's reply is broken: {cause}; try again"))
}

pub(super) fn refusal(error: Error) -> Response {
    let status = StatusCode::from_u16(error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let wait = error.retry_after.map(|wait| [(RETRY_AFTER, wait.as_secs().max(1).to_string())]);
    // The official clients try every 5xx again, unless they are told not to.
    let is_final = status.is_server_error() && !error.code.is_transient();
    (status, wait, is_final.then_some([("x-should-retry", "false")]), Json(error_body(&error))).into_response()
}

/// In a shape that both companies' clients can show.
pub(super) fn error_body(error: &Error) -> Value {
    let inner = json!({"message": error.detail, "type": "retentio_error", "code": error.code, "param": null});
    json!({"type": "error", "error": inner})
}
