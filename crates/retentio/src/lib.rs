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

// Each uses only those before it, which arc-rules.toml holds them to.
mod api;

pub mod config;

mod state;

mod read;

mod write;

mod background;

mod admin;

mod memory;

#[doc(hidden)]
pub use admin::doctor;
pub use api::*;
pub use config::Config;
#[doc(hidden)]
pub use memory::operations;
pub use memory::{Entity, Memory, blocking};
#[doc(hidden)]
pub use read::context::reminder::Prompt;
pub use retentio_core::episode::{Hold, Wish};
pub use retentio_core::fact::{Attempt, Recurrence};
pub use retentio_core::working::{Admission, Encoding, Item, ItemKind, WorkingMemory};
pub use retentio_core::{
    Code, Episode, Error, Fact, Metadata, NewEpisode, Outcome, Result, Role, RuleScope, Status, Time, Trust, Visibility,
};
#[doc(hidden)]
pub use state::Parts;
#[doc(hidden)]
pub use write::history::{Continued, Thread};
#[doc(hidden)]
pub use write::import::{Cell, Importer, Row, Run};
#[doc(hidden)]
pub use write::personal::PERSONAL_ENTITY;

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
