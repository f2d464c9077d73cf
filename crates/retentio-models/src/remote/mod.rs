//! Clients of models that others serve: OpenAI-compatible ones (OpenAI, Ollama, vLLM, llama.cpp) and Anthropic's.
//!
//! A client never waits to try again. It says whether a failure will pass (`ModelUnavailable`, with the wait that the
//! provider asked for) or not (`ModelRefused`), and leaves the backoff to the job queue, which survives a restart.

mod anthropic;
mod chat;
mod connection;
mod embedder;
mod events;
mod failure;
mod forward;
mod llm;
mod openai;
mod prefixes;

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use embedder::RemoteEmbedder;
pub use events::{Event, Events};
pub use forward::{Forwarded, Route};
pub use llm::RemoteLlm;

/// The wire format that a provider speaks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    OpenAi,
    Anthropic,
}

/// Where a remote model is, and how to call it.
#[derive(Clone, Default, PartialEq)]
pub struct Provider {
    pub api: Api,
    /// By default, the address of the company whose API it is.
    pub base_url: Option<String>,
    pub model: String,
    pub api_key: Option<String>,
    /// Sent with every call, in place of any of ours with the same name.
    pub headers: Vec<(String, String)>,
    /// For a whole reply or, when it is streamed, for each piece.
    pub timeout: Duration,
    /// The longest reply, thinking included.
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    /// The size of vector to ask an embedder for.
    pub dimensions: Option<u32>,
    /// What goes before each text to embed. By default, what the model of this name was trained with.
    pub query_prefix: Option<String>,
    pub document_prefix: Option<String>,
}

/// Leaves out the key, and the headers and address, which may hold one.
impl fmt::Debug for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Provider").field("api", &self.api).field("model", &self.model).finish_non_exhaustive()
    }
}
