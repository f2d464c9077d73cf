//! Finds the table's patterns in a clause, and keeps the one that explains each object best.

use std::ops::Range;

use super::cast::{Cast, Party};
use super::line::Line;
use super::noun::is_cut_short;
use super::slot::fillers;
use crate::Table;
use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::Tag;
use crate::english::morphology::gerund;
use crate::english::phrase::{Member, Phrase, list};
use crate::english::token::{Token, Tokens};
use crate::english::verb_group::Tense;
use crate::table::pattern::{Element, Kind, Part};
use crate::table::{Group, Trait, Wording};

/// Words that turn what follows them, so that a gap may not pass them.
const BLOCKING: &[&str] =
    &["but", "not", "that", "except", "without", "than", "instead", "no", "never", "avoiding", "idea", "thought"];
const LONGEST_GAP: usize = 7;
/// Bounds the backtracking for one pattern in one place.
const MOST_STEPS: usize = 400;

/// Words that filled a slot.
#[derive(Debug, Clone, Copy)]
pub struct Filler<'a> {
    pub phrase: Phrase,
    pub kind: &'a Kind,
}

/// A pattern, and the words that it matched.
#[derive(Debug, Clone)]
pub struct Match<'a> {
    pub wording: &'a Wording,
    pub party: Option<Party>,
    pub object: Option<Filler<'a>>,
    pub topic: Option<Filler<'a>>,
    pub old: Option<Filler<'a>>,
    pub ignored: Option<Filler<'a>>,
    /// The object follows "not" in a list.
    pub excluded: bool,
    /// Where the last word matched ends.
    pub end: usize,
    /// How much of the clause the pattern spelled out.
    score: usize,
}

impl Match<'_> {
    /// Whether this match has already said, or unsaid, what a mention would: "my dog" adds nothing to "my dog is a pug".
    pub fn accounts_for(&self, mention: &Match<'_>, table: &Table) -> bool {
        let Some(head) = mention.object.or(mention.ignored).map(|filler| filler.phrase.head()) else { return false };
        let fillers = [self.object, self.topic, self.old, self.ignored];
        let is_covered = fillers.iter().flatten().any(|filler| filler.phrase.range().contains(&head));
        let is_owned = mention.wording.pattern.subject[0] == Element::Whose;
        let is_same = self.wording.predicate == mention.wording.predicate || self.wording.group == Group::Ends;
        is_covered && (is_same || !is_owned && !table.has_trait(&self.wording.predicate, Trait::Fallback))
    }

    /// Whether the object only modifies a later word of the pattern, as in "a jazz fan", whose article is not its own.
    pub fn ends_in_noun(&self, tokens: &[Token]) -> bool {
        self.object.is_some_and(|object| object.phrase.end < self.end && tokens[object.phrase.end].tag == Tag::Noun)
    }

    fn words(&self) -> Option<Range<usize>> {
        self.object.map(|object| object.phrase.core..object.phrase.end)
    }
}

/// What the clause says, by the patterns that have a verb.
pub fn in_clause<'a>(line: &Line<'a>, cast: &Cast<'_>, clause: &Clause, subject: Option<&Party>) -> Vec<Match<'a>> {
    let mut found = Vec::new();
    let progressive = gerund(&clause.verb.lemma);
    for wording in line.table.wordings.iter().filter(|wording| fits_verb(line, wording, clause, &progressive)) {
        let mut search = Search { line, cast, steps: 0, found: Vec::new(), must_reach: None };
        match (&wording.pattern.subject[..], &clause.subject) {
            ([Element::Who(who)], _) => search.found.extend(
                subject
                    .filter(|party| party.can_be(*who))
                    .map(|party| Match { party: Some(party.clone()), ..blank(wording, cast) }),
            ),
            ([Element::Words { words, .. }], Subject::Ordered) if words[0] == "you" => {
                search.found.extend(cast.implied().map(|party| Match { party: Some(party), ..blank(wording, cast) }));
            }
            (elements, Subject::Said(words)) => {
                search.must_reach = Some(words.end);
                search.step(&line.tokens[..words.end], elements, words.start, blank(wording, cast));
            }
            _ => {}
        }
        search.must_reach = None;
        for begun in std::mem::take(&mut search.found) {
            search.step(&line.tokens[..clause.rest().end], &wording.pattern.rest, clause.verb.end, begun);
        }
        found.append(&mut search.found);
    }
    best(line, found)
}

