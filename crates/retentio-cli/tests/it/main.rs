//! The real binary, used as a person would.

mod basics;
mod import;
mod learning;
mod shell;
