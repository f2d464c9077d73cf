//! A part of a text, for where the whole would take too much room.

use std::collections::HashSet;

use retentio_core::working::without_blocks;
use retentio_rank::{keywords, sentences};

/// An extract ends with the sentence that brings it to so many words, or else at the most.
const WORDS: usize = 64;
const MOST_WORDS: usize = 76;
const SENTENCE_WORDS: usize = 32;

/// The run of about sixty words that has the most of these terms, and of equals the first.
pub(super) fn about(text: &str, terms: &HashSet<String>) -> String {
    let words = |text: &str| text.split_whitespace().count();
    if words(text) <= MOST_WORDS {
        return text.to_owned();
    }
    let all: Vec<&str> = sentences(text).collect();
    let shared: Vec<usize> =
        all.iter().map(|it| keywords(it).iter().filter(|it| terms.contains(*it)).count()).collect();
    let run = |start: usize| {
        let mut so_far = 0;
        let length = all[start..].iter().position(|it| {
            so_far += words(it);
            so_far >= WORDS
        });
        Some(start..=start + length?)
    };
    let runs = (0..all.len()).rev().filter_map(run);
    let Some(best) = runs.max_by_key(|run| shared[run.clone()].iter().sum::<usize>()) else { return text.to_owned() };
    let lead = if *best.start() > 0 { "… " } else { "" };
    format!("{lead}{}", cut(&all[best].join(" "), MOST_WORDS))
}

/// How a long text begins, and how it ends.
pub(super) fn ends(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    match words.len().checked_sub(WORDS).filter(|&start| start > SENTENCE_WORDS) {
        Some(start) => format!("{} … {}", words[..SENTENCE_WORDS].join(" "), words[start..].join(" ")),
        None => text.to_owned(),
    }
}

/// The sentence that has a value, unless it says hardly more.
pub(super) fn sentence_with(text: &str, value: &str) -> Option<String> {
    let (text, wanted) = (without_blocks(text), value.to_lowercase());
    let sentence = sentences(&text).find(|it| it.to_lowercase().contains(&wanted))?;
    (keywords(sentence).len() > keywords(value).len() + 3).then(|| cut(sentence, SENTENCE_WORDS))
}

fn cut(text: &str, most_words: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().take(most_words + 1).collect();
    if words.len() > most_words { format!("{} …", words[..most_words].join(" ")) } else { words.join(" ") }
}
