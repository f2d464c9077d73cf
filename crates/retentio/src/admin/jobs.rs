//! Looking at the queue, and putting work into it by hand.

use retentio_core::{Result, Scope, limits};
use retentio_store::{Intent, JobKind, Listing, Priority, Sight};

use crate::api::cursor;
use crate::config::{ExtractorKind, Language, wrong};
use crate::state::{Caller, Engine};
use crate::write::reread;
use crate::{JobInfo, JobState, Jobs, ListJobs, Nothing, Queued, RetryJobs};

pub(crate) fn list(caller: Caller<'_>, request: ListJobs) -> Result<Jobs> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let size = cursor::page_size(request.limit)?;
    let (entity, seq, kind): (String, i64, String) = cursor::position(request.cursor.as_deref())?.unwrap_or_default();
    let only = request.entity.map(|entity| tenant.entity(&entity)).transpose()?;
    let after = (entity.as_str(), seq, kind.as_str());
    let mut rows =
        engine.store.read()?.jobs(tenant, only.as_ref().map(Scope::entity), request.failed, after, size + 1)?;
    let next_cursor =
        cursor::cut(&mut rows, size, |(scope, _, job)| (scope.entity().to_owned(), job.seq, job.kind.as_str()));
    let jobs = rows.into_iter().map(|(scope, episode, job)| JobInfo {
        entity: scope.entity().to_owned(),
        episode,
        kind: job.kind.as_str().to_owned(),
        state: if job.due_at.is_some() { JobState::Pending } else { JobState::Failed },
        attempts: job.attempts as u32,
        error: job.error,
        queued_at: job.queued_at,
        due_at: job.due_at,
    });
    Ok(Jobs { jobs: jobs.collect(), next_cursor })
}

pub(crate) fn retry(caller: Caller<'_>, request: RetryJobs) -> Result<Queued> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let only = request.entity.map(|entity| tenant.entity(&entity)).transpose()?;
    let (mut after, mut queued) = ((String::new(), 0, ""), 0);
    loop {
        let position = (after.0.as_str(), after.1, after.2);
        let page =
            engine.store.read()?.jobs(tenant, only.as_ref().map(Scope::entity), false, position, limits::PAGE)?;
        let Some((scope, _, job)) = page.last() else { return Ok(Queued { queued }) };
        after = (scope.entity().to_owned(), job.seq, job.kind.as_str());
        for of_entity in page.chunk_by(|a, b| a.0 == b.0) {
            let troubled = of_entity.iter().map(|(_, _, job)| job).filter(|job| job.error.is_some());
            engine.store.amend(&of_entity[0].0, Intent::Durable, |commit| {
                for job in troubled {
                    if commit.db.is_job_unchanged(commit.scope, job)? {
                        commit.enqueue(job.kind, &[job.seq], job.priority)?;
                        queued += 1;
                    }
                }
                Ok(())
            })?;
        }
        engine.activity.wake();
    }
}

pub(crate) fn reembed(caller: Caller<'_>, _: Nothing) -> Result<Queued> {
    let engine = caller.engine;
    let embedder =
        engine.models.own_embedder(None)?.ok_or_else(|| wrong("embedder.provider", "it is `none`; name one"))?;
    engine.models.set_target(&engine.store, embedder.fingerprint())?;
    // Not with a language model, which has read them already, and is paid.
    let reads_more_languages =
        engine.config.language == Language::Multilingual && engine.config.extraction.extractor == ExtractorKind::Local;
    let (mut after, mut queued) = (None, 0);
    loop {
        let mut page = engine.store.read()?.all_entities(after.as_ref(), limits::PAGE)?;
        for head in &page {
            queued += enqueue_all(engine, &head.scope, &[JobKind::Index, JobKind::IndexDerived])?;
            if reads_more_languages && head.profile.unsupported_turns > 0 {
                reread::queue(engine, &head.scope, Listing { sight: Sight::Everything, ..Listing::default() })?;
            }
        }
        let Some(last) = page.pop() else { return Ok(Queued { queued }) };
        after = Some(last.scope);
    }
}

/// Queues bulk jobs for each of an entity's episodes, in short commits, and returns the number of episodes.
pub(crate) fn enqueue_all(engine: &Engine, scope: &Scope, kinds: &[JobKind]) -> Result<usize> {
    let (mut listing, mut queued) =
        (Listing { sight: Sight::Everything, with_hidden: true, limit: limits::PAGE, ..Listing::default() }, 0);
    loop {
        let seqs = engine.store.amend(scope, Intent::Durable, |commit| {
            let seqs: Vec<i64> = commit.db.episodes(scope, &listing)?.iter().map(|episode| episode.seq).collect();
            kinds.iter().try_for_each(|&kind| commit.enqueue(kind, &seqs, Priority::Bulk))?;
            Ok(seqs)
        })?;
        let seqs = seqs.unwrap_or_default();
        let Some(&last) = seqs.last() else { return Ok(queued) };
        (listing.after, queued) = (Some(last), queued + seqs.len());
        engine.activity.wake();
    }
}
