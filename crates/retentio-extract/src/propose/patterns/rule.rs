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
use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::Tag;
use crate::english::morphology::singular;
use crate::english::phrase::{Phrase, Place, noun_phrase};
use crate::english::token::{Token, Tokens, show};
use crate::english::verb_group::Tense;
use crate::resolve::wording::sentence;

const LONGEST_TOPIC: usize = 100;
const LONGEST_RULE: usize = 24;
/// Words that make an order stand, wherever they are in its sentence.
const FROM_NOW_ON: &[&[&str]] =
    &[&["from", "now", "on"], &["going", "forward"], &["from", "here", "on"], &["henceforth"]];
/// Words that do so at the start of the sentence.
const OPENINGS: &[&[&str]] = &[
    &["in", "future"],
    &["in", "the", "future"],
    &["by", "default"],
    &["as", "a", "rule"],
    &["whenever", "i"],
    &["every", "time", "i"],
];
/// Words that do so for an order about how to work.
const SCOPES: &[&[&str]] = &[
    &["this", "repo"],
    &["this", "repository"],
    &["this", "project"],
    &["this", "codebase"],
    &["by", "default"],
    &["at", "all", "times"],
    &["in", "future"],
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

/// A rule that calls itself one: "Rule: no force pushes", "No emojis, ever", "Yarn only".
pub fn declared(line: &Line<'_>, maker: &Party) -> Option<Claim> {
    let tokens = line.tokens;
    let heading =
        (0..3).find(|&at| tokens.word_is(at, &["rule", "policy", "convention"]) && tokens.word_is(at + 1, &[":"]));
    let is_ban = tokens.word_is(0, &["no"])
        && tokens.tag_is(1, &[Tag::Noun, Tag::Name])
        && (tokens.last()?.is(&["ever"]) || is_marked_as_standing(tokens))
        && !tokens.iter().any(Token::is_auxiliary);
    let is_sole_choice = tokens.word_is(1, &["only"])
        && line.table.lists("tool", &tokens[0].word)
        && line.table.topic_of(&tokens[0].word).is_some()
        && (tokens.len() == 2 || tokens.word_is(2, &[",", "here", "in", "please"]));
    let start = heading.map(|at| at + 2).or((is_ban || is_sole_choice).then_some(0))?;
    let words = trimmed(tokens, start..reason_start(tokens, start).unwrap_or(tokens.len()))?;
    (words.len() <= LONGEST_RULE).then(|| Order { line, verb: words.start, words, condition: None }.claim(maker))
}

/// The rule that the clause at `index` lays down, and the index of the first clause after it.
pub fn ordered(line: &Line<'_>, clauses: &[Clause], index: usize, maker: &Party) -> Option<(Claim, usize)> {
    let (tokens, clause) = (line.tokens, clauses.get(index)?);
    let start = order_start(tokens, clause)?;
    // In a long text, "must" and "should" are mostly some document's, and not the speaker's.
    let is_ours = match &clause.subject {
        Subject::Said(words) => tokens[words.start].is(&["i", "we"]) || words.start == 0 && tokens[0].is(&["you"]),
        _ => true,
    };
    if !is_ours && !line.style.is_short {
        return None;
    }
    let is_led_by =
        |other: &Clause, words: &[&str]| tokens[other.extent.start..other.start].iter().any(|token| token.is(words));
    let is_condition = |other: &&Clause| is_led_by(other, &["when", "whenever", "if", "before", "after", "unless"]);
    let is_other = |other: &&Clause| {
        let is_second_rule = is_led_by(other, &["and"])
            && tokens.word_is(other.verb.start, &["always", "never"])
            && other.verb.lemma != clause.verb.lemma;
        (other.subject != clause.subject || is_second_rule) && !is_condition(other)
    };
    let next = clauses[index + 1..].iter().find(is_other).map_or(tokens.len(), |other| other.extent.start);
    let words = trimmed(tokens, start..reason_start(tokens, start).unwrap_or(next).min(next))?;
    let verb = words
        .clone()
        .find(|&at| tokens[at].verb.is_some() && !tokens[at].is_auxiliary() || at + 1 == clause.verb.end)?;
    let condition = clauses[..index].first().filter(is_condition).and_then(|_| trimmed(tokens, 0..clause.extent.start));
    let after = clauses.iter().position(|other| other.start >= words.end).unwrap_or(clauses.len());
    let order = Order { line, words, verb, condition };
    (order.stands() && order.says_something()).then(|| (order.claim(maker), after.max(index + 1)))
}

struct Order<'a> {
    line: &'a Line<'a>,
    words: Range<usize>,
    verb: usize,
    /// "When you write Python"
    condition: Option<Range<usize>>,
}

