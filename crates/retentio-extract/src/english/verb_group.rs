//! A verb with its auxiliaries: "have not been using", "used to live", "stopped eating".

use super::lexicon::{Tag, guess_verb};
use super::morphology::Form;
use super::token::{Token, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    /// "I swim"
    Present,
    /// "I am swimming"
    Progressive,
    /// "I have been swimming", "I keep swimming"
    Lasting,
    /// "I started swimming"
    Begun,
    /// "I used to swim", "I stopped swimming", "I no longer swim"
    Ceased,
    /// "I have swum"
    Perfect,
    /// "I swam"
    Past,
    /// "I will swim", "I am going to swim"
    Future,
    /// "I would swim", "I was swimming": nothing that can be relied on.
    Unsettled,
}

#[derive(Debug, Clone)]
pub struct VerbGroup {
    /// Where it starts, adverbs included.
    pub start: usize,
    /// The first verb, which agrees with the subject.
    pub finite: usize,
    /// Just past the main verb.
    pub end: usize,
    pub lemma: String,
    pub tense: Tense,
    pub negated: bool,
}

impl VerbGroup {
    /// The "is" that a clipped note leaves out.
    pub fn implied_be(at: usize) -> Self {
        Self { start: at, finite: at, end: at, lemma: "be".to_owned(), tense: Tense::Present, negated: false }
    }
}

/// The verb group at `start`. With `must_be_verb`, as after "I", an unlisted word is taken for one.
pub fn verb_group(tokens: &[Token], start: usize, must_be_verb: bool) -> Option<VerbGroup> {
    let mut finite = tokens.skip(start, &[Tag::Adverb]);
    if tokens.word_is(finite, &["no"]) && tokens.word_is(finite + 1, &["longer"])
        || must_be_verb && tokens.word_is(finite, &["both", "all", "first"])
    {
        finite = tokens.skip(finite + 1, &[Tag::Adverb]);
    }
    let first = tokens.get(finite)?;
    let guessed = || (must_be_verb && first.tag == Tag::Noun && !first.known).then(|| guess_verb(&first.word));
    let mut tense = match first.verb.clone().or_else(guessed).map(|verb| verb.form) {
        _ if first.tag == Tag::Modal => Tense::Unsettled,
        Some(Form::Base | Form::Third) => Tense::Present,
        Some(Form::Past | Form::BaseOrPast) => Tense::Past,
        Some(Form::Participle) => Tense::Perfect,
        Some(Form::Ing) => Tense::Progressive,
        None => return None,
    };
    let mut main = finite;
    while let Some((next, then)) = helped_verb(tokens, main, tense) {
        (main, tense) = (next, then);
    }
    let mut lemma = tokens[main].verb.clone().unwrap_or_else(|| guess_verb(&tokens[main].word)).lemma;
    if tokens[main].is(&["got"]) && tense == Tense::Perfect && !tokens.tag_is(main + 1, &[Tag::Preposition]) {
        (lemma, tense) = ("have".to_owned(), Tense::Present);
    }
    let mut end = main + 1;
    while lemma == "be"
        && (tokens.tag_is(end, &[Tag::Adverb]) || tokens.word_is(end, &["no"]) && tokens.word_is(end + 1, &["longer"]))
    {
        end += 1;
    }
    let has = |words: &[&str]| tokens[start..end].iter().any(|token| token.is(words));
    if has(&["longer"]) && has(&["no"]) || has(&["formerly", "previously"]) && tense == Tense::Past {
        tense = Tense::Ceased;
    } else if has(&[
        "maybe",
        "perhaps",
        "almost",
        "nearly",
        "hardly",
        "barely",
        "rarely",
        "seldom",
        "supposedly",
        "hopefully",
    ]) && !tokens.tag_is(end, &[Tag::Number])
    {
        tense = Tense::Unsettled;
    }
    // "I am back from Rome" does not say where anyone comes from.
    let end = end - usize::from(lemma == "be" && tokens[end - 1].is(&["back", "away"]));
    let negated = has(&["not", "never"]) && !(has(&["not"]) && has(&["only", "just"]));
    Some(VerbGroup { start, finite, end, lemma, tense, negated })
}

