//! The little that a database must offer: statements with `$n` parameters, three column types, and transactions.

pub(crate) mod postgres;
pub(crate) mod sqlite;

use std::borrow::Cow;
use std::path::Path;

// PostgreSQL refuses NUL in text, so both drivers replace it in every parameter.
pub(crate) use retentio_core::json::without_nul;
use retentio_core::{Code, Error, Result, Scope, Tenant, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Clock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// No transaction.
    Read,
    /// A transaction that is on disk when it has committed.
    Write,
    /// A transaction that a power cut may undo, whole, since its work would be done again.
    Rewritable,
}

pub(crate) trait Driver: Send + Sync {
    fn address(&self) -> String;

    fn is_read_only(&self) -> bool {
        false
    }

    /// For a write, the transaction has begun. Dropping the connection rolls it back.
    fn connect(&self, access: Access) -> Result<Box<dyn Connection + '_>>;

    /// Moves the log into the files, beside other writers.
    fn copy_log(&self) -> Result<()> {
        Ok(())
    }

    /// Rids the files of all that was deleted. See [`Connection::can_scrub`].
    fn scrub(&self, _patience: std::time::Duration) -> Result<()> {
        Ok(())
    }

    /// Reads the files whole, and fails if they are damaged. Returns whether they are ours to read.
    fn check_files(&self) -> Result<bool> {
        Ok(false)
    }

    /// Writes a consistent copy to a new file, and returns its size.
    fn back_up(&self, _to: &Path) -> Result<u64> {
        let detail = "back PostgreSQL up with pg_dump or pg_basebackup, or copy it to a file with `retentio migrate`";
        Err(Error::new(Code::Unsupported, detail))
    }

    /// Spreads the entities over `shards` shards, and returns how many there are.
    fn distribute(&self, _shards: u32) -> Result<u64> {
        let detail = "only a store on PostgreSQL with Citus can be distributed; move it there with `retentio migrate`";
        Err(Error::new(Code::Unsupported, detail))
    }
}

