//! Several nodes and workers on one PostgreSQL, while things go wrong.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use retentio_store::testing::{Backend, OwnPostgres, Scratch, free_port, service};
use serde_json::{Value, json};

use crate::shell::Shell;

const ENTITIES: [&str; 3] = ["ana", "ben", "cai"];
const WRITERS: usize = 4;
/// Only so that a failure ends.
const GIVE_UP: Duration = Duration::from_secs(240);
const PACE: Duration = Duration::from_millis(50);

/// A process that is killed when this is dropped.
struct Running(Child);

impl Running {
    fn start(shell: &Shell, store: &Scratch, redis: &str, arguments: &[&str]) -> Self {
        let log = File::options().create(true).append(true).open(shell.path("log")).unwrap();
        let mut command = shell.command(arguments);
        command.env("RETENTIO_STORE", store.address()).env("RETENTIO_REDIS", redis);
        // Nodes leave all background work to the workers.
        command.env("RETENTIO_JOBS_BACKGROUND", "false").env("RETENTIO_RERANKER_ENABLED", "false");
        Self(command.stderr(log).spawn().unwrap())
    }

    /// Two nodes that are ready, and their addresses. An empty `redis` means none.
    fn two_nodes(shell: &Shell, store: &Scratch, redis: &str) -> ([Self; 2], [String; 2]) {
        let nodes = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
        let running = nodes.each_ref().map(|node| Self::start(shell, store, redis, &["serve", "--listen", node]));
        until(shell, "the nodes start", || nodes.iter().all(|node| call(node, "/readyz", None).0 == 200));
        (running, nodes)
    }

    fn signal(&self, name: &str) {
        assert!(Command::new("kill").args([name, &self.0.id().to_string()]).status().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn until(shell: &Shell, what: &str, done: impl Fn() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < GIVE_UP, "{what}: {}", fs::read_to_string(shell.path("log")).unwrap());
        thread::sleep(PACE);
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(GIVE_UP)).build().into()
}

/// A POST if there is a body, and else a GET. The status is 0 if there was no answer.
fn call(node: &str, path: &str, body: Option<Value>) -> (u16, Value) {
    let (agent, url) = (agent(), format!("http://{node}{path}"));
    let reply = match body {
        Some(body) => agent.post(url).content_type("application/json").send(body.to_string()),
        None => agent.get(url).call(),
    };
    let Ok(mut reply) = reply else { return (0, Value::Null) };
    (reply.status().as_u16(), serde_json::from_str(&reply.body_mut().read_to_string().unwrap()).unwrap())
}

fn write(node: &str, entity: &str, id: &str) -> (u16, Value) {
    let episode = json!({"content": format!("I live in Porto. That was note {id}."), "external_id": id, "session": id});
    call(node, &format!("/v1/entities/{entity}/episodes"), Some(json!({"episodes": [episode]})))
}

fn recall(node: &str, entity: &str, id: &str) -> (u16, Value) {
    call(
        node,
        &format!("/v1/entities/{entity}/recall"),
        Some(json!({"query": "note", "session": id, "min_relevance": 0})),
    )
}

/// What the writers have been told is stored.
#[derive(Default)]
struct Ledger {
    acknowledged: Mutex<BTreeSet<(&'static str, String)>>,
    closed: AtomicBool,
}

impl Ledger {
    /// Writes through one node and reads through the other, and like a client sends again whatever got a 503.
    fn keep_writing(&self, writer: usize, nodes: &[String; 2]) {
        let mut number = 0;
        while !self.closed.load(Ordering::SeqCst) {
            let (entity, id) = (ENTITIES[number % ENTITIES.len()], format!("{writer}-{number}"));
            let (status, body) = write(&nodes[(writer + number) % 2], entity, &id);
            assert!(matches!(status, 200 | 503), "{status} {body}");
            if status == 200 {
                let (status, body) = recall(&nodes[(writer + number + 1) % 2], entity, &id);
                assert!(status == 503 || body["episodes"][0]["external_id"] == id, "{id}: {status} {body}");
                self.acknowledged.lock().unwrap().insert((entity, id));
                number += 1;
            }
            thread::sleep(PACE);
        }
    }

