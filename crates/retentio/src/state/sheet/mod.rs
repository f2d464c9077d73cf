//! The facts of one entity that one agent may see, with their history, their words and their graph.

mod terms;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use retentio_core::fold::{self, Moment};
use retentio_core::graph::Graph;
use retentio_core::{Fact, Status, Time};
use retentio_rank::Stems;

use self::terms::Terms;

/// All the facts of one entity that one agent may see, past ones too. A fact is referred to by its place.
pub(crate) struct Sheet {
    entity: String,
    pub facts: Vec<Fact>,
    /// When the first of them expires.
    pub(super) good_until: Option<Time>,
    by_id: HashMap<String, usize>,
    /// The fact that replaced each one.
    successors: Vec<Option<usize>>,
    /// The facts that each one replaced, oldest first.
    predecessors: HashMap<usize, Vec<usize>>,
    pub(super) stems: Arc<Mutex<Stems>>,
    terms: OnceLock<Terms>,
    graph: OnceLock<Graph>,
}

impl Sheet {
    pub fn new(entity: &str, mut facts: Vec<Fact>) -> Self {
        let by_id: HashMap<String, usize> = facts.iter().enumerate().map(|(at, fact)| (fact.id.clone(), at)).collect();
        let mut predecessors: HashMap<usize, Vec<usize>> = HashMap::new();
        let successors: Vec<_> = facts.iter().map(|fact| by_id.get(fact.superseded_by.as_ref()?).copied()).collect();
        for (at, &successor) in successors.iter().enumerate() {
            match successor {
                Some(successor) => predecessors.entry(successor).or_default().push(at),
                // It was of another group, and has gone.
                None => facts[at].superseded_by = None,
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
        fold::read(&self.facts[at], &self.facts, moment).in_entity(&self.entity)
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
