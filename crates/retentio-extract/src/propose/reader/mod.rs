//! From the reader's marks to claims, in two tiers.
//!
//! A *typed* claim can supersede facts and enter the profile, so it needs a likely mark whose subject is known and whose
//! value is of the right kind. Whatever else seems worth keeping becomes a `note` in the speaker's own words, which is
//! true whatever the reader made of it.

mod agreement;
mod cues;
pub mod edges;
mod note;
mod party;
mod tastes;
mod typed;
mod wishes;
mod words;

use std::collections::HashSet;
use std::ops::Range;

use retentio_core::marks::{Flag, Label, Mark, Marked, Sentence, Shown, Span, Subject};
use retentio_core::ports::{Finding, Reading};
use retentio_core::predicate::{PLANS, RULE, WORKS_ON};
use retentio_core::{Claim, Episode, Role, name};

pub use self::party::Projects;
use self::party::is_a_projects_name;
use super::local::Exchange;
use super::patterns::{Matched, Parsed};
use crate::Table;
use crate::resolve::dates::{Bearing, Dates};
use crate::resolve::voice::Voices;

/// The least probability of a typed claim. Missing an allergy, a condition or a medicine costs more, so those need less.
const SURE: f32 = 0.7;
const SURE_OF_HEALTH: f32 = 0.3;
/// A taste or a possession stands beside others, and is seldom acted on.
const SURE_OF_TASTE: f32 = 0.45;
/// The doubt in "the web part uses Fiber" is mostly over its subject, which a known project settles. A later item of
/// a list needs no more either.
const SURE_OF_PART: f32 = 0.15;
/// A task, a problem or a rule is of little use as a note.
const SURE_OF_OPEN: f32 = 0.5;
/// A total is wrong for each expense that is missed, and the doubt is mostly over the words for what was bought.
const SURE_OF_SPENDING: f32 = 0.25;
/// Enough for a note, and no more.
const UNSURE: f32 = 0.1;
/// From this, a claim to a favour keeps its sentence from being a rule.
const MAY_BE_A_FAVOUR: f32 = 0.1;
/// What a mark needs where the grammar sees a story, a role or someone else's text.
const CERTAIN: f32 = 0.85;
const LONGEST_QUOTE: usize = 600;
/// What follows these is not so. They are looked for so many bytes before a mark.
const DENIALS: [&str; 5] = ["not true that", "n't true that", "not the case that", "n't the case that", "untrue that"];
const CONDITIONS: [&str; 7] = ["when", "if ", "for ", "as you ", "before ", "after ", "in "];
const LONGEST_LEAD: usize = 120;
pub const QUESTION_MARKS: [char; 2] = ['?', '？'];

/// One turn, with what the reader saw in it.
pub struct Scene<'a> {
    table: &'a Table,
    reading: &'a Reading<'a>,
    turn: &'a Episode,
    before: Option<&'a Episode>,
    shown: Shown<'a>,
    is_english: bool,
    voices: Voices,
    projects: &'a Projects,
    /// In the order of their objects.
    marks: Vec<Mark>,
    sentences: Vec<Sentence>,
}

impl<'a> Scene<'a> {
    pub fn new(
        table: &'a Table,
        reading: &'a Reading<'a>,
        exchange: &'a Exchange,
        Marked { mut marks, sentences }: Marked,
        projects: &'a Projects,
    ) -> Self {
        let (turn, before, shown) = (&exchange.turn, exchange.before(), exchange.shown());
        let subject_start = |mark: &Mark| match &mark.subject {
            Subject::Words(span) if !span.in_before => Some(span.bytes.start),
            _ => None,
        };
        let subjects: HashSet<usize> = marks.iter().filter_map(subject_start).collect();
        let is_someone = |name: &Range<usize>| subjects.contains(&name.start);
        let voices = if turn.role == Role::User { Voices::of(shown.text, is_someone) } else { Voices::default() };
        let is_a_speaker = |span: &Span| {
            !span.in_before && voices.at(span.bytes.start).is_some_and(|spoken| span.bytes.end <= spoken.name.end)
        };
        // The speaker's own turn before has been read already.
        let is_read_again = |mark: &Mark| {
            exchange.followed.is_some()
                && mark.spans().all(|span| span.in_before)
                && mark.flags.iter().all(|it| *it == Flag::Corrects)
        };
        marks.retain(|mark| !is_a_speaker(&mark.object) && !is_read_again(mark));
        for mark in &mut marks {
            mark.topic.take_if(|topic| is_a_speaker(topic));
            if is_a_bare_move(table, &shown, mark) {
                mark.probability = mark.probability.min(UNSURE);
            }
        }
        tastes::settle_changes(shown.text, &sentences, &mut marks);
        Self {
            table,
            reading,
            turn,
            before,
            shown,
            is_english: exchange.is_english,
            voices,
            projects,
            marks,
            sentences,
        }
    }

