//! Retentio's storage on SQLite and PostgreSQL.
