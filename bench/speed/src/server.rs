//! A server in a process of its own, and a client of it.

use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use retentio::NewEpisode;
use serde_json::{Value, json};

use crate::Result;

pub struct Server {
    process: Child,
    address: String,
}

/// A command line's words, which cannot themselves hold spaces, and then the store.
pub fn command(line: &str, store: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args(["--store", store]).env("RETENTIO_LOG", "error");
    command
}

impl Server {
    pub fn start(mut command: Command) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let mut server = Self { process: command.args(["serve", "--listen", &address]).spawn()?, address };
        while server.client().get("/readyz").is_err() {
            if server.process.try_wait()?.is_some() {
                return Err("the server did not start".into());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }

    pub fn client(&self) -> Client {
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Client { agent, base: format!("http://{}", self.address) }
    }

    /// The most memory that it has held.
    pub fn peak_mebibytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kibibytes = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
        Ok(kibibytes.unwrap_or_default().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub struct Client {
    agent: ureq::Agent,
    base: String,
}

impl Client {
    pub fn get(&self, path: &str) -> Result<String> {
        text_of(self.agent.get(format!("{}{path}", self.base)).call()?)
    }

    pub fn remember(&self, entity: &str, episodes: &[NewEpisode], wait: &str) -> Result<()> {
        self.post(entity, "episodes", &json!({"episodes": episodes, "wait": wait, "deadline_ms": 0})).map(drop)
    }

    pub fn recall(&self, entity: &str, query: &str) -> Result<()> {
        let request = json!({"query": query, "limit": 10, "mode": "fast", "min_relevance": 0, "deadline_ms": 0});
        let reply = self.post(entity, "recall", &request)?;
        reply["episodes"].get(0).map(drop).ok_or_else(|| "a recall found nothing".into())
    }

    pub fn post(&self, entity: &str, route: &str, body: &Value) -> Result<Value> {
        self.send(entity, route, body.to_string())
    }

    /// Fails unless the answer is a full one.
    pub fn send(&self, entity: &str, route: &str, body: String) -> Result<Value> {
        let request = self.agent.post(format!("{}/v1/entities/{entity}/{route}", self.base));
        let reply: Value = serde_json::from_str(&text_of(request.content_type("application/json").send(body)?)?)?;
        match reply["degraded"].get(0) {
            Some(reason) => Err(format!("degraded: {reason}").into()),
            None => Ok(reply),
        }
    }
}

fn text_of(mut response: ureq::http::Response<ureq::Body>) -> Result<String> {
    let text = response.body_mut().read_to_string()?;
    if response.status().is_success() { Ok(text) } else { Err(format!("{}: {text}", response.status()).into()) }
}
