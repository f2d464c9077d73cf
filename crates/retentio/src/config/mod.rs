//! Settings. The defaults need no key and no server.

mod load;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

pub use retentio_core::importance::{ImportanceRule, ImportanceRules};
use retentio_core::working::{DEFAULT_BUDGET, Encoding};
use retentio_core::{Code, Error, Result};
use retentio_extract::Table;
pub use retentio_models::Precision;
use retentio_models::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, MULTILINGUAL_EMBEDDER};
use serde::{Deserialize, Serialize};

/// Declares a section: its fields with their defaults.
macro_rules! section {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

section! {
    /// All the settings, in the shape of the TOML file.
    Config {
        /// A SQLite file or a `postgres://` address. By default, a file in the user's data folder.
        store: Option<String> = None,
        /// A `redis://` address, for paused working memories and for rate limits that all nodes share.
        redis: Option<Secret> = None,
        /// The language of what is said, which chooses the default models.
        language: Language = Language::English,
        /// How local models are had and run.
        models: ModelSettings = ModelSettings::default(),
        /// The model that turns text into vectors.
        embedder: EmbedderSettings = EmbedderSettings::default(),
        /// The cross-encoder of mode `best`.
        reranker: RerankerSettings = RerankerSettings::default(),
        /// A language model, which nothing needs by default.
        llm: LlmSettings = LlmSettings::default(),
        /// How facts are learned.
        extraction: ExtractionSettings = ExtractionSettings::default(),
        /// What happens to an episode on its way in.
        episodes: EpisodeSettings = EpisodeSettings::default(),
        /// The importance of episodes that do not give their own.
        importance: ImportanceRules = ImportanceRules::default(),
        /// What expires and fades.
        forgetting: ForgettingSettings = ForgettingSettings::default(),
        /// The defaults of `context`.
        context: ContextSettings = ContextSettings::default(),
        /// The cache of entities' indexes.
        cache: CacheSettings = CacheSettings::default(),
        /// Background work.
        jobs: JobSettings = JobSettings::default(),
        /// The limits of `retentio serve`.
        server: ServerSettings = ServerSettings::default(),
    }
}

/// The language of what is said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// The smallest and quickest models.
    English,
    /// An embedder and a reader for many languages, English among them, and no reranker.
    Multilingual,
}

section! {
    /// How local models are had and run.
    ModelSettings {
        /// Whether a model that is not in the Hugging Face cache may be downloaded.
        download: bool = true,
        /// Whether a download shows a bar on standard error.
        progress: bool = true,
        /// The precision of the weights.
        precision: Precision = Precision::Int8,
    }
}

section! {
    /// The model that turns text into vectors.
    EmbedderSettings {
        /// Where it runs.
        provider: EmbedderProvider = EmbedderProvider::Local,
        /// A name on the Hugging Face hub or a folder; or the provider's name for it.
        model: String = DEFAULT_EMBEDDER.to_owned(),
        /// The provider's address, if it is not OpenAI.
        base_url: Option<String> = None,
        /// The provider's key.
        api_key: Option<Secret> = None,
        /// Further headers for the provider, such as `api-key`.
        headers: BTreeMap<String, Secret> = BTreeMap::new(),
        /// What goes before a query that is sent to the provider. By default, what a well-known model needs.
        query_prefix: Option<String> = None,
        /// The same for stored text.
        document_prefix: Option<String> = None,
        /// Asks the provider for vectors of this size.
        dimensions: Option<u32> = None,
        /// How long to wait for the provider.
        timeout_seconds: u64 = 30,
    }
}

/// Where the embedder runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EmbedderProvider {
    /// In this process.
    Local,
    /// Behind an OpenAI-compatible API.
    OpenAi,
    /// Nowhere: search is by words alone.
    None,
}

