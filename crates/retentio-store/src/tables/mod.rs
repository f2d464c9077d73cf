//! The statements, one file for each table, and the commit in which they run. Every statement about one entity has `scope = $1`.

pub mod assertions;
pub mod audit;
pub mod commit;
pub mod digests;
pub mod entities;
pub mod episodes;
pub mod erased;
pub mod erasure;
pub mod fact_terms;
pub mod facts;
pub mod jobs;
pub mod keys;
pub mod meta;
pub mod nearest;
pub mod paused;
pub mod queues;
pub mod rebuilding;
pub mod vectors;

/// How many values go into one `IN` list.
pub const LIST_LENGTH: usize = 200;
