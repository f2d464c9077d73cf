//! Taking things out of stored episodes, for erasure and for expiry.
//!
//! What to change is found by a scan that holds no lock. Each episode is then judged again under the lock, with whatever
//! was written meanwhile, a slice in each commit so that other writers never wait long.

mod edit;

use std::collections::{BTreeSet, HashSet};

pub(crate) use edit::Edit;
use retentio_core::fold::{self, GroupKey};
use retentio_core::{Assertion, Episode, Result, Scope, Time};
use retentio_store::{Commit, JobKind, Priority};

use super::record;
use crate::read::records::Record;
use crate::state::{Engine, Mark};

/// The episodes of one commit.
pub(crate) const SLICE: usize = 64;
/// About as many assertions as are folded again in one.
const FOLDED_AT_ONCE: usize = 2_000;

/// What is to become of an episode; None if nothing.
pub(crate) type Judge<'a> = &'a dyn Fn(Record) -> Result<Option<Edit>>;

pub(crate) struct Editor<'a> {
    engine: &'a Engine,
    scope: &'a Scope,
    /// The entity's last commit that has been looked at, and when the scan began.
    version: i64,
    began: Time,
    /// The groups whose folds are behind.
    pub stale: BTreeSet<GroupKey>,
    /// Ids stay free for other words, as they do when a whole entity is erased.
    pub frees_ids: bool,
}

impl<'a> Editor<'a> {
    /// Call it before the scan.
    pub fn new(engine: &'a Engine, scope: &'a Scope) -> Result<Self> {
        let mut db = engine.store.read()?;
        let (began, version) = (db.now()?, db.head(scope)?.map_or(0, |head| head.version));
        Ok(Self { engine, scope, version, began, stale: BTreeSet::new(), frees_ids: false })
    }

    /// Digests hold text, and all go with any of it. They are large, so each gets a commit of its own.
    pub fn drop_digests(&self) -> Result<()> {
        while self.engine.store.amend_in_part(self.scope, |commit| commit.drop_last_digest())? == Some(true) {}
        Ok(())
    }

    /// Edits these episodes, and any others that have changed since the scan began and need it too.
    pub fn edit(&mut self, commit: &mut Commit<'_>, seqs: &[i64], judge: Judge<'_>) -> Result<()> {
        let mut episodes = commit.db.episodes_by_seq(self.scope, seqs)?;
        episodes.extend(self.changed_meanwhile(commit)?);
        episodes.sort_by_key(|episode| episode.seq);
        episodes.dedup_by_key(|episode| episode.seq);
        let records = Record::read_all(&mut commit.db, self.scope, episodes)?;
        let edits = records.into_iter().filter_map(|record| judge(record).transpose()).collect::<Result<Vec<_>>>()?;
        self.version = commit.head().version + i64::from(!edits.is_empty());
        self.apply(commit, &edits)
    }

    /// Folds some of the stale groups again, or all of them.
    pub fn refold(&mut self, commit: &mut Commit<'_>, all: bool) -> Result<()> {
        let mut folded = 0;
        while let Some(group) = (all || folded < FOLDED_AT_ONCE).then(|| self.stale.pop_first()).flatten() {
            let assertions = commit.db.assertions_in(self.scope, &group)?;
            folded += assertions.len() + 10;
            let orphans = orphans(&assertions);
            if !orphans.is_empty() {
                // This makes the group stale again.
                self.remove(commit, &orphans)?;
            } else {
                record::put_fold(self.engine, commit, &group, &assertions)?;
            }
        }
        Ok(())
    }

    fn remove(&mut self, commit: &mut Commit<'_>, assertions: &[&Assertion]) -> Result<()> {
        let ids: HashSet<&String> = assertions.iter().map(|assertion| &assertion.id).collect();
        let episodes: Vec<&str> = assertions.iter().map(|assertion| assertion.episode.as_str()).collect();
        let episodes = commit.db.episodes_by_id(self.scope, &episodes)?;
        let without = |before: Record| {
            let mut after = before.clone();
            after.drop_claims(|assertion| ids.contains(&assertion.id));
            Edit::between(before, after, Vec::new())
        };
        let edits: Vec<Edit> =
            Record::read_all(&mut commit.db, self.scope, episodes)?.into_iter().filter_map(without).collect();
        self.apply(commit, &edits)
    }

    fn changed_meanwhile(&self, commit: &mut Commit<'_>) -> Result<Vec<Episode>> {
        if commit.head().version == self.version {
            return Ok(Vec::new());
        }
        let mut ids = Vec::new();
        for (group, _) in commit.db.facts_since(self.scope, self.version)? {
            let assertions = commit.db.assertions_in(self.scope, &group)?.into_iter();
            ids.extend(assertions.filter(|it| it.recorded_at >= self.began).map(|it| it.episode));
        }
        let mut episodes = commit.db.episodes_since(self.scope, self.version)?;
        episodes.extend(commit.db.episodes_by_id(self.scope, &ids.iter().map(String::as_str).collect::<Vec<_>>())?);
        Ok(episodes)
    }