section! {
    /// The cross-encoder of mode `best`.
    RerankerSettings {
        /// Without it, `best` is the same as `fast`.
        enabled: bool = true,
        /// A name on the Hugging Face hub, or a folder.
        model: String = DEFAULT_RERANKER.to_owned(),
    }
}

section! {
    /// A language model, for extraction, chat and judging answers.
    LlmSettings {
        /// The API that it speaks.
        provider: LlmProvider = LlmProvider::OpenAi,
        /// The provider's name for it. Without this, there is no language model.
        model: Option<String> = None,
        /// The address, if it is not the provider's own.
        base_url: Option<String> = None,
        /// The key.
        api_key: Option<Secret> = None,
        /// Further headers for the provider, such as `api-key`.
        headers: BTreeMap<String, Secret> = BTreeMap::new(),
        /// The temperature of Retentio's own calls. By default, 0.2 for extraction and else the provider's.
        temperature: Option<f64> = None,
        /// The most tokens in a reply.
        max_tokens: Option<u32> = None,
        /// How long to wait for a reply.
        timeout_seconds: u64 = 120,
    }
}

/// The API of a language model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LlmProvider {
    /// OpenAI's, which Ollama, vLLM and llama.cpp speak too.
    OpenAi,
    /// Anthropic's.
    Anthropic,
}

section! {
    /// How facts are learned.
    ExtractionSettings {
        /// What reads the episodes.
        extractor: ExtractorKind = ExtractorKind::Local,
        /// Whether a second call to the language model checks the first.
        verify: bool = false,
        /// A TOML file of predicates, added to the built-in table.
        predicates: Option<PathBuf> = None,
        /// The least time between two calls to the language model for one entity. Its turns gather meanwhile.
        pause_seconds: u32 = 0,
    }
}

section! {
    /// What expires and fades. By default, nothing does.
    ForgettingSettings {
        /// An episode's text expires this many days after it was said, unless it names its own time.
        keep_days: Option<f64> = None,
        /// The same for each kind of episode, in place of the other rules.
        keep_days_by_kind: BTreeMap<String, f64> = BTreeMap::new(),
        /// An episode's importance halves in this many days.
        importance_half_life_days: Option<f64> = None,
        /// An episode expires when its importance has decayed to this.
        least_importance: Option<f64> = None,
        /// The confidence of a fact that has one source, and is not pinned, halves in this many days.
        fact_half_life_days: Option<f64> = None,
        /// How often expired text is removed from the store; 0 means only on command.
        sweep_seconds: u64 = 3_600,
    }
}

/// What reads episodes for facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExtractorKind {
    /// The reader, in this process.
    Local,
    /// The language model.
    Llm,
    /// Nothing: facts come only from direct writes.
    None,
}

section! {
    /// What happens to an episode on its way in.
    EpisodeSettings {
        /// The keys of the metadata that are searched along with the content.
        metadata_keys: Vec<String> = ["issue_category", "product_area", "resolution_type"].map(str::to_owned).to_vec(),
        /// Whether credentials are replaced before storage.
        redact: bool = true,
        /// Whether text that tries to instruct the agent is held back.
        quarantine: bool = true,
    }
}

section! {
    /// The defaults of `context`.
    ContextSettings {
        /// In tokens.
        budget: usize = DEFAULT_BUDGET,
        /// The vocabulary in which they are counted.
        encoding: Encoding = Encoding::default(),
        /// The length of a session's short-term buffer.
        buffer_turns: usize = 20,
        /// The window, in tokens, of the model that reads contexts. One that takes over 80% of it is counted.
        model_window: usize = 128_000,
    }
}

section! {
    /// The cache of entities' indexes.
    CacheSettings {
        /// Its size.
        megabytes: usize = 512,
        /// An entity that is not read for this long leaves it.
        idle_seconds: u64 = 600,
    }
}

