//! What an orchestrator asks. None of it needs a key.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use retentio::{Code, Error};
use serde_json::{Value, json};

use super::{Problem, off_thread};
use crate::server::Node;

pub(crate) fn probes(node: &Arc<Node>) -> Router {
    Router::new().route("/healthz", get(alive)).route("/readyz", get(ready)).with_state(node.clone())
}

async fn alive() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

async fn ready(State(node): State<Arc<Node>>) -> Result<Json<Value>, Problem> {
    if !node.is_warm.load(Ordering::Acquire) {
        return Err(Error::new(Code::ModelUnavailable, "the models are still loading; try again shortly").into());
    }
    off_thread(move || node.memory.blocking().ping()).await?;
    Ok(Json(json!({ "status": "ok" })))
}