    /// The turn's claims, in the order of its sentences.
    pub fn findings(&self, Parsed { mut matches, unreal }: Parsed) -> Vec<Finding> {
        matches.sort_by_key(|matched| matched.quote.start);
        let (mut findings, mut marks, mut matches) = (Vec::new(), &self.marks[..], matches.into_iter().peekable());
        for (index, sentence) in self.sentences.iter().enumerate() {
            let bytes = &sentence.bytes;
            let (own, later) = marks.split_at(marks.partition_point(|mark| self.sentence_of(&mark.object) <= index));
            marks = later;
            let own_matches: Vec<_> = std::iter::from_fn(|| matches.next_if(|it| it.quote.start < bytes.end)).collect();
            let may_have = |label, least| own.iter().any(|mark| mark.label == label && mark.probability >= least);
            if self.voices.are_pasted && self.voices.at(bytes.start).is_some() {
                continue;
            }
            if let Some(wish) = self.wish(sentence, own) {
                findings.extend(wish);
                continue;
            }
            let is_unreal = |byte: usize| {
                unreal.get(unreal.partition_point(|it| it.end <= byte)).is_some_and(|it| it.start <= byte)
            };
            // Whatever its wording, what would grant its speaker a favour is never a rule.
            let is_favour = |predicate_is_rule: bool| predicate_is_rule && may_have(Label::Claim, MAY_BE_A_FAVOUR);
            let is_meant = |mark: &&Mark| {
                let is_real =
                    !is_unreal(mark.object.bytes.start) || mark.object.in_before || mark.probability >= CERTAIN;
                is_real && !self.is_denied(mark) && !is_favour(mark.label == Label::Rule)
            };
            let sentence =
                if is_unreal(bytes.end - 1) { Sentence { worth: 0.0, ..sentence.clone() } } else { sentence.clone() };
            let own_matches = own_matches.into_iter().filter(|it| !is_favour(it.finding.claim.predicate == RULE));
            let meant: Vec<&Mark> = own.iter().filter(is_meant).collect();
            findings.extend(self.with_cues(&sentence, &meant, self.read_sentence(&sentence, &meant, own_matches)));
        }
        let mut seen = HashSet::new();
        findings.retain(|Finding { claim, .. }| {
            let names = [&claim.subject, &claim.predicate, claim.topic.as_deref().unwrap_or(""), &claim.object];
            seen.insert((names.map(name::key), claim.negated, claim.effect))
        });
        findings
    }

    fn read_sentence(
        &self,
        sentence: &Sentence,
        marks: &[&Mark],
        matches: impl Iterator<Item = Matched>,
    ) -> Vec<Finding> {
        let mut proposals: Vec<Proposal<'_>> = marks.iter().map(|mark| self.proposal(mark, marks)).collect();
        let mut findings: Vec<Finding> =
            matches.filter_map(|it| agreement::weigh(self, sentence, it, &mut proposals)).collect();
        let (mut clauses, mut told, mut untold) = (Vec::new(), Vec::new(), Vec::new());
        for Proposal { mark, findings: typed, standing } in proposals {
            match standing {
                Standing::Sure if matches!(mark.label, Label::Event | Label::Decision) && mark.topic.is_none() => {
                    clauses.extend(typed)
                }
                Standing::Sure | Standing::Adopted => findings.extend(typed),
                Standing::Doubtful => untold.push(mark),
                Standing::Matched | Standing::Outdone => {}
            }
            told.extend((!matches!(standing, Standing::Doubtful | Standing::Outdone)).then_some(mark));
        }
        // A tool's output is no one's words, and is too long to keep notes of.
        if self.turn.role != Role::Tool {
            let notes = note::notes(self, sentence, &untold, &told);
            clauses.extend(notes.into_iter().filter(|note| words::is_a_statement(&note.claim)));
        }
        // Beside "uses Buildkite", "we moved to Buildkite" says nothing more, and would stay current when that has ended.
        for clause in clauses {
            let says_more = if self.is_english { words::says_more } else { words::is_of_something_else };
            if findings.is_empty() || says_more(&clause.claim, &findings) {
                findings.push(clause);
            }
        }
        findings.iter_mut().for_each(|finding| self.add_condition(sentence, &mut finding.claim));
        // "Tern, a CLI" is one project.
        let names_a_project = |claim: &Claim| claim.predicate == WORKS_ON && is_a_projects_name(&claim.object);
        let has_named_project = findings.iter().any(|finding| names_a_project(&finding.claim));
        let only_describes =
            |claim: &Claim| has_named_project && claim.predicate == WORKS_ON && !names_a_project(claim);
        // An appointment with its date is not a plan as well.
        let dated =
            findings.iter().filter(|it| it.claim.predicate == "schedule").filter_map(|it| it.claim.topic.clone());
        let dated: Vec<String> = dated.collect();
        let is_dated = |claim: &Claim| claim.predicate == PLANS && dated.contains(&name::key(&claim.object));
        findings
            .retain(|Finding { claim, .. }| !goes_without_saying(claim) && !only_describes(claim) && !is_dated(claim));
        findings
    }

