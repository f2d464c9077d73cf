//! A sentence as a row of clauses, each a subject, a verb group and the rest.

use std::ops::Range;

use super::lexicon::Tag;
use super::morphology::{Form, is_plural};
use super::phrase::{Place, noun_phrase};
use super::token::{Token, Tokens};
use super::verb_group::{Tense, VerbGroup, verb_group};

/// Verbs of state, which are not given as orders: "love olives" is a statement that has lost its "I".
const STATIVE: &[&str] =
    &["love", "hate", "like", "dislike", "adore", "enjoy", "prefer", "live", "own", "stand", "have", "work"];
const LINKS: &[Tag] = &[Tag::Punctuation, Tag::Conjunction, Tag::Subordinator, Tag::Filler, Tag::Wh];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Said(Range<usize>),
    /// Left out, as in notes and chat: "moved to Berlin".
    Implied,
    /// The listener, who is being given an order.
    Ordered,
}

#[derive(Debug, Clone)]
pub struct Clause {
    /// From the words that lead into it, such as "but last week", to its end.
    pub extent: Range<usize>,
    /// Where its own first word is.
    pub start: usize,
    pub subject: Subject,
    pub verb: VerbGroup,
    /// It has no subject of its own, and goes on from the clause before: "... and live in Rome".
    pub is_continuation: bool,
}

impl Clause {
    /// Whether it describes the noun before it, which is then its missing object: "the trainer I met at the gym".
    pub fn is_relative(&self, tokens: &[Token]) -> bool {
        let before = self.start.checked_sub(1).map(|before| &tokens[before]);
        let follows_noun = |word: &Token| word.is_noun() || word.is(&["which", "whom", "who", "what", "one", "ones"]);
        let follows_that = tokens.word_is(self.start.wrapping_sub(1), &["that"])
            && tokens.get(self.start.wrapping_sub(2)).is_some_and(follows_noun);
        !self.is_continuation
            && (before.is_some_and(follows_noun)
                && !tokens.word_is(self.start - 1, &["way", "summer", "winter", "spring", "fall", "autumn"])
                || follows_that)
    }

    /// What follows the verb.
    pub fn rest(&self) -> Range<usize> {
        self.verb.end..self.extent.end.max(self.verb.end)
    }
}

/// Finds the clauses. `is_clipped` says that subjects are often left out, as they are in notes.
pub fn clauses(tokens: &[Token], is_clipped: bool) -> Vec<Clause> {
    let mut found: Vec<Clause> = Vec::new();
    let (mut at, mut at_boundary) = (0, true);
    while at < tokens.len() {
        let clause = clause_at(tokens, at, at_boundary, &found, is_clipped);
        let Some((subject, verb, is_continuation)) = clause else {
            let token = &tokens[at];
            at_boundary = LINKS.contains(&token.tag)
                || token.is(&["that", "no"]) && !tokens.tag_is(at + 1, &[Tag::Noun, Tag::Adjective])
                || token.is(&["on", "forward"]) && tokens.word_is(at.wrapping_sub(1), &["now", "going"])
                || at_boundary && token.tag == Tag::Adverb
                || found.is_empty() && (token.tag == Tag::Time || token.is(&["ago"]));
            at += 1;
            continue;
        };
        let lead = found.last().map_or(0, |previous| lead_in(tokens, previous.verb.end, at));
        if let Some(previous) = found.last_mut() {
            previous.extent.end = lead;
        }
        let start = at;
        at = verb.end.max(at + 1);
        at_boundary = matches!(
            verb.lemma.as_str(),
            "think" | "say" | "know" | "guess" | "hope" | "wish" | "believe" | "hear" | "remember"
        );
        found.push(Clause { extent: lead..tokens.len(), start, subject, verb, is_continuation });
    }
    for clause in &mut found {
        settle_tense(tokens, clause);
    }
    found
}

