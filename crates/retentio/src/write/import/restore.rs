//! Putting an export back. Episodes and assertions keep their ids and both their clocks, and no model reads them again,
//! so the same facts are folded. Only vectors are made anew.
//!
//! It adds and never overwrites: an episode that the store already has stays as the store has it.

use std::collections::{BTreeMap, HashMap, HashSet};

use retentio_core::{Claim, Episode, Error, NewEpisode, Result, json, limits};
use retentio_store::{Commit, JobKind, Priority, Profile};

use super::{Importer, Run};
use crate::api::export_lines::{About, EpisodeLine, Erasures};
use crate::state::{Engine, Mark};
use crate::write::record;
use crate::write::remember::{Draft, burials, revisions_of};
use crate::{OnConflict, Receipt};

/// Every write checks its ids against each of them.
const INHERITED_KEYS: usize = 16;
/// An import adds to those that the entity has, and its old id too.
const ALIASES: usize = 10 * limits::ALIASES;

impl Importer<'_> {
    /// Adds to the entity's aliases, and gives it a type if it has none.
    pub fn restore_about(&self, about: About, run: Run) -> Result<()> {
        about.aliases.iter().chain(&about.entity_type).try_for_each(|name| limits::name("aliases", name))?;
        limits::at_most("aliases", about.aliases.len(), ALIASES, "aliases")?;
        run.commit(self.view, |commit| {
            if self.stays_erased(commit, run)? {
                return Ok(());
            }
            // An entity that has episodes keeps its own mark, so that importing an old file twice changes nothing.
            if commit.head().last_seq == 0 && about.reader < commit.head().reader {
                commit.set_reader(about.reader);
            }
            let mut profile = commit.head().profile.clone();
            profile.entity_type = profile.entity_type.or(about.entity_type);
            add_new(&mut profile.aliases, about.aliases);
            limits::at_most("aliases", profile.aliases.len(), ALIASES, "aliases")?;
            if profile == commit.head().profile {
                return Ok(());
            }
            commit.set_profile(profile);
            record::regroup(self.view.engine, commit)
        })
    }

    pub fn restore_erasures(&self, mut erasures: Erasures, run: Run) -> Result<()> {
        let hashes = erasures.hashes.iter().map(|hash| from_hex(hash)).collect::<Option<Vec<_>>>();
        let hashes = hashes.ok_or_else(|| Error::invalid("hashes", "one is not 32 hex digits"))?;
        limits::at_most("keys", erasures.keys.len(), INHERITED_KEYS + 1, "keys")?;
        erasures.keys.iter().try_for_each(|key| limits::name("keys", key))?;
        let own = self.view.engine.tombstones(self.view.scope);
        erasures.keys.retain(|key| *key != own.key);
        run.commit(self.view, |commit| {
            if self.stays_erased(commit, run)? && commit.head().last_seq == 0 {
                return Ok(());
            }
            let mut profile = commit.head().profile.clone();
            add_new(&mut profile.erasure_keys, erasures.keys);
            limits::at_most("keys", profile.erasure_keys.len(), INHERITED_KEYS, "keys")?;
            commit.set_profile(profile);
            commit.mark_erased(&hashes)
        })
    }

    /// Stores those that are new, and says what became of each. They must have passed `check_restorable`.
    /// `erased` gathers the ids of those that stay erased, so that nothing which was made from them returns.
    pub fn restore(&self, batch: Vec<EpisodeLine>, erased: &mut HashSet<String>, run: Run) -> Result<Vec<Receipt>> {
        let (engine, scope) = (self.view.engine, self.view.scope);
        let rules = run.rules(OnConflict::Keep);
        run.commit(self.view, |commit| {
            let buried =
                burials(engine, commit, &batch.iter().map(|line| &line.episode).collect::<Vec<_>>(), rules.erased)?;
            let mut shelf = Shelf::read(commit, &batch)?;
            let (mut receipts, mut new) = (Vec::new(), Vec::new());
            for (mut line, burial) in batch.into_iter().zip(buried) {
                let receipt = shelf.receive(&line.episode, burial.as_new);
                if receipt.erased {
                    erased.insert(line.episode.id);
                } else if !receipt.duplicate {
                    (line.episode.seq, line.episode.entity) = (commit.next_seq(), scope.entity().to_owned());
                    shelf.add(&line.episode);
                    new.push(line);
                }
                receipts.push(receipt);
            }
            new.iter_mut().for_each(|line| drop_what_read(line, erased));
            store(engine, commit, new, shelf.revised)?;
            Ok(receipts)
        })
    }

    /// Whether the entity was erased whole, so that an old export must not bring its names back.
    fn stays_erased(&self, commit: &mut Commit<'_>, run: Run) -> Result<bool> {
        let tombstones = self.view.engine.tombstones(commit.scope);
        Ok(!run.restore_erased && !tombstones.among(&mut commit.db, commit.scope, &[], &[Mark::Entity])?.is_empty())
    }

    /// Quarantines it if a write of the same text would be, whatever its export says.
    pub fn screen(&self, line: &mut EpisodeLine) {
        let episode = &mut line.episode;
        let mut written = NewEpisode::new(&episode.content).role(episode.role);
        written.summary = episode.summary.clone();
        if !episode.hidden && Draft::new(self.view.engine, written).is_ok_and(|draft| draft.quarantined) {
            (episode.quarantined, line.unread) = (true, false);
            line.assertions.clear();
        }
    }

    /// Refuses what no write could have stored, as in an export that was edited.
    pub fn check_restorable(&self, line: &EpisodeLine) -> Result<()> {
        let episode = &line.episode;
        let names = [&episode.external_id, &episode.session, &episode.agent, &episode.name, &episode.speaker_id];
        limits::name("id", &episode.id)?;
        names.into_iter().flatten().try_for_each(|name| limits::name("a name or an id", name))?;
        // Redaction can lengthen a text.
        limits::at_most("content", episode.content.len(), 2 * limits::CONTENT_BYTES, "bytes")?;
        for summary in episode.summary.iter().chain(&episode.generated_summary) {
            limits::at_most("summary", summary.len(), 2 * limits::SUMMARY_BYTES, "bytes")?;
        }
        let metadata_bytes = serde_json::to_vec(&episode.metadata).map_or(0, |bytes| bytes.len());
        limits::at_most("metadata", metadata_bytes, 5 * limits::METADATA_BYTES, "bytes")?;
        limits::in_range("importance", Some(episode.importance), 0.0, 1.0)?;
        limits::in_range("sentiment", episode.sentiment, -1.0, 1.0)?;
        if episode.metadata.values().any(|value| json::is_deeper_than(value, limits::METADATA_DEPTH)) {
            return Err(Error::invalid("metadata", "it nests too deep; flatten it"));
        }
        line.assertions.iter().try_for_each(|assertion| limits::name("assertions: id", &assertion.id))?;
        let supplied = episode.supplied.iter().flat_map(|supplied| &supplied.claims);
        line.assertions.iter().map(|assertion| &assertion.claim).chain(supplied).try_for_each(|claim| {
            limits::in_range("confidence", Some(claim.confidence), 0.0, 1.0)?;
            limits::name("predicate", &claim.predicate)?;
            // A link has no value.
            let object =
                if claim.object.is_empty() && claim.text.is_empty() { &claim.predicate } else { &claim.object };
            Claim { object: object.clone(), ..claim.clone() }.tidied(&self.view.engine.registry).map(drop)
        })
    }
}

