//! A scratch store whose background work runs only when a test says so.

use std::sync::{Arc, LazyLock};

use retentio::blocking::{Entity, Memory};
use retentio::{Config, NewEpisode, Parts, Recall, Time};
use retentio_models::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, LocalModel, LocalReranker};
use retentio_store::testing::{Backend, Scratch};

/// Set to have stories told on PostgreSQL instead of SQLite.
const ON_POSTGRES: &str = "RETENTIO_TEST_ON_POSTGRES";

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
    _scratch: Scratch,
}

impl Story {
    pub fn new() -> Self {
        Self::with(|_, _| {})
    }

    pub fn with(change: impl FnOnce(&mut Config, &mut Parts)) -> Self {
        let scratch = Scratch::new(backend());
        let (mut config, mut parts) = (Config::default(), MODELS.clone());
        config.store = Some(scratch.address().to_owned());
        config.jobs.background = false;
        change(&mut config, &mut parts);
        let memory = Memory::with_parts(config.clone(), parts).unwrap();
        Self { ana: memory.entity("ana").unwrap(), memory, config, _scratch: scratch }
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

pub fn backend() -> Backend {
    if std::env::var_os(ON_POSTGRES).is_some() { Backend::Postgres } else { Backend::Sqlite }
}

/// Runs this binary's other tests again, so that no story has to know which store it is on.
#[test]
fn every_story_holds_on_postgres_too() {
    let mut stories = std::process::Command::new(std::env::current_exe().unwrap());
    let run = stories.args(["--skip", "every_story_holds_on_postgres_too"]).env(ON_POSTGRES, "1").output().unwrap();
    assert!(run.status.success(), "with {ON_POSTGRES}=1: {}", String::from_utf8_lossy(&run.stdout));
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
