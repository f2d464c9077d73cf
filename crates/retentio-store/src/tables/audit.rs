//! A record of each erasure and each change of a key. It outlives the entity, so it holds none of its text.

use retentio_core::{Result, Tenant, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::driver::{Db, params, to_json};
use crate::tables::commit::Commit;

impl Db<'_> {
    /// A page of a tenant's records, newest first. `before` is the time and id of the last on the page before.
    pub fn audit<T: DeserializeOwned>(
        &mut self,
        tenant: &Tenant,
        before: Option<(Time, &str)>,
        limit: usize,
    ) -> Result<Vec<T>> {
        let (time, id) = before.map_or((i64::MAX, ""), |(time, id)| (time.micros(), id));
        let sql =
            "SELECT body FROM audit WHERE tenant = $1 AND (time, id) < ($2, $3) ORDER BY time DESC, id DESC LIMIT $4";
        self.all(sql, &params![tenant, time, id, limit], |row| row.json(0))
    }

    pub fn insert_audit(&mut self, tenant: &Tenant, id: &str, time: Time, record: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO audit (id, tenant, time, body) VALUES ($1, $2, $3, $4)";
        self.sql.execute(sql, &params![id, tenant, time, &to_json(record)?]).map(drop)
    }
}

impl Commit<'_> {
    pub fn audit(&mut self, id: &str, record: &impl Serialize) -> Result<()> {
        self.db.insert_audit(self.scope.tenant(), id, self.now, record)
    }
}
