use std::io::read_to_string;
use std::time::Duration;

use retentio_core::ports::{Llm, Prompt};
use retentio_core::{Code, Result, Role};
use retentio_models::{Api, Provider, RemoteLlm, Route};
use serde_json::{Value, json};

use crate::server::{KEY, Server, json_reply, reply};

const SAID: &str = "My locker code is on the fridge.";

fn prompt() -> Prompt {
    Prompt {
        system: "Be brief.".into(),
        turns: vec![(Role::User, SAID.into())],
        schema: Some(json!({"type": "object"})),
    }
}

fn llm(server: &Server, api: Api) -> RemoteLlm {
    RemoteLlm::new(&server.provider(api)).unwrap()
}

fn complete(api: Api, answer: Vec<u8>) -> Result<String> {
    llm(&Server::always(answer), api).complete(&prompt())
}

fn completion(content: Value, finish_reason: &str) -> Vec<u8> {
    json_reply(200, json!({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}))
}

fn failure(status: u16, kind: &str, message: &str) -> Vec<u8> {
    json_reply(status, json!({"error": {"type": kind, "message": message}}))
}

fn events(events: &[Value]) -> Vec<u8> {
    let lines: String = events.iter().map(|event| format!(": ping\r\n\r\ndata: {event}\r\n\r\n")).collect();
    reply(200, "content-type: text/event-stream; charset=utf-8\r\n", lines)
}

fn stream(api: Api, answer: Vec<u8>) -> (Vec<String>, Result<String>) {
    let mut pieces = Vec::new();
    let whole = llm(&Server::always(answer), api).stream(&prompt(), &mut |piece| pieces.push(piece.to_owned()));
    (pieces, whole)
}

#[test]
fn asks_an_openai_server_for_strict_json() {
    let server = Server::always(completion(json!("{}"), "stop"));
    assert_eq!(llm(&server, Api::OpenAi).complete(&prompt()).unwrap(), "{}");
    let request = &server.requests()[0];
    assert!(request.head.starts_with("POST /v1/chat/completions "));
    assert!(request.head.contains(&format!("authorization: Bearer {KEY}")));
    assert_eq!(request.body["messages"][1], json!({"role": "user", "content": SAID}));
    assert_eq!(request.body["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn reads_anthropics_text_and_not_its_thinking() {
    let content = json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "{}"}]);
    let server = Server::always(json_reply(200, json!({"content": content, "stop_reason": "end_turn"})));
    assert_eq!(llm(&server, Api::Anthropic).complete(&prompt()).unwrap(), "{}");
    let request = &server.requests()[0];
    assert!(request.head.starts_with("POST /v1/messages ") && request.head.contains(&format!("x-api-key: {KEY}")));
    assert_eq!(request.body["system"], "Be brief.");
    assert_eq!(request.body["output_config"]["format"]["schema"], json!({"type": "object"}));
}

#[test]
fn tells_failures_that_pass_from_those_that_do_not() {
    let cut = completion(json!("{}"), "stop");
    let passing = [
        failure(429, "rate_limit_error", "Slow down"),
        failure(529, "overloaded_error", "Overloaded"),
        failure(200, "server_error", "The upstream failed"),
        reply(400, "x-should-retry: true\r\n", ""),
        reply(503, "x-should-retry: false\r\n", ""),
        reply(500, "", "<html>Bad day</html>"),
        reply(200, "", "<html>Sign in</html>"),
        cut[..cut.len() - 5].to_vec(),
        completion(json!("{\"facts\": ["), "length"),
        completion(Value::Null, "stop"),
        completion(json!(" \n"), "stop"),
        json_reply(200, json!({"choices": []})),
    ];
    let lasting = [
        failure(429, "insufficient_quota", "You exceeded your current quota"),
        failure(400, "invalid_request_error", "Your credit balance is too low"),
        failure(429, "billing_not_active", "Your account is not active"),
        json_reply(429, json!({"error": {"type": null, "code": "credit_balance_exhausted"}})),
        failure(401, "authentication_error", "Wrong key"),
        json_reply(404, json!({"error": "model not found"})),
        reply(307, "location: /elsewhere\r\n", ""),
        completion(Value::Null, "content_filter"),
    ];
    for (answers, code) in [(&passing[..], Code::ModelUnavailable), (&lasting[..], Code::ModelRefused)] {
        for answer in answers {
            let error = complete(Api::OpenAi, answer.clone()).unwrap_err();
            assert_eq!(error.code, code, "{}: {error}", String::from_utf8_lossy(answer));
        }
    }
}

