//! The real binary, used as a person would.

mod basics;
mod cluster;
mod export;
mod import;
mod learning;
mod limits;
mod shell;
mod stores;
