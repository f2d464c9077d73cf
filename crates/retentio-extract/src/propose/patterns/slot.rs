//! What can fill each kind of slot: amounts, times, activities and the rest of a clause. Noun phrases are in `noun`.

use super::line::Line;
use super::noun::{self, is_cut_short};
use crate::english::lexicon::Tag;
use crate::english::morphology::{Form, is_plural};
use crate::english::phrase::{Phrase, Place, noun_phrase};
use crate::english::token::{Token, Tokens};
use crate::table::pattern::Kind;

/// Words that lean on something said before.
const LOOKING_BACK: &[&str] = &[
    "it",
    "them",
    "that",
    "this",
    "these",
    "those",
    "one",
    "ones",
    "you",
    "your",
    "there",
    "him",
    "its",
    "their",
    "something",
    "anything",
    "everything",
];
/// Verbs that name no pastime, as in "love to hear" and "like having".
pub const NO_PASTIME: &[&str] = &[
    "be", "have", "get", "know", "think", "see", "hear", "say", "keep", "ask", "find", "add", "use", "stay", "start",
    "discover",
];
/// Verbs that mean little without what follows them.
pub const INCOMPLETE: &[&str] = &[
    "go",
    "do",
    "make",
    "take",
    "give",
    "put",
    "spend",
    "look",
    "listen",
    "come",
    "live",
    "work",
    "care",
    "hang",
    "play",
    "experiment",
    "fix",
    "break",
    "try",
    "talk",
    "sit",
    "help",
    "share",
    "meet",
];
const LONGEST_TITLE: usize = 4;
const LONGEST_REST: usize = 12;

/// The phrases of this kind that start at `at` and stay within `tokens`, longest first.
pub fn fillers(line: &Line<'_>, tokens: &[Token], at: usize, kind: &Kind) -> Vec<Phrase> {
    let flat = |end: Option<usize>| end.filter(|&end| end > at).map(|end| Phrase::flat(at..end)).into_iter().collect();
    match kind {
        Kind::Number => flat(number(tokens, at)),
        Kind::Age => flat(
            tokens
                .get(at)
                .and_then(|token| token.word.parse::<u8>().ok())
                .filter(|age| (5..=110).contains(age))
                .map(|_| at + 1),
        ),
        Kind::Money => flat(money(line, tokens, at)),
        Kind::Measure => flat(measure(line, tokens, at)),
        Kind::Frequency => flat(frequency(tokens, at)),
        Kind::Time => flat(time(line, tokens, at)),
        Kind::Rest => flat(rest(line, tokens, at)),
        Kind::Word => {
            flat(tokens.get(at).filter(|token| token.is_noun() || token.tag == Tag::Adjective).map(|_| at + 1))
        }
        Kind::Title if line.style.is_uncased => flat(title(line, tokens, at)),
        Kind::Title => noun::fillers(line, tokens, at, &Kind::Name),
        Kind::Activity => activity(line, tokens, at).into_iter().collect(),
        Kind::Listed(list)
            if tokens.get(at).is_some_and(|token| token.verb.is_some() && line.table.lists(list, &token.word))
                && (list == "aspiring" || !tokens.tag_is(at + 1, &[Tag::Noun, Tag::Name])) =>
        {
            flat(Some(at + 1))
        }
        _ => noun::fillers(line, tokens, at, kind),
    }
}