/// What the words take for granted, by the patterns that have no verb. `doer` is the subject of a clause that
/// affirms something.
pub fn in_passing<'a>(line: &Line<'a>, cast: &Cast<'_>, words: Range<usize>, doer: Option<&Party>) -> Vec<Match<'a>> {
    let mut found = Vec::new();
    let tokens = line.tokens;
    for wording in line.table.wordings.iter().filter(|wording| wording.group == Group::Mentions) {
        let (elements, begun) = match wording.pattern.subject.split_first() {
            Some((Element::Who(who), elements)) => {
                let Some(doer) = doer.filter(|doer| doer.can_be(*who)) else { continue };
                (elements, Match { party: Some(doer.clone()), ..blank(wording, cast) })
            }
            _ => (&wording.pattern.subject[..], blank(wording, cast)),
        };
        let may_start = |at: &usize| match elements.first() {
            Some(Element::Whose) => tokens.tag_is(*at, &[Tag::Possessive, Tag::Name]),
            _ => true,
        };
        if wording.pattern.loose && !line.style.is_short || !elements.iter().all(|element| may_occur(element, tokens)) {
            continue;
        }
        for at in words.clone().filter(may_start) {
            let mut search = Search { line, cast, steps: 0, found: Vec::new(), must_reach: None };
            search.step(tokens, elements, at, begun.clone());
            found.append(&mut search.found);
        }
    }
    best(line, found)
}

/// A quick test that rules out most patterns before any phrase is parsed.
fn may_occur(element: &Element, tokens: &[Token]) -> bool {
    match element {
        Element::Words { words, optional: false } => {
            words.iter().any(|word| word.starts_with('@') || tokens.iter().any(|token| token.word == *word))
        }
        Element::Whose => tokens.iter().any(|token| matches!(token.tag, Tag::Possessive | Tag::Genitive)),
        _ => true,
    }
}

/// A pattern that names no subject is about the speaker.
fn blank<'a>(wording: &'a Wording, cast: &Cast<'_>) -> Match<'a> {
    let score = if wording.pattern.denied { 3 } else { 0 };
    let party = cast
        .speaker()
        .filter(|_| !wording.pattern.elements().any(|element| matches!(element, Element::Who(_) | Element::Whose)))
        .cloned();
    Match { wording, party, object: None, topic: None, old: None, ignored: None, excluded: false, end: 0, score }
}

fn fits_verb(line: &Line<'_>, wording: &Wording, clause: &Clause, progressive: &str) -> bool {
    let (pattern, verb) = (&wording.pattern, &clause.verb);
    let is_any = pattern.verbs.first().is_some_and(|verb| verb == "*");
    let has_base = if is_any { !line.table.lists("mental", &verb.lemma) } else { pattern.verbs.contains(&verb.lemma) };
    let has_progressive = pattern.verbs.iter().any(|verb| verb == progressive);
    if !has_base && !has_progressive
        || pattern.loose && !line.style.is_short
        || is_any && clause.is_relative(line.tokens)
        || pattern.denied && !verb.negated
    {
        return false;
    }
    // "I would prefer a window seat", inside a request, is about that request.
    if !line.style.is_short && line.tokens.word_is(verb.finite, &["would"]) {
        return false;
    }
    let is_ahead = || line.date_in(&clause.extent).is_some() && !is_any;
    match (wording.group, verb.tense) {
        (Group::Mentions, _) | (_, Tense::Unsettled) => false,
        _ if pattern.repeated => {
            let is_often = line.tokens[verb.start..verb.end]
                .iter()
                .any(|token| token.is(&["often", "frequently", "repeatedly", "constantly", "regularly"]));
            verb.tense == Tense::Lasting || is_often && verb.tense == Tense::Present
        }
        (Group::States, Tense::Present) => has_base,
        (Group::States, Tense::Progressive) => has_progressive || is_any,
        (Group::States, Tense::Lasting | Tense::Begun) => true,
        (Group::States, Tense::Ceased) => has_base,
        (Group::States, Tense::Past) if pattern.denied => {
            has_base && line.tokens[verb.start..verb.end].iter().any(|token| token.is(&["never"]))
        }
        (Group::States, Tense::Past) => {
            has_base
                && !verb.negated
                && line.table.has_trait(&wording.predicate, Trait::PastEnds)
                && verb.lemma != "be"
                && verb.lemma != "have"
        }
        (Group::States, Tense::Perfect) => has_base && verb.negated && pattern.denied,
        (Group::States, Tense::Future) => false,
        (_, _) if verb.negated => false,
        (Group::Starts, Tense::Begun) => is_any,
        (Group::Starts, Tense::Lasting) => has_base && verb.lemma == "be",
        (_, Tense::Past | Tense::Perfect) => has_base,
        (_, Tense::Progressive | Tense::Future) => has_base && is_ahead(),
        _ => false,
    }
}

