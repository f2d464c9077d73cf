//! Something that all tenants draw on, and that no one of them can use up.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

/// A tenant may hold this many times what it leaves free: three quarters of what the others do not hold.
const HELD_TO_FREE: usize = 3;

pub(super) struct Shares {
    capacity: usize,
    held: Mutex<InUse>,
}

#[derive(Default)]
struct InUse {
    total: usize,
    by_tenant: HashMap<Option<String>, usize>,
}

/// A part that is given back when it is dropped.
pub(super) struct Share {
    of: Arc<Shares>,
    /// None on a server with no keys, where there is nobody to share with.
    tenant: Option<String>,
    amount: usize,
}

impl Shares {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, held: Mutex::default() })
    }

    pub fn in_use(&self) -> usize {
        self.held.lock().total
    }

    /// A share of nothing, as yet.
    pub fn open(self: &Arc<Self>, tenant: Option<&str>) -> Share {
        Share { of: self.clone(), tenant: tenant.map(str::to_owned), amount: 0 }
    }
}

impl Share {
    /// Grows it to `amount`, and says whether there was room.
    #[must_use]
    pub fn grow_to(&mut self, amount: usize) -> bool {
        let Some(more) = amount.checked_sub(self.amount).filter(|&more| more > 0) else { return true };
        let mut held = self.of.held.lock();
        let Some(free) = (self.of.capacity - held.total).checked_sub(more) else { return false };
        let own = held.by_tenant.get(&self.tenant).copied().unwrap_or(0);
        // A tenant's only request gets whatever is free.
        if self.tenant.is_some() && own > self.amount && own + more > HELD_TO_FREE * free {
            return false;
        }
        held.by_tenant.insert(self.tenant.clone(), own + more);
        held.total += more;
        self.amount = amount;
        true
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut held = self.of.held.lock();
        held.total -= self.amount;
        let left = held.by_tenant.remove(&self.tenant).unwrap_or(0).saturating_sub(self.amount);
        held.by_tenant.extend((left > 0).then(|| (self.tenant.take(), left)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_it_can_get(shares: &Arc<Shares>, tenant: Option<&str>) -> Vec<Share> {
        let one = || Some(shares.open(tenant)).and_then(|mut share| share.grow_to(1).then_some(share));
        std::iter::from_fn(one).collect()
    }

    #[test]
    fn each_greedy_tenant_leaves_room_for_the_next() {
        let shares = Shares::new(400);
        let held = ["a", "b", "c"].map(|tenant| all_it_can_get(&shares, Some(tenant)));
        assert_eq!(held.each_ref().map(Vec::len), [300, 75, 18]);
        drop(held);
        assert_eq!(all_it_can_get(&shares, None).len(), 400);
        assert!(shares.in_use() == 0 && shares.held.lock().by_tenant.is_empty());
    }
}
