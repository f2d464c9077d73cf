pub use retentio_core::Effect;
pub use retentio_core::graph::Node;
pub use retentio_core::worked::Tally;
use retentio_core::{Fact, NewEpisode, Role, Status, Time, Trust, Visibility, setters};

use crate::OnConflict;

request! {
    /// A page of facts: the current ones, unless `history` or `status` says otherwise.
    pub struct ListFacts {
        /// Only those about this person or thing.
        pub subject: Option<String>,
        /// Only those with this predicate.
        pub predicate: Option<String>,
        /// Only those of this topic.
        pub topic: Option<String>,
        /// What was true at this time. Statuses are as they were then.
        pub as_of: Option<Time>,
        /// What the store believed at this time.
        pub known_at: Option<Time>,
        /// Facts of every status.
        pub history: bool,
        /// Only those with this status.
        pub status: Option<Status>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Other entities of the tenant whose facts are listed as well.
        pub also: Vec<String>,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListFacts {
    text: [subject, predicate, topic, agent, cursor],
    optional: [as_of: Time, known_at: Time, status: Status, limit: usize],
    plain: [history: bool, also: Vec<String>],
});

response! {
    /// A page of facts, by subject and predicate, and then oldest first.
    pub struct Facts {
        /// The page.
        pub facts: Vec<Fact>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

request! {
    /// Who looks at an entity's facts, and as of when.
    pub struct Viewpoint {
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Now by default.
        pub as_of: Option<Time>,
    }
}

setters!(Viewpoint { text: [agent], optional: [as_of: Time], });

response! {
    /// What is firmly known, in the order in which a context shows it.
    pub struct Profile {
        /// Standing rules and decisions.
        pub rules: Vec<Fact>,
        /// Current facts with a confidence of 0.6 and up: pinned ones, then who someone is, then the latest said.
        pub facts: Vec<Fact>,
    }
}

request! {
    /// Names a fact. Its id converts into one.
    pub struct GetFact {
        /// Its id.
        pub id: String,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
    }
}

setters!(GetFact { text: [agent] });

impl From<&str> for GetFact {
    fn from(id: &str) -> Self {
        Self { id: id.to_owned(), agent: None }
    }
}

response! {
    /// A fact, why it is believed, and how it has changed.
    pub struct FactDetail {
        /// The fact.
        pub fact: Fact,
        /// What says it, oldest first, and then what ended or withdrew it.
        pub sources: Vec<FactSource>,
        /// The facts that it replaced, itself, and those that replaced it, oldest first.
        pub revisions: Vec<Fact>,
    }
}

response! {
    /// One episode's word on a fact.
    pub struct FactSource {
        /// The episode's id.
        pub episode: String,
        /// The caller's id for the episode.
        pub external_id: Option<String>,
        /// Its conversation.
        pub session: Option<String>,
        /// Who said it.
        pub role: Role,
        /// The speaker's name.
        pub name: Option<String>,
        /// The words that say it. Null for a direct write, and once the episode has expired.
        pub quote: Option<String>,
        /// Whether it states the fact, ends it or withdraws it.
        pub effect: Effect,
        /// How far it is believed.
        pub trust: Trust,
        /// The system that supplied it, or the extractor that found it.
        pub source: Option<String>,
        /// When it was said.
        pub said_at: Time,
        /// When it was learned.
        pub recorded_at: Time,
    }
}

request! {
    /// A fact to write.
    pub struct NewFact {
        /// Such as `lives_in`. One that is not in the table of predicates holds many values.
        #[schema(required = true, default = json!(null))]
        pub predicate: String,
        /// The value.
        #[schema(required = true, default = json!(null))]
        pub object: String,
        /// Who or what it is about; by default, the entity.
        pub subject: Option<String>,
        /// What a general predicate is of: the "followers" of a `count`.
        pub topic: Option<String>,
        /// It is known not to be so.
        pub negated: bool,
        /// The fact as a sentence; by default, one is made.
        pub text: Option<String>,
        /// When it became true; by default, when it is said.
        pub valid_from: Option<Time>,
        /// When it ends.
        pub valid_until: Option<Time>,
        /// From 0.4 to 1. By default 1 if pinned, 0.6 if imported, and otherwise 0.75.
        pub confidence: Option<f64>,
        /// Why a rule or decision was made.
        pub reason: Option<String>,
    }
}

setters!(NewFact {
    text: [subject, topic, text, reason],
    optional: [valid_from: Time, valid_until: Time, confidence: f64],
    plain: [negated: bool],
});

impl NewFact {
    /// A fact about the entity.
    pub fn new(predicate: impl Into<String>, object: impl Into<String>) -> Self {
        Self { predicate: predicate.into(), object: object.into(), ..Self::default() }
    }
}

request! {
    /// Facts to write, with no extraction. A fact, or a list of them, converts into one.
    pub struct WriteFacts {
        /// Up to 1,000.
        #[schema(required = true, default = json!(null))]
        pub facts: Vec<NewFact>,
        /// How far they are believed. By default `application`, which pins them.
        pub trust: Option<Trust>,
        /// The system that they come from, such as `crm`.
        pub source: Option<String>,
        /// The caller's id for this write. Writing it again stores nothing.
        pub external_id: Option<String>,
        /// What to do when that id is stored already with other facts. A revision retires those.
        pub on_conflict: OnConflict,
        /// Stores them even though a write with this `external_id` was erased.
        pub restore_erased: bool,
        /// When they were said; now by default.
        pub time: Option<Time>,
        /// The agent that writes them.
        pub agent: Option<String>,
        /// `private` needs `agent`.
        pub visibility: Visibility,
        /// An episode to store as their source, and to recall like any other. By default their source is hidden.
        pub episode: Option<NewEpisode>,
    }
}

setters!(WriteFacts {
    text: [source, external_id, agent],
    optional: [trust: Trust, time: Time, episode: NewEpisode],
    plain: [on_conflict: OnConflict, restore_erased: bool, visibility: Visibility],
});

impl WriteFacts {
    /// Writes and pins these facts.
    pub fn new(facts: impl IntoIterator<Item = NewFact>) -> Self {
        Self { facts: facts.into_iter().collect(), ..Self::default() }
    }
}

impl From<Vec<NewFact>> for WriteFacts {
    fn from(facts: Vec<NewFact>) -> Self {
        Self::new(facts)
    }
}

impl From<NewFact> for WriteFacts {
    fn from(fact: NewFact) -> Self {
        Self::new([fact])
    }
}

response! {
    /// What a write of facts did.
    pub struct WrittenFacts {
        /// Each as it now stands, in order. Those whose episode is quarantined, or was erased, are left out.
        pub facts: Vec<Fact>,
        /// Their sources: one if the request has an `episode` or an `external_id`, and otherwise one for each fact.
        pub episodes: Vec<crate::Receipt>,
    }
}

request! {
    /// Withdraws a fact, and writes the right value in its place.
    pub struct CorrectFact {
        /// The id of the wrong fact.
        pub id: String,
        /// The right value.
        #[schema(required = true, default = json!(null))]
        pub object: String,
        /// The right fact as a sentence; by default, one is made.
        pub text: Option<String>,
        /// What was wrong.
        pub reason: Option<String>,
        /// By default `application`, which pins the new value. No other can correct a pinned fact.
        pub trust: Option<Trust>,
        /// The agent that corrects it.
        pub agent: Option<String>,
    }
}

setters!(CorrectFact { text: [text, reason, agent], optional: [trust: Trust], });

impl CorrectFact {
    /// Gives the fact with this id another value.
    pub fn new(id: impl Into<String>, object: impl Into<String>) -> Self {
        Self { id: id.into(), object: object.into(), ..Self::default() }
    }
}

request! {
    /// Withdraws a fact. It stays in the history; to remove it, use `forget`.
    pub struct InvalidateFact {
        /// Its id.
        pub id: String,
        /// Why.
        pub reason: Option<String>,
        /// By default `application`. No other can withdraw a pinned fact.
        pub trust: Option<Trust>,
        /// The agent that withdraws it.
        pub agent: Option<String>,
    }
}

setters!(InvalidateFact { text: [reason, agent], optional: [trust: Trust], });

impl InvalidateFact {
    /// Withdraws the fact with this id.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

response! {
    /// Where sources disagree.
    pub struct Conflicts {
        /// One for each disputed fact.
        pub conflicts: Vec<Conflict>,
    }
}

response! {
    /// A claim that a source of higher trust contradicts.
    pub struct Conflict {
        /// The claim.
        pub disputed: Fact,
        /// What stands against it.
        pub standing: Vec<Fact>,
    }
}

request! {
    /// The graph of the facts that hold, or a part of it.
    pub struct GetGraph {
        /// The name or alias of the node to start from. With none, the whole graph.
        pub from: Option<String>,
        /// How many edges to go from it; 2 by default, up to 6.
        pub depth: Option<usize>,
        /// Now by default.
        pub as_of: Option<Time>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// The most edges; 1,000 by default and at most.
        pub limit: Option<usize>,
    }
}

setters!(GetGraph { text: [from, agent], optional: [depth: usize, as_of: Time, limit: usize], });

response! {
    /// Things, and the facts between them.
    pub struct Graph {
        /// The ends of the edges.
        pub nodes: Vec<Node>,
        /// The nearest first.
        pub edges: Vec<Edge>,
        /// The limit left some out.
        pub truncated: bool,
    }
}

response! {
    /// A fact, as an edge.
    pub struct Edge {
        /// The name of its subject's node.
        pub from: String,
        /// The name of its object's node.
        pub to: String,
        /// The fact.
        pub fact: Fact,
    }
}

request! {
    /// Says what an entity is. A field that is not given stays as it was.
    pub struct SetEntity {
        /// Such as `person`, `organisation` or `project`. For anything but a person, "we" means the entity.
        pub entity_type: Option<String>,
        /// All the names and speaker ids that mean the entity itself. Facts about them become facts about it.
        pub aliases: Option<Vec<String>>,
    }
}

setters!(SetEntity { text: [entity_type], optional: [aliases: Vec<String>], });

request! {
    /// Asks how actions have fared.
    pub struct ListWorked {
        /// Only on this kind of problem.
        pub problem: Option<String>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
    }
}

setters!(ListWorked { text: [problem, agent] });

response! {
    /// How actions have fared.
    pub struct Worked {
        /// The most successful first, up to 1,000.
        pub actions: Vec<Tally>,
    }
}

request! {
    /// Which episodes to read again for facts; by default, all.
    pub struct Consolidate {
        /// Only those of this session.
        pub session: Option<String>,
    }
}

setters!(Consolidate { text: [session] });
from_unit!(ListFacts, Viewpoint, GetGraph, ListWorked, Consolidate);
