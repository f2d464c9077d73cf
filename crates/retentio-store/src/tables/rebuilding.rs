//! The statements that find derived rows wanting, and clear them away unread, since they may be damaged.

use retentio_core::{Result, Scope};

use super::vectors::{self, Embedded};
use crate::driver::{Db, params};
use crate::tables::commit::{Change, Commit};

impl Db<'_> {
    /// All that `model` has made for the entity.
    pub fn embedded_by(&mut self, scope: &Scope, model: &str) -> Result<Vec<Embedded>> {
        let sql = "SELECT seq, hash, vector FROM vectors WHERE scope = $1 AND model = $2";
        self.all(sql, &params![scope, model], |row| {
            let (hash, vector) = vectors::decode(row, 1)?;
            Ok(Embedded { seq: row.int(0)?, hash, vector })
        })
    }

    /// How many of the entity's pending jobs are in no queue that will come due, so that no worker would find them.
    pub fn count_stranded_jobs(&mut self, scope: &Scope) -> Result<u64> {
        let sql = "SELECT COUNT(due_at) FROM jobs WHERE scope = $1
                   AND kind NOT IN (SELECT kind FROM queues WHERE scope = $1 AND due_at IS NOT NULL)";
        self.count(sql, &params![scope])
    }
}

impl Commit<'_> {
    /// Every group must be folded again in this commit. Caches reload.
    pub fn clear_facts(&mut self) -> Result<()> {
        self.note(Change::Deleted);
        self.db.sql.execute("DELETE FROM fact_terms WHERE scope = $1", &params![self.scope])?;
        self.db.sql.execute("DELETE FROM facts WHERE scope = $1", &params![self.scope]).map(drop)
    }

    /// Every episode must be queued for embedding in this commit. Caches reload.
    pub fn clear_vectors(&mut self) -> Result<()> {
        self.note(Change::Deleted);
        self.db.sql.execute("DELETE FROM vectors WHERE scope = $1", &params![self.scope]).map(drop)
    }
}
