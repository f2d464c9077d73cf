//! Retentio's fact extractors, instruction filter and redaction.

mod llm;

pub use llm::LlmExtractor;
