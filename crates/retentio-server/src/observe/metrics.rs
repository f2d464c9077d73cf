//! Prometheus metrics. No label names a tenant, an entity or a key, so their number is fixed, and they need no key.

use std::fmt;
use std::time::Duration;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use retentio::{Code, Counters, Error, QueueStatus, Result, TIMING_BOUNDS};

#[derive(Debug, Clone, Hash, PartialEq, Eq, prometheus_client::encoding::EncodeLabelSet)]
struct Answer {
    method: &'static str,
    route: String,
    status: u16,
}

pub(crate) struct Metrics {
    requests: Family<Answer, Counter>,
    seconds: Family<[(&'static str, String); 1], Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        Self { requests: Family::default(), seconds: Family::new_with_constructor(|| Histogram::new(TIMING_BOUNDS)) }
    }

    pub fn count_request(&self, method: &'static str, route: &str, status: u16, elapsed: Duration) {
        self.requests.get_or_create(&Answer { method, route: route.to_owned(), status }).inc();
        self.seconds.get_or_create(&[("route", route.to_owned())]).observe(elapsed.as_secs_f64());
    }

    /// The text of a scrape. `queue` is none if the store did not answer.
    pub fn render(&self, counters: Counters, queue: Option<QueueStatus>, requests_in_hand: usize) -> Result<String> {
        let mut registry = Registry::with_prefix("retentio");
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_seconds", "Time to the head of the response", self.seconds.clone());
        for (name, help, value) in totals(&counters) {
            registry.register(name, help, ConstCounter::new(value));
        }
        let mut sum = |name: &str, help: &str, value: f64| registry.register(name, help, ConstCounter::new(value));
        sum("assertions_confidence", "The sum of extracted assertions' confidences", counters.assertions_confidence);
        sum("consolidation_seconds", "Time spent reading episodes for facts", counters.consolidation_seconds);

        let mut gauge = |name: &str, help: &str, value: f64| registry.register(name, help, ConstGauge::new(value));
        gauge("requests_in_hand", "Requests admitted and not finished", requests_in_hand as f64);
        gauge("cache_bytes", "The size of the cache of indexes", counters.cache_bytes as f64);
        gauge("store_up", "Whether the store answered this scrape", queue.is_some().into());
        if let Some(queue) = queue {
            gauge("jobs_pending", "Jobs still to run, in the whole store", queue.pending as f64);
            gauge("jobs_failed", "Jobs that have failed for good, in the whole store", queue.failed as f64);
            gauge("jobs_oldest_seconds", "How long the oldest pending job has waited", queue.oldest_seconds);
        }
        registry.register_collector(Box::new(Operations(counters)));

        let mut page = String::new();
        text::encode(&mut page, &registry).map_err(|_| Error::new(Code::Internal, "cannot encode the metrics"))?;
        Ok(page)
    }
}

fn totals(counters: &Counters) -> Vec<(&'static str, &'static str, u64)> {
    vec![
        ("writes", "Writes that reached the store", counters.writes),
        ("write_conflicts", "Writes refused as conflicts", counters.write_conflicts),
        ("episodes_stored", "New episodes", counters.episodes_stored),
        ("episodes_quarantined", "New episodes that were held back", counters.episodes_quarantined),
        ("recalls", "Searches, those for contexts included", counters.recalls),
        ("recalls_with_relevant_hit", "Searches that found something relevant", counters.recalls_with_relevant_hit),
        ("recalls_degraded", "Searches that had to do without a model", counters.recalls_degraded),
        ("stale_items_served", "Expired or superseded items served as current", counters.stale_items_served),
        ("contexts", "Contexts written", counters.contexts),
        ("context_tokens", "Tokens in contexts", counters.context_tokens),
        ("contexts_near_window", "Contexts over 80% of context.model_window", counters.contexts_near_window),
        ("episodes_consolidated", "Episodes read for facts", counters.episodes_consolidated),
        ("assertions_learned", "Assertions extracted and kept", counters.assertions_learned),
        ("assertions_rejected", "Extracted claims that were unfit to keep", counters.assertions_rejected),
        ("unsupported_language", "Turns in a language that the extractor does not read", counters.unsupported_language),
        ("episodes_erased", "Episodes erased", counters.episodes_erased),
        ("episodes_expired", "Episodes whose text a sweep removed", counters.episodes_expired),
        ("texts_embedded", "Texts embedded, queries aside", counters.texts_embedded),
        ("jobs_done", "Jobs finished", counters.jobs_done),
        ("job_attempts_failed", "Attempts at jobs that failed", counters.job_attempts_failed),
        ("cache_loads", "Entities loaded whole into the cache", counters.cache_loads),
    ]
}

/// The engine's timings, which cover every transport.
#[derive(Debug)]
struct Operations(Counters);

impl Collector for Operations {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let help = "Time in the engine.";
        let mut family = encoder.encode_descriptor("operation_seconds", help, None, MetricType::Histogram)?;
        for (name, counts) in &self.0.operations {
            let bounds = TIMING_BOUNDS.into_iter().chain([f64::INFINITY]);
            let buckets: Vec<(f64, u64)> = bounds.zip(counts.by_duration.iter().copied()).collect();
            let (labels, calls) = ([("operation", name.as_str())], counts.by_duration.iter().sum());
            family.encode_family(&labels)?.encode_histogram::<NoLabelSet>(counts.seconds, calls, &buckets, None)?;
        }
        let help = "Operations that ended in an error.";
        let mut family = encoder.encode_descriptor("operations_failed", help, None, MetricType::Counter)?;
        for (name, counts) in &self.0.operations {
            let labels = [("operation", name.as_str())];
            family.encode_family(&labels)?.encode_counter::<NoLabelSet, _, u64>(&counts.failed, None)?;
        }
        Ok(())
    }
}
