use retentio_core::{Episode, setters};

request! {
    /// A page of an entity's episodes.
    pub struct ListEpisodes {
        /// Only those of this session.
        pub session: Option<String>,
        /// Only the one with this id of the caller's, and its revisions.
        pub external_id: Option<String>,
        /// Only those that are quarantined, or only those that are not.
        pub quarantined: Option<bool>,
        /// Starts from the last one stored.
        pub newest_first: bool,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Lists every agent's private episodes too. Only the application can, and only if it names no `agent`.
        pub include_private: bool,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListEpisodes {
    text: [session, external_id, agent, cursor],
    optional: [quarantined: bool, limit: usize],
    plain: [newest_first: bool, include_private: bool],
});
from_unit!(ListEpisodes);

response! {
    /// A page of episodes.
    pub struct Episodes {
        /// The page.
        pub episodes: Vec<Episode>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

request! {
    /// Names an episode. Its id converts into one.
    pub struct GetEpisode {
        /// Retentio's id for it.
        pub id: String,
        /// The agent that asks, which does not see other agents' private episodes.
        pub agent: Option<String>,
    }
}

setters!(GetEpisode { text: [agent] });

request! {
    /// Says whether a recalled episode helped.
    pub struct Feedback {
        /// Retentio's id for it.
        pub id: String,
        /// `true` by default. With `false` it ranks lower.
        pub useful: Option<bool>,
        /// The agent that says so, which does not see other agents' private episodes.
        pub agent: Option<String>,
    }
}

setters!(Feedback { text: [agent], optional: [useful: bool] });

impl Feedback {
    /// Marks an episode as useful, unless [`useful`](Self::useful) says otherwise.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

impl From<&str> for GetEpisode {
    fn from(id: &str) -> Self {
        Self { id: id.to_owned(), agent: None }
    }
}

request! {
    /// Names a short-term buffer. A session converts into one.
    pub struct Buffer {
        /// The session.
        pub session: String,
        /// How many of its last turns; 20 by default.
        pub turns: Option<usize>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
    }
}

setters!(Buffer { text: [agent], optional: [turns: usize], });

impl From<&str> for Buffer {
    fn from(session: &str) -> Self {
        Self { session: session.to_owned(), ..Self::default() }
    }
}
