//! Notes: the speaker's own words, for what is worth keeping and is not typed.

use std::ops::Range;

use retentio_core::Claim;
use retentio_core::Role;
use retentio_core::fact::PLAIN_CONFIDENCE;
use retentio_core::language::count_words;
use retentio_core::marks::{Label, Mark, Span, Subject};
use retentio_core::ports::Finding;
use retentio_core::predicate::{HEALTH, NOTE, UNVERIFIED_CLAIM};

use super::{MAY_BE_A_FAVOUR, QUESTION_MARKS, Scene, Sentence, is_clause, is_of_health};
use crate::english::lexicon::{Tag, Vocabulary, look_up};
use crate::resolve::dates::{Bearing, word_before};
use crate::resolve::speaker;
use crate::resolve::voice::has_first_person;
use crate::screen::favours::as_claimed;

/// A doubtful mark gives a note if it is this likely, and its sentence is this likely to matter.
const LEAST_PROBABILITY: f32 = 0.05;
const LEAST_WORTH: f32 = 0.2;
/// A sentence that is this likely to matter is kept even if no mark says why.
const PLAINLY_WORTH: f32 = 0.4;
/// From this probability, a mark's subject is put in place of a pronoun.
const LIKELY_SUBJECT: f32 = 0.3;
/// In words. Of a longer sentence only the parts that hold the mark are kept, and a longer note is not prose.
const LONGEST_WHOLE: usize = 26;
const LONGEST_NOTE: usize = 70;
const LONGEST_BYTES: usize = 600;
/// A shorter answer makes no sense without its question.
const SHORTEST_ALONE: usize = 6;

/// The notes of one sentence. `told` are the marks that gave typed claims, and `untold` those that did not.
pub(super) fn notes(
    scene: &Scene<'_>,
    Sentence { bytes: sentence, worth, .. }: &Sentence,
    untold: &[&Mark],
    told: &[&Mark],
) -> Vec<Finding> {
    let said = &scene.shown.text[sentence.clone()];
    let is_inside = |mark: &Mark, other: &Mark| other.object.overlaps(&mark.object) && is_clause(other.label);
    let wanted = untold.iter().filter(|mark| {
        mark.probability >= LEAST_PROBABILITY
            && *worth >= LEAST_WORTH
            && mark.label != Label::Forget
            && !told.iter().any(|other| is_inside(mark, other))
    });
    let mut stretches: Vec<(Range<usize>, Vec<&Mark>)> = Vec::new();
    for &mark in wanted {
        let is_own_clause = is_clause(mark.label) && mark.flags.is_empty() && stands_alone(scene, mark);
        let mut bytes = if is_own_clause && !is_short_statement(said) {
            mark.object.bytes.clone()
        } else {
            parts_holding(scene, sentence, mark)
        };
        let mut marks = vec![mark];
        while let Some((earlier, its_marks)) =
            stretches.pop_if(|(earlier, _)| bytes.start <= earlier.end + ", and ".len())
        {
            bytes = earlier.start.min(bytes.start)..earlier.end.max(bytes.end);
            marks.splice(..0, its_marks);
        }
        stretches.push((bytes, marks));
    }
    let may_say_more = told.is_empty()
        || is_short_statement(said) && !told.iter().any(|mark| is_clause(mark.label) || mark.label == Label::ToDo);
    if stretches.is_empty() && may_say_more && *worth >= PLAINLY_WORTH {
        stretches.push((without_fillers(scene.shown.text, sentence.clone()), Vec::new()));
    }
    stretches.into_iter().filter_map(|(bytes, marks)| note(scene, bytes, &marks)).collect()
}

fn is_short_statement(sentence: &str) -> bool {
    count_words(sentence) <= LONGEST_WHOLE && !sentence.ends_with(QUESTION_MARKS)
}

/// Whether a mark's clause is of this turn, and does not hang on the words before it, as in "the bike I got in May".
pub(super) fn stands_alone(scene: &Scene<'_>, mark: &Mark) -> bool {
    let lead = word_before(scene.shown.text_of(&mark.object), mark.object.bytes.start);
    let words = scene.shown.words(&mark.object);
    let is_relative = !lead.is_empty() && (lead == "which" || first_tag(&lead) == Tag::Noun);
    !mark.object.in_before && (!scene.is_english || !is_relative && !is_dependent(words))
}

