//! The SQLite driver: one writer for the process, and a pool of readers that the write-ahead log never blocks.

mod backup;
mod open;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{FairMutex, FairMutexGuard, Mutex};
use retentio_core::{Code, Error, Result, Time};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ErrorCode, ToSql, params_from_iter};

use crate::driver::{Access, Cell, Connection, Driver, Param, Row, damaged, without_nul};
pub(crate) use open::{Column, columns_of};

const SCRUB_STEP: Duration = Duration::from_millis(8);
const IDLE_READERS: usize = 32;
const CHECK_PERMISSIONS: &str = "check that it is a file, and that you may write to it and to its folder";

pub(crate) struct Sqlite {
    path: PathBuf,
    readers: Mutex<Vec<rusqlite::Connection>>,
    /// Fair, so that a bulk import cannot keep a live write waiting for more than one of its transactions.
    /// None if the file or its folder is read-only.
    writer: Option<FairMutex<rusqlite::Connection>>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|error| Error::invalid("store", error))?;
        let writer = if open::is_read_only(&path) {
            open::check_readable(&path).map(|()| None)?
        } else {
            Some(FairMutex::new(open::migrated(&path)?))
        };
        Ok(Self { path, readers: Mutex::default(), writer })
    }

    fn writer(&self) -> Result<FairMutexGuard<'_, rusqlite::Connection>> {
        let writer = self.writer.as_ref().ok_or_else(|| unusable("it is read-only", CHECK_PERMISSIONS))?;
        Ok(writer.lock())
    }
}

impl Driver for Sqlite {
    fn address(&self) -> String {
        self.path.display().to_string()
    }

    fn is_read_only(&self) -> bool {
        self.writer.is_none()
    }

    fn check_files(&self) -> Result<bool> {
        let found = open::reader(&self.path)?.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        match found.map_err(explain)?.as_str() {
            "ok" => Ok(true),
            problem => Err(damaged(problem.lines().last().unwrap_or_default())),
        }
    }

    fn back_up(&self, to: &Path) -> Result<u64> {
        backup::back_up(&self.path, to)
    }

    fn connect(&self, access: Access) -> Result<Box<dyn Connection + '_>> {
        if access == Access::Read {
            let idle = self.readers.lock().pop();
            let connection = idle.map_or_else(|| open::reader(&self.path), Ok)?;
            return Ok(Box::new(Borrowed::Reader(Some(connection), self)));
        }
        let writer = self.writer()?;
        let synchronous = if access == Access::Write { "FULL" } else { "NORMAL" };
        // The busy handler does not cover an upgrade from a read, so the write lock is taken at once.
        writer.execute_batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE")).map_err(explain)?;
        Ok(Box::new(Borrowed::Writer(writer)))
    }

    fn copy_log(&self) -> Result<()> {
        open::connect(&self.path)?.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").map_err(explain)
    }

    fn scrub(&self, patience: Duration) -> Result<()> {
        let started = Instant::now();
        loop {
            // Emptying the log stops writers, so it is copied first, and emptying it is only tried briefly.
            self.copy_log()?;
            let mut writer = self.writer()?;
            writer.busy_timeout(SCRUB_STEP).map_err(explain)?;
            let was_blocked = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
            writer.busy_handler(Some(open::wait_a_step)).map_err(explain)?;
            drop(writer);
            if !was_blocked.map_err(explain)? {
                return Ok(());
            }
            if started.elapsed() >= patience {
                return Err(Error::new(Code::StoreUnavailable, "another process is using the store's log; try again"));
            }
            std::thread::sleep(SCRUB_STEP);
        }
    }
}

enum Borrowed<'a> {
    Reader(Option<rusqlite::Connection>, &'a Sqlite),
    Writer(FairMutexGuard<'a, rusqlite::Connection>),
}

impl Borrowed<'_> {
    fn prepare(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        let connection = match self {
            Self::Reader(Some(connection), _) => connection,
            Self::Writer(connection) => &**connection,
            Self::Reader(None, _) => {
                return Err(Error::new(Code::Internal, "the connection has gone back to its pool"));
            }
        };
        connection.prepare_cached(&sql.replace('$', "?")).map_err(explain)
    }
}

impl Connection for Borrowed<'_> {
    fn for_each(&mut self, sql: &str, params: &[Param<'_>], visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let mut statement = self.prepare(sql)?;
        let columns = statement.column_count();
        let mut rows = statement.query(params_from_iter(params)).map_err(explain)?;
        while let Some(row) = rows.next().map_err(explain)? {
            let cells = (0..columns).map(|column| row.get_ref(column).map(cell)).collect::<rusqlite::Result<_>>();
            visit(Row(cells.map_err(explain)?))?;
        }
        Ok(())
    }

    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        Ok(self.prepare(sql)?.execute(params_from_iter(params)).map_err(explain)? as u64)
    }

    fn query_for_update(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row<'static>>> {
        // The transaction already holds the whole file.
        self.query(sql, params)
    }

    fn now(&mut self) -> Result<Time> {
        Ok(Time::now())
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT", &[]).map(drop)
    }

    fn can_scrub(&self) -> bool {
        true
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        match self {
            Self::Reader(connection, store) => {
                let mut idle = store.readers.lock();
                // One that takes the file to be unchanging must not outlive its read.
                if idle.len() < IDLE_READERS && store.writer.is_some() {
                    idle.extend(connection.take());
                }
            }
            Self::Writer(connection) if !connection.is_autocommit() => {
                if let Err(error) = connection.execute_batch("ROLLBACK") {
                    tracing::error!(%error, "cannot roll back");
                }
            }
            Self::Writer(_) => {}
        }
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Int(value) => value.to_sql(assign),
            Self::Text(value) => value.map(without_nul).as_deref().to_sql(assign),
            Self::Blob(value) => value.to_sql(assign),
        }
    }
}

fn cell(value: ValueRef<'_>) -> Cell<'_> {
    match value {
        ValueRef::Integer(value) => Cell::Int(value),
        ValueRef::Text(bytes) => String::from_utf8(bytes.to_vec()).map_or(Cell::Null, Cell::Text),
        ValueRef::Blob(bytes) => Cell::Blob(bytes.into()),
        ValueRef::Null | ValueRef::Real(_) => Cell::Null,
    }
}

fn explain(error: rusqlite::Error) -> Error {
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt) => return damaged(error),
        Some(ErrorCode::NotADatabase) => return open::not_a_store(),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "another process is holding it; try again",
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "check that the disk has room, and try again",
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => CHECK_PERMISSIONS,
        _ => return Error::new(Code::Internal, format!("SQLite refused a statement: {error}")),
    };
    unusable(error, remedy)
}

fn unusable(cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::new(Code::StoreUnavailable, format!("the store cannot be used ({cause}); {remedy}"))
}
