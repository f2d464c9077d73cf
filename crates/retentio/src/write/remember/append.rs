//! Appending under the entity's lock: what is new, what is a duplicate, and what revises an earlier episode.

use std::collections::{BTreeMap, HashMap, HashSet};

use retentio_core::{Code, Episode, Error, Result, Time, id};
use retentio_store::{Commit, JobKind, Priority};

use super::Draft;
use crate::state::{Engine, Tombstones};
use crate::write::forget::sweep::expiry_of;
use crate::write::record;
use crate::{OnConflict, Receipt, State};

pub(crate) struct Rules {
    pub on_conflict: OnConflict,
    /// With these, an episode that was erased is not stored again.
    pub tombstones: Option<Tombstones>,
    pub priority: Priority,
}

/// What became of one draft.
pub(crate) struct Appended {
    pub receipt: Receipt,
    /// Of the new episode, or the one that it duplicates; 0 if that was erased.
    pub seq: i64,
    /// The episode, if it is new.
    pub episode: Option<Episode>,
}

/// Stores the drafts that are new, with their jobs, and says in order what became of each.
pub(crate) fn append(
    engine: &Engine,
    commit: &mut Commit<'_>,
    drafts: Vec<Draft>,
    rules: &Rules,
) -> Result<Vec<Appended>> {
    let external_ids: Vec<&str> = drafts.iter().filter_map(|draft| draft.episode.external_id.as_deref()).collect();
    let erased = erased_among(commit, &external_ids, rules)?;
    let mut revisions = revisions_of(commit, &external_ids)?;

    let (mut appended, mut changed, mut revised) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (place, draft) in drafts.into_iter().enumerate() {
        let (redactions, is_dated) = (draft.redactions, draft.episode.time.is_some());
        let mut episode = finish(engine, commit, draft, place);
        let chain = episode.external_id.clone().map(|id| revisions.entry(id).or_default());
        match verdict(&episode, is_dated, chain.as_deref().map_or(&[], Vec::as_slice), rules.on_conflict)? {
            Verdict::Repeats(stored) => appended.push(repeat(stored, false)),
            Verdict::Differs(stored) => appended.push(repeat(stored, true)),
            Verdict::New if episode.external_id.as_ref().is_some_and(|id| erased.contains(id)) => {
                let receipt = Receipt { id: None, duplicate: true, erased: true, ..receipt(&episode) };
                appended.push(Appended { receipt, seq: 0, episode: None });
            }
            Verdict::New | Verdict::Revises => {
                episode.seq = commit.next_seq();
                if let Some(chain) = chain {
                    if let Some(earlier) = chain.last_mut() {
                        (episode.revises, earlier.revised_by) = (Some(earlier.id.clone()), Some(episode.id.clone()));
                        revised.push(earlier.id.clone());
                        changed.insert(earlier.seq, earlier.clone());
                    }
                    chain.push(episode.clone());
                }
                changed.insert(episode.seq, episode.clone());
                let receipt = Receipt { redactions, ..receipt(&episode) };
                appended.push(Appended { receipt, seq: episode.seq, episode: Some(episode) });
            }
        }
    }
    commit.put_episodes(&changed.into_values().collect::<Vec<_>>())?;
    let new: Vec<&Episode> = appended.iter().filter_map(|appended| appended.episode.as_ref()).collect();
    note_entity_type(commit, &new);
    enqueue(engine, commit, &new, rules.priority)?;
    record::retire(engine, commit, &revised)?;
    Ok(appended)
}

fn finish(engine: &Engine, commit: &Commit<'_>, draft: Draft, place: usize) -> Episode {
    // A microsecond apart, so that both ids and default times sort in the order of writing.
    let moment = Time::from_micros(commit.now.micros() + place as i64);
    let mut new = draft.episode;
    new.time.get_or_insert(moment);
    let importance = engine.config.importance.score(&new);
    let mut episode = new.into_episode(commit.scope.entity(), commit.now, importance);
    episode.id = format!("ep_{:013x}{:08x}", moment.micros(), id::nonce() as u32);
    (episode.quarantined, episode.hidden, episode.supplied) = (draft.quarantined, draft.hidden, draft.supplied);
    episode.expires_at = episode.expires_at.or_else(|| expiry_of(&engine.config.forgetting, &episode));
    episode
}

