//! The statements, one file for each table. Every statement about one entity has `scope = $1`.

pub mod assertions;
pub mod audit;
pub mod digests;
pub mod entities;
pub mod episodes;
pub mod erased;
pub mod erasure;
pub mod facts;
pub mod jobs;
pub mod keys;
pub mod meta;
pub mod nearest;
pub mod paused;
pub mod queues;
pub mod rebuilding;
pub mod vectors;

/// The tables whose key starts with the scope. Erasing an entity empties them all.
pub const SCOPED: [&str; 10] =
    ["episodes", "erased", "vectors", "digests", "assertions", "facts", "jobs", "queues", "paused", "entities"];

/// The tables that belong to no entity.
pub const SHARED: [&str; 3] = ["meta", "api_keys", "audit"];

pub fn all() -> impl Iterator<Item = &'static str> {
    SHARED.into_iter().chain(SCOPED)
}

/// How many values go into one `IN` list.
pub const LIST_LENGTH: usize = 200;
