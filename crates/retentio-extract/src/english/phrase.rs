//! Noun phrases, and lists of them.

use std::ops::Range;

use super::lexicon::Tag;
use super::morphology::{Form, is_plural};
use super::token::{Token, Tokens};

const LONGEST: usize = 10;
const LONGEST_LIST: usize = 8;
/// Words before "of" that only measure out what follows.
const PORTIONS: &[&str] = &[
    "lot", "lots", "couple", "bunch", "ton", "tons", "plenty", "loads", "bit", "pair", "cup", "glass", "kind", "kinds",
    "type", "types", "sort", "sorts", "one", "all", "some", "both", "most", "total", "batch", "bag", "mug", "piece",
    "plate", "pint", "pot", "scoop", "litter", "can", "slice", "slices", "bowl", "bottle", "box",
];
/// Two words with "and" between them that name one thing.
const PAIRS: &[(&str, &str)] = &[
    ("mac", "cheese"),
    ("macaroni", "cheese"),
    ("fish", "chips"),
    ("rock", "roll"),
    ("butter", "jelly"),
    ("dungeons", "dragons"),
    ("gin", "tonic"),
    ("ham", "cheese"),
    ("biscuits", "gravy"),
    ("cookies", "cream"),
    ("arts", "crafts"),
    ("track", "field"),
    ("bed", "breakfast"),
    ("research", "development"),
    ("rhythm", "blues"),
    ("drum", "bass"),
];
const ROUGHLY: &[&str] =
    &["about", "around", "over", "under", "nearly", "almost", "roughly", "approximately", "just", "only", "exactly"];

/// Where a phrase stands. A subject is followed by its verb, so "my dog walks" ends a word sooner as a subject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Subject,
    Object,
}

/// "all of my / two / old / dogs": `start`, `number`, `core`, and `end` just past its head.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Phrase {
    pub start: usize,
    pub number: usize,
    pub core: usize,
    pub end: usize,
}

impl Phrase {
    /// A run of tokens with no inner structure.
    pub fn flat(range: Range<usize>) -> Self {
        Self { start: range.start, number: range.start, core: range.start, end: range.end }
    }