/// What the store has of a batch's episodes.
struct Shelf {
    ids: HashSet<String>,
    /// By external id, oldest first.
    revisions: HashMap<String, Vec<Episode>>,
    /// By `seq`, the stored episodes that the batch revises.
    revised: BTreeMap<i64, Episode>,
}

impl Shelf {
    fn read(commit: &mut Commit<'_>, batch: &[EpisodeLine]) -> Result<Self> {
        let ids: Vec<&str> = batch.iter().map(|line| line.episode.id.as_str()).collect();
        let ids = commit.db.episodes_by_id(commit.scope, &ids)?.into_iter().map(|episode| episode.id).collect();
        let external_ids: Vec<&str> = batch.iter().filter_map(|line| line.episode.external_id.as_deref()).collect();
        Ok(Self { ids, revisions: revisions_of(commit, &external_ids)?, revised: BTreeMap::new() })
    }

    fn receive(&self, episode: &Episode, is_buried: bool) -> Receipt {
        let chain = episode.external_id.as_ref().and_then(|id| self.revisions.get(id)).map_or(&[][..], Vec::as_slice);
        let has_it = self.ids.contains(&episode.id);
        // Another agent's private episode may have the same external id.
        let mut rivals = chain.iter().filter(|stored| stored.private_to() == episode.private_to());
        let is_first = rivals.clone().next().is_none();
        let follows = |latest: &Episode| episode.revises.as_ref() == Some(&latest.id);
        let is_new = !has_it
            && rivals
                .next_back()
                .is_none_or(|latest| follows(latest) || latest.revised_by.is_some() && episode.revises.is_some());
        let is_alike = |stored: &Episode| {
            stored.expired || stored.partly_erased || episode.expired || stored.content == episode.content
        };
        let erased = is_new && is_buried && is_first;
        Receipt {
            id: Some(episode.id.clone()),
            external_id: episode.external_id.clone(),
            duplicate: !is_new || erased,
            conflict: !is_new && !has_it && !chain.iter().any(is_alike),
            quarantined: episode.is_suspect(),
            erased,
            ..Receipt::default()
        }
    }

