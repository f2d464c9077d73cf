//! What happened, word for word.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::claim::Supplied;
use crate::{Error, Result, Time, id, json, limits};

/// What stands where words were erased.
pub const ERASED: &str = "[erased]";

/// The caller's own fields. They are data: no key has any power over scope or access.
pub type Metadata = serde_json::Map<String, Value>;

/// Who said it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A person.
    #[default]
    User,
    /// The agent.
    Assistant,
    /// The agent's instructions.
    System,
    /// The output of a tool.
    Tool,
    /// A record that the application or an agent writes about the entity, such as a ticket.
    Note,
}

impl Role {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::System => "system",
            Self::Tool => "tool",
            Self::Note => "note",
        }
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        json::from_value(text.to_lowercase().into())
    }
}

/// Which of an entity's agents can see an episode, and what is learned from it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Visibility {
    /// All of them.
    #[default]
    Shared,
    /// Only the agent that wrote it.
    Private,
}

/// An episode to store. Only `content` is required.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NewEpisode {
    /// The text. JSON also takes an array of content parts, whose text is kept in order.
    #[serde(deserialize_with = "crate::content::text_of_content")]
    #[schema(required = true, default = json!(null))]
    pub content: String,
    /// Who said it; `user` by default.
    pub role: Role,
    /// The speaker's name.
    pub name: Option<String>,
    /// The speaker's id, where names are not unique.
    pub speaker_id: Option<String>,
    /// The conversation that it belongs to.
    pub session: Option<String>,
    /// The agent that was serving the entity.
    pub agent: Option<String>,
    /// When it was said; now by default.
    pub time: Option<Time>,
    /// The caller's id for it. Writing it again stores nothing.
    pub external_id: Option<String>,
    /// What the entity is, such as `person`, `organisation` or `project`.
    pub entity_type: Option<String>,
    /// The caller's summary, which is searched too.
    pub summary: Option<String>,
    /// The type of interaction, such as `support_ticket`.
    pub kind: Option<String>,
    /// What was done.
    pub actions: Vec<String>,
    /// How it ended, such as `resolved` or `escalated`.
    pub outcome: Option<String>,
    /// From -1 to 1.
    pub sentiment: Option<f64>,
    /// From 0 to 1; by default the importance rules decide.
    pub importance: Option<f64>,
    /// `private` needs `agent`. By default `shared`, or for a revision, as it was.
    pub visibility: Option<Visibility>,
    /// When its text, and the facts learned from it, are to be forgotten.
    pub expires_at: Option<Time>,
    /// The caller's own fields.
    #[schema(value_type = Object)]
    pub metadata: Metadata,
    /// `false` keeps it searchable, but learns no facts from it.
    pub consolidate: Option<bool>,
    /// How many parts of its JSON content were not text.
    #[doc(hidden)]
    #[serde(skip)]
    pub skipped_parts: usize,
}

crate::setters!(NewEpisode {
    text: [name, speaker_id, session, agent, external_id, entity_type, summary, kind, outcome],
    optional: [time: Time, sentiment: f64, importance: f64, expires_at: Time, consolidate: bool, visibility: Visibility],
    plain: [role: Role, actions: Vec<String>, metadata: Metadata],
});

