//! No tenant can use up what all share.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use parking_lot::RwLock;
use retentio::Result;
use retentio_core::ports::{Embedder, Purpose};
use retentio_store::testing::Backend;

use super::*;
use crate::harness::{MODELS, eventually};

/// Announces a body and sends none of it. Returns the connection if the server is waiting for it.
fn stall(service: &Service, secret: &str, bytes: usize) -> Option<BufReader<TcpStream>> {
    let (mut stream, mut line) = (BufReader::new(TcpStream::connect(service.address).unwrap()), String::new());
    let head = format!(
        "POST /v1/entities/ana/recall HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nAuthorization: Bearer {secret}"
    );
    write!(stream.get_mut(), "{head}\r\nContent-Length: {bytes}\r\n\r\n").unwrap();
    stream.read_line(&mut line).unwrap();
    assert!(line.contains("100 Continue") || line.contains("503"), "{line}");
    line.contains("100").then_some(stream)
}

#[test]
fn one_tenants_slow_bodies_take_neither_every_place_nor_all_the_room() {
    let service = Service::with(Backend::Sqlite, |config, _| config.server.concurrent_requests = 20);
    let secret = service.memory.tenant("greedy").unwrap().create_key(KeyRole::Read).unwrap().secret;
    let large: Vec<_> = std::iter::from_fn(|| stall(&service, &secret, 30 << 20)).collect();
    let small: Vec<_> = std::iter::from_fn(|| stall(&service, &secret, 100)).collect();
    assert!(large.len() == 3 && (11..=12).contains(&small.len()), "{} and {}", large.len(), small.len());
    Ana::of_the_application(&service)
        .post("episodes", json!({ "episodes": [{ "content": "la ".repeat(100_000), "consolidate": false }] }))
        .ok();
}

/// The real embedder, behind a gate at which queries are counted.
#[derive(Default)]
struct Gated {
    gate: RwLock<()>,
    queries: AtomicUsize,
}

impl Embedder for Gated {
    fn fingerprint(&self) -> &str {
        MODELS.embedder.as_ref().unwrap().fingerprint()
    }

    fn embed(&self, texts: &[&str], purpose: Purpose, deadline: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        if purpose == Purpose::Query {
            self.queries.fetch_add(1, Ordering::SeqCst);
            drop(self.gate.read());
        }
        MODELS.embedder.as_ref().unwrap().embed(texts, purpose, deadline)
    }
}

#[test]
fn searches_wait_in_one_queue_whatever_their_transport() {
    let gated = Arc::new(Gated::default());
    let service = Service::with(Backend::Sqlite, |config, parts| {
        parts.embedder = Some(gated.clone());
        (config.llm.model, config.llm.base_url) =
            (Some("none".to_owned()), Some(format!("http://127.0.0.1:{}", retentio_store::testing::free_port())));
        config.server.concurrent_requests = 5_000;
    });
    let ana = Ana::of_the_application(&service);
    ana.tell(json!([{ "content": "The boiler is leaking." }]));
    let mcp = ana.0.header("content-type", "application/json").header("accept", "application/json, text/event-stream");
    let (lane, queries) =
        (6 * std::thread::available_parallelism().unwrap().get(), || gated.queries.load(Ordering::SeqCst));
    let in_hand = |count: usize| ana.0.get("/metrics").text.contains(&format!("\nretentio_requests_in_hand {count}"));

    std::thread::scope(|scope| {
        let closed = gated.gate.write();
        for at in 0..lane {
            let ana = &ana;
            scope.spawn(move || ana.post("recall", json!({ "query": format!("boiler {at}") })).ok());
        }
        eventually(|| queries() == lane);
        scope.spawn(|| ana.0.post("/v3/memories/search/", json!({ "query": "pipes", "user_id": "ana" })).ok());
        scope.spawn(|| ana.0.post("/v1/chat/completions", json!({ "user": "ana", "messages": turns(&["taps"]) })));
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "recall", "arguments": { "query": "leaks" } } });
        scope.spawn(|| mcp.post("/mcp?entity=ana", call).ok());
        eventually(|| in_hand(lane + 3));
        // By the time that this is consolidated, a search that had skipped the queue would be at the gate.
        ana.tell(json!([{ "content": "The plumber comes on Friday." }]));
        assert_eq!(queries(), lane);
        drop(closed);
    });
    assert!(queries() >= lane + 3);
}
