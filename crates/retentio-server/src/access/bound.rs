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

by_agent!(ListEpisodes, GetEpisode, Buffer, Pause, PausedId, Search);
as_they_are!(Nothing, Settle, ListEntities, ListJobs, RetryJobs);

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
