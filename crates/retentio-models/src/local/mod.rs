//! BERT models that run in this process, from safetensors: a sentence embedder, a cross-encoder and the reader.
//!
//! Each text is a sequence of its own, on one core, so its result never depends on what it is sent with. The price is
//! that one long text uses one core. There is no use of a GPU.

mod bert;
mod cores;
mod embedder;
mod reader;
mod reranker;
mod tensors;
mod tokens;

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::{fs, thread};

use retentio_core::{Error, Result};
use serde::de::DeserializeOwned;

pub use embedder::LocalEmbedder;
pub use reader::LocalReader;
pub use reranker::LocalReranker;

use self::bert::Bert;
use self::tokens::Tokenizer;
use crate::{LocalModel, Precision, unavailable};

const CONFIG_FILE: &str = "config.json";
const TOKENIZER_FILE: &str = "tokenizer.json";
const WEIGHTS_FILE: &str = "model.safetensors";

fn load(folder: &Path, precision: Precision) -> Result<(Bert, Arc<Tokenizer>)> {
    let path = folder.join(TOKENIZER_FILE);
    side_by_side(&path, || Bert::load(folder, precision), || Tokenizer::load(&path))
}

/// Loads a model's two halves at once, since each takes about as long as the other.
fn side_by_side(
    tokenizer_path: &Path,
    bert: impl FnOnce() -> Result<Bert>,
    tokenizer: impl FnOnce() -> Result<Arc<Tokenizer>> + Send,
) -> Result<(Bert, Arc<Tokenizer>)> {
    thread::scope(|scope| {
        let tokenizer = scope.spawn(tokenizer);
        let bert = bert();
        // The tokenizer's parser panics on some damaged files.
        let tokenizer = tokenizer.join().unwrap_or_else(|_| Err(unreadable(tokenizer_path, "it is malformed")));
        Ok((bert?, tokenizer?))
    })
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    let path = path.display();
    unavailable(format!("cannot use {path} ({cause}); replace it, or delete it from the cache to download it again"))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| unreadable(path, error))
}
