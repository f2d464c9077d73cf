//! Long-term memory for AI agents.
//!
//! Hand it what was said and done. It keeps the episodes, learns facts and notices when they change, and returns the few
//! things worth knowing inside a token budget. It needs no API key and no server.
//!
//! ```no_run
//! # async fn example() -> retentio::Result<()> {
//! let memory = retentio::Memory::open("memory.db").await?;
//! let ana = memory.entity("ana")?;
//! ana.remember("I moved to Porto in March.").await?;
//! println!("{}", ana.context("Suggest a weekend trip").await?.text);
//! # Ok(())
//! # }
//! ```
//!
//! [`Memory`] needs a Tokio runtime. [`blocking::Memory`] has the same methods, and needs none.
//!
//! What these pages show keeps working in later releases. What they hide is for Retentio's other crates, and may change.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod blocking;
pub mod config;
#[doc(hidden)]
pub mod doctor;
#[doc(hidden)]
pub mod transfer;

mod api;
mod cache;
mod consolidate;
mod context;
mod cursor;
mod deadline;
mod digests;
mod engine;
mod entities;
mod episodes;
mod facts;
mod forget;
mod jobs;
mod keys;
mod memory;
mod models;
mod observe;
mod operations;
mod paused;
mod recall;
mod remember;
mod status;
mod tombstones;
mod turn;
mod upgrade;

pub use api::*;
pub use config::Config;
#[doc(hidden)]
pub use engine::Parts;
pub use memory::{Entity, Memory};
pub use retentio_core::working::{Admission, Encoding, Item, ItemKind, WorkingMemory};
pub use retentio_core::{
    Code, Episode, Error, Fact, Metadata, NewEpisode, Result, Role, Status, Time, Trust, Visibility,
};

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
