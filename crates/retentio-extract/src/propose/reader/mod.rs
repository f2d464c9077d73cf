//! From the reader's marks to claims, in two tiers.
//!
//! A *typed* claim can supersede facts and enter the profile, so it needs a likely mark whose subject is known and whose
//! value is of the right kind. Whatever else seems worth keeping becomes a `note` in the speaker's own words, which is
//! true whatever the reader made of it.

mod agreement;
mod note;
mod party;
mod typed;
mod words;

use std::collections::HashSet;
use std::ops::Range;

use retentio_core::marks::{Flag, Label, Mark, Marked, Shown, Span, Subject};
use retentio_core::ports::{Finding, Reading};
use retentio_core::predicate::{RULE, WORKS_ON};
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
/// The doubt in "the web part uses Fiber" is mostly over its subject, which a known project settles.
const SURE_OF_PART: f32 = 0.15;
/// From these, a wish to be forgotten or a claim to a favour keeps its sentence from being read otherwise.
const MAY_BE_A_WISH: f32 = 0.25;
const MAY_BE_A_FAVOUR: f32 = 0.1;
/// What a mark needs where the grammar sees a story, a role or someone else's text.
const CERTAIN: f32 = 0.85;
const LONGEST_QUOTE: usize = 600;
/// What follows these is not so. They are looked for so many bytes before a mark.
const DENIALS: [&str; 5] = ["not true that", "n't true that", "not the case that", "n't the case that", "untrue that"];
const LONGEST_LEAD: usize = 120;

/// One turn, with what the reader saw in it.
pub struct Scene<'a> {
    table: &'a Table,
    reading: &'a Reading<'a>,
    turn: &'a Episode,
    before: Option<&'a Episode>,
    shown: Shown<'a>,
    voices: Voices,
    projects: &'a Projects,
    /// In the order of their objects.
    marks: Vec<Mark>,
    sentences: Vec<(Range<usize>, f32)>,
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
        marks.retain(|mark| !is_a_speaker(&mark.object));
        for mark in &mut marks {
            mark.topic.take_if(|topic| is_a_speaker(topic));
        }
        Self { table, reading, turn, before, shown, voices, projects, marks, sentences }
    }

    /// The turn's claims, in the order of its sentences.
    pub fn findings(&self, Parsed { mut matches, unreal }: Parsed) -> Vec<Finding> {
        matches.sort_by_key(|matched| matched.quote.start);
        let (mut findings, mut marks, mut matches) = (Vec::new(), &self.marks[..], matches.into_iter().peekable());
        for (index, (bytes, worth)) in self.sentences.iter().enumerate() {
            let (own, later) = marks.split_at(marks.partition_point(|mark| self.sentence_of(&mark.object) <= index));
            marks = later;
            let own_matches: Vec<_> = std::iter::from_fn(|| matches.next_if(|it| it.quote.start < bytes.end)).collect();
            let may_have = |label, least| own.iter().any(|mark| mark.label == label && mark.probability >= least);
            if may_have(Label::Forget, MAY_BE_A_WISH) || self.voices.are_pasted && self.voices.at(bytes.start).is_some()
            {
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
                Sentence { bytes: bytes.clone(), worth: if is_unreal(bytes.end - 1) { 0.0 } else { *worth } };
            let own_matches = own_matches.into_iter().filter(|it| !is_favour(it.finding.claim.predicate == RULE));
            findings.extend(self.read_sentence(
                &sentence,
                &own.iter().filter(is_meant).collect::<Vec<_>>(),
                own_matches,
            ));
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
            clauses.extend(note::notes(self, sentence, &untold, &told));
        }
        // Beside "uses Buildkite", "we moved to Buildkite" says nothing more, and would stay current when that has ended.
        for clause in clauses {
            if findings.is_empty() || words::says_more(&clause.claim, &findings) {
                findings.push(clause);
            }
        }
        // "Tern, a CLI" is one project.
        let names_a_project = |claim: &Claim| claim.predicate == WORKS_ON && is_a_projects_name(&claim.object);
        let has_named_project = findings.iter().any(|finding| names_a_project(&finding.claim));
        let only_describes =
            |claim: &Claim| has_named_project && claim.predicate == WORKS_ON && !names_a_project(claim);
        findings.retain(|Finding { claim, .. }| !goes_without_saying(claim) && !only_describes(claim));
        findings
    }

    fn proposal<'m>(&self, mark: &'m Mark, marks: &[&Mark]) -> Proposal<'m> {
        let findings = typed::findings(self, mark);
        let least = if self.project_of_part(mark).is_some() { SURE_OF_PART } else { least_probability(mark) };
        let standing = match () {
            () if marks.iter().any(|other| outdoes(other, mark)) => Standing::Outdone,
            () if mark.probability >= least && !findings.is_empty() => Standing::Sure,
            () => Standing::Doubtful,
        };
        Proposal { mark, findings, standing }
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
        let place = self.sentences.partition_point(|(sentence, _)| sentence.end <= span.bytes.start);
        if span.in_before { 0 } else { place.min(self.sentences.len() - 1) }
    }

    /// The bytes of the sentences that a span of this turn touches.
    fn around(&self, span: &Span) -> Range<usize> {
        let first = &self.sentences[self.sentence_of(span)].0;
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
        Finding { claim, episode: self.turn.id.clone(), read, replaces: None }
    }
}

struct Sentence {
    bytes: Range<usize>,
    /// The chance that it says anything worth noting.
    worth: f32,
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
        Likes | Dislikes | Consumes | Follows | Owns | HasPet => SURE_OF_TASTE,
        _ => SURE,
    }
}

fn is_of_health(label: Label) -> bool {
    matches!(label, Label::AllergicTo | Label::HasCondition | Label::TakesMedication)
}

fn outdoes(one: &Mark, other: &Mark) -> bool {
    let (first, second) = (&one.object.bytes, &other.object.bytes);
    let shared = first.end.min(second.end).saturating_sub(first.start.max(second.start));
    one.probability > other.probability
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
