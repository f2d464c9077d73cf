//! What can fill each kind of slot.

use super::cast::is_given_name;
use super::line::Line;
use crate::english::lexicon::Tag;
use crate::english::morphology::{Form, is_plural, singular};
use crate::english::phrase::{Phrase, Place, noun_phrase};
use crate::english::token::{Token, Tokens};
use crate::table::pattern::Kind;

const POINTING: &[&str] =
    &["this", "that", "these", "those", "your", "such", "another", "either", "both", "each", "every"];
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
    "something",
    "anything",
    "everything",
];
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
        Kind::Activity => activity(line, tokens, at).into_iter().collect(),
        Kind::Listed(list)
            if tokens.get(at).is_some_and(|token| token.verb.is_some() && line.table.lists(list, &token.word))
                && !tokens.tag_is(at + 1, &[Tag::Noun]) =>
        {
            flat(Some(at + 1))
        }
        _ => noun_phrases(line, tokens, at)
            .into_iter()
            .filter_map(|(phrase, is_whole)| fit(line, tokens, phrase, is_whole, kind))
            .collect(),
    }
}

/// Each way to end the noun phrase at `at`, and whether it leaves no noun behind.
fn noun_phrases(line: &Line<'_>, tokens: &[Token], at: usize) -> Vec<(Phrase, bool)> {
    let Some(phrase) = noun_phrase(tokens, at, Place::Object).filter(|phrase| !phrase.has_determiner(tokens, POINTING))
    else {
        return Vec::new();
    };
    let shorter = (phrase.core + 1..phrase.end).rev().map(|end| {
        let is_name = line.is_uncased && end == phrase.head() && !tokens[end].known && !is_plural(&tokens[end].word);
        let is_verb = tokens[end].form() == Some(Form::Third);
        (Phrase { end, ..phrase }, is_name || is_verb || tokens[end].tag == Tag::Genitive)
    });
    phrase.with_of(tokens).into_iter().chain([phrase]).map(|phrase| (phrase, true)).chain(shorter).collect()
}

