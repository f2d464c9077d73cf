//! What Retentio's other crates need of the handles. None of it is a stable API.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::blocking::{Entity, Memory};
use crate::admin::doctor::{self, Check, Rebuilt};
use crate::admin::keys;
use crate::write::import::Importer;
use crate::{ApiKey, Code, Error, Result};

#[doc(hidden)]
impl Memory {
    /// The key that has this secret, of whichever tenant, revoked or not.
    pub fn find_key(&self, secret: &str) -> Result<Option<ApiKey>> {
        keys::find(self.engine(), secret)
    }

    /// Whether any tenant has ever had a key.
    pub fn has_keys(&self) -> Result<bool> {
        self.engine().store.read()?.has_keys()
    }

    /// Counts a key's request in Redis. Returns its requests on all nodes in this window, and the time left of it; or
    /// none, without Redis or while it is down.
    pub fn count_request(&self, key: &str, window: Duration) -> Option<(u64, Duration)> {
        self.engine().store.redis()?.count(key, window)
    }

    /// How many times this process has changed a key, so that its server's cache can notice at once.
    pub fn key_changes(&self) -> u64 {
        self.engine().key_changes.load(Ordering::SeqCst)
    }

    /// The language model in the settings.
    pub fn llm(&self) -> Option<Arc<dyn retentio_core::ports::Llm>> {
        self.engine().models.llm.clone()
    }

    /// Moves this handle's clock, for tests.
    pub fn advance_clock(&self, seconds: i64) {
        self.engine().store.clock().advance(seconds);
    }

    /// The checks of `retentio doctor` that read the store.
    pub fn examine_contents(&self) -> Vec<Check> {
        doctor::contents(self.engine())
    }

    /// Makes everything that is derived again, for every tenant.
    pub fn rebuild(&self) -> Result<Rebuilt> {
        doctor::rebuild(self.engine())
    }
}

#[doc(hidden)]
impl Entity {
    /// The provider to which chat completions are passed.
    pub fn upstream(&self) -> Result<&retentio_models::RemoteLlm> {
        let missing =
            || Error::new(Code::Unsupported, "this server has no provider to call; set `llm.model` in its settings");
        self.engine().models.upstream.as_deref().ok_or_else(missing)
    }

    pub fn importer(&self) -> Importer<'_> {
        Importer { engine: self.engine(), scope: &self.scope }
    }
}
