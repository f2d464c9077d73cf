//! From what the model proposes to what its source supports.

use std::ops::Range;

use retentio_core::fact::PLAIN_CONFIDENCE;
use retentio_core::name::{self, Mentions};
use retentio_core::ports::Finding;
use retentio_core::predicate::{Registry, TO_DO};
use retentio_core::{Claim, Effect, Role};
use unicode_segmentation::UnicodeSegmentation;

use super::dates;
use super::page::{Page, Shown};
use super::reply::{Proposal, Status};
use super::support::Words;

const HEDGED_CONFIDENCE: f64 = 0.55;
const LONGEST_NAME_BYTES: usize = 100;
const MOST_NAME_WORDS: usize = 6;
const LONGEST_PHRASE_BYTES: usize = 400;

/// What models call the speaker when they do not use the name that they were given.
const SPEAKER: [&str; 5] = ["i", "me", "user", "speaker", "customer"];
const ASSISTANT: [&str; 3] = ["assistant", "you", "system"];
/// An answer that opens with one of these takes its object from the question.
const YES_OR_NO: [&str; 14] =
    ["yes", "yeah", "yep", "correct", "no", "nope", "ja", "nein", "oui", "non", "sí", "sim", "да", "нет"];

/// The proposal as a finding, if a new turn supports it.
pub fn finding(proposal: &Proposal, page: &Page<'_>, registry: &Registry) -> Option<Finding> {
    let (index, span) = locate(proposal, page)?;
    let turn = &page.turns[index];
    let quote = &turn.text[span.clone()];
    let object = bounded(&proposal.object, LONGEST_PHRASE_BYTES)?;
    let question = question_answered(page, index, quote).unwrap_or_default();
    if !is_asserted(turn.text, &span) || !Words::of(&format!("{quote} {question}")).support(&object) {
        return None;
    }
    let mut claim = Claim {
        subject: subject(&bounded(&proposal.subject, LONGEST_NAME_BYTES)?, page, turn)?,
        predicate: bounded(&registry.canonical(&proposal.predicate), LONGEST_NAME_BYTES)?,
        topic: proposal.topic.as_deref().and_then(|topic| bounded(topic, LONGEST_NAME_BYTES)),
        object,
        negated: proposal.status == Status::Denied,
        effect: if proposal.status == Status::Ended { Effect::Ends } else { Effect::States },
        text: String::new(),
        quote: quote.to_owned(),
        confidence: if proposal.hedged == Some(true) { HEDGED_CONFIDENCE } else { PLAIN_CONFIDENCE },
        valid_from: proposal.since.as_deref().and_then(|written| dates::since(written, turn)),
        valid_until: proposal.until.as_deref().and_then(|written| dates::until(written, turn)),
        reason: (proposal.reason.as_deref().and_then(|reason| bounded(reason, LONGEST_PHRASE_BYTES)))
            .filter(|reason| Words::of(turn.text).support(reason)),
        ..Claim::default()
    };
    if !is_well_formed(&claim) || drops_a_denial(&claim, turn.text, &span) {
        return None;
    }
    claim.valid_until = claim.valid_until.filter(|&end| end > claim.valid_from.unwrap_or(turn.episode.time));
    if claim.predicate == TO_DO {
        // A task stays open when it is overdue.
        claim.due = claim.valid_until.take().map(|end| end.plus_seconds(-1).at_midnight());
    }
    claim.text = sentence(proposal, &claim, page, turn, registry);
    let replaces = proposal.replaces.and_then(|number| page.facts.get(number.checked_sub(1)?));
    let episode = turn.episode.id.clone();
    Some(Finding {
        claim,
        read: page.read(&episode),
        episode,
        replaces: replaces.map(|fact| fact.id.clone()),
        sign: None,
    })
}

/// The turn that holds the quote, and where. Models miscount, so their number only chooses among turns that hold it.
fn locate(proposal: &Proposal, page: &Page<'_>) -> Option<(usize, Range<usize>)> {
    let named = proposal.turn.and_then(|number| number.checked_sub(1)).filter(|&index| index < page.turns.len());
    let place = |index: usize| Some((index, Words::of(page.turns[index].text).find(&proposal.quote)?));
    let found = named.into_iter().chain(0..page.turns.len()).find_map(place);
    found.filter(|(index, _)| page.turns[*index].yields_facts())
}

/// The text on one line, unless it is empty or too long.
fn bounded(text: &str, most_bytes: usize) -> Option<String> {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    (1..=most_bytes).contains(&line.len()).then_some(line)
}

/// A model that is out of its depth copies the whole sentence into every field, which any check of support would pass.
fn is_well_formed(claim: &Claim) -> bool {
    let is_name = |text: &str| text.split([' ', '_']).count() <= MOST_NAME_WORDS;
    let repeats = name::key(&claim.predicate.replace('_', " ")) == name::key(&claim.object);
    is_name(&claim.subject) && is_name(&claim.predicate) && !repeats
}

