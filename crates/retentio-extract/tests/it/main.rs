//! The local extractor, the instruction filter and redaction, through the crate's public API.

mod context;
mod guard;
mod harness;
mod redact;
mod robustness;
mod table;
mod voices;
mod wordings;
