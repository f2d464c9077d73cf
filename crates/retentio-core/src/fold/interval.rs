//! One stretch of time over which one value held, and the fact that it becomes.

use std::collections::{HashMap, HashSet};

use super::dates::due_of;
use super::recurrence;
use super::value::Value;
use crate::fact::Recurrence;
use crate::predicate::{PROBLEM, RULE};
use crate::{Assertion, Fact, Status, Time, Trust, id};

/// Each further source leaves this much of the doubt.
const DOUBT_KEPT: f64 = 0.7;
const SOURCES_SHOWN: usize = 10;

/// Whether it is pinned, then whether the source is the predicate's own authority, then its trust.
pub(super) type Rank = (bool, bool, Trust);

/// A fact, and the assertions behind it.
#[derive(Debug, Clone)]
pub struct Supported<'a> {
    pub fact: Fact,
    /// Those that say it, then those that end or withdraw it, then its remedies.
    pub assertions: Vec<&'a Assertion>,
}

impl Supported<'_> {
    /// When the last assertion that says it expires, if they all do.
    pub fn expires_at(&self) -> Option<Time> {
        let saying = self.assertions.iter().filter(|assertion| assertion.is_source());
        saying.map(|assertion| assertion.expires_at).reduce(|one, other| Some(one?.max(other?)))?
    }
}

#[derive(Clone)]
pub(super) struct Interval<'a> {
    pub value: Value<'a>,
    pub from: Time,
    pub until: Option<Time>,
    pub rank: Rank,
    /// The assertion whose words the fact shows.
    pub wording: &'a Assertion,
    /// Empty for a value of which only the end was heard.
    pub stated_by: Vec<&'a Assertion>,
    pub ended_by: Vec<&'a Assertion>,
    pub withdrawn_by: Option<&'a Assertion>,
    pub tried: Vec<&'a Assertion>,
    pub successor: Option<usize>,
    pub outranked_by: Vec<usize>,
}

pub(super) fn into_facts<'a>(intervals: &[Interval<'a>]) -> Vec<Supported<'a>> {
    // One end can be the first that was recorded of several intervals.
    let mut taken = HashSet::new();
    let unique = |interval: &Interval<'a>| {
        let mut id = interval.id();
        while !taken.insert(id.clone()) {
            id = id::derived("fact", &[&id, &interval.wording.id]);
        }
        id
    };
    let ids: Vec<String> = intervals.iter().map(unique).collect();
    let mut problems: HashMap<&Value<'a>, Recurrence> = HashMap::new();
    let mut facts = Vec::with_capacity(intervals.len());
    for (interval, id) in intervals.iter().zip(&ids) {
        let mut supported = interval.to_fact(id, &ids);
        if interval.value.predicate == PROBLEM && !interval.value.negated && interval.withdrawn_by.is_none() {
            let so_far = problems.entry(&interval.value).or_default();
            recurrence::add(so_far, interval);
            supported.fact.recurrence = Some(so_far.clone());
        }
        facts.push(supported);
    }
    facts
}

impl<'a> Interval<'a> {
    pub fn new(value: Value<'a>, from: Time, rank: Rank, wording: &'a Assertion) -> Self {
        let (stated_by, ended_by, tried, outranked_by) = Default::default();
        Self {
            value,
            from,
            until: None,
            rank,
            wording,
            stated_by,
            ended_by,
            withdrawn_by: None,
            tried,
            successor: None,
            outranked_by,
        }
    }

    /// Whether an assertion of this rank is too weak to end it. Among equals, a speaker ends only their own rules.
    pub fn withstands(&self, rank: Rank, assertion: &Assertion) -> bool {
        let speaker = |assertion: &Assertion| assertion.set_by.as_ref()?.speaker.clone();
        let is_anothers =
            || speaker(assertion).is_some() && self.stated_by.iter().all(|it| speaker(it) != speaker(assertion));
        if assertion.link.is_none() && assertion.claim.is_verdict() {
            // Whoever may withdraw a fact may close it.
            return self.rank.0 && !rank.0;
        }
        self.rank > rank || self.rank == rank && self.value.predicate == RULE && is_anothers()
    }

