//! Making a database ready. Nodes that start together take turns under an advisory lock, and a node that finds the
//! store ready needs no privilege beyond reading and writing rows.

use retentio_core::{Code, Error, Result};

use super::Postgres;
use super::explain::misconfigured;
use super::session::Session;
use crate::driver::{Access, Connection, Row, damaged, params, too_new};
use crate::{FORMAT_VERSION, schema};

const MIGRATIONS: [&str; FORMAT_VERSION as usize] = [
    include_str!("../../../migrations/postgres/0001_initial.sql"),
    include_str!("../../../migrations/postgres/0002_reader.sql"),
];
/// Its one row holds the format version, and marks the schema as a store.
const MARKER: &str = "retentio_format";
/// The first with iterative index scans.
const OLDEST_PGVECTOR: [u32; 2] = [0, 8];

/// Brings the store to the current format, and returns the schema of pgvector.
pub(super) fn migrate(store: &Postgres) -> Result<String> {
    let version = format_of(store, &mut Session::new(store, Access::Read)?)?;
    let pgvector_schema = pgvector_schema(store)?;
    if version == FORMAT_VERSION {
        return Ok(pgvector_schema);
    }
    let (schema, mut session) = (&store.schema, exclusive(store, &store.schema)?);
    // Another node may have got there first.
    let version = format_of(store, &mut session)?;
    if version == FORMAT_VERSION {
        return Ok(pgvector_schema);
    }
    let sql = "SELECT quote_ident(current_user), quote_ident(current_database()), current_setting('server_encoding'),
               EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)";
    let server = only(session.query(sql, &params![schema])?)?;
    let (user, database, encoding) = (server.text(0)?, server.text(1)?, server.text(2)?);
    if !matches!(encoding, "UTF8" | "SQL_ASCII") {
        let remedy = "use one made by CREATE DATABASE ... ENCODING 'UTF8' TEMPLATE template0";
        return Err(misconfigured(format_args!("the database's encoding is {encoding}"), remedy));
    }
    if server.int(3)? == 0 {
        let grant = format!("GRANT CREATE ON DATABASE {database} TO {user}");
        session
            .script(&format!("CREATE SCHEMA \"{schema}\""))
            .map_err(|error| if_refused(error, "create a schema", &grant))?;
    }
    let mut script = format!("SET LOCAL search_path = \"{schema}\", {pgvector_schema};");
    if version == 0 {
        // A database that publishes all its tables refuses to update one that has no key.
        script += &format!("CREATE TABLE \"{schema}\".{MARKER} (version bigint PRIMARY KEY);");
        script += &format!("INSERT INTO {MARKER} VALUES (0);");
    }
    script.extend(MIGRATIONS[version as usize..].iter().copied());
    script += &format!("UPDATE {MARKER} SET version = {FORMAT_VERSION}");
    let grant = format!("GRANT USAGE, CREATE ON SCHEMA \"{schema}\" TO {user}");
    session.script(&script).map_err(|error| if_refused(error, "create the tables", &grant))?;
    session.commit().map(|()| pgvector_schema)
}

/// A transaction that no other with the same `name` runs beside.
pub(super) fn exclusive<'a>(store: &'a Postgres, name: &str) -> Result<Session<'a>> {
    let mut session = Session::new(store, Access::Write)?;
    session.script("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0")?;
    session.execute("SELECT pg_advisory_xact_lock(hashtext('retentio'), hashtext($1))", &params![name])?;
    Ok(session)
}

/// The format version; 0 if there is no store yet.
fn format_of(store: &Postgres, session: &mut Session<'_>) -> Result<i64> {
    let schema = &store.schema;
    let sql = "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = $1";
    let rows = session.query(sql, &params![schema])?;
    let names = rows.iter().map(|row| row.text(0)).collect::<Result<Vec<_>>>()?;
    if !names.contains(&MARKER) {
        let Some(taken) = schema::tables().find(|table| names.contains(table)) else { return Ok(0) };
        let detail = format!(
            "the schema {schema} has a table named {taken} that is not Retentio's, and was left as it is; \
             name another schema with ?schema= in the address"
        );
        return Err(Error::new(Code::StoreIncompatible, detail));
    }
    match only(session.query(&format!("SELECT version FROM \"{schema}\".{MARKER}"), &[])?)?.int(0)? {
        version @ 1..=FORMAT_VERSION => Ok(version),
        version @ 1.. => Err(too_new("the store", version)),
        _ => Err(damaged("its format version is not one")),
    }
}

/// Creates the extension if it is missing and we may.
fn pgvector_schema(store: &Postgres) -> Result<String> {
    let sql = "SELECT extnamespace::regnamespace::text, extversion FROM pg_extension WHERE extname = 'vector'";
    let find = || Session::new(store, Access::Read)?.query(sql, &[]);
    let mut found = find()?;
    if found.is_empty() {
        let mut session = exclusive(store, "CREATE EXTENSION")?;
        if session.query("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'", &[])?.is_empty() {
            let remedy = "install it there (on Debian: apt install postgresql-<version>-pgvector), \
                          then run CREATE EXTENSION vector in this database";
            return Err(misconfigured("the server does not have pgvector", remedy));
        }
        // Not in the store's own schema: dropping one store must not take the extension from the others.
        let create = "CREATE EXTENSION IF NOT EXISTS vector SCHEMA public";
        session.script(create).map_err(|error| if_refused(error, "add pgvector", "CREATE EXTENSION vector"))?;
        session.commit()?;
        found = find()?;
    }
    let extension = only(found)?;
    let version = extension.text(1)?;
    if version.split('.').map(|part| part.parse().unwrap_or(0)).lt(OLDEST_PGVECTOR) {
        let remedy = "install 0.8 or later, then run ALTER EXTENSION vector UPDATE";
        return Err(misconfigured(format_args!("its pgvector is {version}"), remedy));
    }
    Ok(extension.text(0)?.to_owned())
}

fn if_refused(error: Error, attempt: &str, statement: &str) -> Error {
    if error.code != Code::InvalidConfig {
        return error;
    }
    let remedy = format_args!("have an administrator run this in the database: {statement}");
    misconfigured(format_args!("this user may not {attempt}"), remedy)
}

fn only(mut rows: Vec<Row<'static>>) -> Result<Row<'static>> {
    rows.pop().ok_or_else(|| damaged("a row is missing"))
}
