//! What an operator sees of each request: an id, a log line and metrics. They name the route, and never the path, the
//! query string or the body, where users' text is.

mod metrics;

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use retentio::Error;
use retentio_core::id;
use tracing::Instrument;

pub(crate) use metrics::Metrics;

const REQUEST_ID: &str = "x-request-id";
const LONGEST_ID: usize = 128;

pub(crate) async fn request(State(metrics): State<Arc<Metrics>>, request: Request, next: Next) -> Response {
    let (started, id) = (Instant::now(), request_id(&request));
    let (method, route) = (method_label(request.method()), request.extensions().get::<MatchedPath>().cloned());
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let span = tracing::error_span!("request", id, key = tracing::field::Empty);
    let mut response = next.run(request).instrument(span.clone()).await;

    // gRPC, and MCP's tools, answer 200 even when they fail.
    let hidden_failure = response.extensions().get::<Error>().filter(|_| response.status().is_success());
    let status = hidden_failure.map_or(response.status().as_u16(), |error| error.code.http_status());
    let elapsed = started.elapsed();
    metrics.count_request(method, route, status, elapsed);
    let ms = elapsed.as_millis() as u64;
    // The engine logs each operation, so a request that went well needs no line of its own.
    span.in_scope(|| match response.extensions().get::<Error>().map(|error| (error.code.as_str(), &error.detail)) {
        Some((code, detail)) if status == 500 => tracing::error!(method, route, status, ms, code, detail),
        Some((code, detail)) if code == "store_unavailable" => tracing::warn!(method, route, status, ms, code, detail),
        // Its detail may quote the request.
        Some((code, _)) => tracing::info!(method, route, status, ms, code),
        None => tracing::debug!(method, route, status, ms),
    });
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    response
}

/// The client's, if it is safe in a log.
fn request_id(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=LONGEST_ID).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.:".contains(&b))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(|| id::random("req"), str::to_owned)
}

/// A client can make up methods, and a label must not grow with them.
fn method_label(method: &Method) -> &'static str {
    ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(|&known| method == known).unwrap_or("OTHER")
}