    fn apply(&mut self, commit: &mut Commit<'_>, edits: &[Edit]) -> Result<()> {
        let engine = self.engine;
        if edits.iter().any(Edit::removes_text) {
            commit.removes_text()?;
        }
        let tombstones = engine.tombstones(self.scope);
        let marks = edits.iter().flat_map(|edit| self.marks_of(edit)).map(|mark| tombstones.of(mark));
        commit.mark_erased(&marks.collect::<Vec<_>>())?;

        let (kept, erased): (Vec<&Edit>, Vec<&Edit>) = edits.iter().partition(|edit| edit.after.is_some());
        commit.delete_episodes(&erased.iter().map(|edit| edit.before.episode.seq).collect::<Vec<_>>())?;
        let lost: Vec<_> = edits.iter().flat_map(Edit::lost).collect();
        commit.delete_assertions(&lost.iter().map(|(_, assertion)| assertion.id.as_str()).collect::<Vec<_>>())?;
        // What a lost link had ended stands again, and a later statement may now bear on it.
        let linked = lost.iter().filter(|(_, it)| it.link.is_some()).flat_map(|(_, it)| &it.read).map(String::as_str);
        let linked = commit.db.episodes_by_id(self.scope, &linked.collect::<Vec<_>>())?;
        record::ask_to_link(engine, commit, &linked.iter().map(|it| it.seq).collect::<Vec<_>>(), Priority::Live)?;
        self.stale.extend(lost.into_iter().map(|(group, _)| group.clone()));

        for (edit, after) in kept.into_iter().filter_map(|edit| Some((edit, edit.after.as_ref()?))) {
            let (episode, seq) = (&after.episode, after.episode.seq);
            commit.put_episodes(std::slice::from_ref(episode))?;
            for (group, assertion) in after.assertions.iter().filter(|filed| !edit.before.assertions.contains(filed)) {
                let filed = record::file(engine, commit, assertion.clone());
                commit.put_assertions(std::slice::from_ref(&filed))?;
                self.stale.extend([group.clone(), filed.0]);
            }
            if !edit.removes_text() {
                continue;
            }
            let vectors = commit.db.vector_keys(self.scope, seq, seq)?;
            commit.delete_vectors(&edit.stale_vectors(engine, &vectors))?;
            // Asking again voids a job that is working on the old text now. No text that has a vector is embedded again.
            for kind in [JobKind::Index, JobKind::IndexDerived].into_iter().filter(|_| engine.models.has_embedder()) {
                commit.enqueue(kind, &[seq], Priority::Bulk)?;
            }
            commit.enqueue(JobKind::Consolidate, edit.is_read_again().then_some(seq).as_slice(), Priority::Live)?;
        }
        Ok(())
    }

    fn marks_of<'e>(&self, edit: &'e Edit) -> Vec<Mark<'e>> {
        let before = &edit.before.episode;
        let id = match &edit.after {
            Some(after) if after.episode.content == before.content => return Vec::new(),
            Some(after) if after.episode.expired => None,
            // An expired episode has no words by which to know it.
            None if !self.frees_ids || before.expired => Some(Mark::id_of(before)),
            _ => Some(Mark::used_id_of(before)),
        };
        // An earlier revision may stay, and must not be revised to these words again.
        let as_revision = before.revises.as_ref().map(|_| Mark::used_id_of(before)).filter(|_| edit.after.is_none());
        id.into_iter().chain(as_revision).chain((!before.expired).then(|| Mark::words_of(before))).collect()
    }
}

/// A withdrawal repeats the value that it withdraws, so it leaves with the last assertion of that value. A link leaves
/// with its anchor.
pub(crate) fn orphans(group: &[Assertion]) -> Vec<&Assertion> {
    let ids: HashSet<&str> = group.iter().map(|assertion| assertion.id.as_str()).collect();
    let is_orphan = |assertion: &&Assertion| {
        let is_seen = |other: &&Assertion| other.private_to.is_none() || other.private_to == assertion.private_to;
        let mut sources = group.iter().filter(|it| it.is_source()).filter(is_seen);
        match &assertion.link {
            Some(link) => link.anchor().is_some_and(|anchor| !ids.contains(anchor)),
            None => assertion.claim.is_verdict() && !sources.any(|it| fold::same_value(&it.claim, &assertion.claim)),
        }
    };
    group.iter().filter(is_orphan).collect()
}