/// A phrase that is not whole is returned too: it is good only if the pattern goes on to match the next word.
fn fit(line: &Line<'_>, tokens: &[Token], phrase: Phrase, is_whole: bool, kind: &Kind) -> Option<Phrase> {
    let words = &tokens[phrase.core..phrase.end];
    let has_of = words.iter().position(|word| word.is(&["of"]));
    let head = &words[has_of.map_or(words.len(), |of| of.max(1)) - 1];
    let is_proper = |word: &Token| word.tag == Tag::Name || line.is_uncased && !word.known && word.tag == Tag::Noun;
    let is_vague = head.tag != Tag::Name
        && (line.table.lists("vague", &head.word) || head.tag == Tag::Time || head.tag == Tag::Genitive)
        || line.is_dated(phrase.head());
    let is_thing = !is_vague
        && (head.tag != Tag::Adjective || phrase.start == phrase.head() && line.table.lists("colour", &head.word));
    let is_owned = tokens[phrase.range()].iter().any(|word| matches!(word.tag, Tag::Possessive | Tag::Genitive));
    let is_name = (is_proper(&words[0]) || line.is_uncased && words.len() > 1 && words.last().is_some_and(is_proper))
        && (line.is_uncased || head.tag != Tag::Noun && head.tag != Tag::Verb)
        && !phrase.is_counted()
        && !phrase.has_determiner(tokens, &["my", "our", "his", "her", "their", "some", "no"])
        && !is_vague;
    let fits = match kind {
        Kind::Noun => is_thing,
        Kind::General => {
            let is_definite = phrase.has_determiner(tokens, &["the"])
                && !is_proper(&words[0])
                && !(line.is_uncased && phrase.end == tokens.len());
            is_thing
                && !is_definite
                && !tokens[phrase.start..phrase.core].iter().any(|word| word.tag == Tag::Possessive)
        }
        Kind::Concrete => {
            is_thing
                && !is_abstract(&head.word)
                && head.tag != Tag::Verb
                && !["appointment", "occasion", "condition", "position", "acquaintance", "partner", "food", "drink"]
                    .iter()
                    .any(|list| line.table.lists(list, &head.word))
        }
        Kind::Owned => is_thing && is_owned,
        Kind::Name => is_name && is_whole || is_name && !line.is_uncased && tokens[phrase.end].tag != Tag::Name,
        Kind::Given => {
            phrase.start == phrase.core
                && is_whole
                && (is_given_name(words)
                    || !line.is_uncased
                        && is_name
                        && words.len() <= 2
                        && !head.known
                        && !["ish", "ian", "ese", "can", "ch"].iter().any(|end| head.word.ends_with(end))
                        && !line.table.lists("identity", &head.word)
                        && !line.table.lists("language", &head.word)
                        && !head.shown.chars().all(char::is_uppercase))
        }
        Kind::Place => {
            return (is_name
                && is_whole
                && !phrase.has_determiner(tokens, &["a", "an"])
                && !line.table.lists("tool", &head.word))
            .then(|| with_region(line, tokens, phrase));
        }
        Kind::Counted => {
            let is_year = tokens[phrase.number].word.len() == 4 && !is_plural(&head.word);
            let is_one = tokens[phrase.number].is(&["one", "1"]);
            phrase.is_counted()
                && is_thing
                && !is_year
                && (is_plural(&head.word) || is_one || head.is(&["fish", "staff"]))
                && !line.table.lists("unit", &head.word)
                && tokens[phrase.number].word.starts_with(char::is_alphanumeric)
                && has_of.is_none()
        }
        Kind::Listed(list) => {
            let is_unreal = words.iter().rev().skip(1).any(|word| {
                line.table.lists("unreal", &word.word) && word.tag != Tag::Name
                    || word.tag == Tag::Genitive && list != "degree"
            });
            let last_words = |count: usize| {
                phrase
                    .end
                    .checked_sub(count)
                    .filter(|&start| start >= phrase.core)
                    .map(|start| line.lower(start..phrase.end))
            };
            let is_model = words[0].tag == Tag::Name
                && head.tag != Tag::Noun
                && is_whole
                && line.table.lists(list, &words[0].word)
                && matches!(list.as_str(), "vehicle" | "device" | "tool");
            let is_listed = match has_of {
                Some(_) => {
                    list == "job"
                        && line.table.lists(list, &head.word)
                        && !tokens[phrase.head()].shown.starts_with(char::is_uppercase)
                        || list == "job" && head.word == "head"
                }
                None => (1..=3).filter_map(last_words).any(|words| line.table.lists(list, &words)),
            };
            (is_listed || is_model) && !is_unreal
        }
        _ => false,
    };
    fits.then_some(phrase)
}

/// Whether a phrase stops short of a noun that belongs to it, as "dog" does in "dog food".
pub fn is_cut_short(line: &Line<'_>, tokens: &[Token], phrase: Phrase) -> bool {
    noun_phrases(line, tokens, phrase.start).iter().any(|(other, is_whole)| other.end == phrase.end && !is_whole)
}

pub fn is_abstract(noun: &str) -> bool {
    let noun = singular(noun);
    ["tion", "sion", "ness", "ment", "ity", "ance", "ence", "ism", "ship", "ing", "logy", "ency"]
        .iter()
        .any(|end| noun.len() > end.len() + 2 && noun.ends_with(end))
}

