//! Other shapes of the same conversations, so that one set of weights is not fitted to the benchmarks' shape alone.
//!
//! They are made by rule, and their labels with them. They show robustness, and are no stand-in for real chat.

use std::cmp::Reverse;

use fastrand::Rng;
use retentio_core::{Role, when};
use retentio_rank::keywords;

use crate::case::{Case, FOLDS, Message, Question, Set};

const TINY_SIZES: [usize; 4] = [3, 6, 12, 30];

/// The set itself, and then its variants. Each also has questions that it cannot answer.
pub fn of(mut set: Set) -> Vec<Set> {
    let strangers: Vec<_> =
        (0..set.cases.len()).map(|at| swapped(&set.cases[(at + 1) % set.cases.len()], &set.cases[at])).collect();
    for (at, (case, strangers)) in set.cases.iter_mut().zip(strangers).enumerate() {
        case.fold = at % FOLDS;
        case.questions.extend(strangers);
    }
    let mut random = Rng::with_seed(1);
    let variant =
        |name: &str, share, cases| Set { name: format!("{} {name}", set.name), cases, share, has_vectors: true };
    let mut variants = Vec::new();
    if set.cases.iter().flat_map(|case| &case.messages).all(|message| message.role == Role::User) {
        variants.push(variant("bursts", 0.5, set.cases.iter().map(bursts).collect()));
    }
    variants.push(variant("notes", 0.2, set.cases.iter().map(|case| notes(case, &mut random)).collect()));
    variants.push(variant("tiny", 0.2, set.cases.iter().flat_map(|case| tiny(case, &mut random)).collect()));
    variants.push(Set { has_vectors: false, ..variant("no vectors", 0.1, set.cases.clone()) });
    variants.insert(0, set);
    variants
}

/// One conversation's questions, put to another with its speakers' names.
fn swapped(source: &Case, target: &Case) -> Vec<Question> {
    let (old, new) = (source.names(), target.names());
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphabetic());
        let name = old.iter().position(|name| *name == word).and_then(|place| new.get(place));
        name.map_or(piece.to_owned(), |name| format!("{name}{}", &piece[word.len()..]))
    };
    let put = |question: &Question| Question {
        text: question.text.split_inclusive(|letter: char| !letter.is_alphabetic()).map(rename).collect(),
        asked_at: target.questions.first().map_or(question.asked_at, |own| own.asked_at),
        evidence: Vec::new(),
        ..question.clone()
    };
    source.questions.iter().map(put).collect()
}

/// Each sentence as a message. The evidence is the one that shares most words with the answer and the question.
fn bursts(case: &Case) -> Case {
    let split = |message: &Message| -> Vec<Message> {
        let mut sentences = vec![String::new()];
        for word in message.content.trim().split_inclusive(' ') {
            sentences.last_mut().into_iter().for_each(|sentence| sentence.push_str(word));
            if word.trim_end().ends_with(['.', '!', '?']) {
                sentences.push(String::new());
            }
        }
        let said = sentences.iter().map(|sentence| sentence.trim()).filter(|sentence| !sentence.is_empty());
        let part = |(place, said): (usize, &str)| Message {
            id: format!("{}/{place}", message.id),
            content: said.into(),
            ..message.clone()
        };
        said.enumerate().map(part).collect()
    };
    let relabel = |question: &Question| {
        let (answer, asked) = (keywords(&question.answer.to_string()), keywords(&question.text));
        let likeness = |part: &Message| {
            let terms = keywords(&part.content);
            let shared = |other: &[String]| other.iter().filter(|term| terms.contains(term)).count();
            (2 * shared(&answer) + shared(&asked), part.content.len())
        };
        let labelled = case.messages.iter().filter(|message| question.evidence.contains(&message.id));
        let evidence =
            labelled.filter_map(|message| split(message).into_iter().max_by_key(likeness)).map(|part| part.id);
        Question { evidence: evidence.collect(), ..question.clone() }
    };
    let (messages, questions) =
        (case.messages.iter().flat_map(split).collect(), case.questions.iter().map(relabel).collect());
    Case { messages, questions, id: case.id.clone(), fold: case.fold }
}

/// Each user's turns shuffled, a minute apart and with no session, so that no turn's neighbours are about it.
fn notes(case: &Case, random: &mut Rng) -> Case {
    let mut messages: Vec<Message> = case.messages.iter().filter(|said| said.role == Role::User).cloned().collect();
    random.shuffle(&mut messages);
    messages.sort_by(|a, b| a.name.cmp(&b.name));
    let start = messages.iter().map(|message| message.time).max().unwrap_or_default();
    for (message, place) in messages.iter_mut().zip(0..) {
        (message.session, message.time) = (None, start.plus_seconds(60 * place));
    }
    let is_undated = |question: &&Question| when::find(&question.text, question.asked_at).is_empty();
    let questions =
        case.questions.iter().filter(is_undated).filter_map(|question| within(question, &messages)).collect();
    Case { messages, questions, id: case.id.clone(), fold: case.fold }
}

/// For each question, a few of the users' turns: a stretch of its conversation, or loose notes.
fn tiny(case: &Case, random: &mut Rng) -> Vec<Case> {
    let (own, strangers): (Vec<_>, Vec<_>) = case.questions.iter().partition(|question| !question.evidence.is_empty());
    let spoken: Vec<&Message> = case.messages.iter().filter(|message| message.role == Role::User).collect();
    let shrink = |(question, stranger): (&&Question, &&Question)| {
        let size = TINY_SIZES[random.usize(..TINY_SIZES.len())];
        let labelled = (0..spoken.len()).filter(|&at| question.evidence.contains(&spoken[at].id));
        let at = labelled.min_by_key(|&at| Reverse(spoken[at].content.len()))?;
        let is_stretch = random.bool();
        let mut places: Vec<usize> = match is_stretch {
            true => (at.saturating_sub(random.usize(..size))..spoken.len()).take(size).collect(),
            false => (1..size).map(|_| random.usize(..spoken.len())).chain([at]).collect(),
        };
        places.sort_unstable();
        places.dedup();
        let messages: Vec<Message> = places.into_iter().map(|at| spoken[at].clone()).collect();
        let questions = vec![within(question, &messages)?, (*stranger).clone()];
        let small = Case { messages, questions, id: case.id.clone(), fold: case.fold };
        Some(if is_stretch { small } else { notes(&small, random) })
    };
    own.iter().zip(strangers.iter().cycle()).filter_map(shrink).collect()
}

/// The question with only the evidence that is left, unless it has lost all of it.
fn within(question: &Question, messages: &[Message]) -> Option<Question> {
    let is_left = |id: &&String| messages.iter().any(|message| message.id == **id);
    let evidence: Vec<String> = question.evidence.iter().filter(is_left).cloned().collect();
    (evidence.is_empty() == question.evidence.is_empty()).then(|| Question { evidence, ..question.clone() })
}
