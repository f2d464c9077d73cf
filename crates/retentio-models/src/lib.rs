//! Retentio's models: an embedder and a reranker that run in this process, and clients of remote ones.

mod http;
mod hub;
mod local;
mod math;
mod remote;

pub use hub::Hub;
pub use local::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, LocalModel, LocalReranker, Precision};
pub use remote::{Api, Forwarded, Provider, RemoteEmbedder, RemoteLlm};

use retentio_core::{Code, Error};

fn unavailable(detail: impl Into<String>) -> Error {
    Error::new(Code::ModelUnavailable, detail)
}
