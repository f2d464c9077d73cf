//! Appending under the entity's lock: what is new, what is a duplicate, and what revises an earlier episode.
//!
//! An external id is compared only with the episodes that its writer can see, so a write tells nothing of any other.

use std::collections::{BTreeMap, HashMap};

use retentio_core::{Code, Episode, Error, Result, Time, Visibility, id};
use retentio_store::{Commit, JobKind, Priority, Sight};

use super::Draft;
use crate::state::{Engine, Mark, View};
use crate::write::expiry::expiry_of;
use crate::write::record;
use crate::{OnConflict, Receipt, State};

const TELLING_BYTES: usize = 16;

pub(crate) struct Rules {
    pub on_conflict: OnConflict,
    pub erased: Erased,
    pub priority: Priority,
}

/// What to do with an episode that was erased before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Erased {
    Restore,
    LeaveOut,
    /// As an import does: also if its words have changed since its entity was erased.
    LeaveOutByIdAlone,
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
    view: View<'_>,
    commit: &mut Commit<'_>,
    drafts: Vec<Draft>,
    rules: &Rules,
) -> Result<Vec<Appended>> {
    let external_ids: Vec<&str> = drafts.iter().filter_map(|draft| draft.episode.external_id.as_deref()).collect();
    let mut revisions = revisions_of(commit, &external_ids)?;
    let given: Vec<Given> = drafts.iter().map(Given::of).collect();
    let episodes: Vec<Episode> =
        drafts.into_iter().enumerate().map(|(at, it)| finish(view.engine, commit, it, at)).collect();
    let with_ids: Vec<&Episode> = episodes.iter().filter(|episode| episode.external_id.is_some()).collect();
    let mut burials = burials(view.engine, commit, &with_ids, rules.erased)?.into_iter();

    let (mut appended, mut changed, mut revised) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (mut episode, given) in episodes.into_iter().zip(given) {
        let mut no_chain = Vec::new();
        let (chain, burial) = match episode.external_id.clone() {
            Some(id) => (revisions.entry(id).or_default(), burials.next().unwrap_or_default()),
            None => (&mut no_chain, Burial::default()),
        };
        let earlier = match verdict(view, &mut episode, &given, chain, rules.on_conflict)? {
            Verdict::Repeats(stored) => {
                let conflict = !stored.expired && !stored.partly_erased && stored.content != episode.content;
                appended.push(Appended {
                    receipt: Receipt { conflict, ..receipt_of_repeat(stored) },
                    seq: stored.seq,
                    episode: None,
                });
                continue;
            }
            Verdict::New if !burial.as_new => None,
            Verdict::Revises(place) if !burial.as_revision => Some(&mut chain[place]),
            _ => {
                let receipt = Receipt { id: None, duplicate: true, erased: true, ..receipt(&episode) };
                appended.push(Appended { receipt, seq: 0, episode: None });
                continue;
            }
        };
        episode.seq = commit.next_seq();
        if let Some(earlier) = earlier {
            earlier.supplied.iter().try_for_each(|supplied| view.may_remove(supplied.trust))?;
            episode.revises = Some(earlier.id.clone());
            earlier.revised_by.get_or_insert_with(|| episode.id.clone());
            revised.push(earlier.id.clone());
            changed.insert(earlier.seq, earlier.clone());
        }
        chain.extend(episode.external_id.is_some().then(|| episode.clone()));
        changed.insert(episode.seq, episode.clone());
        let receipt = Receipt { redactions: given.redactions, ..receipt(&episode) };
        appended.push(Appended { receipt, seq: episode.seq, episode: Some(episode) });
    }
    commit.put_episodes(&changed.into_values().collect::<Vec<_>>())?;
    let new: Vec<&Episode> = appended.iter().filter_map(|appended| appended.episode.as_ref()).collect();
    note_entity_type(commit, &new);
    enqueue(view.engine, commit, &new, rules.priority)?;
    record::retire(view.engine, commit, &revised)?;
    Ok(appended)
}

/// What is known of a draft that its episode does not show.
struct Given {
    redactions: usize,
    time: bool,
    visibility: bool,
}

