//! The statements that find what is to be forgotten, and remove it.

use retentio_core::{Result, Scope, Tenant, TextHash, Time};

use crate::driver::{Db, params};
use crate::tables::commit::{Change, Commit};

impl Db<'_> {
    /// The entities, of one tenant or of all, that have text which was to be forgotten by `time`.
    pub fn entities_to_sweep(&mut self, tenant: Option<&Tenant>, time: Time) -> Result<Vec<Scope>> {
        let sql = "SELECT DISTINCT entities.tenant, entities.entity FROM episodes
                   JOIN entities ON entities.scope = episodes.scope
                   WHERE episodes.expires_at IS NOT NULL AND episodes.expires_at <= $2
                   AND ($1 IS NULL OR entities.tenant = $1)";
        self.all(sql, &params![tenant.map(Tenant::as_str), time], |row| row.scope(0))
    }

    /// The texts that have vectors, of each episode from `first` to `last`.
    pub fn vector_keys(&mut self, scope: &Scope, first: i64, last: i64) -> Result<Vec<(i64, TextHash)>> {
        let sql = "SELECT seq, hash FROM vectors WHERE scope = $1 AND seq BETWEEN $2 AND $3";
        self.all(sql, &params![scope, first, last], |row| {
            Ok((row.int(0)?, TextHash(row.blob(1)?.try_into().unwrap_or_default())))
        })
    }

    /// How many working memories the entity has paused; with an agent, only that agent's.
    pub fn count_paused(&mut self, scope: &Scope, agent: Option<&str>) -> Result<u64> {
        self.count(
            "SELECT COUNT(*) FROM paused WHERE scope = $1 AND ($2 IS NULL OR agent = $2)",
            &params![scope, agent],
        )
    }
}

impl Commit<'_> {
    /// Removes episodes, with their vectors and jobs.
    pub fn delete_episodes(&mut self, seqs: &[i64]) -> Result<()> {
        if seqs.is_empty() {
            return Ok(());
        }
        self.note(Change::Deleted);
        let rows: Vec<_> = seqs.iter().map(|&seq| params![self.scope, seq].to_vec()).collect();
        self.db.sql.execute_each("DELETE FROM episodes WHERE scope = $1 AND seq = $2", &rows)?;
        self.db.sql.execute_each("DELETE FROM vectors WHERE scope = $1 AND seq = $2", &rows)?;
        // Naming the kind lets the key find the row.
        for kind in crate::JobKind::ALL {
            let rows: Vec<_> = seqs.iter().map(|&seq| params![self.scope, kind.as_str(), seq].to_vec()).collect();
            self.db.sql.execute_each("DELETE FROM jobs WHERE scope = $1 AND kind = $2 AND seq = $3", &rows)?;
        }
        Ok(())
    }

    pub fn delete_vectors(&mut self, keys: &[(i64, TextHash)]) -> Result<()> {
        let rows: Vec<_> = keys.iter().map(|(seq, hash)| params![self.scope, *seq, &hash.0].to_vec()).collect();
        self.db.sql.execute_each("DELETE FROM vectors WHERE scope = $1 AND seq = $2 AND hash = $3", &rows)
    }
}
