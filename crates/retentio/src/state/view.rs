//! Who is asking, and so what they may see and change. This is the one place where that is decided.
//!
//! Every operation is handed a [`Caller`], or for one entity a [`View`], and reaches episodes and facts through it. A
//! request can name an agent or a trust, which only ever narrows what its handle allows.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use retentio_core::{Code, Episode, Error, Result, Scope, Tenant, Trust, limits};
use retentio_rank::Viewer;
use retentio_store::{Listing, Sight};

use super::{Engine, Sheet};
use crate::api::deadline;
use crate::{ApiKey, KeyRole};

/// What a handle is held to. The library's own is the application's, and is held to nothing.
#[derive(Clone, Default)]
pub(crate) struct Rights {
    pub key: Option<Arc<ApiKey>>,
    /// It is in a model's hands, so it has an agent's trust even if it names no agent.
    pub is_agent: bool,
    /// For the searches that give none.
    pub deadline_ms: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub engine: &'a Engine,
    tenant: &'a Tenant,
    rights: &'a Rights,
    agent: Option<&'a str>,
    /// The highest that it may write with, or overrule.
    trust: Trust,
}

/// One entity, as a caller sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    caller: Caller<'a>,
    pub scope: &'a Scope,
}

fn forbidden(detail: impl Into<String>) -> Error {
    Error::new(Code::Forbidden, detail)
}

impl<'a> Caller<'a> {
    pub fn new(engine: &'a Engine, tenant: &'a Tenant, rights: &'a Rights) -> Self {
        let agent = rights.key.as_ref().and_then(|key| key.agent.as_deref());
        let trust = if rights.is_agent || agent.is_some() { Trust::Agent } else { Trust::Application };
        Self { engine, tenant, rights, agent, trust }
    }

    pub fn key(&self) -> Option<&'a ApiKey> {
        self.rights.key.as_deref()
    }

    pub fn require_role(&self, role: KeyRole) -> Result<()> {
        let Some(key) = self.key().filter(|key| key.role < role) else { return Ok(()) };
        let (needed, held) = (role.as_str(), key.role.as_str());
        Err(forbidden(format!("this needs a key with the role `{needed}`, and this one has `{held}`")))
    }

    /// Fails unless the key has the role on an entity, or with none, on the whole tenant.
    pub fn require(&self, role: KeyRole, entity: Option<&str>) -> Result<()> {
        self.require_role(role)?;
        let Some((key, own)) = self.key().and_then(|key| Some((key, key.entity.as_deref()?))) else { return Ok(()) };
        let is_shared = |entity: &str| role == KeyRole::Read && key.also.iter().any(|other| other == entity);
        if entity.is_some_and(|entity| entity == own || is_shared(entity)) {
            return Ok(());
        }
        Err(forbidden(format!("this key is bound to the entity {own:?}; use a key that is not")))
    }

    /// The tenant, for work that cannot be confined to what one agent sees, and so is refused to an agent.
    pub fn whole_tenant(&self) -> Result<&'a Tenant> {
        if self.trust == Trust::Application {
            return Ok(self.tenant);
        }
        Err(forbidden("this reaches past one agent; use a key that is not bound to an agent"))
    }

    /// The tenant, for work that keeps to the caller's [`sight`](Self::sight).
    pub fn tenant_in_sight(&self) -> &'a Tenant {
        self.tenant
    }

    /// The same caller, as the agent that a request names, if it names one.
    pub fn as_agent(self, named: Option<&'a str>) -> Result<Self> {
        match (self.agent, named) {
            (Some(own), Some(named)) if own != named => {
                Err(forbidden(format!("agent: this key speaks only for {own:?}; leave it out")))
            }
            (own, named) => Ok(Self { agent: own.or(named), ..self }),
        }
    }

    pub fn agent(&self) -> Option<&'a str> {
        self.agent
    }

    /// The trust of a write that asks for this one; by default, the highest that the caller has.
    pub fn trust_for(&self, asked: Option<Trust>) -> Result<Trust> {
        match asked {
            Some(asked) if asked > self.trust => {
                Err(forbidden("trust: a key that is bound to an agent has an agent's trust; leave it out"))
            }
            asked => Ok(asked.unwrap_or(self.trust)),
        }
    }

    /// What it may reach by asking for it: the application, everything.
    pub fn sight(&self) -> Sight<'a> {
        if self.agent.is_none() && self.trust == Trust::Application { Sight::Everything } else { self.usual_sight() }
    }

    /// What it is shown unasked, in searches, facts and lists.
    pub fn usual_sight(&self) -> Sight<'a> {
        Sight::Of(self.agent)
    }

    pub fn viewer(&self) -> Viewer<'a> {
        Viewer { agent: self.agent, clock: self.engine.now() }
    }

    pub fn deadline(&self, milliseconds: Option<u64>) -> Option<Instant> {
        deadline::after(milliseconds.or(self.rights.deadline_ms))
    }

    pub fn view(self, scope: &'a Scope) -> View<'a> {
        View { caller: self, scope }
    }
}

impl<'a> Deref for View<'a> {
    type Target = Caller<'a>;

    fn deref(&self) -> &Caller<'a> {
        &self.caller
    }
}

impl<'a> View<'a> {
    pub fn as_agent(self, named: Option<&'a str>) -> Result<Self> {
        Ok(self.caller.as_agent(named)?.view(self.scope))
    }

    /// The same view, with no more than this trust.
    pub fn trusted_as(self, trust: Trust) -> Self {
        Caller { trust: trust.min(self.trust), ..self.caller }.view(self.scope)
    }

    /// Fails if something of this trust is pinned, and the caller is not the application.
    pub fn may_remove(&self, trust: Trust) -> Result<()> {
        if trust < Trust::Application || self.trust == Trust::Application {
            return Ok(());
        }
        Err(forbidden("this would change a fact that is pinned; only the application can"))
    }

    /// The entity, and then each other that a request adds, once.
    pub fn with_also(&self, also: &[String]) -> Result<Vec<Scope>> {
        limits::at_most("also", also.len(), limits::OTHER_ENTITIES, "entities")?;
        let mut scopes = vec![self.scope.clone()];
        for entity in also {
            let other = self.require(KeyRole::Read, Some(entity)).and_then(|()| self.tenant.entity(entity));
            let other = other.map_err(|error| error.within("also"))?;
            scopes.extend((!scopes.contains(&other)).then_some(other));
        }
        Ok(scopes)
    }

    /// The episode with this id, as it is stored. One that is out of sight is not found.
    pub fn episode(&self, db: &mut retentio_store::Db<'_>, id: &str) -> Result<Episode> {
        db.episode(self.scope, id)?.filter(|episode| self.sight().reaches(episode.private_to())).ok_or_else(|| {
            let id: String = id.chars().take(80).collect();
            Error::new(
                Code::NotFound,
                format!("this entity has no episode {id:?}; give the `id` that its write returned"),
            )
        })
    }

    /// A listing of all that is in sight, hidden episodes too.
    pub fn listing(&self) -> Listing<'a> {
        Listing { sight: self.sight(), with_hidden: true, ..Listing::default() }
    }

    /// The facts that it is shown.
    pub fn sheet(&self) -> Result<Arc<Sheet>> {
        self.engine.sheet(self.scope, self.agent)
    }
}
