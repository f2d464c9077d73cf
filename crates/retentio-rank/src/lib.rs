//! Retentio's per-entity search index and ranker.
//!
//! An [`Index`] holds one entity's episodes, their terms and their vectors. A search is exact: it scores every episode
//! that the caller may see, by a weighted sum of features that know what a conversation is. Nothing here does I/O or
//! calls a model.

mod diversity;
mod features;
mod index;
mod matrix;
mod passage;
mod question;
mod rerank;
mod search;
mod signals;
mod text;
mod timeline;
mod vocabulary;

pub use index::Index;
pub use passage::{Passage, passages};
pub use rerank::{RERANK_DEPTH, RERANK_TOKENS, blend};
pub use search::{Boosts, Filter, Hit, Query, Scoring};
pub use text::{keywords, terms};
