//! The multilingual reader's tokens can hold more than a word: "15." and "(6)", or 在北京, "in Beijing".

use retentio_core::marks::{Label, Marked, Shown, Span, Subject};

const STOPS: [char; 9] = ['.', ',', ';', ':', '、', '。', '，', '；', '：'];
/// Japanese and Chinese particles that follow a name or a thing.
const PARTICLES: [char; 7] = ['を', 'は', 'の', 'と', 'が', 'に', '的'];

/// The marks, with their spans cut down to the words that are meant.
pub fn trimmed(shown: &Shown<'_>, mut marked: Marked) -> Marked {
    for mark in &mut marked.marks {
        let subject = if let Subject::Words(span) = &mut mark.subject { Some(span) } else { None };
        for span in subject.into_iter().chain(&mut mark.topic).chain(&mut mark.time).chain([&mut mark.object]) {
            narrow(shown, span, without_marks);
            narrow(shown, span, without_particle);
        }
        if matches!(mark.label, Label::LivesIn | Label::IsIn | Label::WorksAt) {
            narrow(shown, &mut mark.object, |words| words.trim_start_matches('在'));
        }
    }
    marked
}

fn narrow(shown: &Shown<'_>, span: &mut Span, part_of: fn(&str) -> &str) {
    let words = shown.words(span);
    let part = part_of(words);
    if let Some(start) = words.find(part).filter(|_| !part.is_empty()) {
        span.bytes = span.bytes.start + start..span.bytes.start + start + part.len();
    }
}

fn without_marks(words: &str) -> &str {
    // After a letter it is a token of its own, which the reader chose to keep, as in "Inc."
    let words = words.strip_suffix(STOPS).filter(|rest| !rest.ends_with(char::is_alphabetic)).unwrap_or(words);
    match (words.matches('(').count(), words.matches(')').count()) {
        (0, 1) => words.trim_end_matches(')'),
        (1, 0) => words.trim_start_matches('('),
        _ => words.strip_prefix('(').and_then(|words| words.strip_suffix(')')).unwrap_or(words),
    }
}

/// After kana it may be the end of a name, as in まこと, and one letter before it may be half of a word, as in 目的.
fn without_particle(words: &str) -> &str {
    let is_whole = |rest: &&str| {
        rest.chars().count() > 1 && (rest.ends_with("さん") || !rest.ends_with(|last| ('ぁ'..='ゖ').contains(&last)))
    };
    words.strip_suffix(PARTICLES).filter(is_whole).unwrap_or(words)
}