/// Where the words begin that lead into the clause at `start`: its conjunction, and a time or place put before it.
fn lead_in(tokens: &[Token], earliest: usize, start: usize) -> usize {
    let is_conjunction = |at: &usize| matches!(tokens[*at].tag, Tag::Conjunction | Tag::Subordinator);
    let fronts = |at: &usize| {
        tokens.tag_is(at + 1, &[Tag::Preposition, Tag::Adverb])
            || tokens.word_is(at + 1, &["last", "this", "next", "these"])
    };
    let mut lead =
        (earliest.max(start.saturating_sub(7))..start).rev().find(is_conjunction).filter(fronts).unwrap_or(start);
    while lead > earliest
        && (LINKS.contains(&tokens[lead - 1].tag)
            || tokens[lead - 1].is(&["that", "as", "after", "before", "once", "case"]))
    {
        lead -= 1;
    }
    lead
}

/// Applies what the rest of a clause says of its tense: "not ... anymore", "have lived here for years".
fn settle_tense(tokens: &[Token], clause: &mut Clause) {
    let has = |words: &[&str]| tokens[clause.start..clause.rest().end].iter().any(|token| token.is(words));
    let says_any_more = has(&["anymore"]) || has(&["any"]) && has(&["more", "longer"]);
    let says_no_longer = has(&["no"]) && has(&["longer"]);
    let is_state = clause.verb.lemma == "be"
        || STATIVE.contains(&clause.verb.lemma.as_str())
        || matches!(clause.verb.lemma.as_str(), "use" | "play" | "teach" | "drive");
    let lasts = has(&["since", "always"])
        || tokens[clause.rest()].windows(2).any(|pair| {
            pair[0].is(&["for"])
                && matches!(pair[1].tag, Tag::Number | Tag::Time | Tag::Adverb | Tag::Determiner | Tag::Preposition)
                || pair[0].tag == Tag::Number && pair[1].tag == Tag::Time
        })
        || has(&["life", "ages", "forever"]);
    let is_into = tokens.word_is(clause.verb.end, &["into", "obsessed", "hooked"]);
    let is_habit = tokens.form_is(clause.verb.finite, &[Form::BaseOrPast])
        && clause.verb.tense == Tense::Past
        && has(&["every", "daily", "weekly", "twice", "week"])
        && !has(&["last", "this", "ago", "just", "recently", "when"]);
    let verb = &mut clause.verb;
    if is_habit {
        verb.tense = Tense::Present;
    }
    // Nobody says "I can stand it", so to stand it no more is to dislike it.
    let is_aversion = matches!(verb.lemma.as_str(), "stand" | "bear" | "stomach" | "abide");
    if is_aversion && (verb.negated && says_any_more || verb.tense == Tense::Ceased && says_no_longer) {
        (verb.tense, verb.negated) = (Tense::Present, true);
    } else if verb.negated && says_any_more && matches!(verb.tense, Tense::Present | Tense::Progressive) {
        (verb.tense, verb.negated) = (Tense::Ceased, false);
    } else if verb.tense == Tense::Perfect && is_state && (lasts || is_into) && !verb.negated {
        verb.tense = Tense::Lasting;
    }
}

type Head = (Subject, VerbGroup, bool);

