//! Which noun phrases can fill a slot.

use super::cast::is_given_name;
use super::line::Line;
use super::slot::{INCOMPLETE, NO_PASTIME};
use crate::english::lexicon::Tag;
use crate::english::morphology::{Form, is_plural, singular};
use crate::english::phrase::{Phrase, Place, noun_phrase};
use crate::english::token::{Token, Tokens};
use crate::table::pattern::Kind;

/// Determiners that point at something in the conversation.
const POINTING: &[&str] = &["this", "that", "these", "those", "your", "such", "either", "each", "every"];
/// Lists of what one "has" without owning it.
const NOT_OWNED: [&str; 8] =
    ["appointment", "occasion", "condition", "position", "acquaintance", "partner", "food", "drink"];
/// Lists of makes, which a model's name may follow: "Honda Jazz", "Postgres 16".
const MAKES: [&str; 3] = ["vehicle", "device", "tool"];

/// The noun phrases of this kind at `at`, longest first. Some may be cut short: see [`is_cut_short`].
pub fn fillers(line: &Line<'_>, tokens: &[Token], at: usize, kind: &Kind) -> Vec<Phrase> {
    let fitting = endings(line, tokens, at).into_iter().filter(|noun| noun.is(kind));
    fitting.map(|noun| if *kind == Kind::Place { noun.with_region() } else { noun.phrase }).collect()
}

/// Whether a phrase stops short of a noun that belongs to it, as "dog" does in "dog food".
pub fn is_cut_short(line: &Line<'_>, tokens: &[Token], phrase: Phrase) -> bool {
    endings(line, tokens, phrase.start).iter().any(|noun| noun.phrase.end == phrase.end && !noun.is_whole)
}

pub fn is_abstract(noun: &str) -> bool {
    let noun = singular(noun);
    let endings = ["tion", "sion", "ness", "ment", "ity", "ance", "ence", "ism", "ship", "ing", "logy", "ency"];
    endings.iter().any(|end| noun.len() > end.len() + 2 && noun.ends_with(end))
}

/// Each way to end the noun phrase at `at`.
fn endings<'a>(line: &'a Line<'a>, tokens: &'a [Token], at: usize) -> Vec<Noun<'a>> {
    let Some(phrase) = noun_phrase(tokens, at, Place::Object) else {
        return Vec::new();
    };
    let opener = at - usize::from(tokens.tag_is(at.wrapping_sub(1), &[Tag::Possessive]));
    let may_be_subject = opener == 0
        || tokens[opener - 1].verb.is_none() && tokens[opener - 1].tag != Tag::Preposition
        || tokens[opener - 1].is_verb(&["think", "know", "guess", "hope"]);
    let shorter = (phrase.core + 1..phrase.end).rev().map(|end| {
        let next = &tokens[end];
        let is_name = line.style.is_uncased
            && end == phrase.head()
            && !next.known
            && !is_plural(&next.word)
            && line.table.lists("pet", &tokens[end - 1].word)
            || next.tag == Tag::Name && tokens[end - 1].tag != Tag::Name;
        let is_verb = (may_be_subject && opener < at || tokens[end - 1].tag == Tag::Name && next.verb.is_some())
            && is_plural(&next.word)
            && (next.verb.is_some() || !next.known);
        (
            Phrase { end, ..phrase },
            is_name
                || is_verb
                || next.tag == Tag::Genitive && opener < at
                || next.tag == Tag::Verb && end == phrase.head(),
        )
    });
    let whole = phrase.with_of(tokens).into_iter().chain([phrase]).map(|phrase| (phrase, true));
    whole.chain(shorter).map(|(phrase, is_whole)| Noun { line, tokens, phrase, is_whole }).collect()
}

struct Noun<'a> {
    line: &'a Line<'a>,
    tokens: &'a [Token],
    phrase: Phrase,
    /// It leaves no noun of its own behind.
    is_whole: bool,
}

