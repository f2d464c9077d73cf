use retentio_core::{Metadata, Role, Time, setters};

use crate::RecalledEpisode;

request! {
    /// A search of all of a tenant's entities. Text converts into one.
    pub struct Search {
        /// What to find.
        #[schema(required = true, default = json!(null))]
        pub query: String,
        /// The most episodes to return: 10 by default, up to 200.
        pub limit: Option<usize>,
        /// The most episodes of any one entity. With 1, the reply is a list of entities.
        pub per_entity: Option<usize>,
        /// Hits of lower relevance are held back. With 0, none is.
        pub min_relevance: Option<f64>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Only episodes in this role.
        pub role: Option<Role>,
        /// Only episodes of one of these kinds.
        pub kinds: Vec<String>,
        /// Only episodes from this time on.
        pub since: Option<Time>,
        /// Only episodes before this time.
        pub until: Option<Time>,
        /// Only episodes whose metadata has all these values.
        #[schema(value_type = Object)]
        pub metadata: Metadata,
    }
}

setters!(Search {
    text: [agent],
    optional: [limit: usize, per_entity: usize, min_relevance: f64, role: Role, since: Time, until: Time],
    plain: [kinds: Vec<String>, metadata: Metadata],
});

impl Search {
    /// A search with the default settings.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }
}

impl From<&str> for Search {
    fn from(query: &str) -> Self {
        Self::new(query)
    }
}

response! {
    /// What a search across entities found, best first.
    pub struct Searched {
        /// Each names its entity.
        pub episodes: Vec<RecalledEpisode>,
        /// What the search could not look at, and why.
        pub degraded: Vec<String>,
    }
}
