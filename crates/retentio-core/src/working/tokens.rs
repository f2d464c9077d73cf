//! Real token counts.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// No token of either vocabulary is longer.
pub(super) const LONGEST_TOKEN_BYTES: usize = 128;

/// The vocabulary in which a budget is counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub enum Encoding {
    /// That of GPT-4o and later.
    #[default]
    #[serde(rename = "o200k_base")]
    O200k,
    /// That of GPT-4.
    #[serde(rename = "cl100k_base")]
    Cl100k,
}

impl Encoding {
    /// The tokens in a text. The names of special tokens count as ordinary text.
    pub fn count(self, text: &str) -> usize {
        let vocabulary = match self {
            Self::O200k => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100k => tiktoken_rs::cl100k_base_singleton(),
        };
        // The tokenizer gives up on an enormous run of one kind of character. Its bytes are an upper bound.
        vocabulary.encode(text, &HashSet::new()).map_or(text.len(), |(tokens, _)| tokens.len())
    }
}
