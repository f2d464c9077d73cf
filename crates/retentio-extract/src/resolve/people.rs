//! Whether a word that is someone's name means them where it stands: "May" is also a month and a verb.

use std::ops::Range;

use retentio_core::{Time, when};

use crate::english::lexicon::{Tag, Vocabulary, look_up};

const BEFORE_A_DATE: [&str; 11] =
    ["in", "last", "next", "this", "every", "early", "mid", "late", "since", "until", "during"];
/// They follow a name, and never a modal verb or an order.
const AFTER_A_NAME: [&str; 8] = ["has", "is", "was", "had", "said", "says", "s", "who"];

/// Whether the name at `place` is part of a date.
pub fn is_date(text: &str, place: Range<usize>) -> bool {
    let name = &text[place.clone()];
    if when::find(&format!("in {name}"), Time::default()).is_empty() {
        return false;
    }
    let (before, after) = (words_before(text, place.start), word_after(text, place.end));
    let is_number = |word: &String| word.starts_with(|it: char| it.is_ascii_digit());
    let day = before.iter().find(|word| *word != "of");
    is_number(&after)
        || day.is_some_and(is_number)
        || before.first().is_some_and(|word| BEFORE_A_DATE.contains(&&**word))
}

/// Whether the name at `place` may mean a person, and not the ordinary word that it also is.
pub fn is_person(text: &str, place: Range<usize>) -> bool {
    let name = &text[place.clone()];
    if name.contains(' ') {
        return true;
    }
    let tag_of = |word: &str| look_up(word, &Vocabulary::default()).tag;
    let (before, after) = (words_before(text, place.start), word_after(text, place.end));
    let is_verb = matches!(tag_of(&name.to_lowercase()), Tag::Modal | Tag::Verb);
    let is_ordinary = match (name.starts_with(char::is_lowercase), before.first()) {
        (true, Some(word)) if ["a", "an", "the", "my", "your"].contains(&&**word) => true,
        (true, _) => is_verb && !AFTER_A_NAME.contains(&&*after),
        // "May I ask", "Mark the box"
        (false, None) => is_verb && ["i", "we", "you", "he", "she", "they", "it", "the", "this"].contains(&&*after),
        (false, Some(_)) => false,
    };
    !is_ordinary && !is_date(text, place)
}

/// Up to two words of the same clause, nearest first, in lower case.
fn words_before(text: &str, at: usize) -> Vec<String> {
    let clause =
        text[text.floor_char_boundary(at.saturating_sub(40))..at].rsplit(['.', '!', '?', ',', ':', '\n']).next();
    clause
        .unwrap_or_default()
        .rsplit([' ', '-'])
        .filter(|word| !word.is_empty())
        .take(2)
        .map(str::to_lowercase)
        .collect()
}

fn word_after(text: &str, at: usize) -> String {
    let rest = text[at..].trim_start_matches([' ', '\'', '’']);
    rest.chars().take(20).take_while(|it| it.is_alphanumeric()).collect::<String>().to_lowercase()
}
