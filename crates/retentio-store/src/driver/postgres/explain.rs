//! PostgreSQL's errors as ours, each with its remedy. The server's `DETAIL` is left out, since it quotes rows.

use std::error::Error as _;
use std::fmt::Display;
use std::io;
use std::time::Duration;

use retentio_core::{Code, Error};
use tokio_postgres::error::{Severity, SqlState};

use crate::driver::damaged;

pub(super) fn explain(error: &tokio_postgres::Error) -> Error {
    let Some(refusal) = error.as_db_error() else {
        let cause = causes(error);
        // A handshake also fails when the server goes down in the middle of it.
        let network = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        if cause.contains("TLS") && network.is_none_or(|network| network.kind() == io::ErrorKind::InvalidData) {
            return misconfigured(cause, "check sslmode and sslrootcert against the server's certificate");
        }
        if cause.contains("password missing") {
            return misconfigured(cause, "give the password in the address, or in PGPASSWORD");
        }
        return unavailable(cause, "check that it is running and can be reached, and try again");
    };
    let (state, cause) = (refusal.code(), refusal.message());
    match (state.code().get(..2).unwrap_or_default(), state) {
        ("28", _) => misconfigured(cause, "check the user and the password, and the server's pg_hba.conf"),
        ("3D", _) => misconfigured(cause, "create it with CREATE DATABASE, or name another"),
        (_, &SqlState::INSUFFICIENT_PRIVILEGE) => misconfigured(
            cause,
            "as the schema's owner, run GRANT USAGE ON SCHEMA <schema> TO <user>; \
             GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA <schema> TO <user>",
        ),
        (_, &SqlState::READ_ONLY_SQL_TRANSACTION) => unavailable(cause, "connect to the primary, and try again"),
        (_, &SqlState::TOO_MANY_CONNECTIONS) => unavailable(cause, "lower pool_size in the address, or use PgBouncer"),
        (_, &SqlState::DATA_CORRUPTED | &SqlState::INDEX_CORRUPTED) => damaged(cause),
        ("53" | "58", _) => unavailable(cause, "check the server's disk and memory, and try again"),
        ("08" | "25" | "40" | "55" | "57", _) => unavailable(cause, "try again"),
        _ => Error::new(Code::Internal, format!("PostgreSQL refused a statement: {cause}")),
    }
}

/// Whether the connection is gone, as opposed to a statement being refused on it.
pub(super) fn is_disconnection(error: &tokio_postgres::Error) -> bool {
    error.as_db_error().is_none_or(|refusal| {
        // `severity` is in the server's language.
        matches!(refusal.parsed_severity(), Some(Severity::Fatal | Severity::Panic))
            || refusal.code().code().starts_with("08")
            || refusal.code().code().starts_with("57P")
    })
}

pub(super) fn causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"))
}

pub(super) fn unavailable(cause: impl Display, remedy: &str) -> Error {
    Error::new(Code::StoreUnavailable, format!("PostgreSQL is unavailable ({cause}); {remedy}"))
        .retry_after(Duration::from_secs(1))
}

pub(super) fn misconfigured(cause: impl Display, remedy: impl Display) -> Error {
    Error::new(Code::InvalidConfig, format!("PostgreSQL cannot be used ({cause}); {remedy}"))
}
