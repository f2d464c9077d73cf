//! The threads that do background work, and how they are woken.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use retentio_core::{Code, Error, Result, Scope};
use retentio_store::{JobKind, Lease};

use super::{LEASE_SECONDS, digest_once, run_once};
use crate::engine::Engine;
use crate::forget::Chores;

/// One for bulk work, which the embedder spreads over the cores, and one so that a live job need not wait for it.
const INDEXERS: usize = 2;
const MOST_UNDIGESTED: usize = 256;
const POLL: Duration = Duration::from_secs(1);
/// Writes that come back to back share a batch, where each would else contend with the commits for the one before it.
const GATHERING: Duration = Duration::from_millis(25);
const RENEWAL: Duration = Duration::from_secs(2);
/// How long closing waits for batches in hand. One that takes longer is done again when its lease ends.
const GRACE: Duration = Duration::from_secs(10);

/// Counts events, so that one which comes between a check and a wait is not missed.
#[derive(Default)]
pub(crate) struct Signal {
    count: Mutex<u64>,
    raised: Condvar,
}

impl Signal {
    pub fn count(&self) -> u64 {
        *self.count.lock()
    }

    /// Waits until it has been raised since `count` was read.
    pub fn wait(&self, count: u64, timeout: Duration) {
        self.raised.wait_while_for(&mut self.count.lock(), |now| *now == count, timeout);
    }

    fn raise_one(&self) {
        *self.count.lock() += 1;
        self.raised.notify_one();
    }

    fn raise_all(&self) {
        *self.count.lock() += 1;
        self.raised.notify_all();
    }
}

/// What this process's workers are doing.
#[derive(Default)]
pub(crate) struct Activity {
    to_index: Signal,
    to_consolidate: Signal,
    /// Raised after each batch.
    pub progress: Signal,
    /// The last time that a worker could not even record a failure, and why.
    trouble: Mutex<Option<(Instant, Error)>>,
    /// How many callers are waiting for jobs. While there is one, workers let nothing gather.
    waiters: AtomicUsize,
    hurry: Signal,
    stop: Signal,
    stopping: AtomicBool,
    leases: Mutex<Vec<Lease>>,
    /// Entities that may be due a digest. Nothing is lost if this is: their next write or slow load asks again.
    undigested: Mutex<VecDeque<Scope>>,
}

impl Activity {
    /// Says that jobs have been committed.
    pub fn wake(&self) {
        self.to_index.raise_one();
        self.to_consolidate.raise_one();
    }

    pub fn ask_for_digests(&self, scope: &Scope) {
        let mut undigested = self.undigested.lock();
        if undigested.len() < MOST_UNDIGESTED && !undigested.contains(scope) {
            undigested.push_back(scope.clone());
            self.to_index.raise_one();
        }
    }

    pub(super) fn next_undigested(&self) -> Option<Scope> {
        self.undigested.lock().pop_front()
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }

    pub fn trouble_since(&self, since: Instant) -> Option<Error> {
        self.trouble.lock().clone().filter(|(when, _)| *when >= since).map(|(_, error)| error)
    }

    /// Says that someone is waiting for jobs, until the guard is dropped.
    pub(super) fn hurry(&self) -> Waiter<'_> {
        self.waiters.fetch_add(1, Ordering::SeqCst);
        self.hurry.raise_all();
        Waiter(self)
    }

    fn let_jobs_gather(&self) {
        let seen = self.hurry.count();
        if self.waiters.load(Ordering::SeqCst) == 0 && !self.is_stopping() {
            self.hurry.wait(seen, GATHERING);
        }
    }

    /// Keeps a lease renewed until the guard is dropped.
    pub(super) fn hold(&self, lease: &Lease) -> Held<'_> {
        self.leases.lock().push(lease.clone());
        Held(self, lease.clone())
    }
}

pub(super) struct Waiter<'a>(&'a Activity);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.waiters.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(super) struct Held<'a>(&'a Activity, Lease);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.leases.lock().retain(|lease| *lease != self.1);
        self.0.progress.raise_all();
        if self.1.kind == JobKind::Consolidate {
            self.0.to_index.raise_one();
        }
    }
}

/// The engine and its threads, which stop when this is dropped.
pub(crate) struct Workers {
    pub engine: Arc<Engine>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn start(engine: Arc<Engine>) -> Result<Self> {
        let mut workers = Self { engine, threads: Vec::new() };
        workers.spawn("retentio-keeper", keep_house)?;
        if workers.engine.config.jobs.background {
            workers.spawn("retentio-forget", forget)?;
            for _ in 0..INDEXERS {
                let kinds = &[JobKind::Index, JobKind::IndexDerived];
                workers.spawn("retentio-index", |engine| work(engine, kinds, &engine.activity.to_index))?;
            }
            for _ in 0..workers.engine.config.jobs.consolidations {
                let kinds = &[JobKind::Consolidate];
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
        let activity = &self.engine.activity;
        activity.stopping.store(true, Ordering::SeqCst);
        [&activity.to_index, &activity.to_consolidate, &activity.hurry, &activity.stop]
            .into_iter()
            .for_each(Signal::raise_all);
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
                    *engine.activity.trouble.lock() = Some((Instant::now(), error));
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
    loop {
        engine.activity.stop.wait(0, RENEWAL);
        if engine.activity.is_stopping() {
            return;
        }
        if let Err(error) = chores.run(engine) {
            tracing::warn!(%error, "forgetting has to wait");
        }
    }
}

/// Renews leases and empties the cache. Nothing slow belongs here, or leases would lapse.
fn keep_house(engine: &Engine) {
    loop {
        engine.activity.stop.wait(0, RENEWAL);
        if engine.activity.is_stopping() {
            return;
        }
        let leases = engine.activity.leases.lock().clone();
        if let Err(error) = leases.iter().try_for_each(|lease| engine.store.renew(lease, LEASE_SECONDS)) {
            tracing::warn!(%error, "cannot renew a lease");
        }
        engine.cache.drop_idle();
    }
}
