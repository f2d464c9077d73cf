//! A short answer, put together with its question into the statement that it amounts to.

use crate::english::lexicon::Tag;
use crate::english::phrase::{Place, noun_phrase};
use crate::english::token::{Token, Tokens, join};

const LONGEST_ANSWER: usize = 8;
const YES: &[&str] = &["yes", "yeah", "yep", "yup", "yea", "correct", "indeed", "absolutely", "definitely", "exactly"];
const NO: &[&str] = &["no", "nope", "nah"];

/// "Is Dr Rao your doctor?" and "Yes" make "Dr Rao is my doctor".
pub fn statement(question: &[Token], answer: &[Token]) -> Option<String> {
    let is_choice = question.iter().any(|token| token.is(&["or"]));
    if !question.iter().any(|token| token.is(&["you", "your"])) {
        return None;
    }
    match question.first()? {
        first if first.is_auxiliary() && !is_choice => confirmed(question, answer),
        first if first.tag == Tag::Wh => completed(question, &short_answer(answer)?),
        _ => None,
    }
}

fn confirmed(question: &[Token], answer: &[Token]) -> Option<String> {
    let first = answer.first()?;
    let is_echo = first.is(&["i", "we", "he", "she", "it"])
        && answer.get(1).is_some_and(Token::is_auxiliary)
        && answer.get(2 + usize::from(answer.word_is(2, &["not"]))).is_none_or(|next| next.is(&[","]));
    let is_right =
        answer.len() <= 3 && answer.last()?.is(&["right", "correct"]) && !answer.iter().any(|token| token.is(&["not"]));
    let is_bare = answer.len() == 1 || answer.tag_is(1, &[Tag::Punctuation, Tag::Pronoun]);
    let is_over =
        answer.iter().take(5).any(|token| token.is(&["anymore", "longer"])) && (first.is(NO) || first.is(&["not"]));
    let adverb = match () {
        () if is_over => "no longer",
        () if first.is(NO) && is_bare || is_echo && answer.word_is(2, &["not"]) => "not",
        () if first.is(YES) && is_bare || is_echo || is_right => "",
        () => return None,
    };
    let subject_end =
        if question.tag_is(1, &[Tag::Pronoun]) { 2 } else { noun_phrase(question, 1, Place::Subject)?.end };
    let asks_for_wish = question[0].tag == Tag::Modal
        || question[subject_end..].iter().any(|token| token.is(&["want", "need", "think", "mean", "me"]));
    if asks_for_wish {
        return None;
    }
    Some(declare(&question[0], &question[1..subject_end], adverb, &question[subject_end..]))
}

/// The answer's own words, if it is a fragment and not a sentence or an evasion.
fn short_answer(answer: &[Token]) -> Option<String> {
    let mut start = answer.skip(0, &[Tag::Filler, Tag::Punctuation]);
    if answer.word_is(start, &["it", "that", "mine"]) && answer.word_is(start + 1, &["is"]) {
        start += 2;
    }
    let end = (start..answer.len())
        .find(|&at| answer[at].is(&[","]) && !answer.tag_is(at + 1, &[Tag::Name, Tag::Noun]))
        .unwrap_or(answer.len());
    let words = &answer[start..end];
    let evades = |token: &Token| {
        token.is_auxiliary()
            || matches!(token.tag, Tag::Pronoun | Tag::Wh)
            || token.is(&[
                "no", "not", "why", "guess", "pass", "skip", "dunno", "idk", "depends", "maybe", "secret", "never",
                "good", "fine", "great",
            ])
    };
    ((1..=LONGEST_ANSWER).contains(&words.len()) && !words.iter().any(evades)).then(|| {
        join(words, |_, token| Some(if token.tag == Tag::Number { token.word.clone() } else { token.shown.clone() }))
    })
}

fn completed(question: &[Token], answer: &str) -> Option<String> {
    let auxiliary = (1..question.len().min(6)).find(|&at| question[at].is_auxiliary())?;
    let asked = &question[1..auxiliary];
    let rest = &question[auxiliary + 1..];
    if question[auxiliary].tag == Tag::Modal {
        return rest.iter().any(|token| token.is(&["call"])).then(|| format!("my name is {answer}"));
    }
    if rest.word_is(0, &["your"]) {
        return Some(format!("{} {} {answer}", turned(rest), question[auxiliary].word));
    }
    if !rest.word_is(0, &["you"]) {
        return None;
    }
    if rest.word_is(1, &["do"]) && (rest.len() == 2 || rest.last()?.is(&["living", "work"])) {
        return Some(format!("i am {answer}"));
    }
    let said = declare(&question[auxiliary], &rest[..1], "", &rest[1..]);
    let has_preposition =
        ["in ", "at ", "from ", "on ", "for ", "near ", "to ", "by "].iter().any(|start| answer.starts_with(start));
    let is_stranded = rest.last()?.tag == Tag::Preposition;
    Some(match question[0].word.as_str() {
        _ if is_stranded && has_preposition => format!("{} {answer}", said.rsplit_once(' ')?.0),
        "where" if !has_preposition && !is_stranded => {
            format!("{said} {} {answer}", if rest.word_is(1, &["work"]) { "at" } else { "in" })
        }
        "how" if asked.word_is(0, &["many"]) && !answer.contains(' ') => {
            format!("{said} {answer} {}", turned(&asked[1..]))
        }
        "what" | "which" if !is_stranded && rest.len() > 2 && rest.tag_is(2, &[Tag::Preposition]) => {
            format!("{} {answer} {}", declare(&question[auxiliary], &rest[..1], "", &rest[1..2]), turned(&rest[2..]))
        }
        "why" => return None,
        _ => format!("{said} {answer}"),
    })
}

fn declare(auxiliary: &Token, subject: &[Token], adverb: &str, rest: &[Token]) -> String {
    let verb = match auxiliary.word.as_str() {
        "are" if subject.word_is(0, &["you"]) => "am",
        "do" if adverb != "not" => "",
        other => other,
    };
    let parts = [&turned(subject), verb, adverb, &turned(rest)];
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(" ")
}

/// The asker's words, from the side of the one who answers.
fn turned(words: &[Token]) -> String {
    join(words, |_, token| match token.word.as_str() {
        "you" => Some("i".to_owned()),
        "your" => Some("my".to_owned()),
        "still" | "any" => None,
        _ => Some(token.shown.clone()),
    })
}
