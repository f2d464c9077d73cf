//! A model that is loaded when it is first needed, once, on a thread that outlives the request which asked.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use retentio_core::{Code, Error, Result};

/// How long a failure to load is taken as the answer.
const RETRY_AFTER: Duration = Duration::from_secs(60);

enum State<T> {
    Unloaded,
    Loading,
    Ready(T),
    Failed(Error, Instant),
}

struct Inner<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    load: Box<dyn Fn() -> Result<T> + Send + Sync>,
}

pub(super) struct Lazy<T>(Arc<Inner<T>>);

impl<T: Clone + Send + 'static> Lazy<T> {
    pub fn new(load: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Inner { state: Mutex::new(State::Unloaded), changed: Condvar::new(), load: Box::new(load) }))
    }

    /// The outcome of the last load, if it still stands. Loads nothing.
    pub fn peek(&self) -> Option<Result<T>> {
        settled(&self.0.state.lock())
    }

    pub fn get(&self, deadline: Option<Instant>) -> Result<T> {
        let mut state = self.0.state.lock();
        loop {
            if let Some(outcome) = settled(&state) {
                return outcome;
            }
            if !matches!(*state, State::Loading) {
                let inner = self.0.clone();
                std::thread::Builder::new()
                    .name("retentio-load".to_owned())
                    .spawn(move || inner.finish_loading())
                    .map_err(|error| Error::new(Code::ModelUnavailable, format!("cannot start a thread: {error}")))?;
                *state = State::Loading;
            }
            match deadline {
                None => self.0.changed.wait(&mut state),
                Some(deadline) if self.0.changed.wait_until(&mut state, deadline).timed_out() => {
                    return Err(Error::new(Code::DeadlineExceeded, "the model was still loading at the deadline"));
                }
                Some(_) => {}
            }
        }
    }
}

impl<T> Inner<T> {
    fn finish_loading(&self) {
        let outcome = catch_unwind(AssertUnwindSafe(&self.load))
            .unwrap_or_else(|_| Err(Error::new(Code::ModelUnavailable, "loading the model crashed; delete its files")));
        *self.state.lock() = outcome.map_or_else(|error| State::Failed(error, Instant::now()), State::Ready);
        self.changed.notify_all();
    }
}

fn settled<T: Clone>(state: &State<T>) -> Option<Result<T>> {
    match state {
        State::Ready(model) => Some(Ok(model.clone())),
        State::Failed(error, when) if when.elapsed() < RETRY_AFTER => Some(Err(error.clone())),
        _ => None,
    }
}