impl Order<'_> {
    fn has(&self, wanted: &[&str]) -> bool {
        self.line.tokens[self.words.clone()].iter().any(|token| token.is(wanted))
    }

    fn stands(&self) -> bool {
        let tokens = self.line.tokens;
        let is_filed = self.filed_topic().is_some();
        let contrasts =
            self.has(&["not", "instead", "rather", "only", "over"]) && is_filed || self.has(&["never", "here"]);
        let is_choice = tokens[self.verb].is_verb(&["use", "prefer", "stick", "indent", "avoid"])
            && (contrasts || reason_start(tokens, self.verb).is_some_and(|at| tokens[at].is(&["because"])));
        let is_absolute =
            tokens[self.words.start..self.verb].iter().any(|token| token.is(&["always", "never", "ever"]));
        let is_routine = tokens[self.words.clone()]
            .windows(2)
            .any(|pair| pair[0].is(&["before", "after"]) && pair[1].is(&["every", "each"]));
        is_absolute
            || is_routine
            || is_choice
            || is_marked_as_standing(tokens)
            || self.is_requirement()
            || self.is_address()
            || self.lifts() && is_filed
    }

    fn says_something(&self) -> bool {
        let tokens = self.line.tokens;
        let is_saying = tokens[self.verb].is_verb(SAYINGS)
            && (!tokens.word_is(self.verb + 1, &["me"]) || tokens[self.verb].is(&["let"]))
            && !self.is_requirement();
        let looks_back = tokens.word_is(self.verb + 1, &["it", "that", "them", "those"]);
        let is_whole = self.words.end > self.verb + 1
            && tokens[self.words.end - 1].tag != Tag::Preposition
            && self.words.len() <= LONGEST_RULE;
        is_whole && (self.filed_topic().is_some() || !is_saying && !looks_back)
    }

    /// "All changes must be reviewed"
    fn is_requirement(&self) -> bool {
        self.line.tokens.word_is(0, &["all", "every"]) && self.has(&["must"])
    }

    /// "Call me Sam"
    fn is_address(&self) -> bool {
        let (tokens, verb) = (self.line.tokens, self.verb);
        let name = verb + 2 + usize::from(tokens.word_is(verb + 2, &["as"]));
        tokens[verb].is(&["call", "address"]) && tokens.word_is(verb + 1, &["me"]) && tokens.tag_is(name, &[Tag::Name])
    }

    /// "Stop answering in German"
    fn lifts(&self) -> bool {
        self.line.tokens[self.words.start].is(&["stop"]) || self.has(&["anymore", "longer"])
    }

    /// The first word that the table files under a topic, and that topic.
    fn filed_topic(&self) -> Option<(usize, &str)> {
        let (line, end) = (self.line, self.words.end);
        self.words.clone().find_map(|at| {
            let word = &line.tokens[at].word;
            let pair = (at + 2 <= end).then(|| line.table.topic_of(&line.lower(at..at + 2))).flatten();
            let is_synonym = ["relative", "acquaintance", "contact", "channel", "genre"]
                .iter()
                .any(|list| line.table.lists(list, word));
            pair.or(line.table.topic_of(word)).filter(|_| !is_synonym).map(|topic| (at, topic))
        })
    }

    /// What it is about: "package manager", "comment language". Failing that it is a topic of its own, and only a
    /// link can end it.
    fn topic(&self) -> String {
        let (tokens, verb) = (&self.line.tokens[..self.words.end], self.verb);
        let head = |phrase: Phrase| singular(&tokens[phrase.head()].word);
        let object = noun_phrase(tokens, tokens.skip(verb + 1, &[Tag::Pronoun]), Place::Object);
        let Some((at, topic)) = self.filed_topic() else {
            let words = self.line.lower(self.words.clone());
            return words[..words.floor_char_boundary(LONGEST_TOPIC)].to_owned();
        };
        // "Never use npm" leaves "always use pnpm" standing.
        let is_denied = tokens[self.words.start..at].iter().any(|token| token.is(&["never", "not", "no", "avoid"]));
        let names_other = (at + 1..tokens.len()).any(|at| self.line.table.topic_of(&tokens[at].word) == Some(topic));
        if is_denied && !names_other && !self.lifts() && !tokens[at].word.starts_with(topic) {
            return format!("{topic}: not {}", tokens[at].word);
        }
        let scope =
            object.filter(|object| object.end <= at).map(head).filter(|scope| !REPLIES.contains(&scope.as_str()));
        scope.map_or(topic.to_owned(), |scope| format!("{scope} {topic}"))
    }

    fn claim(&self, maker: &Party) -> Claim {
        let tokens = self.line.tokens;
        let parts = self.condition.iter().chain([&self.words]).map(|words| as_written(&tokens[words.clone()]));
        let reason = reason_start(tokens, self.verb)
            .and_then(|at| trimmed(tokens, at + usize::from(!tokens[at].is(&["so"]))..tokens.len()));
        let claim = Claim {
            subject: maker.key.clone(),
            predicate: RULE.to_owned(),
            topic: Some(if self.is_address() { "form of address".to_owned() } else { self.topic() }),
            object: parts.collect::<Vec<_>>().join(", "),
            reason: reason.map(|reason| as_written(&tokens[reason])),
            confidence: PLAIN_CONFIDENCE,
            ..Claim::default()
        };
        Claim { text: sentence(self.line.table, &claim, &maker.label, &claim.object), ..claim }
    }
}

