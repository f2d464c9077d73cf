use retentio_core::{Fact, NewEpisode, Outcome, Time, Trust, Visibility, setters};

use crate::OnConflict;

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
        /// The day on which a task is due; by default, the one that its text names.
        pub due: Option<Time>,
    }
}

setters!(NewFact {
    text: [subject, topic, text, reason],
    optional: [valid_from: Time, valid_until: Time, due: Time, confidence: f64],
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
        /// `private` needs `agent`. By default `shared`, or for a revision, as it was.
        pub visibility: Option<Visibility>,
        /// An episode to store as their source, and to recall like any other. By default their source is hidden.
        pub episode: Option<NewEpisode>,
    }
}

setters!(WriteFacts {
    text: [source, external_id, agent],
    optional: [trust: Trust, time: Time, episode: NewEpisode, visibility: Visibility],
    plain: [on_conflict: OnConflict, restore_erased: bool],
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
        /// Whether the right fact says that it is not so; by default, as the wrong one did.
        pub negated: Option<bool>,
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

setters!(CorrectFact { text: [text, reason, agent], optional: [trust: Trust, negated: bool], });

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

request! {
    /// Closes a task, a promise, a plan or a problem. It stays in the history.
    pub struct CloseFact {
        /// Its id.
        pub id: String,
        /// `done` by default.
        pub outcome: Outcome,
        /// By default `application`. No other can close a pinned fact.
        pub trust: Option<Trust>,
        /// The agent that closes it.
        pub agent: Option<String>,
    }
}

setters!(CloseFact { text: [agent], optional: [trust: Trust], plain: [outcome: Outcome], });

impl CloseFact {
    /// Says that the fact with this id is done.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

request! {
    /// Says what an entity is. A field that is not given stays as it was.
    pub struct SetEntity {
        /// Such as `person`, `organisation` or `project`. For anything but a person, "we" means the entity.
        pub entity_type: Option<String>,
        /// All the names and speaker ids that mean the entity itself. Facts about them become facts about it. An agent cannot set them.
        pub aliases: Option<Vec<String>>,
    }
}

setters!(SetEntity { text: [entity_type], optional: [aliases: Vec<String>], });

request! {
    /// Which episodes to read again for facts; by default, all.
    pub struct Consolidate {
        /// Only those of this session.
        pub session: Option<String>,
    }
}

setters!(Consolidate { text: [session] });
from_unit!(Consolidate);