impl NewEpisode {
    /// Something that a user said, unless [`role`](Self::role) says otherwise.
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    /// Refuses what cannot be stored, naming the field.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        if self.content.trim().is_empty() {
            return Err(Error::invalid("content", "it is empty; give the text to remember"));
        }
        limits::at_most("content", self.content.len(), limits::CONTENT_BYTES, "bytes")?;
        limits::at_most("summary", self.summary.as_ref().map_or(0, String::len), limits::SUMMARY_BYTES, "bytes")?;
        limits::at_most("actions", self.actions.len(), limits::ACTIONS, "actions")?;
        self.actions.iter().try_for_each(|action| limits::name("actions", action))?;
        for (field, value) in [
            ("name", &self.name),
            ("speaker_id", &self.speaker_id),
            ("session", &self.session),
            ("agent", &self.agent),
            ("external_id", &self.external_id),
            ("entity_type", &self.entity_type),
            ("kind", &self.kind),
            ("outcome", &self.outcome),
        ] {
            value.as_deref().map_or(Ok(()), |value| limits::name(field, value))?;
        }
        limits::in_range("importance", self.importance, 0.0, 1.0)?;
        limits::in_range("sentiment", self.sentiment, -1.0, 1.0)?;
        if self.visibility == Some(Visibility::Private) && self.agent.is_none() {
            return Err(Error::invalid("visibility", "a private episode belongs to an agent; give `agent` too"));
        }
        if self.metadata.values().any(|value| json::is_deeper_than(value, limits::METADATA_DEPTH - 1)) {
            let problem = format!("it nests more than {} levels deep; flatten it", limits::METADATA_DEPTH);
            return Err(Error::invalid("metadata", problem));
        }
        let metadata_bytes = serde_json::to_vec(&self.metadata).map_or(0, |bytes| bytes.len());
        limits::at_most("metadata", metadata_bytes, limits::METADATA_BYTES, "bytes")
    }

    /// Calls `change` on the content, summary, actions and metadata: the fields that hold free text.
    #[doc(hidden)]
    pub fn for_each_text(&mut self, change: &mut dyn FnMut(&mut String)) {
        std::iter::once(&mut self.content).chain(&mut self.summary).chain(&mut self.actions).for_each(&mut *change);
        let mut metadata = Value::Object(std::mem::take(&mut self.metadata));
        json::for_each_string(&mut metadata, change);
        if let Value::Object(fields) = metadata {
            self.metadata = fields;
        }
    }

    /// Replaces NUL in every field, by the rule in [`json`].
    #[doc(hidden)]
    pub fn mend(&mut self) {
        self.for_each_text(&mut json::mend_text);
        let names = [&mut self.name, &mut self.speaker_id, &mut self.session, &mut self.agent];
        let labels = [&mut self.external_id, &mut self.entity_type, &mut self.kind, &mut self.outcome];
        names.into_iter().chain(labels).flatten().for_each(json::mend_text);
    }

    /// The episode as it will be stored, but for its place in the entity's order.
    #[doc(hidden)]
    pub fn into_episode(self, entity: &str, recorded_at: Time, usual_importance: f64) -> Episode {
        Episode {
            id: id::random("ep"),
            importance: self.importance.unwrap_or(usual_importance),
            external_id: self.external_id,
            entity: entity.to_owned(),
            entity_type: self.entity_type,
            agent: self.agent,
            session: self.session,
            role: self.role,
            name: self.name,
            speaker_id: self.speaker_id,
            time: self.time.unwrap_or(recorded_at),
            recorded_at,
            content: self.content,
            summary: self.summary,
            kind: self.kind,
            actions: self.actions,
            outcome: self.outcome,
            sentiment: self.sentiment,
            visibility: self.visibility.unwrap_or_default(),
            facts_expire: self.expires_at.is_some(),
            expires_at: self.expires_at,
            metadata: self.metadata,
            consolidate: self.consolidate.unwrap_or(true),
            ..Episode::default()
        }
    }
}

/// Why an episode is hidden, and for how long.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Hold {
    /// The id of the episode that asked for something to be forgotten.
    pub wish: String,
    /// When those words are erased. Null if the wish came in an import or a second reading.
    pub erase_at: Option<Time>,
}

impl Hold {
    #[doc(hidden)]
    pub fn new(wish: &str, erase_at: Option<Time>) -> Self {
        Self { wish: wish.to_owned(), erase_at }
    }
}

/// What came of a wish to be forgotten.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Wish {
    /// The predicates of what it matched. Empty if nothing did.
    pub kinds: Vec<String>,
    /// It was released, and so hides nothing.
    pub undone: bool,
}

