//! Saying what an entity is, and which names mean it.

use retentio_core::{Result, Trust, json, limits};

use super::record;
use crate::read::entities;
use crate::state::View;
use crate::{EntityInfo, Nothing, SetEntity};

pub(crate) fn set_entity(view: View<'_>, mut request: SetEntity) -> Result<EntityInfo> {
    let (engine, scope) = (view.engine, view.scope);
    if request.aliases.is_some() {
        // An alias files facts under another subject, where they can replace a pinned one.
        view.may_remove(Trust::Application).map_err(|error| error.within("aliases"))?;
    }
    limits::at_most("aliases", request.aliases.as_ref().map_or(0, Vec::len), limits::ALIASES, "aliases")?;
    let aliases = request.aliases.iter_mut().flatten().map(|alias| ("aliases", alias));
    for (field, name) in request.entity_type.iter_mut().map(|name| ("entity_type", name)).chain(aliases) {
        json::mend_text(name);
        limits::name(field, name.trim())?;
    }
    engine.store.commit(scope, |commit| {
        let mut profile = commit.head().profile.clone();
        let renames = request.aliases.as_ref().is_some_and(|aliases| *aliases != profile.aliases);
        profile.entity_type = request.entity_type.or(profile.entity_type);
        profile.aliases = request.aliases.unwrap_or(profile.aliases);
        commit.set_profile(profile);
        if renames { record::regroup(engine, commit) } else { Ok(()) }
    })?;
    entities::describe(view, Nothing::default())
}
