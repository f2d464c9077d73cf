//! Background work. A job commits with its episode, so it cannot be lost; a worker leases an entity's queue, calls its
//! model outside any transaction, and commits the result with the job's end.
//!
//! A job runs at least once, so what it commits must be the same if it runs twice. Another process's new jobs are
//! noticed by polling, a little late.

mod chores;
mod consolidate;
mod index;
mod link;
mod workers;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use retentio_core::{Code, Episode, Error, Result, Scope, Time, json};
use retentio_store::{Commit, Intent, Job, JobKind, Lease, Priority};
pub(crate) use workers::Workers;

use crate::config::{EmbedderProvider, ExtractorKind};
use crate::state::Engine;
use crate::state::cache::digests;

/// Short, so that work resumes soon after a crash. A worker renews it for as long as its model takes.
const LEASE_SECONDS: i64 = 10;
const BATCH_JOBS: usize = 64;
/// Each commit folds again all the facts of the predicates that it touches, so history is read in larger batches.
const HISTORY_JOBS: usize = 512;
const HISTORY_BYTES: usize = 1 << 20;
/// How long a worker rests before it hands back a batch that has to wait.
const GIVING_WAY: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF_SECONDS: i64 = 3_600;

/// The next due jobs of one leased queue, each with its episode, in order.
pub(crate) struct Batch {
    lease: Lease,
    pub jobs: Vec<(Job, Episode)>,
}

/// What became of a batch's jobs. Those in neither list stay due.
#[derive(Default)]
pub(crate) struct Outcome {
    pub done: Vec<Job>,
    pub failed: Vec<(Job, Error)>,
    /// How long the entity must wait for its next batch.
    pub pause_seconds: i64,
}

impl Batch {
    pub fn scope(&self) -> &Scope {
        &self.lease.scope
    }

    fn is_live(&self) -> bool {
        self.jobs.iter().any(|(job, _)| job.priority == Priority::Live)
    }