section! {
    /// Background work.
    JobSettings {
        /// Whether this process does any. If not, a `worker` process must.
        background: bool = true,
        /// How many entities are consolidated at a time.
        consolidations: usize = 5,
        /// How many times a job is tried before it has failed.
        attempts: u32 = 8,
    }
}

section! {
    /// The limits of `retentio serve`.
    ServerSettings {
        /// The deadline of a recall or context that names none. 0 means none.
        deadline_ms: u64 = 400,
        /// The rate limit of a key that has none of its own. 0 means none.
        requests_per_minute: u32 = 60_000,
        /// How many requests may be in hand at once. Further ones are refused.
        concurrent_requests: u16 = 500,
        /// How long the requests in hand have to finish, once the server is told to stop.
        shutdown_seconds: u64 = 20,
    }
}

/// A key or password, which `Debug` does not show.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(#[doc(hidden)] pub String);

impl Secret {
    /// Wraps a key or password.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

pub(crate) fn wrong(setting: impl fmt::Display, problem: impl fmt::Display) -> Error {
    Error::new(Code::InvalidConfig, format!("{setting}: {problem}"))
}

impl Config {
    /// The embedder in use: `embedder.model`, unless that is the default and `language` chooses another.
    pub fn embedder_model(&self) -> &str {
        let is_default = self.embedder.provider == EmbedderProvider::Local && self.embedder.model == DEFAULT_EMBEDDER;
        if is_default && self.language == Language::Multilingual { MULTILINGUAL_EMBEDDER } else { &self.embedder.model }
    }

    /// None if there is to be none. The default one knows only English.
    pub(crate) fn reranker_model(&self) -> Option<&str> {
        let suits = self.language == Language::English || self.reranker.model != DEFAULT_RERANKER;
        (self.reranker.enabled && suits).then_some(&self.reranker.model)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(rule) = self.importance.rules.iter().find(|rule| !rule.is_valid()) {
            let problem = format!("{:?} is not a field; name outcome, kind, role or metadata.KEY", rule.field);
            return Err(wrong("importance.rules", problem));
        }
        if !(0.0..=1.0).contains(&self.importance.base) {
            return Err(wrong("importance.base", "give a number from 0 to 1"));
        }
        if !(1..=256).contains(&self.jobs.consolidations) {
            return Err(wrong("jobs.consolidations", "give a number from 1 to 256"));
        }
        if self.server.concurrent_requests == 0 {
            return Err(wrong("server.concurrent_requests", "give a number from 1 to 65535"));
        }
        self.forgetting.validate()?;
        Ok(())
    }
}

impl ForgettingSettings {
    fn validate(&self) -> Result<()> {
        let by_kind = self.keep_days_by_kind.values().map(|&days| ("keep_days_by_kind", Some(days)));
        let numbers = [
            ("keep_days", self.keep_days),
            ("importance_half_life_days", self.importance_half_life_days),
            ("least_importance", self.least_importance),
            ("fact_half_life_days", self.fact_half_life_days),
        ];
        let is_wrong = |number: f64| !number.is_finite() || number <= 0.0;
        if let Some((name, _)) = numbers.into_iter().chain(by_kind).find(|(_, number)| number.is_some_and(is_wrong)) {
            return Err(wrong(format_args!("forgetting.{name}"), "give a number above 0"));
        }
        if self.least_importance.is_some_and(|least| least >= 1.0 || self.importance_half_life_days.is_none()) {
            return Err(wrong(
                "forgetting.least_importance",
                "give a number below 1, and `importance_half_life_days` too",
            ));
        }
        Ok(())
    }
}

impl ExtractionSettings {
    pub(crate) fn table(&self) -> Result<Table> {
        let mut table = Table::builtin();
        if let Some(path) = &self.predicates {
            let place = format!("extraction.predicates: {}", path.display());
            let text = std::fs::read_to_string(path).map_err(|error| wrong(&place, error))?;
            table.extend(&text).map_err(|error| wrong(&place, error))?;
        }
        Ok(table)
    }
}
