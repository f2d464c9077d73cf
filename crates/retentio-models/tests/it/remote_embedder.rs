use std::time::{Duration, Instant};

use retentio_core::ports::{Embedder, Purpose};
use retentio_core::{Code, Result};
use retentio_models::{Api, Provider, RemoteEmbedder};
use serde_json::{Value, json};

use crate::server::{Server, json_reply};

/// Counts a's and b's, answers in reverse order, and takes neither an empty text nor a long one.
fn counting_server() -> Server {
    Server::new(|request| {
        let texts: Vec<&str> = request.body["input"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        if texts.contains(&"") {
            return json_reply(400, json!({"error": {"message": "input cannot be an empty string"}}));
        }
        if texts.iter().any(|text| text.len() > 200) {
            return json_reply(500, json!({"error": {"message": "input is too large to process"}}));
        }
        let counts = |text: &str| ['a', 'b', '.'].map(|letter| text.matches(letter).count());
        let data =
            texts.iter().enumerate().rev().map(|(index, text)| json!({"index": index, "embedding": counts(text)}));
        json_reply(200, json!({"data": data.collect::<Value>()}))
    })
}

fn embed(provider: &Provider, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    RemoteEmbedder::new(provider)?.embed(texts, Purpose::LivePassage, None)
}

#[test]
fn gives_unit_vectors_in_the_order_of_the_texts() {
    let server = counting_server();
    let vectors = embed(&server.provider(Api::OpenAi), &["aaabbbb", "", "bb"].repeat(50)).unwrap();
    assert_eq!(vectors, [[0.6, 0.8, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]].repeat(50));
    assert!(server.requests().iter().all(|request| request.body.get("dimensions").is_none()));
}

#[test]
fn splits_a_text_that_is_too_long_and_keeps_both_halves() {
    let long = "a".repeat(300) + &"b".repeat(300);
    let vectors = embed(&counting_server().provider(Api::OpenAi), &["a", &long]).unwrap();
    assert_eq!(vectors[0], [1.0, 0.0, 0.0]);
    assert!(vectors[1][0] > 0.7 && vectors[1][1] > 0.7);
}

#[test]
fn halves_a_batch_that_no_wait_would_let_through() {
    for (status, message) in
        [(400, "at most 2 requests can be in one batch"), (429, "Request too large for small on tokens per min (TPM)")]
    {
        let server = Server::new(move |request| match request.body["input"].as_array().unwrap().len() {
            count @ ..=2 => json_reply(200, json!({"data": vec![json!({"embedding": [1, 0]}); count]})),
            _ => json_reply(status, json!({"error": {"message": message}})),
        });
        assert_eq!(embed(&server.provider(Api::OpenAi), &["a"; 5]).unwrap(), [[1.0, 0.0]; 5]);
    }
}

#[test]
fn refuses_vectors_that_are_missing_or_of_the_wrong_size() {
    let server = Server::always(json_reply(200, json!({"data": [{"index": 0, "embedding": [1, 2]}]})));
    assert_eq!(embed(&server.provider(Api::OpenAi), &["a", "b"]).unwrap_err().code, Code::ModelUnavailable);
    let sized = Provider { dimensions: Some(64), ..server.provider(Api::OpenAi) };
    assert_eq!(embed(&sized, &["a"]).unwrap_err().code, Code::ModelRefused);
}

#[test]
fn gives_up_at_the_deadline() {
    let embedder = RemoteEmbedder::new(&Server::always(Vec::new()).provider(Api::OpenAi)).unwrap();
    let error = embedder.embed(&["a"], Purpose::Query, Some(Instant::now() + Duration::from_millis(50))).unwrap_err();
    assert_eq!(error.code, Code::DeadlineExceeded);
}

#[test]
fn a_model_gets_the_prefixes_that_it_was_trained_with() {
    let server = counting_server();
    let sent = |provider: &Provider| {
        let embedder = RemoteEmbedder::new(provider).unwrap();
        let inputs = [Purpose::Query, Purpose::BulkPassage].map(|purpose| {
            embedder.embed(&["a"], purpose, None).unwrap();
            server.requests().pop().unwrap().body["input"][0].take()
        });
        (inputs, embedder.fingerprint().to_owned())
    };
    let nomic = Provider { model: "nomic-embed-text:v1.5".into(), ..server.provider(Api::OpenAi) };
    let (inputs, fingerprint) = sent(&nomic);
    assert_eq!(inputs, ["search_query: a", "search_document: a"]);
    let (inputs, other) =
        sent(&Provider { query_prefix: Some("Q ".into()), document_prefix: Some("".into()), ..nomic });
    assert_eq!((inputs, other.as_str()), ([json!("Q a"), json!("a")], "remote-nomic-embed-text:v1.5"));
    assert_ne!(fingerprint, other);
}