    fn add(&mut self, episode: &Episode) {
        self.ids.insert(episode.id.clone());
        let Some(external_id) = &episode.external_id else { return };
        let chain = self.revisions.entry(external_id.clone()).or_default();
        if let Some(earlier) = chain
            .iter_mut()
            .find(|earlier| earlier.revised_by.is_none() && episode.revises.as_ref() == Some(&earlier.id))
        {
            earlier.revised_by = Some(episode.id.clone());
            self.revised.insert(earlier.seq, earlier.clone());
        }
        chain.push(episode.clone());
    }
}

fn drop_what_read(line: &mut EpisodeLine, erased: &HashSet<String>) {
    let read_one = |ids: &[String]| ids.iter().any(|id| erased.contains(id));
    line.unread |= line.assertions.extract_if(.., |assertion| read_one(&assertion.read)).count() > 0;
    if read_one(&line.episode.summary_sources) {
        (line.episode.generated_summary, line.episode.summary_sources) = (None, Vec::new());
    }
}

fn store(
    engine: &Engine,
    commit: &mut Commit<'_>,
    new: Vec<EpisodeLine>,
    revised: BTreeMap<i64, Episode>,
) -> Result<()> {
    let seqs = |wanted: &dyn Fn(&EpisodeLine) -> bool| -> Vec<i64> {
        new.iter().filter(|line| wanted(line)).map(|line| line.episode.seq).collect()
    };
    let has_text = |line: &EpisodeLine| !line.episode.hidden && !line.episode.expired && engine.models.has_embedder();
    commit.enqueue(JobKind::Index, &seqs(&has_text), Priority::Bulk)?;
    commit.enqueue(JobKind::Consolidate, &seqs(&|line| line.unread), Priority::Bulk)?;

    let (mut episodes, mut assertions) = (Vec::new(), Vec::new());
    for EpisodeLine { episode, assertions: own, .. } in new {
        for mut assertion in own {
            (assertion.episode, assertion.place.0) = (episode.id.clone(), episode.seq);
            assertions.push(assertion);
        }
        episodes.push(episode);
    }
    let revised_ids: Vec<String> = revised.values().map(|episode| episode.id.clone()).collect();
    if episodes.iter().any(|episode| episode.wish.is_some()) {
        commit.set_profile(Profile { has_wishes: true, ..commit.head().profile.clone() });
    }
    commit.put_episodes(&episodes)?;
    commit.put_episodes(&revised.into_values().collect::<Vec<_>>())?;
    record::put(engine, commit, assertions, Priority::Bulk)?;
    record::retire(engine, commit, &revised_ids)
}

fn add_new(list: &mut Vec<String>, more: Vec<String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

fn from_hex(hash: &str) -> Option<Vec<u8>> {
    u128::from_str_radix(hash, 16).ok().filter(|_| hash.len() == 32).map(|number| number.to_be_bytes().to_vec())
}
