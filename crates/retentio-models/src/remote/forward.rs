//! Passing a client's request on to the provider. Nothing is translated.

use std::io::Read;

use retentio_core::{Code, Error, Result};
use serde_json::Value;

use super::connection::{Connection, Limit};
use super::failure::Failure;
use super::{Api, Provider};
use crate::http::header;

const FORWARDED_HEADERS: [&str; 3] = ["retry-after", "retry-after-ms", "x-should-retry"];

/// A way to ask a model for a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Completions,
    Responses,
    Messages,
}

impl Route {
    /// Its path under `/v1`.
    pub fn endpoint(self) -> &'static str {
        match self {
            Self::Completions => "chat/completions",
            Self::Responses => "responses",
            Self::Messages => "messages",
        }
    }
}

/// A provider's reply, still arriving.
pub struct Forwarded {
    pub status: u16,
    pub content_type: String,
    /// Those that tell a client whether to try again, and when.
    pub headers: Vec<(&'static str, String)>,
    pub body: Box<dyn Read + Send>,
}

/// Ollama, vLLM and gateways have Anthropic's route beside OpenAI's, so a server of one's own is simply asked.
pub fn check(provider: &Provider, route: Route) -> Result<()> {
    let wanted = match (route, provider.api) {
        (Route::Messages, Api::OpenAi) if provider.base_url.is_none() => "anthropic",
        (Route::Completions | Route::Responses, Api::Anthropic) => "openai",
        _ => return Ok(()),
    };
    let detail = format!("the provider does not speak /v1/{}; set `llm.provider` to \"{wanted}\"", route.endpoint());
    Err(Error::new(Code::Unsupported, detail))
}

/// A complaint about the key is not passed on: it may show a part of it, and is not the caller's to mend.
pub fn send(
    connection: &Connection,
    endpoint: &str,
    body: Option<&Value>,
    headers: &[(&'static str, String)],
) -> Result<Forwarded> {
    let response = connection.call(endpoint, body, headers, Limit::EachPiece)?;
    let status = response.status().as_u16();
    if matches!(status, 401 | 403) {
        return Err(Failure::of_response(&response, &Value::Null).into_error(&connection.provider, &[]));
    }
    let content_type = header(&response, "content-type").unwrap_or("application/json").to_owned();
    let named = |name| Some((name, header(&response, name)?.to_owned()));
    let headers = FORWARDED_HEADERS.into_iter().filter_map(named).collect();
    Ok(Forwarded { status, content_type, headers, body: Box::new(response.into_body().into_reader()) })
}