    /// Runs `work` under the entity's lock, and ends the jobs and the lease in the same commit. If the lease has been
    /// lost, or the entity erased, nothing is written.
    pub fn settle(
        &self,
        engine: &Engine,
        intent: Intent,
        work: impl FnOnce(&mut Commit<'_>) -> Result<Outcome>,
    ) -> Result<()> {
        let outcome = engine.store.amend(self.scope(), intent, |commit| {
            if !commit.holds(&self.lease)? {
                return Ok(Outcome::default());
            }
            let outcome = work(commit)?;
            commit.finish_jobs(&outcome.done)?;
            for (job, error) in &outcome.failed {
                let mut cause = error.detail.clone();
                json::mend_text(&mut cause);
                commit.postpone_job(job, &cause, next_attempt(engine, job, error, commit.now))?;
            }
            commit.release(&self.lease, commit.now.plus_seconds(outcome.pause_seconds))?;
            Ok(outcome)
        })?;
        let outcome = outcome.unwrap_or_default();
        if let Some((_, error)) = outcome.failed.first() {
            tracing::warn!(
                kind = self.lease.kind.as_str(),
                jobs = outcome.failed.len(),
                code = error.code.as_str(),
                "jobs failed"
            );
        }
        engine.count(|counters| {
            counters.jobs_done += outcome.done.len() as u64;
            counters.job_attempts_failed += outcome.failed.len() as u64;
        });
        Ok(())
    }

    /// Counts one failed attempt against every job.
    fn fail(&self, engine: &Engine, error: &Error) -> Result<()> {
        let failed = self.jobs.iter().map(|(job, _)| (job.clone(), error.clone())).collect();
        self.settle(engine, Intent::Rewritable, |_| Ok(Outcome { failed, ..Outcome::default() }))
    }
}

/// None when the job has failed for good.
fn next_attempt(engine: &Engine, job: &Job, error: &Error, now: Time) -> Option<Time> {
    // A full disk is no fault of the job's, however long it lasts.
    let is_spent = error.code != Code::StoreUnavailable && job.attempts + 1 >= i64::from(engine.config.jobs.attempts);
    if error.code == Code::ModelRefused || is_spent {
        return None;
    }
    let backoff = 1 << (2 * job.attempts).clamp(0, 20);
    let asked = error.retry_after.map_or(0, |wait| wait.as_secs_f64().ceil() as i64);
    Some(now.plus_seconds(asked.max(backoff).min(LONGEST_BACKOFF_SECONDS)))
}

/// Runs every batch that is due, and returns how many there were.
pub(crate) fn run_due(engine: &Engine) -> Result<usize> {
    let mut batches = 0;
    loop {
        let before = batches;
        for kind in JobKind::ALL {
            batches += usize::from(run_once(engine, kind)?.is_some());
        }
        if batches == before && !digest_once(engine) {
            return engine.store.scrub(chores::SCRUB_PATIENCE).map(|()| batches);
        }
    }
}

/// Runs one batch of this kind, if there is one, and returns it.
fn run_once(engine: &Engine, kind: JobKind) -> Result<Option<Batch>> {
    if kind.embeds() && !index::is_possible(engine) {
        return Ok(None);
    }
    let Some(lease) = engine.store.claim(kind, LEASE_SECONDS)? else { return Ok(None) };
    let renewed = engine.activity.keep_renewed(&lease);
    let batch = load(engine, lease)?;
    let run = || match kind {
        JobKind::Consolidate if is_behind_embedding(engine, &batch)? => {
            std::thread::sleep(GIVING_WAY);
            batch.settle(engine, Intent::Rewritable, |_| Ok(Outcome::default()))
        }
        JobKind::Consolidate => consolidate::run(engine, &batch),
        JobKind::Link => link::run(engine, &batch),
        JobKind::Index | JobKind::IndexDerived => index::run(engine, &batch),
    };
    let crashed = |_| Err(Error::new(Code::Internal, "the job crashed; please report this"));
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(crashed).or_else(|error| batch.fail(engine, &error))?;
    drop(renewed);
    if kind.embeds() || !engine.models.has_embedder() {
        write_digest(engine, batch.scope());
    }
    Ok(Some(batch))
}

/// Whether these are bulk jobs that should wait until their entity can be searched. The reader and a local embedder
/// share the cores, so side by side each would take twice as long.
fn is_behind_embedding(engine: &Engine, batch: &Batch) -> Result<bool> {
    let config = &engine.config;
    let share_the_cores =
        config.extraction.extractor == ExtractorKind::Local && config.embedder.provider == EmbedderProvider::Local;
    if batch.is_live() || !share_the_cores || !engine.has_workers() || !index::is_possible(engine) {
        return Ok(false);
    }
    let mut db = engine.store.read()?;
    let now = db.now()?;
    Ok(!db.due_jobs(batch.scope(), JobKind::Index, now, 1)?.is_empty())
}

/// Attends to one entity that has asked for digests, and says whether there was one.
fn digest_once(engine: &Engine) -> bool {
    engine.activity.next_undigested().map(|scope| write_digest(engine, &scope)).is_some()
}

/// A failure here only makes loads slower, so it fails no job.
fn write_digest(engine: &Engine, scope: &Scope) {
    match digests::write_next(engine, scope) {
        Ok(true) => engine.activity.ask_for_digests(scope),
        Ok(false) => {}
        Err(error) => tracing::warn!(%error, "cannot write a digest"),
    }
}

fn load(engine: &Engine, lease: Lease) -> Result<Batch> {
    let mut db = engine.store.read()?;
    let now = db.now()?;
    let is_unpaid = engine.models.extractor.as_ref().is_some_and(|extractor| !extractor.conduct().is_paid);
    let most = if lease.kind == JobKind::Link || lease.kind == JobKind::Consolidate && is_unpaid {
        HISTORY_JOBS
    } else {
        BATCH_JOBS
    };
    let mut due = db.due_jobs(&lease.scope, lease.kind, now, most)?;
    // A live job does not wait for the bulk ones that would fill its batch.
    let priority = due.first().map(|job| job.priority);
    due.retain(|job| Some(job.priority) == priority);
    let mut episodes: Vec<Episode> = Vec::new();
    for jobs in due.chunks(BATCH_JOBS) {
        episodes.extend(db.episodes_by_seq(&lease.scope, &jobs.iter().map(|job| job.seq).collect::<Vec<_>>())?);
        if episodes.iter().map(|episode| episode.content.len()).sum::<usize>() > HISTORY_BYTES {
            break;
        }
    }
    let with_job = |episode: Episode| Some((due.iter().find(|job| job.seq == episode.seq)?.clone(), episode));
    Ok(Batch { jobs: episodes.into_iter().filter_map(with_job).collect(), lease })
}
