//! The PostgreSQL driver. The tables are in a schema of their own, so a store can share a database with anything.

mod address;
mod certificate;
mod citus;
mod explain;
mod keywords;
mod open;
mod pool;
mod runtime;
mod session;
mod tls;

pub(crate) use keywords::is_keywords;
use retentio_core::Result;

use crate::driver::{Access, Connection, Driver};
use address::Address;
use pool::Pool;
use session::Session;

pub(crate) struct Postgres {
    pool: Pool,
    address: String,
    schema: String,
    /// Where pgvector's types and operators are, quoted.
    pgvector_schema: String,
}

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        let mut store = Self::unopened(url)?;
        store.pgvector_schema = open::migrate(&store).map_err(|error| error.within(&store.address))?;
        Ok(store)
    }

    /// Runs statements on a server, without making a store there.
    pub fn administer(url: &str, sql: &str) -> Result<()> {
        Session::new(&Self::unopened(url)?, Access::Read)?.script(sql)
    }

    fn unopened(url: &str) -> Result<Self> {
        let address = Address::parse(url)?;
        let pool = Pool::new(&address)?;
        Ok(Self { pool, address: address.shown(), schema: address.schema, pgvector_schema: String::new() })
    }
}

impl Driver for Postgres {
    fn address(&self) -> String {
        self.address.clone()
    }

    fn connect(&self, access: Access) -> Result<Box<dyn Connection + '_>> {
        Ok(Box::new(Session::new(self, access)?))
    }

    fn distribute(&self, shards: u32) -> Result<u64> {
        citus::distribute(self, shards)
    }
}
