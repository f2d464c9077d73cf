//! The server on a real port and a real store, driven by an HTTP client.

mod access;
mod harness;
mod keys;
mod limits;
mod metrics;
mod requests;
mod safe;
mod transfer;
mod walk;