/// A title may be made of any words, so without capitals only its end shows where it stops.
fn title(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<usize> {
    let stops = |here: &usize| {
        let token = &tokens[*here];
        let is_link = matches!(
            token.tag,
            Tag::Punctuation
                | Tag::Subordinator
                | Tag::Wh
                | Tag::Filler
                | Tag::Adverb
                | Tag::Pronoun
                | Tag::Possessive
                | Tag::Modal
        );
        is_link
            || token.is_auxiliary()
            || line.is_dated(*here)
            || token.is(&[
                "on", "by", "at", "for", "in", "as", "to", "from", "but", "so", "or", "a", "an", "all", "every",
                "right", "this", "that", "some",
            ])
    };
    let end = (at..tokens.len()).find(stops).unwrap_or(tokens.len());
    let end = end - usize::from(end > at && tokens[end - 1].is(&["and", "the", "with", "of"]));
    let has_substance =
        tokens.get(at..end)?.iter().any(|token| token.is_noun() && !line.table.lists("vague", &token.word));
    (has_substance && end - at <= LONGEST_TITLE).then_some(end)
}

fn number(tokens: &[Token], at: usize) -> Option<usize> {
    let start = at + usize::from(tokens.word_is(at, &["about", "around", "roughly", "approximately", "over", "under"]));
    let end = tokens.skip(start, &[Tag::Number]);
    (end > start).then_some(end)
}

/// With "a month" or "per year", if that follows.
fn with_rate(tokens: &[Token], end: usize) -> usize {
    end + if tokens.word_is(end, &["a", "an", "per", "each", "every"]) && tokens.tag_is(end + 1, &[Tag::Time]) {
        2
    } else {
        0
    }
}

fn money(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<usize> {
    let end = number(tokens, at)?;
    let has_sign =
        tokens[at..end].iter().any(|token| token.word.starts_with(['$', '€', '£']) || token.word.ends_with('k'));
    let has_currency = tokens.get(end).is_some_and(|token| line.table.lists("currency", &token.word));
    (has_sign || has_currency || with_rate(tokens, end) > end)
        .then(|| with_rate(tokens, end + usize::from(has_currency)))
}

fn measure(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<usize> {
    let end = number(tokens, at)?;
    let has_unit = tokens.get(end).is_some_and(|token| token.tag == Tag::Time || line.table.lists("unit", &token.word));
    (has_unit || tokens[end - 1].word.ends_with(char::is_alphabetic) && !tokens[end - 1].known)
        .then(|| end + usize::from(has_unit))
}

/// Where "twice a week", "daily" or "on Mondays" ends, if it starts at `at`.
pub fn frequency(tokens: &[Token], at: usize) -> Option<usize> {
    let first = tokens.get(at)?;
    let times = if first.is(&["once", "twice"]) {
        Some(at + 1)
    } else {
        let few = (tokens.word_is(at, &["a"]) && tokens.word_is(at + 1, &["few", "couple"]))
            .then_some(at + 2 + usize::from(tokens.word_is(at + 2, &["of"])));
        let count = number(tokens, at).or(few).or(first.is(&["several"]).then_some(at + 1));
        let range = count
            .map(|end| if tokens.word_is(end, &["or", "to"]) { number(tokens, end + 1).unwrap_or(end) } else { end });
        range.and_then(|end| {
            if tokens.word_is(end, &["times", "days", "nights", "mornings", "evenings"]) {
                Some(end + 1)
            } else {
                tokens[end - 1].word.ends_with('x').then_some(end)
            }
        })
    };
    if let Some(end) = times {
        return if tokens.word_is(end, &["daily", "weekly", "monthly"]) {
            Some(end + 1)
        } else {
            Some(with_rate(tokens, end)).filter(|&rated| rated > end)
        };
    }
    if first.is(&["daily", "weekly", "monthly", "yearly", "annually", "nightly", "fortnightly", "biweekly", "everyday"])
    {
        return (!tokens.tag_is(at + 1, &[Tag::Noun, Tag::Name, Tag::Adjective, Tag::Verb])).then_some(at + 1);
    }
    let mut end = at + 1;
    if first.is(&["every", "each", "most"]) {
        end += usize::from(
            tokens.word_is(end, &["other", "single", "few", "second"]) || tokens.tag_is(end, &[Tag::Number]),
        );
    } else if !(first.is(&["on"])
        && tokens[end..].iter().take(2).any(|token| token.tag == Tag::Time && is_plural(&token.word)))
    {
        return None;
    }
    if !tokens.tag_is(end, &[Tag::Time]) || tokens.word_is(end, &["time", "moment"]) {
        return None;
    }
    let run = tokens[end..].iter().take_while(|token| token.tag == Tag::Time || token.is(&[",", "and"])).count();
    (end..end + run).rev().find(|&at| tokens[at].tag == Tag::Time).map(|last| last + 1)
}

fn time(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<usize> {
    let is_time = |at: usize| {
        line.is_dated(at)
            || tokens[at].tag == Tag::Time && !tokens[at].is(&["time", "times", "moment", "hour", "hours", "minutes"])
            || is_clock(tokens, at)
    };
    let links = |at: usize| {
        tokens[at].is(&["on", "at", "in", "every", "from", "to", "the", "of", "and", "around"])
            || tokens[at].tag == Tag::Number
    };
    let run = (at..tokens.len()).take_while(|&at| is_time(at) || links(at));
    run.filter(|&at| is_time(at)).last().map(|last| last + 1)
}

fn is_clock(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    let is_bare_hour = tokens.word_is(at.wrapping_sub(1), &["at", "to"]) && !tokens.tag_is(at + 1, &[Tag::Noun]);
    token.tag == Tag::Number
        && (token.word.contains(':') || token.word.ends_with("am") || token.word.ends_with("pm") || is_bare_hour)
}

/// The words from `at` that belong to one statement, without its date. None if they lean on something said before.
fn rest(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<usize> {
    let stops = |here: usize| {
        let token = &tokens[here];
        let joins = here > at
            && token.is(&["and"])
            && (tokens.tag_is(here + 1, &[Tag::Noun, Tag::Name]) || tokens[here - 1].tag == Tag::Adjective);
        let is_purpose = token.is(&["to"]) && here > at && tokens.tag_is(here + 1, &[Tag::Verb]);
        let is_link = matches!(
            token.tag,
            Tag::Punctuation | Tag::Subordinator | Tag::Wh | Tag::Filler | Tag::Modal | Tag::Conjunction
        );
        is_link && !joins
            || is_purpose
            || line.is_dated(here)
            || token.is(&["recently", "lately", "too", "again", "earlier", "ago"])
            || token.is(LOOKING_BACK)
    };
    let mut end = (at..tokens.len()).find(|&here| stops(here)).unwrap_or(tokens.len());
    // "saw a video about it"
    if end <= at + 4
        && tokens.word_is(end, &["it", "this", "that", "them"])
        && tokens.word_is(end.wrapping_sub(1), &["about", "on", "of"])
        && !line.is_dated(end)
    {
        return None;
    }
    if end > at + LONGEST_REST {
        end = (at + 1..=at + LONGEST_REST).rev().find(|&here| tokens[here].tag == Tag::Preposition)?;
    }
    let can_end = |here: &usize| match tokens[*here].tag {
        Tag::Noun | Tag::Name | Tag::Verb | Tag::Number => !tokens[*here].is(&["couple", "lot", "bit"]),
        Tag::Time => tokens.tag_is(here.wrapping_sub(1), &[Tag::Number]),
        _ => false,
    };
    let last = (at..end).rev().find(can_end)?;
    // "got to see him", "attended a talk on the topic"
    let lacks_object = tokens[last].tag == Tag::Verb && tokens.tag_is(last + 1, &[Tag::Pronoun]);
    let lacks_place = tokens.word_is(end, &["there"]);
    if lacks_object || lacks_place || tokens[last].is(&["topic", "subject", "matter"]) {
        return None;
    }
    let is_substantial = |token: &Token| {
        token.tag == Tag::Name || matches!(token.tag, Tag::Noun | Tag::Verb) && !line.table.lists("vague", &token.word)
    };
    // "had a blast on the trip" and "got a set from Amazon" do not say what.
    let object = noun_phrase(tokens, at, Place::Object).map(|object| object.with_of(tokens).unwrap_or(object));
    let says_what = object.is_none_or(|object| {
        tokens[object.core..object.end].iter().any(is_substantial)
            || object.is_counted()
            || tokens.tag_is(object.end, &[Tag::Number])
    });
    (says_what && tokens[at..=last].iter().any(|token| is_substantial(token) || token.tag == Tag::Number))
        .then_some(last + 1)
}

/// "hiking", "to play chess". After a verb that adds nothing, as in "eating sushi", it is the noun alone.
fn activity(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<Phrase> {
    let is_unlisted = tokens.get(at + 1).is_some_and(|word| word.tag == Tag::Noun && !word.known);
    let is_infinitive =
        tokens.word_is(at, &["to"]) && (tokens.form_is(at + 1, &[Form::Base, Form::BaseOrPast]) || is_unlisted);
    let verb = at + usize::from(is_infinitive);
    if !is_infinitive && !tokens.form_is(verb, &[Form::Ing])
        || tokens.tag_is(verb, &[Tag::Adjective])
        || tokens[verb].is_verb(NO_PASTIME)
    {
        return None;
    }
    let up_to = |end: usize| Phrase { start: at, number: verb, core: verb, end };
    let is_incomplete = tokens[verb].is_verb(INCOMPLETE);
    // "Waiting in line" is one activity. In a longer text so is "soaking in a hot spring", where the verb alone misleads.
    let has_setting = tokens.word_is(verb + 1, &["in", "with", "for", "about", "on", "from"])
        && (tokens.tag_is(verb + 2, &[Tag::Noun]) || !line.style.is_short || tokens.word_is(verb + 1, &["about"]));
    let goes_on = is_incomplete || has_setting;
    let is_link =
        |next: &usize| goes_on && (tokens.tag_is(*next, &[Tag::Preposition]) || tokens.word_is(*next, &["time"]));
    let links = (verb + 1..verb + 4).take_while(is_link);
    let after = verb + 1 + links.count();
    let object = fillers(line, tokens, after, &Kind::Noun)
        .into_iter()
        .next()
        .filter(|object| !is_cut_short(line, tokens, *object));
    if let Some(object) = object {
        return Some(if tokens[verb].is_verb(&["eat", "drink", "sip", "watch", "listen", "go", "do"]) {
            object
        } else {
            up_to(object.end)
        });
    }
    let has_object = tokens
        .tag_is(verb + 1, &[Tag::Determiner, Tag::Possessive, Tag::Pronoun, Tag::Noun, Tag::Adjective, Tag::Wh])
        && !tokens.word_is(verb + 1, &["a", "every", "when"]);
    let works_out = tokens[verb].is_verb(&["work"]) && tokens.word_is(verb + 1, &["out"]);
    (works_out || !has_object && !is_incomplete).then(|| up_to(verb + 1 + usize::from(works_out)))
}
