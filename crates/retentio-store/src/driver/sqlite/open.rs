//! Opening a file: it is looked at before anything is written, so that one which is not ours, or is newer, stays as it was.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use faccess::PathExt;
use retentio_core::{Code, Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior};

use super::{CHECK_PERMISSIONS, explain, unusable};
use crate::FORMAT_VERSION;
use crate::driver::{Param, damaged, too_new};

/// "RTNO", in the file's header.
const APPLICATION_ID: i64 = 0x5254_4E4F;
const MIGRATIONS: [&str; FORMAT_VERSION as usize] = [
    include_str!("../../../migrations/sqlite/0001_initial.sql"),
    include_str!("../../../migrations/sqlite/0002_reader.sql"),
];
/// Short steps, since SQLite's own backoff lets a busy process starve another. About half a minute in all.
const BUSY_STEP: Duration = Duration::from_millis(1);
const BUSY_STEPS: i32 = 30_000;

/// A connection to the store at `path`, in the current format.
pub(super) fn migrated(path: &Path) -> Result<Connection> {
    let place = path.display();
    refuse_if_emptied(path).map_err(|error| error.within(&place))?;
    create_if_absent(path).map_err(|error| {
        Error::new(
            Code::StoreUnavailable,
            format!("cannot create {place}: {error}; name a place that you may write to"),
        )
    })?;
    let has_log = fs::exists(format!("{place}-wal")).unwrap_or(false);
    let mut connection = connect(path).map_err(|error| error.within(&place))?;
    // Closing would otherwise fold the log of a file that we refuse into it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log).map_err(explain)?;
    let version = format_of(&connection, path)?;
    if !has_log {
        refuse_if_cut_short(&connection, path).map_err(|error| error.within(&place))?;
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(explain)?;
    use_write_ahead_log(&connection).map_err(|error| explain(error).within(&place))?;
    if version < FORMAT_VERSION {
        migrate(&mut connection, path)?;
    }
    Ok(connection)
}

pub(super) fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags).map_err(explain)?;
    // SQLite would read on, and leave its other files behind read-only, which no later write gets past.
    if connection.is_readonly(MAIN_DB).map_err(explain)? {
        return Err(unusable("its file is read-only", CHECK_PERMISSIONS));
    }
    connection.busy_handler(Some(wait_a_step)).map_err(explain)?;
    connection.set_prepared_statement_cache_capacity(128);
    let settings = "PRAGMA secure_delete = ON; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 67108864";
    connection.execute_batch(settings).map_err(explain)?;
    Ok(connection)
}

/// There is one for each read in hand, and every commit empties its cache, so that is kept small.
pub(super) fn reader(path: &Path) -> Result<Connection> {
    let connection = if is_read_only(path) { connect_read_only(path) } else { connect(path) }?;
    connection.execute_batch("PRAGMA cache_size = -256").map_err(explain)?;
    Ok(connection)
}

/// Whether the file exists, and it or its folder cannot be written to.
pub(super) fn is_read_only(path: &Path) -> bool {
    // Not by opening the file: closing any descriptor of it would drop this process's locks.
    let denies = |path: &Path| !path.writable();
    path.is_file() && (denies(path) || path.parent().is_some_and(denies))
}

/// Fails unless a read-only file is a store that needs no migration.
pub(super) fn check_readable(path: &Path) -> Result<()> {
    let connection = connect_read_only(path).map_err(|error| error.within(path.display()))?;
    if format_of(&connection, path)? < FORMAT_VERSION {
        let remedy = "open it once where it may be written to";
        return Err(unusable("it is read-only, and not yet in this release's format", remedy).within(path.display()));
    }
    Ok(())
}

/// With no log beside it, nobody is writing to it, and SQLite must be told so or it would try to create one.
fn connect_read_only(path: &Path) -> Result<Connection> {
    let has_log = fs::exists(format!("{}-wal", path.display())).unwrap_or(false);
    let escaped = path.display().to_string().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?immutable={}", u8::from(!has_log)), flags).map_err(explain)
}

pub(crate) struct Column {
    pub name: String,
    /// A null of its type.
    pub null: Param<'static>,
}

/// The columns that a table has in every store, in order.
pub(crate) fn columns_of(table: &str) -> Result<Vec<Column>> {
    let column = |row: &rusqlite::Row<'_>| {
        let null = match row.get::<_, String>(1)?.as_str() {
            "INTEGER" => Param::Int(None),
            "TEXT" => Param::Text(None),
            _ => Param::Blob(None),
        };
        Ok(Column { name: row.get(0)?, null })
    };
    let blank = Connection::open_in_memory().map_err(explain)?;
    blank.execute_batch(&MIGRATIONS.concat()).map_err(explain)?;
    let mut statement = blank.prepare("SELECT name, type FROM pragma_table_info(?1) ORDER BY cid").map_err(explain)?;
    statement.query_map([table], column).and_then(Iterator::collect).map_err(explain)
}

pub(super) fn not_a_store() -> Error {
    Error::new(Code::StoreIncompatible, "it is not a Retentio store, and was left as it is; name another file")
}

pub(super) fn wait_a_step(steps: i32) -> bool {
    std::thread::sleep(BUSY_STEP);
    steps < BUSY_STEPS
}

fn create_if_absent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    // Memories are private, and SQLite gives its other files the same permissions.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// SQLite takes an empty file for a new store, and would delete the log beside it, with the latest writes.
fn refuse_if_emptied(path: &Path) -> Result<()> {
    // A new store's file is written before its log, so the log is looked at first.
    let has_writes = fs::metadata(format!("{}-wal", path.display())).is_ok_and(|log| log.len() > 0);
    if has_writes && fs::metadata(path).is_ok_and(|file| file.len() == 0) {
        return Err(damaged("its file is empty, though its log is not"));
    }
    Ok(())
}

/// SQLite notices missing pages, but reads zeros for the missing end of one. A log may hold that page whole.
fn refuse_if_cut_short(connection: &Connection, path: &Path) -> Result<()> {
    let page: u32 = connection.query_row("PRAGMA page_size", [], |row| row.get(0)).map_err(explain)?;
    if fs::metadata(path).is_ok_and(|file| !file.len().is_multiple_of(page.into())) {
        return Err(damaged("its last page is cut short"));
    }
    Ok(())
}

/// The format version; 0 for an empty file.
fn format_of(connection: &Connection, path: &Path) -> Result<i64> {
    let sql = "SELECT application_id, user_version, (SELECT COUNT(*) FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    // SQLite takes a file of one byte for an empty one, and would write over it.
    let is_one_byte = fs::metadata(path).is_ok_and(|file| file.len() == 1);
    let header = connection.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)));
    match header.map_err(|error| explain(error).within(path.display()))? {
        (APPLICATION_ID, version @ 1..=FORMAT_VERSION, _) => Ok(version),
        (APPLICATION_ID, version @ 1.., _) => Err(too_new(&path.display().to_string(), version)),
        (0, 0, 0_i64) if !is_one_byte => Ok(0),
        _ => Err(not_a_store().within(path.display())),
    }
}

fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    // Changing the journal mode does not call the busy handler.
    let mut steps = 0;
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && wait_a_step(steps) => {
                steps += 1
            }
            result => return result,
        }
    }
}

fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(explain)?;
    // Another process may have got there first.
    let version = format_of(&transaction, path)?;
    for migration in &MIGRATIONS[version as usize..] {
        transaction.execute_batch(migration).map_err(explain)?;
    }
    let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}");
    transaction.execute_batch(&header).and_then(|()| transaction.commit()).map_err(explain)
}
