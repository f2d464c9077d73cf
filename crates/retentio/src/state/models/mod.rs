//! The models that the settings name, and the rule that a store has one embedder.

mod lazy;
mod remote;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use lazy::Lazy;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use retentio_core::ports::{Embedder, Extractor, Llm, Purpose, Reranker};
use retentio_core::{Code, Error, Result, Tenant, Vector, id};
use retentio_extract::{Accompanied, LlmExtractor, LocalExtractor, Table};
use retentio_models::{LocalEmbedder, LocalModel, LocalReader, LocalReranker, MULTILINGUAL_EMBEDDER};
use retentio_rank::{UNRELATED_TEXTS, unrelated_cosine};
use retentio_store::Store;

use crate::config::{EmbedderProvider, ExtractorKind, Language, wrong};
use crate::{Config, Parts};

/// The name under which the store keeps its embedder's fingerprint.
pub(crate) const TARGET: &str = "embedder";
/// How long a process goes on with the store's old embedder after another has changed it.
const TARGET_LIFETIME: Duration = Duration::from_secs(1);
const QUERY_VECTORS: usize = 2_048;

pub(crate) struct Models {
    embedder: Option<Lazy<Arc<dyn Embedder>>>,
    reranker: Option<Lazy<Arc<dyn Reranker>>>,
    pub extractor: Option<Arc<dyn Extractor>>,
    /// It loads when it is first used.
    pub reader: Arc<LocalReader>,
    pub llm: Option<Arc<dyn Llm>>,
    /// The same model, for requests that are passed on as they are.
    pub upstream: Option<Arc<retentio_models::RemoteLlm>>,
    target: Mutex<Option<(String, Instant)>>,
    /// By a hash of the tenant and the text, so that no text is kept and no tenant can time another's queries.
    query_vectors: Cache<[u8; 16], Vector>,
    unrelated_vectors: OnceLock<Vec<Vector>>,
}

impl Models {
    pub fn new(config: &Config, table: Table, parts: Parts) -> Result<Self> {
        let local = |name: &str| {
            let models = &config.models;
            LocalModel {
                name: name.to_owned(),
                precision: models.precision,
                download: models.download,
                progress: models.progress,
            }
        };
        let (embedding, reranking) = (local(config.embedder_model()), config.reranker_model().map(local));
        let embedder = match (parts.embedder, config.embedder.provider) {
            (Some(given), _) => Some(Lazy::new(move || Ok(given.clone()))),
            (None, EmbedderProvider::None) => None,
            (None, EmbedderProvider::Local) => {
                Some(Lazy::new(move || Ok(Arc::new(LocalEmbedder::load(&embedding)?) as _)))
            }
            (None, EmbedderProvider::OpenAi) => {
                let remote = remote::embedder(&config.embedder)?;
                Some(Lazy::new(move || Ok(remote.clone() as _)))
            }
        };
        let reranker = match parts.reranker {
            Some(given) => Some(Lazy::new(move || Ok(given.clone()))),
            None => reranking.map(|model| Lazy::new(move || Ok(Arc::new(LocalReranker::load(&model)?) as _))),
        };
        let upstream = remote::llm(&config.llm)?;
        let llm = parts.llm.or(upstream.clone().map(|llm| llm as _));
        let reader = Arc::new(match config.language {
            Language::English => LocalReader::new(config.models.precision),
            Language::Multilingual => LocalReader::multilingual(local(MULTILINGUAL_EMBEDDER)),
        });
        let extractor = match (parts.extractor, config.extraction.extractor) {
            (Some(given), _) => Some(given),
            (None, ExtractorKind::None) => None,
            (None, ExtractorKind::Local) => Some(Arc::new(LocalExtractor::new(table, reader.clone())) as _),
            (None, ExtractorKind::Llm) => {
                let llm = llm.clone().ok_or_else(|| wrong("extraction.extractor", "`llm` needs `llm.model`"))?;
                let model = LlmExtractor::new(llm, table.registry(), config.extraction.verify);
                Some(Arc::new(Accompanied { model, reader: LocalExtractor::new(table, reader.clone()) }) as _)
            }
        };
        Ok(Self {
            embedder,
            reranker,
            extractor,
            reader,
            llm,
            upstream,
            target: Mutex::default(),
            query_vectors: Cache::new(QUERY_VECTORS),
            unrelated_vectors: OnceLock::new(),
        })
    }

