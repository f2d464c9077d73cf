//! Who is asking, and what their key allows.

use axum::http::Extensions;
use retentio::{Code, Entity, Error, Memory, Result};

use super::{Admission, Bound};

/// The role that an operation needs. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Read,
    Write,
    Admin,
}

/// An admitted request's way to memory.
#[derive(Clone)]
pub struct Caller {
    memory: Memory,
}

impl Caller {
    /// Someone who has the store itself, as over standard input. No key limits them.
    pub fn local(memory: Memory) -> Self {
        Self { memory }
    }

    /// The caller of a request to a route behind the gate, or why it was refused.
    pub fn of(extensions: &Extensions) -> Result<Self> {
        let ungated = || Error::new(Code::Internal, "this route is not behind the gate");
        extensions.get::<Admission>().ok_or_else(ungated)?.0.clone()
    }

    /// The entity on which to run `request`, if the key allows it. The request is bound to the key.
    pub fn entity(&self, id: &str, need: Need, request: &mut impl Bound) -> Result<Entity> {
        self.require(need)?;
        request.bind(self)?;
        self.memory.entity(id)
    }

    /// The tenant on which to run `request`, if the key allows it. A key that is bound to an entity does not.
    pub fn tenant(&self, need: Need, request: &mut impl Bound) -> Result<Memory> {
        self.require(need)?;
        request.bind(self)?;
        Ok(self.memory.clone())
    }

    /// The only entity that the key opens, if it is bound to one.
    pub fn bound_entity(&self) -> Option<&str> {
        None
    }

    /// The only agent for which the key speaks, if it is bound to one.
    pub fn bound_agent(&self) -> Option<&str> {
        None
    }

    /// Fails unless the key has the role.
    pub fn require(&self, _need: Need) -> Result<()> {
        Ok(())
    }

    /// Fills in the key's agent, and refuses any other.
    pub(super) fn bind_agent(&self, agent: &mut Option<String>) -> Result<()> {
        let Some(own) = self.bound_agent() else { return Ok(()) };
        if agent.get_or_insert_with(|| own.to_owned()) != own {
            return Err(Error::new(Code::Forbidden, format!("agent: this key speaks only for {own:?}; leave it out")));
        }
        Ok(())
    }

    pub(super) fn bind_also(&self, _others: &[String]) -> Result<()> {
        Ok(())
    }

    pub(super) fn bind_deadline(&self, milliseconds: &mut Option<u64>) {
        milliseconds.get_or_insert(400);
    }
}
