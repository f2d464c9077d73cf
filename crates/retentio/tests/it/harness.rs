//! A scratch store whose background work runs only when a test says so.

use std::sync::{Arc, LazyLock};

use retentio::blocking::{Entity, Memory};
use retentio::{Config, NewEpisode, Parts, Recall, Time};
use retentio_models::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, LocalModel, LocalReranker};
use tempfile::TempDir;

/// The real models, loaded once for all tests.
pub static MODELS: LazyLock<Parts> = LazyLock::new(|| Parts {
    embedder: Some(Arc::new(LocalEmbedder::load(&LocalModel::named(DEFAULT_EMBEDDER)).unwrap())),
    reranker: Some(Arc::new(LocalReranker::load(&LocalModel::named(DEFAULT_RERANKER)).unwrap())),
    ..Parts::default()
});

pub struct Story {
    pub memory: Memory,
    /// The entity `ana`.
    pub ana: Entity,
    pub config: Config,
    _folder: TempDir,
}

impl Story {
    pub fn new() -> Self {
        Self::with(|_, _| {})
    }

    pub fn with(change: impl FnOnce(&mut Config, &mut Parts)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut config, mut parts) = (Config::default(), MODELS.clone());
        config.store = Some(folder.path().join("memory.db").display().to_string());
        config.jobs.background = false;
        change(&mut config, &mut parts);
        let memory = Memory::with_parts(config.clone(), parts).unwrap();
        Self { ana: memory.entity("ana").unwrap(), memory, config, _folder: folder }
    }

    /// The same store as another process has it, with connections and a cache of its own.
    pub fn other_process(&self, change: impl FnOnce(&mut Config, &mut Parts)) -> Memory {
        let (mut config, mut parts) = (self.config.clone(), MODELS.clone());
        change(&mut config, &mut parts);
        Memory::with_parts(config, parts).unwrap()
    }

    /// Stores episodes for `ana`, does their background work, and returns their ids.
    pub fn tell(&self, episodes: impl IntoIterator<Item = NewEpisode>) -> Vec<String> {
        let stored = self.ana.remember(episodes.into_iter().collect::<Vec<_>>()).unwrap();
        self.memory.run_jobs().unwrap();
        stored.episodes.into_iter().filter_map(|receipt| receipt.id).collect()
    }

    /// The content of what `ana` recalls, best first.
    pub fn recall(&self, request: impl Into<Recall>) -> Vec<String> {
        self.ana.recall(request).unwrap().episodes.into_iter().map(|episode| episode.content).collect()
    }
}

pub fn time(text: &str) -> Time {
    text.parse().unwrap()
}

/// Something that the user said at a time.
pub fn said(when: &str, content: &str) -> NewEpisode {
    NewEpisode::new(content).time(time(when))
}

/// Turns about nothing in particular, for a search to pass over.
pub fn small_talk() -> Vec<NewEpisode> {
    let turns = [
        "The train was late again this morning.",
        "Could you reword this paragraph so that it sounds warmer?",
        "That documentary about deep sea fish was astonishing.",
        "What is the capital of Mongolia?",
        "The neighbours are repainting their fence.",
        "Thanks, that is all for today.",
    ];
    turns.map(NewEpisode::new).to_vec()
}
