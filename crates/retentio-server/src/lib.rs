//! Retentio as a service. A request passes the gate in `access/`; a transport then decodes it, calls the engine and
//! encodes the reply.

#![forbid(unsafe_code)]

mod access;
mod chat;
mod grpc;
mod http;
mod inspector;
mod mcp;
mod mem0;
mod observe;
mod probes;
mod server;
mod wire;

pub use mcp::{Mcp, McpScope};
pub use server::Server;