pub(crate) trait Connection {
    /// Calls `visit` on each row as it arrives.
    fn for_each(&mut self, sql: &str, params: &[Param<'_>], visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()>;

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row<'static>>> {
        let mut rows = Vec::new();
        self.for_each(sql, params, &mut |row| {
            rows.push(row.into_owned());
            Ok(())
        })?;
        Ok(rows)
    }

    /// Returns the number of rows changed.
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64>;

    /// Runs one statement for each list of parameters.
    fn execute_each(&mut self, sql: &str, rows: &[Vec<Param<'_>>]) -> Result<()> {
        rows.iter().try_for_each(|params| self.execute(sql, params).map(drop))
    }

    /// Like `query`, and holds the rows against other writers until the transaction ends.
    fn query_for_update(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row<'static>>>;

    /// The database's clock.
    fn now(&mut self) -> Result<Time>;

    fn commit(&mut self) -> Result<()>;

    /// Whether the files are ours to scrub. A server's are its operator's.
    fn can_scrub(&self) -> bool {
        false
    }

    /// Where pgvector's types are, in a database that has them.
    fn pgvector_schema(&self) -> Option<&str> {
        None
    }
}

/// A connection, with a method for each statement in `tables/`.
pub struct Db<'a> {
    pub(crate) sql: Box<dyn Connection + 'a>,
    clock: &'a Clock,
}

impl<'a> Db<'a> {
    pub(crate) fn new(sql: Box<dyn Connection + 'a>, clock: &'a Clock) -> Self {
        Self { sql, clock }
    }

    /// The database's clock, on which all nodes agree.
    pub fn now(&mut self) -> Result<Time> {
        Ok(self.clock.shift(self.sql.now()?))
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        self.sql.commit()
    }

    pub(crate) fn all<T>(
        &mut self,
        sql: &str,
        params: &[Param<'_>],
        decode: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.sql.query(sql, params)?.into_iter().map(|row| decode(&row)).collect()
    }

    pub(crate) fn first<T>(
        &mut self,
        sql: &str,
        params: &[Param<'_>],
        decode: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.sql.query(sql, params)?.first().map(decode).transpose()
    }

    /// The value of a `COUNT`.
    pub(crate) fn count(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        Ok(self.first(sql, params, |row| row.int(0))?.unwrap_or(0) as u64)
    }
}

/// A parameter. A null keeps its type, since PostgreSQL needs it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Param<'a> {
    Int(Option<i64>),
    Text(Option<&'a str>),
    Blob(Option<&'a [u8]>),
}

/// A list of parameters, from values of any type that can be one.
macro_rules! params {
    ($($value:expr),* $(,)?) => { [$($crate::driver::Param::from($value)),*] };
}
pub(crate) use params;

macro_rules! param_from {
    ($($source:ty => |$value:ident| $param:expr;)*) => {
        $(impl<'a> From<$source> for Param<'a> {
            fn from($value: $source) -> Self {
                $param
            }
        })*
    };
}

param_from! {
    i64 => |value| Self::Int(Some(value));
    Option<i64> => |value| Self::Int(value);
    usize => |value| Self::Int(Some(i64::try_from(value).unwrap_or(i64::MAX)));
    bool => |value| Self::Int(Some(value.into()));
    Time => |value| Self::Int(Some(value.micros()));
    Option<Time> => |value| Self::Int(value.map(Time::micros));
    &'a str => |value| Self::Text(Some(value));
    &'a String => |value| Self::Text(Some(value));
    Option<&'a str> => |value| Self::Text(value);
    &'a [u8] => |value| Self::Blob(Some(value));
    &'a [u8; 16] => |value| Self::Blob(Some(value));
    &'a Scope => |value| Self::Blob(Some(value.key()));
    &'a Tenant => |value| Self::Text(Some(value.as_str()));
}

/// `$first, $first+1, ...`, for an `IN` list.
pub(crate) fn placeholders(first: usize, count: usize) -> String {
    (first..first + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    Text(String),
    /// Borrowed from the driver while its row is visited, since a digest is large.
    Blob(Cow<'a, [u8]>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row<'a>(pub Vec<Cell<'a>>);

impl Row<'_> {
    pub fn into_owned(self) -> Row<'static> {
        let owned = |cell| match cell {
            Cell::Null => Cell::Null,
            Cell::Int(value) => Cell::Int(value),
            Cell::Text(value) => Cell::Text(value),
            Cell::Blob(value) => Cell::Blob(Cow::Owned(Cow::into_owned(value))),
        };
        Row(self.0.into_iter().map(owned).collect())
    }

    pub fn int(&self, column: usize) -> Result<i64> {
        match self.0.get(column) {
            Some(Cell::Int(value)) => Ok(*value),
            _ => Err(damaged("a column is not a number")),
        }
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        match self.0.get(column) {
            Some(Cell::Text(value)) => Ok(value),
            _ => Err(damaged("a column is not text")),
        }
    }

    pub fn blob(&self, column: usize) -> Result<&[u8]> {
        match self.0.get(column) {
            Some(Cell::Blob(value)) => Ok(value),
            _ => Err(damaged("a column is not bytes")),
        }
    }

    pub fn time(&self, column: usize) -> Result<Time> {
        self.int(column).map(Time::from_micros)
    }

    pub fn json<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        serde_json::from_str(self.text(column)?)
            .map_err(|error| damaged(format_args!("{:?} error in a row's JSON", error.classify())))
    }

    /// The scope whose tenant is in `column`, and whose entity is in the next.
    pub fn scope(&self, column: usize) -> Result<Scope> {
        Tenant::new(self.text(column)?)?.entity(self.text(column + 1)?)
    }

    /// Reads a column that may be null.
    pub fn optional<'r, T>(&'r self, column: usize, read: impl Fn(&'r Self, usize) -> Result<T>) -> Result<Option<T>> {
        if self.0.get(column) == Some(&Cell::Null) { Ok(None) } else { read(self, column).map(Some) }
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::new(Code::Internal, format!("cannot encode a row: {error}")))
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::StoreIncompatible, format!("the store is damaged ({cause}); restore it from a backup"))
}

pub(crate) fn too_new(address: &str, version: i64) -> Error {
    let known = crate::FORMAT_VERSION;
    let detail = format!("{address} has format {version}, and this program reads up to {known}; upgrade Retentio");
    Error::new(Code::StoreIncompatible, detail)
}
