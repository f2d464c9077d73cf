//! From what was said to claims, in four steps. Each uses only those after it here, and `english` and `table`.
//!
//! - `link`: which earlier fact a statement repeats, updates, closes or corrects.
//! - `propose`: the reader, the patterns or a language model say what a turn may mean.
//! - `resolve`: whose words they are, who is meant, when, and how the claim reads.
//! - `screen`: secrets and attacks are kept out.

mod english;
pub mod link;
mod propose;
mod resolve;
mod screen;
mod table;

pub use propose::{Accompanied, LlmExtractor, LocalExtractor};
pub use resolve::{people, speaker};
pub use screen::{favours, guard, redact};
pub use table::Table;
