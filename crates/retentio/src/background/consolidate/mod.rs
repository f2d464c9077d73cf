//! Consolidation: from episodes to assertions.
//!
//! The extractor runs outside any transaction, and its findings need only their own episodes still to exist. So new
//! writes never waste a call. A language model gets one reading for each commit: a later failure cannot undo a call that
//! has been paid for, and each call sees the facts from the one before. A crash between the reply and the commit does
//! repeat that one call.

mod findings;
mod reading;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use findings::Learned;
use reading::Stretch;
use retentio_core::fact::EXPIRED_QUOTE;
use retentio_core::link::WISH;
use retentio_core::{Episode, Result, Scope};
use retentio_store::{Commit, Intent, Job, JobKind, Priority};

use super::{Batch, Outcome};
use crate::state::{Engine, embedded_text, passage_hashes};
use crate::write::forget::wishes;
use crate::write::record;

/// How many times a paid-for result is offered to a store that is busy or out of reach.
const COMMIT_ATTEMPTS: usize = 3;

pub(crate) fn run(engine: &Engine, batch: &Batch) -> Result<()> {
    let started = Instant::now();
    let extractor = engine.models.extractor.as_deref();
    let (readable, passed_over): (Vec<_>, Vec<_>) =
        batch.jobs.iter().partition(|(_, episode)| extractor.is_some() && episode.is_readable());
    let is_paid = extractor.is_some_and(|extractor| extractor.conduct().is_paid);
    let (mut learned, mut failed) = (Vec::new(), Vec::new());
    let mut pause_seconds = 0;
    for stretch in reading::stretches(engine, batch.scope(), &readable)? {
        let Some(extractor) = extractor.filter(|_| stretch.can_hold_facts()) else {
            learned.push((stretch, Learned::default()));
            continue;
        };
        let called = Instant::now();
        let outcome = findings::learn(engine, batch.scope(), extractor, &stretch, &learned);
        if is_paid {
            let asked = outcome.as_ref().err().map_or(0, |error| error.retry_after.map_or(1, |wait| wait.as_secs()));
            pause_seconds = asked.min(3_600).max(engine.config.extraction.pause_seconds.into()) as i64;
        }
        match outcome {
            Ok(found) => learned.push((stretch, found)),
            Err(error) => {
                // A model that hangs is left alone for as long again, so that no caller waits through it twice.
                let timeout = Duration::from_secs(engine.config.llm.timeout_seconds);
                let has_hung = error.retry_after.is_none() && called.elapsed() >= timeout;
                let error = if has_hung { error.retry_after(timeout) } else { error };
                failed.extend(stretch.jobs.into_iter().map(|job| (job, error.clone())));
            }
        }
        if is_paid {
            break;
        }
    }

    let settle = || {
        batch.settle(engine, if is_paid { Intent::Durable } else { Intent::Rewritable }, |commit| {
            let mut done = record_all(engine, commit, &learned)?;
            done.extend(passed_over.iter().map(|(job, _)| job.clone()));
            Ok(Outcome { done, failed: failed.clone(), pause_seconds })
        })
    };
    (1..COMMIT_ATTEMPTS).fold(settle(), |settled, _| {
        settled.or_else(|error| if error.code.is_transient() { settle() } else { Err(error) })
    })?;
    count(engine, &learned, started);
    Ok(())
}

/// The sentences of an episode's assertions, to be embedded.
pub(crate) fn derived_texts(engine: &Engine, scope: &Scope, episode: &Episode) -> Result<Vec<String>> {
    let filed = engine.store.read()?.assertions_of(scope, &[&episode.id])?.into_iter();
    Ok(filed
        .filter(|(_, assertion)| assertion.is_known_at(None) && assertion.has_sentence())
        .map(|(_, assertion)| embedded_text(&assertion.claim.text, scope.entity()))
        .collect())
}

