//! The life of a key.

use retentio::{CreateKey, KeyRole};
use retentio_store::testing::Backend;
use serde_json::{Value, json};

use crate::harness::{Service, eventually};

#[test]
fn the_life_of_a_key_on_sqlite() {
    the_first_key_closes_every_node_and_revoking_it_opens_none(Backend::Sqlite);
}

#[test]
fn the_life_of_a_key_on_postgres() {
    the_first_key_closes_every_node_and_revoking_it_opens_none(Backend::Postgres);
}

fn the_first_key_closes_every_node_and_revoking_it_opens_none(backend: Backend) {
    let first = Service::with(backend, |_, _| {});
    let second = first.second_node();
    second.client().get("/v1/entities").ok();
    let created = first.client().post("/v1/keys", json!({ "role": "admin" })).ok();
    let (secret, id) = (created["secret"].as_str().unwrap(), created["key"]["id"].as_str().unwrap());
    let refusal = first.client().get("/v1/entities");
    refusal.problem(401, "unauthenticated");
    assert_eq!(refusal.headers["www-authenticate"], "Bearer");
    eventually(|| second.client().get("/v1/entities").status == 401);

    second.client().header("authorization", &format!("Token {secret}")).get("/v1/entities").ok();
    assert!(!first.client().key(secret).get("/v1/keys").ok().to_string().contains(secret));
    first.client().key(secret).delete(&format!("/v1/keys/{id}")).ok();
    first.client().key(secret).get("/v1/entities").problem(401, "unauthenticated");
    eventually(|| second.client().key(secret).get("/v1/entities").status == 401);
    first.second_node().client().get("/v1/entities").problem(401, "unauthenticated");

    first.memory.revoke_key(id).unwrap();
    let records = first.memory.audit(()).unwrap().records;
    let audit: Value = records.iter().map(|record| json!([record.action, record.key])).collect();
    assert_eq!(audit, json!([["revoke_key", id], ["create_key", id]]));
}

#[test]
fn the_store_does_not_hold_a_secret() {
    let service = Service::start();
    let created = service.memory.create_key(()).unwrap();
    let folder = std::path::Path::new(service.memory.config().store.as_ref().unwrap()).parent().unwrap();
    let read = |file: std::io::Result<std::fs::DirEntry>| std::fs::read(file.unwrap().path()).unwrap_or_default();
    let bytes: Vec<u8> = folder.read_dir().unwrap().flat_map(read).collect();
    let stored = String::from_utf8_lossy(&bytes);
    assert!(stored.contains(&created.key.id) && !stored.contains(&created.secret[4..]));
}

#[test]
fn a_key_cannot_make_a_stronger_one() {
    let service = Service::start();
    let admin = service.keyed("acme", CreateKey::from(KeyRole::Admin).requests_per_minute(100));
    admin.post("/v1/keys", json!({ "role": "operator" })).problem(403, "forbidden");
    admin.post("/v1/keys", json!({ "requests_per_minute": 0 })).problem(403, "forbidden");
    let key = admin.post("/v1/keys", json!({ "role": "admin" })).ok()["key"].take();
    assert_eq!((&key["tenant"], &key["requests_per_minute"]), (&json!("acme"), &json!(100)));
}
