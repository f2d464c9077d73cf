//! One piece of a working memory.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result, Time, id, limits};

/// What an item is. Kinds are rendered in this order, the stable ones first, so that providers' prompt caches hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ItemKind {
    /// A rule from the caller. It is never evicted.
    Constraint,
    /// A standing rule or a firm fact. The profile takes at most a quarter of the budget.
    Profile,
    /// What the caller is doing now.
    Task,
    /// A fact that bears on the query.
    Fact,
    /// A recalled episode.
    Episode,
    /// One of the latest turns of the session.
    Turn,
    /// The output of a tool.
    ToolResult,
    /// The agent's own note.
    Thought,
}

impl ItemKind {
    /// The priority of an item that names none.
    pub fn default_priority(self) -> f64 {
        match self {
            Self::Constraint => 1.0,
            Self::Task => 0.95,
            Self::Profile => 0.85,
            Self::Turn => 0.75,
            Self::ToolResult => 0.7,
            Self::Fact | Self::Episode => 0.55,
            Self::Thought => 0.3,
        }
    }
}

/// One piece of a working memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Item {
    /// Names it, for updates. A random one is given by default.
    #[serde(default = "new_id")]
    pub id: String,
    /// What it is.
    pub kind: ItemKind,
    /// Its text.
    pub text: String,
    /// From 0 to 1; by default, that of its kind.
    pub priority: Option<f64>,
    /// When it leaves of itself.
    pub expires_at: Option<Time>,
    /// Who said it.
    pub speaker: Option<String>,
    /// A remark in brackets after it, such as "confirmed".
    pub remark: Option<String>,
    /// A heading that it shares with its neighbours, such as the date of its session.
    pub heading: Option<String>,
    /// Its place among the items of its kind. Those with none keep the order in which they were added.
    pub order: Option<[i64; 3]>,
}

crate::setters!(Item {
    text: [speaker, remark, heading],
    optional: [expires_at: Time, order: [i64; 3]],
});

fn new_id() -> String {
    id::random("item")
}

impl Item {
    /// An item with its kind's priority.
    pub fn new(kind: ItemKind, text: impl Into<String>) -> Self {
        Self::named(new_id(), kind, text)
    }

    /// The same with an id, which spares drawing one.
    #[doc(hidden)]
    pub fn named(id: impl Into<String>, kind: ItemKind, text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            id: id.into(),
            kind,
            text,
            priority: None,
            expires_at: None,
            speaker: None,
            remark: None,
            heading: None,
            order: None,
        }
    }

    /// Sets `id`.
    #[must_use]
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Sets `priority`.
    #[must_use]
    pub fn with_priority(self, priority: f64) -> Self {
        Self { priority: Some(priority), ..self }
    }

    /// Its own priority, or else that of its kind.
    pub fn priority(&self) -> f64 {
        self.priority.unwrap_or(self.kind.default_priority())
    }

    pub(super) fn is_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    /// Refuses what cannot be rendered, naming the field.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        if self.text.trim().is_empty() {
            return Err(Error::invalid("text", "it is empty; give the item's text"));
        }
        limits::at_most("text", self.text.len(), limits::CONTENT_BYTES, "bytes")?;
        limits::in_range("priority", self.priority, 0.0, 1.0)
    }
}
