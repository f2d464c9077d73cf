//! Expiry: an episode loses its text and the notes that copied it. Its other facts go too if it named its own time,
//! and stay under a retention policy.
//!
//! Reads hide expired text at once; the sweep removes it from the store. An episode gets its time of expiry when it is
//! written, so a sweep finds its work by an index. Only the first sweep after the policy changes visits every entity.

use std::collections::HashSet;

use retentio_core::time::DAY_SECONDS;
use retentio_core::{Episode, Result, Scope, Tenant, Time, id};
use retentio_store::{Intent, Listing, Sight};

use super::editing::{Edit, Editor, SLICE};
use super::forget::wishes;
use crate::config::ForgettingSettings;
use crate::read::records::{Record, for_each_page};
use crate::state::{Caller, Engine};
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

pub(crate) fn sweep(caller: Caller<'_>, request: Sweep) -> Result<Swept> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let swept = run(engine, Some(tenant), request.dry_run)?;
    Ok(Swept { files_pending: !request.dry_run && !super::forget::scrub(engine, true), ..swept })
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
        if !dry_run {
            wishes::erase_due(engine, &scope)?;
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
    let (mut editor, now) = (Editor::new(engine, scope)?, engine.store.read()?.now()?);
    let end = |episode: &Episode| episode.expires_at.or_else(|| expiry_of(&engine.config.forgetting, episode));
    let (mut due, mut seqs, mut summaries) = (HashSet::new(), Vec::new(), Vec::new());
    for_each_page(
        engine,
        scope,
        Listing { sight: Sight::Everything, with_hidden: true, ..Listing::default() },
        |page| {
            for episode in page.into_iter().filter(|episode| !episode.expired) {
                let is_due = end(&episode).is_some_and(|end| end <= now);
                if is_due || end(&episode) != episode.expires_at {
                    seqs.push(episode.seq);
                    due.extend(is_due.then_some(episode.id));
                } else if !episode.summary_sources.is_empty() {
                    summaries.push((episode.seq, episode.summary_sources));
                }
            }
            Ok(())
        },
    )?;
    if dry_run {
        return Ok(due.len());
    }
    // These come first, since nothing would lead to them once the others have been swept.
    let summaries = summaries.into_iter().filter(|(_, sources)| sources.iter().any(|id| due.contains(id)));
    seqs.splice(..0, summaries.map(|(seq, _)| seq));
    let judge = |before: Record| {
        let mut after = before.clone();
        after.episode.expires_at = end(&before.episode);
        if before.episode.summary_sources.iter().any(|id| due.contains(id)) {
            after.drop_summary();
        }
        for (_, assertion) in after.assertions.iter_mut().filter(|(_, it)| it.expires_with(&before.episode)) {
            assertion.expires_at = after.episode.expires_at;
        }
        if due.contains(&before.episode.id) {
            after.expire();
        }
        Ok(Edit::between(before, after, Vec::new()))
    };
    if !due.is_empty() {
        editor.drop_digests()?;
    }
    for seqs in seqs.chunks(SLICE) {
        engine.store.amend(scope, Intent::Durable, |commit| {
            editor.edit(commit, seqs, &judge)?;
            editor.refold(commit, true)
        })?;
    }
    engine.cache.forget(scope);
    Ok(due.len())
}
