//! Comparing what is derived with its sources, one entity at a time.

use std::collections::{BTreeMap, HashSet};

use retentio_core::fold::{Folded, GroupKey};
use retentio_core::{Assertion, Code, Episode, Result, Scope, TextHash};
use retentio_store::{Db, Embedded, Filed, Intent};

use super::{Check, Verdict};
use crate::state::{Engine, embedded_text, passage_hashes};

const REBUILD: &str = "run `retentio doctor --rebuild`";
const ENTITIES_NAMED: usize = 3;
/// A stored vector has length 1, but for rounding.
const LENGTH_TOLERANCE: f32 = 1e-3;

/// What is wrong with one entity.
#[derive(Default, PartialEq)]
struct Flaws {
    facts: bool,
    vectors: bool,
    stranded_jobs: bool,
}

pub(super) fn examine(engine: &Engine) -> Result<Vec<Check>> {
    let (scopes, mut flawed) = (engine.all_entities(None)?, Vec::new());
    for scope in &scopes {
        let flaws = confirmed_flaws(engine, scope).map_err(|error| error.within(named(scope)))?;
        flawed.extend((flaws != Flaws::default()).then_some((scope, flaws)));
    }
    let fault = |name, problem: &str, has_it: fn(&Flaws) -> bool| {
        let scopes: Vec<&Scope> = flawed.iter().filter(|(_, flaws)| has_it(flaws)).map(|(scope, _)| *scope).collect();
        (!scopes.is_empty())
            .then(|| Check::new(name, Verdict::Fault, format!("{problem} {}; {REBUILD}", list(&scopes))))
    };
    let well = |name, detail: &str| Check::new(name, Verdict::Ok, detail);

    let mut checks = vec![
        fault("facts", "they are not what the assertions give in", |flaws| flaws.facts)
            .unwrap_or_else(|| well("facts", &format!("equal to a fresh fold (entities: {})", scopes.len()))),
    ];
    if engine.models.has_embedder() {
        checks.push(
            fault("vectors", "some are missing or damaged in", |flaws| flaws.vectors)
                .unwrap_or_else(|| well("vectors", "every searchable text has one, or a job to make it")),
        );
    }
    checks
        .push(fault("jobs", "some are in no queue in", |flaws| flaws.stranded_jobs).map_or_else(|| jobs(engine), Ok)?);
    Ok(checks)
}

fn jobs(engine: &Engine) -> Result<Check> {
    let queue = crate::admin::status::queue(&mut engine.store.read()?, None)?;
    let (state, detail) = match (queue.failed, queue.pending) {
        (0, 0) => (Verdict::Ok, "none pending, none failed".to_owned()),
        (0, pending) => {
            let (age, remedy) = (queue.oldest_seconds, "`serve` or `worker` runs them, or `retentio jobs retry`");
            (Verdict::Warning, format!("{pending} pending, the oldest for {age:.0} s; {remedy}"))
        }
        (failed, _) => {
            let remedy = "see why with `retentio jobs list --failed`, then run `retentio jobs retry`, for each tenant";
            (Verdict::Fault, format!("{failed} failed; {remedy}"))
        }
    };
    Ok(Check::new("jobs", state, detail))
}

/// A write between two reads looks like a flaw, so one that is seen is looked for again under the entity's lock.
fn confirmed_flaws(engine: &Engine, scope: &Scope) -> Result<Flaws> {
    let seen = flaws(engine, &mut engine.store.read()?, scope)?;
    if seen == Flaws::default() {
        return Ok(seen);
    }
    let locked = engine.store.amend(scope, Intent::Rewritable, |commit| flaws(engine, &mut commit.db, scope));
    Ok(locked.map_or(seen, Option::unwrap_or_default))
}

