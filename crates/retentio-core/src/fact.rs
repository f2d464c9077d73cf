//! What is true, or was: an assertion is a claim with its source, and a fact is their fold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::link::{Link, LinkKind, Sign};
use crate::predicate::NOTE;
use crate::{Claim, Effect, Episode, Outcome, RuleScope, Time, Trust, id, name};

/// The confidence of a plain statement.
pub const PLAIN_CONFIDENCE: f64 = 0.75;
/// Claims below this are dropped.
pub const LEAST_CONFIDENCE: f64 = 0.4;
/// Takes the place of a quote once its episode has expired.
pub const EXPIRED_QUOTE: &str = "[expired]";

/// This source said this, valid from then, recorded now.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assertion {
    pub id: String,
    pub claim: Claim,
    /// The id of the episode that says it.
    pub episode: String,
    /// The ids of the other episodes that were read to make it. Erasing any of them erases it.
    pub read: Vec<String>,
    pub trust: Trust,
    /// The system that supplied it, or the extractor that found it.
    pub source: Option<String>,
    /// The only agent that may see it.
    pub private_to: Option<String>,
    /// The time of its episode.
    pub said_at: Time,
    /// The `seq` of its episode, and its place among that episode's claims. They order what was said at one time.
    pub place: (i64, usize),
    pub recorded_at: Time,
    /// When its episode was revised or extracted again.
    pub retired_at: Option<Time>,
    /// When it is forgotten, with its episode's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// Whose word it is in an organisation or a project, if it is a rule or may end one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_by: Option<Setter>,
    /// A hash of its episode's session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign: Option<Sign>,
    /// The ids of the turns just before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// The wishes to be forgotten that hide it, each with whether it is what they name, or only repeats that.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub withheld: BTreeMap<String, bool>,
}

/// Whose word a rule is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setter {
    /// As it is shown.
    pub name: String,
    /// The id or name of a speaker who is one among several, and so cannot overturn another's rule.
    pub speaker: Option<String>,
}

impl Assertion {
    /// The claim at `index` among those of an episode. Its id follows from the two, so recording it again adds nothing.
    pub fn new(episode: &Episode, index: usize, claim: Claim, trust: Trust, recorded_at: Time) -> Self {
        let names = [&claim.subject, &claim.predicate, claim.topic.as_deref().unwrap_or(""), &claim.object];
        let [subject, predicate, topic, object] = names.map(name::key);
        let manner = format!("{} {} {:?}", claim.negated, claim.effect as u8, claim.valid_from.map(Time::micros));
        let assertion = Self {
            id: id::derived("as", &[&episode.id, &subject, &predicate, &topic, &object, &manner]),
            claim,
            episode: episode.id.clone(),
            trust,
            private_to: episode.private_to().map(str::to_owned),
            said_at: episode.time,
            place: (episode.seq, index),
            recorded_at,
            conversation: episode.session.as_ref().map(|session| id::hex(&id::digest(&[session.as_bytes()])[..6])),
            ..Self::default()
        };
        Self { expires_at: episode.expires_at.filter(|_| assertion.expires_with(episode)), ..assertion }
    }

    /// Whether it goes when its episode's text does.
    pub fn expires_with(&self, episode: &Episode) -> bool {
        episode.facts_expire || self.copies_words()
    }

    /// Whether it is a note that was read from its episode. That is a copy of words, so it must not outlive them.
    pub fn copies_words(&self) -> bool {
        self.claim.predicate == NOTE && !self.claim.quote.is_empty() || self.is_link(LinkKind::Tries)
    }

    pub fn is_link(&self, kind: LinkKind) -> bool {
        self.link.as_ref().is_some_and(|link| link.kind == kind)
    }

    /// Whether its sentence can be a fact's. That of a cue, or of most links, cannot.
    pub fn has_sentence(&self) -> bool {
        !self.claim.is_cue() && self.link.as_ref().is_none_or(Link::states)
    }

    /// Whether a fact rests on it, and not only what became of that fact.
    pub fn is_source(&self) -> bool {
        self.link.as_ref().is_none_or(Link::states) && !self.claim.is_verdict()
    }

