//! How this process's workers are woken and waited for. The work itself is always in the store, so a missed signal only
//! delays it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use retentio_core::{Error, Scope};
use retentio_store::Lease;

const MOST_UNDIGESTED: usize = 256;
/// Writes that come back to back share a batch, where each would else contend with the commits for the one before it.
const GATHERING: Duration = Duration::from_millis(25);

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
    pub to_index: Signal,
    pub to_consolidate: Signal,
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

    pub fn next_undigested(&self) -> Option<Scope> {
        self.undigested.lock().pop_front()
    }

    /// Tells every thread to finish.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::SeqCst);
        [&self.to_index, &self.to_consolidate, &self.hurry, &self.stop].into_iter().for_each(Signal::raise_all);
    }

    /// Sleeps, and says whether the process is still running.
    pub fn rest(&self, time: Duration) -> bool {
        self.stop.wait(0, time);
        !self.is_stopping()
    }

    pub fn leases(&self) -> Vec<Lease> {
        self.leases.lock().clone()
    }

    pub fn note_trouble(&self, error: Error) {
        *self.trouble.lock() = Some((Instant::now(), error));
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }

    pub fn trouble_since(&self, since: Instant) -> Option<Error> {
        self.trouble.lock().clone().filter(|(when, _)| *when >= since).map(|(_, error)| error)
    }

    /// Says that someone is waiting for jobs, until the guard is dropped.
    pub fn hurry(&self) -> Waiter<'_> {
        self.waiters.fetch_add(1, Ordering::SeqCst);
        self.hurry.raise_all();
        Waiter(self)
    }

    pub fn let_jobs_gather(&self) {
        let seen = self.hurry.count();
        if self.waiters.load(Ordering::SeqCst) == 0 && !self.is_stopping() {
            self.hurry.wait(seen, GATHERING);
        }
    }

    /// Keeps a lease renewed until the guard is dropped.
    pub fn keep_renewed(&self, lease: &Lease) -> KeptLease<'_> {
        self.leases.lock().push(lease.clone());
        KeptLease(self, lease.clone())
    }
}

pub(crate) struct Waiter<'a>(&'a Activity);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.waiters.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(crate) struct KeptLease<'a>(&'a Activity, Lease);

impl Drop for KeptLease<'_> {
    fn drop(&mut self) {
        self.0.leases.lock().retain(|lease| *lease != self.1);
        self.0.progress.raise_all();
        if !self.1.kind.embeds() {
            self.0.to_index.raise_one();
        }
    }
}