fn clause_at(tokens: &[Token], at: usize, at_boundary: bool, found: &[Clause], is_clipped: bool) -> Option<Head> {
    let token = &tokens[at];
    let is_nominative = token.is(&["i", "we", "he", "she", "they"]);
    if is_nominative
        || token.is(&["it", "you", "there", "mine", "this"])
        || at_boundary && token.is(&["that", "those", "these"]) && found.is_empty()
    {
        let verb = verb_group(tokens, at + 1, is_nominative);
        let is_sure = |verb: &VerbGroup| {
            is_nominative || at_boundary && !token.is(&["this"]) || tokens[verb.finite].is_auxiliary()
        };
        if let Some(verb) = verb.filter(is_sure) {
            return Some((Subject::Said(at..at + 1), verb, false));
        }
    }
    if token.is(&["who", "which", "that"])
        && at > 0
        && let Some(head) = relative_clause(tokens, at, found.last())
    {
        return Some(head);
    }
    let opens =
        at_boundary && found.last().is_none_or(|_| tokens.word_is(at.wrapping_sub(1), &[",", ":", "please", "so"]));
    let continued = || found.last().filter(|_| at_boundary).and_then(|previous| continuation(tokens, at, previous));
    let subjectless = || opens.then(|| subjectless(tokens, at, is_clipped)).flatten();
    let is_before_verb = tokens
        .get(at + 1)
        .is_some_and(|next| next.is_auxiliary() || next.tag == Tag::Verb && next.form() == Some(Form::Base))
        || token.form() == Some(Form::Past)
            && tokens.tag_is(at + 1, &[Tag::Noun])
            && (at + 2..at + 4).any(|at| tokens.word_is(at, &["is", "are"]));
    let starts_with_verb = token.verb.is_some() && !is_before_verb;
    if starts_with_verb
        && (is_clipped || token.form() != Some(Form::Ing))
        && let Some(head) = continued().or_else(subjectless)
    {
        return Some(head);
    }
    let after_preposition = tokens.tag_is(at.wrapping_sub(1), &[Tag::Preposition, Tag::Determiner])
        && !tokens.word_is(at - 1, &["as", "after", "before", "that"]);
    let may_start = at_boundary
        || token.tag == Tag::Possessive && !after_preposition && found.last().is_none_or(|last| last.verb.end < at);
    may_start.then(|| with_noun_subject(tokens, at)).flatten().or_else(continued).or_else(subjectless).or_else(|| {
        let denies = tokens.word_is(1, &["a", "into", "really", "big", "keen"]) || tokens.word_is(2, &["of", "into"]);
        if at == 0 && token.is(&["not"]) && denies {
            return Some((Subject::Implied, VerbGroup { negated: true, ..VerbGroup::implied_be(1) }, false));
        }
        let is_description = token.tag == Tag::Adjective
            || is_clipped && token.is_noun()
            || token.tag == Tag::Preposition
                && (is_clipped || tokens.iter().any(|token| token.is(&["now"])) && !token.is(&["from"]));
        let is_alone = || !tokens[at..].iter().any(|token| token.is_auxiliary() || token.is(&["i", "we", "you"]));
        (at == tokens.skip(0, &[Tag::Adverb]) && is_description && is_alone())
            .then(|| (Subject::Implied, VerbGroup::implied_be(at), false))
    })
}

fn with_noun_subject(tokens: &[Token], at: usize) -> Option<Head> {
    let mut end = noun_phrase(tokens, at, Place::Subject)?.end;
    for _ in 0..4 {
        let is_finite = |verb: &VerbGroup| {
            let head = &tokens[end - 1];
            let is_many = is_plural(&head.word) || tokens[at..end].iter().any(|token| token.is(&["and"]));
            match tokens[verb.finite].form() {
                Some(Form::Ing | Form::Participle) => false,
                Some(Form::Base) => is_many || tokens[verb.finite].is_auxiliary(),
                _ => {
                    !tokens[verb.finite].is(&["named", "called", "based"])
                        || tokens.tag_is(verb.end, &[Tag::Pronoun, Tag::Adverb, Tag::Preposition])
                }
            }
        };
        let after_aside = end
            + usize::from(
                tokens.word_is(end, &[",", ")"]) && tokens[at..end].iter().any(|token| token.is(&[",", "("])),
            );
        if let Some(verb) = verb_group(tokens, after_aside, false).filter(is_finite) {
            return Some((Subject::Said(at..end), verb, false));
        }
        end = longer_subject(tokens, at, end)?;
    }
    None
}

/// Takes in a name ("my sister Ana"), a place ("my boss at Acme") or a companion ("my wife and I").
fn longer_subject(tokens: &[Token], start: usize, end: usize) -> Option<usize> {
    if tokens.word_is(end, &["and"]) && tokens.word_is(end + 1, &["i"]) {
        let is_whole_subject = start == 0 || tokens.tag_is(start - 1, LINKS);
        return (is_whole_subject && matches!(tokens[start].tag, Tag::Possessive | Tag::Name)).then_some(end + 2);
    }
    let is_aside = tokens.word_is(end, &[",", "("])
        && (tokens.tag_is(end + 1, &[Tag::Name]) && matches!(tokens[start].tag, Tag::Possessive | Tag::Determiner)
            || tokens.tag_is(end + 1, &[Tag::Possessive]) && tokens[start].tag == Tag::Name);
    let is_linked = is_aside || tokens.word_is(end, &["of", "at", "in", "for", "from", "on", "named", "called"]);
    let next = noun_phrase(tokens, end + usize::from(is_linked), Place::Subject)?;
    let is_closed = !is_aside || tokens.word_is(next.end, &[",", ")"]) || tokens[start].tag == Tag::Possessive;
    ((is_linked || tokens[end].tag == Tag::Name) && is_closed).then_some(next.end)
}

