//! The HTTP API. The router and the OpenAPI document both come from `routes`.

mod decode;
mod erase;
mod openapi;
mod route;
mod routes;
mod schemas;
mod transfer;

use std::sync::LazyLock;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use retentio::{Code, Error};

use crate::wire::Problem;

/// What belongs behind the gate.
pub(crate) fn api() -> Router {
    routes::all().into_iter().fold(Router::new(), |router, route| router.route(route.about.path, route.handler))
}

/// The OpenAPI document, which needs no key.
pub(crate) fn document() -> Router {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| format!("{:#}\n", openapi::document()));
    Router::new().route("/openapi.json", get(|| async { ([(CONTENT_TYPE, "application/json")], DOCUMENT.as_str()) }))
}

pub(crate) async fn no_such_route() -> Problem {
    Problem(Error::new(Code::NotFound, "there is no such route; /openapi.json lists them"))
}

pub(crate) async fn no_such_method() -> Response {
    let error = Error::new(Code::Unsupported, "this route does not take this method; see the Allow header");
    Problem(error).with_status(StatusCode::METHOD_NOT_ALLOWED).into_response()
}
