//! A borrowed connection. It leaves nothing on the server between transactions (no named statements, no `SET`, no
//! session locks), so PgBouncer may hand each transaction to another server connection.

use std::pin::pin;

use bytes::BytesMut;
use futures_util::future::{join3, try_join};
use futures_util::{StreamExt, TryStreamExt, stream};
use retentio_core::{Code, Error, Result, Time};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use super::Postgres;
use super::explain::{causes, explain, is_disconnection, unavailable};
use super::pool::{Link, Permit};
use super::runtime::block_on;
use crate::driver::{Access, Cell, Connection, Param, Row, without_nul};

/// The limits keep a node that has frozen from holding an entity's lock for ever.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '30s'; \
                     SET LOCAL idle_in_transaction_session_timeout = '60s'";
/// A server or a role may be set to report a commit before it is on disk. Any stronger setting is left as it is.
const DURABLY: &str =
    "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'";
const CLOCK: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
/// How many statements are sent ahead of their replies.
const PIPELINE: usize = 256;

type Reply<T> = Result<T, tokio_postgres::Error>;
type Fault = Box<dyn std::error::Error + Sync + Send>;

pub(super) struct Session<'a> {
    store: &'a Postgres,
    /// Taken from the pool at the first statement.
    link: Option<Link>,
    /// Sent with the first statement, which saves a round trip.
    begin: Option<String>,
    /// For reads, which have no transaction to share: how each statement's own begins.
    begin_each: Option<String>,
    in_transaction: bool,
    /// What ended the transaction. A `COMMIT` after it would roll back, and report no error.
    failure: Option<Error>,
    /// The clock, if it came with the last reply.
    time: Option<Time>,
    _permit: Permit<'a>,
}

impl<'a> Session<'a> {
    pub fn new(store: &'a Postgres, access: Access) -> Result<Self> {
        let in_schema = format!("SET LOCAL search_path = \"{}\"", store.schema);
        let begin = match access {
            Access::Read => None,
            Access::Write => Some(format!("{BEGIN}; {in_schema}; {DURABLY}")),
            Access::Rewritable => Some(format!("{BEGIN}; {in_schema}; SET LOCAL synchronous_commit = off")),
        };
        let begin_each = begin.is_none().then(|| format!("BEGIN ISOLATION LEVEL READ COMMITTED; {in_schema}"));
        let _permit = block_on(store.pool.permit())?;
        Ok(Self { store, link: None, begin, begin_each, in_transaction: false, failure: None, time: None, _permit })
    }

    /// Runs statements that have no parameters, as they are written.
    pub fn script(&mut self, sql: &str) -> Result<()> {
        self.attempt(async |client| client.batch_execute(sql).await)
    }

    /// Runs a statement that may name our tables. The schema is set for a transaction at a time, so a read gets one of
    /// its own, whose beginning and end travel in the same round trip.
    fn run<T>(&mut self, mut work: impl AsyncFnMut(&Client) -> Reply<T>) -> Result<T> {
        let Some(begin) = self.begin_each.clone() else { return self.attempt(work) };
        self.attempt(async |client| {
            let (begun, value, ended) =
                join3(client.batch_execute(&begin), work(client), client.batch_execute("COMMIT")).await;
            begun.and(value).and_then(|value| ended.map(|()| value))
        })
    }

    fn attempt<T>(&mut self, work: impl AsyncFnMut(&Client) -> Reply<T>) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        self.time = None;
        let result = block_on(self.send(work));
        if self.in_transaction {
            self.failure = result.as_ref().err().cloned();
        }
        result
    }

    async fn send<T>(&mut self, mut work: impl AsyncFnMut(&Client) -> Reply<T>) -> Result<T> {
        let (pool, begin) = (&self.store.pool, self.begin.take());
        // A pooled connection may have died unnoticed. Nothing has been done on it yet, so another can take its place.
        let mut may_be_stale = self.link.is_none();
        self.in_transaction |= begin.is_some();
        loop {
            let link = match self.link.take().or_else(|| may_be_stale.then(|| pool.take_idle()).flatten()) {
                Some(link) => link,
                None => {
                    may_be_stale = false;
                    pool.open().await?
                }
            };
            let begun =
                async { if let Some(begin) = &begin { link.client.batch_execute(begin).await } else { Ok(()) } };
            match pool.watch(try_join(begun, work(&link.client))).await? {
                Err(error) if is_disconnection(&error) => {
                    pool.clear();
                    if !std::mem::take(&mut may_be_stale) {
                        return Err(explain(&error));
                    }
                }
                // After a failover, the old primary's connections still work, but only for reading.
                Err(error) if error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => {
                    pool.clear();
                    return Err(explain(&error));
                }
                reply => {
                    self.link = Some(link);
                    return reply.map(|((), value)| value).map_err(|error| explain(&error));
                }
            }
        }
    }
}

