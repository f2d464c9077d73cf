//! Standing rules and decisions: orders that are meant to outlast the request that they come with.
//!
//! An order stands if it says so ("always", "from now on", "in this repo"), or if it chooses between two ways of doing
//! one thing ("use tabs, not spaces"). "Write it in French" is about one reply, and is not kept.

use std::ops::Range;

use retentio_core::Claim;
use retentio_core::fact::PLAIN_CONFIDENCE;
use retentio_core::predicate::RULE;

use super::cast::Party;
use super::line::Line;
use super::wording::sentence;
use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::Tag;
use crate::english::morphology::singular;
use crate::english::phrase::{Place, noun_phrase};
use crate::english::token::{Token, Tokens, show};
use crate::english::verb_group::Tense;

const LONGEST_RULE: usize = 24;
const STANDING: &[&[&str]] = &[
    &["from", "now", "on"],
    &["going", "forward"],
    &["in", "future"],
    &["in", "the", "future"],
    &["by", "default"],
    &["from", "here", "on"],
    &["henceforth"],
    &["as", "a", "rule"],
    &["at", "all", "times"],
    &["whenever"],
    &["every", "time"],
    &["this", "repo"],
    &["this", "repository"],
    &["this", "project"],
    &["this", "codebase"],
    &["rule", ":"],
    &["policy", ":"],
    &["convention", ":"],
    &["decision", ":"],
];
/// Orders that are sayings or good wishes: "never mind", "never give up".
const SAYINGS: &[&str] = &[
    "mind",
    "forget",
    "worry",
    "give",
    "be",
    "believe",
    "hesitate",
    "know",
    "lose",
    "let",
    "stop",
    "thank",
    "feel",
    "have",
    "look",
    "underestimate",
    "doubt",
    "stay",
    "cherish",
    "love",
    "like",
    "want",
    "hear",
    "see",
    "get",
    "think",
    "seem",
];
/// What an order about the agent's replies in general is about.
const REPLIES: &[&str] = &["answer", "reply", "response", "question", "message", "thing", "language"];

