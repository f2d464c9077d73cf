//! The stored fold of each group of assertions.

use retentio_core::fold::{Folded, GroupKey};
use retentio_core::{Result, Scope};

use super::assertions::decode_key;
use crate::driver::{Db, params, to_json};
use crate::tables::commit::{Change, Commit};

impl Db<'_> {
    /// The groups folded since the entity's commit `version`. One whose assertions were all retired comes back empty.
    pub fn facts_since(&mut self, scope: &Scope, version: i64) -> Result<Vec<(GroupKey, Folded)>> {
        let sql = "SELECT subject, predicate, body FROM facts WHERE scope = $1 AND version > $2";
        self.all(sql, &params![scope, version], |row| Ok((decode_key(row)?, row.json(2)?)))
    }

    /// The keys of those groups.
    pub fn groups_since(&mut self, scope: &Scope, version: i64) -> Result<Vec<GroupKey>> {
        let sql = "SELECT subject, predicate FROM facts WHERE scope = $1 AND version > $2";
        self.all(sql, &params![scope, version], decode_key)
    }

    pub fn facts_in(&mut self, scope: &Scope, group: &GroupKey) -> Result<Option<Folded>> {
        let sql = "SELECT body FROM facts WHERE scope = $1 AND subject = $2 AND predicate = $3";
        self.first(sql, &params![scope, &group.subject, &group.predicate], |row| row.json(0))
    }
}

impl Commit<'_> {
    pub fn put_facts(&mut self, group: &GroupKey, folded: &Folded) -> Result<()> {
        let (version, body) = (self.note(Change::Wrote), to_json(folded)?);
        let sql = "INSERT INTO facts (scope, subject, predicate, version, body) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (scope, subject, predicate) DO UPDATE SET version = excluded.version, body = excluded.body";
        self.db.sql.execute(sql, &params![self.scope, &group.subject, &group.predicate, version, &body]).map(drop)
    }

    /// Removes a group that has no assertions left, since even its key names someone. Caches reload.
    pub fn delete_facts(&mut self, group: &GroupKey) -> Result<()> {
        self.note(Change::Deleted);
        self.put_terms(group, &Default::default())?;
        let sql = "DELETE FROM facts WHERE scope = $1 AND subject = $2 AND predicate = $3";
        self.db.sql.execute(sql, &params![self.scope, &group.subject, &group.predicate]).map(drop)
    }
}