/// Drops each match whose object is better explained by another.
fn best<'a>(line: &Line<'_>, mut found: Vec<Match<'a>>) -> Vec<Match<'a>> {
    let has = |found: &Match<'_>, wanted: Trait| line.table.has_trait(&found.wording.predicate, wanted);
    if found.iter().any(|found| !has(found, Trait::Fallback)) {
        found.retain(|found| !has(found, Trait::Fallback));
    }
    found.sort_by_key(|found| std::cmp::Reverse((found.wording.layer, found.score)));
    let mut kept: Vec<Match<'a>> = Vec::new();
    for candidate in found {
        let is_rival = |other: &Match<'_>| {
            let is_same = other.wording.predicate == candidate.wording.predicate;
            let competes = is_same || !has(other, Trait::Additional) && !has(&candidate, Trait::Additional);
            let overlaps = match candidate.words() {
                Some(mut words) => {
                    let claimed: Vec<_> = [other.object, other.old, other.topic, other.ignored.filter(|_| is_same)]
                        .into_iter()
                        .flatten()
                        .collect();
                    words.any(|at| claimed.iter().any(|filler| filler.phrase.range().contains(&at)))
                }
                None => is_same,
            };
            let has_one_value =
                line.table.predicate(&candidate.wording.predicate).single && candidate.wording.pattern.topic.is_none();
            let is_second_value = is_same
                && has_one_value
                && !candidate.excluded
                && !other.excluded
                && other.topic.map(|topic| topic.phrase) == candidate.topic.map(|topic| topic.phrase);
            competes && overlaps || is_second_value
        };
        if !kept.iter().any(is_rival) {
            kept.push(candidate);
        }
    }
    kept.sort_by_key(|found| found.words().map(|words| words.start));
    kept
}

struct Search<'s, 'a> {
    line: &'s Line<'a>,
    cast: &'s Cast<'s>,
    steps: usize,
    found: Vec<Match<'a>>,
    /// Where a match of the subject has to end.
    must_reach: Option<usize>,
}

