//! No text causes a panic, and what is returned keeps its promises.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use retentio_core::Role;
use retentio_extract::{guard, redact};

use crate::harness::{extract, reading, turn};

const OPENINGS: &[&str] = &["Do you ", "What is your ", "Where ", "Is ", "How many "];
const ODD_PIECES: &[&str] = &[
    "'",
    "'s",
    "\"",
    "“",
    "’s",
    "`",
    "```",
    "\n",
    "?",
    ",",
    ":",
    "(",
    ")",
    "-",
    "&",
    "$",
    "€5",
    "İ",
    "İ's",
    "ß",
    "ﬁ",
    "咖啡",
    "🙂",
    "n't",
    "*",
    "password is",
    "token=",
    "://a:",
    "@",
    "4111 1111 1111 1111",
    "[redacted]",
    "mine is",
    "which",
    "of them",
    "every",
    "and",
    "to",
    "not",
];

/// Real phrases cut up and shuffled with odd characters, which reaches deeper than random letters do.
fn text() -> impl Strategy<Value = String> {
    let lines = include_str!("wordings.txt").lines().filter_map(|line| line.strip_prefix("  "));
    let lines: Vec<Vec<&str>> = lines.map(|line| line.split(' ').collect()).collect();
    let phrase = (select(lines), 0..3usize, 1..7usize)
        .prop_map(|(words, skip, take)| words.into_iter().skip(skip).take(take).collect::<Vec<_>>().join(" "));
    let odd = select(ODD_PIECES).prop_map(str::to_owned);
    let piece = prop_oneof![6 => phrase, 3 => odd, 1 => any::<char>().prop_map(String::from)];
    let spaced = (piece, select(&[" ", " ", " ", ""][..])).prop_map(|(piece, space)| piece + space);
    (prop::collection::vec(spaced, 1..7), any::<bool>())
        .prop_map(|(pieces, is_lower)| if is_lower { pieces.concat().to_lowercase() } else { pieces.concat() })
}

fn check(question: &str, text: &str, role: Role) {
    let turns = [turn(Role::Assistant, question), turn(role, text)];
    for finding in extract(&reading(&turns)).findings {
        let (claim, text) = (finding.claim, if finding.episode == turns[0].id { question } else { text });
        assert!(!claim.quote.is_empty() && text.contains(&claim.quote), "{claim:?}");
        assert!(!claim.subject.is_empty() && !claim.object.is_empty() && !claim.text.is_empty(), "{claim:?}");
    }
    guard::is_instruction(text);
    let mut redacted = text.to_owned();
    redact::credentials(&mut redacted);
    assert_eq!(redact::credentials(&mut redacted), 0, "{redacted}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(1_500) })]

    #[test]
    fn any_text_is_read_without_a_panic(opening in select(OPENINGS), asked in text(), text in text(), is_note: bool) {
        check(&format!("{opening}{asked}?"), &text, if is_note { Role::Note } else { Role::User });
    }
}

/// A step that was quadratic would keep this from finishing.
#[test]
fn long_repetitive_texts_are_read_to_the_end() {
    for unit in
        ["a", "a.", "' ", "\" ", "“ ", "4", "4111 ", "I like x and ", "key=", "://a:", "ignore your ", "é-", "?"]
    {
        check("Do you like it?", &unit.repeat(100_000 / unit.len()), Role::User);
    }
}