/// The rule that the clause at `index` lays down, and the clause after its last.
pub fn rule(line: &Line<'_>, clauses: &[Clause], index: usize, maker: &Party) -> Option<(Claim, usize)> {
    let (tokens, clause) = (line.tokens, &clauses[index]);
    let start = order_start(tokens, clause)?;
    let reason_at = (start..tokens.len()).find(|&at| {
        tokens.word_is(at, &["because", "since"])
            || tokens.word_is(at, &["so", "as"]) && tokens.word_is(at + 1, &["that", "we", "i", "it"])
    });
    let is_other = |other: &&Clause| {
        other.subject != clause.subject
            || tokens[other.extent.start..other.start].iter().any(|token| token.is(&["and"]))
                && tokens[other.verb.start].is(&["always", "never"])
                && other.verb.lemma != clause.verb.lemma
    };
    let is_condition = |other: &&Clause| {
        tokens[other.extent.start..other.start]
            .iter()
            .any(|token| token.is(&["when", "whenever", "if", "before", "after", "unless"]))
    };
    let next = clauses[index + 1..]
        .iter()
        .find(|other| is_other(other) && !is_condition(other))
        .map_or(tokens.len(), |other| other.extent.start);
    let words = trimmed(tokens, start..reason_at.unwrap_or(next).min(next))?;
    let verb = (words.start..words.end)
        .find(|&at| tokens[at].verb.is_some() && !tokens[at].is_auxiliary() || at + 1 == clause.verb.end)?;
    let filed = filed_topic(line, &words);
    let has = |wanted: &[&str]| tokens[words.clone()].iter().any(|token| token.is(wanted));
    let is_choice = tokens[verb].is_verb(&["use", "prefer", "stick", "indent", "avoid"])
        && (has(&["not", "never", "instead", "rather", "here", "only", "over"])
            && (filed.is_some() || has(&["never", "here"])));
    let is_marked =
        tokens[clause.verb.start.min(verb)..verb].iter().any(|token| token.is(&["always", "never", "ever"]))
            || is_marked_as_standing(tokens);
    let is_address = tokens[verb].is(&["call", "address"])
        && tokens.word_is(verb + 1, &["me"])
        && tokens.tag_is(verb + 2 + usize::from(tokens.word_is(verb + 2, &["as"])), &[Tag::Name]);
    let names_tool =
        tokens[words.clone()].iter().any(|token| token.tag == Tag::Name && line.table.lists("tool", &token.word));
    let is_about_work = filed.is_some()
        || names_tool
        || maker.key == maker.label
        || has(&["use", "drop", "adopt", "deploy", "release", "ship", "migrate", "support"]);
    let is_required = tokens[0].is(&["all", "every"]) && has(&["must"]);
    let is_saying = !is_required
        && SAYINGS.contains(&tokens[verb].verb.as_ref().map_or("", |verb| &verb.lemma))
        && filed.is_none()
        && !tokens.word_is(verb + 1, &["me"]);
    let is_vague =
        words.end <= verb + 1 || tokens.word_is(verb + 1, &["it", "that", "them", "those"]) && filed.is_none();
    if !(is_marked || is_required || is_choice || is_address || is_decision(tokens, clause) && is_about_work)
        || is_saying
        || is_vague
        || words.len() > LONGEST_RULE
    {
        return None;
    }
    let condition = clauses[..index].first().filter(is_condition).and_then(|_| trimmed(tokens, 0..clause.extent.start));
    let object = condition
        .into_iter()
        .chain([words.clone()])
        .map(|words| as_written(&tokens[words]))
        .collect::<Vec<_>>()
        .join(", ");
    let topic = if is_address { "form of address".to_owned() } else { topic(line, verb, &words, filed) };
    let reason = reason_at
        .and_then(|at| trimmed(tokens, at + usize::from(!tokens[at].is(&["so"]))..tokens.len()))
        .map(|reason| as_written(&tokens[reason]));
    let mut claim = Claim {
        subject: maker.key.clone(),
        predicate: RULE.to_owned(),
        topic: Some(topic),
        object,
        reason,
        confidence: PLAIN_CONFIDENCE,
        ..Claim::default()
    };
    claim.text = sentence(line.table, &claim, &maker.label, &claim.object);
    let after = clauses.iter().position(|other| other.start >= words.end).unwrap_or(clauses.len());
    Some((claim, after.max(index + 1)))
}

/// Where the order in a clause starts, if it has the form of one.
fn order_start(tokens: &[Token], clause: &Clause) -> Option<usize> {
    let verb = &clause.verb;
    let has = |wanted: &[&str]| tokens[verb.start..verb.end].iter().any(|token| token.is(wanted));
    let subject = match &clause.subject {
        Subject::Ordered => return Some(verb.start),
        Subject::Implied => {
            return (verb.lemma == "prefer" && tokens[verb.finite].is(&["prefer"])).then_some(verb.start);
        }
        Subject::Said(words) => words,
    };
    let subject_is = |wanted: &[&str]| tokens[subject.start].is(wanted);
    if has(&["must", "should"]) && !subject_is(&["i", "he", "she", "they", "it", "that", "people"]) {
        return Some(if subject_is(&["you", "we"]) { verb.finite + 1 } else { subject.start });
    }
    if matches!(verb.lemma.as_str(), "want" | "like" | "need")
        && tokens.word_is(verb.end, &["you"])
        && tokens.word_is(verb.end + 1, &["to"])
    {
        return Some(verb.end + 2);
    }
    if is_decision(tokens, clause) {
        return Some(if tokens.word_is(verb.end, &["to"]) { verb.end + 1 } else { verb.start });
    }
    let is_practice = subject_is(&["we"])
        && verb.tense == Tense::Present
        && (has(&["always", "never"])
            || tokens[verb.end..].iter().any(|token| token.is(&["not", "never"])) && is_marked_as_standing(tokens));
    (is_practice
        && matches!(
            verb.lemma.as_str(),
            "use"
                | "deploy"
                | "merge"
                | "commit"
                | "push"
                | "ship"
                | "release"
                | "run"
                | "write"
                | "review"
                | "test"
                | "squash"
                | "rebase"
                | "require"
                | "store"
                | "log"
        ))
    .then_some(verb.start)
}

