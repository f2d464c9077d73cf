//! The extractors. The local one joins two proposers, the reader and the patterns; the other asks a language model.

mod llm;
mod local;
mod patterns;
mod reader;
mod summary;

pub use llm::LlmExtractor;
pub use local::LocalExtractor;
