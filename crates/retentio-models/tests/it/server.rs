//! An HTTP server on a loopback port that answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use retentio_models::{Api, Provider};
use serde_json::Value;

pub const KEY: &str = "sk-test-0123456789abcdef";

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// The bytes of a reply. Each of `headers` ends in CRLF.
pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn json_reply(status: u16, body: Value) -> Vec<u8> {
    reply(status, "content-type: application/json\r\n", body.to_string())
}

impl Server {
    /// An answer of no bytes leaves the caller hanging.
    pub fn new(mut answer: impl FnMut(&Request) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else { continue };
                let bytes = answer(&request);
                requests.lock().push(request);
                if bytes.is_empty() || stream.write_all(&bytes).is_err() {
                    hanging.push(stream);
                }
            }
        });
        server
    }

    pub fn always(bytes: Vec<u8>) -> Self {
        Self::new(move |_| bytes.clone())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().clone()
    }

    pub fn provider(&self, api: Api) -> Provider {
        Provider {
            api,
            base_url: Some(self.url.clone()),
            model: "small".into(),
            api_key: Some(KEY.into()),
            timeout: Duration::from_secs(60),
            max_tokens: Some(300),
            ..Provider::default()
        }
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    Some(Request { head, body: serde_json::from_slice(&body).unwrap_or_default() })
}
