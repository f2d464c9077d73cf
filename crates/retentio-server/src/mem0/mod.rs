//! mem0's hosted routes, for its unmodified `MemoryClient`.
//!
//! A memory is an episode, and an update is a revision of it. mem0 files a memory under any of four ids, where Retentio
//! has one entity, so a filter that names no user has to visit every entity of the tenant. That is what this is bad at.

mod filter;
mod memory;
mod options;
mod owner;
mod python;
mod read;
mod remove;
mod write;

use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, any, on};
use axum::{Json, Router};
use retentio::KeyRole::{self, Read, Write};
use retentio::operations::Load::{self, Light, Scan, Search};
use retentio::{Code, Error, Result};
use serde_json::{Value, json};

use self::options::Options;
use crate::access::Caller;
use crate::wire::{Problem, query_pairs};

/// What the client can call, and Retentio has nothing to answer with.
const NOT_OFFERED: [(&str, &str); 6] = [
    ("/v1/feedback/", "feedback"),
    ("/v1/exports/", "create_memory_export"),
    ("/v1/exports/get/", "get_memory_export"),
    ("/v1/summary/", "get_summary"),
    ("/v2/profiles/{*rest}", "profiles"),
    ("/api/v1/{*rest}", "projects and webhooks"),
];

pub(crate) fn routes() -> Router {
    let (get, post, put, delete) = (MethodFilter::GET, MethodFilter::POST, MethodFilter::PUT, MethodFilter::DELETE);
    let table: [(MethodFilter, &str, KeyRole, Load, Operation); 14] = [
        (get, "/v1/ping/", Read, Light, ping),
        (post, "/v3/memories/add/", Write, Light, write::add),
        (get, "/v1/event/{id}/", Read, Light, read::event),
        (post, "/v3/memories/search/", Read, Search, read::search),
        (post, "/v3/memories/", Read, Scan, read::list),
        (get, "/v1/memories/{id}/", Read, Light, read::get),
        (get, "/v1/memories/{id}/history/", Read, Light, read::history),
        (get, "/v1/entities/", Read, Light, read::owners),
        (put, "/v1/memories/{id}/", Write, Light, write::update),
        (put, "/v1/batch/", Write, Light, write::update_batch),
        (delete, "/v1/memories/{id}/", Write, Scan, remove::one),
        (delete, "/v1/memories/", Write, Scan, remove::matching),
        (delete, "/v1/batch/", Write, Scan, remove::batch),
        (delete, "/v2/entities/{type}/{name}/", Write, Scan, remove::owner),
    ];
    let served =
        table.into_iter().map(|(method, path, role, load, operation)| (path, serve(method, role, load, operation)));
    let refused =
        NOT_OFFERED.map(|(path, name)| (path, any(move || async move { refusal(options::not_offered(name)) })));
    served.chain(refused).fold(Router::new(), |router, (path, handler)| router.route(path, handler))
}

type Operation = fn(&Caller, Options) -> Result<Value>;

fn serve(method: MethodFilter, role: KeyRole, load: Load, operation: Operation) -> MethodRouter {
    on(method, move |request: Request| async move {
        answer(request, role, load, operation).await.map_or_else(refusal, |reply| Json(reply).into_response())
    })
}

async fn answer(request: Request, role: KeyRole, load: Load, operation: Operation) -> Result<Value> {
    let (mut head, body) = request.into_parts();
    let caller = Caller::of(&head.extensions)?;
    caller.memory.require_role(role)?;
    let path = RawPathParams::from_request_parts(&mut head, &()).await;
    let path = path.map_err(|_| Error::new(Code::InvalidInput, "the path is not percent-encoded UTF-8"))?;
    let mut texts = query_pairs(&head.uri)?;
    texts.extend(path.iter().map(|(name, text)| (name.to_owned(), text.to_owned())));
    let body = caller.read_json(body).await?;
    caller.run(load, move |caller| operation(caller, Options::new(&body, texts)?)).await
}

/// The client reads `detail` only from a reply that is labelled as plain JSON.
fn refusal(error: Error) -> Response {
    let mut response = Problem(error).into_response();
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// The client wants an organisation and a project, and sends neither back.
fn ping(_: &Caller, options: Options) -> Result<Value> {
    options.finish()?;
    Ok(json!({ "status": "ok", "org_id": "retentio", "project_id": "retentio", "user_email": null }))
}
