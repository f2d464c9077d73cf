//! Remote models, reached through the settings.

#[allow(dead_code, reason = "the clients' own tests use the rest")]
#[path = "../../../retentio-models/tests/it/server.rs"]
mod server;

use retentio::blocking::Memory;
use retentio::config::{EmbedderProvider, ExtractorKind, Secret};
use retentio::{Config, NewEpisode};
use serde_json::{Value, json};

use self::server::{KEY, Server, json_reply};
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
