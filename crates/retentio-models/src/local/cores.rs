//! Shares the cores between all local models: queries first, then live work, then bulk work.
//!
//! A forward pass holds a [`Core`], and offers it up about every millisecond. A query never waits. Other work waits
//! until a core is free and nothing more urgent wants it, but not for ever, so a flood of queries cannot stop indexing.
//! While requests are coming, bulk work leaves one core alone, since most of a request is not a model's pass.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use retentio_core::ports::Purpose;
use retentio_core::{Code, Error, Result};

const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// For how long after a query or a live write more are expected.
const LIVELY_FOR: Duration = Duration::from_secs(2);

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
static DEMAND: Mutex<Demand> = Mutex::new(Demand { running: 0, bulk_running: 0, live_waiting: 0, last_request: None });
static FREED: Condvar = Condvar::new();

struct Demand {
    running: usize,
    bulk_running: usize,
    live_waiting: usize,
    last_request: Option<Instant>,
}

impl Demand {
    fn admits(&self, purpose: Purpose, cores: usize) -> bool {
        match purpose {
            Purpose::Query => true,
            Purpose::LivePassage => self.running < cores,
            Purpose::BulkPassage => {
                let is_lively = self.last_request.is_some_and(|last| last.elapsed() < LIVELY_FOR);
                let share = if is_lively { (cores - 1).max(1) } else { cores };
                self.running + self.live_waiting < cores && self.bulk_running < share
            }
        }
    }

    fn leave(&mut self, purpose: Purpose) {
        self.running -= 1;
        self.bulk_running -= usize::from(purpose == Purpose::BulkPassage);
    }
}

/// How urgent a piece of work is.
#[derive(Clone, Copy)]
pub struct Urgency {
    pub purpose: Purpose,
    pub deadline: Option<Instant>,
}

/// The use of one core, until dropped.
pub struct Core(Urgency);

impl Core {
    pub fn take(urgency: Urgency) -> Self {
        wait_for_core(&mut DEMAND.lock(), urgency.purpose);
        Self(urgency)
    }

    /// Lets more urgent work go first. Fails if the deadline has passed.
    pub fn give_way(&mut self) -> Result<()> {
        let Urgency { purpose, deadline } = self.0;
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Err(Error::new(Code::DeadlineExceeded, "the deadline passed before the model finished"));
        }
        let mut demand = DEMAND.lock();
        demand.leave(purpose);
        if !demand.admits(purpose, *CORES) {
            FREED.notify_all();
        }
        wait_for_core(&mut demand, purpose);
        Ok(())
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        DEMAND.lock().leave(self.0.purpose);
        FREED.notify_all();
    }
}

fn wait_for_core(demand: &mut MutexGuard<'_, Demand>, purpose: Purpose) {
    let (live, is_bulk) = (usize::from(purpose == Purpose::LivePassage), purpose == Purpose::BulkPassage);
    if !is_bulk {
        demand.last_request = Some(Instant::now());
    }
    demand.live_waiting += live;
    // Bulk work is not starved so long as some of it runs.
    while FREED.wait_while_for(demand, |demand| !demand.admits(purpose, *CORES), LONGEST_WAIT).timed_out()
        && is_bulk
        && demand.bulk_running > 0
    {}
    demand.live_waiting -= live;
    demand.running += 1;
    demand.bulk_running += usize::from(is_bulk);
}

/// Does `work` for each item, on the calling thread and up to one more for each further core. Results are in order.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    length: impl Fn(&I) -> usize,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // The longest go first, so that the threads finish together.
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(length(&items[index])));
    let next = AtomicUsize::new(0);
    let drain = || -> Result<Vec<(usize, T)>> {
        let claimed = std::iter::from_fn(|| order.get(next.fetch_add(1, Ordering::Relaxed)));
        claimed.map(|&index| Ok((index, work(&items[index])?))).collect()
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let spawn = |_| thread::Builder::new().name("retentio-model".into()).spawn_scoped(scope, drain).ok();
        let threads: Vec<_> = (1..items.len().min(*CORES)).filter_map(spawn).collect();
        let mut results = drain()?;
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok::<_, Error>(results)
    })?;
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_urgent_work_gets_the_last_core() {
        let admitted = |running, live_waiting| {
            let demand = Demand { running, bulk_running: 0, live_waiting, last_request: None };
            [Purpose::Query, Purpose::LivePassage, Purpose::BulkPassage].map(|purpose| demand.admits(purpose, 2))
        };
        assert_eq!(admitted(1, 0), [true, true, true]);
        assert_eq!(admitted(1, 1), [true, true, false]);
        assert_eq!(admitted(2, 0), [true, false, false]);
    }

    #[test]
    fn bulk_work_leaves_a_core_while_requests_are_coming() {
        let admitted = |running, last_request, cores| {
            Demand { running, bulk_running: running, live_waiting: 0, last_request }.admits(Purpose::BulkPassage, cores)
        };
        let lately = Some(Instant::now() + Duration::from_secs(3_600));
        assert_eq!([admitted(1, None, 2), admitted(1, lately, 2), admitted(0, lately, 1)], [true, false, true]);
    }
}
