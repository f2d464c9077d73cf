//! A server on a scratch store, and a client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use retentio::blocking::Memory;
use retentio::{Config, CreateKey, Parts};
use retentio_models::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, LocalModel, LocalReranker};
use retentio_server::Server;
use retentio_store::testing::{Backend, Scratch};
use serde_json::Value;
use tokio::sync::oneshot;
use ureq::http::{HeaderMap, Request};

/// The real models, loaded once for all tests.
pub static MODELS: LazyLock<Parts> = LazyLock::new(|| Parts {
    embedder: Some(Arc::new(LocalEmbedder::load(&LocalModel::named(DEFAULT_EMBEDDER)).unwrap())),
    reranker: Some(Arc::new(LocalReranker::load(&LocalModel::named(DEFAULT_RERANKER)).unwrap())),
    ..Parts::default()
});

pub struct Service {
    pub memory: Memory,
    pub address: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
    scratch: Arc<Scratch>,
}

impl Service {
    pub fn start() -> Self {
        Self::with(Backend::Sqlite, |_, _| {})
    }

    pub fn with(backend: Backend, change: impl FnOnce(&mut Config, &mut Parts)) -> Self {
        let scratch = Scratch::new(backend);
        let (mut config, mut parts) = (Config::default(), MODELS.clone());
        config.store = Some(scratch.address().to_owned());
        // A busy machine must not change what a test gets.
        config.server.deadline_ms = 0;
        change(&mut config, &mut parts);
        Self::serve(Memory::with_parts(config, parts).unwrap(), Arc::new(scratch))
    }

    /// Another node on the same store.
    pub fn second_node(&self) -> Self {
        Self::serve(Memory::with_parts(self.memory.config().clone(), MODELS.clone()).unwrap(), self.scratch.clone())
    }

    fn serve(memory: Memory, scratch: Arc<Scratch>) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let server = runtime.block_on(Server::bind(memory.clone().into(), "127.0.0.1:0")).unwrap();
        let (address, (stop, stopped)) = (server.address(), oneshot::channel());
        let thread = std::thread::spawn(move || runtime.block_on(server.run(async { drop(stopped.await) })).unwrap());
        Self { memory, address, stop: Some(stop), thread: Some(thread), scratch }
    }

    /// Tells it to stop, and does not wait.
    pub fn signal(&mut self) {
        self.stop.take();
    }

    /// A client with no key.
    pub fn client(&self) -> Client {
        let settings = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Client { address: self.address, headers: Vec::new(), agent: settings.build().into() }
    }

    /// A client with a new key.
    pub fn keyed(&self, tenant: &str, key: impl Into<CreateKey>) -> Client {
        self.client().key(&self.memory.tenant(tenant).unwrap().create_key(key).unwrap().secret)
    }

    /// Starts a write, and returns once the server has admitted it and waits for its body.
    pub fn hold_a_request(&self) -> HeldRequest {
        let mut stream = BufReader::new(TcpStream::connect(self.address).unwrap());
        let head =
            "POST /v1/entities/ana/episodes HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nConnection: close";
        write!(stream.get_mut(), "{head}\r\nContent-Length: {}\r\n\r\n", HeldRequest::BODY.len()).unwrap();
        let mut line = String::new();
        stream.read_line(&mut line).unwrap();
        assert!(line.contains("100 Continue"), "{line}");
        HeldRequest(stream)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.signal();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

pub struct HeldRequest(BufReader<TcpStream>);

impl HeldRequest {
    const BODY: &str = r#"{"episodes": [{"content": "It came in the end."}]}"#;

    /// Sends the body, and expects the write to succeed.
    pub fn finish(mut self) {
        self.0.get_mut().write_all(Self::BODY.as_bytes()).unwrap();
        let mut reply = String::new();
        self.0.read_to_string(&mut reply).unwrap();
        assert!(reply.contains("200 OK"), "{reply}");
    }
}

#[derive(Clone)]
pub struct Client {
    pub address: SocketAddr,
    headers: Vec<(&'static str, String)>,
    agent: ureq::Agent,
}

impl Client {
    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn key(&self, secret: &str) -> Self {
        self.header("authorization", &format!("Bearer {secret}"))
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, None)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, None)
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, Some(&body.to_string()))
    }

    pub fn send(&self, method: &str, path: &str, body: Option<&str>) -> Reply {
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = match body {
            Some(body) => self.agent.run(request.body(body).unwrap()),
            None => self.agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string().unwrap() }
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    /// The body of a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// The detail of a problem that has this status and code.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        let problem: Value = serde_json::from_str(&self.text).unwrap();
        assert_eq!(problem["code"], code);
        problem["detail"].as_str().unwrap().to_owned()
    }
}

/// Waits for what another thread or process brings about.
#[track_caller]
pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < give_up, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}
