//! Digests: copies of an entity's episodes and vectors, a stretch of commits each, that load quickly.
//!
//! The store does not read their bodies. It only sees to it that none outlives a deletion, since any may hold the text.

use retentio_core::{Result, Scope};

use crate::driver::{Db, Row, params};
use crate::tables::commit::Commit;

const COLUMNS: &str = "since, upto, episodes, layout";

/// What a digest holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extent {
    /// The rows written after this commit,
    pub since: i64,
    /// and up to this one.
    pub upto: i64,
    /// How many episodes are in it and those before it, counting each copy of one that changed.
    pub episodes: i64,
    /// Names all that its body depends on.
    pub layout: String,
}

fn decode(row: &Row) -> Result<Extent> {
    Ok(Extent { since: row.int(0)?, upto: row.int(1)?, episodes: row.int(2)?, layout: row.text(3)?.to_owned() })
}

impl Db<'_> {
    pub fn last_digest(&mut self, scope: &Scope) -> Result<Option<Extent>> {
        let sql = format!("SELECT {COLUMNS} FROM digests WHERE scope = $1 ORDER BY upto DESC LIMIT 1");
        self.first(&sql, &params![scope], decode)
    }

    /// Calls `visit` on each digest of this layout, and its body, oldest first.
    pub fn for_each_digest(&mut self, scope: &Scope, layout: &str, visit: &mut dyn FnMut(Extent, &[u8])) -> Result<()> {
        let sql = format!("SELECT {COLUMNS}, body FROM digests WHERE scope = $1 AND layout = $2 ORDER BY upto");
        self.sql.for_each(&sql, &params![scope, layout], &mut |row| {
            visit(decode(&row)?, row.blob(4)?);
            Ok(())
        })
    }

    /// The first commit by which `rows` episodes, or as many vectors, had been written since the commit `since`.
    pub fn commit_reaching(&mut self, scope: &Scope, since: i64, rows: usize) -> Result<Option<i64>> {
        let mut versions = Vec::new();
        for table in ["episodes", "vectors"] {
            let sql = format!(
                "SELECT version FROM {table} WHERE scope = $1 AND version > $2 ORDER BY version LIMIT 1 OFFSET $3"
            );
            versions.extend(self.first(&sql, &params![scope, since, rows.saturating_sub(1)], |row| row.int(0))?);
        }
        Ok(versions.into_iter().min())
    }
}

impl Commit<'_> {
    /// Changes no stamp, since a digest says nothing new.
    pub fn put_digest(&mut self, extent: &Extent, body: &[u8]) -> Result<()> {
        let sql = format!("INSERT INTO digests (scope, {COLUMNS}, body) VALUES ($1, $2, $3, $4, $5, $6)");
        let params = params![self.scope, extent.since, extent.upto, extent.episodes, &extent.layout, body];
        self.db.sql.execute(&sql, &params).map(drop)
    }

    /// Drops the newest digest, which leaves the others good, and says whether there was one.
    pub fn drop_last_digest(&mut self) -> Result<bool> {
        let Some(last) = self.db.last_digest(self.scope)? else { return Ok(false) };
        self.db.sql.execute("DELETE FROM digests WHERE scope = $1 AND upto = $2", &params![self.scope, last.upto])?;
        Ok(true)
    }

    pub fn drop_digests(&mut self) -> Result<()> {
        self.db.sql.execute("DELETE FROM digests WHERE scope = $1", &params![self.scope]).map(drop)
    }
}
