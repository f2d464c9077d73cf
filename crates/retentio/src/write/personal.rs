//! What a person says of their own tastes while at work on a project. It belongs to them, wherever they work.
//!
//! Health and the like are left out: said in one project, they should not come up in another.

use std::ops::Range;

use retentio_core::link::WISH;
use retentio_core::ports::{Finding, Reading};
use retentio_core::predicate::RULE;
use retentio_core::{Claim, Episode, NewEpisode, Result, RuleScope, Time};
use retentio_extract::speaker;

use super::forget::strike::sentence_at;
use crate::state::Engine;

/// The metadata key of an episode whose personal sentences were also stored in the entity that it names.
pub const PERSONAL_ENTITY: &str = "personal_entity";
const PREFERENCES: [&str; 6] = ["likes", "dislikes", "prefers", "favourite", "name", "speaks"];
/// Words that tie a sentence to the project, however it is read.
const OF_THE_PROJECT: [&str; 11] =
    ["we", "our", "us", "here", "repo", "repository", "project", "codebase", "team", "app", "service"];
/// A rule such as "always use pnpm" could be either's, and is wrong in another project. So it needs one of these.
const OF_THE_PERSON: [&str; 14] = [
    "i",
    "me",
    "my",
    "personally",
    "answer",
    "answers",
    "reply",
    "replies",
    "respond",
    "responses",
    "explain",
    "explanations",
    "everywhere",
    "projects",
];

/// The sentences of a prompt that are for the personal entity. A wish to be forgotten may mean something there too.
pub(crate) fn sentences(engine: &Engine, prompt: &str) -> Result<Option<String>> {
    let Some(extractor) = &engine.models.extractor else { return Ok(None) };
    let turns = &[NewEpisode::new(prompt).into_episode("project", Time::now(), 0.5)];
    let reading =
        Reading { entity: "project", entity_type: Some("project"), aliases: &[], earlier: &[], turns, facts: &[] };
    let findings = extractor.extract(&reading)?.findings;
    let place = |found: &Finding| sentence_of(&found.claim, prompt);
    let is_wanted = |it: &&Finding| it.claim.is_cue_of(WISH) || is_personal(&it.claim, &turns[0]);
    let mut spans: Vec<Range<usize>> = findings.iter().filter(is_wanted).filter_map(place).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup();
    Ok((!spans.is_empty()).then(|| spans.into_iter().map(|span| prompt[span].trim()).collect::<Vec<_>>().join("\n")))
}

/// Whether a claim is kept in another entity, so that a change there leaves no stale copy here.
pub(crate) fn is_kept_elsewhere(claim: &Claim, turn: &Episode) -> bool {
    turn.metadata.contains_key(PERSONAL_ENTITY) && is_personal(claim, turn)
}

fn is_personal(claim: &Claim, turn: &Episode) -> bool {
    let is_preference = match claim.predicate.as_str() {
        RULE => claim.scope == Some(RuleScope::Personal),
        name => PREFERENCES.contains(&name) && claim.text.starts_with(speaker::label(turn)),
    };
    let Some(sentence) = sentence_of(claim, &turn.content).filter(|_| is_preference) else { return false };
    let sentence =
        turn.content[sentence].to_lowercase().replace("any project", "projects").replace("every project", "projects");
    let has = |words: &[&str]| sentence.split(|it: char| !it.is_alphanumeric()).any(|word| words.contains(&word));
    !has(&OF_THE_PROJECT) && !sentence.contains('/') && (claim.predicate != RULE || has(&OF_THE_PERSON))
}

fn sentence_of(claim: &Claim, text: &str) -> Option<Range<usize>> {
    let start = text.find(&claim.quote)?;
    let sentence = sentence_at(text, &(start..start + claim.quote.trim_end_matches(['.', '!', '?']).len()));
    Some(sentence.start..sentence.end + usize::from(text[sentence.end..].starts_with(['.', '!', '?'])))
}
