//! Finds the question in a long query.
//!
//! Callers pass whole prompts: a page of instructions and then a question, or a question and then a pasted log. The
//! rest of such a query still counts, but only a little. A question buried in the middle is not found.

use crate::text::english::is_vague;
use crate::text::{is_question, sentences, words};

/// A query up to this long is all question.
const SHORT_BYTES: usize = 400;

/// The part of a query that models should read.
pub fn main_question(query: &str) -> &str {
    let query = query.trim();
    if query.len() <= SHORT_BYTES {
        return query;
    }
    let head = &query[..query.floor_char_boundary(SHORT_BYTES)];
    let tail = &query[query.ceil_char_boundary(query.len() - SHORT_BYTES)..];
    let last_question = |part| sentences(part).filter(|said| is_question(said)).last();
    let ends_in_paragraph = tail.contains("\n\n") && !tail.contains("```");
    match (last_question(tail), last_question(head)) {
        (Some(question), _) => ending(tail, question),
        (None, Some(question)) if !ends_in_paragraph => ending(head, question),
        _ => ending(tail, sentences(tail).last().unwrap_or(tail)),
    }
}

/// The part of `text` that ends with its sentence `last`: that line if it is a whole one, else as few sentences as will do.
fn ending<'a>(text: &'a str, last: &'a str) -> &'a str {
    let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let text = &text[..offset(last) + last.len()];
    let line = text.rfind('\n').map_or(text.len(), |at| at + 1);
    let starts: Vec<usize> = sentences(text).map(offset).filter(|&start| start <= line).collect();
    // "Any ideas?" needs the sentence before it.
    let says_enough = |part: &&str| !words(part).iter().all(|word| is_vague(word));
    starts.iter().rev().map(|&start| &text[start..]).find(says_enough).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_question_at_either_end() {
        let rules = "Answer politely and cite the handbook. ".repeat(30);
        for (query, expected) in [
            (format!("{rules}Where is my passport kept?"), "Where is my passport kept?"),
            (format!("{rules}\n\nI fly soon. Where is my passport?\nThanks!"), "I fly soon. Where is my passport?"),
            (format!("{rules}My kiln is cracked. Why?"), "My kiln is cracked. Why?"),
            (format!("{rules}\nName my dentist"), "Name my dentist"),
            (
                format!("Have we seen this error before?\n{}", "at frame 7\n".repeat(90)),
                "Have we seen this error before?",
            ),
        ] {
            assert_eq!(main_question(&query), expected);
        }
    }
}
