//! What a text says, before it is known who said it or whether it still holds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Time;

/// How far a source is believed, lowest first. Lower trust never supersedes higher.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trust {
    /// The output of a tool.
    Tool,
    /// Supplied by an agent.
    Agent,
    /// Imported from a system of record.
    Import,
    /// The person's own words, and notes.
    #[default]
    Person,
    /// Written and pinned by the application.
    Application,
}

/// What a claim does to the fact that it names.
// A variant's number goes into the ids of assertions, so a new one comes last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It holds, from `valid_from`.
    #[default]
    States,
    /// It held until `valid_from`, and no longer does: the X of "moved from X to Y", or of "I used to X".
    Ends,
    /// It is withdrawn, for `reason`.
    Invalidates,
}

/// One thing that a text says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Claim {
    /// Who or what it is about. The entity itself is named by its id.
    pub subject: String,
    /// In snake case, such as `lives_in`.
    pub predicate: String,
    /// What a general predicate is of: the "followers" of a `count`.
    pub topic: Option<String>,
    /// A short phrase.
    pub object: String,
    /// The text says that it is not so.
    pub negated: bool,
    pub effect: Effect,
    /// The claim as a third-person sentence.
    pub text: String,
    /// The span of the source that supports it.
    pub quote: String,
    pub confidence: f64,
    /// When it became true, if the text says; else the time of its episode counts.
    pub valid_from: Option<Time>,
    pub valid_until: Option<Time>,
    /// Why a rule was made, or a fact withdrawn.
    pub reason: Option<String>,
}

/// Claims that came with an episode, and were not extracted from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Supplied {
    pub trust: Trust,
    /// The system that they came from, such as `crm`.
    pub source: Option<String>,
    pub claims: Vec<Claim>,
}

impl Supplied {
    /// The content of an episode that holds nothing but these claims.
    pub fn sentences(&self) -> String {
        let line = |claim: &Claim| match claim.effect {
            Effect::Invalidates => format!("Withdrawn: {}", claim.text),
            _ => claim.text.clone(),
        };
        self.claims.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