    pub fn head(self) -> usize {
        self.end - 1
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_counted(self) -> bool {
        self.number < self.core
    }

    pub fn has_determiner(self, tokens: &[Token], words: &[&str]) -> bool {
        tokens[self.start..self.number].iter().any(|token| token.is(words))
    }

    /// The longer phrase that takes in a following "of thrones" or "of the Rings".
    pub fn with_of(self, tokens: &[Token]) -> Option<Self> {
        let tail = tokens.word_is(self.end, &["of"]).then(|| noun_phrase(tokens, self.end + 1, Place::Object))??;
        let is_bare = tail.start == tail.core || tokens[tail.head()].tag == Tag::Name;
        (is_bare && tokens[tail.head()].is_noun()).then_some(Self { end: tail.end, ..self })
    }
}

/// The noun phrase that starts at `start`. Its head may be an adjective, as "green" and "vegan" often are.
pub fn noun_phrase(tokens: &[Token], start: usize, place: Place) -> Option<Phrase> {
    let number = after_determiners(tokens, start);
    let mut core = tokens.skip(number, &[Tag::Number]);
    if core > number && tokens.word_is(core, &["more"]) {
        core += 1;
    }
    let (mut end, mut has_noun) = (core, false);
    while end < tokens.len().min(core + LONGEST) {
        let continues =
            if has_noun { extends(tokens, end, place, number > start) } else { leads(tokens, end, end > start) };
        if !continues {
            break;
        }
        has_noun = match tokens[end].tag {
            Tag::Genitive | Tag::Adjective | Tag::Adverb | Tag::Punctuation | Tag::Conjunction => false,
            Tag::Verb => has_noun || !tokens.tag_is(end + 1, &[Tag::Noun, Tag::Name, Tag::Adjective]),
            _ => true,
        };
        end += 1;
    }
    (end > core).then_some(Phrase { start, number, core, end })
}

fn after_determiners(tokens: &[Token], start: usize) -> usize {
    let mut at = start;
    loop {
        let compares = tokens.word_is(at, &["more", "close", "up"]) && tokens.word_is(at + 1, &["than", "to"]);
        if tokens.word_is(at, PORTIONS) && tokens.word_is(at + 1, &["of"])
            || compares && tokens.tag_is(at + 2, &[Tag::Number])
        {
            at += 2;
        } else if tokens.tag_is(at, &[Tag::Determiner, Tag::Possessive])
            || tokens.word_is(at, &["couple"]) && tokens.tag_is(at + 1, &[Tag::Noun, Tag::Time])
            || tokens.word_is(at, ROUGHLY) && tokens.tag_is(at + 1, &[Tag::Number])
        {
            at += 1;
        } else {
            return at;
        }
    }
}

/// Whether the token can be in a phrase that has no noun yet.
fn leads(tokens: &[Token], at: usize, is_inside: bool) -> bool {
    let token = &tokens[at];
    let before_noun = tokens.tag_is(at + 1, &[Tag::Noun, Tag::Name]);
    match token.tag {
        Tag::Adjective if token.is(&["last", "next"]) && is_inside => !tokens.tag_is(at - 1, &[Tag::Adjective]),
        Tag::Noun | Tag::Name | Tag::Adjective | Tag::Time => true,
        Tag::Number => is_inside && before_noun,
        Tag::Punctuation | Tag::Conjunction => {
            is_inside
                && tokens[at - 1].tag == Tag::Adjective
                && !tokens[at - 1].is(&["favourite"])
                && at >= 2
                && tokens.tag_is(at - 2, &[Tag::Determiner, Tag::Possessive])
                && joins_modifiers(tokens, at)
        }
        Tag::Adverb if token.is(&["daily", "weekly", "monthly", "yearly", "nightly", "back"]) => {
            is_inside || before_noun
        }
        Tag::Adverb => is_inside && tokens.tag_is(at + 1, &[Tag::Adjective]),
        Tag::Verb if token.is_auxiliary() => false,
        Tag::Verb => {
            let after_determiner =
                is_inside && tokens.tag_is(at - 1, &[Tag::Determiner, Tag::Possessive, Tag::Genitive]);
            match token.form() {
                Some(Form::Past | Form::Participle) => {
                    before_noun && (after_determiner || !is_inside || token.word.ends_with("ed"))
                }
                Some(Form::Ing) => {
                    is_inside || !tokens.tag_is(at + 1, &[Tag::Determiner, Tag::Possessive, Tag::Pronoun])
                }
                _ => after_determiner && !tokens.word_is(at - 1, &["that", "this", "all", "both"]),
            }
        }
        _ => false,
    }
}

/// Whether the token carries on a phrase that already has a noun.
fn extends(tokens: &[Token], at: usize, place: Place, is_determined: bool) -> bool {
    let (previous, token) = (&tokens[at - 1], &tokens[at]);
    let after_plural = previous.tag != Tag::Name && is_plural(&previous.word);
    let takes_object = tokens.tag_is(at + 1, &[Tag::Determiner, Tag::Possessive, Tag::Number])
        && !tokens.word_is(at + 1, &["that", "this", "every", "each", "all"])
        || tokens.word_is(at + 1, &["me", "it", "them", "us", "him"]);
    match token.tag {
        Tag::Genitive => true,
        Tag::Punctuation => {
            is_determined && tokens.word_is(at.wrapping_sub(2), &["a", "an"]) && joins_modifiers(tokens, at)
        }
        Tag::Name => {
            matches!(previous.tag, Tag::Name | Tag::Time | Tag::Number | Tag::Conjunction)
                || !previous.known && !is_determined
        }
        Tag::Number => {
            previous.is(&["type", "stage"])
                || previous.tag == Tag::Name && !tokens.tag_is(at + 1, &[Tag::Time, Tag::Noun])
        }
        Tag::Conjunction if tokens.get(at + 1).is_some_and(|next| PAIRS.contains(&(&previous.word, &next.word))) => {
            true
        }
        Tag::Conjunction => token.shown == "&" && previous.tag == Tag::Name && tokens.tag_is(at + 1, &[Tag::Name]),
        Tag::Noun => {
            let agrees = token.form() == Some(Form::Third) || after_plural && token.verb.is_some();
            let before_verb = tokens
                .get(at + 1)
                .is_some_and(|next| next.is_auxiliary() || next.tag == Tag::Verb && next.form() == Some(Form::Base));
            let is_verb = agrees && (takes_object || place == Place::Subject && !before_verb);
            !is_verb
                && (!after_plural || previous.is(&["sports", "sales", "arts", "systems", "operations", "payments"]))
        }
        Tag::Adjective => {
            !after_plural
                && !token.is(&["last", "next", "right", "own"])
                && token.verb.is_none()
                && tokens.tag_is(at + 1, &[Tag::Noun])
                && previous.tag == Tag::Name
                || token.is(&["free", "blue", "green", "red", "pink", "grey", "gray"]) && !after_plural
        }
        Tag::Verb if token.form() == Some(Form::Past) => {
            let is_compound =
                token.word.ends_with("ed") && !token.is(&["named", "called"]) && tokens.tag_is(at + 1, &[Tag::Noun]);
            is_compound && place == Place::Object && !is_determined && !after_plural && previous.tag == Tag::Noun
        }
        Tag::Verb
            if token.form() == Some(Form::Ing)
                && !after_plural
                && !token.is(&["being", "having", "doing", "using"]) =>
        {
            let is_last = !tokens.tag_is(
                at + 1,
                &[
                    Tag::Determiner,
                    Tag::Possessive,
                    Tag::Pronoun,
                    Tag::Noun,
                    Tag::Name,
                    Tag::Adjective,
                    Tag::Preposition,
                ],
            );
            is_last
                || is_determined && place == Place::Object && tokens.tag_is(at + 1, &[Tag::Noun])
                || !is_determined && tokens.tag_is(at + 1, &[Tag::Preposition]) && previous.tag == Tag::Noun
        }
        _ => false,
    }
}

/// The comma or "and" of "a light, oil-free cream".
fn joins_modifiers(tokens: &[Token], at: usize) -> bool {
    let is_modifier =
        |next: &Token| next.tag == Tag::Adjective || next.word.contains('-') || next.form() == Some(Form::Ing);
    tokens[at].is(&[",", "and"]) && tokens.get(at + 1).is_some_and(is_modifier) && tokens.tag_is(at + 2, &[Tag::Noun])
}

/// One member of a list.
#[derive(Clone, Copy)]
pub struct Member {
    pub start: usize,
    /// It comes after "not", as in "calls, not email".
    pub excluded: bool,
}

/// Where each member starts in the list that begins at `start`. One comma alone does not make a list.
pub fn list(tokens: &[Token], start: usize) -> Vec<Member> {
    let mut members = vec![Member { start, excluded: false }];
    let (mut certain, mut at, mut excluded) = (1, start, false);
    while let Some(phrase) = noun_phrase(tokens, at, Place::Object).filter(|_| members.len() < LONGEST_LIST) {
        let end = phrase.with_of(tokens).unwrap_or(phrase).end;
        let end = end + usize::from(tokens.word_is(end, &["too"]));
        at = end + usize::from(tokens.word_is(end, &[","]));
        at += usize::from(tokens.word_is(at, &["such"]) && tokens.word_is(at + 1, &["as"]));
        let gives_examples = tokens
            .word_is(at, &["especially", "particularly", "mostly", "mainly", "including", "like"])
            || at > end && tokens.word_is(at - 1, &["such"]);
        let is_joined = gives_examples || tokens.word_is(at, &["and", "or", "nor", "plus"]);
        at += usize::from(is_joined || tokens.word_is(at, &["but"]) && tokens.word_is(at + 1, &["not", "never"]));
        let excludes = tokens.word_is(at, &["not", "never"]);
        at += usize::from(excludes || is_joined && tokens.word_is(at, &["also", "especially", "even"]));
        if at == end {
            break;
        }
        excluded |= excludes;
        members.push(Member { start: at, excluded });
        if is_joined || excludes || members.len() > 2 {
            certain = members.len();
        }
    }
    members.truncate(certain);
    members
}