    pub fn has_embedder(&self) -> bool {
        self.embedder.is_some()
    }

    /// This process's embedder, whatever the store's is.
    pub fn own_embedder(&self, deadline: Option<Instant>) -> Result<Option<Arc<dyn Embedder>>> {
        self.embedder.as_ref().map(|embedder| embedder.get(deadline)).transpose()
    }

    /// The embedder, if its vectors can be compared with the store's. None if the settings name none.
    pub fn embedder(&self, store: &Store, deadline: Option<Instant>) -> Result<Option<Arc<dyn Embedder>>> {
        let Some(embedder) = self.own_embedder(deadline)? else { return Ok(None) };
        self.check(store, embedder.fingerprint())?;
        Ok(Some(embedder))
    }

    /// Why this process cannot embed, as far as is known without loading anything.
    pub fn embedding_problem(&self, store: &Store) -> Option<Error> {
        let outcome = self.embedder.as_ref()?.peek()?;
        outcome.and_then(|embedder| self.check(store, embedder.fingerprint())).err()
    }

    /// None if the settings name none.
    pub fn reranker(&self, deadline: Option<Instant>) -> Result<Option<Arc<dyn Reranker>>> {
        self.reranker.as_ref().map(|reranker| reranker.get(deadline)).transpose()
    }

    /// The fingerprint of the store's embedder. None until something has been embedded.
    pub fn target(&self, store: &Store) -> Result<Option<String>> {
        if let Some((target, _)) = self.target.lock().as_ref().filter(|(_, read)| read.elapsed() < TARGET_LIFETIME) {
            return Ok(Some(target.clone()));
        }
        let target = store.read()?.meta(TARGET)?;
        *self.target.lock() = target.clone().map(|target| (target, Instant::now()));
        Ok(target)
    }

    pub fn set_target(&self, store: &Store, fingerprint: &str) -> Result<()> {
        store.write(|db| db.set_meta(TARGET, fingerprint))?;
        *self.target.lock() = None;
        Ok(())
    }

    /// The vector of a query. None if the settings name no embedder.
    pub fn query_vector(
        &self,
        store: &Store,
        tenant: &Tenant,
        text: &str,
        deadline: Option<Instant>,
    ) -> Result<Option<Vector>> {
        let Some(embedder) = self.embedder(store, deadline)? else { return Ok(None) };
        let key = id::digest(&[tenant.as_str().as_bytes(), text.as_bytes()]);
        if let Some(vector) = self.query_vectors.get(&key) {
            return Ok(Some(vector));
        }
        let vector =
            embedder.embed(&[text], Purpose::Query, deadline)?.first().map(|components| Vector::new(components));
        vector.iter().for_each(|vector| self.query_vectors.insert(key, vector.clone()));
        Ok(vector)
    }

    /// What this embedder makes of a query and texts that have nothing to do with it.
    pub fn unrelated_cosine(&self, query: &Vector, deadline: Option<Instant>) -> Result<f32> {
        if let (None, Some(embedder)) = (self.unrelated_vectors.get(), self.own_embedder(deadline)?) {
            let embedded = embedder.embed(&UNRELATED_TEXTS, Purpose::Query, deadline)?;
            self.unrelated_vectors.get_or_init(|| embedded.iter().map(|components| Vector::new(components)).collect());
        }
        Ok(unrelated_cosine(query, self.unrelated_vectors.get().map_or(&[], Vec::as_slice)))
    }

    fn check(&self, store: &Store, fingerprint: &str) -> Result<()> {
        match self.target(store)? {
            Some(target) if target != fingerprint => Err(other_embedder(&target, fingerprint)),
            _ => Ok(()),
        }
    }
}

pub(crate) fn other_embedder(target: &str, own: &str) -> Error {
    let remedy = "set `language` and `embedder.model` as they were, or run `retentio reembed` to change the store's";
    Error::new(
        Code::ModelUnavailable,
        format!("the store's embedder is {target}, and this process has {own}; {remedy}"),
    )
}
