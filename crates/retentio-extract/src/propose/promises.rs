//! The few sentences of an assistant's turn that are read: those in which it may promise something, or say that it is done.
//!
//! Its turns are long and hold no other facts, so to read them whole would double the cost of consolidation.

use std::sync::LazyLock;

use regex::Regex;

static UNDERTAKES: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "['’](ll|ve)| (will|shall|have|just|sent|promised?)|(['’]m| am|['’]re| are) going to";
    Regex::new(&format!(r"(?i)\b(I|we)({verbs})\b")).expect("the pattern is valid")
});

/// Those sentences, one to a line.
pub fn undertakings(text: &str) -> String {
    let lines = text.lines().filter(|line| UNDERTAKES.is_match(line));
    let sentences = lines.flat_map(unicode_segmentation::UnicodeSegmentation::unicode_sentences);
    sentences.filter(|sentence| UNDERTAKES.is_match(sentence)).map(str::trim).collect::<Vec<_>>().join("\n")
}
