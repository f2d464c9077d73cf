pub use retentio_core::Effect;
pub use retentio_core::worked::Tally;
use retentio_core::{Fact, Role, Status, Time, Trust, setters};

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
        /// Says so if the latest writes have not been read for facts yet.
        #[serde(default)]
        pub degraded: Vec<String>,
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
        /// Current facts with a confidence of 0.6 and up: pinned ones, what bears on safety, who someone is, and then the latest said.
        pub facts: Vec<Fact>,
        /// Says so if the latest writes have not been read for facts yet.
        #[serde(default)]
        pub degraded: Vec<String>,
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

response! {
    /// Where sources disagree.
    pub struct Conflicts {
        /// One for each disputed fact.
        pub conflicts: Vec<Conflict>,
        /// Says so if the latest writes have not been read for facts yet.
        #[serde(default)]
        pub degraded: Vec<String>,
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

from_unit!(ListFacts, Viewpoint, ListWorked);
