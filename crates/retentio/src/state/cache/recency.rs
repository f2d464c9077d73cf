//! Values in the order of their last use, with the sum of their sizes.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use retentio_core::Scope;

struct Entry<T> {
    value: T,
    bytes: usize,
    turn: u64,
    used: Instant,
}

#[derive(Default)]
pub(super) struct Recency<T> {
    entries: HashMap<Scope, Entry<T>>,
    by_turn: BTreeMap<u64, Scope>,
    turns: u64,
    bytes: usize,
}

impl<T: Clone + Default> Recency<T> {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The value, which is made if need be, and is now the last to leave.
    pub fn touch(&mut self, scope: &Scope) -> T {
        self.turns += 1;
        let (turn, used) = (self.turns, Instant::now());
        let blank = || Entry { value: T::default(), bytes: 0, turn, used };
        let entry = self.entries.entry(scope.clone()).or_insert_with(blank);
        let key = self.by_turn.remove(&entry.turn).unwrap_or_else(|| scope.clone());
        self.by_turn.insert(turn, key);
        (entry.turn, entry.used) = (turn, used);
        entry.value.clone()
    }

    pub fn resize(&mut self, scope: &Scope, bytes: usize) {
        if let Some(entry) = self.entries.get_mut(scope) {
            self.bytes = self.bytes + bytes - std::mem::replace(&mut entry.bytes, bytes);
        }
    }

    pub fn remove(&mut self, scope: &Scope) -> Option<T> {
        let entry = self.entries.remove(scope)?;
        self.by_turn.remove(&entry.turn);
        self.bytes -= entry.bytes;
        Some(entry.value)
    }

    /// Takes out the least recently used until the rest fit in `capacity`, and none has been idle for `idle`.
    pub fn trim(&mut self, capacity: usize, idle: Duration) -> Vec<T> {
        let mut removed = Vec::new();
        while let Some(oldest) = self.by_turn.values().next().cloned() {
            if self.bytes <= capacity && self.entries[&oldest].used.elapsed() < idle {
                break;
            }
            removed.extend(self.remove(&oldest));
        }
        removed
    }
}

#[cfg(test)]
mod tests {
    use retentio_core::Tenant;

    use super::*;

    #[test]
    fn the_least_recently_used_leave_first() {
        let [ada, bo, cy] = ["ada", "bo", "cy"].map(|name| Tenant::default().entity(name).unwrap());
        let mut recency = Recency::<()>::default();
        for (scope, bytes) in [(&ada, 1), (&bo, 20), (&cy, 300), (&ada, 4_000)] {
            recency.touch(scope);
            recency.resize(scope, bytes);
        }
        assert_eq!((recency.trim(4_310, Duration::MAX).len(), recency.bytes()), (1, 4_300));
        assert_eq!((recency.trim(usize::MAX, Duration::ZERO).len(), recency.bytes()), (2, 0));
    }
}
