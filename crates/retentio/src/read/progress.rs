//! Waiting for background work, and saying how far it has got.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use retentio_core::{Result, Scope};
use retentio_store::{Job, JobKind};

use crate::api::deadline;
use crate::state::{Engine, View};
use crate::{Settle, Settled, State, Wait};

/// How often to look for the progress of another process.
const POLL: Duration = Duration::from_millis(100);
/// A job whose next attempt is further off than this is reported, and not waited for.
const PATIENCE_SECONDS: i64 = 10;
/// A read waits this long for earlier writes, or half of its deadline, and not at all for more jobs than so many.
const READ_PATIENCE: Duration = Duration::from_secs(3);
const MOST_AWAITED: usize = 128;

/// Every kind of job. One that queues another comes before it.
pub(crate) const ALL_WORK: [JobKind; 4] = [JobKind::Consolidate, JobKind::Link, JobKind::Index, JobKind::IndexDerived];

pub(crate) fn settle(view: View<'_>, request: Settle) -> Result<Settled> {
    let (engine, scope) = (view.engine, view.scope);
    let last_seq = engine.store.read()?.head(scope)?.map_or(0, |head| head.last_seq);
    let wait = request.wait.unwrap_or(Wait::Consolidated);
    let mut degraded = until(engine, scope, last_seq, wait, deadline::after(request.deadline_ms))?;
    let mut db = engine.store.read()?;
    let mut in_sight = |failed| db.jobs_in_sight(scope, view.sight(), failed, usize::MAX);
    let seen: HashSet<(JobKind, i64)> = [in_sight(false)?, in_sight(true)?].concat().into_iter().collect();
    let mut jobs = db.jobs_between(scope, 0, last_seq)?;
    jobs.retain(|job| seen.contains(&(job.kind, job.seq)));
    degraded.extend(failure_among(&jobs));
    let failed = jobs.iter().filter(|job| job.due_at.is_none()).count();
    Ok(Settled { pending: jobs.len() - failed, failed, degraded })
}

/// Lets a read see the writes before it: waits briefly for their jobs of these kinds, and says so if they are not done.
pub(crate) fn catch_up(view: View<'_>, kinds: &[JobKind], deadline: Option<Instant>) -> Result<Option<String>> {
    let (engine, scope) = (view.engine, view.scope);
    let pending = || {
        let mut jobs = engine.store.read()?.jobs_in_sight(scope, view.usual_sight(), false, MOST_AWAITED + 1)?;
        let is_backlog = jobs.len() > MOST_AWAITED;
        jobs.retain(|(kind, _)| is_backlog || kinds.contains(kind));
        Result::<_>::Ok(jobs)
    };
    let mut jobs = pending()?;
    let Some(last) = jobs.iter().map(|&(_, seq)| seq).max() else { return Ok(None) };
    if engine.has_workers() && jobs.len() <= MOST_AWAITED {
        if kinds.contains(&JobKind::Index) {
            // The search would wait for the model to load anyway, and reports its failure itself.
            let _ = engine.models.embedder(&engine.store, deadline);
        }
        let left = deadline.map_or(READ_PATIENCE, |deadline| deadline.saturating_duration_since(Instant::now()) / 2);
        let (limit, _waiter) = (Instant::now() + left.min(READ_PATIENCE), engine.activity.hurry());
        let is_slow = engine.models.extractor.as_ref().is_some_and(|extractor| extractor.conduct().is_paid);
        for &kind in kinds.iter().filter(|&&kind| kind != JobKind::Consolidate || !is_slow) {
            until_done(engine, scope, kind, last, Some(limit))?;
        }
        jobs = pending()?;
        jobs.retain(|&(_, seq)| seq <= last);
    }
    Ok(match jobs.iter().map(|&(kind, _)| kind).find(|kind| *kind == JobKind::Index && kinds.contains(kind)) {
        _ if jobs.is_empty() => None,
        Some(_) => Some(
            "some writes are not yet embedded, and are found only by their words; `settle` waits for them".to_owned(),
        ),
        None => Some("some writes are still being read for facts; `settle` waits for them".to_owned()),
    })
}

