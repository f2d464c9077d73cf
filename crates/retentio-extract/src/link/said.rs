//! An assertion as the linker sees it, and the sentence that gave it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use retentio_core::fold::Identity;
use retentio_core::link::{Gist, Judge, Sign, TRIED, WISH};
use retentio_core::predicate::{
    EVENT, HEALTH, NOTE, OF_SAFETY, PROBLEM, RULE, Registry, SPENT, UNDERTAKINGS, UNVERIFIED_CLAIM,
};
use retentio_core::{Assertion, Effect, Result, Time, Trust};

use crate::english::language::is_foreign;

/// How a fact can be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A task, a plan, a goal, or a change that is still to come.
    Undertaking,
    Problem,
    Rule,
    Health,
    /// Something that happened. It can only have been told wrongly.
    Entry,
    /// A date, a number or a setting.
    Figure,
    Trait,
    Note,
}

pub(super) struct Said {
    pub assertion: Assertion,
    pub kind: Kind,
    pub identity: Identity,
    gist: OnceLock<Gist>,
    gist_of_words: OnceLock<Gist>,
    is_foreign: OnceLock<bool>,
}

impl Deref for Said {
    type Target = Assertion;

    fn deref(&self) -> &Assertion {
        &self.assertion
    }
}

impl PartialEq for Said {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.claim, &self.link) == (&other.id, &other.claim, &other.link)
    }
}

impl Said {
    pub fn new(assertion: Assertion, registry: &Registry) -> Self {
        let claim = &assertion.claim;
        let kind = match claim.predicate.as_str() {
            name if OF_SAFETY.contains(&name) || claim.topic.as_deref() == Some(HEALTH) => Kind::Health,
            name if UNDERTAKINGS.contains(&name) || claim.valid_from > Some(assertion.said_at) => Kind::Undertaking,
            PROBLEM | "has_recurring_issue_type" => Kind::Problem,
            RULE | "decision" => Kind::Rule,
            EVENT | SPENT => Kind::Entry,
            NOTE => Kind::Note,
            "schedule" | "amount" | "count" | "detail" | "status" => Kind::Figure,
            name if registry.0.contains_key(name) => Kind::Trait,
            // A table's column.
            _ => Kind::Figure,
        };
        let identity = Identity::of(&assertion, registry);
        Self {
            assertion,
            kind,
            identity,
            gist: OnceLock::new(),
            gist_of_words: OnceLock::new(),
            is_foreign: OnceLock::new(),
        }
    }

    /// Whether it says that something is so.
    pub fn affirms(&self) -> bool {
        let is_claimed = self.claim.topic.as_deref() == Some(UNVERIFIED_CLAIM);
        self.has_sentence() && self.claim.effect == Effect::States && !self.claim.negated && !is_claimed
    }

    pub fn has_lapsed(&self, time: Time) -> bool {
        self.claim.valid_until.is_some_and(|end| end <= time)
    }

    pub fn gist(&self, judge: &dyn Judge) -> Result<&Gist> {
        gist_of(&self.gist, judge, &self.claim.text)
    }
}

fn gist_of<'a>(kept: &'a OnceLock<Gist>, judge: &dyn Judge, text: &str) -> Result<&'a Gist> {
    kept.get().map_or_else(|| judge.gist(text).map(|gist| kept.get_or_init(|| gist)), Ok)
}

/// The claims that one sentence gave. There is at least one.
pub(super) struct Statement {
    pub claims: Vec<Arc<Said>>,
    pub sign: Option<Sign>,
}

impl Statement {
    pub fn all(claims: &[Arc<Said>]) -> impl Iterator<Item = Self> {
        let are_together = |one: &Arc<Said>, other: &Arc<Said>| {
            let (one, other) = (&one.claim.quote, &other.claim.quote);
            !one.is_empty() && !other.is_empty() && (one.contains(other) || other.contains(one))
        };
        claims.chunk_by(are_together).map(|claims| {
            let is_a_change = claims.iter().any(|it| it.claim.effect == Effect::Ends || it.claim.negated);
            let sign = claims.iter().filter_map(|it| it.sign).max().or(is_a_change.then_some(Sign::Change));
            Self { claims: claims.to_vec(), sign }
        })
    }

    pub fn first(&self) -> &Said {
        &self.claims[0]
    }

    fn fullest(&self) -> &Said {
        self.claims.iter().max_by_key(|it| it.claim.quote.len()).map_or(self.first(), Arc::as_ref)
    }

    /// As it was said or, of a fact that an agent supplied, its sentence.
    pub fn words(&self) -> &str {
        let claim = &self.fullest().claim;
        if claim.quote.is_empty() { &claim.text } else { &claim.quote }
    }

    pub fn gist(&self, judge: &dyn Judge) -> Result<&Gist> {
        gist_of(&self.fullest().gist_of_words, judge, self.words())
    }

    /// The judge knows only English, and takes any two sentences of another script for the same.
    pub fn can_be_judged(&self) -> bool {
        !self.fullest().is_foreign.get_or_init(|| is_foreign(self.words()))
    }

    /// A tool's output, and what an application or a table writes, mean exactly what they say and no more.
    pub fn can_link(&self) -> bool {
        let first = self.first();
        matches!(first.trust, Trust::Person | Trust::Agent) && !first.claim.is_verdict() && !first.claim.is_cue_of(WISH)
            || self.has_remedy()
    }

    pub fn has_remedy(&self) -> bool {
        self.claims.iter().any(|it| it.claim.is_cue_of(TRIED))
    }

    pub fn has_link(&self, link: &Said) -> bool {
        self.claims.iter().any(|claim| claim.place == link.place)
    }

    /// Whether the earlier was said in this turn or just before it.
    pub fn follows(&self, earlier: &Said) -> bool {
        self.claims.iter().any(|it| it.episode == earlier.episode || it.follows.contains(&earlier.episode))
    }

    /// The claim that is most like the earlier one, and so stands for the statement in a link.
    pub fn counterpart(&self, earlier: &Said) -> &Said {
        let likeness = |it: &&Arc<Said>| {
            let is_same_predicate = it.claim.predicate == earlier.claim.predicate;
            (is_same_predicate, it.kind == earlier.kind, it.has_sentence(), it.identity.slot == earlier.identity.slot)
        };
        self.claims.iter().rev().max_by_key(likeness).map_or(self.first(), Arc::as_ref)
    }
}
