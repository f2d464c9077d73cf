//! Who is asking, and what their key allows.

use std::sync::Arc;

use axum::http::Extensions;
use retentio::{ApiKey, Code, Entity, Error, Memory, Result, Trust};
use tokio::sync::OwnedSemaphorePermit;

use super::{Admission, Bound, Need};

/// An admitted request's way to memory.
#[derive(Clone)]
pub struct Caller {
    /// The key's tenant.
    pub(super) memory: Memory,
    /// With none, everything is allowed.
    pub(super) key: Option<Arc<ApiKey>>,
    /// Its place among the requests in hand, which lasts while any clone is at work, even if the client has gone.
    pub(super) _place: Option<Arc<OwnedSemaphorePermit>>,
}

fn forbidden(detail: impl Into<String>) -> Error {
    Error::new(Code::Forbidden, detail)
}

impl Caller {
    /// Someone who has the store itself, as over standard input. No key limits them.
    pub fn local(memory: Memory) -> Self {
        Self { memory, key: None, _place: None }
    }

    /// The caller of a request to a route behind the gate, or why it was refused.
    pub fn of(extensions: &Extensions) -> Result<Self> {
        let ungated = || Error::new(Code::Internal, "this route is not behind the gate");
        extensions.get::<Admission>().ok_or_else(ungated)?.0.clone()
    }

    /// The entity on which to run `request`, if the key allows it. The request is bound to the key.
    pub fn entity(&self, id: &str, need: Need, request: &mut impl Bound) -> Result<Entity> {
        self.require_on(Some(id), need)?;
        request.bind(self)?;
        self.memory.entity(id)
    }

    /// The tenant on which to run `request`, if the key allows it. A key that is bound to an entity does not.
    pub fn tenant(&self, need: Need, request: &mut impl Bound) -> Result<Memory> {
        self.require_on(None, need)?;
        request.bind(self)?;
        Ok(self.memory.clone())
    }

    /// The tenant, for an import or an export of one entity or of all. Both reach every agent's private memory.
    pub(crate) fn in_bulk(&self, entity: Option<&str>, need: Need) -> Result<Memory> {
        self.require_on(entity, need)?;
        self.refuse_bound_agent()?;
        Ok(self.memory.clone())
    }

    /// The only entity that the key opens, if it is bound to one.
    pub fn bound_entity(&self) -> Option<&str> {
        self.key.as_ref()?.entity.as_deref()
    }

    /// The only agent for which the key speaks, if it is bound to one.
    pub fn bound_agent(&self) -> Option<&str> {
        self.key.as_ref()?.agent.as_deref()
    }

    /// Fails unless the key has the role.
    pub fn require(&self, need: Need) -> Result<()> {
        let Some(key) = self.key.as_ref().filter(|key| key.role < need) else { return Ok(()) };
        Err(forbidden(format!(
            "this needs a key with the role `{}`, and this one has `{}`",
            need.as_str(),
            key.role.as_str()
        )))
    }

    /// Fails unless the key has the role on an entity, or with none, on the whole tenant.
    pub(crate) fn require_on(&self, entity: Option<&str>, need: Need) -> Result<()> {
        self.require(need)?;
        let (Some(key), Some(own)) = (&self.key, self.bound_entity()) else { return Ok(()) };
        let is_shared = |entity: &str| need == Need::Read && key.also.iter().any(|other| other == entity);
        if entity.is_some_and(|entity| entity == own || is_shared(entity)) {
            return Ok(());
        }
        Err(forbidden(format!("this key is bound to the entity {own:?}; use a key that is not")))
    }

    /// Fills in the key's agent, and refuses any other.
    pub(crate) fn bind_agent(&self, agent: &mut Option<String>) -> Result<()> {
        let Some(own) = self.bound_agent() else { return Ok(()) };
        if agent.get_or_insert_with(|| own.to_owned()) != own {
            return Err(forbidden(format!("agent: this key speaks only for {own:?}; leave it out")));
        }
        Ok(())
    }

    /// An agent's key cannot pin a fact, nor undo one that the application pinned.
    pub(super) fn bind_trust(&self, trust: &mut Option<Trust>) -> Result<()> {
        if self.bound_agent().is_some() && *trust.get_or_insert(Trust::Agent) > Trust::Agent {
            return Err(forbidden("trust: a key that is bound to an agent has an agent's trust; leave it out"));
        }
        Ok(())
    }

    pub(super) fn refuse_bound_agent(&self) -> Result<()> {
        let Some(own) = self.bound_agent() else { return Ok(()) };
        Err(forbidden(format!("this reaches past one agent, and this key is bound to {own:?}; use a key that is not")))
    }

    pub(super) fn bind_also(&self, others: &[String]) -> Result<()> {
        others
            .iter()
            .try_for_each(|other| self.require_on(Some(other), Need::Read))
            .map_err(|error| error.within("also"))
    }

    pub(super) fn bind_deadline(&self, milliseconds: &mut Option<u64>) {
        milliseconds.get_or_insert(self.memory.blocking().config().server.deadline_ms);
    }

    pub(super) fn own_rate_limit(&self) -> Option<u32> {
        self.key.as_ref()?.requests_per_minute
    }
}
