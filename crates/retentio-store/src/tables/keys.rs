//! API keys. A row holds the hash of its secret, and is never deleted: a store that has had a key stays closed.

use retentio_core::{Result, Tenant};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::driver::{Db, params, to_json};

impl Db<'_> {
    pub fn insert_key(&mut self, tenant: &Tenant, id: &str, hash: &[u8], key: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO api_keys (id, tenant, hash, body) VALUES ($1, $2, $3, $4)";
        self.sql.execute(sql, &params![id, tenant, hash, &to_json(key)?]).map(drop)
    }

    pub fn update_key(&mut self, tenant: &Tenant, id: &str, key: &impl Serialize) -> Result<()> {
        let sql = "UPDATE api_keys SET body = $3 WHERE id = $1 AND tenant = $2";
        self.sql.execute(sql, &params![id, tenant, &to_json(key)?]).map(drop)
    }

    /// Reads a key, and holds it against other writers.
    pub fn lock_key<T: DeserializeOwned>(&mut self, tenant: &Tenant, id: &str) -> Result<Option<T>> {
        let sql = "SELECT body FROM api_keys WHERE id = $1 AND tenant = $2";
        self.sql.query_for_update(sql, &params![id, tenant])?.first().map(|row| row.json(0)).transpose()
    }

    pub fn key_with_hash<T: DeserializeOwned>(&mut self, hash: &[u8]) -> Result<Option<T>> {
        self.first("SELECT body FROM api_keys WHERE hash = $1", &params![hash], |row| row.json(0))
    }

    /// A page of one tenant's keys, or of all, by id.
    pub fn keys<T: DeserializeOwned>(&mut self, tenant: Option<&Tenant>, after: &str, limit: usize) -> Result<Vec<T>> {
        let sql = "SELECT body FROM api_keys WHERE id > $1 AND tenant = COALESCE($2, tenant) ORDER BY id LIMIT $3";
        self.all(sql, &params![after, tenant.map(Tenant::as_str), limit], |row| row.json(0))
    }

    /// Whether any tenant has one, revoked or not.
    pub fn has_keys(&mut self) -> Result<bool> {
        Ok(self.first("SELECT id FROM api_keys LIMIT 1", &[], |_| Ok(()))?.is_some())
    }
}
