//! An entity's folds in the cache, and the sheets that are made of them.
//!
//! A sheet is made again, whole, at the first read after any fact changes. That is cheap for the thousands of facts
//! that an entity gathers, and would not be for millions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use retentio_core::Time;
use retentio_core::fold::{Folded, GroupKey};
use retentio_rank::Stems;

use crate::state::Sheet;

/// A fact's fold, its copy in a sheet, its terms and its nodes, besides its sentence.
const FACT_BYTES: usize = 1_800;

#[derive(Default)]
pub(crate) struct FactIndex {
    groups: BTreeMap<GroupKey, Folded>,
    /// The agents that have had a view of their own. All others read the shared sheet.
    agents: BTreeSet<String>,
    sheets: Mutex<HashMap<Option<String>, Arc<Sheet>>>,
    /// Outlives the sheets, so that making them again is quick.
    stems: Arc<Mutex<Stems>>,
    bytes: usize,
}

impl FactIndex {
    pub fn put_all(&mut self, groups: Vec<(GroupKey, Folded)>) {
        let bytes = |folded: &Folded| folded.in_any_view().map(|fact| FACT_BYTES + 2 * fact.text.len()).sum::<usize>();
        for (key, folded) in groups {
            self.agents.extend(folded.agents().map(str::to_owned));
            self.bytes += bytes(&folded);
            self.bytes -= self.groups.insert(key, folded).as_ref().map_or(0, bytes);
            self.sheets.get_mut().clear();
        }
    }

    /// Does now what the first search would have to.
    pub fn prepare(&self, entity: &str, now: Time) {
        let sheet = self.sheet(entity, None, now);
        sheet.terms();
        sheet.graph();
    }

    pub fn sheet(&self, entity: &str, agent: Option<&str>, now: Time) -> Arc<Sheet> {
        let agent = agent.filter(|agent| self.agents.contains(*agent));
        let (key, mut sheets) = (agent.map(str::to_owned), self.sheets.lock());
        if let Some(sheet) = sheets.get(&key).filter(|sheet| sheet.good_until.is_none_or(|end| now < end)) {
            return sheet.clone();
        }
        let (facts, expiries): (_, Vec<_>) =
            self.groups.values().flat_map(|folded| folded.unexpired(agent, now)).unzip();
        let good_until = expiries.into_iter().flatten().min();
        let mut sheet = Sheet::new(entity, facts);
        (sheet.stems, sheet.good_until) = (self.stems.clone(), good_until);
        let sheet = Arc::new(sheet);
        sheets.insert(key, sheet.clone());
        sheet
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
