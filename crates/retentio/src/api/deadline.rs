//! Requests' deadlines.

use std::time::{Duration, Instant};

/// The moment `milliseconds` from now. Zero, like none, means no deadline.
pub(crate) fn after(milliseconds: Option<u64>) -> Option<Instant> {
    Instant::now().checked_add(Duration::from_millis(milliseconds.filter(|&milliseconds| milliseconds > 0)?))
}
