//! Expiry: an episode loses its text and the notes that copied it, and the other facts learned from it stay.
//!
//! Reads hide expired text at once; the sweep removes it from the store. An episode gets its time of expiry when it is
//! written, so a sweep finds its work by an index. Only the first sweep after the policy changes visits every entity.

use std::collections::{HashMap, HashSet};

use retentio_core::fact::EXPIRED_QUOTE;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Assertion, Episode, Result, Scope, Tenant, TextHash, Time, id};
use retentio_store::{Filed, Intent};

use super::plan::{Holdings, put_changed, stale_vectors};
use crate::config::ForgettingSettings;
use crate::state::Engine;
use crate::write::record;
use crate::{Sweep, Swept};

/// The name under which the store keeps the fingerprint of the policy that all its episodes have been given.
const POLICY: &str = "expiry_policy";

/// When an episode that names no time of its own expires, if the settings say.
pub(crate) fn expiry_of(settings: &ForgettingSettings, episode: &Episode) -> Option<Time> {
    let of_its_kind = episode.kind.as_ref().and_then(|kind| settings.keep_days_by_kind.get(kind)).copied();
    let until_faded = settings.importance_half_life_days.zip(settings.least_importance);
    let until_faded = until_faded.map(|(half_life, least)| half_life * (episode.importance / least).log2().max(0.0));
    let days = of_its_kind.or_else(|| settings.keep_days.into_iter().chain(until_faded).reduce(f64::min))?;
    (!episode.hidden).then(|| episode.time.plus_seconds((days * DAY_SECONDS as f64) as i64))
}

pub(crate) fn sweep(engine: &Engine, tenant: &Tenant, request: Sweep) -> Result<Swept> {
    let swept = run(engine, Some(tenant), request.dry_run)?;
    Ok(Swept { files_pending: !request.dry_run && !super::scrub(engine, true), ..swept })
}

/// Sweeps one tenant, or all.
pub(crate) fn run(engine: &Engine, tenant: Option<&Tenant>, dry_run: bool) -> Result<Swept> {
    let applied = engine.store.read()?.meta(POLICY)?;
    let policy = fingerprint(&engine.config.forgetting).filter(|policy| applied.as_ref() != Some(policy));
    let scopes = match policy {
        Some(_) => engine.all_entities(tenant)?,
        None => engine.store.read()?.entities_to_sweep(tenant, engine.now())?,
    };
    let mut swept = Swept { dry_run, ..Swept::default() };
    for scope in scopes {
        if engine.activity.is_stopping() {
            return Ok(swept);
        }
        let expired = sweep_entity(engine, &scope, dry_run)?;
        swept.episodes += expired;
        swept.entities += usize::from(expired > 0);
    }
    if !dry_run {
        if let Some(policy) = policy.filter(|_| tenant.is_none()) {
            engine.store.write(|db| db.set_meta(POLICY, &policy))?;
        }
        engine.store.sweep_paused()?;
        engine.count(|counters| counters.episodes_expired += swept.episodes as u64);
    }
    Ok(swept)
}

/// None if nothing expires by policy.
fn fingerprint(settings: &ForgettingSettings) -> Option<String> {
    let (days, by_kind, least) = (settings.keep_days, &settings.keep_days_by_kind, settings.least_importance);
    let policy = format!("{days:?} {by_kind:?} {:?}", least.zip(settings.importance_half_life_days));
    (days.is_some() || !by_kind.is_empty() || least.is_some()).then(|| id::derived("policy", &[&policy]))
}

/// Returns how many episodes expire.
fn sweep_entity(engine: &Engine, scope: &Scope, dry_run: bool) -> Result<usize> {
    if dry_run {
        let holdings = Holdings::read(&mut engine.store.read()?, scope)?;
        return Ok(Expiry::new(engine, holdings, engine.now()).expired);
    }
    let expired = engine.store.amend(scope, Intent::Durable, |commit| {
        let expiry = Expiry::new(engine, Holdings::read(&mut commit.db, scope)?, commit.now);
        commit.put_episodes(&expiry.dated)?;
        commit.put_assertions(&expiry.dated_notes)?;
        if expiry.expired > 0 {
            commit.removes_text()?;
            // No fold holds a quote, so none changes.
            commit.put_assertions(&expiry.unquoted)?;
            commit.delete_assertions(&expiry.lost.iter().map(|(_, lost)| lost.id.as_str()).collect::<Vec<_>>())?;
            put_changed(engine, commit, &expiry.changed, &expiry.vectors)?;
        }
        record::refold(
            engine,
            commit,
            expiry.dated_notes.into_iter().chain(expiry.lost).map(|(group, _)| group).collect(),
        )?;
        Ok(expiry.expired)
    })?;
    engine.cache.forget(scope);
    Ok(expired.unwrap_or(0))
}

/// What a sweep does to one entity.
#[derive(Default)]
struct Expiry {
    expired: usize,
    /// Episodes that only get a time of expiry from the policy.
    dated: Vec<Episode>,
    /// Their notes.
    dated_notes: Vec<Filed>,
    /// Those that lose their text, or a summary that read such text.
    changed: Vec<Episode>,
    unquoted: Vec<Filed>,
    /// The notes of the episodes that expire.
    lost: Vec<Filed>,
    vectors: Vec<(i64, TextHash)>,
}

impl Expiry {
    fn new(engine: &Engine, holdings: Holdings, now: Time) -> Self {
        let end = |episode: &Episode| episode.expires_at.or_else(|| expiry_of(&engine.config.forgetting, episode));
        let is_due = |episode: &&Episode| !episode.expired && end(episode).is_some_and(|end| end <= now);
        let due: HashSet<String> = holdings.episodes.iter().filter(is_due).map(|episode| episode.id.clone()).collect();
        let mut expiry = Self { expired: due.len(), ..Self::default() };
        for mut episode in holdings.episodes {
            let was_undated = episode.expires_at.is_none();
            episode.expires_at = end(&episode);
            if due.contains(&episode.id) {
                episode.expire();
            } else if episode.summary_sources.iter().all(|id| !due.contains(id)) {
                expiry.dated.extend((was_undated && episode.expires_at.is_some()).then_some(episode));
                continue;
            }
            (episode.generated_summary, episode.summary_sources) = (None, Vec::new());
            expiry.changed.push(episode);
        }
        let mut kept = holdings.assertions;
        expiry.lost = kept.extract_if(.., |(_, it)| due.contains(&it.episode) && it.copies_words()).collect();
        expiry.vectors = stale_vectors(engine, &holdings.scope, &expiry.changed, &kept, &holdings.vectors);
        let dates: HashMap<&String, _> = expiry.dated.iter().map(|episode| (&episode.id, episode.expires_at)).collect();
        for (group, mut assertion) in kept {
            if due.contains(&assertion.episode) && !assertion.claim.quote.is_empty() {
                EXPIRED_QUOTE.clone_into(&mut assertion.claim.quote);
                expiry.unquoted.push((group, assertion));
            } else if let Some(&expires_at) = dates.get(&assertion.episode).filter(|_| assertion.copies_words()) {
                expiry.dated_notes.push((group, Assertion { expires_at, ..assertion }));
            }
        }
        expiry
    }
}
