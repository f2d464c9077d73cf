//! Ridding the database's files of deleted text.
//!
//! SQLite's `secure_delete` zeroes deleted rows, but the write-ahead log keeps the pages as they were. Emptying it has to
//! wait for every reader, so a commit only asks for that, durably.
//!
//! Older versions, such as 3.40, also leave copies of rows that have moved between pages, which only `VACUUM` removes.
//! The bundled one zeroes those, and a test holds it to that.

use std::time::Duration;

use retentio_core::{Result, id};

use crate::Store;
use crate::driver::params;
use crate::tables::commit::{Change, Commit};

const WANTED: &str = "scrub_wanted";

impl Commit<'_> {
    /// Says that this commit removes text: caches must reload, and the files must be scrubbed.
    pub fn removes_text(&mut self) -> Result<()> {
        self.note(Change::Deleted);
        if !self.db.sql.can_scrub() {
            return Ok(());
        }
        self.db.set_meta(WANTED, &id::nonce().to_string())
    }
}

impl Store {
    pub fn is_scrub_pending(&self) -> Result<bool> {
        Ok(self.read()?.meta(WANTED)?.is_some())
    }

    /// Scrubs the files if that is wanted, waiting up to `patience` for readers. It stays wanted
    /// if this fails, or if more is erased meanwhile.
    pub fn scrub(&self, patience: Duration) -> Result<()> {
        let Some(request) = self.read()?.meta(WANTED)? else { return Ok(()) };
        self.driver.scrub(patience)?;
        let sql = "DELETE FROM meta WHERE name = $1 AND value = $2";
        self.write(|db| db.sql.execute(sql, &params![WANTED, &request]).map(drop))
    }
}
