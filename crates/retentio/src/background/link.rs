//! The job that links an episode's statements to earlier facts, and honours wishes to be forgotten.
//!
//! The judge runs outside any transaction. A link is stored only if both its statements are still there.

use std::collections::{HashMap, HashSet};

use retentio_core::{Assertion, Episode, Result};
use retentio_extract::link::{Relinked, Setting};
use retentio_extract::speaker;
use retentio_store::{Commit, Intent, JobKind, Priority};

use super::{Batch, Outcome};
use crate::state::Engine;
use crate::write::forget::wishes;
use crate::write::record;

pub(super) fn run(engine: &Engine, batch: &Batch) -> Result<()> {
    let scope = batch.scope();
    let episodes: Vec<&Episode> = batch.jobs.iter().map(|(_, episode)| episode).collect();
    if engine.store.read()?.head(scope)?.is_some_and(|head| head.profile.has_wishes) {
        wishes::honour(engine, scope, &episodes)?;
    }
    let mut db = engine.store.read()?;
    let (Some(head), now) = (db.head(scope)?, db.now()?) else { return Ok(()) };
    let new: HashSet<i64> = episodes.iter().filter(|it| !it.expired).map(|it| it.seq).collect();
    let due = db.due_jobs(scope, JobKind::Link, now, usize::MAX)?;
    let waiting = due.into_iter().map(|job| job.seq).filter(|seq| !new.contains(seq)).collect();
    drop(db);

    let is_group = speaker::is_a_group(head.profile.entity_type.as_deref());
    let setting =
        Setting { judge: &*engine.models.reader, registry: &engine.registry, entity: scope.entity(), is_group };
    let relinked = engine.cache.histories.with(engine, &head, |history| history.link(setting, &new, &waiting))?;
    let priority = if batch.is_live() { Priority::Live } else { Priority::Bulk };
    batch.settle(engine, Intent::Rewritable, |commit| {
        store(engine, commit, relinked, priority)?;
        Ok(Outcome { done: batch.jobs.iter().map(|(job, _)| job.clone()).collect(), ..Outcome::default() })
    })
}

/// Makes each episode's links those given. Any others that it had are retired.
fn store(engine: &Engine, commit: &mut Commit<'_>, relinked: Relinked, priority: Priority) -> Result<()> {
    let earlier = relinked.values().flatten().flat_map(|link| &link.read);
    let ids: HashSet<&str> = relinked.keys().chain(earlier).map(String::as_str).collect();
    let stored = commit.db.assertions_of(commit.scope, &Vec::from_iter(ids))?.into_iter().map(|(_, it)| it);
    let stored: HashMap<String, Assertion> =
        stored.filter(|it| it.is_known_at(None)).map(|it| (it.id.clone(), it)).collect();
    let wanted: HashSet<&String> = relinked.values().flatten().map(|link| &link.id).collect();
    let episodes = commit.db.episodes_by_id(commit.scope, &relinked.keys().map(String::as_str).collect::<Vec<_>>())?;

    let (mut changed, mut linked, mut again) = (Vec::new(), HashSet::new(), Vec::new());
    for episode in episodes.iter().filter(|episode| episode.revised_by.is_none()) {
        let is_there = |id: &String| stored.get(id).map_or_else(|| wanted.contains(id), |it| it.withheld.is_empty());
        // An erasure may have cut the words that a link copies.
        let has_its_words = |it: &Assertion| !episode.partly_erased || episode.content.contains(&it.claim.quote);
        let is_sound = |it: &Assertion| {
            it.link.iter().all(|link| is_there(&link.earlier) && is_there(&link.later)) && has_its_words(it)
        };
        let is_stored =
            |it: &&Assertion| stored.get(&it.id).is_some_and(|old| (&old.claim, &old.link) == (&it.claim, &it.link));
        let (sound, unsound): (Vec<_>, Vec<_>) =
            relinked[&episode.id].iter().filter(|it| !is_stored(it)).partition(|it| is_sound(it));
        again.extend(
            unsound.iter().any(|it| it.link.iter().any(|link| !is_there(&link.earlier))).then_some(episode.seq),
        );
        changed.extend(sound.into_iter().map(|link| Assertion { recorded_at: commit.now, ..link.clone() }));
        linked.insert(&episode.id);
    }
    let lapsed =
        stored.values().filter(|it| it.link.is_some() && linked.contains(&it.episode) && !wanted.contains(&it.id));
    changed.extend(lapsed.map(|link| Assertion { retired_at: Some(commit.now), ..link.clone() }));
    record::ask_to_link(engine, commit, &again, priority)?;
    record::put(engine, commit, changed, priority)
}