impl Connection for Session<'_> {
    fn for_each(&mut self, sql: &str, params: &[Param<'_>], visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let params = typed(params);
        let mut visited = false;
        self.run(async |client| {
            // Starting again on another connection would visit rows twice.
            if visited {
                return Ok(Err(unavailable("the connection was lost", "try again")));
            }
            let mut rows = pin!(client.query_typed_raw(sql, params.iter().cloned()).await?);
            while let Some(row) = rows.try_next().await? {
                visited = true;
                if let Err(error) = decode(&row).and_then(&mut *visit) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }

    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let params = typed(params);
        self.run(async |client| client.execute_typed(sql, &params).await)
    }

    fn execute_each(&mut self, sql: &str, rows: &[Vec<Param<'_>>]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.run(async |client| {
            let sent =
                stream::iter(rows).map(|row| async move { client.execute_typed(sql, &typed(row)).await.map(drop) });
            sent.buffered(PIPELINE).try_collect().await
        })
    }

    fn query_for_update(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row<'static>>> {
        let (sql, params) = (format!("{sql} FOR UPDATE"), typed(params));
        // Whoever takes a lock asks for the time next.
        let (rows, clock) =
            self.run(async |client| try_join(client.query_typed(&sql, &params), client.query_typed(CLOCK, &[])).await)?;
        self.time = clock.first().map(|row| decode(row)?.time(0)).transpose()?;
        rows.iter().map(|row| decode(row).map(Row::into_owned)).collect()
    }

    fn now(&mut self) -> Result<Time> {
        match self.time.take() {
            Some(time) => Ok(time),
            None => self.query(CLOCK, &[])?.pop().unwrap_or(Row(Vec::new())).time(0),
        }
    }

    fn commit(&mut self) -> Result<()> {
        if self.in_transaction {
            self.script("COMMIT")?;
            self.in_transaction = false;
        }
        Ok(())
    }

    fn pgvector_schema(&self) -> Option<&str> {
        Some(&self.store.pgvector_schema)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let (pool, Some(link)) = (&self.store.pool, self.link.take()) else { return };
        let roll_back = || block_on(pool.watch(link.client.batch_execute("ROLLBACK")));
        if !self.in_transaction || matches!(roll_back(), Ok(Ok(()))) {
            pool.put_back(link);
        }
    }
}

fn typed<'p>(params: &'p [Param<'_>]) -> Vec<(&'p (dyn ToSql + Sync), Type)> {
    let type_of = |param: &Param<'_>| match param {
        Param::Int(_) => Type::INT8,
        Param::Text(_) => Type::TEXT,
        Param::Blob(_) => Type::BYTEA,
    };
    params.iter().map(|param| (param as &(dyn ToSql + Sync), type_of(param))).collect()
}

fn decode(row: &tokio_postgres::Row) -> Result<Row<'_>> {
    let cells: Reply<_> = (0..row.len()).map(|column| row.try_get(column)).collect();
    cells.map(Row).map_err(|error| Error::new(Code::Internal, causes(&error)))
}

impl ToSql for Param<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self {
            Self::Int(value) => value.to_sql(kind, out),
            Self::Text(value) => value.map(without_nul).to_sql(kind, out),
            Self::Blob(value) => value.to_sql(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Cell<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Fault> {
        Ok(match *kind {
            Type::INT8 => Self::Int(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Int(i32::from_sql(kind, raw)?.into()),
            Type::BOOL => Self::Int(bool::from_sql(kind, raw)?.into()),
            Type::TEXT | Type::NAME => Self::Text(String::from_sql(kind, raw)?),
            Type::BYTEA => Self::Blob(raw.into()),
            _ => return Err(format!("SQLite has no {kind}; cast it to BIGINT or TEXT").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
