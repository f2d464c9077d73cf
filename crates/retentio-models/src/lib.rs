//! Retentio's models: an embedder, a reranker and a reader that run in this process, and clients of remote ones.

mod choice;
mod http;
mod hub;
mod local;
mod math;
mod remote;

pub use choice::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalModel, MULTILINGUAL_EMBEDDER, Precision};
pub use hub::Hub;
pub use local::{LocalEmbedder, LocalReader, LocalReranker};
pub use remote::{Api, Event, Events, Forwarded, Provider, RemoteEmbedder, RemoteLlm, Route};

use retentio_core::{Code, Error};

fn unavailable(detail: impl Into<String>) -> Error {
    Error::new(Code::ModelUnavailable, detail)
}
