//! The index that finds facts across a tenant. A row only says where to look: the fold says whether the fact holds.

use std::collections::BTreeSet;

use retentio_core::fold::GroupKey;
use retentio_core::{Result, Tenant};

use super::assertions::decode_key;
use crate::driver::{Db, Row, params};
use crate::tables::commit::Commit;

/// One way to find a fact of a group.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub fact: String,
    /// Empty in the shared view.
    pub agent: String,
    pub term: String,
    /// In microseconds.
    pub time: i64,
}

/// A place in the index's order: a time in microseconds, an entity and a fact's id.
pub type Spot = (i64, String, String);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Located {
    pub spot: Spot,
    pub group: GroupKey,
}

impl Db<'_> {
    /// The next facts with a term, past `after` and before the time `until`, in the shared view or in that of `agent`.
    pub fn facts_with_term(
        &mut self,
        (tenant, agent): (&Tenant, Option<&str>),
        term: &str,
        after: &Spot,
        until: i64,
        limit: usize,
    ) -> Result<Vec<Located>> {
        let sql = "SELECT DISTINCT subject, predicate, time, entity, fact FROM fact_terms
                   WHERE tenant = $1 AND term = $2 AND (time, entity, fact) > ($3, $4, $5) AND time < $6
                   AND agent IN ('', $7) ORDER BY time, entity, fact LIMIT $8";
        let params = params![tenant, term, after.0, &after.1, &after.2, until, agent.unwrap_or_default(), limit];
        self.all(sql, &params, |row| {
            Ok(Located {
                spot: (row.int(2)?, row.text(3)?.to_owned(), row.text(4)?.to_owned()),
                group: decode_key(row)?,
            })
        })
    }
}

impl Commit<'_> {
    /// Makes these the terms of a group. Only what has changed is written.
    pub fn put_terms(&mut self, group: &GroupKey, wanted: &BTreeSet<Term>) -> Result<()> {
        let (scope, key) = (self.scope, params![self.scope, &group.subject, &group.predicate]);
        let decode = |row: &Row| {
            let [fact, agent, term] = [row.text(0)?, row.text(1)?, row.text(2)?].map(str::to_owned);
            Ok(Term { fact, agent, term, time: row.int(3)? })
        };
        let sql = "SELECT fact, agent, term, time FROM fact_terms WHERE scope = $1 AND subject = $2 AND predicate = $3";
        let stored = BTreeSet::from_iter(self.db.all(sql, &key, decode)?);

        let gone = stored.difference(wanted).map(|it| [&key[..], &params![&it.fact, &it.agent, &it.term]].concat());
        let sql = "DELETE FROM fact_terms
                   WHERE scope = $1 AND subject = $2 AND predicate = $3 AND fact = $4 AND agent = $5 AND term = $6";
        self.db.sql.execute_each(sql, &gone.collect::<Vec<_>>())?;
        let new = wanted.difference(&stored).map(|it| {
            [&key[..], &params![&it.fact, &it.agent, &it.term, scope.tenant(), scope.entity(), it.time]].concat()
        });
        let sql = "INSERT INTO fact_terms (scope, subject, predicate, fact, agent, term, tenant, entity, time)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
        self.db.sql.execute_each(sql, &new.collect::<Vec<_>>())
    }
}