/// Whether the words open as only a part of a sentence does: "which ...", "to promote ...", "focusing on ...".
fn is_dependent(words: &str) -> bool {
    let first = words.split(' ').next().unwrap_or_default();
    let goes_on = first.starts_with(char::is_lowercase) && (first == "to" || first.ends_with("ing"));
    goes_on || matches!(first_tag(words), Tag::Wh | Tag::Subordinator)
}

fn first_tag(words: &str) -> Tag {
    look_up(&words.split(' ').next().unwrap_or_default().to_lowercase(), &Vocabulary::default()).tag
}

/// Whether the words are a question, whose mark may have been left outside them, or only lead up to something.
fn asks(scene: &Scene<'_>, span: &Span) -> bool {
    let words = scene.shown.words(span);
    let first = words.split(' ').next().unwrap_or_default().to_lowercase();
    let inverts =
        matches!(first_tag(words), Tag::Wh | Tag::Modal) || ["do", "does", "did", "is", "are"].contains(&&*first);
    let is_in_a_question = scene.shown.text[scene.around(span)].ends_with(QUESTION_MARKS);
    words.ends_with([':', '：'])
        || is_in_a_question && if scene.is_english { inverts } else { words.ends_with(QUESTION_MARKS) }
}

fn note(scene: &Scene<'_>, bytes: Range<usize>, marks: &[&Mark]) -> Option<Finding> {
    let span = Span { bytes, in_before: false };
    let said = scene.dates(&span, Bearing::Either).resolved(span.bytes.clone());
    let said = said.trim_end_matches(['.', '!', ',', ';', ' ', '。', '！', '，', '、']);
    let length = count_words(said);
    if !(2..=LONGEST_NOTE).contains(&length) || said.len() > LONGEST_BYTES || asks(scene, &span) {
        return None;
    }
    let likeliest = marks.iter().max_by(|one, other| one.probability.total_cmp(&other.probability));
    let (object, mut leans_back) = with_subject(scene, likeliest.copied(), &span, said);
    let question = question_before(scene).filter(|_| {
        let is_answer = length < SHORTEST_ALONE && !has_first_person(said) && scene.sentence_of(&span) == 0;
        is_answer || marks.iter().any(|mark| mark.object.in_before)
    });
    leans_back |= question.is_some();
    let is_claim = marks.iter().any(|mark| mark.label == Label::Claim && mark.probability >= MAY_BE_A_FAVOUR);
    let topic =
        marks.iter().any(|mark| is_of_health(mark.label)).then_some(HEALTH).or(is_claim.then_some(UNVERIFIED_CLAIM));
    let claim = Claim {
        subject: if scene.turn.role == Role::Note { scene.entity() } else { scene.writer(span.bytes.start) }.key,
        predicate: NOTE.to_owned(),
        topic: topic.map(str::to_owned),
        text: match (question, is_claim) {
            (_, true) => as_claimed(&scene.writer(span.bytes.start).label, &object),
            (Some(question), _) => format!("Asked \"{question}\", {}", said_by(scene, &span, &object)),
            (None, _) => said_by(scene, &span, &object),
        },
        object,
        confidence: PLAIN_CONFIDENCE,
        ..Claim::default()
    };
    Some(scene.finding(claim, &span, leans_back))
}

/// A mark's clause as a sentence that says whose words they are.
pub fn attributed(scene: &Scene<'_>, mark: &Mark, words: &str) -> String {
    said_by(scene, &mark.object, &with_subject(scene, Some(mark), &mark.object, words).0)
}

fn said_by(scene: &Scene<'_>, span: &Span, words: &str) -> String {
    let stop = if words.ends_with(['?', '.', '!']) { "" } else { "." };
    match (scene.turn.role, speaker::author(scene.turn)) {
        (Role::User, _) => format!("{} said: {words}{stop}", scene.writer(scene.around(span).start).label),
        (_, Some((_, author))) => format!("{author} noted: {words}{stop}"),
        (_, None) => format!("Noted: {words}{stop}"),
    }
}

