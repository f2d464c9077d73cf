//! Redis or Valkey, for what is hot and short-lived. Nothing in it is the only copy of a memory.
//!
//! It speaks to one server, not to a cluster.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use r2d2::{CustomizeConnection, Pool};
use redis::{Client, Cmd, Connection, ConnectionAddr, FromRedisValue, RedisError, cmd};
use retentio_core::{Code, Error, Result};

const TIMEOUT: Duration = Duration::from_secs(1);
const CONNECTIONS: u32 = 16;
/// How long counting goes without the server after it has failed.
const REST: Duration = Duration::from_secs(5);
/// One script, so that no counter is ever left without its expiry.
const COUNT: &str = "local count = redis.call('INCR', KEYS[1])
                     if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
                     return {count, redis.call('PTTL', KEYS[1])}";

/// Connects when first used, so that a node can start while the server is down.
pub struct Redis {
    pool: Pool<Client>,
    count_failed_at: Mutex<Option<Instant>>,
}

impl Redis {
    pub fn new(address: &str) -> Result<Self> {
        let wrong =
            |_| Error::new(Code::InvalidConfig, "redis: give redis://[:PASSWORD@]HOST[:PORT], or rediss:// for TLS");
        let client = Client::open(address).map_err(wrong)?;
        if matches!(client.get_connection_info().addr(), ConnectionAddr::TcpTls { .. }) {
            // The client takes the process's cryptography, and panics if a program links two kinds and has chosen none.
            #[allow(deprecated, reason = "the provider with post-quantum algorithms is a far larger C build")]
            let _already_chosen = rustls::crypto::ring::default_provider().install_default();
        }
        let pool = Pool::builder().max_size(CONNECTIONS).min_idle(Some(0)).connection_timeout(TIMEOUT);
        let pool = pool.connection_customizer(Box::new(Impatient)).build_unchecked(client);
        Ok(Self { pool, count_failed_at: Mutex::default() })
    }

    /// Counts an event in the window that the first one starts, and returns the count and the time left. None while the
    /// server is down: then only one caller in a while waits to find out whether it is back.
    pub fn count(&self, name: &str, window: Duration) -> Option<(u64, Duration)> {
        if let Some(failed_at) = self.count_failed_at.lock().as_mut() {
            if failed_at.elapsed() < REST {
                return None;
            }
            *failed_at = Instant::now();
        }
        let (key, milliseconds) = (format!("retentio:rate:{name}"), window.as_millis() as u64);
        let reply: Result<(u64, i64)> = self.run(cmd("EVAL").arg(COUNT).arg(1).arg(key).arg(milliseconds));
        let failed_before = std::mem::replace(&mut *self.count_failed_at.lock(), reply.is_err().then(Instant::now));
        if let (Err(error), None) = (&reply, failed_before) {
            tracing::warn!(%error, "each node keeps its own rate limits until Redis is back");
        }
        reply.ok().map(|(count, left)| (count, Duration::from_millis(left.max(0) as u64)))
    }

    /// Fails unless the server answers.
    pub fn ping(&self) -> Result<()> {
        self.run(&cmd("PING"))
    }

    pub(crate) fn set(&self, key: &str, value: &str, seconds: i64) -> Result<()> {
        self.run(cmd("SET").arg(key).arg(value).arg("EX").arg(seconds.max(1)))
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<String>> {
        self.run(cmd("GET").arg(key))
    }

    pub(crate) fn delete(&self, keys: &[String]) -> Result<()> {
        self.run(cmd("DEL").arg(keys))
    }

    fn run<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        command.query(&mut *self.pool.get().map_err(unavailable)?).map_err(unavailable)
    }
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    let detail = format!("Redis is unavailable ({cause}); check the server that the setting `redis` names");
    Error::new(Code::StoreUnavailable, detail).retry_after(TIMEOUT)
}

/// Makes each connection give up on a server that has gone silent.
#[derive(Debug)]
struct Impatient;

impl CustomizeConnection<Connection, RedisError> for Impatient {
    fn on_acquire(&self, connection: &mut Connection) -> Result<(), RedisError> {
        connection.set_read_timeout(Some(TIMEOUT)).and_then(|()| connection.set_write_timeout(Some(TIMEOUT)))
    }
}