fn reason_start(tokens: &[Token], from: usize) -> Option<usize> {
    (from..tokens.len()).find(|&at| {
        tokens.word_is(at, &["because", "since"])
            || tokens.word_is(at, &["so", "as"]) && tokens.word_is(at + 1, &["that", "we", "i", "it"])
    })
}

/// Where the order in a clause starts, if it has the form of one.
fn order_start(tokens: &[Token], clause: &Clause) -> Option<usize> {
    let verb = &clause.verb;
    let has = |wanted: &[&str]| tokens[verb.start..verb.end].iter().any(|token| token.is(wanted));
    let subject = match &clause.subject {
        Subject::Ordered => {
            let to = verb.end + usize::from(tokens.word_is(verb.end, &["sure"]));
            let is_reminder =
                matches!(verb.lemma.as_str(), "remember" | "make" | "be" | "try") && tokens.word_is(to, &["to"]);
            return Some(if is_reminder { to + 1 } else { verb.start });
        }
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
    if subject_is(&["you"]) && tokens[..subject.start].iter().rev().take(2).any(|token| token.is(&["sure"])) {
        return Some(verb.start);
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

fn is_marked_as_standing(tokens: &[Token]) -> bool {
    let has = |markers: &[&[&str]]| markers.iter().any(|marker| find(tokens, marker).is_some());
    let says_how = tokens.iter().any(|token| {
        token.is(&["use", "stick", "avoid", "prefer", "keep", "follow", "answer", "reply", "respond", "not", "no"])
    });
    has(FROM_NOW_ON) || has(SCOPES) && says_how || OPENINGS.iter().any(|marker| find(tokens, marker) == Some(0))
}

fn find(tokens: &[Token], words: &[&str]) -> Option<usize> {
    tokens.windows(words.len()).position(|window| window.iter().zip(words).all(|(token, word)| token.word == *word))
}

/// Without the marks, pleases and "from now on" at its edges. None if nothing is left.
fn trimmed(tokens: &[Token], words: Range<usize>) -> Option<Range<usize>> {
    let marker = FROM_NOW_ON.iter().find_map(|marker| find(tokens.get(words.clone())?, marker)).filter(|&at| at > 0);
    let words = words.start..marker.map_or(words.end, |at| words.start + at);
    let is_word = |at: &usize| !matches!(tokens[*at].tag, Tag::Punctuation | Tag::Filler | Tag::Conjunction);
    Some(words.clone().find(is_word)?..words.rev().find(is_word)? + 1)
}

fn as_written(tokens: &[Token]) -> String {
    show(tokens).replace(" i ", " I ")
}
