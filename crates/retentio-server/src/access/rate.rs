//! Rate limits: each key has so many requests in the minute that its first one starts. A key can spend the end of one
//! minute and the start of the next back to back, so a short burst may be twice its limit.
//!
//! With Redis, all nodes share the count. Without it, or while it is down, each has its own.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use retentio::{ApiKey, Code, Error, Result, blocking};

use crate::wire::off_thread;

const WINDOW: Duration = Duration::from_secs(60);

pub(super) struct Rates {
    memory: blocking::Memory,
    /// When each key's minute ends, and its requests so far.
    windows: Mutex<HashMap<String, (Instant, u64)>>,
}

impl Rates {
    pub fn new(memory: blocking::Memory) -> Self {
        Self { memory, windows: Mutex::default() }
    }

    /// Counts a request, and refuses it if it is over the key's limit.
    pub async fn count(&self, key: &ApiKey) -> Result<()> {
        let limit = key.requests_per_minute.unwrap_or(self.memory.config().server.requests_per_minute);
        if limit == 0 {
            return Ok(());
        }
        let (mut requests, mut left) = self.count_here(&key.id, Instant::now());
        if self.memory.config().redis.is_some() && requests <= limit.into() {
            let (memory, id) = (self.memory.clone(), key.id.clone());
            (requests, left) =
                off_thread(move || Ok(memory.count_request(&id, WINDOW))).await?.unwrap_or((requests, left));
        }
        if requests <= limit.into() {
            return Ok(());
        }
        let detail = format!("this key has made its {limit} requests for the minute; wait as Retry-After says");
        Err(Error::new(Code::RateLimited, detail).retry_after(left))
    }

    fn count_here(&self, key: &str, now: Instant) -> (u64, Duration) {
        let mut windows = self.windows.lock();
        if windows.len() == windows.capacity() {
            windows.retain(|_, (end, _)| now < *end);
        }
        let (end, requests) = windows.entry(key.to_owned()).or_insert((now, 0));
        if *end <= now {
            (*end, *requests) = (now + WINDOW, 0);
        }
        *requests += 1;
        (*requests, *end - now)
    }
}
