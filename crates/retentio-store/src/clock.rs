//! The time, as this process has it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use retentio_core::Time;

/// The real time, plus however far a test has moved it.
#[derive(Debug, Clone, Default)]
pub struct Clock(Arc<AtomicI64>);

impl Clock {
    pub fn now(&self) -> Time {
        self.shift(Time::now())
    }

    pub fn advance(&self, seconds: i64) {
        self.0.fetch_add(seconds, Ordering::Relaxed);
    }

    pub(crate) fn shift(&self, time: Time) -> Time {
        time.plus_seconds(self.0.load(Ordering::Relaxed))
    }
}
