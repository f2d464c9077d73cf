use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use retentio_core::{Episode, Fact, Metadata, Role, Time, setters};

const DEFAULT_LAMBDA: f64 = 0.6;

request! {
    /// A search of an entity's memory. Text converts into one.
    pub struct Recall {
        /// What to find. With none, recency and importance decide the order.
        pub query: String,
        /// The most episodes to return, and the most facts: 10 by default, up to 200.
        pub limit: Option<usize>,
        /// `fast` by default.
        pub mode: Option<Mode>,
        /// The moment against which ages, and phrases such as "last week", are read.
        pub now: Option<Time>,
        /// Hits of lower relevance are held back. With 0, none is.
        pub min_relevance: Option<f64>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Other entities of the tenant to search as well.
        pub also: Vec<String>,
        /// Only episodes that this agent wrote.
        pub from_agent: Option<String>,
        /// Only episodes of this session.
        pub session: Option<String>,
        /// Only episodes in this role.
        pub role: Option<Role>,
        /// Only episodes of one of these kinds.
        pub kinds: Vec<String>,
        /// Only episodes with this outcome, in any letter case.
        pub outcome: Option<String>,
        /// Only episodes from this time on.
        pub since: Option<Time>,
        /// Only episodes before this time.
        pub until: Option<Time>,
        /// Only episodes at least this important.
        pub min_importance: Option<f64>,
        /// Only episodes whose metadata has all these values.
        #[schema(value_type = Object)]
        pub metadata: Metadata,
        /// Set by [`only`](Self::only).
        #[serde(skip)]
        pub(crate) only: Option<EpisodeTest>,
        /// Prefers hits that differ from one another, by maximal marginal relevance.
        pub diverse: bool,
        /// From 0, difference alone, to 1, score alone; 0.6 by default. It implies `diverse`.
        pub diversity_lambda: Option<f64>,
        /// How much recency counts; about 1 is worth one more matching word. In `classic`, its share of the score.
        pub recency_weight: Option<f64>,
        /// How much importance counts.
        pub importance_weight: Option<f64>,
        /// How much feedback counts.
        pub feedback_weight: Option<f64>,
        /// The age at which recency has halved; 30 by default.
        pub half_life_days: Option<f64>,
        /// Shows what each feature added to each hit's score.
        pub explain: bool,
        /// A model that would run past this is left out, and the reply says so. 0 means none.
        pub deadline_ms: Option<u64>,
    }
}

setters!(Recall {
    text: [agent, from_agent, session, outcome],
    optional: [
        limit: usize, mode: Mode, now: Time, min_relevance: f64, role: Role, since: Time, until: Time, min_importance: f64,
        diversity_lambda: f64, recency_weight: f64, importance_weight: f64, feedback_weight: f64, half_life_days: f64,
        deadline_ms: u64,
    ],
    plain: [also: Vec<String>, kinds: Vec<String>, metadata: Metadata, diverse: bool, explain: bool],
});

impl Recall {
    /// A search with the default settings.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// Finds only episodes that pass a test of the caller's own. Like the other filters, it runs before the limit.
    #[must_use]
    #[doc(hidden)]
    pub fn only(self, test: impl Fn(&Episode) -> bool + Send + Sync + 'static) -> Self {
        Self { only: Some(EpisodeTest(Arc::new(test))), ..self }
    }

    pub(crate) fn lambda(&self) -> Option<f64> {
        self.diversity_lambda.or(self.diverse.then_some(DEFAULT_LAMBDA))
    }
}

impl From<&str> for Recall {
    fn from(query: &str) -> Self {
        Self::new(query)
    }
}

#[derive(Clone)]
pub(crate) struct EpisodeTest(pub Arc<dyn Fn(&Episode) -> bool + Send + Sync>);

impl fmt::Debug for EpisodeTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("EpisodeTest")
    }
}

impl PartialEq for EpisodeTest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

choice! {
    /// How episodes are ranked.
    pub enum Mode {
        /// By features that know what a conversation is.
        #[default]
        Fast,
        /// The same, and then a cross-encoder on the top hits.
        Best,
        /// By similarity, and recency times importance.
        Classic,
    }
}

response! {
    /// What a search found, best first.
    pub struct Recalled {
        /// What was said and done.
        pub episodes: Vec<RecalledEpisode>,
        /// What is known.
        pub facts: Vec<Fact>,
        /// Why each fact was found, by its id, if the request asked.
        #[serde(default)]
        pub fact_explanations: BTreeMap<String, Vec<Contribution>>,
        /// What the search had to do without, and why.
        pub degraded: Vec<String>,
    }
}

response! {
    /// An episode that a search found.
    pub struct RecalledEpisode {
        /// Retentio's id for it.
        pub id: String,
        /// The caller's id for it.
        pub external_id: Option<String>,
        /// The entity that it is about.
        pub entity: String,
        /// The text, whole.
        pub content: String,
        /// The part that matches best, if the text is long.
        pub passage: Option<String>,
        /// Who said it.
        pub role: Role,
        /// The speaker's name.
        pub name: Option<String>,
        /// The conversation that it belongs to.
        pub session: Option<String>,
        /// The agent that wrote it.
        pub agent: Option<String>,
        /// When it was said.
        pub time: Time,
        /// The type of interaction.
        pub kind: Option<String>,
        /// How it ended.
        pub outcome: Option<String>,
        /// From 0 to 1.
        pub importance: f64,
        /// The caller's own fields.
        #[schema(value_type = Object)]
        pub metadata: Metadata,
        /// From 0 to 1, with the same meaning for every query.
        pub relevance: f64,
        /// Why it ranks where it does, if the request asked.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub explanation: Vec<Contribution>,
    }
}

response! {
    /// What one feature added to a hit's score.
    pub struct Contribution {
        /// The feature's name.
        pub feature: String,
        /// Its value times its weight.
        pub score: f64,
    }
}
