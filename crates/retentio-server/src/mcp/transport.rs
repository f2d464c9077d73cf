//! Standard input and output, and streamable HTTP.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use futures_util::future::BoxFuture;
use retentio::{Code, Error, Result};
use retentio_core::{json, limits};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::{Mcp, McpScope};
use crate::access::{self, Caller};
use crate::wire::{Problem, query_pairs};

const PIPE_BYTES: usize = 64 << 10;

impl Mcp {
    /// Serves on standard input and output until the input ends.
    pub fn serve_stdio(self) -> BoxFuture<'static, Result<()>> {
        // Boxed, so that the crate that calls it does not compile the protocol again.
        Box::pin(self.serve_until_end_of_input())
    }

    async fn serve_until_end_of_input(self) -> Result<()> {
        let (input, pipe) = tokio::io::duplex(PIPE_BYTES);
        tokio::spawn(mend_standard_input(pipe));
        let service = match self.serve((input, tokio::io::stdout())).await {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => {
                let remedy = "this command is for an MCP client to start";
                return Err(Error::new(Code::InvalidInput, format!("the MCP handshake failed: {error}; {remedy}")));
            }
        };
        let crashed = |error| Error::new(Code::Internal, format!("the MCP server stopped: {error}"));
        service.waiting().await.map(drop).map_err(crashed)
    }
}

/// Half an emoji, as a client that cuts text may send, would otherwise make the whole call unreadable.
async fn mend_standard_input(mut pipe: DuplexStream) -> std::io::Result<()> {
    let (mut input, mut line) = (BufReader::new(tokio::io::stdin()), Vec::new());
    let mut is_refused = false;
    while (&mut input).take(limits::REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line).await? > 0 {
        if !is_refused {
            is_refused =
                line.len() > limits::REQUEST_BYTES || json::holds_more_values_than(&line, limits::REQUEST_VALUES);
            if is_refused { refuse_line()? } else { pipe.write_all(&json::mend_escapes(&line)).await? }
        }
        is_refused &= !line.ends_with(b"\n");
        line.clear();
    }
    Ok(())
}

/// The line is not parsed, so its id is not known.
fn refuse_line() -> std::io::Result<()> {
    let (mebibytes, values) = (limits::REQUEST_BYTES >> 20, limits::REQUEST_VALUES);
    let message = format!("the request is over the limit of {mebibytes} MiB or {values} values; send less at once");
    let error = rmcp::ErrorData::invalid_request(message, None);
    let reply = serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error });
    std::io::Write::write_all(&mut std::io::stdout(), format!("{reply}\n").as_bytes())
}

pub(crate) fn routes() -> Router {
    Router::new().route("/mcp", any(answer))
}

async fn answer(request: Request) -> Result<Response, Problem> {
    let (head, body) = request.into_parts();
    refuse_other_sites(&head)?;
    let caller = Caller::of(&head.extensions)?;
    let scope = scope_in(&head.uri, &caller)?;
    let mcp = Mcp::new(caller, scope)?;
    let failure = mcp.failure.clone();
    let body = json::mend_escapes(&mcp.caller.read_json(body).await?).into_owned();
    // With no sessions, any node can answer, and each request's key is checked. The Host is the gate's to check.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::REQUEST_BYTES)
        .disable_allowed_hosts();
    let service = StreamableHttpService::new(move || Ok(mcp.clone()), Arc::new(NeverSessionManager::default()), config);
    let mut response = service.handle(Request::from_parts(head, Body::from(body))).await.into_response();
    if let Some(error) = failure.get() {
        response.extensions_mut().insert(error.clone());
    }
    Ok(response)
}

/// The specification asks this of every server, whether or not it takes a key.
fn refuse_other_sites(request: &Parts) -> Result<()> {
    if access::is_from_another_site(request) {
        return Err(Error::new(Code::Forbidden, "/mcp does not serve another site's page; connect with no `Origin`"));
    }
    Ok(())
}

fn scope_in(uri: &Uri, caller: &Caller) -> Result<McpScope> {
    let (mut scope, mut entity) = (McpScope::default(), None);
    for (name, value) in query_pairs(uri)? {
        let earlier = match name.as_str() {
            "entity" => entity.replace(value),
            "agent" => scope.agent.replace(value),
            "session" => scope.session.replace(value),
            "also" => {
                scope.also.push(value);
                None
            }
            _ => return Err(Error::invalid(&name, "/mcp takes only entity, also, agent and session")),
        };
        if earlier.is_some() {
            return Err(Error::invalid(&name, "it is given twice; give it once"));
        }
    }
    let missing =
        || Error::invalid("entity", "say whose memory: connect to /mcp?entity=NAME, or use a key bound to one");
    scope.entity = entity.or_else(|| caller.bound_entity().map(str::to_owned)).ok_or_else(missing)?;
    Ok(scope)
}