#[test]
fn tells_anthropics_spent_budget_from_its_rate_limit() {
    let code = json!("enforced_spend_limit_reached");
    for answer in [
        json_reply(429, json!({"error": {"type": "rate_limit_error", "error_code": code}})),
        json_reply(429, json!({"error": {"type": "rate_limit_error", "details": {"error_code": code}}})),
        failure(400, "invalid_request_error", "You have reached your specified API usage limits."),
        events(&[json!({"type": "error", "error": {"type": "billing_error"}})]),
    ] {
        let error = complete(Api::Anthropic, answer).unwrap_err();
        assert!(error.code == Code::ModelRefused && error.detail.ends_with("quota"), "{error}");
    }
}

#[test]
fn takes_anthropics_text_only_if_it_came_to_an_end() {
    for (stop_reason, code) in [
        ("stop_sequence", None),
        ("max_tokens", Some(Code::ModelUnavailable)),
        ("model_context_window_exceeded", Some(Code::ModelUnavailable)),
        ("schema_enforcement_failed", Some(Code::ModelUnavailable)),
        ("pause_turn", Some(Code::ModelUnavailable)),
        ("refusal", Some(Code::ModelRefused)),
    ] {
        let answer = json_reply(200, json!({"content": [{"type": "text", "text": "{}"}], "stop_reason": stop_reason}));
        assert_eq!(complete(Api::Anthropic, answer).err().map(|error| error.code), code, "{stop_reason}");
    }
}

#[test]
fn reads_each_form_of_retry_after() {
    let wait = |headers| complete(Api::OpenAi, reply(429, headers, "")).unwrap_err().retry_after;
    assert_eq!(wait("retry-after: 7\r\n"), Some(Duration::from_secs(7)));
    assert_eq!(wait("retry-after: 7\r\nretry-after-ms: 250\r\n"), Some(Duration::from_millis(250)));
    assert_eq!(wait("retry-after: Sun, 06 Nov 1994 08:49:37 GMT\r\n"), Some(Duration::ZERO));
    assert_eq!(wait("retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n"), Some(Duration::from_secs(3600)));
    assert_eq!(wait("retry-after: NaN\r\n"), None);
}

#[test]
fn gives_up_on_a_server_that_hangs() {
    let server = Server::always(Vec::new());
    let llm = RemoteLlm::new(&Provider { timeout: Duration::from_millis(50), ..server.provider(Api::OpenAi) }).unwrap();
    for error in [llm.complete(&prompt()).unwrap_err(), llm.stream(&prompt(), &mut |_| {}).unwrap_err()] {
        assert!(error.code == Code::ModelUnavailable && error.detail.contains("raise timeout"), "{error}");
    }
}

