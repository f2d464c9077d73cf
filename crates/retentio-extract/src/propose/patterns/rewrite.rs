//! Puts back words that speakers leave out, so that the patterns need only the full forms.

use super::slot::frequency;
use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::{Tag, Verb};
use crate::english::morphology::{Form, is_plural};
use crate::english::phrase::{Place, noun_phrase};
use crate::english::token::{Token, Tokens};
use crate::english::verb_group::{Tense, VerbGroup};

/// The sentence with its short cuts spelled out. `previous` is the sentence before, and `question` the question in that.
pub fn fill_in(mut tokens: Vec<Token>, previous: &[Token], question: &[Token], is_note: bool) -> Vec<Token> {
    spell_out_mine(&mut tokens, question);
    spell_out_liked(&mut tokens, previous);
    spell_out_counted(&mut tokens, previous);
    put_frequency_last(&mut tokens);
    if is_note {
        spell_out_field(&mut tokens);
    }
    tokens
}

/// Puts `words` in the place of the token at `at`. They keep its span, so that quotes stay exact.
fn replace(tokens: &mut Vec<Token>, at: usize, words: Vec<Token>) {
    let span = tokens[at].span.clone();
    tokens.splice(at..=at, words.into_iter().map(|word| Token { span: span.clone(), ..word }));
}

/// "What is your name? Mine is Omar."
fn spell_out_mine(tokens: &mut Vec<Token>, question: &[Token]) -> Option<()> {
    let mine = (0..tokens.len()).find(|&at| tokens.word_is(at, &["mine"]) && tokens.word_is(at + 1, &["is"]))?;
    let asked = question.iter().position(|token| token.is(&["your", "favourite"]))?;
    let my = Token { word: "my".to_owned(), shown: "my".to_owned(), tag: Tag::Possessive, ..tokens[mine].clone() };
    let words = question[asked..].iter().filter(|token| !token.is(&["your"]));
    let thing = words.take_while(|token| token.is_noun() || token.tag == Tag::Adjective).cloned();
    replace(tokens, mine, [my].into_iter().chain(thing).collect());
    Some(())
}

/// "I used to love olives, but now I hate them", "fast food, which I hate", "Try matcha. It is my favourite."
fn spell_out_liked(tokens: &mut Vec<Token>, previous: &[Token]) -> Option<()> {
    let feels = |at: usize| {
        tokens.get(at).is_some_and(|token| {
            token.is(&["love", "hate", "like", "adore", "enjoy", "stand", "bear", "dislike", "eat", "drink"])
                && token.verb.is_some()
        })
    };
    let ends = |at: usize| {
        at >= tokens.len()
            || tokens.tag_is(at, &[Tag::Punctuation, Tag::Conjunction, Tag::Adverb, Tag::Filler])
            || tokens.word_is(at, &["a", "every", "all"])
    };
    let pronoun = (0..tokens.len()).find(|&at| {
        let is_object = tokens.word_is(at, &["it", "them"]) && feels(at.wrapping_sub(1)) && ends(at + 1);
        let is_subject = tokens.word_is(at, &["it", "they", "he", "she", "which"])
            && tokens[at + 1..].iter().take(5).any(|token| token.is(&["favourite"]))
            && tokens.word_is(at + 1, &["is", "are"]);
        let is_fronted = tokens.word_is(at, &["which"])
            && tokens.word_is(at + 1, &["i", "we"])
            && (at + 2..at + 5).any(|verb| feels(verb) && ends(verb + 1));
        is_object || is_subject || is_fronted
    })?;
    let is_plural_meant = tokens[pronoun].is(&["them", "they"]);
    let before = &tokens[..pronoun - usize::from(feels(pronoun.wrapping_sub(1)))];
    let meant = last_object(before).or_else(|| lone_phrase(before)).or_else(|| {
        last_object(previous)
            .or_else(|| lone_phrase(previous))
            .filter(|_| !tokens[..pronoun].iter().any(|token| token.is_noun() && token.verb.is_none()))
    })?;
    let head = meant.last()?;
    if head.tag != Tag::Name && !tokens[pronoun].is(&["which"]) && is_plural(&head.word) != is_plural_meant {
        return None;
    }
    let meant = meant.to_vec();
    match (pronoun + 2..pronoun + 5)
        .find(|&verb| feels(verb))
        .filter(|_| tokens[pronoun].is(&["which"]) && tokens.word_is(pronoun + 1, &["i", "we"]))
    {
        Some(verb) => replace(tokens, verb, [tokens[verb].clone()].into_iter().chain(meant).collect()),
        None => replace(tokens, pronoun, meant),
    }
    Some(())
}

/// "I love dogs. I have three of them."
fn spell_out_counted(tokens: &mut Vec<Token>, previous: &[Token]) -> Option<()> {
    let is_bare = |at: usize| {
        at + 1 == tokens.len()
            || tokens.word_is(at + 1, &[",", "now"])
            || tokens.word_is(at + 1, &["of"]) && tokens.word_is(at + 2, &["them"])
    };
    let number = (1..tokens.len())
        .find(|&at| tokens[at].tag == Tag::Number && tokens[at - 1].is(&["have", "own", "got"]) && is_bare(at))?;
    let counted = previous
        .iter()
        .chain(&tokens[..number])
        .rfind(|token| token.is_noun() && token.verb.is_none())
        .filter(|noun| is_plural(&noun.word))?;
    let counted = Token { tag: Tag::Noun, shown: counted.word.clone(), ..counted.clone() };
    replace(tokens, number, vec![tokens[number].clone(), counted]);
    Some(())
}

