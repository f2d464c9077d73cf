//! Facts as items: the profile, and those that bear on the query.

use std::collections::HashMap;

use retentio_core::working::{Item, ItemKind};
use retentio_rank::Hit;

use super::priority_of;
use crate::engine::Engine;
use crate::recall::{Found, Search};

pub(super) fn items(_engine: &Engine, _search: &Search<'_>, found: &Found) -> Vec<Item> {
    let item = |hit: &crate::facts::FactHit| {
        Item::new(ItemKind::Fact, &hit.fact.text).id(&hit.fact.id).with_priority(priority_of(hit.relevance))
    };
    found.facts.iter().map(item).collect()
}

/// A remark for each recalled episode, by id, whose fact has since been superseded.
pub(super) fn outdated(_engine: &Engine, _search: &Search<'_>, _hits: &[Hit]) -> HashMap<String, String> {
    HashMap::new()
}
