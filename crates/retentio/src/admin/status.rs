//! A report on the store, the queue and the models. It loads no model.

use retentio_core::{Result, Tenant};
use retentio_store::FORMAT_VERSION;

use crate::config::ExtractorKind;
use crate::read::progress;
use crate::state::Caller;
use crate::{Nothing, QueueStatus, StatusReport};

pub(crate) const FILES_PENDING: &str =
    "erased text may still be in the store's log; close other readers, and run `retentio sweep`";

pub(crate) fn status(caller: Caller<'_>, _: Nothing) -> Result<StatusReport> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let (config, models) = (&engine.config, &engine.models);
    let mut warnings: Vec<String> =
        models.embedding_problem(&engine.store).map(|error| error.detail).into_iter().collect();
    let store_embedder = models.target(&engine.store)?;
    let files_pending = engine.store.is_scrub_pending()?;
    if files_pending {
        warnings.push(FILES_PENDING.to_owned());
    }
    let mut db = engine.store.read()?;
    let unsupported_language = db.unsupported_turns(tenant)?;
    warnings.extend((unsupported_language > 0).then(|| progress::unsupported_language(unsupported_language)));
    let to_read_again = db.count_entities_to_read_again(tenant)?;
    if to_read_again > 0 && config.extraction.extractor == ExtractorKind::Local {
        warnings.push(format!(
            "an earlier release read the episodes of some entities ({to_read_again}), and this one finds more in them; \
             run `retentio consolidate`"
        ));
    }
    let jobs = queue(&mut db, Some(tenant))?;
    if jobs.failed > 0 {
        warnings.push(format!("{} jobs have failed; see `retentio jobs list --failed`", jobs.failed));
    }
    Ok(StatusReport {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        store: engine.store.address(),
        format: FORMAT_VERSION,
        entities: db.count_entities(tenant)?,
        episodes: db.count_tenant_episodes(tenant)?,
        jobs,
        embedder: models.has_embedder().then(|| config.embedder_model().to_owned()),
        store_embedder,
        reranker: config.reranker_model().map(str::to_owned),
        extractor: models.extractor.as_ref().map(|extractor| extractor.name().to_owned()),
        llm: models.llm.as_ref().map(|llm| llm.name().to_owned()),
        unsupported_language,
        files_pending,
        warnings,
    })
}

/// The queue of one tenant, or of all.
pub(crate) fn queue(db: &mut retentio_store::Db<'_>, tenant: Option<&Tenant>) -> Result<QueueStatus> {
    let (counts, now) = (db.count_jobs(tenant)?, db.now()?);
    let oldest_seconds = counts.oldest.map_or(0.0, |oldest| (now.micros() - oldest.micros()).max(0) as f64 / 1e6);
    Ok(QueueStatus { pending: counts.pending, failed: counts.failed, oldest_seconds })
}