/// A stored episode.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Episode {
    /// Retentio's id for it.
    pub id: String,
    /// The caller's id for it.
    pub external_id: Option<String>,
    /// The entity that it is about.
    pub entity: String,
    /// What the entity is.
    pub entity_type: Option<String>,
    /// The agent that was serving the entity.
    pub agent: Option<String>,
    /// The conversation that it belongs to.
    pub session: Option<String>,
    /// Who said it.
    pub role: Role,
    /// The speaker's name.
    pub name: Option<String>,
    /// The speaker's id.
    pub speaker_id: Option<String>,
    /// When it was said.
    pub time: Time,
    /// When it was stored, by the database's clock.
    pub recorded_at: Time,
    /// The text, whole. Empty once it has expired.
    pub content: String,
    /// The caller's summary.
    pub summary: Option<String>,
    /// A summary made by consolidation.
    pub generated_summary: Option<String>,
    /// The ids of the other episodes that were read to make that summary. It is forgotten with any of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub summary_sources: Vec<String>,
    /// The type of interaction.
    pub kind: Option<String>,
    /// What was done.
    pub actions: Vec<String>,
    /// How it ended.
    pub outcome: Option<String>,
    /// From -1 to 1.
    pub sentiment: Option<f64>,
    /// From 0 to 1, before decay.
    pub importance: f64,
    /// Which agents can see it.
    pub visibility: Visibility,
    /// When its text is to be forgotten.
    pub expires_at: Option<Time>,
    /// The caller's own fields.
    #[schema(value_type = Object)]
    pub metadata: Metadata,
    /// Whether facts are learned from it.
    pub consolidate: bool,
    /// It is kept out of recall and contexts until it is released: it tries to instruct the agent, or is `withheld`.
    pub quarantined: bool,
    /// The wishes to be forgotten that hide it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Hold>,
    /// What came of the wish to be forgotten that it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wish: Option<Wish>,
    /// Its text has been removed by expiry.
    pub expired: bool,
    /// It named its own `expires_at`, so its facts go then too. A retention policy keeps typed facts.
    pub facts_expire: bool,
    /// Some of its words were erased, and `[erased]` stands in their place.
    pub partly_erased: bool,
    /// The id of the episode that this one revises.
    pub revises: Option<String>,
    /// The id of the revision that replaced it in recall.
    pub revised_by: Option<String>,
    /// Times marked useful, less times marked not useful.
    pub feedback: i32,
    /// It records a direct write, a table row, a correction or an invalidation, and is not recalled.
    pub hidden: bool,
    /// Facts that came with it, and were not extracted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub supplied: Option<Supplied>,
    /// Its place in the order in which the entity's episodes were stored, from 1.
    #[serde(skip)]
    #[doc(hidden)]
    pub seq: i64,
}

impl Episode {
    /// The speaker's name, or else their role.
    pub fn speaker(&self) -> &str {
        self.name.as_deref().unwrap_or(self.role.as_str())
    }

    /// The agent to which it is private, if it is.
    pub fn private_to(&self) -> Option<&str> {
        self.agent.as_deref().filter(|_| self.visibility == Visibility::Private)
    }

    /// Whether a caller acting as `agent` may see it.
    pub fn is_visible_to(&self, agent: Option<&str>) -> bool {
        self.private_to().is_none_or(|owner| Some(owner) == agent)
    }

    /// Whether its text is forgotten at `now`, swept yet or not.
    pub fn is_expired(&self, now: Time) -> bool {
        self.expired || self.expires_at.is_some_and(|end| end <= now)
    }

    /// Removes its text, as expiry does. Who spoke, when, and how it ended stay.
    #[doc(hidden)]
    pub fn expire(&mut self) {
        (self.summary, self.generated_summary, self.expired) = (None, None, true);
        self.content.clear();
        self.metadata.clear();
        self.supplied.take_if(|_| self.facts_expire);
    }

    /// Its `external_id`, if that is one which people use, such as `TK-152`, and not a program's own.
    #[doc(hidden)]
    pub fn label(&self) -> Option<&str> {
        let is_plain = |id: &&str| id.chars().all(|it| it.is_alphanumeric() || "-_#./ ".contains(it));
        let id = self.external_id.as_deref().filter(|id| (4..=20).contains(&id.len()) && is_plain(id));
        let count = |id: &str, is_one: fn(&char) -> bool| id.chars().filter(is_one).count();
        // "m17" is a place in a file.
        id.filter(|id| count(id, char::is_ascii_digit) >= if count(id, |it| !it.is_ascii_digit()) > 1 { 1 } else { 4 })
    }

    /// Whether it is held back for trying to instruct the agent.
    #[doc(hidden)]
    pub fn is_suspect(&self) -> bool {
        self.quarantined && self.withheld.is_empty()
    }

    /// When a sweep next has work to do on it.
    #[doc(hidden)]
    pub fn next_sweep(&self) -> Option<Time> {
        let expiry = self.expires_at.filter(|_| !self.expired);
        self.withheld.iter().filter_map(|hold| hold.erase_at).chain(expiry).min()
    }

    /// Whether facts are to be learned from it.
    #[doc(hidden)]
    pub fn is_readable(&self) -> bool {
        self.consolidate && self.is_searchable()
    }

    /// Whether it belongs in a search index, leaving aside who asks and when.
    #[doc(hidden)]
    pub fn is_searchable(&self) -> bool {
        !(self.hidden || self.quarantined || self.expired || self.revised_by.is_some())
    }
}
