//! An entity's folds in the cache, laid out for reading.
//!
//! The layout is made again, whole, at the first read after any fact changes. That is cheap for the thousands of facts
//! that an entity gathers, and would not be for millions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use retentio_core::fold::{self, Folded, GroupKey, Moment};
use retentio_core::graph::Graph;
use retentio_core::{Fact, Status, Time};
use retentio_rank::Stems;

use super::search::Terms;
use crate::cache::View;

/// A fact's fold, its copy in a sheet, its terms and its nodes, besides its sentence.
const FACT_BYTES: usize = 1_600;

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

    fn sheet(&self, entity: &str, agent: Option<&str>, now: Time) -> Arc<Sheet> {
        let agent = agent.filter(|agent| self.agents.contains(*agent));
        let (key, mut sheets) = (agent.map(str::to_owned), self.sheets.lock());
        if let Some(sheet) = sheets.get(&key).filter(|sheet| sheet.good_until.is_none_or(|end| now < end)) {
            return sheet.clone();
        }
        let with_expiries = self
            .groups
            .values()
            .flat_map(|folded| folded.facts(agent).iter().map(move |fact| (fact, folded.expiry(fact, agent))));
        let kept = with_expiries.filter(|(_, expiry)| expiry.is_none_or(|expiry| now < expiry));
        let good_until = kept.clone().filter_map(|(_, expiry)| expiry).min();
        let facts = kept.map(|(fact, _)| fact.clone()).collect();
        let sheet = Arc::new(Sheet { stems: self.stems.clone(), good_until, ..Sheet::new(entity, facts) });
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

/// All the facts of one entity that one agent may see, past ones too. A fact is referred to by its place.
pub(crate) struct Sheet {
    entity: String,
    pub facts: Vec<Fact>,
    /// When the first of them expires.
    good_until: Option<Time>,
    by_id: HashMap<String, usize>,
    /// The fact that replaced each one.
    successors: Vec<Option<usize>>,
    /// The facts that each one replaced, oldest first.
    predecessors: HashMap<usize, Vec<usize>>,
    pub(super) stems: Arc<Mutex<Stems>>,
    pub(super) terms: OnceLock<Terms>,
    graph: OnceLock<Graph>,
}

impl Sheet {
    pub fn of(view: &View, entity: &str, agent: Option<&str>, now: Time) -> Arc<Self> {
        view.facts.sheet(entity, agent, now)
    }

    pub fn new(entity: &str, facts: Vec<Fact>) -> Self {
        let by_id: HashMap<String, usize> = facts.iter().enumerate().map(|(at, fact)| (fact.id.clone(), at)).collect();
        let mut predecessors: HashMap<usize, Vec<usize>> = HashMap::new();
        let successors: Vec<_> = facts.iter().map(|fact| by_id.get(fact.superseded_by.as_ref()?).copied()).collect();
        for (at, successor) in successors.iter().enumerate() {
            if let &Some(successor) = successor {
                predecessors.entry(successor).or_default().push(at);
            }
        }
        Self {
            entity: entity.to_owned(),
            facts,
            good_until: None,
            by_id,
            successors,
            predecessors,
            stems: Arc::default(),
            terms: OnceLock::new(),
            graph: OnceLock::new(),
        }
    }

    pub fn entity(&self) -> &str {
        &self.entity
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub fn status(&self, at: usize, time: Time) -> Status {
        fold::status(&self.facts[at], &self.facts, time)
    }

    /// A fact as callers see it.
    pub fn read(&self, at: usize, moment: Moment) -> Fact {
        let mut fact = fold::read(&self.facts[at], &self.facts, moment);
        fact.entity.clone_from(&self.entity);
        fact
    }

    pub fn with_status(&self, status: Status, time: Time) -> impl Iterator<Item = usize> {
        (0..self.facts.len()).filter(move |&at| self.status(at, time) == status)
    }

    /// The facts that a fact replaced, one after another, newest first.
    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> {
        self.chain(at, |at| self.predecessors.get(&at)?.last().copied())
    }

    /// The facts that replaced a fact, one after another.
    pub fn after(&self, at: usize) -> impl Iterator<Item = usize> {
        self.chain(at, |at| self.successors[at])
    }

    /// The facts of higher trust that contradict a fact at `time`.
    pub fn standing_against(&self, at: usize, time: Time) -> impl Iterator<Item = usize> {
        let others = self.facts[at].disputed_by.iter().filter_map(|id| self.find(id));
        others.filter(move |&other| self.facts[other].holds_at(time))
    }

    /// The graph of every fact, whose edges have the places of the facts.
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(&self.entity, &[], &self.facts.iter().collect::<Vec<_>>()))
    }

    /// Claims made at one moment can replace each other in a ring, so a chain stops where it would repeat.
    fn chain(&self, start: usize, step: impl Fn(usize) -> Option<usize>) -> impl Iterator<Item = usize> {
        let (mut seen, mut at) = (BTreeSet::new(), start);
        // Most callers take one step, for which nothing need be noted.
        std::iter::from_fn(move || {
            let is_new = |next: &usize| ![start, at].contains(next) && !seen.contains(next);
            let next = step(at).filter(is_new)?;
            seen.extend((at != start).then_some(at));
            at = next;
            Some(next)
        })
    }
}
