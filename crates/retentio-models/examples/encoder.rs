//! Runs a local model for the scripts in `bench/encoder`.
//!
//! Usage: `encoder embedder|reranker MODEL int8|f32`. Each line of input is `{"texts": [...], "query": ...}`, and each
//! line of output has the vectors or scores, and the seconds that they took. The first line of output is about loading.

use std::error::Error;
use std::time::Instant;

use retentio_core::ports::{Embedder, Purpose, Reranker};
use retentio_models::{LocalEmbedder, LocalModel, LocalReranker};
use serde::Deserialize;
use serde_json::{Value, json};

/// As in the `retentio` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PAIR_TOKENS: usize = 256;

#[derive(Deserialize)]
struct Request {
    texts: Vec<String>,
    #[serde(default)]
    query: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, kind, name, precision] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: encoder embedder|reranker MODEL int8|f32".into());
    };
    let precision = serde_json::from_value(json!(precision))?;
    let model = LocalModel { precision, progress: true, ..LocalModel::named(name) };
    let start = Instant::now();
    if kind == "reranker" {
        let reranker = LocalReranker::load(&model)?;
        report(start, Value::Null);
        serve(|query, texts| reranker.score(query, texts, PAIR_TOKENS, None))
    } else {
        let embedder = LocalEmbedder::load(&model)?;
        report(start, embedder.fingerprint());
        serve(|_, texts| embedder.embed(texts, Purpose::BulkPassage, None))
    }
}

fn serve<T: Into<Value>>(run: impl Fn(&str, &[&str]) -> retentio_core::Result<T>) -> Result<(), Box<dyn Error>> {
    for line in std::io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let texts: Vec<&str> = request.texts.iter().map(String::as_str).collect();
        let start = Instant::now();
        report(start, run(&request.query, &texts)?);
    }
    Ok(())
}

fn report(start: Instant, output: impl Into<Value>) {
    let seconds = start.elapsed().as_secs_f64();
    println!("{}", json!({"seconds": seconds, "output": output.into()}));
}