fn flaws(engine: &Engine, db: &mut Db<'_>, scope: &Scope) -> Result<Flaws> {
    let (episodes, filed) = (db.episodes_since(scope, 0)?, db.assertions(scope)?);
    // A derived row that cannot be read is a flaw. A source that cannot is an error, which no rebuild would mend.
    let is_flawed = |whole: Result<bool>| match whole {
        Err(error) if error.code == Code::StoreIncompatible => Ok(true),
        whole => whole.map(|whole| !whole),
    };
    let vectors = engine.models.has_embedder() && is_flawed(has_its_vectors(engine, db, scope, &episodes, &filed))?;
    let has_lost_claims = !unrecorded(&episodes, &filed).is_empty();
    let stored = db.facts_since(scope, 0).map(BTreeMap::from_iter);
    let facts = has_lost_claims || is_flawed(stored.map(|stored| stored == fresh_folds(engine, filed)))?;
    Ok(Flaws { facts, vectors, stranded_jobs: db.count_stranded_jobs(scope)? > 0 })
}

/// The episodes that came with claims which are in force, and yet have no assertions.
pub(super) fn unrecorded<'a>(episodes: &'a [Episode], filed: &[Filed]) -> Vec<&'a Episode> {
    let recorded: HashSet<&String> = filed.iter().map(|(_, assertion)| &assertion.episode).collect();
    let has_claims = |episode: &Episode| episode.supplied.as_ref().is_some_and(|supplied| !supplied.claims.is_empty());
    let in_force = episodes.iter().filter(|episode| !episode.quarantined && episode.revised_by.is_none());
    in_force.filter(|episode| has_claims(episode) && !recorded.contains(&episode.id)).collect()
}

fn fresh_folds(engine: &Engine, filed: Vec<Filed>) -> BTreeMap<GroupKey, Folded> {
    let mut groups: BTreeMap<GroupKey, Vec<Assertion>> = BTreeMap::new();
    for (_, assertion) in filed {
        groups.entry(GroupKey::of(&assertion.claim, &engine.registry)).or_default().push(assertion);
    }
    groups.into_iter().map(|(group, assertions)| (group, Folded::new(&assertions, &engine.registry))).collect()
}

fn has_its_vectors(
    engine: &Engine,
    db: &mut Db<'_>,
    scope: &Scope,
    episodes: &[Episode],
    filed: &[Filed],
) -> Result<bool> {
    let jobs = db.jobs_between(scope, 0, i64::MAX)?;
    let queued: HashSet<i64> = jobs.iter().filter(|job| job.kind.embeds()).map(|job| job.seq).collect();
    let model = db.meta(crate::state::models::TARGET)?.unwrap_or_default();
    let is_unit = |it: &&Embedded| (it.vector.cosine(&it.vector) - 1.0).abs() < LENGTH_TOLERANCE;
    let embedded = db.embedded_by(scope, &model)?;
    let held: HashSet<(i64, TextHash)> = embedded.iter().filter(is_unit).map(|it| (it.seq, it.hash)).collect();

    let searchable = episodes.iter().filter(|episode| episode.is_searchable());
    let passages =
        searchable.flat_map(|episode| passage_hashes(&engine.config, episode).map(|hash| (episode.seq, hash)));
    let standing = filed.iter().map(|(_, assertion)| assertion).filter(|it| it.is_known_at(None) && it.has_sentence());
    let sentences = standing.map(|it| (it.place.0, TextHash::of(&embedded_text(&it.claim.text, scope.entity()))));
    Ok(passages.chain(sentences).all(|(seq, hash)| queued.contains(&seq) || held.contains(&(seq, hash))))
}

pub(super) fn named(scope: &Scope) -> String {
    format!("{:?} of tenant {}", scope.entity(), scope.tenant().as_str())
}

fn list(scopes: &[&Scope]) -> String {
    let first: Vec<String> = scopes.iter().take(ENTITIES_NAMED).map(|scope| named(scope)).collect();
    match scopes.len() - first.len() {
        0 => first.join(", "),
        others => format!("{} and {others} more", first.join(", ")),
    }
}
