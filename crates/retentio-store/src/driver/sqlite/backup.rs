//! A consistent copy of a store that is in use. It has its name only once it is whole, checked and on disk.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use retentio_core::{Code, Error, Result};

use super::{explain, open};
use crate::driver::damaged;

/// Returns the size of the copy.
pub(super) fn back_up(store: &Path, to: &Path) -> Result<u64> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::AlreadyExists => Error::new(Code::Conflict, format!("{} exists; name a new file", to.display())),
        _ => Error::invalid(
            "to",
            format!("cannot write {} ({error}); name a file in a folder that you may write to", to.display()),
        ),
    };
    let path = std::path::absolute(to).map_err(failed)?;
    let Some(folder) = path.parent().filter(|_| !path.exists()) else {
        return Err(failed(ErrorKind::AlreadyExists.into()));
    };
    let partial = tempfile::Builder::new().prefix(".retentio-backup").tempfile_in(folder).map_err(failed)?;
    let name = partial.path().to_str().ok_or_else(|| failed(ErrorKind::InvalidFilename.into()))?;
    // One read transaction, which writers do not wait for. It copies rows and not pages, so no erased text comes along.
    open::reader(store)?.execute("VACUUM INTO ?1", [name]).map_err(explain)?;
    let check = open::connect(partial.path())?.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0));
    if check.map_err(explain)? != "ok" {
        return Err(damaged("its copy fails SQLite's check"));
    }
    partial.as_file().sync_all().map_err(failed)?;
    let file = partial.persist_noclobber(&path).map_err(|error| failed(error.error))?;
    if cfg!(unix) {
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
    }
    Ok(file.metadata().map_err(failed)?.len())
}
