//! Fills a store through the library, and waits for its background work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use retentio::blocking::Memory;
use retentio::{Config, Parts, Remember};
use retentio_core::TextHash;
use retentio_core::ports::{Embedder, Purpose};
use retentio_models::{DEFAULT_EMBEDDER, LocalEmbedder, LocalModel};

use crate::workload::Workload;
use crate::{ENTITY, Result};

const BATCH: usize = 500;

#[derive(clap::Args)]
pub struct Args {
    /// A SQLite file or a postgres:// address
    store: String,
    #[arg(long, default_value_t = 1)]
    entities: usize,
    /// Of each entity
    #[arg(long, default_value_t = 10_000)]
    episodes: usize,
    /// Draw the vectors at random, which is much quicker and takes as long to search
    #[arg(long)]
    synthetic: bool,
    /// Learn facts from only one episode in so many
    #[arg(long, default_value_t = 1)]
    learn_from: usize,
}

/// Passes for the real model, so that the real one embeds the queries later.
struct Synthetic {
    fingerprint: String,
    width: usize,
}

impl Embedder for Synthetic {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn embed(&self, texts: &[&str], _: Purpose, _: Option<Instant>) -> retentio::Result<Vec<Vec<f32>>> {
        let draw = |text: &&str| {
            let mut random = fastrand::Rng::with_seed(u128::from_le_bytes(TextHash::of(text).0) as u64);
            (0..self.width).map(|_| random.f32() - 0.5).collect()
        };
        Ok(texts.iter().map(draw).collect())
    }
}

/// The first is [`ENTITY`].
pub fn entity_name(number: usize) -> String {
    if number == 0 { ENTITY.to_owned() } else { format!("{ENTITY}-{number}") }
}

pub fn embedder() -> Result<Arc<LocalEmbedder>> {
    Ok(Arc::new(LocalEmbedder::load(&LocalModel::named(DEFAULT_EMBEDDER))?))
}

pub fn open(store: &str, parts: Parts) -> Result<Memory> {
    let mut config = Config::default();
    config.store = Some(store.to_owned());
    Ok(Memory::with_parts(config, parts)?)
}

pub fn run(workload: &Workload, args: &Args) -> Result<()> {
    let (real, mut parts) = (embedder()?, Parts::default());
    let width = real.embed(&["a"], Purpose::Query, None)?[0].len();
    let synthetic = Arc::new(Synthetic { fingerprint: real.fingerprint().to_owned(), width });
    parts.embedder = Some(if args.synthetic { synthetic as Arc<dyn Embedder> } else { real });
    let (memory, started) = (open(&args.store, parts)?, Instant::now());
    for number in 0..args.entities {
        let (entity, end) = (memory.entity(&entity_name(number))?, (number + 1) * args.episodes);
        for first in (number * args.episodes..end).step_by(BATCH) {
            let episode = |at: usize| workload.episode(at).consolidate(at.is_multiple_of(args.learn_from));
            entity.remember(Remember::new((first..end.min(first + BATCH)).map(episode)))?;
        }
    }
    while memory.queue()?.pending > 0 {
        std::thread::sleep(Duration::from_secs(1));
    }
    if memory.queue()?.failed > 0 {
        return Err("some jobs failed; see `retentio jobs`".into());
    }
    println!("stored {} episodes in {:.0} s", args.entities * args.episodes, started.elapsed().as_secs_f64());
    Ok(())
}
