//! What the store last said about keys. An answer is trusted for a second, so a busy key costs one lookup a second,
//! and a change on another node is felt within that time. A change on this node is felt at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use retentio::{ApiKey, Result, blocking};
use retentio_core::id;
use tokio::sync::Semaphore;

use crate::wire::off_thread;

const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Lookups come before a request has a place, so made-up keys must not take many threads or connections.
const LOOKUPS_AT_ONCE: usize = 4;

/// The answers to the lookups begun in one second. They are dropped together.
struct Answers {
    since: Instant,
    key_changes: u64,
    /// Valid keys, by the digest of their secret.
    keys: Mutex<HashMap<[u8; 16], Arc<ApiKey>>>,
    is_empty: AtomicBool,
}

pub(super) struct Keyring {
    memory: blocking::Memory,
    answers: Mutex<Option<Arc<Answers>>>,
    /// Never unset, so that restoring an old backup does not open a running server.
    has_had_keys: AtomicBool,
    lookups: Semaphore,
}

impl Keyring {
    pub fn new(memory: blocking::Memory) -> Self {
        Self {
            memory,
            answers: Mutex::default(),
            has_had_keys: AtomicBool::new(false),
            lookups: Semaphore::new(LOOKUPS_AT_ONCE),
        }
    }

    /// Whether the store has never had a key.
    pub async fn is_empty(&self) -> Result<bool> {
        if self.has_had_keys.load(Ordering::Relaxed) {
            return Ok(false);
        }
        let (answers, memory) = (self.answers(), self.memory.clone());
        if answers.is_empty.load(Ordering::Relaxed) {
            return Ok(true);
        }
        let _turn = self.lookups.acquire().await;
        let has_keys = off_thread(move || memory.has_keys()).await?;
        self.has_had_keys.fetch_or(has_keys, Ordering::Relaxed);
        answers.is_empty.store(!has_keys, Ordering::Relaxed);
        Ok(!has_keys)
    }

    /// The key with this secret, unless it has been revoked.
    pub async fn find(&self, secret: &str) -> Result<Option<Arc<ApiKey>>> {
        let (answers, digest) = (self.answers(), id::digest(&[secret.as_bytes()]));
        if let Some(key) = answers.keys.lock().get(&digest) {
            return Ok(Some(key.clone()));
        }
        let _turn = self.lookups.acquire().await;
        let (memory, secret) = (self.memory.clone(), secret.to_owned());
        let key = off_thread(move || memory.find_key(&secret)).await?;
        self.has_had_keys.fetch_or(key.is_some(), Ordering::Relaxed);
        let key = key.filter(|key| key.revoked_at.is_none()).map(Arc::new);
        answers.keys.lock().extend(key.clone().map(|key| (digest, key)));
        Ok(key)
    }

    fn answers(&self) -> Arc<Answers> {
        let (mut answers, key_changes) = (self.answers.lock(), self.memory.key_changes());
        answers.take_if(|answers| answers.since.elapsed() >= TRUSTED_FOR || answers.key_changes != key_changes);
        let new = || Answers { since: Instant::now(), key_changes, keys: Mutex::default(), is_empty: false.into() };
        answers.get_or_insert_with(|| Arc::new(new())).clone()
    }
}
