//! The extractors. The local one joins two proposers, the reader and the patterns; the other asks a language model.

mod accompanied;
mod llm;
mod local;
mod patterns;
mod promises;
mod reader;
mod summary;

pub use accompanied::Accompanied;
pub use llm::LlmExtractor;
pub use local::LocalExtractor;
