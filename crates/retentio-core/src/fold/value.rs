//! When two claims say the same, and when both cannot be true.

use crate::predicate::Registry;
use crate::{Claim, name};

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

    pub fn slot(&self, registry: &Registry) -> Slot {
        let mut family = registry.opposite(self.predicate).into_iter().chain([self.predicate]);
        let holds_many = !family.any(|predicate| registry.get(predicate).single);
        (self.topic.clone(), holds_many.then(|| self.object.clone()))
    }

    /// Whether this and another value of its slot cannot both hold.
    pub fn conflicts_with(&self, other: &Self, registry: &Registry) -> bool {
        let both_affirm = !self.negated && !other.negated;
        match (self.predicate == other.predicate, self.object == other.object) {
            (true, true) => self.negated != other.negated,
            (true, false) => both_affirm && registry.get(self.predicate).single,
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
