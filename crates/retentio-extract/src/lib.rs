//! Retentio's fact extractors, instruction filter and redaction.

mod llm;

pub use llm::LlmExtractor;
pub mod guard;
pub mod redact;

mod english;
mod local;
mod speaker;
mod summary;
mod table;

pub use local::LocalExtractor;
pub use table::Table;
