use std::collections::BTreeMap;

use retentio_core::working::{Encoding, Item, ItemKind, Snapshot, WorkingMemory};
use retentio_core::{Result, Time, setters};

use crate::{Mode, Recall};

request! {
    /// A request for the text of a prompt. A query converts into one.
    pub struct Context {
        /// What the prompt is about; by default, the task. With neither, the latest episodes are shown.
        pub query: Option<String>,
        /// The most tokens in the text; 6,000 by default.
        pub budget: Option<usize>,
        /// The vocabulary in which they are counted.
        pub encoding: Option<Encoding>,
        /// `fast` by default.
        pub mode: Option<Mode>,
        /// The moment against which ages, and phrases such as "last week", are read.
        pub now: Option<Time>,
        /// Hits of lower relevance are left out.
        pub min_relevance: Option<f64>,
        /// The session whose last turns are shown.
        pub session: Option<String>,
        /// The turns before the query, oldest first, with which a follow-up is read. By default, those of `session`.
        pub history: Vec<String>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Other entities of the tenant to draw on as well.
        pub also: Vec<String>,
        /// Rules that are always shown. It is an error if they cannot fit.
        pub constraints: Vec<String>,
        /// What the caller is doing now.
        pub task: Option<String>,
        /// The output of tools, oldest first.
        pub tool_results: Vec<String>,
        /// The agent's own notes, oldest first.
        pub thoughts: Vec<String>,
        /// Filters and weights for the search. Its `agent` and `also` are not read.
        pub recall: Option<Recall>,
        /// A model that would run past this is left out, and the reply says so. 0 means none.
        pub deadline_ms: Option<u64>,
    }
}

setters!(Context {
    text: [session, agent, task],
    optional: [budget: usize, encoding: Encoding, mode: Mode, now: Time, min_relevance: f64, recall: Recall, deadline_ms: u64],
    plain: [history: Vec<String>, also: Vec<String>, constraints: Vec<String>, tool_results: Vec<String>, thoughts: Vec<String>],
});
from_unit!(Context);

impl Context {
    /// A context for this query, with the default settings.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: Some(query.into()), ..Self::default() }
    }
}

impl From<&str> for Context {
    fn from(query: &str) -> Self {
        Self::new(query)
    }
}

request! {
    /// A request for the text to start a conversation with.
    pub struct Brief {
        /// The most tokens in the text; 1,500 by default.
        pub budget: Option<usize>,
        /// The vocabulary in which they are counted.
        pub encoding: Option<Encoding>,
        /// The moment at which things are open, due or recent.
        pub now: Option<Time>,
        /// The session that is starting, and so is not the last conversation.
        pub session: Option<String>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// Other entities of the tenant to draw on as well.
        pub also: Vec<String>,
        /// How long to wait for the latest writes to be read. 0 means without limit.
        pub deadline_ms: Option<u64>,
    }
}

setters!(Brief {
    text: [session, agent],
    optional: [budget: usize, encoding: Encoding, now: Time, deadline_ms: u64],
    plain: [also: Vec<String>],
});
from_unit!(Brief);

response! {
    /// A working memory, rendered.
    pub struct Primed {
        /// The text for the prompt.
        pub text: String,
        /// Its length, never over the budget.
        pub tokens: usize,
        /// The budget.
        pub budget: usize,
        /// The vocabulary in which they are counted.
        pub encoding: Encoding,
        /// The share of the budget in use, from 0 to 1.
        pub utilisation: f64,
        /// What is in the text, in order.
        pub items: Vec<Item>,
        /// The tokens of each kind of item. The rest are headings.
        pub tokens_by_kind: BTreeMap<ItemKind, usize>,
        /// What did not fit, highest priority first.
        pub left_out: Vec<LeftOut>,
        /// What the search had to do without, and why.
        pub degraded: Vec<String>,
    }
}

impl Primed {
    pub(crate) fn of(memory: WorkingMemory) -> Self {
        let (mut items, mut tokens_by_kind) = (Vec::new(), BTreeMap::new());
        for (item, tokens) in memory.items() {
            *tokens_by_kind.entry(item.kind).or_default() += tokens;
            items.push(item.clone());
        }
        let (text, tokens, utilisation) = (memory.render(), memory.tokens(), memory.utilisation());
        let Snapshot { budget, encoding, .. } = memory.into();
        Self { text, tokens, budget, encoding, utilisation, items, tokens_by_kind, ..Self::default() }
    }

    /// The working memory behind the text, to add to as the agent goes on.
    pub fn working_memory(&self) -> Result<WorkingMemory> {
        Snapshot { budget: self.budget, encoding: self.encoding, items: self.items.clone() }.try_into()
    }
}

/// An item that did not fit.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct LeftOut {
    /// The id of its episode or fact, or its place in the request.
    pub id: String,
    /// What it is.
    pub kind: ItemKind,
    /// Its priority.
    pub priority: f64,
    /// How its text starts.
    #[serde(default)]
    pub text: String,
}

request! {
    /// A working memory to put aside. A `WorkingMemory` converts into one.
    pub struct Pause {
        /// Its name, in place of any with the same; a new one by default.
        pub id: Option<String>,
        /// Its items, as `context` returns them.
        pub items: Vec<Item>,
        /// Its budget, which they must fit.
        pub budget: Option<usize>,
        /// The vocabulary in which that is counted.
        pub encoding: Option<Encoding>,
        /// How long to keep it; a day by default, up to 90 days.
        pub ttl_seconds: Option<u32>,
        /// The agent that it belongs to. Only the same agent can resume it.
        pub agent: Option<String>,
    }
}

setters!(Pause { text: [id, agent], optional: [ttl_seconds: u32], });

impl From<WorkingMemory> for Pause {
    fn from(memory: WorkingMemory) -> Self {
        let Snapshot { budget, encoding, items } = memory.into();
        Self { items, budget: Some(budget), encoding: Some(encoding), ..Self::default() }
    }
}

response! {
    /// A working memory that has been put aside.
    pub struct Paused {
        /// Its name.
        pub id: String,
        /// When it is dropped.
        pub expires_at: Time,
    }
}

request! {
    /// Names a paused working memory. Its id converts into one.
    pub struct PausedId {
        /// Its name.
        pub id: String,
        /// The agent that paused it.
        pub agent: Option<String>,
    }
}

setters!(PausedId { text: [agent] });

impl From<&str> for PausedId {
    fn from(id: &str) -> Self {
        Self { id: id.to_owned(), agent: None }
    }
}

response! {
    /// The end of a paused working memory.
    pub struct Discarded {
        /// Whether it was there.
        pub discarded: bool,
    }
}
