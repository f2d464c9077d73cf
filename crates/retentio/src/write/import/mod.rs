//! Storing what an import has read. What is public here is for `retentio-import`, and is not a stable API.

#![allow(missing_docs)]

mod restore;
mod rows;

use retentio_core::{NewEpisode, Result, Trust, id, name};
use retentio_store::{Commit, Priority};
pub use rows::{Cell, Row};

use super::remember::{self, Draft, Erased, Rules, append};
use super::{facts, record};
use crate::state::{Mark, View};
use crate::{NewFact, OnConflict, Receipt, Remember, WriteFacts};

/// How an import writes.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub dry_run: bool,
    pub restore_erased: bool,
}

/// An import's way into one entity.
pub struct Importer<'a> {
    pub(crate) view: View<'a>,
}

impl Importer<'_> {
    /// Stores episodes in one commit, and tells what became of each.
    pub fn store_episodes(&self, episodes: Vec<NewEpisode>, on_conflict: OnConflict, run: Run) -> Result<Vec<Receipt>> {
        let drafts = episodes.into_iter().map(|episode| Draft::by(self.view, episode)).collect::<Result<_>>()?;
        let rules = run.rules(on_conflict);
        if !run.dry_run {
            return Ok(remember::store(
                self.view,
                drafts,
                &Remember::default().on_conflict(on_conflict),
                rules.erased,
            )?
            .episodes);
        }
        let appended = run.commit(self.view, |commit| append(self.view, commit, drafts, &rules))?;
        Ok(appended.into_iter().map(|appended| appended.receipt).collect())
    }

    /// Whether an episode is stored under this external id, or was until it was erased.
    pub fn has_used(&self, id: &str) -> Result<bool> {
        let (engine, scope) = (self.view.engine, self.view.scope);
        let mut db = engine.store.read()?;
        if !db.episodes_by_external_id(scope, &[id])?.is_empty() {
            return Ok(true);
        }
        let inherited = db.head(scope)?.map(|head| head.profile.erasure_keys).unwrap_or_default();
        let marks = [Mark::Id(None, id), Mark::UsedId(None, id)];
        Ok(!engine.tombstones(scope).among(&mut db, scope, &inherited, &marks)?.is_empty())
    }

    /// Stores facts in one commit, each under an id that follows from what it says, and tells what became of each.
    pub fn store_facts(&self, source: &str, facts: Vec<NewFact>, run: Run) -> Result<Vec<Result<Receipt>>> {
        let (engine, scope) = (self.view.engine, self.view.scope);
        let (trust, mut drafts) = (Trust::Import, Vec::new());
        let draft = |fact| {
            let claim = facts::claim(engine, scope, fact, trust)?;
            let id = id::derived("fact", &[source, &claim.subject, &claim.predicate, &name::key(&claim.object)]);
            let (trust, source, external_id) = (Some(trust), Some(source.to_owned()), Some(id));
            facts::draft(self.view, &WriteFacts { trust, source, external_id, ..WriteFacts::default() }, &[claim])
        };
        let checked: Vec<Result<usize>> = facts
            .into_iter()
            .map(|fact| {
                drafts.push(draft(fact)?);
                Ok(drafts.len() - 1)
            })
            .collect();
        let rules = run.rules(OnConflict::Keep);
        let appended = run.commit(self.view, |commit| {
            let appended = append(self.view, commit, drafts, &rules)?;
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
    fn rules(self, on_conflict: OnConflict) -> Rules {
        let erased = if self.restore_erased { Erased::Restore } else { Erased::LeaveOutByIdAlone };
        Rules { on_conflict, erased, priority: Priority::Bulk }
    }

    /// A dry run does all the work of a commit and then rolls it back, so it counts as the real one would.
    fn commit<T>(self, view: View<'_>, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        let store = &view.engine.store;
        if self.dry_run {
            return store.rehearse(view.scope, work);
        }
        store.commit(view.scope, work).inspect(|_| view.engine.activity.wake())
    }
}