/// Waits for the jobs of the episodes up to `last_seq`, and returns why it stopped short, if it did.
pub(crate) fn until(
    engine: &Engine,
    scope: &Scope,
    last_seq: i64,
    wait: Wait,
    deadline: Option<Instant>,
) -> Result<Vec<String>> {
    let kinds: &[JobKind] = match wait {
        Wait::Stored => &[],
        Wait::Searchable => &[JobKind::Index],
        Wait::Consolidated => &ALL_WORK,
    };
    let _waiter = (!kinds.is_empty()).then(|| engine.activity.hurry());
    let mut reasons = Vec::new();
    for &kind in kinds {
        reasons.extend(until_done(engine, scope, kind, last_seq, deadline)?.filter(|reason| !reasons.contains(reason)));
    }
    Ok(reasons)
}

fn until_done(
    engine: &Engine,
    scope: &Scope,
    kind: JobKind,
    last_seq: i64,
    deadline: Option<Instant>,
) -> Result<Option<String>> {
    let started = Instant::now();
    loop {
        let seen = engine.activity.progress.count();
        let mut db = engine.store.read()?;
        let soon = db.now()?.plus_seconds(PATIENCE_SECONDS);
        if !db.has_due_job(scope, kind, last_seq, soon)? {
            return Ok(None);
        }
        drop(db);
        if kind.embeds() && engine.has_workers() {
            if !engine.models.has_embedder() {
                return Ok(None);
            }
            if let Some(problem) = engine.models.embedding_problem(&engine.store) {
                return Ok(Some(format!("searchable by words alone, for now: {problem}")));
            }
        }
        if let Some(trouble) = engine.activity.trouble_since(started) {
            return Ok(Some(format!("background work has to wait: {trouble}")));
        }
        let left = deadline.map_or(POLL, |deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Ok(Some("the deadline passed; the work goes on in the background".to_owned()));
        }
        engine.activity.progress.wait(seen, left.min(POLL));
    }
}

/// The unfinished jobs of some episodes.
pub(crate) struct Progress(HashMap<i64, Vec<Job>>);

impl Progress {
    pub fn read(engine: &Engine, scope: &Scope, seqs: &[i64]) -> Result<Self> {
        let mut jobs: HashMap<i64, Vec<Job>> = seqs.iter().map(|&seq| (seq, Vec::new())).collect();
        if let Some((&first, &last)) = seqs.iter().min().zip(seqs.iter().max()) {
            for job in engine.store.read()?.jobs_between(scope, first, last)? {
                jobs.entry(job.seq).and_modify(|jobs| jobs.push(job));
            }
        }
        Ok(Self(jobs))
    }

    pub fn state(&self, seq: i64) -> State {
        match self.0.get(&seq).map_or(&[][..], Vec::as_slice) {
            [] => State::Consolidated,
            jobs if jobs.iter().any(|job| job.due_at.is_none()) => State::Failed,
            jobs if jobs.iter().any(|job| job.kind == JobKind::Index) => State::Stored,
            _ => State::Searchable,
        }
    }

    pub fn failure(&self) -> Option<String> {
        failure_among(self.0.values().flatten())
    }
}

fn failure_among<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Option<String> {
    let (job, error) = jobs.into_iter().find_map(|job| Some((job, job.error.as_ref()?)))?;
    let next =
        if job.due_at.is_some() { "it will be tried again" } else { "run `retentio jobs retry` when that is mended" };
    Some(format!("a job ({}) failed: {error}; {next}", job.kind.as_str()))
}

/// Says that some turns gave no facts because of their language, and names the remedy.
pub(crate) fn unsupported_language(turns: u64) -> String {
    let remedy = "set `language = \"multilingual\"` (or RETENTIO_LANGUAGE), and run `retentio reembed`";
    format!("turns in an unsupported language gave no facts ({turns}): the default reader knows only English; {remedy}")
}
