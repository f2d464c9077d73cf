//! Redis or Valkey, for what is hot and short-lived. Nothing in it is the only copy of a memory.
//!
//! It speaks to one server, not to a cluster.

use std::time::Duration;

use parking_lot::Mutex;
use redis::{Client, Cmd, Connection, FromRedisValue, RedisError, cmd};
use retentio_core::{Code, Error, Result};

const TIMEOUT: Duration = Duration::from_secs(1);
const IDLE_CONNECTIONS: usize = 16;

/// Connects when first used, so that a node can start while the server is down.
pub struct Redis {
    client: Client,
    idle: Mutex<Vec<Connection>>,
}

impl Redis {
    pub fn new(address: &str) -> Result<Self> {
        let wrong =
            |_| Error::new(Code::InvalidConfig, "redis: give redis://[:PASSWORD@]HOST[:PORT], or rediss:// for TLS");
        Ok(Self { client: Client::open(address).map_err(wrong)?, idle: Mutex::default() })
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
        let idle = self.idle.lock().pop();
        let reply = match idle.map(|connection| self.ask(connection, command)) {
            // A pooled connection may have died unnoticed, and then so have the others.
            Some(Err(error)) if error.is_io_error() && !error.is_timeout() => {
                self.idle.lock().clear();
                None
            }
            reply => reply,
        };
        reply.unwrap_or_else(|| self.ask(self.connect()?, command)).map_err(|error| {
            let detail = format!("Redis is unavailable ({error}); check the server that the setting `redis` names");
            Error::new(Code::StoreUnavailable, detail).retry_after(TIMEOUT)
        })
    }

    fn ask<T: FromRedisValue>(&self, mut connection: Connection, command: &Cmd) -> Result<T, RedisError> {
        let reply = command.query(&mut connection)?;
        let mut idle = self.idle.lock();
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(connection);
        }
        Ok(reply)
    }

    fn connect(&self) -> Result<Connection, RedisError> {
        let connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }
}
