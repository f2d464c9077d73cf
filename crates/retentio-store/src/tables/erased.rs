//! Keyed hashes of erased external ids, so that the next import does not bring an episode back.

use std::collections::HashSet;

use retentio_core::{Result, Scope};

use super::LIST_LENGTH;
use crate::driver::{Db, Param, params, placeholders};
use crate::tables::commit::Commit;

impl Db<'_> {
    /// All of the entity's.
    pub fn erased(&mut self, scope: &Scope) -> Result<Vec<Vec<u8>>> {
        self.all("SELECT hash FROM erased WHERE scope = $1 ORDER BY hash", &params![scope], |row| {
            Ok(row.blob(0)?.to_vec())
        })
    }

    /// Those of `hashes` that are marked as erased.
    pub fn erased_among(&mut self, scope: &Scope, hashes: &[Vec<u8>]) -> Result<HashSet<Vec<u8>>> {
        let mut erased = HashSet::new();
        for chunk in hashes.chunks(LIST_LENGTH) {
            let sql =
                format!("SELECT hash FROM erased WHERE scope = $1 AND hash IN ({})", placeholders(2, chunk.len()));
            let params: Vec<Param<'_>> =
                [scope.into()].into_iter().chain(chunk.iter().map(|hash| hash[..].into())).collect();
            erased.extend(self.all(&sql, &params, |row| Ok(row.blob(0)?.to_vec()))?);
        }
        Ok(erased)
    }
}

impl Commit<'_> {
    pub fn mark_erased(&mut self, hashes: &[Vec<u8>]) -> Result<()> {
        let rows: Vec<_> = hashes.iter().map(|hash| params![self.scope, &hash[..]].to_vec()).collect();
        let sql = "INSERT INTO erased (scope, hash) VALUES ($1, $2) ON CONFLICT (scope, hash) DO NOTHING";
        self.db.sql.execute_each(sql, &rows)
    }
}
