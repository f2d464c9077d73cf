//! Values that hold for the whole store.

use retentio_core::Result;

use crate::driver::{Db, params};

impl Db<'_> {
    pub fn meta(&mut self, name: &str) -> Result<Option<String>> {
        self.first("SELECT value FROM meta WHERE name = $1", &params![name], |row| Ok(row.text(0)?.to_owned()))
    }

    /// The names and values whose names start with `prefix`, which ends in a colon.
    pub fn metas(&mut self, prefix: &str) -> Result<Vec<(String, String)>> {
        let (sql, end) = ("SELECT name, value FROM meta WHERE name > $1 AND name < $2", prefix.replace(':', ";"));
        self.all(sql, &params![prefix, &end], |row| Ok((row.text(0)?.to_owned(), row.text(1)?.to_owned())))
    }

    pub fn set_meta(&mut self, name: &str, value: &str) -> Result<()> {
        let sql =
            "INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.sql.execute(sql, &params![name, value]).map(drop)
    }

    pub fn delete_meta(&mut self, name: &str) -> Result<()> {
        self.sql.execute("DELETE FROM meta WHERE name = $1", &params![name]).map(drop)
    }

    /// Adds to a value that is a number, or is not yet set.
    pub(crate) fn add_to_meta(&mut self, name: &str, amount: i64) -> Result<()> {
        let sql = "INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE
                   SET value = CAST(CAST(meta.value AS BIGINT) + CAST(excluded.value AS BIGINT) AS TEXT)";
        self.sql.execute(sql, &params![name, &amount.to_string()]).map(drop)
    }

    /// Sets a value unless it has been set, and returns the one that stands.
    pub fn settle_meta(&mut self, name: &str, value: &str) -> Result<String> {
        let sql = "INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING";
        self.sql.execute(sql, &params![name, value])?;
        Ok(self.meta(name)?.unwrap_or_else(|| value.to_owned()))
    }
}
