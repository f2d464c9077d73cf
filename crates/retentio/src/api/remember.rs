use retentio_core::{NewEpisode, setters};
use serde_json::Value;

request! {
    /// Episodes to store. Text, an episode or a list of episodes converts into one.
    pub struct Remember {
        /// Up to 1,000, together with `messages`.
        #[serde(deserialize_with = "retentio_core::parts::episodes")]
        pub episodes: Vec<NewEpisode>,
        /// Messages in OpenAI's or Anthropic's shape. They are stored after `episodes`.
        #[schema(value_type = Vec<Object>)]
        pub messages: Vec<Value>,
        /// The session of those that name none.
        pub session: Option<String>,
        /// The agent of those that name none.
        pub agent: Option<String>,
        /// How far they, and the entity's earlier writes, must have got before the reply.
        pub wait: Wait,
        /// What to do when an `external_id` is stored already with other content.
        pub on_conflict: OnConflict,
        /// Stores an episode even though one with its `external_id` was erased.
        pub restore_erased: bool,
        /// When to stop waiting; two minutes by default, and 0 means never. The episodes are stored either way.
        pub deadline_ms: Option<u64>,
    }
}

setters!(Remember {
    text: [session, agent],
    optional: [deadline_ms: u64],
    plain: [wait: Wait, on_conflict: OnConflict, restore_erased: bool],
});

impl Remember {
    /// Stores these episodes.
    pub fn new(episodes: impl IntoIterator<Item = NewEpisode>) -> Self {
        Self { episodes: episodes.into_iter().collect(), ..Self::default() }
    }

    /// Stores messages in OpenAI's or Anthropic's shape.
    pub fn messages(messages: impl IntoIterator<Item = Value>) -> Self {
        Self { messages: messages.into_iter().collect(), ..Self::default() }
    }
}

impl From<Vec<NewEpisode>> for Remember {
    fn from(episodes: Vec<NewEpisode>) -> Self {
        Self::new(episodes)
    }
}

impl From<NewEpisode> for Remember {
    fn from(episode: NewEpisode) -> Self {
        Self::new([episode])
    }
}

impl From<&str> for Remember {
    fn from(content: &str) -> Self {
        NewEpisode::new(content).into()
    }
}

choice! {
    /// How far a write must have got.
    pub enum Wait {
        /// On disk, and found by its words.
        #[default]
        Stored,
        /// Found by its meaning too.
        Searchable,
        /// Its facts have been learned too.
        Consolidated,
    }
}

choice! {
    /// How far an episode has got.
    pub enum State {
        /// On disk, and found by its words.
        #[default]
        Stored,
        /// Found by its meaning too.
        Searchable,
        /// Its facts have been learned too.
        Consolidated,
        /// It is stored, but one of its jobs has failed for good.
        Failed,
    }
}

choice! {
    /// What to do when an `external_id` is stored already with other content.
    pub enum OnConflict {
        /// Refuse the whole write.
        #[default]
        Refuse,
        /// Append a revision, which replaces the earlier episode in recall.
        Revise,
        /// Keep the stored one, and say so in the receipt.
        Keep,
    }
}

response! {
    /// What a write did.
    pub struct Remembered {
        /// One for each episode, in order.
        pub episodes: Vec<Receipt>,
        /// Parts of the messages that were not text, such as images.
        pub skipped_parts: usize,
        /// Why the state asked for was not reached.
        pub degraded: Vec<String>,
        /// What is worth knowing although all went as it should, such as turns in a language that gives no facts.
        pub warnings: Vec<String>,
    }
}

response! {
    /// What became of one episode.
    pub struct Receipt {
        /// Its id, or that of the episode which it duplicates. Null only if that one was erased.
        pub id: Option<String>,
        /// The caller's id for it.
        pub external_id: Option<String>,
        /// Nothing was stored, since its `external_id` is known.
        pub duplicate: bool,
        /// How far it has got.
        pub state: State,
        /// It tries to instruct the agent, and is held back until released.
        pub quarantined: bool,
        /// How many credentials were replaced in it.
        pub redactions: usize,
        /// It is a duplicate with other content, and the stored one was kept.
        pub conflict: bool,
        /// It is a duplicate of an episode that was erased.
        pub erased: bool,
    }
}

request! {
    /// A wait for an entity's background work.
    pub struct Settle {
        /// How far it must have got; `consolidated` by default.
        pub wait: Option<Wait>,
        /// When to stop waiting; never by default.
        pub deadline_ms: Option<u64>,
    }
}

setters!(Settle { optional: [wait: Wait, deadline_ms: u64], });
from_unit!(Settle);

response! {
    /// The work that was left when the wait ended.
    pub struct Settled {
        /// Jobs still to run.
        pub pending: usize,
        /// Jobs that have failed for good.
        pub failed: usize,
        /// Why.
        pub degraded: Vec<String>,
    }
}