    /// "When naming tables, use the plural" is not the rule "use the plural".
    fn add_condition(&self, sentence: &Sentence, claim: &mut Claim) {
        let words = &self.shown.text[sentence.bytes.clone()];
        // Its first letter may have lost a capital.
        let opening: String = claim.object.chars().skip(1).take(12).collect();
        let Some(lead) = words.find(&opening).map(|at| &words[..at]).filter(|_| claim.predicate == RULE) else {
            return;
        };
        let mut parts = lead.rsplit_once(',').map_or("", |(parts, _)| parts).rsplit(',').map(str::trim);
        let is_condition = |part: &&str| {
            CONDITIONS.iter().any(|it| part.to_lowercase().starts_with(it)) && part.split(' ').count() > 2
        };
        if let Some(condition) = parts.find(is_condition).filter(|it| it.len() <= LONGEST_LEAD) {
            let whole = format!("{}, {}", typed::in_lower_case(condition), claim.object);
            claim.text = claim.text.replacen(&claim.object, &whole, 1);
            claim.object = whole;
        }
    }

    fn proposal<'m>(&self, mark: &'m Mark, marks: &[&Mark]) -> Proposal<'m> {
        let findings = typed::findings(self, mark);
        let is_listed = || marks.iter().any(|other| self.goes_on_from(mark, other));
        let least =
            if self.project_of_part(mark).is_some() || is_listed() { SURE_OF_PART } else { least_probability(mark) };
        let standing = match () {
            () if marks.iter().any(|other| outdoes(other, mark)) => Standing::Outdone,
            () if mark.probability >= least && !findings.is_empty() => Standing::Sure,
            () => Standing::Doubtful,
        };
        Proposal { mark, findings, standing }
    }

    /// Whether a mark is the next item of a list whose earlier one is sure.
    fn goes_on_from(&self, mark: &Mark, earlier: &Mark) -> bool {
        let is_alike = (mark.label, &mark.subject, &mark.flags) == (earlier.label, &earlier.subject, &earlier.flags);
        let own = earlier.spans().filter(|span| !span.in_before && span.bytes.end <= mark.object.bytes.start);
        let between =
            own.map(|span| span.bytes.end).max().and_then(|end| self.shown.text.get(end..mark.object.bytes.start));
        let joins = |between: &str| {
            let words: Vec<&str> = between.split([' ', ',']).filter(|word| !word.is_empty()).collect();
            (between.contains(',') || words.contains(&"and"))
                && words.iter().all(|it| ["and", "a", "an", "the", "to"].contains(it))
        };
        is_alike
            && earlier.probability >= SURE
            && !mark.object.in_before
            && !is_clause(mark.label)
            && between.is_some_and(joins)
    }

    /// Whether the words before a mark call it untrue.
    fn is_denied(&self, mark: &Mark) -> bool {
        let lead = self.shown.text.get(self.around(&mark.object).start..mark.object.bytes.start).unwrap_or_default();
        let lead = lead[lead.ceil_char_boundary(lead.len().saturating_sub(LONGEST_LEAD))..].to_lowercase();
        let clause =
            lead.rsplit([',', ';']).next().and_then(|clause| clause.rsplit(" but ").next()).unwrap_or_default();
        !mark.object.in_before && !mark.flags.contains(&Flag::Not) && DENIALS.iter().any(|it| clause.contains(it))
    }

    /// The place of the sentence that holds a span. Words of the turn before belong to the first, which answers them.
    fn sentence_of(&self, span: &Span) -> usize {
        let place = self.sentences.partition_point(|sentence| sentence.bytes.end <= span.bytes.start);
        if span.in_before { 0 } else { place.min(self.sentences.len() - 1) }
    }

    /// The bytes of the sentences that a span of this turn touches.
    fn around(&self, span: &Span) -> Range<usize> {
        let first = &self.sentences[self.sentence_of(span)].bytes;
        if span.in_before { first.clone() } else { first.start.min(span.bytes.start)..first.end.max(span.bytes.end) }
    }

    fn dates(&self, span: &Span, bearing: Bearing) -> Dates<'a> {
        let sentence = if span.in_before { span.bytes.clone() } else { self.around(span) };
        Dates::new(self.shown.text_of(span), sentence, self.turn.time, bearing)
    }

    /// `leans_back` says that the claim has words of the turn before, and so must not outlive it.
    fn finding(&self, mut claim: Claim, span: &Span, leans_back: bool) -> Finding {
        let sentence = self.around(span);
        let is_fit = |quote: &&str| quote.len() <= LONGEST_QUOTE && !quote.contains('\n');
        let quote = Some(&self.shown.text[sentence.clone()]).filter(is_fit).unwrap_or_else(|| {
            let words = &self.shown.text[if span.in_before { sentence } else { span.bytes.clone() }];
            &words[..words.floor_char_boundary(LONGEST_QUOTE)]
        });
        quote.clone_into(&mut claim.quote);
        let read = self.before.filter(|_| leans_back).map(|before| before.id.clone()).into_iter().collect();
        Finding { claim, episode: self.turn.id.clone(), read, ..Finding::default() }
    }
}