impl Noun<'_> {
    fn is(&self, kind: &Kind) -> bool {
        let is_longest = !self.tokens.tag_is(self.phrase.end, &[Tag::Noun, Tag::Name]);
        // "I bought this old car" brings up a car, and points at nothing.
        let introduces = matches!(kind, Kind::Listed(_)) && self.has(&["this"]) && self.words().len() > 1;
        match kind {
            _ if self.has(POINTING) && !introduces => false,
            Kind::Noun => self.is_thing(),
            Kind::General => self.is_thing() && self.is_general(),
            Kind::Concrete => self.is_thing() && self.is_concrete(),
            Kind::Owned => {
                self.is_thing()
                    && is_longest
                    && self.tokens[self.phrase.range()]
                        .iter()
                        .any(|word| matches!(word.tag, Tag::Possessive | Tag::Genitive))
            }
            Kind::Counted => self.is_thing() && self.is_count(),
            Kind::Name => {
                self.is_name()
                    && (is_longest || !self.line.style.is_uncased && !self.tokens.tag_is(self.phrase.end, &[Tag::Name]))
            }
            Kind::Given => self.is_person() && !self.tokens.tag_is(self.phrase.end, &[Tag::Name]),
            Kind::Place => self.is_name() && is_longest && !self.has(&["a", "an"]) && !self.head_is_in("tool"),
            Kind::Listed(list) if list == "setting" && self.has(&["another"]) => false,
            Kind::Listed(list) => self.is_listed(list),
            _ => false,
        }
    }

    fn words(&self) -> &[Token] {
        &self.tokens[self.phrase.core..self.phrase.end]
    }

    fn of(&self) -> Option<usize> {
        self.words().iter().position(|word| word.is(&["of"]))
    }

    fn head(&self) -> &Token {
        &self.words()[self.of().map_or(self.words().len(), |of| of.max(1)) - 1]
    }

    fn head_is_in(&self, list: &str) -> bool {
        self.line.table.lists(list, &self.head().word)
    }

    fn has(&self, determiners: &[&str]) -> bool {
        self.phrase.has_determiner(self.tokens, determiners)
    }

    fn is_proper(&self, word: &Token) -> bool {
        word.tag == Tag::Name || self.line.style.is_uncased && !word.known && word.tag == Tag::Noun
    }

    fn is_vague(&self) -> bool {
        let is_empty = self.head_is_in("vague") || matches!(self.head().tag, Tag::Time | Tag::Genitive);
        self.head().tag != Tag::Name && is_empty || self.line.is_dated(self.phrase.head())
    }

    fn is_thing(&self) -> bool {
        let is_bare_quality = self.phrase.start == self.phrase.core && self.head_is_in("quality");
        !self.is_vague() && (self.head().tag != Tag::Adjective || is_bare_quality)
    }

    fn is_general(&self) -> bool {
        // Without capitals, "the office" may be a title.
        let may_be_title = self.is_proper(&self.words()[0])
            || self.line.style.is_uncased && !self.tokens.word_is(self.phrase.end, &["of", "you", "that"]);
        // "the Night at the Museum idea"
        if self.has(&["the"]) && self.tokens.last().is_some_and(|last| last.is(&["idea", "suggestion", "option"])) {
            return false;
        }
        let first = &self.tokens[self.phrase.start];
        let is_clause = first.form() == Some(Form::Ing)
            && first.tag == Tag::Verb
            && (first.is_verb(NO_PASTIME) || first.is_verb(INCOMPLETE));
        let is_owned = self.tokens[self.phrase.start..self.phrase.core].iter().any(|word| word.tag == Tag::Possessive);
        !is_owned && !is_clause && (may_be_title || !self.has(&["the"]))
    }

    fn is_concrete(&self) -> bool {
        let head = self.head();
        let is_one = !is_plural(&head.word) && self.phrase.start + 1 >= self.phrase.core;
        is_one
            && head.tag != Tag::Verb
            && !is_abstract(&head.word)
            && !NOT_OWNED.iter().any(|list| self.head_is_in(list))
    }

    fn is_count(&self) -> bool {
        let number = &self.tokens[self.phrase.number];
        let agrees = is_plural(&self.head().word) || number.is(&["one", "1"]) || self.head().is(&["fish", "staff"]);
        self.phrase.is_counted()
            && agrees
            && !self.tokens.word_is(self.phrase.number.wrapping_sub(3), &["out"])
            && !(number.word.contains('-') && number.word.starts_with(|c: char| c.is_ascii_digit()))
            && !self.words().iter().any(|word| word.tag == Tag::Genitive)
            && self.head().form() != Some(Form::Ing)
            && number.word.starts_with(char::is_alphanumeric)
            && self.of().is_none()
            && !self.head_is_in("unit")
    }

    fn is_name(&self) -> bool {
        let words = self.words();
        let looks_proper = match self.line.style.is_uncased {
            true => {
                (self.is_proper(self.head())
                    || words.iter().any(|word| self.is_proper(word)) && !is_plural(&self.head().word))
                    && self.of().is_none_or(|of| of == 1)
            }
            false => self.is_proper(&words[0]) && !matches!(self.head().tag, Tag::Noun | Tag::Verb | Tag::Genitive),
        };
        looks_proper
            && !self.phrase.is_counted()
            && !self.has(&["my", "our", "his", "her", "their", "some", "no"])
            && !self.is_vague()
    }

    /// After "I am", where a name is hard to tell from "Irish" or "famished".
    fn is_person(&self) -> bool {
        let head = self.head();
        let describes = ["ish", "ian", "ese", "can", "ch", "ic", "ist"].iter().any(|end| head.word.ends_with(end))
            || ["identity", "language", "diet", "region"].iter().any(|list| self.head_is_in(list));
        let is_greeting = self.tokens.iter().any(|token| token.is(&["hi", "hello", "hey", "howdy"]));
        let is_marked = if self.line.style.is_uncased { is_greeting } else { head.shown.contains(char::is_lowercase) };
        let may_be_name = self.is_name()
            && self.words().len() == 1
            && self.tokens.iter().any(|token| token.is(&["am", "my", "our", "their"]))
            && !head.known
            && !describes
            && is_marked;
        self.phrase.start == self.phrase.core && (is_given_name(self.words()) || may_be_name)
    }

    fn is_listed(&self, list: &str) -> bool {
        let (table, words) = (self.line.table, self.words());
        let is_unreal = |word: &Token| {
            word.tag != Tag::Name && table.lists("unreal", &word.word) || word.tag == Tag::Genitive && list != "degree"
        };
        if words.iter().rev().skip(1).any(is_unreal) {
            return false;
        }
        if self.of().is_some() {
            // "Head of Sales" is a job, but "CTO of Norvik" is a job and an employer.
            return list == "job" && ["head", "director", "vp", "professor"].contains(&self.head().word.as_str());
        }
        let is_make = |word: &Token| self.is_proper(word) && table.lists(list, &word.word);
        let is_model = MAKES.contains(&list)
            && words.iter().any(is_make)
            && (self.is_proper(self.head()) || self.head().tag == Tag::Number);
        is_model
            || (1..=words.len().min(3))
                .any(|count| table.lists(list, &self.line.lower(self.phrase.end - count..self.phrase.end)))
    }

    /// "Taos, New Mexico"
    fn with_region(&self) -> Phrase {
        let town = self.phrase;
        let next = self.tokens.word_is(town.end, &[","]).then(|| noun_phrase(self.tokens, town.end + 1, Place::Object));
        let region = next.flatten().filter(|region| self.line.table.lists("region", &self.line.lower(region.range())));
        region.map_or(town, |region| Phrase { end: region.end, ..town })
    }
}
