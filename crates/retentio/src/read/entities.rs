//! The entities of a tenant.

use retentio_core::{Code, Error, Result, Scope, limits};
use retentio_store::{Db, Head, Listing, Sight};

use crate::api::cursor;
use crate::state::{Caller, View};
use crate::{Entities, EntityInfo, ListEntities, Nothing};

pub(crate) fn list(caller: Caller<'_>, request: ListEntities) -> Result<Entities> {
    let size = cursor::page_size(request.limit)?;
    let mut after: String = cursor::position(request.cursor.as_deref())?.unwrap_or_default();
    let part = request.search.unwrap_or_default();
    limits::at_most("search", part.len(), limits::NAME_BYTES, "bytes")?;
    let (mut db, mut entities) = (caller.engine.store.read()?, Vec::new());
    while entities.len() <= size {
        let heads = db.entities(caller.tenant_in_sight(), &part, &after, size + 1 - entities.len())?;
        let Some(last) = heads.last() else { break };
        last.scope.entity().clone_into(&mut after);
        for head in heads {
            entities.extend(info(&mut db, head, caller.sight())?);
        }
    }
    let next_cursor = cursor::cut(&mut entities, size, |entity| entity.id.clone());
    Ok(Entities { entities, next_cursor })
}

pub(crate) fn describe(view: View<'_>, _: Nothing) -> Result<EntityInfo> {
    let mut db = view.engine.store.read()?;
    let head = db.head(view.scope)?.ok_or_else(|| not_found(view.scope))?;
    info(&mut db, head, view.sight())?.ok_or_else(|| not_found(view.scope))
}

pub(crate) fn not_found(scope: &Scope) -> Error {
    Error::new(Code::NotFound, format!("nothing is stored for the entity {:?}", scope.entity()))
}

/// To an agent, an entity is only the episodes that it can see, and with none of those it is not there.
fn info(db: &mut Db<'_>, mut head: Head, sight: Sight<'_>) -> Result<Option<EntityInfo>> {
    if sight != Sight::Everything {
        let mut stored_at = |newest_first| {
            let one = Listing { sight, newest_first, with_hidden: true, limit: 1, ..Listing::default() };
            Result::<_>::Ok(db.episodes(&head.scope, &one)?.pop().map(|episode| episode.recorded_at))
        };
        match stored_at(false)?.zip(stored_at(true)?) {
            Some(times) => (head.created_at, head.updated_at) = times,
            None if head.profile.entity_type.is_some() => (head.created_at, head.updated_at) = Default::default(),
            None => return Ok(None),
        }
    }
    Ok(Some(EntityInfo {
        id: head.scope.entity().to_owned(),
        entity_type: head.profile.entity_type,
        aliases: head.profile.aliases,
        episodes: db.count_episodes(&head.scope, sight)?,
        pending_jobs: db.jobs_in_sight(&head.scope, sight, false, usize::MAX)?.len() as u64,
        created_at: head.created_at,
        updated_at: head.updated_at,
    }))
}
