//! Storing what an import has read. What is public here is for `retentio-import`, and is not a stable API.

#![allow(missing_docs)]

mod restore;
mod rows;

use retentio_core::{Code, Error, Result, Scope, Trust, id, name};
use retentio_store::{Commit, Priority};
pub use rows::{Cell, Row};

use super::remember::{Draft, Rules, append};
use super::{facts, record};
use crate::state::Engine;
use crate::{NewFact, OnConflict, Receipt, Remember, WriteFacts};

/// How an import writes.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub dry_run: bool,
    pub restore_erased: bool,
}

/// An import's way into one entity.
pub struct Importer<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) scope: &'a Scope,
}

impl Importer<'_> {
    /// What `remember` would do with these episodes.
    pub fn rehearse(&self, request: Remember) -> Result<Vec<Receipt>> {
        let (engine, scope) = (self.engine, self.scope);
        let drafts = request.episodes.into_iter().map(|episode| Draft::new(engine, episode)).collect::<Result<_>>()?;
        let run = Run { dry_run: true, restore_erased: request.restore_erased };
        let rules = run.rules(engine, scope, request.on_conflict)?;
        let appended = run.commit(engine, scope, |commit| append(engine, commit, drafts, &rules))?;
        Ok(appended.into_iter().map(|appended| appended.receipt).collect())
    }

    /// Stores facts in one commit, each under an id that follows from what it says, and tells what became of each.
    pub fn store_facts(&self, source: &str, facts: Vec<NewFact>, run: Run) -> Result<Vec<Result<Receipt>>> {
        let (engine, scope) = (self.engine, self.scope);
        let (trust, mut drafts) = (Trust::Import, Vec::new());
        let draft = |fact| {
            let claim = facts::claim(engine, scope, fact, trust)?;
            let id = id::derived("fact", &[source, &claim.subject, &claim.predicate, &name::key(&claim.object)]);
            let (trust, source, external_id) = (Some(trust), Some(source.to_owned()), Some(id));
            facts::draft(engine, &WriteFacts { trust, source, external_id, ..WriteFacts::default() }, &[claim])
        };
        let checked: Vec<Result<usize>> = facts
            .into_iter()
            .map(|fact| {
                drafts.push(draft(fact)?);
                Ok(drafts.len() - 1)
            })
            .collect();
        let rules = run.rules(engine, scope, OnConflict::Keep)?;
        let appended = run.commit(engine, scope, |commit| {
            let appended = append(engine, commit, drafts, &rules)?;
            let new: Vec<_> = appended.iter().filter_map(|appended| appended.episode.as_ref()).collect();
            record::replace(engine, commit, &new, Vec::new(), rules.priority)?;
            Ok(appended)
        })?;
        // Another spelling of a stored fact is no conflict.
        let receipt = |at: usize| Receipt { conflict: false, ..appended[at].receipt.clone() };
        Ok(checked.into_iter().map(|at| at.map(receipt)).collect())
    }
}

impl Run {
    fn rules(self, engine: &Engine, scope: &Scope, on_conflict: OnConflict) -> Result<Rules> {
        let tombstones = (!self.restore_erased).then(|| engine.tombstones(scope)).transpose()?;
        Ok(Rules { on_conflict, tombstones, priority: Priority::Bulk })
    }

    /// A dry run does all the work of a commit and then rolls it back, so it counts as the real one would.
    fn commit<T>(self, engine: &Engine, scope: &Scope, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        let mut outcome = None;
        let ended = engine.store.commit(scope, |commit| match work(commit)? {
            value if self.dry_run => {
                outcome = Some(value);
                Err(Error::new(Code::Internal, "a dry run is rolled back"))
            }
            value => Ok(value),
        });
        engine.activity.wake();
        outcome.map_or(ended, Ok)
    }
}
