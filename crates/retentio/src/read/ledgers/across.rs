//! Facts across a tenant. The index gives places in order, and only the groups on the page are read.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use retentio_core::fold::{self, GroupKey};
use retentio_core::predicate::PROBLEM;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Error, Fact, Result, Status, Time, limits};
use retentio_store::{JobKind, Located, Spot};

use super::open::place;
use crate::api::cursor;
use crate::state::Caller;
use crate::state::fact_terms::{self, COMING, NOT_INDEXED, OWED};
use crate::{DatedFacts, FindFacts, ListOpen};

/// A page is cut short once the index has been read so many times for it.
const MOST_ROUNDS: usize = 10;

/// The union of some terms' lists, each from a time in microseconds.
struct Scan<'a> {
    terms: Vec<(String, i64)>,
    until: Option<Time>,
    now: Option<Time>,
    limit: Option<usize>,
    cursor: Option<&'a str>,
}

pub(crate) fn open(caller: Caller<'_>, request: ListOpen) -> Result<DatedFacts> {
    let now = request.now.unwrap_or_else(|| caller.engine.now());
    let terms = vec![(OWED.to_owned(), i64::MIN), (COMING.to_owned(), now.plus_seconds(-DAY_SECONDS).micros())];
    let ListOpen { until, limit, .. } = request;
    let scan = Scan { terms, until, now: request.now, limit, cursor: request.cursor.as_deref() };
    scan.run(caller.as_agent(request.agent.as_deref())?, &|fact, time, now| place(fact, fact.status, now) == Some(time))
}

pub(crate) fn find(caller: Caller<'_>, request: FindFacts) -> Result<DatedFacts> {
    let FindFacts { predicate, value, problem, since, until, limit, .. } = &request;
    let predicate = predicate.as_deref().map(|predicate| caller.engine.registry.canonical(predicate));
    let field = if problem.is_some() { "problem" } else { "value" };
    let text = problem.as_ref().or(value.as_ref());
    limits::at_most(field, text.map_or(0, String::len), limits::QUERY_BYTES, "bytes")?;
    let words = text.map(|text| fact_terms::words_in(text)).unwrap_or_default();
    let longest = words.iter().max_by_key(|word| word.len());
    let terms = match (&predicate, longest) {
        _ if problem.is_some() && (value.is_some() || predicate.is_some()) => {
            return Err(Error::invalid("problem", "it does not go with `predicate` or `value`; give it alone"));
        }
        (_, None) if text.is_some() => return Err(Error::invalid(field, "it has no word to look for; give one")),
        (Some(predicate), _) if NOT_INDEXED.contains(&predicate.as_str()) => {
            return Err(Error::invalid(
                "predicate",
                format!("`{predicate}` is not indexed across entities; use `search`"),
            ));
        }
        _ if problem.is_some() => words.iter().map(|word| fact_terms::of_word(word, true)).collect(),
        (_, Some(word)) => [false, true].map(|of_a_problem| fact_terms::of_word(word, of_a_problem)).to_vec(),
        (Some(predicate), None) => vec![fact_terms::of_predicate(predicate)],
        (None, None) => return Err(Error::invalid("predicate", "give `predicate`, `value` or `problem`")),
    };
    let is_wanted = |fact: &Fact, time: i64, _: Time| {
        let own = fact_terms::words_of(fact);
        let shared = words.iter().filter(|word| own.contains(word)).count();
        let holds = matches!(fact.status, Status::Current | Status::Scheduled);
        let is_it = match problem {
            Some(_) => fact.predicate == PROBLEM && fact.status != Status::Invalidated && 2 * shared >= words.len(),
            None => holds && shared == words.len() && predicate.as_ref().is_none_or(|it| *it == fact.predicate),
        };
        is_it && !fact.negated && fact.due.unwrap_or(fact.valid_from).micros() == time
    };
    let terms = terms.into_iter().map(|term| (term, since.map_or(i64::MIN, Time::micros))).collect();
    let scan = Scan { terms, until: *until, now: None, limit: *limit, cursor: request.cursor.as_deref() };
    scan.run(caller.as_agent(request.agent.as_deref())?, &is_wanted)
}

impl Scan<'_> {
    /// `is_wanted` is given a fact, its time in the index, and the present.
    fn run(&self, caller: Caller<'_>, is_wanted: &dyn Fn(&Fact, i64, Time) -> bool) -> Result<DatedFacts> {
        let (engine, tenant, size) = (caller.engine, caller.tenant_in_sight(), cursor::page_size(self.limit)?);
        let mut after: Option<Spot> = cursor::position(self.cursor)?;
        let (mut db, until) = (engine.store.read()?, self.until.map_or(i64::MAX, Time::micros));
        // The episodes of one write are dated a microsecond apart, from the time of its commit.
        let clock = Time::from_micros(db.now()?.micros() + limits::BATCH as i64);
        let moment = engine.moment(self.now.or(Some(clock)));
        let mut degraded = Vec::new();
        // Which agent's they are is not known, so an agent is not told.
        if caller.agent().is_none()
            && (db.has_queued(tenant, JobKind::Consolidate)? || db.has_queued(tenant, JobKind::Link)?)
        {
            degraded.push("some writes are still being read for facts".to_owned());
        }

        let (mut found, mut groups) = (Vec::<(Spot, Fact)>::new(), HashMap::<(String, GroupKey), Vec<Fact>>::new());
        for _ in 0..MOST_ROUNDS {
            let mut next = BTreeSet::new();
            for (term, since) in &self.terms {
                let start = after.clone().max(Some((*since, String::new(), String::new()))).unwrap_or_default();
                next.extend(db.facts_with_term((tenant, caller.agent()), term, &start, until, size + 1)?);
            }
            let is_the_end = next.len() <= size;
            for Located { spot, group } in next.into_iter().take(size + 1) {
                let facts = match groups.entry((spot.1.clone(), group)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let folded = db.facts_in(&tenant.entity(&spot.1)?, &new.key().1)?.unwrap_or_default();
                        new.insert(folded.unexpired(caller.agent(), clock).map(|(fact, _)| fact).collect())
                    }
                };
                let fact = facts.iter().find(|fact| fact.id == spot.2).map(|fact| fold::read(fact, facts, moment));
                let fact = fact.filter(|fact| is_wanted(fact, spot.0, moment.time));
                found.extend(fact.map(|fact| (spot.clone(), Fact::in_entity(fact, &spot.1))));
                after = Some(spot);
            }
            if is_the_end || found.len() > size {
                after = None;
                break;
            }
        }
        let next_cursor = cursor::cut(&mut found, size, |(spot, _)| spot.clone()).or_else(|| cursor::at(&after?));
        Ok(DatedFacts { facts: found.into_iter().map(|(_, fact)| fact).collect(), next_cursor, degraded })
    }
}
