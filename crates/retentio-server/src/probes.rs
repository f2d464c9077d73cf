//! What an orchestrator or a scraper asks. None of it needs a key.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use retentio::{Code, Error, Result, blocking};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::access::Gate;
use crate::observe::Metrics;
use crate::wire::{Problem, off_thread};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const STORE_PATIENCE: Duration = Duration::from_secs(3);
const CONNECTIONS: usize = 2;

pub(crate) struct Probes {
    memory: blocking::Memory,
    gate: Arc<Gate>,
    metrics: Arc<Metrics>,
    is_warm: AtomicBool,
    /// Requests with no key must not take the store's connections from those with one.
    turns: Arc<Semaphore>,
}

pub(crate) fn routes(probes: &Arc<Probes>) -> Router {
    Router::new()
        .route("/healthz", get(alive))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .with_state(probes.clone())
}

impl Probes {
    pub fn new(memory: blocking::Memory, gate: Arc<Gate>, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { memory, gate, metrics, is_warm: false.into(), turns: Arc::new(Semaphore::new(CONNECTIONS)) })
    }

    /// Loads the models, after which the node is ready.
    pub fn warm_up(&self) {
        for problem in self.memory.warm_up() {
            tracing::warn!("a model could not be loaded: {problem}");
        }
        self.is_warm.store(true, Ordering::Release);
    }

    /// Fails until the models have loaded or failed to, and whenever the store does not answer.
    pub async fn ready(&self) -> Result<()> {
        if !self.is_warm.load(Ordering::Acquire) {
            return Err(Error::new(Code::ModelUnavailable, "the models are still loading; try again shortly"));
        }
        self.ask_store(blocking::Memory::ping).await
    }

    async fn ask_store<T: Send + 'static>(&self, question: fn(&blocking::Memory) -> Result<T>) -> Result<T> {
        let memory = self.memory.clone();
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
    let queue = probes.ask_store(blocking::Memory::queue).await.ok();
    let render = move || probes.metrics.render(probes.memory.counters(), queue, probes.gate.requests_in_hand());
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], off_thread(render).await?))
}
