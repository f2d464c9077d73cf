//! What every operation works with.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use retentio_core::ports::{Embedder, Extractor, Llm, Reranker};
use retentio_core::predicate::Registry;
use retentio_core::{Result, Scope, Time, id};
use retentio_store::Store;
use sha2::Sha256;

use crate::cache::{Cache, Shared};
use crate::jobs::Activity;
use crate::models::Models;
use crate::{Config, Counters};

/// Stand-ins for the models that the settings name, for tests.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Parts {
    pub embedder: Option<Arc<dyn Embedder>>,
    pub reranker: Option<Arc<dyn Reranker>>,
    pub llm: Option<Arc<dyn Llm>>,
    pub extractor: Option<Arc<dyn Extractor>>,
}

pub(crate) struct Engine {
    pub config: Config,
    pub store: Store,
    pub models: Models,
    pub cache: Cache,
    pub activity: Activity,
    pub registry: Registry,
    pub key_changes: AtomicU64,
    counters: Mutex<Counters>,
    erasure_key: OnceLock<String>,
}

impl Engine {
    pub fn open(config: Config, parts: Parts) -> Result<Self> {
        config.validate()?;
        let table = config.extraction.table()?;
        Ok(Self {
            registry: table.registry(),
            models: Models::new(&config, table, parts)?,
            store: Store::open(&config.store_address()?)?
                .with_redis(config.redis.as_ref().map(|redis| redis.0.as_str()))?,
            cache: Cache::new(&config),
            activity: Activity::default(),
            key_changes: AtomicU64::new(0),
            counters: Mutex::default(),
            erasure_key: OnceLock::new(),
            config,
        })
    }

    /// The present, for reads. A commit has the database's.
    pub fn now(&self) -> Time {
        self.store.clock().now()
    }

    /// The entity's episodes and facts, with every write that had been acknowledged when this was called.
    pub fn view(&self, scope: &Scope) -> Result<Shared> {
        self.cache.view(self, scope)
    }

    pub fn count(&self, change: impl FnOnce(&mut Counters)) {
        change(&mut self.counters.lock());
    }

    pub fn counters(&self) -> Counters {
        Counters { cache_bytes: self.cache.bytes() as u64, ..self.counters.lock().clone() }
    }

    pub fn warm_up(&self) -> Vec<String> {
        self.config.context.encoding.count("");
        let problems = [self.models.embedder(&self.store, None).err(), self.models.reranker(None).err()];
        problems.into_iter().flatten().map(|error| error.detail).collect()
    }

    /// What is kept of erased external ids. Not to be called inside a commit: its first call writes.
    pub fn tombstones(&self, scope: &Scope) -> Result<Tombstones> {
        const NAME: &str = "erasure_key";
        let key = match self.erasure_key.get() {
            Some(key) => key,
            None => {
                let key = self.store.write(|db| db.settle_meta(NAME, &id::secret()?))?;
                self.erasure_key.get_or_init(|| key)
            }
        };
        Ok(Tombstones(id::hex(&keyed_hash(key, scope.key()))))
    }
}

/// Makes the keyed hashes of one entity's external ids. Each entity has a key of its own, so that an export can carry
/// its tombstones and give away nothing of the others'.
pub(crate) struct Tombstones(pub String);

impl Tombstones {
    pub fn of(&self, external_id: &str) -> Vec<u8> {
        keyed_hash(&self.0, external_id.as_bytes())
    }
}

fn keyed_hash(key: &str, message: &[u8]) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes()[..16].to_vec()
}
