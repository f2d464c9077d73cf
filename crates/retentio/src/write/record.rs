//! Changing assertions. Each function leaves the stored folds agreeing with them.

use std::collections::{BTreeMap, BTreeSet};

use retentio_core::fold::{Folded, GroupKey};
use retentio_core::{Assertion, Episode, Result, Time, Trust, name};
use retentio_store::{Commit, Filed, JobKind, Priority};

use crate::state::{Engine, fact_terms};

/// The assertions of the facts that came with an episode.
pub(crate) fn supplied_by(episode: &Episode, now: Time) -> Vec<Assertion> {
    let Some(supplied) = &episode.supplied else { return Vec::new() };
    let source = supplied.source.as_ref().or(episode.agent.as_ref());
    let assertion = |(index, claim)| Assertion {
        source: source.cloned(),
        ..Assertion::new(episode, index, claim, supplied.trust, now)
    };
    supplied.claims.iter().cloned().enumerate().map(assertion).collect()
}

/// Makes each episode's assertions those that came with it, plus those of `extracted` that name it. Any others that it
/// had are retired, and those that it keeps are left as they were recorded.
pub(crate) fn replace(
    engine: &Engine,
    commit: &mut Commit<'_>,
    episodes: &[&Episode],
    extracted: Vec<Assertion>,
    priority: Priority,
) -> Result<()> {
    let in_force = episodes.iter().filter(|episode| !episode.quarantined && episode.revised_by.is_none());
    let mut wanted: Vec<Assertion> =
        in_force.flat_map(|episode| supplied_by(episode, commit.now)).chain(extracted).collect();
    // Of two with one id, the more trusted comes last, and stays.
    wanted.sort_by_key(|assertion| assertion.trust);
    let mut wanted: BTreeMap<String, Assertion> =
        wanted.into_iter().map(|assertion| (assertion.id.clone(), assertion)).collect();

    let mut to_link: BTreeSet<i64> = wanted.values().map(|assertion| assertion.place.0).collect();

    let ids: Vec<&str> = episodes.iter().map(|episode| episode.id.as_str()).collect();
    // What is left of a text from which words were erased may no longer read as it did.
    let cut: BTreeSet<&String> = episodes.iter().filter(|it| it.partly_erased).map(|it| &it.id).collect();
    let mut changed = Vec::new();
    for (_, stored) in commit
        .db
        .assertions_of(commit.scope, &ids)?
        .into_iter()
        .filter(|(_, it)| it.is_known_at(None) && it.link.is_none())
    {
        to_link.insert(stored.place.0);
        let next = match wanted.remove(&stored.id) {
            _ if cut.contains(&stored.episode) => continue,
            Some(again) => Assertion { recorded_at: stored.recorded_at, ..again },
            None => Assertion { retired_at: Some(commit.now), ..stored.clone() },
        };
        changed.extend((next != stored).then_some(next));
    }
    changed.extend(wanted.into_values());
    let needs_linking = |episode: &&&Episode| match episode.supplied.as_ref().filter(|_| episode.hidden) {
        // What a program writes links to nothing itself, but later talk may be about it.
        Some(supplied) if supplied.trust != Trust::Agent => commit.head().version > 0 && episode.time < commit.now,
        _ => to_link.contains(&episode.seq) || commit.head().profile.has_wishes,
    };
    let seqs: Vec<i64> = episodes.iter().filter(needs_linking).map(|episode| episode.seq).collect();
    ask_to_link(engine, commit, &seqs, priority)?;
    put(engine, commit, changed, priority)
}

pub(crate) fn ask_to_link(engine: &Engine, commit: &mut Commit<'_>, seqs: &[i64], priority: Priority) -> Result<()> {
    commit.enqueue(JobKind::Link, if engine.models.extractor.is_some() { seqs } else { &[] }, priority)
}

/// Retires the assertions of the episodes with these ids, which have been revised.
pub(crate) fn retire(engine: &Engine, commit: &mut Commit<'_>, episodes: &[String]) -> Result<()> {
    let ids: Vec<&str> = episodes.iter().map(String::as_str).collect();
    let mut filed = commit.db.assertions_of(commit.scope, &ids)?;
    for (_, assertion) in &mut filed {
        assertion.retired_at.get_or_insert(commit.now);
    }
    commit.put_assertions(&filed)?;
    refold(engine, commit, filed.into_iter().map(|(group, _)| group).collect())
}

/// Stores assertions as they are, and queues their sentences to be embedded. Each must have its episode's `seq`.
pub(crate) fn put(
    engine: &Engine,
    commit: &mut Commit<'_>,
    assertions: Vec<Assertion>,
    priority: Priority,
) -> Result<()> {
    let filed: Vec<Filed> = assertions.into_iter().map(|assertion| file(engine, commit, assertion)).collect();
    commit.put_assertions(&filed)?;
    if engine.models.has_embedder() {
        let standing = filed.iter().filter(|(_, it)| it.is_known_at(None) && it.has_sentence());
        let seqs: BTreeSet<i64> = standing.map(|(_, assertion)| assertion.place.0).collect();
        commit.enqueue(JobKind::IndexDerived, &Vec::from_iter(seqs), priority)?;
    }
    refold(engine, commit, filed.into_iter().map(|(group, _)| group).collect())
}

/// Files and folds all of the entity's assertions again, as is needed when its aliases or the predicates have changed.
pub(crate) fn regroup(engine: &Engine, commit: &mut Commit<'_>) -> Result<()> {
    let (mut groups, mut moved) = (BTreeSet::new(), Vec::new());
    for (earlier, assertion) in commit.db.assertions(commit.scope)? {
        let filed = file(engine, commit, assertion);
        groups.insert(filed.0.clone());
        if filed.0 != earlier {
            groups.insert(earlier);
            moved.push(filed);
        }
    }
    commit.put_assertions(&moved)?;
    refold(engine, commit, groups)
}

fn refold(engine: &Engine, commit: &mut Commit<'_>, groups: BTreeSet<GroupKey>) -> Result<()> {
    for group in groups {
        let assertions = commit.db.assertions_in(commit.scope, &group)?;
        put_fold(engine, commit, &group, &assertions)?;
    }
    Ok(())
}

/// Stores the fold of all of a group's assertions, and its rows in the tenant's index.
pub(super) fn put_fold(
    engine: &Engine,
    commit: &mut Commit<'_>,
    group: &GroupKey,
    assertions: &[Assertion],
) -> Result<()> {
    let Some(first) = assertions.first() else { return commit.delete_facts(group) };
    let folded = Folded::new(assertions, &engine.registry);
    if !fact_terms::NOT_INDEXED.contains(&first.claim.predicate.as_str()) {
        commit.put_terms(group, &fact_terms::of_group(&folded, commit.now))?;
    }
    commit.put_facts(group, &folded)
}

pub(super) fn file(engine: &Engine, commit: &Commit<'_>, mut assertion: Assertion) -> Filed {
    let claim = &mut assertion.claim;
    claim.subject =
        name::subject_named(&claim.subject, commit.scope.entity(), &commit.head().profile.aliases).to_owned();
    (GroupKey::of(claim, &engine.registry), assertion)
}
