use std::collections::BTreeMap;

use retentio_core::{Time, setters};

request! {
    /// A page of a tenant's entities.
    pub struct ListEntities {
        /// Only those whose id holds this.
        pub search: Option<String>,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListEntities { text: [search, cursor], optional: [limit: usize], });

response! {
    /// A page of entities.
    pub struct Entities {
        /// The page.
        pub entities: Vec<EntityInfo>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

response! {
    /// A user, customer or project that has memory.
    pub struct EntityInfo {
        /// Its id.
        pub id: String,
        /// What it is, such as `person`, `organisation` or `project`.
        pub entity_type: Option<String>,
        /// The names and speaker ids that mean it.
        pub aliases: Vec<String>,
        /// How many episodes it has.
        pub episodes: u64,
        /// How many of its jobs are still to run.
        pub pending_jobs: u64,
        /// Its first write.
        pub created_at: Time,
        /// Its latest change.
        pub updated_at: Time,
    }
}

request! {
    /// A page of unfinished jobs.
    pub struct ListJobs {
        /// Only this entity's.
        pub entity: Option<String>,
        /// Only those that have failed for good.
        pub failed: bool,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListJobs { text: [entity, cursor], optional: [limit: usize], plain: [failed: bool], });

response! {
    /// A page of jobs.
    pub struct Jobs {
        /// The page.
        pub jobs: Vec<JobInfo>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }
}

response! {
    /// Work still to do for one episode.
    pub struct JobInfo {
        /// Its entity.
        pub entity: String,
        /// The id of its episode.
        pub episode: String,
        /// `index`, `consolidate`, `link` or `index_derived`.
        pub kind: String,
        /// Whether it will be tried.
        pub state: JobState,
        /// How many attempts have failed.
        pub attempts: u32,
        /// Why the last one did.
        pub error: Option<String>,
        /// When it was asked for.
        pub queued_at: Time,
        /// When it is next tried.
        pub due_at: Option<Time>,
    }
}

choice! {
    /// Whether a job will be tried.
    pub enum JobState {
        /// It will.
        #[default]
        Pending,
        /// Not until it is retried.
        Failed,
    }
}

request! {
    /// Which jobs to try again now, of those that have failed or are backing off.
    pub struct RetryJobs {
        /// Only this entity's.
        pub entity: Option<String>,
    }
}

setters!(RetryJobs { text: [entity] });
from_unit!(ListEntities, ListJobs, RetryJobs);

response! {
    /// Work that has been put in the queue.
    pub struct Queued {
        /// How much.
        pub queued: usize,
    }
}

response! {
    /// The state of a store, as one tenant sees it.
    pub struct StatusReport {
        /// Retentio's version.
        pub version: String,
        /// Where the store is.
        pub store: String,
        /// The version of its format.
        pub format: i64,
        /// How many entities the tenant has.
        pub entities: u64,
        /// How many episodes they have.
        pub episodes: u64,
        /// Their background work.
        pub jobs: QueueStatus,
        /// The embedder in the settings.
        pub embedder: Option<String>,
        /// The fingerprint of the embedder that made the store's vectors.
        pub store_embedder: Option<String>,
        /// The reranker in the settings.
        pub reranker: Option<String>,
        /// What reads episodes for facts.
        pub extractor: Option<String>,
        /// The language model in the settings.
        pub llm: Option<String>,
        /// How many turns gave no facts because the extractor does not read their language.
        pub unsupported_language: u64,
        /// Erased text is out of every read, but SQLite's log has yet to be emptied of it.
        pub files_pending: bool,
        /// What needs attention, and the remedy.
        pub warnings: Vec<String>,
    }
}

response! {
    /// Background work.
    pub struct QueueStatus {
        /// Jobs still to run.
        pub pending: u64,
        /// Jobs that have failed for good.
        pub failed: u64,
        /// How long the oldest pending one has waited.
        pub oldest_seconds: f64,
    }
}

response! {
    /// What one process has done since it opened its store.
    pub struct Counters {
        /// Writes that reached the store.
        pub writes: u64,
        /// Those refused as conflicts.
        pub write_conflicts: u64,
        /// New episodes.
        pub episodes_stored: u64,
        /// Those that were quarantined.
        pub episodes_quarantined: u64,
        /// Searches, those for contexts included.
        pub recalls: u64,
        /// Those that found something above the default threshold.
        pub recalls_with_relevant_hit: u64,
        /// Those that had to do without a model.
        pub recalls_degraded: u64,
        /// Episodes and facts that a search gave out as current, though they had expired or been superseded by then.
        pub stale_items_served: u64,
        /// Contexts written.
        pub contexts: u64,
        /// Their tokens.
        pub context_tokens: u64,
        /// Those that took over 80% of `context.model_window`.
        pub contexts_near_window: u64,
        /// Texts that went through the embedder, queries aside.
        pub texts_embedded: u64,
        /// Jobs finished.
        pub jobs_done: u64,
        /// Attempts at jobs that failed.
        pub job_attempts_failed: u64,
        /// Batches of episodes read for facts.
        pub consolidation_batches: u64,
        /// The time that they took.
        pub consolidation_seconds: f64,
        /// The episodes in them.
        pub episodes_consolidated: u64,
        /// Assertions that they gave.
        pub assertions_learned: u64,
        /// The sum of their confidences.
        pub assertions_confidence: f64,
        /// Claims that their source did not support, or that were unfit to store.
        pub assertions_rejected: u64,
        /// A model's proposals to replace a fact that failed the check.
        pub replacements_refused: u64,
        /// Turns in a language that the extractor does not read.
        pub unsupported_language: u64,
        /// Episodes erased.
        pub episodes_erased: u64,
        /// Episodes whose text a sweep removed.
        pub episodes_expired: u64,
        /// Entities loaded whole into the cache.
        pub cache_loads: u64,
        /// The size of the cache now.
        pub cache_bytes: u64,
        /// The calls of each operation, by its name.
        #[doc(hidden)]
        pub operations: BTreeMap<String, OperationCounts>,
    }
}

/// The upper bounds of [`OperationCounts::by_duration`], in seconds.
#[doc(hidden)]
pub const TIMING_BOUNDS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

response! {
    /// The calls of one operation.
    #[doc(hidden)]
    pub struct OperationCounts {
        /// How many fell between each two of `TIMING_BOUNDS`, and last how many took longer.
        pub by_duration: Vec<u64>,
        /// How long they took in all.
        pub seconds: f64,
        /// How many ended in an error.
        pub failed: u64,
    }
}
