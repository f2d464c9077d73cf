//! Retentio as a service. A request passes the gate in `access/`; a transport then decodes it, calls the engine and
//! encodes the reply.

#![forbid(unsafe_code)]

mod access;
mod chat;
mod http;
mod inspector;
mod observe;
mod server;

pub use access::{Bound, Caller, Need};
pub use server::Server;
