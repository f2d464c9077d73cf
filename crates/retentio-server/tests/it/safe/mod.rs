//! With the default settings, nothing leaks, nothing erased comes back, and nothing said is lost.

mod authority;
mod erasure;
mod load;
mod privacy;
mod writes;

use retentio::{CreateKey, KeyRole};
use serde_json::{Value, json};

use crate::harness::{Client, Reply, Service};

/// The entity `ana`, as one key reaches it.
struct Ana(Client);

impl Ana {
    fn of_the_application(service: &Service) -> Self {
        Self(service.keyed("acme", KeyRole::Admin))
    }

    fn of_agent(service: &Service, agent: &str) -> Self {
        Self(service.keyed("acme", CreateKey::from(KeyRole::Write).agent(agent)))
    }

    fn get(&self, route: &str) -> Value {
        self.0.get(&format!("/v1/entities/ana/{route}")).ok()
    }

    fn post(&self, route: &str, body: Value) -> Reply {
        self.0.post(&format!("/v1/entities/ana/{route}"), body)
    }

    /// Stores episodes, waits for their facts, and returns their receipts.
    #[track_caller]
    fn tell(&self, episodes: Value) -> Value {
        self.post("episodes", json!({ "episodes": episodes, "wait": "consolidated" })).ok()["episodes"].take()
    }

    fn settle(&self) {
        self.post("settle", json!({})).ok();
    }

    fn contents(&self) -> Vec<String> {
        each(&self.get("episodes?limit=1000")["episodes"], "content")
    }

    /// The values of the current facts with this predicate.
    fn values(&self, predicate: &str) -> Vec<String> {
        self.settle();
        each(&self.get(&format!("facts?predicate={predicate}"))["facts"], "object")
    }

    #[track_caller]
    fn fact(&self, predicate: &str) -> Value {
        let mut facts = self.get(&format!("facts?predicate={predicate}"))["facts"].take();
        assert!(facts[0].is_object(), "no {predicate} in {}", self.get("facts?history=true"));
        facts[0].take()
    }

    fn context(&self, query: &str) -> String {
        self.post("context", json!({ "query": query })).ok()["text"].as_str().unwrap().to_owned()
    }

    fn export(&self) -> String {
        self.settle();
        self.0.get("/v1/entities/ana/export").text
    }
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// A conversation that the user begins.
fn turns(texts: &[&str]) -> Vec<Value> {
    texts
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({ "role": role, "content": text }))
        .collect()
}
