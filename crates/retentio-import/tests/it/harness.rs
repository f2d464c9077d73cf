//! A scratch store with no embedder, whose background work runs after each import.

use std::io::{Cursor, Write};
use std::path::Path;

use retentio::blocking::{Entity, Memory};
use retentio::{Config, Episode, Export, ListEpisodes, ListFacts, Parts, Result};
use retentio_import::{Options, Report};
use retentio_store::testing::{Backend, Scratch};
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub struct Bench {
    pub memory: Memory,
    pub scratch: Scratch,
}

impl Bench {
    pub fn new() -> Self {
        Self::on(Backend::Sqlite, Parts::default())
    }

    pub fn on(backend: Backend, parts: Parts) -> Self {
        let scratch = Scratch::new(backend);
        let settings = json!({
            "store": scratch.address(),
            "embedder": {"provider": "none"},
            "reranker": {"enabled": false},
            "jobs": {"background": false},
        });
        let config: Config = serde_json::from_value(settings).unwrap();
        Self { memory: Memory::with_parts(config, parts).unwrap(), scratch }
    }

    pub fn entity(&self, id: &str) -> Entity {
        self.memory.entity(id).unwrap()
    }

    /// Imports into `ana`.
    pub fn import(&self, bytes: impl AsRef<[u8]>) -> Report {
        self.import_with(bytes, for_ana()).unwrap()
    }

    /// The file's name gives no hint of its format.
    pub fn import_with(&self, bytes: impl AsRef<[u8]>, options: Options) -> Result<Report> {
        let path = self.scratch.folder().join("upload");
        std::fs::write(&path, bytes).unwrap();
        self.import_path(&path, options)
    }

    pub fn import_path(&self, path: &Path, options: Options) -> Result<Report> {
        let report = retentio_import::import(&self.memory, path, &options, &|_| ())?;
        self.memory.run_jobs().unwrap();
        Ok(report)
    }

    pub fn export(&self, request: impl Into<Export>) -> String {
        let mut bytes = Vec::new();
        self.memory.export(request, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    pub fn episodes(&self, entity: &str) -> Vec<Episode> {
        self.entity(entity).episodes(ListEpisodes::default().include_private(true).limit(1_000)).unwrap().episodes
    }

    /// Ana's episodes, as `speaker: content`.
    pub fn turns(&self) -> Vec<String> {
        self.episodes("ana").iter().map(|episode| format!("{}: {}", episode.speaker(), episode.content)).collect()
    }

    /// The current facts, as `predicate=object`.
    pub fn facts(&self, entity: &str) -> Vec<String> {
        let facts = self.entity(entity).facts(ListFacts::default()).unwrap().facts;
        facts.iter().map(|fact| format!("{}={}", fact.predicate, fact.object)).collect()
    }
}

pub fn for_ana() -> Options {
    Options { entity: Some("ana".to_owned()), ..Options::default() }
}

/// Imported, duplicates and skipped.
pub fn counts(report: &Report) -> [u64; 3] {
    [report.imported, report.duplicates, report.skipped]
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A ChatGPT conversation in which the user and the assistant take turns, a minute apart.
pub fn chatgpt(id: &str, turns: &[&str]) -> Value {
    let mut mapping = json!({"n0": {"parent": null, "message": null}});
    for (index, text) in turns.iter().enumerate() {
        let message = json!({
            "author": {"role": if index % 2 == 0 { "user" } else { "assistant" }},
            "create_time": 1_700_000_000 + 60 * index,
            "content": {"content_type": "text", "parts": [text]},
        });
        mapping[format!("n{}", index + 1)] = json!({"parent": format!("n{index}"), "message": message});
    }
    json!({"title": format!("About {id}"), "id": id, "mapping": mapping, "current_node": format!("n{}", turns.len())})
}
