//! When two claims say the same, and when both cannot be true.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::predicate::{Registry, SPENT};
use crate::{Assertion, Claim, name};

/// What a claim says of its subject, with spelling set aside.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Value<'a> {
    pub predicate: &'a str,
    pub topic: String,
    pub object: String,
    pub negated: bool,
}

/// Values can only conflict within one slot: a topic and, where several values can hold, an object.
pub(super) type Slot = (String, Option<String>);

impl<'a> Value<'a> {
    pub fn of(claim: &'a Claim) -> Self {
        let topic = claim.topic.as_deref().map(topic_key).unwrap_or_default();
        Self { predicate: &claim.predicate, topic, object: name::key(&claim.object), negated: claim.negated }
    }

    /// The same sum for the same thing is another purchase on another day.
    pub fn said_by(assertion: &'a Assertion) -> Self {
        let mut value = Self::of(&assertion.claim);
        if value.predicate == SPENT {
            value.topic =
                format!("{} {}", value.topic, assertion.claim.valid_from.unwrap_or(assertion.said_at).local().date());
        }
        value
    }

    pub fn slot(&self, registry: &Registry) -> Slot {
        let mut family = registry.opposite(self.predicate).into_iter().chain([self.predicate]);
        let holds_many = !family.any(|predicate| registry.holds_one(predicate, !self.topic.is_empty()));
        (self.topic.clone(), holds_many.then(|| self.object.clone()))
    }

    /// Whether this and another value of its slot cannot both hold.
    pub fn conflicts_with(&self, other: &Self, registry: &Registry) -> bool {
        let both_affirm = !self.negated && !other.negated;
        match (self.predicate == other.predicate, self.object == other.object) {
            (true, true) => self.negated != other.negated,
            (true, false) => both_affirm && registry.holds_one(self.predicate, !self.topic.is_empty()),
            (false, true) => both_affirm,
            (false, false) => false,
        }
    }
}

/// What spellings of one topic share. "Follower" and "followers" are one topic.
pub fn topic_key(topic: &str) -> String {
    let key = name::key(&topic.replace('_', " "));
    key.strip_suffix('s').unwrap_or(&key).to_owned()
}

/// Whether two claims about one subject name the same value.
pub fn same_value(one: &Claim, other: &Claim) -> bool {
    Value::of(one) == Value::of(other)
}

/// Whether a later claim cannot hold beside an earlier one of its [`Identity::slot`].
pub fn overturns(later: &Claim, earlier: &Claim, registry: &Registry) -> bool {
    Value::of(later).conflicts_with(&Value::of(earlier), registry)
}

/// Hashes by which assertions can be compared quickly, within one process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    /// Equal for those that say the same of one subject.
    pub value: u64,
    /// Equal for those that may conflict.
    pub slot: u64,
}

impl Identity {
    pub fn of(assertion: &Assertion, registry: &Registry) -> Self {
        fn hash(parts: impl Hash) -> u64 {
            let mut hasher = DefaultHasher::new();
            parts.hash(&mut hasher);
            hasher.finish()
        }
        let (subject, value) = (name::key(&assertion.claim.subject), Value::said_by(assertion));
        Self {
            slot: hash((&subject, registry.family(value.predicate), value.slot(registry))),
            value: hash((subject, value)),
        }
    }
}
