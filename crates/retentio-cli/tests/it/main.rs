//! The real binary, used as a person would.

mod basics;
mod cluster;
mod export;
mod hooks;
mod import;
mod learning;
mod limits;
mod projects;
mod setup;
mod shell;
mod stores;
