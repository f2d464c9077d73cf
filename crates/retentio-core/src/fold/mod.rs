//! Facts as a pure function of assertions.
//!
//! The assertions about one subject and one family of predicates are walked in the order of the events that they
//! report, with a fixed tie-break, opening and closing intervals. So a retry changes nothing, old history can arrive
//! last, and erasing an assertion leaves exactly what the others say. Nothing here reads a clock: [`read`] gives the
//! stored intervals their status and decay when they are asked for.
//!
//! It compares spellings. What is said in other words reaches it as a [link](crate::link).

mod dates;
mod event;
mod interval;
mod recurrence;
mod replace;
#[cfg(test)]
mod tests;
mod value;
mod void;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::predicate::{NOTE, Registry, TO_DO};
use crate::{Assertion, Claim, Effect, Fact, Status, Time, id, name};

pub use dates::{due_in, is_past};
pub use interval::Supported;
pub use replace::{Replacement, replacement};
pub use value::{Identity, overturns, same_value, topic_key};

/// Names the assertions that fold together.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupKey {
    /// The subject's [`name::key`].
    pub subject: String,
    /// The predicate's family, so that opposites meet. For a note, a slash and a hash of its words follow.
    pub predicate: String,
}

impl GroupKey {
    /// Names all the groups of one subject and predicate.
    pub fn of_family(subject: &str, predicate: &str, registry: &Registry) -> Self {
        Self { subject: name::key(subject), predicate: registry.family(predicate).to_owned() }
    }

    /// Notes gather without end and do not conflict, so each folds alone, and a new one does not fold the others again.
    pub fn of(claim: &Claim, registry: &Registry) -> Self {
        let mut key = Self::of_family(&claim.subject, &claim.predicate, registry);
        if key.predicate == NOTE && !registry.get(NOTE).single {
            key.predicate = format!("{NOTE}/{}", id::hex(&id::digest(&[name::key(&claim.object).as_bytes()])[..8]));
        }
        key
    }

    pub fn of_fact(fact: &Fact, registry: &Registry) -> Self {
        Self::of(&fact.to_claim(Effect::States), registry)
    }
}

/// The fold of one group, as each agent may see it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Folded {
    shared: Vec<Fact>,
    /// For each agent with private assertions in the group, the fold of those and the shared ones.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    private: BTreeMap<String, Vec<Fact>>,
    /// For each fact whose assertions all expire, by its id, when the last does. The shared view is under "".
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    expiries: BTreeMap<String, BTreeMap<String, Time>>,
}

impl Folded {
    /// Folds the assertions of one group, given in any order.
    pub fn new(assertions: &[Assertion], registry: &Registry) -> Self {
        let mut expiries: BTreeMap<String, BTreeMap<String, Time>> = BTreeMap::new();
        let mut view = |agent: Option<&str>| {
            let folded = fold(assertions, registry, agent, None);
            for (id, time) in folded.iter().filter_map(|found| Some((&found.fact.id, found.expires_at()?))) {
                expiries.entry(agent.unwrap_or_default().to_owned()).or_default().insert(id.clone(), time);
            }
            folded.into_iter().map(|found| found.fact).collect()
        };
        let standing = assertions.iter().filter(|assertion| assertion.is_known_at(None));
        let agents: BTreeSet<&str> = standing.filter_map(|assertion| assertion.private_to.as_deref()).collect();
        let shared = view(None);
        let private = agents.into_iter().map(|agent| (agent.to_owned(), view(Some(agent)))).collect();
        Self { shared, private, expiries }
    }

