//! Paused working memories. They hold copies of remembered text, so any erasure in an entity drops all of its own.

use retentio_core::{Result, Scope};

use crate::Store;
use crate::commit::Commit;
use crate::driver::params;

impl Store {
    /// Keeps `body` for `seconds`, in place of any under the same id.
    pub fn pause(&self, scope: &Scope, id: &str, body: &str, seconds: i64) -> Result<()> {
        self.commit(scope, |commit| {
            let sql = "INSERT INTO paused (scope, id, expires_at, body) VALUES ($1, $2, $3, $4)
                       ON CONFLICT (scope, id) DO UPDATE SET expires_at = excluded.expires_at, body = excluded.body";
            commit.db.sql.execute(sql, &params![scope, id, commit.now.plus_seconds(seconds), body]).map(drop)
        })
    }

    pub fn paused(&self, scope: &Scope, id: &str) -> Result<Option<String>> {
        let mut db = self.read()?;
        let now = db.now()?;
        let sql = "SELECT body FROM paused WHERE scope = $1 AND id = $2 AND expires_at > $3";
        db.first(sql, &params![scope, id, now], |row| Ok(row.text(0)?.to_owned()))
    }

    /// Returns whether it was there.
    pub fn discard_paused(&self, scope: &Scope, id: &str) -> Result<bool> {
        self.write(|db| Ok(db.sql.execute("DELETE FROM paused WHERE scope = $1 AND id = $2", &params![scope, id])? > 0))
    }

    /// Removes those that have expired, and returns how many.
    pub fn sweep_paused(&self) -> Result<u64> {
        self.write(|db| {
            let now = db.now()?;
            db.sql.execute("DELETE FROM paused WHERE expires_at <= $1", &params![now])
        })
    }
}

impl Commit<'_> {
    /// Drops all of the entity's, and returns how many.
    pub fn erase_paused(&mut self) -> Result<u64> {
        self.db.sql.execute("DELETE FROM paused WHERE scope = $1", &params![self.scope])
    }
}
