//! Which local model is wanted, and in what precision.

use serde::{Deserialize, Serialize};

pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
/// The multilingual reader is built on it too.
pub const MULTILINGUAL_EMBEDDER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// The default models are taken at these commits, so that a change on the hub cannot change a store's vectors.
const PINNED: [(&str, &str); 3] = [
    (MULTILINGUAL_EMBEDDER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
    (DEFAULT_EMBEDDER, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    (DEFAULT_RERANKER, "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
];

/// The commit at which the hub's model of this name is taken, unless it is whatever `main` was at the first download.
pub(crate) fn pinned_commit(name: &str) -> Option<&'static str> {
    PINNED.iter().find(|(model, _)| *model == name).map(|(_, commit)| *commit)
}

/// Which model to load, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LocalModel {
    /// A name on the Hugging Face hub, or a folder.
    pub name: String,
    pub precision: Precision,
    /// Whether a model that is not in the cache may be downloaded.
    pub download: bool,
    /// Whether a download shows a bar on standard error.
    pub progress: bool,
}

impl LocalModel {
    /// The model of that name in int8, downloaded quietly if need be.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), precision: Precision::default(), download: true, progress: false }
    }
}

/// The arithmetic of a model's dense layers. Vectors made in either can be compared with each other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Precision {
    /// Faster, in a quarter of the memory.
    #[default]
    Int8,
    /// As the model was trained.
    F32,
}
