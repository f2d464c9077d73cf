//! An open store: a driver, its clock, and Redis if there is one.

use std::path::Path;

use retentio_core::{Code, Error, Result};

use crate::driver::{Access, Db, Driver, postgres, sqlite};
use crate::{Clock, Redis};

/// An open store. Every call blocks.
pub struct Store {
    pub(crate) driver: Box<dyn Driver>,
    clock: Clock,
    pub(crate) redis: Option<Redis>,
}

impl Store {
    /// Even if it holds an unfinished copy of another.
    pub(crate) fn open_as_it_is(address: &str) -> Result<Self> {
        Ok(Self { driver: driver_for(address)?, clock: Clock::default(), redis: None })
    }

    /// Whether an address is a path. One that may hold a password never is, or it would become a file's name.
    /// Nor is libpq's `host=db dbname=app`, unless a store of that name exists.
    pub fn is_file(address: &str) -> bool {
        !address.contains("://")
            && !address.contains("password=")
            && (!postgres::is_keywords(address) || std::path::Path::new(address).is_file())
    }

    /// The same store, keeping paused working memories in the Redis or Valkey at `address`, if there is one.
    pub fn with_redis(self, address: Option<&str>) -> Result<Self> {
        Ok(Self { redis: address.map(Redis::new).transpose()?, ..self })
    }

    pub fn redis(&self) -> Option<&Redis> {
        self.redis.as_ref()
    }

    /// Writes a consistent copy of a SQLite store to a new file, and returns its size.
    pub fn back_up(&self, to: &Path) -> Result<u64> {
        self.driver.back_up(to)
    }

    /// Spreads the entities over the workers of a Citus cluster, and returns the number of shards. A store that is
    /// already distributed keeps the number that it has.
    pub fn distribute(&self, shards: u32) -> Result<u64> {
        self.driver.distribute(shards)
    }

    /// Where it is, with no password.
    pub fn address(&self) -> String {
        self.driver.address()
    }

    /// Whether it is a file on a read-only disk, which refuses every write.
    pub fn is_read_only(&self) -> bool {
        self.driver.is_read_only()
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// A connection for reads. Each statement sees all that was committed before it.
    pub fn read(&self) -> Result<Db<'_>> {
        self.connect(Access::Read)
    }

    /// One durable transaction on rows that belong to no entity.
    pub fn write<T>(&self, work: impl FnOnce(&mut Db<'_>) -> Result<T>) -> Result<T> {
        self.transaction(Access::Write, work)
    }

    pub(crate) fn transaction<T>(&self, access: Access, work: impl FnOnce(&mut Db<'_>) -> Result<T>) -> Result<T> {
        let mut db = self.connect(access)?;
        let value = work(&mut db)?;
        db.commit()?;
        Ok(value)
    }

    pub(crate) fn connect(&self, access: Access) -> Result<Db<'_>> {
        Ok(Db::new(self.driver.connect(access)?, &self.clock))
    }
}

fn driver_for(address: &str) -> Result<Box<dyn Driver>> {
    match address.split_once("://") {
        Some(("postgres" | "postgresql", _)) => Ok(Box::new(postgres::Postgres::open(address)?)),
        _ if Store::is_file(address) => Ok(Box::new(sqlite::Sqlite::open(address.as_ref())?)),
        _ if postgres::is_keywords(address) => Ok(Box::new(postgres::Postgres::open(address)?)),
        _ => {
            let detail = "store: give the path of a file, or postgres://USER:PASSWORD@HOST/DATABASE";
            Err(Error::new(Code::InvalidConfig, detail))
        }
    }
}
