//! Too many requests, too little time, a store that is down, and stopping.

use std::net::TcpStream;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use retentio::config::Secret;
use retentio::{CreateKey, KeyRole, Result};
use retentio_core::ports::Reranker;
use retentio_store::testing::{self, Backend, OwnPostgres};
use serde_json::json;

use crate::harness::{MODELS, Service, eventually};

#[test]
fn a_key_over_its_limit_is_told_when_to_come_back() {
    let service = Service::with(Backend::Sqlite, |config, _| config.server.requests_per_minute = 2);
    let [usual, other] = [(); 2].map(|()| service.keyed("acme", KeyRole::Read));
    let unlimited = service.keyed("acme", CreateKey::default().requests_per_minute(0));
    let replies = [&usual, &usual, &usual, &other, &unlimited, &unlimited, &unlimited].map(|it| it.get("/v1/entities"));
    assert_eq!(replies.each_ref().map(|reply| reply.status), [200, 200, 429, 200, 200, 200, 200]);
    replies[2].problem(429, "rate_limited");
    assert!((1..=60).contains(&replies[2].headers["retry-after"].to_str().unwrap().parse().unwrap_or(0)));
}

#[test]
fn nodes_share_a_limit_through_redis_and_keep_their_own_while_it_is_down() {
    let down = format!("redis://127.0.0.1:{}", testing::free_port());
    let up = testing::service("RETENTIO_TEST_REDIS");
    for (redis, expected) in [(up, [200, 200, 429, 429]), (down, [200, 200, 200, 429])] {
        let first = Service::with(Backend::Sqlite, |config, _| config.redis = Some(Secret(redis)));
        let second = first.second_node();
        let secret = first.memory.create_key(CreateKey::default().requests_per_minute(2)).unwrap().secret;
        let statuses =
            [&first, &second, &first, &first].map(|node| node.client().key(&secret).get("/v1/entities").status);
        assert_eq!(statuses, expected);
    }
}

#[test]
fn a_full_node_sheds_requests_but_not_probes() {
    let service = Service::with(Backend::Sqlite, |config, _| config.server.concurrent_requests = 1);
    let (client, held) = (service.client(), service.hold_a_request());
    let shed = client.get("/v1/entities");
    shed.problem(503, "overloaded");
    assert_eq!(shed.headers["retry-after"], "1");
    client.get("/healthz").ok();
    held.finish();
    client.get("/v1/entities").ok();
}

#[test]
fn stopping_finishes_the_requests_in_hand() {
    let mut service = Service::start();
    let held = service.hold_a_request();
    service.signal();
    eventually(|| TcpStream::connect(service.address).is_err());
    held.finish();
    assert_eq!(service.memory.entity("ana").unwrap().episodes(()).unwrap().episodes.len(), 1);
}

#[test]
fn a_stalled_request_does_not_keep_it_from_stopping() {
    let service = Service::with(Backend::Sqlite, |config, _| config.server.shutdown_seconds = 0);
    let (address, _held) = (service.address, service.hold_a_request());
    drop(service);
    assert!(TcpStream::connect(address).is_err());
}

/// The real reranker, noting whether each call had a deadline.
#[derive(Default)]
struct Watched(Mutex<Vec<bool>>);

impl Reranker for Watched {
    fn score(&self, query: &str, passages: &[&str], tokens: usize, deadline: Option<Instant>) -> Result<Vec<f32>> {
        self.0.lock().push(deadline.is_some());
        MODELS.reranker.as_ref().unwrap().score(query, passages, tokens, deadline.map(|_| Instant::now()))
    }
}

#[test]
fn the_servers_deadline_applies_unless_the_request_has_its_own() {
    let watched = Arc::new(Watched::default());
    let service = Service::with(Backend::Sqlite, |config, parts| {
        config.server.deadline_ms = 60_000;
        parts.reranker = Some(watched.clone());
    });
    let post = |route: &str, request| service.client().post(&format!("/v1/entities/ana/{route}"), request).ok();
    post("episodes", json!({ "episodes": [{ "content": "The boiler is leaking." }], "wait": "consolidated" }));
    let late = post("recall", json!({ "query": "boiler", "mode": "best" }));
    assert!(late["episodes"][0].is_object() && late["degraded"][0].as_str().unwrap().contains("reranker"), "{late}");
    post("context", json!({ "query": "boiler", "mode": "best" }));
    assert_eq!(post("context", json!({ "query": "boiler", "mode": "best", "deadline_ms": 0 }))["degraded"], json!([]));
    assert_eq!(*watched.0.lock(), [true, true, false]);
}

#[test]
fn a_store_that_is_down_is_a_503_until_it_is_back() {
    let postgres = OwnPostgres::create();
    postgres.start();
    let service = Service::with(Backend::Sqlite, |config, _| config.store = Some(postgres.address()));
    let client = service.keyed("acme", KeyRole::Write);
    let write = || client.post("/v1/entities/ana/episodes", json!({ "episodes": [{ "content": "Still here." }] }));
    write().ok();
    eventually(|| client.get("/readyz").status == 200);

    postgres.crash();
    for reply in [write(), client.post("/v1/entities/ana/recall", json!({ "query": "here" })), client.get("/readyz")] {
        reply.problem(503, "store_unavailable");
        assert!(reply.headers.contains_key("retry-after"));
    }
    client.get("/healthz").ok();
    assert!(client.get("/metrics").text.contains("\nretentio_store_up 0"));

    postgres.start();
    eventually(|| client.get("/readyz").status == 200);
    write().ok();
}
