//! mem0's four ids, and the entity in which a memory that has them is kept.

use retentio::{Episode, Error, ListEntities, Result};
use retentio_core::limits;

use crate::access::Caller;

/// How the id of an entity begins if it holds memories that have no user.
pub(super) const NO_USER: &str = "mem0:";
/// The metadata key that holds `app_id`, for which an episode has no field.
pub(super) const APP_KEY: &str = "mem0_app_id";

/// What a memory can be filed under. The first of these that it has decides its entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    User,
    Agent,
    App,
    Run,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::User, Self::Agent, Self::App, Self::Run];

    pub fn name(self) -> &'static str {
        self.field().trim_end_matches("_id")
    }

    pub fn field(self) -> &'static str {
        match self {
            Self::User => "user_id",
            Self::Agent => "agent_id",
            Self::App => "app_id",
            Self::Run => "run_id",
        }
    }

    /// An episode's id of this kind.
    pub fn of(self, episode: &Episode) -> Option<&str> {
        match self {
            Self::User => Some(episode.entity.as_str()).filter(|entity| !entity.starts_with(NO_USER)),
            Self::Agent => episode.agent.as_deref(),
            Self::App => episode.metadata.get(APP_KEY)?.as_str(),
            Self::Run => episode.session.as_deref(),
        }
    }

    /// The entity of a memory whose first id is this one.
    pub fn entity(self, id: &str) -> Result<String> {
        limits::name(self.field(), id)?;
        match self {
            Self::User if id.starts_with(NO_USER) => {
                Err(Error::invalid("user_id", format!("ids that begin with {NO_USER:?} are reserved; use another")))
            }
            Self::User => Ok(id.to_owned()),
            _ => Ok(format!("{NO_USER}{}:{id}", self.name())),
        }
    }
}

/// The user, agent, app or run that an entity stands for.
pub(super) fn of_entity(entity: &str) -> (Kind, &str) {
    let as_kind = |kind: Kind| {
        let id = entity.strip_prefix(NO_USER)?.strip_prefix(kind.name())?.strip_prefix(':')?;
        Some((kind, id))
    };
    Kind::ALL.into_iter().find_map(as_kind).unwrap_or((Kind::User, entity))
}

/// The entities that the key opens, that begin with `prefix` and that have episodes. It stops soon after `enough`.
pub(super) fn entities(caller: &Caller, prefix: &str, enough: usize) -> Result<Vec<String>> {
    if let Some(own) = caller.bound_entity() {
        return Ok(Vec::from_iter(own.starts_with(prefix).then(|| own.to_owned())));
    }
    let (mut found, mut request) = (Vec::new(), ListEntities::default().search(prefix).limit(limits::PAGE));
    loop {
        let page = caller.memory.entities(request.clone())?;
        let wanted = page.entities.into_iter().filter(|entity| entity.episodes > 0 && entity.id.starts_with(prefix));
        found.extend(wanted.map(|entity| entity.id));
        request.cursor = page.next_cursor;
        if request.cursor.is_none() || found.len() > enough {
            return Ok(found);
        }
    }
}