/// The last noun phrase, if it is the direct object of a verb and so what the talk is about.
fn last_object(tokens: &[Token]) -> Option<&[Token]> {
    let last = tokens.iter().rposition(Token::is_noun).filter(|&last| {
        tokens[last].verb.is_none() || !tokens.tag_is(last.wrapping_sub(1), &[Tag::Pronoun, Tag::Adverb])
    })?;
    let governs = |at: usize| {
        tokens[at].verb.is_some()
            && !tokens[at].is_verb(&["be"])
            && !tokens.tag_is(at.wrapping_sub(1), &[Tag::Determiner, Tag::Possessive])
            || tokens[at].is(&["into"])
            || tokens[at].is(&["to"]) && at > 0 && tokens[at - 1].is_verb(&["listen"])
    };
    let phrases = (last.saturating_sub(4)..last)
        .filter(|&at| governs(at))
        .filter_map(|at| noun_phrase(tokens, at + 1, Place::Object));
    phrases
        .rev()
        .find(|phrase| phrase.end == last + 1 && !phrase.has_determiner(tokens, &["a", "an"]))
        .map(|phrase| &tokens[phrase.range()])
}

/// A thing named on its own, to be talked about: "Pancakes, I love them", "Olives? Can't bear them."
fn lone_phrase(tokens: &[Token]) -> Option<&[Token]> {
    let start = tokens.skip(0, &[Tag::Filler, Tag::Punctuation]);
    let phrase = noun_phrase(tokens, start, Place::Object)?;
    let is_alone =
        phrase.end == tokens.len() || tokens.word_is(phrase.end, &[","]) && tokens.word_is(phrase.end + 1, &["i"]);
    let is_bare = phrase.core == start && tokens[phrase.range()].iter().all(|token| token.tag == Tag::Noun);
    (is_alone && is_bare).then(|| &tokens[phrase.range()])
}

/// "Twice a week I swim" becomes "I swim twice a week".
fn put_frequency_last(tokens: &mut Vec<Token>) -> Option<()> {
    let end = frequency(tokens, 0)?;
    let subject = tokens.skip(end, &[Tag::Punctuation]);
    if !tokens.word_is(subject, &["i", "we"]) {
        return None;
    }
    let last = (subject..tokens.len())
        .take_while(|&at| !tokens.tag_is(at, &[Tag::Punctuation, Tag::Conjunction, Tag::Subordinator]))
        .last()?;
    let moved = [&tokens[last..=last], &tokens[..end]].concat();
    replace(tokens, last, moved);
    tokens.drain(..subject);
    Some(())
}

/// "Plan: Enterprise"
fn spell_out_field(tokens: &mut [Token]) {
    let Some(colon) = tokens.iter().take(4).position(|token| token.is(&[":"])).filter(|&colon| colon > 0) else {
        return;
    };
    let is_heading = tokens[colon - 1].is(&["rule", "policy", "decision", "note", "update"])
        || tokens.tag_is(colon + 1, &[Tag::Verb, Tag::Pronoun]);
    if tokens[colon - 1].is_noun() && !is_heading {
        let verb = Some(Verb { lemma: "be".to_owned(), form: Form::Third });
        tokens[colon] =
            Token { word: "is".to_owned(), shown: "is".to_owned(), tag: Tag::Verb, verb, ..tokens[colon].clone() };
    }
}

/// What a clause says of its subject on the side: "As a nurse, I ...", "Being vegan, I ...".
pub fn descriptions(tokens: &[Token], clause: &Clause) -> impl Iterator<Item = Clause> {
    let is_mine = matches!(&clause.subject, Subject::Said(words) if tokens[words.start].is(&["i"]));
    let opens = |at: &usize| {
        tokens.word_is(*at, &["being"]) || tokens.word_is(*at, &["as"]) && tokens.word_is(at + 1, &["a", "an"])
    };
    let is_now = !matches!(clause.verb.tense, Tense::Past | Tense::Ceased);
    let start = (clause.extent.start..clause.start).find(opens).filter(|_| is_mine && is_now);
    start
        .map(|at| Clause {
            extent: at..clause.start,
            start: at,
            subject: clause.subject.clone(),
            verb: VerbGroup::implied_be(at + 1),
            is_continuation: false,
        })
        .into_iter()
}

/// What follows the name of a project, as a clause of its own: "an app called Tern, written in Go".
pub fn making_of(tokens: &[Token], name_end: usize) -> Option<Clause> {
    let after = name_end..tokens.len().min(name_end + 5);
    let is_participle =
        |at: &usize| tokens[*at].is(&["built", "written", "made", "developed"]) && !tokens[at - 1].is_auxiliary();
    let start =
        after.clone().find(is_participle).or(tokens.word_is(name_end, &["in", "with", "using"]).then_some(name_end))?;
    let verb = VerbGroup::implied_be(start);
    Some(Clause { extent: start..tokens.len(), start, subject: Subject::Implied, verb, is_continuation: false })
}
