//! Facts.

use std::collections::BTreeMap;

use retentio_core::fold::{Folded, GroupKey};
use retentio_core::{Fact, Result, Scope};
use retentio_store::Commit;

use crate::cache::View;
use crate::engine::Engine;
use crate::recall::Search;

/// An entity's stored folds.
#[derive(Default)]
pub(crate) struct FactIndex {
    groups: BTreeMap<GroupKey, Folded>,
}

impl FactIndex {
    pub fn put(&mut self, key: GroupKey, folded: Folded) {
        self.groups.insert(key, folded);
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.groups.len() * size_of::<Fact>()
    }
}

pub(crate) struct FactHit {
    pub fact: Fact,
    pub relevance: f32,
}

/// The facts that bear on a query, best first.
pub(crate) fn search(_engine: &Engine, _scope: &Scope, _view: &View, _search: &Search<'_>) -> Vec<FactHit> {
    Vec::new()
}

/// Retires the assertions of the episodes with these ids, which have been revised.
pub(crate) fn retire(_engine: &Engine, _commit: &mut Commit<'_>, _episodes: &[String]) -> Result<()> {
    Ok(())
}
