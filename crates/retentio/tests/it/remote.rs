//! Remote models, reached through the settings.

#[allow(dead_code, reason = "the clients' own tests use the rest")]
#[path = "../../../retentio-models/tests/it/server.rs"]
mod server;

use retentio::blocking::Memory;
use retentio::config::{EmbedderProvider, ExtractorKind, Secret};
use retentio::{Config, ListFacts, NewEpisode};
use serde_json::{Value, json};

use self::server::{KEY, Server, json_reply, reply};
use crate::harness::Story;

#[test]
fn a_remote_embedder_decides_what_is_near() {
    let server = Server::new(|request| {
        let is_near = |text: &Value| ["teapot", "zeppelin"].iter().any(|word| text.to_string().contains(word));
        let vector = |text: &Value| json!({"embedding": if is_near(text) { [1, 0] } else { [0, 1] }});
        json_reply(
            200,
            json!({"data": request.body["input"].as_array().unwrap().iter().map(vector).collect::<Value>()}),
        )
    });
    let story = Story::with(|config, parts| {
        (parts.embedder, config.embedder.provider) = (None, EmbedderProvider::OpenAi);
        config.embedder.base_url = Some(server.url.clone());
        config.embedder.api_key = Some(Secret(KEY.into()));
    });
    story.tell(["The airship landed.", "The teapot cracked.", "The bus was late."].map(NewEpisode::new));
    assert_eq!(story.recall("zeppelin")[0], "The teapot cracked.");
    assert!(server.requests().iter().all(|request| request.head.contains(KEY)));
}

#[test]
fn a_language_model_that_fails_at_first_is_asked_until_it_answers() {
    let fact =
        |quote, object| json!({"quote": quote, "subject": "The user", "predicate": "lives_in", "object": object});
    let facts = json!({"facts": [fact("Ich wohne in Graz", "Graz"), fact("Ich wohne in Linz", "Linz")]});
    let saying = |content: String| json_reply(200, json!({"choices": [{"message": {"content": content}}]}));
    let mut answers = vec![
        saying(format!("```json\n{facts}\n```")),
        saying("{\"facts\": [".into()),
        reply(500, "", ""),
        reply(429, "retry-after: 30\r\n", ""),
    ];
    let server = Server::new(move |_| answers.pop().unwrap_or_else(|| reply(400, "", "")));
    let story = Story::with(|config, _| {
        config.extraction.extractor = ExtractorKind::Llm;
        (config.llm.model, config.llm.base_url) = (Some("small".into()), Some(server.url.clone()));
    });
    story.tell([NewEpisode::new("Ich wohne in Graz.")]);
    for _ in 0..5 {
        story.memory.advance_clock(600);
        story.memory.run_jobs().unwrap();
    }
    let facts = story.ana.facts(ListFacts::default()).unwrap().facts;
    assert_eq!(facts.iter().map(|fact| (&*fact.subject, &*fact.object)).collect::<Vec<_>>(), [("ana", "Graz")]);
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_wrong_setting_is_named_with_its_section() {
    let folder = tempfile::tempdir().unwrap();
    let detail = |settings| {
        let mut config = Config::from_toml(settings).unwrap();
        config.store = Some(folder.path().join("memory.db").display().to_string());
        config.extraction.extractor = ExtractorKind::Llm;
        Memory::with_parts(config, Default::default()).err().unwrap().detail
    };
    assert!(detail("").contains("needs `llm.model`"));
    assert!(detail("llm = { model = 'small', base_url = 'nowhere' }").starts_with("llm.base_url:"));
    assert!(detail("embedder.provider = 'openai'").starts_with("embedder.model:"));
}
