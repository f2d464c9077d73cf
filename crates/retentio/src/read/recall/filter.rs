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

type Test<'a> = Box<dyn Fn(&Episode) -> bool + 'a>;

/// A test for each filter that a request sets.
pub(super) struct Filters<'a>(Vec<Test<'a>>);

impl<'a> Filters<'a> {
    pub fn of(request: &'a Recall) -> Self {
        let mut filters = Self(Vec::new());
        filters.add(request.from_agent.as_ref(), |agent, episode| episode.agent.as_ref() == Some(agent));
        filters.add(request.session.as_ref(), |session, episode| episode.session.as_ref() == Some(session));
        filters.add(request.role, |role, episode| episode.role == role);
        filters.add(request.outcome.as_ref(), |outcome, episode| {
            episode.outcome.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(outcome.trim()))
        });
        let kinds = Some(&request.kinds).filter(|kinds| !kinds.is_empty());
        filters.add(kinds, |kinds, episode| episode.kind.as_ref().is_some_and(|kind| kinds.contains(kind)));
        filters.add(request.since, |since, episode| episode.time >= since);
        filters.add(request.until, |until, episode| episode.time < until);
        filters.add(request.min_importance, |least, episode| episode.importance >= least);
        filters.add(&request.metadata, |(key, value), episode| episode.metadata.get(key) == Some(value));
        filters.add(request.only.as_ref(), |test, episode| test.0(episode));
        filters
    }

    fn add<T: Copy + 'a>(&mut self, given: impl IntoIterator<Item = T>, test: fn(T, &Episode) -> bool) {
        for given in given {
            self.0.push(Box::new(move |episode| test(given, episode)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn pass(&self, episode: &Episode) -> bool {
        self.0.iter().all(|test| test(episode))
    }
}
