//! Carrying a plan out. A small erasure is one commit. A large one is many, so that other writers need not wait for it:
//! it first cuts the episodes that stay, then notes in the store which are to go, so that it is finished after a crash.

use retentio_core::{Result, Scope, Tenant, Time, id, json};
use retentio_store::{Commit, Intent, Listing, Profile, Sight};
use serde::{Deserialize, Serialize};

use super::audit;
use crate::Erased;
use crate::state::{Engine, Mark};
use crate::write::editing::{Edit, Editor, Judge, SLICE};

/// How the names start under which the store's `meta` keeps large erasures until they are done.
const UNFINISHED: &str = "erasing:";

/// All that is needed to finish an erasure. It holds none of the erased text.
#[derive(Serialize, Deserialize)]
pub(super) struct Remainder {
    pub tenant: String,
    pub entity: String,
    pub target: String,
    /// The `seq` of each episode that goes whole.
    pub seqs: Vec<i64>,
    pub counts: Erased,
    /// The agent whose private episodes are all that it touches.
    pub only_of: Option<String>,
    pub began: Time,
}

impl Remainder {
    /// Returns the id of the audit record, unless the entity has gone meanwhile.
    pub fn carry_out(
        &self,
        engine: &Engine,
        scope: &Scope,
        mut editor: Editor<'_>,
        edited: &[i64],
        judge: Judge<'_>,
    ) -> Result<Option<String>> {
        editor.frees_ids = self.is_of_entity();
        editor.drop_digests()?;
        if edited.len() + self.seqs.len() <= SLICE {
            return engine.store.amend(scope, Intent::Durable, |commit| {
                editor.edit(commit, &[edited, &self.seqs].concat(), judge)?;
                self.finish(engine, commit, &mut editor)
            });
        }
        // This fails if Redis is out of reach, and then nothing should have gone.
        engine.store.amend_in_part(scope, |commit| commit.erase_paused(self.only_of.as_deref()))?;
        for seqs in edited.chunks(SLICE) {
            engine.store.amend_in_part(scope, |commit| {
                editor.edit(commit, seqs, judge)?;
                editor.refold(commit, true)
            })?;
        }
        let name = id::random(UNFINISHED);
        engine.store.write(|db| db.set_meta(&name, &serde_json::json!(self).to_string()))?;
        self.erase_in_slices(engine, scope, editor, judge, &name)
    }

    fn erase_in_slices(
        &self,
        engine: &Engine,
        scope: &Scope,
        mut editor: Editor<'_>,
        judge: Judge<'_>,
        name: &str,
    ) -> Result<Option<String>> {
        let mut amend = |work: &mut dyn FnMut(&mut Editor<'_>, &mut Commit<'_>) -> Result<bool>| {
            engine.store.amend_in_part(scope, |commit| work(&mut editor, commit))
        };
        for seqs in self.seqs.chunks(SLICE) {
            amend(&mut |editor, commit| editor.edit(commit, seqs, judge).map(|()| true))?;
        }
        while amend(&mut |editor, commit| editor.refold(commit, false).map(|()| editor.stale.is_empty()))?
            == Some(false)
        {}
        let audit_id = engine.store.amend(scope, Intent::Durable, |commit| {
            // Another process may have taken it for unfinished, and got here first.
            let is_unfinished = commit.db.meta(name)?.is_some();
            editor.edit(commit, &[], judge)?;
            commit.db.delete_meta(name)?;
            if is_unfinished {
                self.finish(engine, commit, &mut editor).map(Some)
            } else {
                editor.refold(commit, true).map(|()| None)
            }
        })?;
        if audit_id.is_none() {
            engine.store.write(|db| db.delete_meta(name))?;
        }
        Ok(audit_id.flatten())
    }

    fn finish(&self, engine: &Engine, commit: &mut Commit<'_>, editor: &mut Editor<'_>) -> Result<String> {
        editor.refold(commit, true)?;
        commit.erase_paused(self.only_of.as_deref())?;
        commit.removes_text()?;
        let tombstones = engine.tombstones(commit.scope);
        if self.is_of_entity() {
            commit.mark_erased(&[tombstones.of(Mark::Entity)])?;
            commit.count_unsupported(-commit.head().profile.unsupported_turns)?;
            // Another agent's private episodes stay, and so does what was written since the erasure began.
            let any = Listing { sight: Sight::Everything, with_hidden: true, limit: 1, ..Listing::default() };
            if commit.db.episodes(commit.scope, &any)?.is_empty() {
                commit.erase_entity()?;
            } else {
                commit.set_profile(Profile {
                    erasure_keys: commit.head().profile.erasure_keys.clone(),
                    ..Profile::default()
                });
            }
        }
        audit::write(commit, &tombstones, &self.target, &self.counts)
    }

    fn is_of_entity(&self) -> bool {
        self.target == "entity"
    }
}

/// Finishes the large erasures that began at least so long ago, and that a crash may have cut short.
pub(crate) fn finish_interrupted(engine: &Engine, seconds_ago: i64) -> Result<()> {
    let unfinished = engine.store.read()?.metas(UNFINISHED)?;
    for (name, body) in unfinished {
        let remainder: Remainder = json::parse(body.as_bytes())?;
        if remainder.began.plus_seconds(seconds_ago) > engine.now() {
            continue;
        }
        let scope = Tenant::new(&remainder.tenant)?.entity(&remainder.entity)?;
        let mut editor = Editor::new(engine, &scope)?;
        editor.frees_ids = remainder.is_of_entity();
        editor.stale.extend(engine.store.read()?.facts_since(&scope, 0)?.into_iter().map(|(group, _)| group));
        // An entity that was erased and written to again numbers its episodes afresh.
        let is_doomed = |episode: &retentio_core::Episode| {
            remainder.seqs.binary_search(&episode.seq).is_ok() && episode.recorded_at <= remainder.began
        };
        let judge =
            |record: crate::read::records::Record| Ok(is_doomed(&record.episode).then(|| Edit::erasing(record)));
        remainder.erase_in_slices(engine, &scope, editor, &judge, &name)?;
    }
    Ok(())
}
