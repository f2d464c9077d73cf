//! What an operator does with a tenant or the whole store.

pub mod doctor;
pub(crate) mod export;
pub(crate) mod jobs;
pub(crate) mod keys;
pub(crate) mod status;
pub(crate) mod upgrade;