    /// Whether the store believed it at `time`; with none, whether it does now.
    pub fn is_known_at(&self, time: Option<Time>) -> bool {
        match time {
            Some(time) => self.recorded_at <= time && self.retired_at.is_none_or(|retired| time < retired),
            None => self.retired_at.is_none(),
        }
    }
}

/// Where a fact stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It holds.
    #[default]
    Current,
    /// It will hold.
    Scheduled,
    /// A source of higher trust says otherwise.
    Disputed,
    /// It held, and has ended.
    Superseded,
    /// It was withdrawn.
    Invalidated,
}

/// Something that is true, or was, over one interval of time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Fact {
    /// Stays the same as more is learned.
    pub id: String,
    /// The entity in whose memory it is.
    pub entity: String,
    /// Who or what it is about. The entity itself is named by its id.
    pub subject: String,
    /// Such as `lives_in`.
    pub predicate: String,
    /// What a general predicate is of: the "followers" of a `count`.
    pub topic: Option<String>,
    /// The value.
    pub object: String,
    /// It is known not to be so.
    pub negated: bool,
    /// The fact as a sentence.
    pub text: String,
    /// From 0 to 1. It rises with each episode that says the same.
    pub confidence: f64,
    /// Where it stands.
    pub status: Status,
    /// When it became true, or was first heard of.
    pub valid_from: Time,
    /// When it ended.
    pub valid_until: Option<Time>,
    /// How many episodes say it.
    pub source_count: usize,
    /// The ids of the latest of them, newest first.
    pub sources: Vec<String>,
    /// The highest trust among them.
    pub trust: Trust,
    /// When it was last said.
    pub last_said: Time,
    /// Why the rule was made, or the fact withdrawn.
    pub reason: Option<String>,
    /// Who set it, if it is a rule of an organisation or a project.
    pub set_by: Option<String>,
    /// The id of the fact that took its place.
    pub superseded_by: Option<String>,
    /// The ids of the facts of higher trust that say otherwise.
    pub disputed_by: Vec<String>,
    /// The day on which a task is due, or a plan or a date such as a renewal falls.
    pub due: Option<Time>,
    /// It is an open task, and its day has passed.
    pub overdue: bool,
    /// How a task, a plan or a problem ended, if that was said.
    pub outcome: Option<Outcome>,
    /// Where a rule applies, if that could be told.
    pub scope: Option<RuleScope>,
    /// How often a problem was reported, and what was tried.
    pub recurrence: Option<Recurrence>,
}

/// The reports of one problem, also those from before it was last fixed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Recurrence {
    /// How many. A conversation or a ticket counts once.
    pub count: usize,
    /// When each was made, oldest first.
    pub reported_at: Vec<Time>,
    /// The remedies, oldest first.
    pub tried: Vec<Attempt>,
}

/// A remedy that was tried for a problem.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Attempt {
    /// In the speaker's words.
    pub text: String,
    /// Null if that was not said.
    pub worked: Option<bool>,
    /// When it was told of.
    pub time: Time,
    /// When it is forgotten, with its episode's text.
    pub expires_at: Option<Time>,
}

impl Fact {
    /// Whether `time` is within its interval.
    pub fn holds_at(&self, time: Time) -> bool {
        self.valid_from <= time && self.valid_until.is_none_or(|end| time < end)
    }

    /// The same fact, as one of this entity's. A fold does not know its entity.
    #[doc(hidden)]
    pub fn in_entity(self, entity: &str) -> Self {
        Self { entity: entity.to_owned(), ..self }
    }

    /// Whether the application wrote and pinned it.
    pub fn is_pinned(&self) -> bool {
        self.trust == Trust::Application
    }

    /// A claim with this fact's value, which has `effect` on it.
    #[doc(hidden)]
    pub fn to_claim(&self, effect: Effect) -> Claim {
        Claim {
            subject: self.subject.clone(),
            predicate: self.predicate.clone(),
            topic: self.topic.clone(),
            object: self.object.clone(),
            negated: self.negated,
            effect,
            text: self.text.clone(),
            confidence: self.confidence,
            ..Claim::default()
        }
    }
}