/// If the verb at `at` only helps another: where that one is, and the tense that they have together.
fn helped_verb(tokens: &[Token], at: usize, tense: Tense) -> Option<(usize, Tense)> {
    let helper = &tokens[at];
    let mut next = tokens.skip(at + 1, &[Tag::Adverb]);
    if tokens.word_is(next, &["no"]) && tokens.word_is(next + 1, &["longer"]) {
        next += 2;
    }
    let is_negated = tokens[at..next].iter().any(|token| token.is(&["not", "never", "longer"]));
    let is_base = |at: usize| tokens.form_is(at, &[Form::Base, Form::BaseOrPast]);
    let is_unlisted = tokens.get(next).is_some_and(|token| token.tag == Tag::Noun && !token.known);
    let is_ing = tokens.form_is(next, &[Form::Ing]) && !tokens.tag_is(next, &[Tag::Adjective]);
    let infinitive = (tokens.word_is(next, &["to"]) && is_base(next + 1)).then_some(next + 1);
    let is_settled = !matches!(tense, Tense::Future | Tense::Unsettled);
    let then = |settled: Tense| if is_settled { settled } else { tense };
    // "My favourite would have to be ..." only sounds unsure.
    let names_favourite = || tokens[at.saturating_sub(4)..at].iter().any(|token| token.is(&["favourite"]));
    if helper.tag == Tag::Modal {
        let tense = match helper.word.as_str() {
            "will" | "shall" => Tense::Future,
            "can" if is_negated || tokens.word_is(next, &["speak", "play"]) => Tense::Present,
            "would" if tokens.word_is(next, &["have"]) && tokens.word_is(next + 2, &["be"]) && names_favourite() => {
                return Some((next + 2, Tense::Present));
            }
            "would" if tokens.word_is(next, &["be"]) && names_favourite() => Tense::Present,
            "would" if tokens.word_is(next, &["prefer"]) || tokens.word_is(at + 1, &["rather"]) => Tense::Present,
            _ => Tense::Unsettled,
        };
        return (is_base(next) || is_unlisted).then_some((next, tense));
    }
    match helper.verb.as_ref()?.lemma.as_str() {
        "do" if is_base(next)
            && (is_negated
                || tokens[next].tag == Tag::Verb
                || tokens.word_is(next, &["love", "work", "own", "play", "use", "drive", "drink"])) =>
        {
            Some((next, tense))
        }
        "do" if is_negated && is_unlisted => Some((next, tense)),
        "have"
            if tokens.form_is(next, &[Form::Past, Form::Participle])
                || tokens.form_is(next, &[Form::BaseOrPast])
                || tokens.word_is(next, &["run", "come", "become"]) =>
        {
            Some((next, if tense == Tense::Past { Tense::Unsettled } else { then(Tense::Perfect) }))
        }
        "be" if is_ing => Some((
            next,
            match tense {
                Tense::Present => Tense::Progressive,
                Tense::Perfect => Tense::Lasting,
                Tense::Past => Tense::Unsettled,
                other => other,
            },
        )),
        "go" if tense == Tense::Progressive => {
            infinitive.filter(|&at| !tokens.word_is(at, &["work", "school"])).map(|verb| (verb, Tense::Future))
        }
        "use" if helper.word == "used" => infinitive.map(|verb| (verb, then(Tense::Ceased))),
        "have" if names_favourite() => infinitive.map(|verb| (verb, tense)),
        "tend" | "happen" => infinitive.map(|verb| (verb, tense)),
        "start" | "begin" if matches!(tense, Tense::Past | Tense::Perfect) => {
            infinitive.or(is_ing.then_some(next)).map(|verb| (verb, Tense::Begun))
        }
        "stop" | "quit" if is_ing && matches!(tense, Tense::Past | Tense::Perfect) => Some((next, Tense::Ceased)),
        "give"
            if tense != Tense::Present && tokens.word_is(next, &["up"]) && tokens.form_is(next + 1, &[Form::Ing]) =>
        {
            Some((next + 1, then(Tense::Ceased)))
        }
        "keep" if is_ing && tense == Tense::Present => Some((next, Tense::Lasting)),
        _ => None,
    }
}
