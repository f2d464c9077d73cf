//! What goes with the episodes that an erasure names. A dry run makes the same plan, and does not apply it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use retentio_core::fold::{self, Folded, GroupKey};
use retentio_core::name::{self, Mentions};
use retentio_core::{Assertion, Effect, Episode, Result, Scope, TextHash, Time};
use retentio_store::{Commit, Db, Filed, JobKind, Priority};

use super::target::Selection;
use crate::state::{Engine, embedded_text, passage_hashes};
use crate::write::record;
use crate::{Erased, Forgotten};

/// Everything that is stored of an entity.
pub(super) struct Holdings {
    pub scope: Scope,
    pub aliases: Vec<String>,
    pub episodes: Vec<Episode>,
    pub assertions: Vec<Filed>,
    pub folds: Vec<(GroupKey, Folded)>,
    pub vectors: Vec<(i64, TextHash)>,
    paused: usize,
}

impl Holdings {
    pub fn read(db: &mut Db<'_>, scope: &Scope) -> Result<Self> {
        Ok(Self {
            scope: scope.clone(),
            aliases: db.head(scope)?.map(|head| head.profile.aliases).unwrap_or_default(),
            episodes: db.episodes_since(scope, 0)?,
            assertions: db.assertions(scope)?,
            folds: db.facts_since(scope, 0)?,
            vectors: db.vector_keys(scope)?,
            paused: db.count_paused(scope)? as usize,
        })
    }

    pub fn none(scope: &Scope) -> Self {
        let (aliases, episodes, assertions, folds, vectors) = Default::default();
        Self { scope: scope.clone(), aliases, episodes, assertions, folds, vectors, paused: 0 }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    erased: Vec<Episode>,
    /// Surviving episodes that lose something, as they are to be.
    changed: Vec<Episode>,
    assertions: Vec<Filed>,
    /// Those of surviving episodes.
    vectors: Vec<(i64, TextHash)>,
    mentions: Vec<String>,
    counts: Erased,
}

impl Plan {
    pub fn new(engine: &Engine, selection: Selection<'_>, holdings: Holdings) -> Self {
        let is_named = |assertion: &Assertion| {
            selection.reaches(assertion.private_to.as_deref()) && selection.is_named_by(&assertion.claim)
        };
        let is_lost = |assertion: &Assertion| {
            assertion.read.iter().chain([&assertion.episode]).any(|id| selection.episodes.contains(id))
                || is_named(assertion)
        };
        let (mut lost, mut kept): (Vec<Filed>, Vec<Filed>) =
            holdings.assertions.into_iter().partition(|(_, it)| is_lost(it));
        let will_return = |(_, lost): &&Filed| {
            !selection.episodes.contains(&lost.episode)
                && Mentions::of(&lost.claim.quote).has(&name::key(&lost.claim.object))
        };
        let orphans = take_orphans(&mut kept, &lost.iter().filter(will_return).collect::<Vec<_>>());
        lost.extend(orphans);
        let lost_ids: HashSet<&String> = lost.iter().map(|(_, assertion)| &assertion.id).collect();
        let losers: HashSet<&String> = lost.iter().map(|(_, assertion)| &assertion.episode).collect();
        let namers: HashSet<&String> =
            lost.iter().filter(|(_, it)| is_named(it)).map(|(_, assertion)| &assertion.episode).collect();

        let mut plan = Self::default();
        for episode in holdings.episodes {
            if selection.episodes.contains(&episode.id) {
                plan.erase(episode);
                continue;
            }
            let is_reached = selection.reaches(episode.private_to());
            let mut next = episode.clone();
            let is_summary_lost = next.summary_sources.iter().any(|id| selection.episodes.contains(id))
                || (is_reached && selection.is_named_in(&next.generated_summary));
            if is_summary_lost {
                (next.generated_summary, next.summary_sources) = (None, Vec::new());
                plan.counts.summaries += 1;
            }
            if let Some(supplied) = &mut next.supplied {
                let stays = |it: &Assertion| !lost_ids.contains(&it.id) && !is_named(it);
                supplied.claims = record::supplied_by(&episode, Time::default())
                    .into_iter()
                    .filter(stays)
                    .map(|it| it.claim)
                    .collect();
                if next.hidden && supplied.claims.is_empty() {
                    plan.erase(episode);
                    continue;
                }
                if next.hidden && episode.supplied.as_ref() != Some(supplied) {
                    next.content = supplied.sentences();
                }
            }
            let is_mention =
                is_reached && !next.hidden && selection.is_named_in(next.summary.iter().chain([&next.content]));
            // Reading it again would bring the person back.
            next.consolidate &= !is_mention && !namers.contains(&next.id);
            plan.mentions.extend(is_mention.then(|| next.id.clone()));
            if next != episode || losers.contains(&next.id) {
                plan.changed.push(next);
            }
        }

        plan.vectors = stale_vectors(engine, &holdings.scope, &plan.changed, &kept, &holdings.vectors);
        let erased: HashSet<i64> = plan.erased.iter().map(|episode| episode.seq).collect();
        plan.counts.vectors =
            plan.vectors.len() + holdings.vectors.iter().filter(|(seq, _)| erased.contains(seq)).count();
        plan.counts.facts = facts_lost(engine, &holdings.folds, &lost, &kept);
        (plan.counts.assertions, plan.counts.paused) = (lost.len(), holdings.paused);
        Self { assertions: lost, ..plan }
    }

