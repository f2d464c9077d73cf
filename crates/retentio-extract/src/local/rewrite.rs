//! Puts back words that speakers leave out, so that the patterns need only the full forms.

use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::{Tag, Verb};
use crate::english::morphology::Form;
use crate::english::token::{Token, Tokens};
use crate::english::verb_group::{Tense, VerbGroup};

/// Spells out "mine is" after "what is your name?", and in a note, "Plan: Enterprise".
pub fn fill_in(mut tokens: Vec<Token>, last_question: &[Token], is_note: bool) -> Vec<Token> {
    let mine = (0..tokens.len()).find(|&at| tokens.word_is(at, &["mine"]) && tokens.word_is(at + 1, &["is"]));
    let asked = last_question.iter().position(|token| token.is(&["your"]) || token.is(&["favourite"]));
    if let (Some(mine), Some(asked)) = (mine, asked) {
        let span = tokens[mine].span.clone();
        let my = Token { word: "my".to_owned(), shown: "my".to_owned(), tag: Tag::Possessive, ..tokens[mine].clone() };
        let thing = last_question[asked..]
            .iter()
            .filter(|token| !token.is(&["your"]))
            .take_while(|token| token.is_noun() || token.tag == Tag::Adjective);
        tokens.splice(
            mine..=mine,
            [my].into_iter().chain(thing.map(|token| Token { span: span.clone(), ..token.clone() })),
        );
    }
    let colon = tokens.iter().take(4).position(|token| token.is(&[":"])).filter(|_| is_note);
    if let Some(colon) = colon.filter(|&colon| {
        colon > 0
            && tokens[colon - 1].is_noun()
            && !tokens[colon - 1].is(&["rule", "policy", "decision", "note", "update"])
            && !tokens.tag_is(colon + 1, &[Tag::Verb, Tag::Pronoun])
    }) {
        let verb = Some(Verb { lemma: "be".to_owned(), form: Form::Third });
        tokens[colon] =
            Token { word: "is".to_owned(), shown: "is".to_owned(), tag: Tag::Verb, verb, ..tokens[colon].clone() };
    }
    tokens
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
