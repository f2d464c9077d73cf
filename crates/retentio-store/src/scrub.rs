//! Ridding the database's files of deleted text.
//!
//! SQLite's `secure_delete` zeroes a row where it now is, but not the copies that it left behind when pages were split
//! and merged. Only rewriting the file removes those. That takes as long as the file is large, so a commit only asks for
//! it, durably, and one rewrite serves all that have asked.

use retentio_core::{Result, id};

use crate::Store;
use crate::commit::{Change, Commit};
use crate::driver::params;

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
    /// The bytes that a scrub would rewrite, if one is wanted.
    pub fn pending_scrub(&self) -> Result<Option<u64>> {
        Ok(self.read()?.meta(WANTED)?.map(|_| self.driver.bytes_to_scrub()))
    }

    /// Scrubs the files if that is wanted. It stays wanted if this fails, or if more is erased meanwhile.
    pub fn scrub(&self) -> Result<()> {
        let Some(request) = self.read()?.meta(WANTED)? else { return Ok(()) };
        self.driver.scrub()?;
        let sql = "DELETE FROM meta WHERE name = $1 AND value = $2";
        self.write(|db| db.sql.execute(sql, &params![WANTED, &request]).map(drop))
    }
}