fn is_decision(tokens: &[Token], clause: &Clause) -> bool {
    let is_ours = matches!(&clause.subject, Subject::Said(words) if tokens[words.start].is(&["we"]) || tokens[words.end - 1].is(&["team"]));
    let decides =
        matches!(clause.verb.lemma.as_str(), "decide" | "agree" | "choose" | "standardize" | "standardise" | "settle");
    is_ours
        && decides
        && !clause.verb.negated
        && matches!(clause.verb.tense, Tense::Past | Tense::Perfect)
        && !tokens.word_is(clause.verb.end, &["in", "down", "with", "that"])
}

fn is_marked_as_standing(tokens: &[Token]) -> bool {
    STANDING.iter().any(|marker| find(tokens, marker).is_some())
}

fn find(tokens: &[Token], words: &[&str]) -> Option<usize> {
    tokens.windows(words.len()).position(|window| window.iter().zip(words).all(|(token, word)| token.word == *word))
}

/// Without the marks, pleases and "from now on" at its edges. None if nothing is left.
fn trimmed(tokens: &[Token], words: Range<usize>) -> Option<Range<usize>> {
    let marker = STANDING[..3].iter().find_map(|marker| find(tokens.get(words.clone())?, marker)).filter(|&at| at > 0);
    let words = words.start..marker.map_or(words.end, |at| words.start + at);
    let is_word = |at: &usize| !matches!(tokens[*at].tag, Tag::Punctuation | Tag::Filler | Tag::Conjunction);
    Some(words.clone().find(is_word)?..words.rev().find(is_word)? + 1)
}

fn as_written(tokens: &[Token]) -> String {
    show(tokens).replace(" i ", " I ")
}

fn filed_topic<'a>(line: &Line<'a>, words: &Range<usize>) -> Option<(&'a str, usize)> {
    words.clone().find_map(|at| {
        let pair = (at + 2 <= words.end).then(|| line.table.topic_of(&line.lower(at..at + 2))).flatten();
        let topic = pair.or(line.table.topic_of(&line.tokens[at].word))?;
        let is_of_rules = !["relative", "acquaintance", "contact", "channel"]
            .iter()
            .any(|list| line.table.lists(list, &line.tokens[at].word));
        is_of_rules.then_some((topic, at))
    })
}

/// What a rule is about: "package manager", "comment language", or failing that its verb and object.
fn topic(line: &Line<'_>, verb: usize, words: &Range<usize>, filed: Option<(&str, usize)>) -> String {
    let tokens = &line.tokens[..words.end];
    let lemma = tokens[verb].verb.as_ref().map_or(&tokens[verb].word, |verb| &verb.lemma);
    let object = noun_phrase(tokens, tokens.skip(verb + 1, &[Tag::Pronoun]), Place::Object);
    let Some((topic, at)) = filed else {
        let head = object.or_else(|| (verb + 1..words.end).find_map(|at| noun_phrase(tokens, at, Place::Object)));
        return head.map_or(lemma.clone(), |phrase| format!("{lemma} {}", singular(&tokens[phrase.head()].word)));
    };
    let scope = object.filter(|object| object.end <= at).map(|object| singular(&tokens[object.head()].word));
    scope
        .filter(|scope| !REPLIES.contains(&scope.as_str()))
        .map_or(topic.to_owned(), |scope| format!("{scope} {topic}"))
}