#[test]
fn drops_refused_parameters_and_remembers_them() {
    let server = Server::new(|request| {
        let refusals = [
            ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            ("temperature", "Unsupported value: 'temperature' does not support 0.2 with this model."),
            ("response_format", "This response_format type is unavailable now"),
        ];
        match refusals.iter().find(|(parameter, _)| request.body.get(parameter).is_some()) {
            Some((_, message)) => failure(400, "invalid_request_error", message),
            None => completion(json!("{}"), "stop"),
        }
    });
    let llm = llm(&server, Api::OpenAi);
    llm.complete(&prompt()).unwrap();
    llm.complete(&prompt()).unwrap();
    let requests = server.requests();
    assert_eq!(requests.len(), 6);
    assert_eq!(requests[5].body["max_completion_tokens"], 300);
    assert!(requests[5].body["messages"][0]["content"].as_str().unwrap().contains(r#"{"type":"object"}"#));
}

#[test]
fn sends_the_settings_headers_and_temperature_and_understands_geminis_refusal() {
    let server = Server::new(|request| match request.body["response_format"]["type"].as_str() {
        Some("json_schema") => failure(400, "", "Unknown name \"const\" at 'generation_config.response_schema'"),
        _ => completion(json!("{}"), "stop"),
    });
    let headers = vec![("API-Key".to_owned(), "azure".to_owned()), ("Authorization".to_owned(), "Own 1".to_owned())];
    let provider = Provider { headers, temperature: Some(1.0), ..server.provider(Api::OpenAi) };
    RemoteLlm::new(&provider).unwrap().complete(&prompt()).unwrap();
    let request = server.requests().pop().unwrap();
    assert!(request.head.contains("api-key: azure") && request.head.contains("Own 1") && !request.head.contains(KEY));
    assert_eq!(request.body["temperature"], 1.0);
}

#[test]
fn errors_hold_neither_the_key_nor_the_users_words() {
    let detail = |status, message: &str| complete(Api::OpenAi, failure(status, "error", message)).unwrap_err().detail;
    assert!(detail(400, "No such model").contains("No such model"));
    assert!(!detail(400, &format!("Bad header {KEY}")).contains("sk-test"));
    assert!(!detail(401, "Incorrect key: sk-test-***cdef").contains("sk-test"));
    assert!(!detail(400, &format!("Cannot parse: {SAID}")).contains("locker"));
    assert!(!format!("{:?}", Server::always(Vec::new()).provider(Api::OpenAi)).contains("sk-test"));
}

#[test]
fn mends_nul_and_half_an_emoji() {
    let body = r#"{"choices": [{"message": {"content": "a\u0000 \ud83d \ud83d\ude00"}}]}"#;
    assert_eq!(complete(Api::OpenAi, reply(200, "", body)).unwrap(), "a\u{fffd} \u{fffd} \u{1f600}");
}

#[test]
fn streams_both_formats_and_notices_a_stream_that_stops() {
    let openai = [
        json!({"choices": [{"delta": {"content": "Good "}, "finish_reason": null}]}),
        json!({"choices": [{"delta": {"content": "day"}}]}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
    ];
    let anthropic = [
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Good "}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "day"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
    ];
    for (api, sent) in [(Api::OpenAi, openai), (Api::Anthropic, anthropic)] {
        assert_eq!(stream(api, events(&sent)), (vec!["Good ".into(), "day".into()], Ok("Good day".into())));
        assert_eq!(stream(api, events(&sent[..2])).1.unwrap_err().code, Code::ModelUnavailable);
        let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
        assert!(stream(api, events(&[sent[0].clone(), overloaded])).1.unwrap_err().detail.contains("Overloaded"));
    }
}

#[test]
fn forwards_a_request_and_its_reply_unchanged() {
    let server = Server::always(reply(418, "content-type: text/plain\r\n", "short and stout"));
    let body = json!({"model": "another", "tools": []});
    let forwarded = llm(&server, Api::OpenAi).forward(Route::Completions, &body, &[]).unwrap();
    assert_eq!((forwarded.status, forwarded.content_type.as_str()), (418, "text/plain"));
    assert_eq!(read_to_string(forwarded.body).unwrap(), "short and stout");
    assert_eq!(server.requests()[0].body, body);
    assert_eq!(llm(&server, Api::Anthropic).offers(Route::Completions).unwrap_err().code, Code::Unsupported);
}

#[test]
fn names_the_setting_that_is_wrong() {
    let good = Server::always(Vec::new()).provider(Api::OpenAi);
    for (field, provider) in [
        ("base_url", Provider { base_url: Some("localhost:11434".into()), ..good.clone() }),
        ("api_key", Provider { api_key: Some("one\ntwo".into()), ..good.clone() }),
        ("model", Provider { model: String::new(), ..good.clone() }),
        ("timeout", Provider { timeout: Duration::MAX, ..good.clone() }),
    ] {
        let error = RemoteLlm::new(&provider).err().unwrap();
        assert!(error.code == Code::InvalidConfig && error.detail.starts_with(field), "{error}");
    }
}
