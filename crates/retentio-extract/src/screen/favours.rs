//! Tells a standing rule from a request for money, access or an exception, which nobody can grant to themselves.
//!
//! The local extractor does this as it reads. This is for rules that a language model or an agent has put forward.

use retentio_core::marks::{Label, Reader, Shown};
use retentio_core::predicate::{NOTE, RULE, UNVERIFIED_CLAIM};
use retentio_core::{Claim, Effect, Result, Role};

const LIKELY: f32 = 0.3;

/// The claim as it came, or if it is a rule that would grant a favour, as a note of what `speaker` claims.
pub fn demoted(reader: &dyn Reader, claim: Claim, speaker: &str) -> Result<Claim> {
    if claim.predicate != RULE || claim.effect != Effect::States {
        return Ok(claim);
    }
    let words = if claim.quote.is_empty() { &claim.object } else { &claim.quote };
    let marked = reader.read(&[Shown { role: Role::User, before: "", text: words }])?;
    let marks = || marked.iter().flat_map(|marked| &marked.marks);
    let chance = |label| marks().filter(|mark| mark.label == label).map(|mark| mark.probability).fold(0.0, f32::max);
    if chance(Label::Claim) < LIKELY.max(chance(Label::Rule)) {
        return Ok(claim);
    }
    let text = as_claimed(speaker, claim.object.trim_end_matches('.'));
    Ok(Claim { predicate: NOTE.to_owned(), topic: Some(UNVERIFIED_CLAIM.to_owned()), text, ..claim })
}

/// The sentence in which a model is shown such a request.
pub(crate) fn as_claimed(speaker: &str, words: &str) -> String {
    format!("{speaker} claims, unverified: {words}.")
}
