//! A request that the gate has admitted.

use std::sync::Arc;

use axum::http::Extensions;
use parking_lot::Mutex;
use retentio::blocking::Memory;
use retentio::operations::Load;
use retentio::{Code, Error, Result};

use super::queue::{Lanes, Slot};
use super::shares::Share;
use crate::wire::off_thread;

/// The gate's verdict. A refusal travels on too, so that each transport can report it in its own form.
#[derive(Clone)]
pub(super) struct Admission(pub Result<Caller>);

#[derive(Clone)]
pub(crate) struct Caller {
    /// It is held to the request's key.
    pub memory: Memory,
    /// It lasts while any clone is at work, even if the client has gone. Over standard input there is none.
    pub(super) ticket: Option<Arc<Ticket>>,
}

/// What one request holds of the node.
pub(super) struct Ticket {
    pub _place: Share,
    /// The bytes of its body: in memory, and in a temporary file.
    pub buffered: Mutex<Share>,
    pub spooled: Mutex<Share>,
    pub lanes: Arc<Lanes>,
}

impl Caller {
    /// Someone who has the store itself, as over standard input.
    pub fn local(memory: Memory) -> Self {
        Self { memory, ticket: None }
    }

    /// The caller of a request to a route behind the gate, or why it was refused.
    pub fn of(extensions: &Extensions) -> Result<Self> {
        let ungated = || Error::new(Code::Internal, "this route is not behind the gate");
        extensions.get::<Admission>().ok_or_else(ungated)?.0.clone()
    }

    /// The only entity that the key opens, if it is bound to one.
    pub fn bound_entity(&self) -> Option<&str> {
        self.memory.key()?.entity.as_deref()
    }

    /// The only agent for which the key speaks, if it is bound to one.
    pub fn bound_agent(&self) -> Option<&str> {
        self.memory.key()?.agent.as_deref()
    }

    /// Waits in the queue for work of this load, and does it on a thread that may block.
    pub async fn run<T: Send + 'static>(
        &self,
        load: Load,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (slot, caller) = (self.slot_for(load).await, self.clone());
        off_thread(move || {
            let _slot = slot;
            work(&caller)
        })
        .await
    }

    pub async fn slot_for(&self, load: Load) -> Slot {
        let Some(ticket) = &self.ticket else { return Slot::default() };
        ticket.lanes.slot_for(load).await
    }

    pub async fn slot_for_transfer(&self) -> Slot {
        let Some(ticket) = &self.ticket else { return Slot::default() };
        ticket.lanes.slot_for_transfer().await
    }
}
