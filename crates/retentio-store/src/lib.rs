//! Retentio's storage. One set of statements, in `tables/`, runs over a driver for each database, so the stores cannot
//! drift apart. The price is that statements keep to the SQL that SQLite, PostgreSQL and Citus all accept.
//!
//! No decision is made here: the engine decides, inside [`Store::commit`], and this crate writes it down.

mod check;
mod clock;
mod driver;
mod migrate;
mod redis;
mod schema;
mod scrub;
mod store;
mod tables;
#[doc(hidden)]
pub mod testing;

pub use clock::Clock;
pub use driver::Db;
pub use migrate::{Migrated, Progress};
pub use redis::Redis;
pub use schema::FORMAT_VERSION;
pub use store::Store;
pub use tables::assertions::Filed;
pub use tables::commit::{Commit, Intent};
pub use tables::digests::Extent;
pub use tables::entities::{Head, Profile, Stamp};
pub use tables::episodes::{Listing, Sight};
pub use tables::fact_terms::{Located, Spot, Term};
pub use tables::jobs::{Job, JobCounts, JobKind, Priority};
pub use tables::nearest::Neighbour;
pub use tables::queues::Lease;
pub use tables::vectors::Embedded;
