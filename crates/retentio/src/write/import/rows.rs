//! Rows of a system of record. A row is compared with what that system last said, and only the difference is stored:
//! a new value is stated, and one that has gone is ended. So the same table twice adds nothing, and A, then B, then A
//! again is three intervals. Each changed column is an episode of its own, and can be erased alone.
//!
//! A row that is dated before what is stored is passed over, and does not become history.

use std::collections::BTreeMap;

use retentio_core::fold::GroupKey;
use retentio_core::{Assertion, Claim, Effect, Result, Scope, Time, Trust, id, name};
use retentio_store::Commit;

use super::{Importer, Run};
use crate::state::Engine;
use crate::write::remember::append;
use crate::write::{facts, record};
use crate::{NewFact, OnConflict, Receipt, WriteFacts};

#[derive(Debug, Clone, Default)]
pub struct Row {
    /// The system that it comes from.
    pub source: String,
    pub time: Option<Time>,
    /// All the values of their predicates, so any others have ended.
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone)]
pub struct Cell {
    pub predicate: String,
    pub value: Option<String>,
}

/// A row's claims, by predicate.
type Columns = BTreeMap<String, Vec<Claim>>;

impl Importer<'_> {
    /// Stores what has changed. The receipt is that of the row as a whole, and None means that it is out of date.
    pub fn store_row(&self, row: &Row, run: Run) -> Result<Option<Receipt>> {
        let (engine, scope) = (self.view.engine, self.view.scope);
        let columns = columns(engine, scope, row)?;
        let rules = run.rules(OnConflict::Keep);
        run.commit(self.view, |commit| {
            let mut drafts = Vec::new();
            for (predicate, claims) in columns {
                let said = said_before(engine, commit, row, &predicate)?;
                if row.time.zip(said.last()).is_some_and(|(time, last)| time < last.said_at) {
                    return Ok(None);
                }
                let values: Vec<String> = claims.iter().map(|claim| name::key(&claim.object)).collect();
                let changes = changes(engine, claims, &said);
                if changes.is_empty() {
                    continue;
                }
                // An undated change must not come before a row that was dated ahead of the clock.
                let time = row.time.or(said.last().map(|last| last.said_at).filter(|&last| last > commit.now));
                let external_id = Some(next_id(commit, row, &predicate, &values)?);
                let (trust, source) = (Some(Trust::Import), Some(row.source.clone()));
                let request = WriteFacts { trust, source, external_id, time, ..WriteFacts::default() };
                drafts.push(facts::draft(self.view, &request, &changes)?);
            }
            let appended = append(self.view, commit, drafts, &rules)?;
            let new: Vec<_> = appended.iter().filter_map(|appended| appended.episode.as_ref()).collect();
            record::replace(engine, commit, &new, Vec::new(), rules.priority)?;
            Ok(Some(Receipt {
                duplicate: new.is_empty(),
                erased: new.is_empty() && appended.iter().any(|appended| appended.receipt.erased),
                quarantined: new.iter().any(|episode| episode.quarantined),
                ..Receipt::default()
            }))
        })
    }
}

fn columns(engine: &Engine, scope: &Scope, row: &Row) -> Result<Columns> {
    let mut columns = Columns::new();
    for Cell { predicate, value } in &row.cells {
        let claims = columns.entry(engine.registry.canonical(predicate)).or_default();
        if let Some(value) = value {
            let fact = NewFact::new(predicate, value);
            claims.push(facts::claim(engine, scope, fact, Trust::Import).map_err(|error| error.within(predicate))?);
        }
    }
    Ok(columns)
}

/// What the row's system has said of this predicate, oldest first.
fn said_before(engine: &Engine, commit: &mut Commit<'_>, row: &Row, predicate: &str) -> Result<Vec<Assertion>> {
    let family = GroupKey::of_family(commit.scope.entity(), predicate, &engine.registry);
    let mut said = commit.db.assertions_in_family(commit.scope, &family)?;
    said.retain(|it| {
        let is_its_own = it.trust == Trust::Import && it.source.as_ref() == Some(&row.source);
        is_its_own && it.is_known_at(None) && it.claim.predicate == predicate && it.claim.topic.is_none()
    });
    said.sort_by_key(|assertion| (assertion.said_at, assertion.place));
    Ok(said)
}

fn changes(engine: &Engine, mut claims: Vec<Claim>, said: &[Assertion]) -> Vec<Claim> {
    let is_single = said.first().is_some_and(|first| engine.registry.holds_one(&first.claim.predicate, false));
    let mut held: BTreeMap<String, &Assertion> = BTreeMap::new();
    for assertion in said {
        let value = name::key(&assertion.claim.object);
        if assertion.claim.effect != Effect::States {
            held.remove(&value);
            continue;
        }
        if is_single {
            held.retain(|_, other| other.episode == assertion.episode);
        }
        held.insert(value, assertion);
    }
    let count = claims.len();
    let mut gone = held.clone();
    for claim in &claims {
        gone.remove(&name::key(&claim.object));
    }
    if is_single && count > 0 {
        // Its new value supersedes the old one unaided.
        let is_same = gone.is_empty() && claims.iter().all(|claim| held.contains_key(&name::key(&claim.object)));
        return if is_same { Vec::new() } else { claims };
    }
    claims.retain(|claim| !held.contains_key(&name::key(&claim.object)));
    let end = |gone: &Assertion| {
        let ended = Claim { effect: Effect::Ends, ..gone.claim.clone() };
        Claim { text: engine.registry.sentence(&ended), ..ended }
    };
    gone.into_values().map(end).chain(claims).collect()
}

/// The external id of the next time that a column takes these values. It does not depend on what else is stored, so a
/// value that was erased meets its tombstone, and one that is quarantined meets itself.
fn next_id(commit: &mut Commit<'_>, row: &Row, predicate: &str, values: &[String]) -> Result<String> {
    let values = values.join("\n");
    let mut time = 0_u64;
    loop {
        time += 1;
        let id = id::derived("row", &[&row.source, predicate, &values, &time.to_string()]);
        if commit.db.episodes_by_external_id(commit.scope, &[&id])?.iter().all(|episode| episode.quarantined) {
            return Ok(id);
        }
    }
}
