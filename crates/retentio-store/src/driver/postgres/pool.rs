//! Connections, and knowing when the server is gone.
//!
//! A fixed statement timeout would have to choose between failing a long erasure and hanging through an outage. So a
//! statement may take as long as it likes while the server answers a second connection. Once it does not, one caller
//! at a time tries it again, and the others are refused at once.

use std::cell::Cell;
use std::marker::PhantomData;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::{Either, select};
use parking_lot::Mutex;
use retentio_core::{Code, Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::explain::{explain, unavailable};

/// How long a caller waits before asking whether the server is there.
const PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_WAIT_FOR_A_TURN: Duration = Duration::from_secs(30);

thread_local! {
    static TURNS_HELD: Cell<usize> = const { Cell::new(0) };
}

/// One connection.
pub(super) struct Link {
    pub client: Client,
    task: AbortHandle,
}

impl Drop for Link {
    fn drop(&mut self) {
        // The task would otherwise wait for replies that may never come.
        self.task.abort();
    }
}

/// The right to hold a connection. It stays on its thread.
pub(super) struct Permit<'a> {
    _permit: Option<SemaphorePermit<'a>>,
    _not_send: PhantomData<*const ()>,
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        TURNS_HELD.set(TURNS_HELD.get() - 1);
    }
}

pub(super) struct Pool {
    /// The address, and then its fallbacks.
    configs: Vec<Config>,
    /// The one that connected last.
    preferred: AtomicUsize,
    tls: MakeRustlsConnect,
    turns: Semaphore,
    idle: Mutex<Vec<Link>>,
    /// Whether the server last failed to answer at all, which is slow to find out again.
    silent: AtomicBool,
    /// When the last probe was answered. Held while probing.
    answered_at: tokio::sync::Mutex<Option<Instant>>,
}

impl Pool {
    pub fn new(address: &Address) -> Result<Self> {
        Ok(Self {
            configs: [&address.config].into_iter().chain(&address.fallbacks).cloned().collect(),
            preferred: AtomicUsize::new(0),
            tls: address.tls.connector()?,
            turns: Semaphore::new(address.pool_size.min(Semaphore::MAX_PERMITS)),
            idle: Mutex::default(),
            silent: AtomicBool::new(false),
            answered_at: tokio::sync::Mutex::default(),
        })
    }

    pub async fn permit(&self) -> Result<Permit<'_>> {
        if self.silent.load(Ordering::Relaxed) {
            let _probing = self.answered_at.try_lock().map_err(|_| no_answer())?;
            self.probe().await?;
        }
        // Threads that each hold one connection and wait for a second would wait for each other.
        let permit = if TURNS_HELD.get() > 0 {
            None
        } else {
            let permit = self.watch(timeout(LONGEST_WAIT_FOR_A_TURN, self.turns.acquire())).await?;
            let busy = "every connection to PostgreSQL is busy; try again, or raise pool_size in the address";
            Some(permit.ok().and_then(Result::ok).ok_or_else(|| Error::new(Code::Overloaded, busy))?)
        };
        TURNS_HELD.set(TURNS_HELD.get() + 1);
        Ok(Permit { _permit: permit, _not_send: PhantomData })
    }

    /// A connection that was open when last seen.
    pub fn take_idle(&self) -> Option<Link> {
        let mut idle = self.idle.lock();
        idle.retain(|link| !link.client.is_closed());
        idle.pop()
    }

    pub fn put_back(&self, link: Link) {
        self.idle.lock().push(link);
    }

    /// Closes the idle connections, when what broke one is likely to have broken them all.
    pub fn clear(&self) {
        self.idle.lock().clear();
    }

    pub async fn open(&self) -> Result<Link> {
        self.in_time(self.dial()).await?.map_err(|error| explain(&error))
    }

    /// Waits for `work` for as long as the server is there.
    pub async fn watch<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        match select(pin!(work), pin!(self.outage())).await {
            Either::Left((value, _)) => Ok(value),
            Either::Right((error, _)) => Err(error),
        }
    }

    async fn outage(&self) -> Error {
        loop {
            sleep(PATIENCE).await;
            let mut answered_at = self.answered_at.lock().await;
            if self.silent.load(Ordering::Relaxed) {
                return no_answer();
            }
            if answered_at.is_none_or(|time| time.elapsed() >= PATIENCE) {
                if let Err(error) = Box::pin(self.probe()).await {
                    return error;
                }
                *answered_at = Some(Instant::now());
            }
        }
    }

    async fn probe(&self) -> Result<()> {
        // PgBouncer accepts a connection without its server, so it takes a statement to know.
        let answer = self.in_time(async { self.dial().await?.client.batch_execute("SELECT 1").await }).await?;
        self.silent.store(false, Ordering::Relaxed);
        match answer {
            // A refusal such as "too many connections" is an answer. Class 08 is PgBouncer saying that it has no server.
            Err(error) if error.code().is_none_or(|state| state.code().starts_with("08")) => Err(explain(&error)),
            _ => Ok(()),
        }
    }

    /// Gives `work` the connect timeout, which the client applies to the socket alone and not to signing in.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let limit = self.time_for_each_host().saturating_mul(self.configs[0].get_hosts().len().max(1) as u32);
        timeout(limit, work).await.map_err(|_| {
            self.silent.store(true, Ordering::Relaxed);
            self.clear();
            no_answer()
        })
    }

    fn time_for_each_host(&self) -> Duration {
        self.configs[0].get_connect_timeout().copied().unwrap_or_default()
    }

    /// Goes round the hosts for as long as they hang, so call it [`in_time`](Self::in_time).
    async fn dial(&self) -> Result<Link, tokio_postgres::Error> {
        let mut at = self.preferred.load(Ordering::Relaxed);
        let limit = if self.configs.len() > 1 { self.time_for_each_host() } else { Duration::MAX };
        let (client, connection) = loop {
            match timeout(limit, self.configs[at].connect(self.tls.clone())).await {
                Ok(connected) => break connected?,
                Err(_) => at = (at + 1) % self.configs.len(),
            }
        };
        self.preferred.store(at, Ordering::Relaxed);
        Ok(Link { client, task: tokio::spawn(connection).abort_handle() })
    }
}

fn no_answer() -> Error {
    unavailable("it does not answer", "check that it is running and can be reached, and try again")
}