impl<'a> Search<'_, 'a> {
    /// Matches `elements` from `at`, and records every way in which they fit.
    fn step(&mut self, tokens: &[Token], elements: &'a [Element], at: usize, so_far: Match<'a>) {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return;
        }
        let Some((element, later)) = elements.split_first() else {
            if self.must_reach.is_none_or(|end| end == at) {
                self.found.push(Match { end: at, ..so_far });
            }
            return;
        };
        let before = self.found.len();
        match element {
            Element::Words { words, optional } => {
                let is_meant = |token: &Token| {
                    words.iter().any(|word| {
                        word.strip_prefix('@')
                            .map_or(*word == token.word, |list| self.line.table.lists(list, &token.word))
                    })
                };
                if tokens.get(at).is_some_and(is_meant) {
                    self.step(
                        tokens,
                        later,
                        at + 1,
                        Match { score: so_far.score + if *optional { 1 } else { 2 }, ..so_far.clone() },
                    );
                }
                if *optional && self.found.len() == before {
                    return self.step(tokens, later, at, so_far);
                }
            }
            Element::Slot { part, kinds } => self.fill(tokens, (*part, kinds), later, at, &so_far),
            Element::Whose => {
                if let Some((party, next)) = self.cast.owner(tokens, at, self.must_reach.is_some()) {
                    let is_incidental = tokens.word_is(next, &["new", "current", "main", "own"])
                        && matches!(later.first(), Some(Element::Words { .. }));
                    let owned = Match { party: Some(party), score: so_far.score + 2, ..so_far.clone() };
                    self.step(tokens, later, next + usize::from(is_incidental), owned);
                }
            }
            Element::Gap => {
                let is_passable = |&at: &usize| {
                    let is_infinitive = tokens[at].is(&["to"])
                        && tokens.tag_is(at + 1, &[Tag::Verb])
                        && !tokens.word_is(at + 1, &["be", "communicate"]);
                    !(is_infinitive || tokens[at].is(BLOCKING) || tokens.tag_is(at, &[Tag::Subordinator, Tag::Wh]))
                };
                let passable = (at..tokens.len()).take(LONGEST_GAP).take_while(is_passable).count();
                for next in at..=at + passable {
                    self.step(tokens, later, next, so_far.clone());
                    if self.found.len() > before {
                        break;
                    }
                }
                return;
            }
            Element::Start => {
                let is_preamble = |token: &Token| matches!(token.tag, Tag::Filler | Tag::Punctuation);
                let answers = tokens.word_is(0, &["no"]) && tokens.word_is(1, &[","]);
                if tokens.iter().take(at).skip(usize::from(answers)).all(is_preamble) {
                    self.step(tokens, later, at, so_far);
                }
                return;
            }
            Element::End => {
                if at >= tokens.len()
                    || tokens.tag_is(at, &[Tag::Punctuation, Tag::Conjunction, Tag::Filler, Tag::Subordinator])
                    || tokens.word_is(at, &["i"])
                    || tokens.word_is(at + 1, &["well"])
                {
                    self.step(tokens, later, at, Match { score: so_far.score + 1, ..so_far.clone() });
                }
            }
            Element::Who(_) => {}
        }
        let is_aside = tokens
            .get(at)
            .is_some_and(|token| token.tag == Tag::Adverb && !token.is(&["not", "never", "back", "away"]));
        if is_aside && self.found.len() == before {
            self.step(tokens, elements, at + 1, so_far);
        }
    }

    fn fill(
        &mut self,
        tokens: &[Token],
        (part, kinds): (Part, &'a [Kind]),
        later: &'a [Element],
        at: usize,
        so_far: &Match<'a>,
    ) {
        let is_listable = part == Part::Object
            && (so_far.wording.group != Group::Mentions || so_far.wording.pattern.subject.len() == 2)
            && !kinds.iter().any(|kind| matches!(kind, Kind::Rest | Kind::Time | Kind::Frequency | Kind::Word));
        let members = if is_listable { list(tokens, at) } else { vec![Member { start: at, excluded: false }] };
        let found_before = self.found.len();
        // What follows "the idea of a walk, and ..." is as much a part of the conversation as that.
        let opens_vaguely = members.len() > 1
            && fillers(self.line, tokens, at, &Kind::Noun).is_empty()
            && tokens.tag_is(at, &[Tag::Determiner, Tag::Possessive]);
        for (index, member) in members.iter().enumerate() {
            let before = self.found.len();
            // In "the colour and texture" the second noun shares the determiner for which the first was refused.
            let shares_determiner = tokens.tag_is(at, &[Tag::Determiner, Tag::Possessive])
                && !tokens.word_is(at, &["a", "an"])
                && !tokens.tag_is(member.start, &[Tag::Determiner, Tag::Number, Tag::Name]);
            if index > 0
                && before == found_before
                && (shares_determiner || opens_vaguely || so_far.wording.group == Group::Mentions)
            {
                continue;
            }
            let candidates = kinds.iter().flat_map(|kind| {
                fillers(self.line, tokens, member.start, kind).into_iter().map(move |phrase| Filler { phrase, kind })
            });
            for filler in candidates.collect::<Vec<_>>() {
                if self.leaves_words_behind(tokens, filler, later) {
                    continue;
                }
                let mut next = Match {
                    score: so_far.score + weight(filler.kind),
                    excluded: so_far.excluded || member.excluded,
                    ..so_far.clone()
                };
                *match part {
                    Part::Object => &mut next.object,
                    Part::Topic => &mut next.topic,
                    Part::Old => &mut next.old,
                    Part::Ignored => &mut next.ignored,
                } = Some(filler);
                // In "calls, not email" the words that the pattern asks for come once, after the first member.
                let is_settled = index > 0 && member.excluded && !self.found.is_empty();
                self.step(tokens, if is_settled { &[] } else { later }, filler.phrase.end, next);
                if self.found.len() > before {
                    break;
                }
            }
        }
    }

    /// Whether the filler is only the start of a noun phrase whose rest the pattern will not take up.
    fn leaves_words_behind(&self, tokens: &[Token], filler: Filler<'_>, later: &[Element]) -> bool {
        let next = later.iter().find(|element| !matches!(element, Element::Words { optional: true, .. }));
        let goes_on = matches!(next, Some(Element::Words { .. } | Element::Slot { .. }));
        let is_phrase = match filler.kind {
            Kind::Noun | Kind::General | Kind::Concrete | Kind::Owned | Kind::Counted | Kind::Name | Kind::Given => {
                true
            }
            Kind::Title => !self.line.style.is_uncased,
            // "I eat vegan food"
            Kind::Listed(list) => list != "diet",
            _ => false,
        };
        is_phrase && !goes_on && is_cut_short(self.line, tokens, filler.phrase)
    }
}

fn weight(kind: &Kind) -> usize {
    match kind {
        Kind::Listed(_) => 5,
        Kind::Word | Kind::Rest | Kind::Noun | Kind::Title => 1,
        Kind::General | Kind::Concrete | Kind::Owned => 2,
        _ => 3,
    }
}