    /// It follows from the assertion that was recorded first, which nothing learned later can change.
    fn id(&self) -> String {
        let all = self.stated_by.iter().chain(&self.ended_by).filter(|assertion| assertion.has_sentence());
        let first = all.min_by_key(|assertion| (assertion.recorded_at, assertion.place, &assertion.id));
        id::derived("fact", &[&first.unwrap_or(&self.wording).id])
    }

    fn to_fact(&self, id: &str, ids: &[String]) -> Supported<'a> {
        let mut sources = if self.stated_by.is_empty() { self.ended_by.clone() } else { self.stated_by.clone() };
        sources.sort_by_key(|assertion| std::cmp::Reverse((assertion.said_at, assertion.place)));
        let mut seen = HashSet::new();
        let episodes: Vec<&String> =
            sources.iter().map(|source| &source.episode).filter(|id| seen.insert(*id)).collect();
        let claim = &self.wording.claim;
        // No lesser source puts words on a pinned fact.
        let is_heard =
            |source: &&&Assertion| self.wording.trust != Trust::Application || source.trust == Trust::Application;
        let mut reasons =
            self.withdrawn_by.iter().chain(sources.iter().filter(is_heard)).map(|assertion| &assertion.claim.reason);
        let ends = || self.ended_by.iter().chain(&self.withdrawn_by);
        // An heir in another group has the id of its first assertion.
        let heir = ends().find_map(|end| end.link.as_ref().filter(|link| link.has_heir));
        let fact = Fact {
            id: id.to_owned(),
            entity: String::new(),
            subject: claim.subject.clone(),
            predicate: claim.predicate.clone(),
            topic: claim.topic.clone(),
            object: claim.object.clone(),
            negated: self.value.negated,
            text: claim.text.clone(),
            confidence: confidence(&sources),
            status: if self.withdrawn_by.is_some() { Status::Invalidated } else { Status::Current },
            valid_from: self.from,
            valid_until: self.until,
            source_count: episodes.len(),
            sources: episodes.into_iter().take(SOURCES_SHOWN).cloned().collect(),
            trust: sources.iter().map(|source| source.trust).max().unwrap_or_default(),
            last_said: sources.first().unwrap_or(&self.wording).said_at,
            reason: reasons.find_map(Clone::clone),
            set_by: self.wording.set_by.as_ref().filter(|_| claim.predicate == RULE).map(|setter| setter.name.clone()),
            superseded_by: self
                .successor
                .map(|successor| ids[successor].clone())
                .or_else(|| Some(id::derived("fact", &[&heir?.later]))),
            disputed_by: self.outranked_by.iter().map(|&other| ids[other].clone()).collect(),
            due: due_of(self.wording).or_else(|| sources.iter().filter(is_heard).find_map(|source| due_of(source))),
            overdue: false,
            outcome: self.ended_by.iter().find_map(|end| end.claim.outcome),
            scope: sources.iter().filter(is_heard).find_map(|source| source.claim.scope),
            recurrence: None,
        };
        let assertions = self.stated_by.iter().chain(ends()).chain(&self.tried).copied().collect();
        Supported { fact, assertions }
    }
}

fn confidence(sources: &[&Assertion]) -> f64 {
    // An episode is one witness, and so is an agent, however often it speaks.
    let witnesses: HashSet<(bool, Option<&str>)> = sources
        .iter()
        .map(|source| match source.trust {
            Trust::Agent => (true, source.source.as_deref()),
            _ => (false, Some(source.episode.as_str())),
        })
        .collect();
    let strongest = sources.iter().map(|source| source.claim.confidence).fold(0.0, f64::max);
    (1..witnesses.len()).fold(strongest, |confidence, _| 1.0 - (1.0 - confidence) * DOUBT_KEPT)
}