    /// The facts that `agent` may see and that have not expired, swept yet or not, each with when it or a part of it will.
    pub fn unexpired(&self, agent: Option<&str>, now: Time) -> impl Iterator<Item = (Fact, Option<Time>)> + use<'_> {
        let expiries = self.expiries.get(agent.filter(|agent| self.private.contains_key(*agent)).unwrap_or_default());
        let lasts = move |expiry: Option<Time>| expiry.is_none_or(|expiry| now < expiry);
        self.facts(agent).iter().filter_map(move |fact| {
            let mut expiry = expiries.and_then(|all| all.get(&fact.id).copied());
            let mut fact = lasts(expiry).then(|| fact.clone())?;
            if let Some(recurrence) = &mut fact.recurrence {
                recurrence.tried.retain(|attempt| lasts(attempt.expires_at));
                expiry = recurrence.tried.iter().filter_map(|attempt| attempt.expires_at).chain(expiry).min();
            }
            Some((fact, expiry))
        })
    }

    /// Every interval that `agent` may see, oldest first. Their statuses mean nothing until they are [`read`].
    pub fn facts(&self, agent: Option<&str>) -> &[Fact] {
        agent.and_then(|agent| self.private.get(agent)).unwrap_or(&self.shared)
    }

    /// The facts of every view. One that several agents see comes once for each.
    pub fn in_any_view(&self) -> impl Iterator<Item = &Fact> {
        self.shared.iter().chain(self.private.values().flatten())
    }

    /// The agents that have a view of their own.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.private.keys().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.in_any_view().next().is_none()
    }
}

/// The facts of one group, each with its assertions, as `agent` may see them and as the store knew them at `known_at`.
pub fn fold<'a>(
    assertions: &'a [Assertion],
    registry: &Registry,
    agent: Option<&str>,
    known_at: Option<Time>,
) -> Vec<Supported<'a>> {
    let counted = assertions.iter().filter(|assertion| {
        assertion.is_known_at(known_at)
            && assertion.withheld.is_empty()
            && assertion.claim.confidence >= crate::fact::LEAST_CONFIDENCE
            && assertion.private_to.as_deref().is_none_or(|owner| Some(owner) == agent)
    });
    let events = event::events(counted.collect(), registry);
    interval::into_facts(&void::intervals(events, registry))
}

/// The moment at which facts are read.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub time: Time,
    /// The confidence of a fact that has one source, and is not pinned, halves in this many days.
    pub half_life_days: Option<f64>,
}

impl Moment {
    /// A fact's confidence, after decay.
    pub fn confidence(self, fact: &Fact) -> f64 {
        let fades = fact.source_count == 1 && !fact.is_pinned();
        let age = self.time.days_since(fact.last_said).max(0.0);
        fact.confidence * self.half_life_days.filter(|_| fades).map_or(1.0, |half_life| (-age / half_life).exp2())
    }
}

/// A fact of `group` with the status and the confidence that it has at `moment`.
pub fn read(fact: &Fact, group: &[Fact], moment: Moment) -> Fact {
    let (status, mut fact) =
        (status(fact, group, moment.time), Fact { confidence: moment.confidence(fact), ..fact.clone() });
    fact.status = status;
    fact.outcome.take_if(|_| matches!(status, Status::Current | Status::Scheduled));
    fact.overdue =
        fact.predicate == TO_DO && status == Status::Current && fact.due.is_some_and(|due| is_past(due, moment.time));
    if let Some(recurrence) = fact.recurrence.as_mut().filter(|_| status != Status::Scheduled) {
        recurrence.reported_at.retain(|&time| time <= moment.time);
        recurrence.tried.retain(|attempt| attempt.time <= moment.time);
        recurrence.count = recurrence.reported_at.len();
    }
    fact
}

/// From when a fact is superseded or withdrawn: always, if it never held or was withdrawn, and at the end of time if it has no end.
pub fn ended_from(fact: &Fact) -> Time {
    match fact.valid_until {
        Some(end) if end == fact.valid_from || fact.status == Status::Invalidated => Time::from_micros(i64::MIN),
        end => end.unwrap_or(Time::from_micros(i64::MAX)),
    }
}

/// Where a fact of `group` stands at `time`.
pub fn status(fact: &Fact, group: &[Fact], time: Time) -> Status {
    if fact.valid_until.is_some() && ended_from(fact) <= time {
        return if fact.status == Status::Invalidated { Status::Invalidated } else { Status::Superseded };
    }
    if time < fact.valid_from {
        return Status::Scheduled;
    }
    let still_holds = |id: &String| group.iter().any(|other| other.id == *id && other.holds_at(time));
    if fact.disputed_by.iter().any(still_holds) { Status::Disputed } else { Status::Current }
}