/// Whether the claim affirms what its source denies. The quote may have been cut so as to leave the "not" out.
fn drops_a_denial(claim: &Claim, text: &str, quote: &Range<usize>) -> bool {
    let first_word = claim.object.unicode_words().next().unwrap_or_default();
    let object = Words::of(&text[quote.clone()]).find(first_word).map_or(quote.end, |at| quote.start + at.start);
    let clause = text[..object].rsplit(['.', ',', ';', ':', '!', '?', '\n']).next().unwrap_or_default().to_lowercase();
    let clause = [" but ", " and ", " so ", " because "]
        .iter()
        .fold(&*clause, |rest, link| rest.rsplit(link).next().unwrap_or(rest));
    // "I don't like it" and "it doesn't work" are affirmed as a dislike and a problem.
    let is_negative_itself = matches!(&*claim.predicate, "dislikes" | "problem") && !Words::of(clause).has("hate");
    Words::of(clause).has_denial() && !is_denial(claim) && !is_negative_itself
}

fn is_denial(claim: &Claim) -> bool {
    claim.negated || claim.effect == Effect::Ends || Words::of(&claim.object).has_denial()
}

/// Whether the quote is neither wholly within a question, nor in a sentence that opens with "if".
fn is_asserted(text: &str, quote: &Range<usize>) -> bool {
    let start = text[..quote.start].rfind(['.', '!', '?', '\n']).map_or(0, |stop| stop + 1);
    let supposes = text[start..].unicode_words().next().is_some_and(|word| word.eq_ignore_ascii_case("if"));
    let first_mark = text[quote.start..].matches(['.', ',', ';', '!', '?', '\n', '。', '，', '？']).next();
    !supposes && !matches!(first_mark, Some("?" | "？"))
}

/// The question that ends the turn before, if the quote says yes or no to it.
fn question_answered<'a>(page: &Page<'a>, index: usize, quote: &str) -> Option<&'a str> {
    let opening = quote.unicode_words().next()?.to_lowercase();
    let before = page.earlier.iter().chain(&page.turns[..index]).next_back()?;
    let question = before.text.trim_end().unicode_sentences().last()?;
    (YES_OR_NO.contains(&opening.as_str()) && question.ends_with('?')).then_some(question)
}

/// The subject under the name that it is stored by, if the turn could be speaking of it.
fn subject(written: &str, page: &Page<'_>, turn: &Shown<'_>) -> Option<String> {
    let (key, speaker, entity) = (name::key(written), page.speaker(turn), page.reading.entity);
    let is_called = |turn: &Shown<'_>| turn.episode.name.as_deref().is_some_and(|called| name::key(called) == key);
    if key == name::key(speaker)
        || SPEAKER.contains(&key.as_str())
        || turn.episode.role == Role::User && is_called(turn)
    {
        return Some(speaker.to_owned());
    }
    let is_group = page.is_group();
    if key == "we" {
        return Some(if is_group { entity } else { speaker }.to_owned());
    }
    let is_mentioned = page.shown().any(|turn| Mentions::of(turn.text).has(&key));
    if page.is_entity(written) {
        return (is_group || speaker == entity || is_mentioned).then(|| entity.to_owned());
    }
    let is_assistant =
        ASSISTANT.contains(&key.as_str()) || page.shown().any(|turn| !turn.yields_facts() && is_called(turn));
    // "The user's sister" is named by a turn that says "my sister".
    if let Some((owner, thing)) = written.rsplit_once("'s ").filter(|(_, thing)| Words::of(turn.text).support(thing)) {
        return Some(format!("{}'s {thing}", subject(owner, page, turn)?));
    }
    (!is_assistant && is_mentioned).then(|| written.to_owned())
}

/// The model's sentence, unless it says more than the turn does. This is the text that later prompts will hold.
fn sentence(proposal: &Proposal, claim: &Claim, page: &Page<'_>, turn: &Shown<'_>, registry: &Registry) -> String {
    let is_speaker = turn.episode.role == Role::User && claim.subject == page.speaker(turn);
    let is_own_name = is_speaker && !(page.is_group() && claim.subject == page.reading.entity);
    let subject = if is_own_name { turn.speaker_name() } else { &claim.subject };
    let plain = registry.sentence(&Claim { subject: subject.to_owned(), ..claim.clone() });
    let known = Words::of(&format!("{} {plain} {} their does longer", turn.text, proposal.subject));
    let written = proposal.text.as_deref().and_then(|text| bounded(text, LONGEST_PHRASE_BYTES));
    let keeps_denial = |text: &str| !claim.negated || Words::of(text).has_denial();
    written
        .filter(|text| known.cover(text) && Words::of(text).support(&claim.object) && keeps_denial(text))
        .unwrap_or(plain)
}
