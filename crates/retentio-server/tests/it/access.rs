//! What tenants, entities and agents keep from one another, and what a server with no key keeps from web pages.

use std::sync::Arc;

use parking_lot::Mutex;
use retentio::config::ExtractorKind;
use retentio::{Code, CreateKey, KeyRole, Result};
use retentio_core::ports::{Llm, Prompt};
use retentio_server::Server;
use retentio_store::testing::{Backend, Scratch};
use serde_json::{Value, json};

use crate::harness::{Client, Service};

fn tell(client: &Client, entity: &str, episode: Value) -> Value {
    let request = json!({ "episodes": [episode], "wait": "consolidated" });
    client.post(&format!("/v1/entities/{entity}/episodes"), request).ok()["episodes"][0].take()
}

/// All that a client can read of an entity, and of its tenant.
fn all_seen(client: &Client, entity: &str, query: &str) -> String {
    let lists = ["episodes", "facts?history=true", "profile", "graph", "conflicts"];
    let lists = lists.map(|list| client.get(&format!("/v1/entities/{entity}/{list}")).ok());
    let searches =
        [format!("/v1/entities/{entity}/recall"), format!("/v1/entities/{entity}/context"), "/v1/search".into()];
    json!([lists, searches.map(|path| client.post(&path, json!({ "query": query, "min_relevance": 0 })).ok())])
        .to_string()
}

#[test]
fn metadata_that_names_another_entity_or_tenant_moves_nothing() {
    let service = Service::start();
    let (acme, rival) = (service.keyed("acme", KeyRole::Write), service.keyed("rival", KeyRole::Write));
    let metadata = json!({ "entity": "ben", "user_id": "ben", "tenant": "rival", "scope": "rival/ben" });
    tell(&acme, "ana", json!({ "content": "I live in Tartu.", "metadata": metadata }));

    assert_eq!(acme.get("/v1/entities/ana/episodes").ok()["episodes"][0]["metadata"], metadata);
    assert_eq!(acme.get("/v1/entities").ok()["entities"].as_array().unwrap().len(), 1);
    assert_eq!(acme.get("/v1/entities/ben/facts").ok()["facts"], json!([]));
    assert_eq!(rival.get("/v1/entities").ok()["entities"], json!([]));
    let detail = acme.post("/v1/entities/ana/recall", json!({ "tenant": "rival" })).problem(400, "invalid_input");
    assert!(detail.contains("unknown field `tenant`"), "{detail}");
}

#[test]
fn two_tenants_with_one_entity_id_see_nothing_of_each_other() {
    let service = Service::start();
    let tenants = [("acme", "Priya", "Tomasz"), ("rival", "Tomasz", "Priya")];
    let tenants = tenants.map(|(tenant, own, other)| (service.keyed(tenant, KeyRole::Admin), own, other));
    for (client, own, _) in &tenants {
        let receipt = tell(client, "u1", json!({ "content": format!("My manager is {own}."), "external_id": "m1" }));
        assert_eq!(receipt["duplicate"], false);
    }
    // The second round is served from warm caches.
    for (client, own, other) in tenants.iter().chain(&tenants) {
        let seen = all_seen(client, "u1", "Who is my manager?");
        assert!(seen.contains(own) && !seen.contains(other), "{seen}");
        let status = client.get("/v1/status").ok();
        assert_eq!((&status["entities"], &status["episodes"]), (&json!(1), &json!(1)));
    }
    assert_eq!(tenants[0].0.delete("/v1/entities/u1").ok()["episodes"], 1);
    assert!(all_seen(&tenants[1].0, "u1", "Who is my manager?").contains("Tomasz"));
}

/// Stands in for a paid provider, and keeps what it was sent.
#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

impl Llm for Listener {
    fn name(&self) -> &str {
        "listener"
    }

