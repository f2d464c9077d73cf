//! Assertions. Each is whole in `body`; `subject` and `predicate` name the group that it folds with.

use retentio_core::fold::GroupKey;
use retentio_core::{Assertion, Result, Scope};

use super::LIST_LENGTH;
use crate::driver::{Db, Param, Row, params, placeholders, to_json};
use crate::tables::commit::{Change, Commit};

/// An assertion, and the group under which it is stored.
pub type Filed = (GroupKey, Assertion);

pub(super) fn decode_key(row: &Row) -> Result<GroupKey> {
    Ok(GroupKey { subject: row.text(0)?.to_owned(), predicate: row.text(1)?.to_owned() })
}

fn decode(row: &Row) -> Result<Filed> {
    Ok((decode_key(row)?, row.json(2)?))
}

impl Db<'_> {
    /// All of the entity's, retired ones too, in no order.
    pub fn assertions(&mut self, scope: &Scope) -> Result<Vec<Filed>> {
        self.all("SELECT subject, predicate, body FROM assertions WHERE scope = $1", &params![scope], decode)
    }

    pub fn assertions_in(&mut self, scope: &Scope, group: &GroupKey) -> Result<Vec<Assertion>> {
        let sql = "SELECT body FROM assertions WHERE scope = $1 AND subject = $2 AND predicate = $3";
        self.all(sql, &params![scope, &group.subject, &group.predicate], |row| row.json(0))
    }

    /// Those of every group that [`GroupKey::of_family`] names.
    pub fn assertions_in_family(&mut self, scope: &Scope, family: &GroupKey) -> Result<Vec<Assertion>> {
        // No predicate has a character that sorts before "0", so only its own groups come between the two.
        let sql =
            "SELECT body FROM assertions WHERE scope = $1 AND subject = $2 AND predicate >= $3 AND predicate < $4";
        let end = format!("{}0", family.predicate);
        self.all(sql, &params![scope, &family.subject, &family.predicate, &end], |row| row.json(0))
    }

    /// Those that these episodes make, in the order in which they were said.
    pub fn assertions_of(&mut self, scope: &Scope, episodes: &[&str]) -> Result<Vec<Filed>> {
        let mut filed = Vec::new();
        for chunk in episodes.chunks(LIST_LENGTH) {
            let list = placeholders(2, chunk.len());
            let sql =
                format!("SELECT subject, predicate, body FROM assertions WHERE scope = $1 AND episode IN ({list})");
            let params: Vec<Param<'_>> = [scope.into()].into_iter().chain(chunk.iter().map(|&id| id.into())).collect();
            filed.extend(self.all(&sql, &params, decode)?);
        }
        filed.sort_by(|(_, one), (_, other)| (one.place, &one.id).cmp(&(other.place, &other.id)));
        Ok(filed)
    }
}

impl Commit<'_> {
    /// Stores new assertions, and changes to stored ones. Their groups must be folded again in this commit.
    pub fn put_assertions(&mut self, filed: &[Filed]) -> Result<()> {
        let bodies = filed.iter().map(|(_, assertion)| to_json(assertion)).collect::<Result<Vec<_>>>()?;
        let rows = filed.iter().zip(&bodies).map(|((group, assertion), body)| {
            params![self.scope, &assertion.id, &assertion.episode, &group.subject, &group.predicate, body].to_vec()
        });
        let sql =
            "INSERT INTO assertions (scope, id, episode, subject, predicate, body) VALUES ($1, $2, $3, $4, $5, $6)
                   ON CONFLICT (scope, id) DO UPDATE
                   SET subject = excluded.subject, predicate = excluded.predicate, body = excluded.body";
        self.db.sql.execute_each(sql, &rows.collect::<Vec<_>>())
    }

    /// Their groups must be folded again in this commit.
    pub fn delete_assertions(&mut self, ids: &[&str]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        self.note(Change::Deleted);
        let rows: Vec<_> = ids.iter().map(|&id| params![self.scope, id].to_vec()).collect();
        self.db.sql.execute_each("DELETE FROM assertions WHERE scope = $1 AND id = $2", &rows)
    }
}