    pub fn is_empty(&self) -> bool {
        self.erased.is_empty() && self.changed.is_empty()
    }

    pub fn report(&self) -> Forgotten {
        let requeued = self.changed.iter().filter(|episode| episode.is_readable()).count();
        Forgotten { erased: self.counts.clone(), requeued, mentions: self.mentions.clone(), ..Forgotten::default() }
    }

    pub fn tombstone_names(&self) -> impl Iterator<Item = &str> {
        self.erased.iter().map(Episode::tombstone_name)
    }

    pub fn apply(self, engine: &Engine, commit: &mut Commit<'_>) -> Result<()> {
        commit.removes_text()?;
        commit.delete_episodes(&self.erased.iter().map(|episode| episode.seq).collect::<Vec<_>>())?;
        commit.delete_assertions(
            &self.assertions.iter().map(|(_, assertion)| assertion.id.as_str()).collect::<Vec<_>>(),
        )?;
        record::refold(engine, commit, self.assertions.into_iter().map(|(group, _)| group).collect())?;
        put_changed(engine, commit, &self.changed, &self.vectors)?;
        let to_read = self.changed.iter().filter(|episode| episode.is_readable());
        commit.enqueue(JobKind::Consolidate, &to_read.map(|episode| episode.seq).collect::<Vec<_>>(), Priority::Live)
    }

    fn erase(&mut self, episode: Episode) {
        self.counts.episodes += usize::from(!episode.hidden);
        self.counts.summaries += usize::from(episode.generated_summary.is_some());
        self.erased.push(episode);
    }
}

/// Stores episodes that have lost some text, and drops the vectors that were made of it.
pub(super) fn put_changed(
    engine: &Engine,
    commit: &mut Commit<'_>,
    changed: &[Episode],
    stale: &[(i64, TextHash)],
) -> Result<()> {
    commit.put_episodes(changed)?;
    commit.delete_vectors(stale)?;
    // Asking again voids a job that is embedding the old text now. No text that has a vector is embedded again.
    let seqs: Vec<i64> = changed.iter().filter(|_| engine.models.has_embedder()).map(|episode| episode.seq).collect();
    [JobKind::Index, JobKind::IndexDerived].into_iter().try_for_each(|kind| commit.enqueue(kind, &seqs, Priority::Bulk))
}

/// The vectors of changed episodes whose text is no longer a passage, or the sentence of an assertion.
pub(super) fn stale_vectors(
    engine: &Engine,
    scope: &Scope,
    changed: &[Episode],
    kept: &[Filed],
    vectors: &[(i64, TextHash)],
) -> Vec<(i64, TextHash)> {
    let mut texts: HashMap<i64, HashSet<TextHash>> =
        changed.iter().map(|episode| (episode.seq, passage_hashes(&engine.config, episode).collect())).collect();
    for (_, assertion) in kept {
        texts
            .entry(assertion.place.0)
            .and_modify(|texts| texts.extend([TextHash::of(&embedded_text(&assertion.claim.text, scope.entity()))]));
    }
    vectors.iter().copied().filter(|(seq, hash)| texts.get(seq).is_some_and(|texts| !texts.contains(hash))).collect()
}

/// An invalidation repeats the value that it withdraws, so it leaves with the last assertion of that value. It stays if
/// the value is among those that will be learned again.
fn take_orphans(kept: &mut Vec<Filed>, returning: &[&Filed]) -> Vec<Filed> {
    let is_withdrawal = |(_, assertion): &mut Filed| assertion.claim.effect == Effect::Invalidates;
    let withdrawals: Vec<Filed> = kept.extract_if(.., is_withdrawal).collect();
    let has_a_value = |(group, withdrawal): &Filed| {
        let mut others = kept.iter().chain(returning.iter().copied());
        others.any(|(its_group, other)| its_group == group && fold::same_value(&other.claim, &withdrawal.claim))
    };
    let (needed, orphans): (Vec<Filed>, Vec<Filed>) = withdrawals.into_iter().partition(has_a_value);
    kept.extend(needed);
    orphans
}

fn facts_lost(engine: &Engine, folds: &[(GroupKey, Folded)], lost: &[Filed], kept: &[Filed]) -> usize {
    let mut touched: BTreeMap<&GroupKey, Vec<Assertion>> = lost.iter().map(|(group, _)| (group, Vec::new())).collect();
    for (group, assertion) in kept {
        touched.entry(group).and_modify(|left| left.push(assertion.clone()));
    }
    let count = |folded: &Folded| folded.in_any_view().map(|fact| &fact.id).collect::<BTreeSet<_>>().len();
    let lost_by = |(group, before): &(GroupKey, Folded)| {
        Some(count(before).saturating_sub(count(&Folded::new(touched.get(group)?, &engine.registry))))
    };
    folds.iter().filter_map(lost_by).sum()
}
