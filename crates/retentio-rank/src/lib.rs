//! Retentio's per-entity search index and ranker. Nothing here does I/O or calls a model.
//!
//! Each folder uses only those before it:
//!
//! 1. `simd` and `text` do arithmetic, and cut text into passages and terms.
//! 2. `index` holds one entity's episodes, terms and vectors, and lays out those that a caller may see.
//! 3. `query` reads what is asked.
//! 4. `score` matches every episode by words and by meaning, keeps the likeliest few hundred, and orders those by fitted
//!    features. It puts the scores on one scale for all queries, so that "nothing relevant" can be an answer.
//! 5. `search` runs those steps, and reranks or diversifies the hits.

pub mod fitting;
mod index;
mod query;
mod score;
mod search;
mod simd;
mod text;

pub use index::digest::{DIGEST_LAYOUT, digest};
pub use index::layout::Viewer;
pub use index::timeline::Filter;
pub use index::vectors::Cosines;
pub use index::{Index, key_of};
pub use query::intent::{Intent, Kind};
pub use query::main_question::main_question;
pub use query::{Boosts, Query, Scoring, Told};
pub use score::relevance::DEFAULT_MIN_RELEVANCE;
pub use score::semantic::{UNRELATED_TEXTS, closeness, unrelated_cosine};
pub use search::hit::Hit;
pub use search::rerank::{RERANK_DEPTH, RERANK_TOKENS, blend};
pub use text::passage::{Passage, passages};
pub use text::{Stems, keywords, sentences, terms};
