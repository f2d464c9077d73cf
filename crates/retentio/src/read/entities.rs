//! The entities of a tenant.

use retentio_core::{Code, Error, Result, Scope, Tenant, limits};
use retentio_store::{Db, Head};

use crate::api::cursor;
use crate::state::Engine;
use crate::{Entities, EntityInfo, ListEntities, Nothing};

pub(crate) fn list(engine: &Engine, tenant: &Tenant, request: ListEntities) -> Result<Entities> {
    let size = cursor::page_size(request.limit)?;
    let after: String = cursor::position(request.cursor.as_deref())?.unwrap_or_default();
    let part = request.search.unwrap_or_default();
    limits::at_most("search", part.len(), limits::NAME_BYTES, "bytes")?;
    let mut db = engine.store.read()?;
    let mut heads = db.entities(tenant, &part, &after, size + 1)?;
    let next_cursor = cursor::cut(&mut heads, size, |head| head.scope.entity().to_owned());
    Ok(Entities { entities: heads.into_iter().map(|head| info(&mut db, head)).collect::<Result<_>>()?, next_cursor })
}

pub(crate) fn describe(engine: &Engine, scope: &Scope, _: Nothing) -> Result<EntityInfo> {
    let mut db = engine.store.read()?;
    let head = db.head(scope)?.ok_or_else(|| not_found(scope))?;
    info(&mut db, head)
}

pub(crate) fn not_found(scope: &Scope) -> Error {
    Error::new(Code::NotFound, format!("nothing is stored for the entity {:?}", scope.entity()))
}

fn info(db: &mut Db<'_>, head: Head) -> Result<EntityInfo> {
    Ok(EntityInfo {
        id: head.scope.entity().to_owned(),
        entity_type: head.profile.entity_type,
        aliases: head.profile.aliases,
        episodes: db.count_episodes(&head.scope)?,
        pending_jobs: db.count_pending_jobs(&head.scope)?,
        created_at: head.created_at,
        updated_at: head.updated_at,
    })
}
