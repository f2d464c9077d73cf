//! How each kind of request is held to its key. A request type cannot be served until it is listed here.

use retentio::*;

use super::Caller;

/// A request that can be held to what a key allows.
pub trait Bound {
    /// Fills in the key's agent and the server's defaults, and refuses what the key does not allow.
    fn bind(&mut self, caller: &Caller) -> Result<()>;
}

/// Requests that say which agent asks.
macro_rules! by_agent {
    ($($request:ty),*) => {
        $(impl Bound for $request {
            fn bind(&mut self, caller: &Caller) -> Result<()> {
                caller.bind_agent(&mut self.agent)
            }
        })*
    };
}

/// Requests that reach no agent's private memory, and no other entity.
macro_rules! as_they_are {
    ($($request:ty),*) => {
        $(impl Bound for $request {
            fn bind(&mut self, _: &Caller) -> Result<()> {
                Ok(())
            }
        })*
    };
}

/// Requests that cannot be confined to one agent, and so are refused to a key that is.
macro_rules! for_no_agent {
    ($($request:ty),*) => {
        $(impl Bound for $request {
            fn bind(&mut self, caller: &Caller) -> Result<()> {
                caller.refuse_bound_agent()
            }
        })*
    };
}

by_agent!(ListEpisodes, GetEpisode, Buffer, Pause, PausedId, Search, Forget);
by_agent!(EndTurn, Feedback, Viewpoint, GetFact, GetGraph, ListWorked);
for_no_agent!(ListKeys, RevokeKey, ListAudit);
as_they_are!(Nothing, Settle, SetEntity, Consolidate, ListEntities, ListJobs, RetryJobs, Sweep);

impl Bound for Remember {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_agent(&mut self.agent)?;
        self.episodes.iter_mut().try_for_each(|episode| caller.bind_agent(&mut episode.agent))
    }
}

impl Bound for Recall {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_deadline(&mut self.deadline_ms);
        caller.bind_also(&self.also)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for Context {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        self.deadline_ms = self.deadline_ms.or(self.recall.as_ref().and_then(|recall| recall.deadline_ms));
        caller.bind_deadline(&mut self.deadline_ms);
        caller.bind_also(&self.also)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for Turn {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        self.context.bind(caller)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for ListFacts {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_also(&self.also)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for WriteFacts {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_trust(&mut self.trust)?;
        caller.bind_agent(&mut self.agent)?;
        self.episode.iter_mut().try_for_each(|episode| caller.bind_agent(&mut episode.agent))
    }
}

impl Bound for CorrectFact {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_trust(&mut self.trust)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for InvalidateFact {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.bind_trust(&mut self.trust)?;
        caller.bind_agent(&mut self.agent)
    }
}

impl Bound for CreateKey {
    fn bind(&mut self, caller: &Caller) -> Result<()> {
        caller.refuse_bound_agent()?;
        caller.require(self.role)?;
        if self.requests_per_minute.is_some() {
            // Or a tenant could lift its own limit.
            caller.require(KeyRole::Operator).map_err(|error| error.within("requests_per_minute"))?;
        }
        self.requests_per_minute = self.requests_per_minute.or(caller.own_rate_limit());
        Ok(())
    }
}
