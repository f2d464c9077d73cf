//! The HTTP API. The router and the OpenAPI document both come from the table in `routes`.

mod decode;
mod erase;
mod openapi;
mod probes;
mod problem;
mod route;
mod routes;
mod schemas;
mod transfer;

use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use retentio::{Code, Error, Result};

pub(crate) use decode::{query_pairs, read_body, read_bytes, too_many_values};
pub(crate) use probes::{Probes, probes};
pub(crate) use problem::Problem;

/// The routes of the table.
pub(crate) fn api() -> Router {
    routes::all().into_iter().fold(Router::new(), |router, route| router.route(route.head.path, route.handler))
}

pub(crate) async fn no_such_route() -> Problem {
    Problem(Error::new(Code::NotFound, "there is no such route; /openapi.json lists them"))
}

pub(crate) async fn no_such_method() -> Response {
    let error = Error::new(Code::Unsupported, "this route does not take this method; see the Allow header");
    Problem(error).with_status(StatusCode::METHOD_NOT_ALLOWED).into_response()
}

/// Runs a call that blocks, away from the threads that serve connections.
pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let crashed = |_| Error::new(Code::Internal, "the operation crashed; please report it, with the server's log");
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(crashed)?
}
