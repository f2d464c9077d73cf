//! Named things as nodes, and facts as the edges between them.
//!
//! The graph is not stored: it is read off the facts that hold at one time, so it can never disagree with them or outlive
//! an erasure. Speakers are told apart by their ids, and all else by spelling.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Fact;
use crate::name::{self, Mentions};

pub const DEFAULT_DEPTH: usize = 2;
/// The predicates whose object is another name for their subject.
pub const NAMING: [&str; 2] = ["name", "also_known_as"];

/// A thing that facts are about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Node {
    /// Its name. The entity itself is named by its id.
    pub name: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// It is a named thing, not a plain value such as "vegetarian". Only named things lead further.
    pub named: bool,
}

/// The graph of some facts. Nodes and edges are referred to by their places.
#[derive(Debug, Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// For each fact, in order, the node of its subject and of its object.
    pub edges: Vec<(usize, usize)>,
    by_key: HashMap<String, usize>,
    /// The edges at each node, in either direction.
    touching: Vec<Vec<usize>>,
    /// Each key of a named thing, after its [`pairs`], and with its node.
    named: Vec<(u128, String, usize)>,
}

impl Graph {
    /// The node of the entity itself.
    pub const ENTITY: usize = 0;

    pub fn new(entity: &str, aliases: &[String], facts: &[&Fact]) -> Self {
        let mut graph = Self::default();
        graph.add(entity, true);
        for alias in aliases {
            graph.add_alias(Self::ENTITY, alias);
        }
        let is_naming =
            |fact: &&&Fact| NAMING.contains(&fact.predicate.as_str()) && fact.topic.is_none() && !fact.negated;
        let mut bearers: HashMap<String, BTreeSet<usize>> = HashMap::default();
        for fact in facts.iter().filter(is_naming) {
            let node = graph.add(&fact.subject, true);
            bearers.entry(name::key(&fact.object)).or_default().insert(node);
        }
        // A name that two people have stands for neither.
        for fact in facts.iter().filter(is_naming).filter(|fact| bearers[&name::key(&fact.object)].len() == 1) {
            let node = graph.add(&fact.subject, true);
            graph.add_alias(node, &fact.object);
        }
        let objects: Vec<usize> = facts.iter().map(|fact| graph.add(&fact.object, looks_named(&fact.object))).collect();
        graph.add_first_names(facts);
        for (edge, (fact, to)) in facts.iter().zip(objects).enumerate() {
            let from = graph.add(&fact.subject, true);
            graph.edges.push((from, to));
            graph.touching[from].push(edge);
            graph.touching[to].push(edge);
        }
        let named = graph.by_key.iter().filter(|&(_, &node)| graph.nodes[node].named);
        graph.named = named.map(|(key, &node)| (pairs(key), key.clone(), node)).collect();
        graph
    }

