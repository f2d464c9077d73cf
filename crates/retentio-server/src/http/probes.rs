//! What an orchestrator, a scraper or a client generator asks. None of it needs a key.

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use retentio::{Code, Error, Result, blocking};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::{Problem, off_thread, openapi};
use crate::server::Node;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const STORE_PATIENCE: Duration = Duration::from_secs(3);
const CONNECTIONS: usize = 2;

pub(crate) struct Probes {
    node: Arc<Node>,
    /// Requests with no key must not take the store's connections from those with one.
    turns: Arc<Semaphore>,
}

pub(crate) fn probes(probes: &Arc<Probes>) -> Router {
    Router::new()
        .route("/healthz", get(alive))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(document))
        .with_state(probes.clone())
}

impl Probes {
    pub fn new(node: &Arc<Node>) -> Arc<Self> {
        Arc::new(Self { node: node.clone(), turns: Arc::new(Semaphore::new(CONNECTIONS)) })
    }

    /// Fails until the models have loaded or failed to, and whenever the store does not answer.
    pub async fn ready(&self) -> Result<()> {
        if !self.node.is_warm.load(Ordering::Acquire) {
            return Err(Error::new(Code::ModelUnavailable, "the models are still loading; try again shortly"));
        }
        self.ask_store(blocking::Memory::ping).await
    }

    async fn ask_store<T: Send + 'static>(&self, question: fn(&blocking::Memory) -> Result<T>) -> Result<T> {
        let memory = self.node.memory.blocking().clone();
        let answer = async {
            let turn = self.turns.clone().acquire_owned().await;
            off_thread(move || {
                let _turn = turn;
                question(&memory)
            })
            .await
        };
        let silent = |_| Error::new(Code::StoreUnavailable, "the store does not answer; check that it is running");
        tokio::time::timeout(STORE_PATIENCE, answer).await.map_err(silent)?
    }
}

async fn alive() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

async fn ready(State(probes): State<Arc<Probes>>) -> Result<Json<Value>, Problem> {
    probes.ready().await?;
    Ok(alive().await)
}

async fn metrics(State(probes): State<Arc<Probes>>) -> Result<impl IntoResponse, Problem> {
    let (queue, node) = (probes.ask_store(blocking::Memory::queue).await.ok(), probes.node.clone());
    let render = move || node.metrics.render(node.memory.blocking().counters(), queue, node.gate.requests_in_hand());
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], off_thread(render).await?))
}

async fn document() -> impl IntoResponse {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| format!("{:#}\n", openapi::document()));
    ([(CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}
