//! How well each episode answers a query.

pub(crate) mod features;
pub(crate) mod lexical;
pub(crate) mod relevance;
pub(crate) mod second_hop;
pub(crate) mod semantic;
pub(crate) mod shortlist;
