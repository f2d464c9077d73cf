//! The operations that change nothing.

pub(crate) mod context;
pub(crate) mod entities;
pub(crate) mod episodes;
pub(crate) mod facts;
pub(crate) mod ledgers;
pub(crate) mod person;
pub(crate) mod phrase;
pub(crate) mod profile;
pub(crate) mod progress;
pub(crate) mod recall;
pub(crate) mod records;
pub(crate) mod wishes;