/// The words, with the subject that they leave out or give as a pronoun, and whether that is from the turn before.
fn with_subject(scene: &Scene<'_>, mark: Option<&Mark>, span: &Span, words: &str) -> (String, bool) {
    let subject =
        mark.filter(|mark| mark.probability >= LIKELY_SUBJECT && !scene.looks_ahead(mark)).map(|mark| &mark.subject);
    let Some(Subject::Words(subject)) = subject.filter(|it| matches!(it, Subject::Words(it) if !it.overlaps(span)))
    else {
        return (words.to_owned(), false);
    };
    let name = match word_before(scene.shown.text_of(subject), subject.bytes.start).as_str() {
        lead @ ("my" | "our" | "the") => format!("{lead} {}", scene.shown.words(subject)),
        _ => scene.shown.words(subject).to_owned(),
    };
    let (first, rest) = words.split_at(words.find(|it: char| !it.is_alphabetic()).unwrap_or(words.len()));
    let resolved = match first.to_lowercase().as_str() {
        "he" | "she" | "it" | "they" => format!("{name}{rest}"),
        "his" | "her" | "its" | "their" => format!("{name}'s{rest}"),
        _ => format!("({name}) {words}"),
    };
    (resolved, subject.in_before)
}

/// The last question of the turn before, if it is short.
fn question_before<'a>(scene: &Scene<'a>) -> Option<&'a str> {
    let asked = scene.shown.before.strip_suffix(QUESTION_MARKS)?;
    let earlier = asked.trim_end_matches(|last| !".!?\n。！？".contains(last));
    let question = scene.shown.before[earlier.len()..].trim();
    (count_words(question) <= LONGEST_WHOLE && question.len() <= LONGEST_BYTES).then_some(question)
}

/// A short statement whole, and of a long one or a question the parts between commas that hold the mark.
fn parts_holding(scene: &Scene<'_>, sentence: &Range<usize>, mark: &Mark) -> Range<usize> {
    let text = scene.shown.text;
    let said = &text[sentence.clone()];
    if is_short_statement(said) || mark.object.in_before {
        return without_fillers(text, sentence.clone());
    }
    let inside = || mark.spans().filter(|span| !span.in_before && sentence.contains(&span.bytes.start));
    let first = inside().map(|span| span.bytes.start).min().unwrap_or(sentence.start);
    let last = inside().map(|span| span.bytes.end).max().unwrap_or(sentence.end).min(sentence.end);
    let breaks = said
        .match_indices([',', ';', '–', '—', '，', '；', '、'])
        .map(|(at, mark)| sentence.start + at..sentence.start + at + mark.len());
    let breaks: Vec<Range<usize>> = breaks.filter(|mark| !text[mark.end..].starts_with(char::is_numeric)).collect();
    // A part of a word or two is an item of a list. It needs the words that lead up to it, and so does "which ...".
    let is_enough = |mark: &&Range<usize>| {
        let rest = text.get(mark.end..last).filter(|_| mark.end <= first).unwrap_or_default().trim_start();
        count_words(rest) > 2 && !is_dependent(rest)
    };
    let start = breaks.iter().rfind(is_enough).map_or(sentence.start, |mark| mark.end);
    without_fillers(text, start..breaks.iter().find(|mark| mark.start >= last).map_or(sentence.end, |mark| mark.start))
}

/// Without the "oh, and" or the bullet that it opens with.
fn without_fillers(text: &str, bytes: Range<usize>) -> Range<usize> {
    let mut rest = &text[bytes.clone()];
    loop {
        rest = rest.trim_start_matches([' ', ',', '-', '*', '•', '–', '—']);
        let word = &rest[..rest.find([' ', ',']).unwrap_or(0)];
        let lower = word.to_lowercase();
        let is_filler = matches!(look_up(&lower, &Vocabulary::default()).tag, Tag::Filler | Tag::Conjunction);
        if word.is_empty() || !is_filler || lower.starts_with('n') {
            return bytes.end - rest.len()..bytes.end;
        }
        rest = &rest[word.len()..];
    }
}