/// "... my friend Rachel, who moved". After "I am a nurse", "who" is the speaker again.
fn relative_clause(tokens: &[Token], at: usize, previous: Option<&Clause>) -> Option<Head> {
    let verb = verb_group(tokens, at + 1, false)
        .filter(|verb| !tokens[at].is(&["that"]) || tokens[verb.finite].form() != Some(Form::Ing))?;
    let end = at - usize::from(tokens[at - 1].is(&[","]));
    if let Some(previous) = previous.filter(|previous| {
        previous.verb.lemma == "be" && tokens[at].is(&["who"]) && tokens.word_is(previous.verb.end, &["a", "an"])
    }) {
        return Some((previous.subject.clone(), verb, true));
    }
    let is_inside = |at: &usize| {
        tokens[*at].is_noun()
            || tokens[*at].tag == Tag::Adjective
            || tokens[*at].is(&[","]) && tokens.tag_is(at + 1, &[Tag::Name])
    };
    let first = (previous.map_or(0, |previous| previous.verb.end)..end).rev().take_while(is_inside).last();
    let start = first
        .map(|first| first - usize::from(tokens.tag_is(first.wrapping_sub(1), &[Tag::Possessive, Tag::Determiner])));
    // "It is cold in Oslo, which is my favourite": such a "which" may mean the whole clause.
    let start =
        start.filter(|&start| tokens[at].is(&["who"]) || !tokens.tag_is(start.wrapping_sub(1), &[Tag::Preposition]));
    Some((Subject::Said(start.map_or(at..at + 1, |start| start..end)), verb, false))
}

/// A second verb for the same subject.
fn continuation(tokens: &[Token], at: usize, previous: &Clause) -> Option<Head> {
    let link = (previous.verb.end..at).rev().find(|&at| tokens[at].tag != Tag::Adverb)?;
    if !tokens[link].is(&["and", "but", ",", "then", "so"]) {
        return None;
    }
    let is_condition =
        tokens[previous.extent.start..previous.start + 1].iter().any(|token| token.is(&["if", "when", "whenever"]));
    if is_condition && tokens[link].is(&[","]) {
        return None;
    }
    let mut verb = verb_group(tokens, link + 1, false)?;
    let (first, model) = (&tokens[verb.finite], &tokens[previous.verb.finite]);
    let has_complement =
        tokens.tag_is(verb.end, &[Tag::Determiner, Tag::Possessive, Tag::Number, Tag::Name, Tag::Preposition]);
    let is_verb = first.tag != Tag::Noun && first.tag != Tag::Adjective
        || has_complement && !tokens.word_is(verb.end, &["of"])
        || tokens.tag_is(verb.end, &[Tag::Noun, Tag::Adjective])
            && (first.is_verb(STATIVE) || first.is_verb(&["play", "use", "drink", "study", "need"]));
    let agrees = match first.form() {
        Some(Form::Third) => model.form() != Some(Form::Base) || previous.subject == Subject::Implied,
        Some(Form::Base) => model.form() != Some(Form::Third) && !(first.is(&["like"]) && tokens[link].is(&[","])),
        Some(Form::Ing) => {
            tokens[link].is(&["and"])
                && matches!(previous.verb.tense, Tense::Progressive | Tense::Lasting)
                && !tokens[previous.verb.end..link].iter().any(|token| token.form() == Some(Form::Ing))
        }
        Some(Form::Past) => {
            !tokens[link].is(&[","]) || previous.verb.tense == Tense::Past || previous.subject == Subject::Implied
        }
        _ => true,
    };
    let is_bare = matches!(first.form(), Some(Form::Base | Form::BaseOrPast)) && !first.is_auxiliary();
    let after_infinitive = (previous.verb.end..link).any(|at| {
        tokens[at].is(&["to"]) && tokens.form_is(tokens.skip(at + 1, &[Tag::Adverb]), &[Form::Base, Form::BaseOrPast])
    });
    if is_bare
        && (matches!(previous.verb.tense, Tense::Future | Tense::Unsettled)
            || after_infinitive && !tokens[link].is(&["but"]))
    {
        verb.tense = Tense::Unsettled;
    } else if is_bare && previous.verb.tense == Tense::Ceased && tokens[link].is(&["and"]) && verb.start == verb.finite
        || first.form() == Some(Form::Ing)
    {
        verb.tense = previous.verb.tense;
    }
    // "... to see the zones and haunted houses"
    let is_modifier = after_infinitive && first.form() == Some(Form::Past) && tokens.tag_is(verb.end, &[Tag::Noun]);
    (is_verb && agrees && !is_modifier).then(|| (previous.subject.clone(), verb, true))
}