    fn len(&self) -> usize {
        self.acknowledged.lock().unwrap().len()
    }
}

/// Stops the writers, also when the test fails.
struct Closing<'a>(&'a Ledger);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.closed.store(true, Ordering::SeqCst);
    }
}

#[test]
fn nothing_is_lost_or_counted_twice_when_a_worker_and_the_database_die() {
    let (shell, postgres) = (Shell::new(), OwnPostgres::create());
    postgres.start();
    let store = Scratch::on(&postgres.address());
    let worker = || Running::start(&shell, &store, "", &["worker"]);
    let doomed = worker();
    let (_nodes, nodes) = Running::two_nodes(&shell, &store, "");

    let ledger = Ledger::default();
    let more_writes = |count: usize| {
        let target = ledger.len() + count;
        until(&shell, "writes succeed", || ledger.len() >= target);
    };
    let _workers = thread::scope(|threads| {
        let (_closing, ledger, nodes) = (Closing(&ledger), &ledger, &nodes);
        (0..WRITERS).for_each(|writer| drop(threads.spawn(move || ledger.keep_writing(writer, nodes))));
        more_writes(20);

        // Frozen first, to be sure that it dies with a lease in hand.
        let has_lease = "SELECT 1 / COUNT(*) FROM {schema}.queues WHERE lease IS NOT NULL";
        until(&shell, "the worker takes a lease", || {
            doomed.signal("-STOP");
            store.administer(has_lease).inspect_err(|_| doomed.signal("-CONT")).is_ok()
        });
        drop(doomed);
        let workers = [worker(), worker()];
        let started = || fs::read_to_string(shell.path("log")).unwrap().matches("Working on").count();
        until(&shell, "the workers start", || started() == 3);
        more_writes(20);

        postgres.crash();
        for node in nodes {
            for (status, body) in
                [write(node, "ana", "refused"), recall(node, "ana", "0-0"), call(node, "/readyz", None)]
            {
                assert_eq!((status, &body["code"]), (503, &json!("store_unavailable")), "{body}");
            }
        }
        postgres.start();
        more_writes(40);
        workers
    });

    let jobs = || call(&nodes[0], "/v1/status", None).1["jobs"].take();
    until(&shell, "the workers finish", || jobs()["pending"] == 0);
    assert_eq!(jobs()["failed"], 0);
    let acknowledged = ledger.acknowledged.into_inner().unwrap();
    for (node, entity) in nodes.iter().flat_map(|node| ENTITIES.map(|entity| (node, entity))) {
        let expected: Vec<&str> =
            acknowledged.iter().filter(|(of, _)| *of == entity).map(|(_, id)| id.as_str()).collect();
        let (_, page) = call(node, &format!("/v1/entities/{entity}/episodes?limit=1000"), None);
        let episodes = page["episodes"].as_array().unwrap();
        let mut stored: Vec<&str> = episodes.iter().map(|episode| episode["external_id"].as_str().unwrap()).collect();
        stored.sort_unstable();
        assert_eq!(stored, expected);

        let (_, page) = call(node, &format!("/v1/entities/{entity}/facts?predicate=lives_in&history=true"), None);
        let counts: Vec<&Value> = page["facts"].as_array().unwrap().iter().map(|fact| &fact["source_count"]).collect();
        assert_eq!(counts, [expected.len()], "{page}");
    }
}

#[test]
fn nodes_share_a_rate_limit_through_redis_and_keep_their_own_without_it() {
    let (shell, store) = (Shell::new(), Scratch::new(Backend::Postgres));
    let down = format!("redis://127.0.0.1:{}", free_port());
    for (redis, expected) in
        [(service("RETENTIO_TEST_REDIS"), [200, 200, 429, 429, 429]), (down, [200, 200, 200, 200, 429])]
    {
        let key = shell.output(&["--store", store.address(), "keys", "create", "--requests-per-minute", "2"]);
        let (_nodes, nodes) = Running::two_nodes(&shell, &store, &redis);
        let status = |node: usize| {
            let request = agent().get(format!("http://{}/v1/entities", nodes[node]));
            request.header("Authorization", format!("Bearer {}", key.trim())).call().unwrap().status().as_u16()
        };
        assert_eq!([0, 1, 0, 1, 0].map(status), expected);
    }
}
