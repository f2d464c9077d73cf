//! The gate. It turns a request's key into a [`Caller`], whose handle the engine holds to that key, and gives the request
//! its tenant's share of the node.

mod body;
mod caller;
mod gate;
mod keyless;
mod keyring;
mod queue;
mod rate;
mod shares;

pub(crate) use body::too_many_values;
pub(crate) use caller::Caller;
pub(crate) use gate::{Gate, admit};
pub(crate) use keyless::is_from_another_site;
pub(crate) use queue::Slot;
