//! What Retentio's other crates need of the handles. None of it is a stable API.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::blocking::{Entity, Memory};
use crate::admin::doctor::{self, Check, Rebuilt};
use crate::admin::keys;
use crate::read::context::reminder::{self, Prompt};
use crate::state::observe;
use crate::write::history::{self, Continued, Thread};
use crate::write::import::Importer;
use crate::{ApiKey, Code, Error, Item, KeyRole, NewEpisode, Remember, Result};

#[doc(hidden)]
impl Memory {
    /// The handle of a request to the server: held to its key, if it has one, and with the server's deadline for searches.
    pub fn serving(&self, key: Option<Arc<ApiKey>>) -> Result<Self> {
        let mut memory = key.as_ref().map_or_else(|| Ok(self.clone()), |key| self.tenant(&key.tenant))?;
        (memory.rights.key, memory.rights.deadline_ms) = (key, Some(self.config().server.deadline_ms));
        Ok(memory)
    }

    /// The same handle in a model's hands, with an agent's trust.
    #[must_use]
    pub fn for_a_model(mut self) -> Self {
        self.rights.is_agent = true;
        self
    }

    /// The key that it is held to.
    pub fn key(&self) -> Option<&ApiKey> {
        self.rights.key.as_deref()
    }

    /// Fails unless it has the role, wherever that may be.
    pub fn require_role(&self, role: KeyRole) -> Result<()> {
        self.caller().require_role(role)
    }

    /// Fails unless it has the role on an entity, or with none, on the whole tenant. Each operation checks this itself;
    /// a transport asks first, so as to read no body in vain.
    pub fn require(&self, role: KeyRole, entity: Option<&str>) -> Result<()> {
        self.caller().require(role, entity)
    }

    /// Fails if it is an agent's, which may not import: a file can name any agent, and any trust.
    pub fn require_application(&self) -> Result<()> {
        self.caller().whole_tenant().map(drop)
    }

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

    /// The provider to which clients' requests are passed.
    pub fn upstream(&self) -> Result<Arc<retentio_models::RemoteLlm>> {
        let missing =
            || Error::new(Code::Unsupported, "this server has no provider to call; set `llm.model` in its settings");
        self.engine().models.upstream.clone().ok_or_else(missing)
    }

    /// The sentences of a prompt to a coding agent that are about the person, and not the project.
    pub fn personal_sentences(&self, prompt: &str) -> Result<Option<String>> {
        crate::write::personal::sentences(self.engine(), prompt)
    }

    /// Loads the embedder now, if it can be.
    pub fn load_embedder(&self) {
        let _ = self.engine().models.own_embedder(None);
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
    /// The few items that go with a prompt to a coding agent, and their text.
    pub fn reminder(&self, prompt: Prompt<'_>) -> Result<(Vec<Item>, String)> {
        self.view().require(KeyRole::Read, Some(self.id()))?;
        reminder::reminder(self.view(), prompt)
    }

    pub fn importer(&self) -> Importer<'_> {
        Importer { view: self.view() }
    }

    /// Stores those turns of a conversation that are new. `settings` has no episodes, and says how long to wait.
    pub fn continue_history(
        &self,
        thread: Thread<'_>,
        turns: Vec<NewEpisode>,
        settings: &Remember,
    ) -> Result<Continued> {
        self.view().require(KeyRole::Write, Some(self.id()))?;
        let run = || history::store(self.view(), thread, turns, settings);
        observe::operation(self.memory.engine(), "remember", &self.memory.tenant, run)
    }
}
