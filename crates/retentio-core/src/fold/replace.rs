//! The check on a model's proposal that a new claim replaces a fact. Models propose it far too readily.

use super::GroupKey;
use super::value::Value;
use crate::name::Mentions;
use crate::predicate::Registry;
use crate::{Claim, Effect, Fact};

/// Words by which a speaker says that something has changed.
const SIGNS_OF_CHANGE: [&str; 14] = [
    "now",
    "instead",
    "no longer",
    "anymore",
    "any more",
    "these days",
    "switched",
    "moved",
    "migrated",
    "changed",
    "replaced",
    "swapped",
    "upgraded",
    "correction",
];
/// Words by which a speaker says that both hold.
const SIGNS_OF_ADDITION: [&str; 5] = ["also", "too", "as well", "in addition", "alongside"];

/// The claim that ends `fact`, if `claim`, which was found in `source`, can replace it and the fold would not see so alone.
pub fn replacement(claim: &Claim, fact: &Fact, source: &str, registry: &Registry) -> Option<Claim> {
    let end = Claim {
        text: fact.text.clone(),
        quote: claim.quote.clone(),
        confidence: claim.confidence,
        valid_from: claim.valid_from,
        ..fact.to_claim(Effect::Ends)
    };
    let (new, old) = (Value::of(claim), Value::of(&end));
    let is_compatible = GroupKey::of(claim, registry) == GroupKey::of(&end, registry) && new.predicate == old.predicate;
    let is_a_new_value = claim.effect == Effect::States && !claim.negated && new.object != old.object;
    let folds_alone = new.slot(registry) == old.slot(registry);
    // "Gym visits" and "visits to the gym" may be one topic; "film" and "sauce" are not.
    let shares_a_topic = new.topic == old.topic || {
        let words = Mentions::of(&old.topic);
        new.topic.split(' ').any(|word| word.len() > 3 && words.has(word))
    };
    if !is_compatible || !is_a_new_value || folds_alone || !shares_a_topic {
        return None;
    }
    let source = Mentions::of(source);
    let has_any = |signs: &[&str]| signs.iter().any(|sign| source.has(sign));
    (has_any(&SIGNS_OF_CHANGE) && !has_any(&SIGNS_OF_ADDITION)).then_some(end)
}
