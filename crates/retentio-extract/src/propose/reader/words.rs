//! Rough comparison of what two claims say, by their words.

use std::collections::HashSet;

use retentio_core::language::count_words;
use retentio_core::ports::Finding;
use retentio_core::predicate::{HEALTH, NOTE};
use retentio_core::{Claim, when};

use crate::english::lexicon::{Tag, Vocabulary, look_up};

/// Words are compared by so many letters, which sets most endings aside.
const STEM: usize = 3;

fn content_words(text: &str) -> impl Iterator<Item = &str> {
    let is_grammar = |word: &str| ["", "s", "a", "an", "the", "to", "of", "in", "on", "my", "their"].contains(&word);
    text.split(|it: char| !it.is_alphanumeric()).filter(move |word| !is_grammar(&word.to_lowercase()))
}

fn stem(word: &str) -> String {
    word.to_lowercase().chars().take(STEM).collect()
}

pub fn stems(text: &str) -> Vec<String> {
    content_words(text).map(stem).collect()
}

/// Whether a clause has a name or a number, or two nouns, that the findings' sentences lack. Of health, one will do.
pub fn says_more(clause: &Claim, findings: &[Finding]) -> bool {
    let known: HashSet<String> = findings.iter().flat_map(|finding| stems(&finding.claim.text)).collect();
    // A claim that has a date need not have it in its sentence.
    let mut words = clause.object.clone();
    if let Some(date) = findings.iter().find_map(|finding| finding.claim.valid_from) {
        when::find(&clause.object, date).into_iter().rev().for_each(|mention| words.replace_range(mention.span, ""));
    }
    let new_words =
        content_words(&words).enumerate().filter(|(_, word)| word.len() > 2 || word.contains(char::is_numeric));
    let weight = |(at, word): (usize, &str)| match look_up(&word.to_lowercase(), &Vocabulary::default()).tag {
        _ if known.contains(&stem(word)) => 0,
        Tag::Name | Tag::Number => 2,
        Tag::Noun if at > 0 && word.starts_with(char::is_uppercase) => 2,
        Tag::Noun | Tag::Time => 1,
        _ => 0,
    };
    new_words.map(weight).sum::<usize>() >= if clause.topic.as_deref() == Some(HEALTH) { 1 } else { 2 }
}

/// The same where no part of speech is known: a note adds nothing if the findings were read from its words.
pub fn is_of_something_else(clause: &Claim, findings: &[Finding]) -> bool {
    let is_told = findings.iter().any(|finding| clause.object.contains(&finding.claim.object));
    clause.predicate != NOTE || clause.topic.as_deref() == Some(HEALTH) || !is_told
}

/// "Summary please" can be read as a note. In so few words, only a figure or a matter of health is worth one.
pub fn is_a_statement(note: &Claim) -> bool {
    count_words(&note.object) > 2 || note.object.contains(char::is_numeric) || note.topic.as_deref() == Some(HEALTH)
}
