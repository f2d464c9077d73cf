//! How much a request adds to its model's pass, in the library, on an entity that is cached.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use retentio::blocking::{Entity, Memory};
use retentio::{Context, Forget, Mode, Parts, Recall, Remember};
use retentio_core::ports::{Embedder, Purpose, Reranker};
use retentio_models::{DEFAULT_RERANKER, LocalModel, LocalReranker};

use crate::timing::{Times, report};
use crate::workload::Workload;
use crate::{ENTITY, Result, fill};

/// Each kind of call is made so many times in a row, and then the next kind has a turn.
const RUN: usize = 25;
const WRITES: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// One that `fill` has filled
    store: String,
    #[arg(long, default_value_t = 10)]
    rounds: usize,
    /// Time writes too. They are erased again, which leaves the store unfit for `cold`
    #[arg(long)]
    writes: bool,
}

struct TimedReranker(LocalReranker, Mutex<Times>);

impl Reranker for TimedReranker {
    fn score(&self, query: &str, texts: &[&str], tokens: usize, by: Option<Instant>) -> retentio::Result<Vec<f32>> {
        let started = Instant::now();
        let scores = self.0.score(query, texts, tokens, by);
        self.1.lock().unwrap_or_else(PoisonError::into_inner).push(started.elapsed().as_secs_f64() * 1e3);
        scores
    }
}

/// Fails unless the answer is a full one.
pub fn recall(entity: &Entity, question: String, mode: Mode) -> Result<()> {
    let reply = entity.recall(Recall::new(question).mode(mode).min_relevance(0.0).deadline_ms(0))?;
    if reply.episodes.is_empty() || !reply.degraded.is_empty() {
        return Err(format!("not a full answer: {:?}", reply.degraded).into());
    }
    Ok(())
}

pub fn run(workload: &Workload, args: &Args) -> Result<()> {
    let (embedder, mut parts) = (fill::embedder()?, Parts::default());
    let reranker =
        Arc::new(TimedReranker(LocalReranker::load(&LocalModel::named(DEFAULT_RERANKER))?, Mutex::default()));
    parts.embedder = Some(embedder.clone());
    parts.reranker = Some(reranker.clone());
    let memory = fill::open(&args.store, parts)?;
    let entity = memory.entity(ENTITY)?;
    let context = |question| entity.context(Context::new(question).min_relevance(0.0).deadline_ms(0));
    context("Warm up".to_owned())?;

    let [mut embeddings, mut recalls, mut contexts, mut briefs, mut bests] = <[Times; 5]>::default();
    let (mut questions, mut tokens) = ((0..).map(|number| workload.question(number)), 0);
    for _ in 0..args.rounds {
        let asked: Vec<String> = questions.by_ref().take(RUN).collect();
        for question in &asked {
            embeddings.time(|| embedder.embed(&[question], Purpose::Query, None))?;
        }
        for question in asked {
            recalls.time(|| recall(&entity, question, Mode::Fast))?;
        }
        for question in questions.by_ref().take(RUN) {
            tokens += contexts.time(|| context(question))?.tokens;
        }
        for question in questions.by_ref().take(RUN / 8) {
            briefs.time(|| entity.brief(()))?;
            bests.time(|| recall(&entity, question, Mode::Best))?;
        }
    }
    report("recall, fast", recalls.p50(), "the query's embedding", embeddings.p50());
    let full = format!("context of {} tokens", tokens / contexts.count().max(1));
    report(&full, contexts.p50(), "the query's embedding", embeddings.p50());
    report("brief", briefs.p50(), "the query's embedding", embeddings.p50());
    let passes = reranker.1.lock().unwrap_or_else(PoisonError::into_inner).p50();
    report("recall, best", bests.p50(), "the reranker's pass", passes);
    println!("cached: {} MiB", memory.counters().cache_bytes >> 20);
    if args.writes { writes(workload, &memory) } else { Ok(()) }
}

/// The same messages go to the large entity and to a new one in turn. Each is timed until it is on disk, and again
/// until it has been embedded and its facts learned.
fn writes(workload: &Workload, memory: &Memory) -> Result<()> {
    const SESSION: &str = "timed writes";
    let entities = [memory.entity(ENTITY)?, memory.entity("newcomer")?];
    let (mut stored, mut settled) = <([Times; 2], [Times; 2])>::default();
    for number in 0..WRITES {
        for (place, entity) in entities.iter().enumerate() {
            let mut episode = workload.episode(number * 37).session(SESSION);
            (episode.content, episode.external_id) = (format!("{} Again.", episode.content), None);
            settled[place].time(|| -> Result<_> {
                stored[place].time(|| entity.remember(Remember::new([episode])))?;
                Ok(entity.settle(())?)
            })?;
        }
    }
    report("write, until stored", stored[0].p50(), "one to a new entity", stored[1].p50());
    report("write, until consolidated", settled[0].p50(), "one to a new entity", settled[1].p50());
    report("write, until consolidated, p99", settled[0].p99(), "one to a new entity", settled[1].p99());
    entities.iter().try_for_each(|entity| entity.forget(Forget::session(SESSION)).map(drop).map_err(Into::into))
}
