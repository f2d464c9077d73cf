//! The threads that do background work.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use retentio_core::{Code, Error, Result};
use retentio_store::JobKind;

use super::chores::Chores;
use super::{LEASE_SECONDS, digest_once, run_once};
use crate::state::{Engine, Signal};

/// One for bulk work, which the embedder spreads over the cores, and one so that a live job need not wait for it.
const INDEXERS: usize = 2;
const POLL: Duration = Duration::from_secs(1);
const RENEWAL: Duration = Duration::from_secs(2);
/// How long closing waits for batches in hand. One that takes longer is done again when its lease ends.
const GRACE: Duration = Duration::from_secs(10);

/// The engine and its threads, which stop when this is dropped.
pub(crate) struct Workers {
    pub engine: Arc<Engine>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn start(engine: Arc<Engine>) -> Result<Self> {
        let mut workers = Self { engine, threads: Vec::new() };
        workers.spawn("retentio-keeper", keep_house)?;
        if workers.engine.has_workers() {
            workers.spawn("retentio-forget", forget)?;
            for _ in 0..INDEXERS {
                let kinds = &[JobKind::Index, JobKind::IndexDerived];
                workers.spawn("retentio-index", |engine| work(engine, kinds, &engine.activity.to_index))?;
            }
            for _ in 0..workers.engine.config.jobs.consolidations {
                let kinds = &[JobKind::Consolidate, JobKind::Link];
                workers.spawn("retentio-learn", |engine| work(engine, kinds, &engine.activity.to_consolidate))?;
            }
        }
        Ok(workers)
    }

    fn spawn(&mut self, name: &str, run: impl FnOnce(&Engine) + Send + 'static) -> Result<()> {
        let engine = self.engine.clone();
        let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || run(&engine));
        self.threads
            .push(thread.map_err(|error| Error::new(Code::Internal, format!("cannot start a thread: {error}")))?);
        Ok(())
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.engine.activity.stop();
        let deadline = Instant::now() + GRACE;
        while self.threads.iter().any(|thread| !thread.is_finished()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn work(engine: &Engine, kinds: &[JobKind], signal: &Signal) {
    let mut last_entity = None;
    loop {
        let seen = signal.count();
        if engine.activity.is_stopping() {
            return;
        }
        let (mut worked, mut has_backlog) = (false, false);
        for &kind in kinds {
            match run_once(engine, kind) {
                Ok(None) => {}
                Ok(Some(batch)) => {
                    // Live jobs of the same entity again are those of a writer that this worker is keeping up with.
                    has_backlog |= !batch.is_live() || last_entity.as_ref() != Some(batch.scope());
                    (worked, last_entity) = (true, Some(batch.scope().clone()));
                }
                Err(error) => {
                    tracing::warn!(kind = kind.as_str(), %error, "background work has to wait");
                    engine.activity.note_trouble(error);
                }
            }
        }
        has_backlog |= kinds.contains(&JobKind::Index) && digest_once(engine);
        if !has_backlog {
            // Before the wait and not after it, so that a lone write is taken up at once.
            engine.activity.let_jobs_gather();
            if !worked {
                signal.wait(seen, POLL);
            }
        }
    }
}

fn forget(engine: &Engine) {
    let mut chores = Chores::default();
    while engine.activity.rest(RENEWAL) {
        if let Err(error) = chores.run(engine) {
            tracing::warn!(%error, "forgetting has to wait");
        }
    }
}

/// Renews leases and empties the cache. Nothing slow belongs here, or leases would lapse.
fn keep_house(engine: &Engine) {
    while engine.activity.rest(RENEWAL) {
        let leases = engine.activity.leases();
        if let Err(error) = leases.iter().try_for_each(|lease| engine.store.renew(lease, LEASE_SECONDS)) {
            tracing::warn!(%error, "cannot renew a lease");
        }
        engine.cache.drop_idle();
    }
}
