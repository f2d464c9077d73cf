//! Reading requests, refusing wrong ones, and paging.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::harness::Service;

#[test]
fn a_wrong_request_is_a_problem_that_names_its_cause() {
    let service = Service::start();
    let deep = format!(r#"{{"metadata": {}}}"#, r#"{"a":"#.repeat(5_000));
    for (method, route, body, cause) in [
        ("POST", "ana/recall", Some(r#"{"querry": "x"}"#), "unknown field `querry`"),
        ("POST", "ana/episodes", Some(r#"{"episodes": [{"content": "x", "time": "soon"}]}"#), "episodes[0].time"),
        ("POST", "ana/recall", Some("{"), "not valid JSON"),
        ("POST", "ana/recall", Some(deep.as_str()), "recursion"),
        ("POST", "ana/recall", Some("[]"), "not a JSON object"),
        ("POST", "ana/recall?limit=3", Some("{}"), "limit: put it in the body"),
        ("POST", "ana/facts/f1/invalidate", Some(r#"{"id": "f2"}"#), "id: the path gives it"),
        ("GET", "ana/episodes?limit=many", None, "limit: invalid type"),
        ("GET", "ana/episodes?limit=1&limit=2", None, "limit: it is given twice"),
        ("GET", "ana/facts?as_of=never", None, "as_of:"),
        ("GET", "ana/facts?subject=%FF", None, "UTF-8"),
        ("GET", "%FF/facts", None, "UTF-8"),
        ("GET", "a%00b/facts", None, "NUL"),
        ("DELETE", "ana?dry_run", None, "dry_run: it has no value"),
        ("DELETE", "ana?session=monday", None, "unknown field `session`"),
        ("DELETE", "ana", Some(r#"{"session": "monday"}"#), "body: this method takes none"),
    ] {
        let detail =
            service.client().send(method, &format!("/v1/entities/{route}"), body).problem(400, "invalid_input");
        assert!(detail.contains(cause), "{route}: {detail}");
    }
    service.client().get("/v1/nothing").problem(404, "not_found");
    service.client().delete("/v1/entities/ana/episodes/").problem(404, "not_found");
    let wrong_method = service.client().get("/v1/entities/ana/recall");
    wrong_method.problem(405, "unsupported");
    assert_eq!(wrong_method.headers["allow"], "POST");
}

#[test]
fn a_body_over_the_limit_is_refused_before_it_is_sent() {
    let service = Service::start();
    let (mut stream, mut reply) = (TcpStream::connect(service.address).unwrap(), String::new());
    let head = "POST /v1/entities/ana/episodes HTTP/1.1\r\nHost: localhost\r\nConnection: close";
    write!(stream, "{head}\r\nContent-Length: 40000000\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 413") && reply.contains(r#""code":"too_large""#), "{reply}");
}

#[test]
fn any_text_is_an_entity_and_broken_escapes_are_mended() {
    let service = Service::start();
    let (client, entity) = (service.client(), "/v1/entities/a%2Fb%20%C3%A9%2B%2525%3F");
    let body = r#"{"episodes": [{"content": "a\u0000b \ud83d \ud83d\ude00", "session": "007"}]}"#;
    client.send("POST", &format!("{entity}/episodes"), Some(body)).ok();
    let episode =
        client.get(&format!("{entity}/episodes?session=007&newest_first=true&cursor=")).ok()["episodes"][0].take();
    assert_eq!((&episode["entity"], &episode["content"]), (&json!("a/b é+%25?"), &json!("a\u{fffd}b \u{fffd} 😀")));
    client.get(&format!("{entity}/facts?subject=&predicate=&as_of=&known_at=1700000000&history=true")).ok();
}

#[test]
fn an_empty_filter_is_no_filter() {
    let service = Service::start();
    let client = service.client();
    client.post("/v1/entities/ana/facts", json!({ "facts": [{ "predicate": "plan", "object": "gold" }] })).ok();
    assert_eq!(client.get("/v1/entities/ana/facts?subject=&predicate=&as_of=").ok()["facts"][0]["object"], "gold");
}

#[test]
fn a_request_keeps_its_id_if_it_is_plain() {
    let service = Service::start();
    let id = |given| service.client().header("x-request-id", given).get("/nowhere").headers["x-request-id"].clone();
    assert_eq!(id("trace-41"), "trace-41");
    assert!(id("two \"words\"").as_bytes().starts_with(b"req_"));
}

#[test]
fn paging_gives_each_episode_once_and_erasure_takes_them_all() {
    let service = Service::start();
    let client = service.client();
    let episodes: Value = (0..250).map(|n| json!({ "content": format!("Entry {n}."), "time": "2026-01-05" })).collect();
    client.post("/v1/entities/ana/episodes", json!({ "episodes": episodes })).ok();

    let (mut pages, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(next) = cursor {
        let page = client.get(&format!("/v1/entities/ana/episodes?cursor={next}")).ok();
        cursor = page["next_cursor"].as_str().map(str::to_owned);
        pages.push(page["episodes"].as_array().unwrap().clone());
    }
    assert_eq!(pages.iter().map(Vec::len).collect::<Vec<_>>(), [100, 100, 50]);
    assert_eq!(
        pages.iter().flatten().map(|episode| episode["content"].to_string()).collect::<BTreeSet<_>>().len(),
        250
    );

    assert_eq!(client.delete("/v1/entities/ana?dry_run=true").ok()["episodes"], 250);
    assert_eq!(client.delete("/v1/entities/ana").ok()["episodes"], 250);
    assert_eq!(client.get("/v1/entities/ana/episodes").ok(), json!({ "episodes": [], "next_cursor": null }));
}
