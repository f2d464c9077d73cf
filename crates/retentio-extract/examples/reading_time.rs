//! Times the local extractor beside the default embedder, on the turns of a conversation.
//!
//!     cargo run --release -p retentio-extract --example reading_time < turns.jsonl

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use retentio_core::ports::{Embedder, Extractor, Purpose, Reading};
use retentio_core::{Episode, NewEpisode, Time};
use retentio_extract::{LocalExtractor, Table};
use retentio_models::{DEFAULT_EMBEDDER, LocalEmbedder, LocalModel, LocalReader, Precision};

/// As many as the engine gives an extractor at once.
const TURNS_AT_A_TIME: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let mut turns: Vec<Episode> = Vec::new();
    for line in std::io::stdin().lines() {
        let turn: NewEpisode = serde_json::from_str(&line?)?;
        turns.push(turn.into_episode("user", Time::now(), 0.5));
    }
    let embedder = LocalEmbedder::load(&LocalModel::named(DEFAULT_EMBEDDER))?;
    let extractor = LocalExtractor::new(Table::builtin(), Arc::new(LocalReader::new(Precision::Int8)));
    extractor.warm_up()?;
    let (mut embedding, mut reading) = (0.0, 0.0);
    for stretch in turns.chunks(TURNS_AT_A_TIME) {
        let start = Instant::now();
        embedder.embed(
            &stretch.iter().map(|turn| turn.content.as_str()).collect::<Vec<_>>(),
            Purpose::BulkPassage,
            None,
        )?;
        embedding += start.elapsed().as_secs_f64();
        let start = Instant::now();
        extractor.extract(&Reading {
            entity: "user",
            entity_type: None,
            aliases: &[],
            earlier: &[],
            turns: stretch,
            facts: &[],
        })?;
        reading += start.elapsed().as_secs_f64();
    }
    let each = 1e3 / turns.len() as f64;
    println!(
        "embedding {:.2} ms, reading {:.2} ms, ratio {:.2}",
        embedding * each,
        reading * each,
        reading / embedding
    );
    Ok(())
}