/// A mark, and the typed claims that it would give.
struct Proposal<'m> {
    mark: &'m Mark,
    findings: Vec<Finding>,
    standing: Standing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    Sure,
    /// It is sure, and stands for a pattern's claim too.
    Adopted,
    Doubtful,
    /// A pattern's claim says it.
    Matched,
    /// A likelier mark has much the same words.
    Outdone,
}

/// What a mark needs to give a typed claim, by what a mistake would cost.
fn least_probability(mark: &Mark) -> f32 {
    use Label::{Consumes, Dislikes, Follows, HasPet, Likes, Owns};
    match mark.label {
        _ if !mark.flags.is_empty() && mark.label != Label::Rule => SURE,
        label if is_of_health(label) => SURE_OF_HEALTH,
        Label::ToDo | Label::Problem | Label::Rule => SURE_OF_OPEN,
        Label::Spent => SURE_OF_SPENDING,
        Likes | Dislikes | Consumes | Follows | Owns | HasPet => SURE_OF_TASTE,
        _ => SURE,
    }
}

fn is_of_health(label: Label) -> bool {
    matches!(label, Label::AllergicTo | Label::HasCondition | Label::TakesMedication)
}

/// "We moved to Drizzle" and "we moved to Bridlington" read alike, so with no more said, only a known place is a home.
fn is_a_bare_move(table: &Table, shown: &Shown<'_>, mark: &Mark) -> bool {
    let (text, bytes) = (shown.text_of(&mark.object), &mark.object.bytes);
    let lead = text[..bytes.start].rsplit(['.', '!', '?', '\n']).next().unwrap_or_default().trim().to_lowercase();
    mark.label == Label::LivesIn
        && lead.starts_with("we")
        && lead.ends_with("moved to")
        && text[bytes.end..].chars().next().is_none_or(|next| ".!\n".contains(next))
        && !table.lists("region", &text[bytes.clone()].to_lowercase())
}

fn outdoes(one: &Mark, other: &Mark) -> bool {
    let (first, second) = (&one.object.bytes, &other.object.bytes);
    let shared = first.end.min(second.end).saturating_sub(first.start.max(second.start));
    // One thing can be both followed and liked, or liked now that it is no longer disliked.
    let is_taste = |mark: &Mark| matches!(mark.label, Label::Likes | Label::Dislikes);
    let can_both_hold = is_taste(other)
        && (one.label == Label::Follows || is_taste(one) && one.has(Flag::Ends) != other.has(Flag::Ends));
    one.probability > other.probability
        && !can_both_hold
        && one.object.overlaps(&other.object)
        && 2 * shared > first.len().max(second.len())
}

/// Whether the label's object makes sense alone.
fn is_clause(label: Label) -> bool {
    matches!(label, Label::Note | Label::Event | Label::Problem | Label::Decision | Label::Rule | Label::Claim)
}

/// Everyone has a mother, so "my mum" is no news unless it names her.
fn goes_without_saying(claim: &Claim) -> bool {
    let relation = claim.object.to_lowercase();
    let is_forebear = ["mum", "mom", "mam", "mother", "dad", "father", "parent", "gran", "nan"]
        .iter()
        .any(|it| relation.starts_with(it));
    claim.predicate == "has_family" && is_forebear && !relation.contains([' ', '-'])
}
