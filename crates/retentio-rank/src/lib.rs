//! Retentio's per-entity search index and ranker. Nothing here does I/O or calls a model.
//!
//! An [`Index`] holds one entity's episodes, their terms and their vectors. A search goes in four steps:
//!
//! 1. `layout` lays out the episodes that the caller may see, and `question` reads the query.
//! 2. `meaning` and `words` match every one of them, and `shortlist` keeps the likeliest few hundred.
//! 3. `features` orders those by a fitted sum of features that know what a conversation is.
//! 4. `relevance` puts the scores on one scale for all queries, so that "nothing relevant" can be an answer.

mod digest;
mod diversity;
mod dot;
mod features;
pub mod fitting;
mod focus;
mod held;
mod hit;
mod hop;
mod index;
mod lanes;
mod layout;
mod manner;
mod matrix;
mod meaning;
mod names;
mod passage;
mod question;
mod relevance;
mod rerank;
mod search;
mod shortlist;
mod text;
mod timeline;
mod vocabulary;
mod words;

pub use digest::{DIGEST_LAYOUT, digest};
pub use focus::focus;
pub use hit::Hit;
pub use index::Index;
pub use layout::Viewer;
pub use matrix::Cosines;
pub use meaning::{UNRELATED_TEXTS, closeness, unrelated_cosine};
pub use passage::{Passage, passages};
pub use relevance::DEFAULT_MIN_RELEVANCE;
pub use rerank::{RERANK_DEPTH, RERANK_TOKENS, blend};
pub use search::{Boosts, Filter, Query, Scoring};
pub use text::{Stems, keywords, terms};