/// Records what is still good of what was learned, and returns the jobs that are done. A turn whose findings rest on
/// something that was erased meanwhile keeps its job, and is read again.
fn record_all(engine: &Engine, commit: &mut Commit<'_>, learned: &[(Stretch, Learned)]) -> Result<Vec<Job>> {
    let turns = learned.iter().flat_map(|(stretch, _)| &stretch.turns).map(|turn| &turn.id);
    let ids: Vec<&str> =
        turns.chain(learned.iter().flat_map(|(_, found)| found.sources())).map(String::as_str).collect();
    let stored = commit.db.episodes_by_id(commit.scope, &ids)?;
    let stored: HashMap<&String, &Episode> = stored.iter().map(|episode| (&episode.id, episode)).collect();
    let all_exist = |ids: &[String]| ids.iter().all(|id| stored.contains_key(id));

    let (mut done, mut read, mut assertions, mut changed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (stretch, found) in learned {
        for (job, turn) in stretch.jobs.iter().zip(&stretch.turns) {
            let Some(&episode) = stored.get(&turn.id) else { continue };
            let own = || found.assertions.iter().filter(|assertion| assertion.episode == episode.id);
            let is_host = found.host.as_ref() == Some(&episode.id);
            let summary = found.summary.as_ref().filter(|_| is_host);
            let is_sound = own().all(|assertion| all_exist(&assertion.read))
                && summary.is_none_or(|summary| all_exist(&summary.read));
            if !is_sound || !commit.db.is_job_unchanged(commit.scope, job)? {
                continue;
            }
            done.push(job.clone());
            if !episode.consolidate || episode.revised_by.is_some() || episode.quarantined {
                continue;
            }
            read.push(episode);
            for mut assertion in
                own().filter(|assertion| !(episode.expired && assertion.expires_with(episode))).cloned()
            {
                assertion.recorded_at = commit.now;
                assertion.expires_at = episode.expires_at.filter(|_| assertion.expires_with(episode));
                if episode.expired {
                    EXPIRED_QUOTE.clone_into(&mut assertion.claim.quote);
                }
                assertions.push(assertion);
            }
            let mut next = episode.clone();
            let summary = summary.filter(|summary| summary.read.iter().all(|id| !stored[id].expired));
            next.generated_summary = summary.map(|summary| summary.text.clone());
            next.summary_sources = summary.map(|summary| summary.read.clone()).unwrap_or_default();
            next.sentiment = next.sentiment.or(found.sentiment.filter(|_| is_host));
            if episode.wish.is_none() && !episode.expired && own().any(|it| it.claim.is_cue_of(WISH)) {
                // In an import or a second reading, a wish only hides.
                wishes::take_up(
                    commit,
                    &mut next,
                    job.priority == Priority::Live && job.queued_at <= episode.recorded_at,
                );
            }
            if next != *episode && !episode.expired {
                changed.push((episode, next));
            }
        }
    }
    let priority = done.first().map_or(Priority::Bulk, |job| job.priority);
    record::replace(engine, commit, &read, assertions, priority)?;
    put_summaries(engine, commit, changed, priority)?;
    commit.count_unsupported(learned.iter().map(|(_, found)| found.unsupported_language as i64).sum())?;
    Ok(done)
}

/// Stores episodes whose generated summary, sentiment or wish has changed. Each is given as it was, and as it is to be.
fn put_summaries(
    engine: &Engine,
    commit: &mut Commit<'_>,
    changed: Vec<(&Episode, Episode)>,
    priority: Priority,
) -> Result<()> {
    let mut stale = Vec::new();
    for (earlier, next) in changed.iter().filter(|(earlier, _)| earlier.generated_summary.is_some()) {
        let kept: HashSet<_> = passage_hashes(&engine.config, next).collect();
        stale.extend(
            passage_hashes(&engine.config, earlier).filter(|hash| !kept.contains(hash)).map(|hash| (next.seq, hash)),
        );
    }
    commit.delete_vectors(&stale)?;
    let episodes: Vec<Episode> = changed.into_iter().map(|(_, next)| next).collect();
    let to_embed =
        episodes.iter().filter(|episode| episode.generated_summary.is_some() && engine.models.has_embedder());
    commit.enqueue(JobKind::IndexDerived, &to_embed.map(|episode| episode.seq).collect::<Vec<_>>(), priority)?;
    commit.put_episodes(&episodes)
}

fn count(engine: &Engine, learned: &[(Stretch, Learned)], started: Instant) {
    let total = |part: fn(&(Stretch, Learned)) -> usize| learned.iter().map(part).sum::<usize>() as u64;
    let turns = total(|(stretch, _)| stretch.turns.len());
    let assertions = total(|(_, found)| found.assertions.iter().filter(|it| it.has_sentence()).count());
    let (rejected, unsupported) = (total(|(_, found)| found.rejected), total(|(_, found)| found.unsupported_language));
    let confidence: f64 =
        learned.iter().flat_map(|(_, found)| &found.assertions).map(|kept| kept.claim.confidence).sum();
    let seconds = started.elapsed().as_secs_f64();
    tracing::debug!(turns, assertions, rejected, unsupported, seconds, "consolidated a batch");
    engine.count(|counters| {
        counters.consolidation_batches += 1;
        counters.consolidation_seconds += seconds;
        counters.episodes_consolidated += turns;
        counters.assertions_learned += assertions;
        counters.assertions_confidence += confidence;
        counters.assertions_rejected += rejected;
        counters.replacements_refused += total(|(_, found)| found.replacements_refused);
        counters.unsupported_language += unsupported;
    });
}
