//! The real binary, used as a person would.

mod basics;
mod cluster;
mod import;
mod learning;
mod shell;
mod stores;