/// An order, or a statement without its subject.
fn subjectless(tokens: &[Token], at: usize, is_clipped: bool) -> Option<Head> {
    let mut verb = verb_group(tokens, at, false)?;
    let first = &tokens[verb.finite];
    let is_state = STATIVE.contains(&verb.lemma.as_str())
        && !(first.is(&["like", "have", "work"])
            && verb.start == verb.finite
            && !tokens.word_is(verb.end, &["at", "for", "as"]));
    let subject = match first.form() {
        Some(Form::Base) if first.is(&["am"]) || is_state || verb.tense != Tense::Present => Subject::Implied,
        Some(Form::BaseOrPast)
            if is_clipped
                || verb.start < verb.finite && tokens[verb.start].is(&["just", "finally", "recently"])
                || first.is(&["quit"])
                || first.is(&["hit"]) && tokens.tag_is(verb.end, &[Tag::Number]) =>
        {
            Subject::Implied
        }
        Some(Form::Base | Form::BaseOrPast) => Subject::Ordered,
        Some(Form::Third) if is_clipped => Subject::Implied,
        Some(Form::Ing)
            if is_clipped
                || verb.start < verb.finite
                || at == 0
                    && !tokens[verb.end..].iter().any(|token| {
                        token.is_auxiliary() || token.tag == Tag::Verb && token.form() != Some(Form::Ing)
                    }) =>
        {
            Subject::Implied
        }
        Some(Form::Past | Form::Participle)
            if first.is(&[
                "based",
                "born",
                "located",
                "headquartered",
                "diagnosed",
                "married",
                "divorced",
                "retired",
                "built",
                "written",
            ]) && !tokens.tag_is(verb.end, &[Tag::Determiner]) =>
        {
            // "The park is small, located in Ohio" is still about the park.
            if !is_clipped
                && tokens[..at].iter().any(Token::is_auxiliary)
                && !tokens[..at].iter().any(|token| token.is(&["i", "we"]))
            {
                return None;
            }
            verb = VerbGroup::implied_be(verb.finite);
            Subject::Implied
        }
        // In "... helped me" the missing subject is not the speaker.
        Some(Form::Past) if tokens.word_is(verb.end, &["me"]) && at > 0 => return None,
        Some(Form::Past | Form::Participle) if is_clipped || !tokens.tag_is(verb.end, &[Tag::Noun]) => Subject::Implied,
        None if is_state || is_clipped => Subject::Implied,
        _ => return None,
    };
    let stands_alone = tokens.skip(verb.end, &[Tag::Adverb, Tag::Punctuation, Tag::Filler]) == tokens.len()
        || tokens.word_is(verb.end, &["preferred", "only"]) && first.is(&["email", "phone", "text"]);
    let is_noun = first.tag != Tag::Verb
        && (stands_alone && verb.end == verb.finite + 1
            || subject == Subject::Ordered && with_noun_subject(tokens, at).is_some());
    (!is_noun).then_some((subject, verb, false))
}
