//! Whether the database itself is sound, whatever its rows say.

use retentio_core::Result;

use crate::Store;
use crate::driver::params;

const PROBE: &str = "write_probe";

impl Store {
    /// Reads every page and index of a SQLite file. Returns false for a server, whose files are its operator's.
    pub fn check_files(&self) -> Result<bool> {
        self.driver.check_files()
    }

    /// Makes a durable commit that leaves nothing behind.
    pub fn check_writable(&self) -> Result<()> {
        self.write(|db| {
            db.set_meta(PROBE, "")?;
            db.sql.execute("DELETE FROM meta WHERE name = $1", &params![PROBE]).map(drop)
        })
    }
}
