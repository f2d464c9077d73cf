//! The local models are the real ones, downloaded on first use. Providers and the hub are played by a local server.

mod hub;
mod local;
mod reader;
mod remote_embedder;
mod remote_llm;
mod server;
