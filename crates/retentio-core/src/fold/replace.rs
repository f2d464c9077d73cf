//! The check on a model's proposal that a new claim replaces a fact. Models propose it far too readily.

use super::GroupKey;
use super::value::Value;
use crate::name::Mentions;
use crate::predicate::Registry;
use crate::{Claim, Effect, Fact};

/// Words by which a speaker says that something has changed.
const SIGNS_OF_CHANGE: &str = "now, instead, no longer, anymore, any more, these days, switched, moved, migrated, \
                               changed, replaced, swapped, upgraded, correction";
/// Words by which a speaker says that both hold.
const SIGNS_OF_ADDITION: &str = "also, too, as well, in addition, alongside";

/// What becomes of a proposal.
#[derive(Debug, Clone, PartialEq)]
pub enum Replacement {
    /// The claim says the same, is about something else, or gives no sign of a change.
    Refused,
    /// The two conflict, so the fold needs no telling.
    Follows,
    /// The fact ends, by this further claim.
    Needs(Box<Claim>),
}

/// Whether `claim`, which was found in the text `source`, replaces `fact`.
pub fn replacement(claim: &Claim, fact: &Fact, source: &str, registry: &Registry) -> Replacement {
    let mut end = Claim {
        quote: claim.quote.clone(),
        confidence: claim.confidence,
        valid_from: claim.valid_from,
        ..fact.to_claim(Effect::Ends)
    };
    end.text = registry.sentence(&end);
    let (new, old) = (Value::of(claim), Value::of(&end));
    let family = |claim: &Claim| GroupKey::of_family(&claim.subject, &claim.predicate, registry);
    if family(claim) != family(&end) {
        return Replacement::Refused;
    }
    let folds_alone = match claim.effect {
        Effect::States => new.slot(registry) == old.slot(registry) && new.conflicts_with(&old, registry),
        _ => new == old,
    };
    if folds_alone {
        return Replacement::Follows;
    }
    let is_a_new_value =
        claim.effect == Effect::States && !claim.negated && new.predicate == old.predicate && new.object != old.object;
    // "Gym visits" and "weekly gym trips" may be one topic; "film" and "sauce" are not.
    let old_topic = Mentions::of(&old.topic);
    let shares_a_topic =
        new.topic == old.topic || new.topic.split(' ').any(|word| word.len() > 2 && old_topic.has(word));
    let source = Mentions::of(source);
    let has_any = |signs: &str| signs.split(", ").any(|sign| source.has(sign));
    if is_a_new_value && shares_a_topic && has_any(SIGNS_OF_CHANGE) && !has_any(SIGNS_OF_ADDITION) {
        return Replacement::Needs(Box::new(end));
    }
    Replacement::Refused
}
