//! What a recall may ask for, and which episodes pass its filters.

use retentio_core::{Episode, Error, Result, limits};

use crate::{Mode, Recall};

const LARGEST_WEIGHT: f64 = 100.0;

pub(super) fn validate(request: &Recall) -> Result<()> {
    limits::at_most("query", request.query.len(), limits::QUERY_BYTES, "bytes")?;
    limits::at_most("kinds", request.kinds.len(), limits::FILTER_CONDITIONS, "kinds")?;
    limits::in_range("limit", request.limit.map(|limit| limit as f64), 1.0, limits::RECALL_HITS as f64)?;
    limits::in_range("min_relevance", request.min_relevance, 0.0, 1.0)?;
    limits::in_range("min_importance", request.min_importance, 0.0, 1.0)?;
    limits::in_range("diversity_lambda", request.diversity_lambda, 0.0, 1.0)?;
    let largest_recency = if request.mode == Some(Mode::Classic) { 1.0 } else { LARGEST_WEIGHT };
    limits::in_range("recency_weight", request.recency_weight, 0.0, largest_recency)?;
    limits::in_range("importance_weight", request.importance_weight, 0.0, LARGEST_WEIGHT)?;
    limits::in_range("feedback_weight", request.feedback_weight, 0.0, LARGEST_WEIGHT)?;
    limits::in_range("half_life_days", request.half_life_days, 0.001, 1e6)?;
    if request.since.zip(request.until).is_some_and(|(since, until)| since > until) {
        return Err(Error::invalid("since", "it is later than `until`; swap them"));
    }
    Ok(())
}

/// Whether any episode could fail [`passes`].
pub(super) fn is_narrowing(request: &Recall) -> bool {
    request.from_agent.is_some()
        || request.session.is_some()
        || request.role.is_some()
        || !request.kinds.is_empty()
        || request.since.or(request.until).is_some()
        || request.min_importance.is_some()
        || !request.metadata.is_empty()
        || request.only.is_some()
}

pub(super) fn passes(request: &Recall, episode: &Episode) -> bool {
    (request.from_agent.is_none() || request.from_agent == episode.agent)
        && (request.session.is_none() || request.session == episode.session)
        && request.role.is_none_or(|role| role == episode.role)
        && (request.kinds.is_empty() || episode.kind.as_ref().is_some_and(|kind| request.kinds.contains(kind)))
        && request.since.is_none_or(|since| episode.time >= since)
        && request.until.is_none_or(|until| episode.time < until)
        && request.min_importance.is_none_or(|least| episode.importance >= least)
        && request.metadata.iter().all(|(key, value)| episode.metadata.get(key) == Some(value))
        && request.only.as_ref().is_none_or(|test| test.0(episode))
}
