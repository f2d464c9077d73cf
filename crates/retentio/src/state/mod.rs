//! What a process holds: the store, the models, the cache, and the signals between its threads.

mod activity;
pub(crate) mod cache;
mod embedded;
mod engine;
pub(crate) mod fact_terms;
pub(crate) mod models;
pub(crate) mod observe;
mod sheet;
mod tombstones;
mod view;

pub(crate) use activity::Signal;
pub(crate) use embedded::{embedded_text, passage_hashes};
pub(crate) use engine::Engine;
pub use engine::Parts;
pub(crate) use sheet::Sheet;
pub(crate) use tombstones::{Mark, Tombstones};
pub(crate) use view::{Caller, Rights, View};
