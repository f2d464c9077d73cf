//! Sharding by entity, with Citus.
//!
//! Every table that has a scope is distributed on it, in one co-location group, so a commit to an entity runs on one
//! worker. The few other tables stay on the coordinator: no statement joins them to anything, and as reference tables
//! each write to them would be a two-phase commit across all workers.

use retentio_core::{Code, Error, Result};

use super::Postgres;
use super::open::exclusive;
use super::session::Session;
use crate::driver::{Access, Connection, params};
use crate::schema::SCOPED;

/// The table that the others are co-located with.
const ANCHOR: &str = "entities";

/// Distributes the tables that are not yet, one transaction each, so that running it again finishes the work. Returns
/// the number of shards that each has.
pub(super) fn distribute(store: &Postgres, shards: u32) -> Result<u64> {
    let sql = "SELECT 1 FROM pg_extension WHERE extname = 'citus'";
    if Session::new(store, Access::Read)?.query(sql, &[])?.is_empty() {
        let detail = "this database does not have Citus; install it on every node, add it to shared_preload_libraries, \
                      run CREATE EXTENSION citus, and add the workers with citus_add_node";
        return Err(Error::new(Code::Unsupported, detail));
    }
    let name_of = |table: &str| format!("\"{}\".{table}", store.schema);
    let anchor = name_of(ANCHOR);
    for table in [ANCHOR].into_iter().chain(SCOPED.into_iter().filter(|&table| table != ANCHOR)) {
        let name = name_of(table);
        let placement = if table == ANCHOR {
            format!("colocate_with => 'none', shard_count => {shards}")
        } else {
            format!("colocate_with => '{anchor}'")
        };
        let mut session = exclusive(store, "create_distributed_table")?;
        let sql = "SELECT 1 FROM pg_dist_partition WHERE logicalrelid = $1::regclass AND partmethod = 'h'";
        if session.query(sql, &params![&name])?.is_empty() {
            session.script(&format!("SELECT create_distributed_table('{name}', 'scope', {placement})"))?;
        }
        session.commit()?;
        drop(session);
        // Citus leaves the old rows on the coordinator, where no erasure would reach them.
        let truncate = format!("SELECT truncate_local_data_after_distributing_table('{name}')");
        Session::new(store, Access::Read)?.script(&truncate)?;
    }
    let sql = "SELECT shardid FROM pg_dist_shard WHERE logicalrelid = $1::regclass";
    Ok(Session::new(store, Access::Read)?.query(sql, &params![&anchor])?.len() as u64)
}
