use retentio_core::setters;
use serde_json::Value;

use crate::{Context, Primed};

request! {
    /// One turn of an agent: a conversation that is waiting for the model's reply. Text converts into one.
    pub struct Turn {
        /// The conversation so far, in OpenAI's or Anthropic's shape. Only the turns that are new are stored, and system
        /// messages never are.
        #[schema(value_type = Vec<Object>)]
        pub messages: Vec<Value>,
        /// The conversation's name. Without it, the messages go on from the stored turns that they repeat.
        pub session: Option<String>,
        /// The `reply_id` of the reply that the messages follow, for a client that does not send the history again.
        pub previous_reply_id: Option<String>,
        /// The agent that is serving the entity.
        pub agent: Option<String>,
        /// How to make the context. Its query is the user's last message by default, and its `agent` is not read.
        pub context: Context,
    }
}

setters!(Turn { text: [session, previous_reply_id, agent], plain: [context: Context] });

impl Turn {
    /// A turn with this history, the newest message last.
    pub fn new(messages: impl IntoIterator<Item = Value>) -> Self {
        Self { messages: messages.into_iter().collect(), ..Self::default() }
    }
}

impl From<&str> for Turn {
    fn from(message: &str) -> Self {
        Self::new([serde_json::json!({"role": "user", "content": message})])
    }
}

response! {
    /// A turn whose messages have been stored.
    pub struct OpenTurn {
        /// What to give the model, beside the messages.
        pub context: Primed,
        /// The session in which they were stored.
        pub session: String,
        /// Names the last of them, for `end_turn`.
        pub after: String,
        /// How many were new.
        pub stored: usize,
        /// How many of those try to instruct the agent, and are held back until released.
        #[serde(default)]
        pub quarantined: usize,
        /// The reply is stored under the same agent as the messages.
        #[serde(skip)]
        pub(crate) agent: Option<String>,
    }
}

request! {
    /// The model's reply to a turn.
    pub struct EndTurn {
        /// What the model said, in OpenAI's or Anthropic's shape.
        #[schema(value_type = Vec<Object>)]
        pub messages: Vec<Value>,
        /// The `session` of the open turn.
        #[schema(required = true, default = json!(null))]
        pub session: String,
        /// The `after` of the open turn.
        #[schema(required = true, default = json!(null))]
        pub after: String,
        /// The agent that is serving the entity.
        pub agent: Option<String>,
        /// The provider's id for the reply, by which a later turn can go on from it.
        pub reply_id: Option<String>,
    }
}

setters!(EndTurn { text: [agent, reply_id] });

impl EndTurn {
    /// The reply to `turn`, by the agent that began it.
    pub fn new(turn: &OpenTurn, messages: impl IntoIterator<Item = Value>) -> Self {
        let (session, after) = (turn.session.clone(), turn.after.clone());
        Self { messages: messages.into_iter().collect(), session, after, agent: turn.agent.clone(), reply_id: None }
    }
}
