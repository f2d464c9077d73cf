//! The async handles. Each call runs its blocking twin on Tokio's blocking pool, so a write that has begun is finished
//! even if its future is dropped.

pub mod blocking;
mod export;
mod internal;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod operations;
mod turn;

use crate::{Code, Config, Error, Result};

/// An open store, as one tenant sees it. Clones share it, and its background work stops when the last is dropped.
#[derive(Clone)]
pub struct Memory(blocking::Memory);

impl Memory {
    /// Opens a SQLite file, which is created if need be, or a `postgres://` address, with the default settings.
    pub async fn open(store: &str) -> Result<Self> {
        let store = store.to_owned();
        off_thread(move || blocking::Memory::open(&store)).await.map(Self)
    }

    /// Opens the store that the settings name.
    pub async fn with_config(config: Config) -> Result<Self> {
        off_thread(move || blocking::Memory::with_config(config)).await.map(Self)
    }

    /// The same store, as another tenant sees it. Until this is called, the tenant is `default`.
    pub fn tenant(&self, name: &str) -> Result<Self> {
        self.0.tenant(name).map(Self)
    }

    /// The memory of one user, customer or project. It comes into being with its first write.
    pub fn entity(&self, id: &str) -> Result<Entity> {
        self.0.entity(id).map(Entity)
    }

    /// The same handle, with methods that block.
    pub fn blocking(&self) -> &blocking::Memory {
        &self.0
    }
}

impl From<blocking::Memory> for Memory {
    fn from(memory: blocking::Memory) -> Self {
        Self(memory)
    }
}

/// The memory of one user, customer or project.
#[derive(Clone)]
pub struct Entity(blocking::Entity);

impl Entity {
    /// Its id.
    pub fn id(&self) -> &str {
        self.0.id()
    }

    /// The same handle, with methods that block.
    pub fn blocking(&self) -> &blocking::Entity {
        &self.0
    }
}

pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(Code::Internal, format!("the operation did not run: {cause}"));
    let runtime = tokio::runtime::Handle::try_current().map_err(|error| failed(&error))?;
    let span = tracing::Span::current();
    runtime.spawn_blocking(move || span.in_scope(work)).await.map_err(|error| failed(&error))?
}