enum Verdict<'a> {
    New,
    Revises,
    Repeats(&'a Episode),
    /// It conflicts, and the stored one is kept.
    Differs(&'a Episode),
}

/// `revisions` are the stored episodes with the same external id, oldest first. `is_dated` says that the
/// episode's time was given, and is not just the time of writing.
fn verdict<'a>(
    episode: &Episode,
    is_dated: bool,
    revisions: &'a [Episode],
    on_conflict: OnConflict,
) -> Result<Verdict<'a>> {
    let Some(latest) = revisions.last() else { return Ok(Verdict::New) };
    if on_conflict == OnConflict::Revise {
        if episode.agent.is_some() && !latest.is_visible_to(episode.agent.as_deref()) {
            return Err(Error::new(
                Code::Conflict,
                "external_id: it names another agent's private episode; use a new id",
            ));
        }
        let is_same = is_same_record(episode, latest) && (!is_dated || episode.time.micros() == latest.time.micros());
        return Ok(if is_same { Verdict::Repeats(latest) } else { Verdict::Revises });
    }
    // An expired episode has no text left to compare.
    match revisions.iter().rfind(|stored| stored.expired || stored.content == episode.content) {
        Some(stored) => Ok(Verdict::Repeats(stored)),
        None if on_conflict == OnConflict::Keep => Ok(Verdict::Differs(latest)),
        None => {
            let id = latest.external_id.as_deref().unwrap_or_default();
            let remedy = "use a new id, or pass `on_conflict: \"revise\"`";
            Err(Error::new(Code::Conflict, format!("external_id: {id:?} is stored with other content; {remedy}")))
        }
    }
}

fn is_same_record(new: &Episode, stored: &Episode) -> bool {
    // An expiry that comes from the settings moves with the episode's time.
    let lifetime = |episode: &Episode| episode.expires_at.map(|end| end.micros() - episode.time.micros());
    (&new.content, &new.summary, &new.kind, &new.outcome)
        == (&stored.content, &stored.summary, &stored.kind, &stored.outcome)
        && (&new.actions, &new.metadata, new.importance) == (&stored.actions, &stored.metadata, stored.importance)
        && (new.role, &new.name, &new.speaker_id) == (stored.role, &stored.name, &stored.speaker_id)
        && (new.visibility, &new.supplied) == (stored.visibility, &stored.supplied)
        && (new.expires_at == stored.expires_at || lifetime(new) == lifetime(stored))
}

fn receipt(episode: &Episode) -> Receipt {
    Receipt {
        id: Some(episode.id.clone()),
        external_id: episode.external_id.clone(),
        state: State::Stored,
        quarantined: episode.quarantined,
        ..Receipt::default()
    }
}

fn repeat(stored: &Episode, conflict: bool) -> Appended {
    Appended { receipt: Receipt { duplicate: true, conflict, ..receipt(stored) }, seq: stored.seq, episode: None }
}

/// The stored episodes with each of these external ids, oldest first.
pub(crate) fn revisions_of(commit: &mut Commit<'_>, external_ids: &[&str]) -> Result<HashMap<String, Vec<Episode>>> {
    let mut revisions: HashMap<String, Vec<Episode>> = HashMap::new();
    for episode in commit.db.episodes_by_external_id(commit.scope, external_ids)? {
        revisions.entry(episode.external_id.clone().unwrap_or_default()).or_default().push(episode);
    }
    Ok(revisions)
}

pub(crate) fn erased_among(commit: &mut Commit<'_>, external_ids: &[&str], rules: &Rules) -> Result<HashSet<String>> {
    let Some(tombstones) = &rules.tombstones else { return Ok(HashSet::new()) };
    let inherited: Vec<Tombstones> = commit.head().profile.erasure_keys.iter().cloned().map(Tombstones).collect();
    let keys = inherited.iter().chain([tombstones]);
    let hashes: Vec<Vec<u8>> = keys.flat_map(|key| external_ids.iter().map(|id| key.of(id))).collect();
    let erased = commit.db.erased_among(commit.scope, &hashes)?;
    Ok(external_ids
        .iter()
        .cycle()
        .zip(&hashes)
        .filter(|(_, hash)| erased.contains(*hash))
        .map(|(&id, _)| id.to_owned())
        .collect())
}

fn note_entity_type(commit: &mut Commit<'_>, new: &[&Episode]) {
    if let Some(entity_type) = new.iter().rev().find_map(|episode| episode.entity_type.clone()) {
        let mut profile = commit.head().profile.clone();
        profile.entity_type = Some(entity_type);
        commit.set_profile(profile);
    }
}

fn enqueue(engine: &Engine, commit: &mut Commit<'_>, new: &[&Episode], priority: Priority) -> Result<()> {
    let seqs = |wanted: &dyn Fn(&Episode) -> bool| new.iter().filter(|e| wanted(e)).map(|e| e.seq).collect::<Vec<_>>();
    commit.enqueue(JobKind::Index, &seqs(&|episode| !episode.hidden && engine.models.has_embedder()), priority)?;
    commit.enqueue(JobKind::Consolidate, &seqs(&Episode::is_readable), priority)
}