/// "Taos, New Mexico"
fn with_region(line: &Line<'_>, tokens: &[Token], town: Phrase) -> Phrase {
    let region = tokens.word_is(town.end, &[","]).then(|| noun_phrase(tokens, town.end + 1, Place::Object)).flatten();
    let is_region = |region: &Phrase| {
        line.table.lists("region", &tokens[region.head()].word)
            || line.table.lists("region", &line.lower(region.range()))
    };
    region.filter(is_region).map_or(town, |region| Phrase { end: region.end, ..town })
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

fn frequency(tokens: &[Token], at: usize) -> Option<usize> {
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
        return (!tokens.tag_is(at + 1, &[Tag::Noun, Tag::Adjective, Tag::Verb])).then_some(at + 1);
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
        let joins_nouns = token.is(&["and"]) && tokens.tag_is(here + 1, &[Tag::Noun, Tag::Name]) && here > at;
        matches!(token.tag, Tag::Punctuation | Tag::Subordinator | Tag::Wh | Tag::Filler | Tag::Modal)
            || token.tag == Tag::Conjunction && !joins_nouns
            || line.is_dated(here)
            || token.is(&["recently", "lately", "too", "again", "earlier", "ago"])
            || token.is(LOOKING_BACK)
            || token.is(&["to"]) && here > at && tokens.tag_is(here + 1, &[Tag::Verb])
    };
    let mut end = (at..tokens.len()).find(|&here| stops(here)).unwrap_or(tokens.len());
    if end > at + LONGEST_REST {
        end = (at + 1..=at + LONGEST_REST).rev().find(|&here| tokens[here].tag == Tag::Preposition)?;
    }
    let last = (at..end).rev().find(|&here| {
        matches!(tokens[here].tag, Tag::Noun | Tag::Name | Tag::Verb | Tag::Number)
            && !tokens[here].is(&["few", "couple", "while"])
            || tokens[here].tag == Tag::Adjective && here == at && !tokens.tag_is(here + 1, &[Tag::Time])
    })?;
    let has_substance = tokens[at..=last].iter().any(|token| {
        token.tag == Tag::Name
            || matches!(token.tag, Tag::Noun | Tag::Verb | Tag::Number | Tag::Adjective)
                && !line.table.lists("vague", &token.word)
    });
    has_substance.then_some(last + 1)
}

/// "hiking", "to play chess". After a verb that adds nothing, as in "eating sushi", it is the noun alone.
fn activity(line: &Line<'_>, tokens: &[Token], at: usize) -> Option<Phrase> {
    let is_infinitive = tokens.word_is(at, &["to"])
        && (tokens.form_is(at + 1, &[Form::Base, Form::BaseOrPast])
            || tokens.get(at + 1).is_some_and(|word| word.tag == Tag::Noun && !word.known));
    let verb = at + usize::from(is_infinitive);
    if !is_infinitive && !tokens.form_is(verb, &[Form::Ing]) || tokens.tag_is(verb, &[Tag::Adjective]) {
        return None;
    }
    if tokens[verb].is_verb(&[
        "be", "have", "get", "know", "think", "see", "hear", "say", "keep", "try", "ask", "find", "add", "use",
    ]) {
        return None;
    }
    let after = verb
        + 1
        + usize::from(tokens.word_is(verb + 1, &["to", "for", "on"]) && tokens[verb].is_verb(&["listen", "go"]));
    let object = fillers(line, tokens, after, &Kind::Noun)
        .into_iter()
        .next()
        .filter(|object| !is_cut_short(line, tokens, *object));
    let adds_nothing = tokens[verb].is_verb(&["eat", "drink", "watch", "listen", "go", "do"]);
    match object {
        Some(object) if adds_nothing => Some(Phrase { start: object.start, ..object }),
        Some(object) => Some(Phrase { start: at, number: verb, core: verb, end: object.end }),
        None => {
            let needs_more = tokens.tag_is(
                verb + 1,
                &[Tag::Determiner, Tag::Possessive, Tag::Pronoun, Tag::Noun, Tag::Adjective, Tag::Time, Tag::Wh],
            ) && !line.is_dated(verb + 1)
                && !tokens.word_is(verb + 1, &["a", "every"])
                || tokens[verb].is_verb(&[
                    "go", "do", "make", "take", "give", "put", "stay", "spend", "look", "listen", "come", "start",
                ]);
            let end = verb + 1 + usize::from(tokens.word_is(verb + 1, &["out"]));
            (!needs_more).then_some(Phrase { start: at, number: verb, core: verb, end })
        }
    }
}