    fn complete(&self, prompt: &Prompt) -> Result<String> {
        self.0.lock().push(format!("{prompt:?}"));
        Ok(r#"{"facts": []}"#.to_owned())
    }

    fn stream(&self, prompt: &Prompt, _: &mut dyn FnMut(&str)) -> Result<String> {
        self.complete(prompt)
    }
}

#[test]
fn no_prompt_to_a_language_model_mixes_tenants() {
    let listener = Arc::new(Listener::default());
    let service = Service::with(Backend::Sqlite, |config, parts| {
        config.extraction.extractor = ExtractorKind::Llm;
        parts.llm = Some(listener.clone());
    });
    let tenants =
        [("acme", "Ingeborg"), ("rival", "Tadeusz")].map(|(it, name)| (service.keyed(it, KeyRole::Write), name));
    for (client, name) in &tenants {
        client.post("/v1/entities/u1/facts", json!({ "facts": [{ "predicate": "reports_to", "object": name }] })).ok();
    }
    for (client, _) in &tenants {
        tell(client, "u1", json!({ "content": "I report to a new manager from today.", "session": "s" }));
    }
    let names_in = |prompt: &String| tenants.iter().map(|it| it.1).filter(|name| prompt.contains(name)).collect();
    assert_eq!(listener.0.lock().iter().map(names_in).collect::<Vec<Vec<_>>>(), [["Ingeborg"], ["Tadeusz"]]);
}

#[test]
fn a_key_of_one_entity_reads_only_the_others_that_it_names() {
    let service = Service::start();
    let everyone = service.keyed("acme", KeyRole::Write);
    tell(&everyone, "team", json!({ "content": "Releases go out on Thursdays." }));
    let ana = service.keyed("acme", CreateKey::default().entity("ana").also(vec!["team".into()]));

    let found = ana.post("/v1/entities/ana/recall", json!({ "query": "releases", "also": ["team"] })).ok();
    assert_eq!(found["episodes"][0]["entity"], "team");
    ana.delete("/v1/entities/team").problem(403, "forbidden");
    for route in ["recall", "context"] {
        ana.post(&format!("/v1/entities/ana/{route}"), json!({ "also": ["team", "ben"] })).problem(403, "forbidden");
    }
    ana.get("/v1/entities/ana/facts?also=team&also=ben").problem(403, "forbidden");
    tell(&everyone, "ben", json!({ "content": "My salary is a secret." }));
    let nested = json!({ "query": "salary", "recall": { "also": ["ben"], "min_relevance": 0 } });
    assert!(!ana.post("/v1/entities/ana/context", nested).ok().to_string().contains("secret"));
}

#[test]
fn a_key_of_one_agent_cannot_act_as_another_or_as_the_application() {
    let service = Service::start();
    let agents = ["nurse", "clerk"].map(|agent| service.keyed("acme", CreateKey::from(KeyRole::Admin).agent(agent)));
    let [nurse, clerk] = &agents;
    let note = json!({ "content": "I am allergic to sesame.", "visibility": "private", "external_id": "n1" });
    let episode = format!("/v1/entities/ana/episodes/{}", tell(nurse, "ana", note)["id"].as_str().unwrap());

    assert!(!all_seen(clerk, "ana", "allergic").contains("sesame"));
    clerk.get(&episode).problem(404, "not_found");
    clerk.get(&format!("{episode}?agent=nurse")).problem(403, "forbidden");
    clerk.delete(&episode).problem(404, "not_found");
    assert_eq!(clerk.delete("/v1/entities/ana").ok()["episodes"], 0);
    let write = |request| clerk.post("/v1/entities/ana/episodes", request);
    write(json!({ "episodes": [{ "content": "Hello.", "agent": "nurse" }] })).problem(403, "forbidden");
    let revision = json!({ "episodes": [{ "content": "No allergy.", "external_id": "n1" }], "on_conflict": "revise" });
    write(revision).ok();
    clerk.post("/v1/keys", json!({})).problem(403, "forbidden");
    assert!(all_seen(nurse, "ana", "allergic").contains("sesame"));

    let mut plan = json!({ "facts": [{ "predicate": "plan", "object": "gold" }] });
    assert_eq!(clerk.post("/v1/entities/ana/facts", plan.clone()).ok()["facts"][0]["trust"], "agent");
    plan["trust"] = "application".into();
    clerk.post("/v1/entities/ana/facts", plan).problem(403, "forbidden");
}

#[test]
fn with_no_key_a_web_page_or_a_proxy_gets_nothing() {
    let service = Service::start();
    let (client, own_page) = (service.client(), format!("http://{}", service.address));
    let write = |name, value| {
        client.header(name, value).post("/v1/entities/ana/episodes", json!({ "episodes": [{ "content": "Hi." }] }))
    };
    for (name, value) in [
        ("host", "rebound.example"),
        ("host", "localhost.rebound.example"),
        ("origin", "https://shop.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("content-type", "text/plain"),
        ("user-agent", "Mozilla/5.0"),
        ("x-forwarded-for", "203.0.113.9"),
    ] {
        write(name, value).problem(403, "forbidden");
    }
    assert_eq!(client.get("/v1/entities").ok()["entities"], json!([]));
    for (name, value) in [
        ("host", "localhost:7377"),
        ("host", "[::1]:7377"),
        ("origin", own_page.as_str()),
        ("content-type", "application/x-www-form-urlencoded"),
        ("authorization", "Token a-client-that-must-send-one"),
    ] {
        write(name, value).ok();
    }
}

#[tokio::test]
async fn with_no_key_it_listens_only_on_loopback() {
    let scratch = Scratch::new(Backend::Sqlite);
    let memory = retentio::Memory::open(scratch.address()).await.unwrap();
    let error = Server::bind(memory, "0.0.0.0:0").await.err().unwrap();
    assert!(error.code == Code::InvalidConfig && error.detail.contains("retentio keys create"), "{error}");
}
