//! Heavy work takes turns. It only computes, so more at once would finish no sooner, and would hold more memory.
//!
//! Each tenant has lanes of its own, so that one with much to do waits only behind itself.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use retentio::operations::Load;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Several, since a search also waits for the store.
const SEARCHES_FOR_EACH_CORE: usize = 3;
/// Then a search runs without one of the node's turns, so that slow ones cannot hold up the rest.
const PATIENCE: Duration = Duration::from_millis(250);
/// However long they wait.
const MOST_SEARCHES_FOR_EACH_CORE: usize = 6;
/// Imports and exports.
const TRANSFERS: usize = 16;

pub(super) struct Queue {
    cores: usize,
    /// None with a remote embedder, for which a search mostly waits.
    searches: Option<Arc<Semaphore>>,
    tenants: Mutex<HashMap<Option<String>, Weak<Lanes>>>,
}

/// One tenant's way into the queue.
pub(super) struct Lanes {
    node: Option<Arc<Semaphore>>,
    searches: Arc<Semaphore>,
    scans: Arc<Semaphore>,
    transfers: Arc<Semaphore>,
}

/// Hold it while the work runs.
#[derive(Default)]
pub(crate) struct Slot {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Queue {
    pub fn new(searches_compute: bool) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let searches = searches_compute.then(|| Arc::new(Semaphore::new(SEARCHES_FOR_EACH_CORE * cores)));
        Self { cores, searches, tenants: Mutex::default() }
    }

    pub fn lanes(&self, tenant: Option<&str>) -> Arc<Lanes> {
        let mut tenants = self.tenants.lock();
        if tenants.len() == tenants.capacity() {
            tenants.retain(|_, lanes| lanes.strong_count() > 0);
        }
        let known = tenants.entry(tenant.map(str::to_owned)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let widths = [MOST_SEARCHES_FOR_EACH_CORE * self.cores, self.cores.div_ceil(2), TRANSFERS];
            let [searches, scans, transfers] = widths.map(|width| Arc::new(Semaphore::new(width)));
            let lanes = Arc::new(Lanes { node: self.searches.clone(), searches, scans, transfers });
            *known = Arc::downgrade(&lanes);
            lanes
        })
    }
}

impl Lanes {
    pub async fn slot_for(&self, load: Load) -> Slot {
        match (load, &self.node) {
            (Load::Light, _) | (Load::Search, None) => Slot::default(),
            (Load::Scan, _) => Slot { _permits: [enter(&self.scans).await, None] },
            (Load::Search, Some(node)) => {
                let own = enter(&self.searches).await;
                Slot { _permits: [own, tokio::time::timeout(PATIENCE, enter(node)).await.ok().flatten()] }
            }
        }
    }

    pub async fn slot_for_transfer(&self) -> Slot {
        Slot { _permits: [enter(&self.transfers).await, None] }
    }
}

async fn enter(lane: &Arc<Semaphore>) -> Option<OwnedSemaphorePermit> {
    lane.clone().acquire_owned().await.ok()
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_tenant_whose_scans_fill_its_lane_holds_up_no_other() {
        let queue = Queue::new(true);
        let (busy, other) = (queue.lanes(Some("busy")), queue.lanes(Some("other")));
        let held: Vec<Slot> = std::iter::from_fn(|| busy.slot_for(Load::Scan).now_or_never()).collect();
        assert!(queue.lanes(Some("busy")).slot_for(Load::Scan).now_or_never().is_none());
        assert!(other.slot_for(Load::Scan).now_or_never().is_some());
        drop(held);
        assert!(busy.slot_for(Load::Scan).now_or_never().is_some());
    }
}
