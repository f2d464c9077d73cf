//! Views over facts that are worked out when they are read: what is open, and totals.

pub(crate) mod across;
mod kinds;
pub(crate) mod open;
pub(crate) mod totals;