impl Given {
    fn of(draft: &Draft) -> Self {
        Self {
            redactions: draft.redactions,
            time: draft.episode.time.is_some(),
            visibility: draft.episode.visibility.is_some(),
        }
    }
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
    /// The one at this place in the chain.
    Revises(usize),
    /// The stored one is kept, whether or not they agree.
    Repeats(&'a Episode),
}

/// `chain` is all that is stored with the same external id, oldest first. A revision stays private unless it says otherwise.
fn verdict<'a>(
    view: View<'_>,
    episode: &mut Episode,
    given: &Given,
    chain: &'a [Episode],
    on_conflict: OnConflict,
) -> Result<Verdict<'a>> {
    let agent = episode.agent.clone();
    let sight = if agent.is_some() { Sight::Of(agent.as_deref()) } else { view.sight() };
    let seen = || chain.iter().enumerate().filter(|(_, stored)| sight.reaches(stored.private_to()));
    // The writer's own comes before a shared one, and that before another agent's.
    let nearness = |stored: &Episode| {
        (stored.revised_by.is_none(), stored.private_to() == agent.as_deref(), stored.private_to().is_none())
    };
    let Some((place, latest)) = seen().max_by_key(|(_, stored)| nearness(stored)) else { return Ok(Verdict::New) };
    if on_conflict == OnConflict::Revise {
        if latest.private_to().is_some() && !given.visibility {
            (episode.visibility, episode.agent) = (Visibility::Private, latest.agent.clone());
        }
        if seen().any(|(_, other)| nearness(other) == nearness(latest) && other.private_to() != latest.private_to()) {
            return Err(Error::new(
                Code::Conflict,
                "external_id: several agents have a private episode with it; give `agent`",
            ));
        }
        let is_same = is_same_record(episode, latest) && (!given.time || episode.time.micros() == latest.time.micros());
        return Ok(if is_same { Verdict::Repeats(latest) } else { Verdict::Revises(place) });
    }
    // One that has lost its text, or some of it, cannot be compared.
    match seen().map(|(_, stored)| stored).rfind(|it| it.expired || it.partly_erased || it.content == episode.content) {
        Some(stored) => Ok(Verdict::Repeats(stored)),
        None if on_conflict == OnConflict::Keep => Ok(Verdict::Repeats(latest)),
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
        quarantined: episode.is_suspect(),
        ..Receipt::default()
    }
}

pub(crate) fn receipt_of_repeat(stored: &Episode) -> Receipt {
    Receipt { duplicate: true, ..receipt(stored) }
}

/// The stored episodes with each of these external ids, oldest first.
pub(crate) fn revisions_of(commit: &mut Commit<'_>, external_ids: &[&str]) -> Result<HashMap<String, Vec<Episode>>> {
    let mut revisions: HashMap<String, Vec<Episode>> = HashMap::new();
    for episode in commit.db.episodes_by_external_id(commit.scope, external_ids)? {
        revisions.entry(episode.external_id.clone().unwrap_or_default()).or_default().push(episode);
    }
    Ok(revisions)
}

/// How an episode's tombstones keep it out.
#[derive(Default)]
pub(crate) struct Burial {
    pub as_new: bool,
    /// Its words were erased from under its id.
    pub as_revision: bool,
}

/// What each episode's tombstones say: those that anyone meets, and those of its agent.
pub(crate) fn burials(
    engine: &Engine,
    commit: &mut Commit<'_>,
    episodes: &[&Episode],
    erased: Erased,
) -> Result<Vec<Burial>> {
    let (tombstones, inherited) = (engine.tombstones(commit.scope), commit.head().profile.erasure_keys.clone());
    fn forms<'e>(episode: &'e Episode, mark: fn(&'e Episode) -> Mark<'e>) -> impl Iterator<Item = Mark<'e>> {
        [mark(episode).of_owner(None)]
            .into_iter()
            .chain(episode.agent.as_deref().map(|agent| mark(episode).of_owner(Some(agent))))
    }
    let checked = episodes.iter().filter(|_| erased != Erased::Restore);
    let ids: Vec<Mark<'_>> = checked.flat_map(|it| forms(it, Mark::id_of).chain(forms(it, Mark::used_id_of))).collect();
    let mut found = tombstones.among(&mut commit.db, commit.scope, &inherited, &ids)?;
    // In a file with no ids, a turn's id changes when those before it are cut. Short ones are said twice by chance.
    let may_have_moved = |episode: &Episode| {
        let is_chained = episode.external_id.as_ref().is_some_and(|id| id.starts_with("msg_"));
        erased == Erased::LeaveOutByIdAlone && is_chained && episode.content.len() >= TELLING_BYTES
    };
    // Words are long, so they are looked up only where the id was used.
    let used = episodes
        .iter()
        .filter(|it| may_have_moved(it) || forms(it, Mark::used_id_of).any(|mark| found.contains(&mark)));
    let words: Vec<Mark<'_>> = used.flat_map(|episode| forms(episode, Mark::words_of)).collect();
    found.extend(tombstones.among(&mut commit.db, commit.scope, &inherited, &words)?);
    let burial = |episode: &&Episode| {
        let [id, used_id, words] = [Mark::id_of, Mark::used_id_of, Mark::words_of]
            .map(|mark| forms(episode, mark).any(|it| found.contains(&it)));
        Burial {
            as_new: id || words && may_have_moved(episode) || used_id && (words || erased == Erased::LeaveOutByIdAlone),
            as_revision: used_id && words,
        }
    };
    Ok(episodes.iter().map(burial).collect())
}

/// Every agent sees the entity's type, so a private episode does not set it.
fn note_entity_type(commit: &mut Commit<'_>, new: &[&Episode]) {
    let mut shared = new.iter().rev().filter(|episode| episode.private_to().is_none());
    if let Some(entity_type) = shared.find_map(|episode| episode.entity_type.clone()) {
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
