//! Runs the asynchronous client behind calls that block.
//!
//! The runtime lasts as long as the process, and callers wait by parking their thread. So a store can be used and
//! dropped anywhere, also inside another runtime, where Tokio's own `block_on` and shutdown would panic.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use retentio_core::{Code, Error, Result};
use tokio::runtime::{Builder, Runtime};

/// It only moves bytes: rows are encoded and decoded on the callers' threads.
const THREADS: usize = 2;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub(super) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let start = || Builder::new_multi_thread().worker_threads(THREADS).thread_name("postgres").enable_all().build();
    let runtime = RUNTIME.get_or_init(start).as_ref();
    let _entered =
        runtime.map_err(|error| Error::new(Code::Internal, format!("cannot start a thread: {error}")))?.enter();
    // Inside a task, a spent budget would wait for that task to yield, which it cannot.
    let mut work = pin!(tokio::task::coop::unconstrained(work));
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match work.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => thread::park(),
        }
    }
}
