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

/// How a task, a plan or a problem ended, or how a remedy fared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It was done, or fixed; of a remedy, it worked.
    #[default]
    Done,
    /// It was cancelled or given up; of a remedy, it failed.
    Dropped,
}

/// Where a rule applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleScope {
    /// To its speaker, wherever they work.
    Personal,
    /// To this project, team or company.
    Project,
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
    /// When a task is due, where its sentence does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<RuleScope>,
}

impl Claim {
    /// Whether it withdraws or closes a fact that a caller named. It repeats that fact's words, and is no source of them.
    pub fn is_verdict(&self) -> bool {
        self.effect == Effect::Invalidates || self.effect == Effect::Ends && self.outcome.is_some()
    }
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
            _ if claim.is_verdict() => format!("Closed: {}", claim.text),
            _ => claim.text.clone(),
        };
        self.claims.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