    /// The node with this name or alias.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_key.get(&name::key(name)).copied()
    }

    /// The named things that a text mentions, in the order of the nodes.
    pub fn named_in(&self, text: &str) -> Vec<usize> {
        let (present, text) = (pairs(&name::key(text)), Mentions::of(text));
        let found = self.named.iter().filter(|(needed, key, _)| needed & !present == 0 && text.has(key));
        found.map(|&(.., node)| node).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The edges within `depth` steps of `start`, in either direction, nearest first, each with its distance from 1.
    /// Only named things lead further. `allows` is given each node, and each edge that could be taken from it.
    pub fn walk(&self, start: usize, depth: usize, allows: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
        let (mut visited, mut taken) = (HashSet::from_iter([start]), HashSet::default());
        let (mut queue, mut reached) = (VecDeque::from([(start, 1)]), Vec::new());
        while let Some((node, distance)) = queue.pop_front().filter(|&(_, distance)| distance <= depth) {
            for &edge in self.touching[node].iter().filter(|&&edge| allows(node, edge) && taken.insert(edge)) {
                reached.push((edge, distance));
                let (from, to) = self.edges[edge];
                let next = if from == node { to } else { from };
                if self.nodes[next].named && visited.insert(next) {
                    queue.push_back((next, distance + 1));
                }
            }
        }
        reached
    }

    fn add(&mut self, name: &str, named: bool) -> usize {
        let node = *self.by_key.entry(name::key(name)).or_insert(self.nodes.len());
        if node == self.nodes.len() {
            self.nodes.push(Node { name: name.to_owned(), ..Node::default() });
            self.touching.push(Vec::new());
        }
        self.nodes[node].named |= named;
        node
    }

    fn add_alias(&mut self, node: usize, alias: &str) {
        if self.find(alias).is_none() {
            self.by_key.insert(name::key(alias), node);
            self.nodes[node].aliases.push(alias.to_owned());
        }
    }

    /// A subject "Dana" is the "Dana Okafor" of other facts, if there is only one.
    fn add_first_names(&mut self, facts: &[&Fact]) {
        for fact in facts.iter().filter(|fact| first_name(&fact.subject).is_some()) {
            self.add(&fact.subject, true);
        }
        let mut bearers: HashMap<String, Vec<usize>> = HashMap::default();
        for (node, Node { name, .. }) in self.nodes.iter().enumerate() {
            if let Some(first) = first_name(name) {
                bearers.entry(name::key(first)).or_default().push(node);
            }
        }
        for fact in facts {
            if let Some(&[only]) = bearers.get(&name::key(&fact.subject)).map(Vec::as_slice) {
                self.add_alias(only, &fact.subject);
            }
        }
    }
}

/// A bit for each pair of neighbouring bytes. A text can hold a name only if it has all the name's bits.
fn pairs(text: &str) -> u128 {
    text.as_bytes().windows(2).fold(0, |bits, pair| bits | 1 << (pair[0].wrapping_mul(31).wrapping_add(pair[1]) % 128))
}

fn looks_named(object: &str) -> bool {
    object.split_whitespace().count() <= 5
        && object.chars().any(|letter| letter.is_alphabetic() && !letter.is_lowercase())
}

/// The first of two or three capitalised words.
fn first_name(name: &str) -> Option<&str> {
    let words: Vec<&str> = name.split_whitespace().take(4).collect();
    let is_full_name = matches!(words.len(), 2 | 3) && words.iter().all(|word| word.starts_with(char::is_uppercase));
    is_full_name.then(|| words[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts() -> Vec<Fact> {
        let rows = [
            ("u1", "works_on", "Heron"),
            ("Heron", "uses", "Rust"),
            ("Heron", "also_known_as", "the billing app"),
            ("u1", "has_manager", "Mira Voss"),
            ("Mira", "likes", "tea"),
            ("Otto", "likes", "tea"),
        ];
        let fact = |(subject, predicate, object): (&str, &str, &str)| Fact {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            ..Fact::default()
        };
        rows.map(fact).into()
    }

    #[test]
    fn a_walk_stops_at_its_depth_and_at_plain_values() {
        let facts = facts();
        let graph = Graph::new("u1", &[], &facts.iter().collect::<Vec<_>>());
        assert_eq!(graph.walk(Graph::ENTITY, 1, |_, _| true), [(0, 1), (3, 1)]);
        assert_eq!(graph.walk(Graph::ENTITY, 6, |_, _| true), [(0, 1), (3, 1), (1, 2), (2, 2), (4, 2)]);
    }

    #[test]
    fn a_thing_is_found_by_any_of_its_names() {
        let facts = facts();
        let graph = Graph::new("u1", &["Ada".into()], &facts.iter().collect::<Vec<_>>());
        let names = |text| graph.named_in(text).into_iter().map(|node| &graph.nodes[node].name).collect::<Vec<_>>();
        assert_eq!(names("Did ada show mira the billing app over tea?"), ["u1", "Heron", "Mira Voss"]);
    }
}
