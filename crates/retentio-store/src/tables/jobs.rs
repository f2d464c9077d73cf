//! Work still to do, one row for each episode and kind. A finished job has no row.

use retentio_core::{Result, Scope, Tenant, Time};

use super::episodes::{IN_SIGHT, Sight};
use crate::driver::{Db, Row, damaged, params};
use crate::tables::commit::{Change, Commit};

const COLUMNS: &str =
    "jobs.kind, jobs.seq, jobs.priority, jobs.version, jobs.queued_at, jobs.due_at, jobs.attempts, jobs.error";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum JobKind {
    /// Embeds an episode's passages.
    Index,
    /// Learns its facts.
    Consolidate,
    /// Finds the earlier facts that they bear on.
    Link,
    /// Embeds what consolidation made of it.
    IndexDerived,
}

impl JobKind {
    pub const ALL: [Self; 4] = [Self::Index, Self::Consolidate, Self::Link, Self::IndexDerived];

    pub fn embeds(self) -> bool {
        matches!(self, Self::Index | Self::IndexDerived)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Consolidate => "consolidate",
            Self::Link => "link",
            Self::IndexDerived => "index_derived",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Live = 0,
    Bulk = 1,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub kind: JobKind,
    /// Its episode.
    pub seq: i64,
    pub priority: Priority,
    /// The commit that asked for it. Asking again while it runs changes this, so that it runs again.
    version: i64,
    pub queued_at: Time,
    /// None once it has failed for good.
    pub due_at: Option<Time>,
    pub attempts: i64,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct JobCounts {
    pub pending: u64,
    pub failed: u64,
    /// When the pending job that has waited longest was queued.
    pub oldest: Option<Time>,
}

fn kind_in(row: &Row) -> Result<JobKind> {
    JobKind::named(row.text(0)?).ok_or_else(|| damaged("a job is of no known kind"))
}

fn decode(row: &Row) -> Result<Job> {
    Ok(Job {
        kind: kind_in(row)?,
        seq: row.int(1)?,
        priority: if row.int(2)? == Priority::Live as i64 { Priority::Live } else { Priority::Bulk },
        version: row.int(3)?,
        queued_at: row.time(4)?,
        due_at: row.optional(5, Row::time)?,
        attempts: row.int(6)?,
        error: row.optional(7, Row::text)?.map(str::to_owned),
    })
}

impl Db<'_> {
    /// The entity's next jobs of one kind that are due by `time`, live ones first.
    pub fn due_jobs(&mut self, scope: &Scope, kind: JobKind, time: Time, limit: usize) -> Result<Vec<Job>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM jobs WHERE scope = $1 AND kind = $2 AND due_at IS NOT NULL AND due_at <= $3
             ORDER BY priority, seq LIMIT $4"
        );
        self.all(&sql, &params![scope, kind.as_str(), time, limit], decode)
    }

    /// Whether an episode up to `seq` has a job of this kind that is due by `time`.
    pub fn has_due_job(&mut self, scope: &Scope, kind: JobKind, seq: i64, time: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE scope = $1 AND kind = $2 AND seq <= $3 AND due_at <= $4 LIMIT 1";
        Ok(!self.sql.query(sql, &params![scope, kind.as_str(), seq, time])?.is_empty())
    }

    /// The unfinished jobs of the episodes from `first` to `last`.
    pub fn jobs_between(&mut self, scope: &Scope, first: i64, last: i64) -> Result<Vec<Job>> {
        let [index, consolidate, link, derived] = JobKind::ALL.map(JobKind::as_str);
        let sql = format!(
            "SELECT {COLUMNS} FROM jobs WHERE scope = $1 AND kind IN ($2, $3, $4, $5) AND seq BETWEEN $6 AND $7"
        );
        self.all(&sql, &params![scope, index, consolidate, link, derived, first, last], decode)
    }

    /// A page of a tenant's jobs, or of one entity's, with the entity and the episode's id of each. `after` is the
    /// entity, `seq` and kind of the last on the page before.
    pub fn jobs(
        &mut self,
        tenant: &Tenant,
        entity: Option<&str>,
        failed_only: bool,
        after: (&str, i64, &str),
        limit: usize,
    ) -> Result<Vec<(Scope, String, Job)>> {
        // Not one row comparison: Citus's planner takes only some kinds of condition that span two tables.
        let sql = format!(
            "SELECT {COLUMNS}, entities.tenant, entities.entity, episodes.id FROM jobs
             JOIN entities ON entities.scope = jobs.scope
             JOIN episodes ON episodes.scope = jobs.scope AND episodes.seq = jobs.seq
             WHERE jobs.tenant = $1 AND ($2 IS NULL OR entities.entity = $2) AND ($3 = 0 OR jobs.due_at IS NULL)
             AND entities.entity >= $4 AND (entities.entity > $4 OR (jobs.seq, jobs.kind) > ($5, $6))
             ORDER BY entities.entity, jobs.seq, jobs.kind LIMIT $7"
        );
        let params = params![tenant, entity, failed_only, after.0, after.1, after.2, limit];
        self.all(&sql, &params, |row| Ok((row.scope(8)?, row.text(10)?.to_owned(), decode(row)?)))
    }

    /// The jobs of one tenant, or of all.
    pub fn count_jobs(&mut self, tenant: Option<&Tenant>) -> Result<JobCounts> {
        let sql = "SELECT COUNT(*), COUNT(due_at), MIN(CASE WHEN due_at IS NOT NULL THEN queued_at END) FROM jobs
                   WHERE $1 IS NULL OR tenant = $1";
        let counts = self.first(sql, &params![tenant.map(Tenant::as_str)], |row| {
            let (all, pending) = (row.int(0)? as u64, row.int(1)? as u64);
            Ok(JobCounts { pending, failed: all - pending, oldest: row.optional(2, Row::time)? })
        })?;
        Ok(counts.unwrap_or_default())
    }

    /// The kind and `seq` of each of up to `limit` unfinished jobs of the episodes in sight: the failed ones, or the others.
    pub fn jobs_in_sight(
        &mut self,
        scope: &Scope,
        sight: Sight<'_>,
        failed: bool,
        limit: usize,
    ) -> Result<Vec<(JobKind, i64)>> {
        let due = if failed { "IS NULL" } else { "IS NOT NULL" };
        let sql = format!(
            "SELECT kind, jobs.seq FROM jobs JOIN episodes ON episodes.scope = jobs.scope AND episodes.seq = jobs.seq
             WHERE jobs.scope = $1 AND {IN_SIGHT} AND due_at {due} LIMIT $4"
        );
        self.all(&sql, &[&sight.params(scope)[..], &params![limit]].concat(), |row| Ok((kind_in(row)?, row.int(1)?)))
    }

    /// Whether the job is still there as it was claimed: not erased, and not asked for again.
    pub fn is_job_unchanged(&mut self, scope: &Scope, job: &Job) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE scope = $1 AND kind = $2 AND seq = $3 AND version = $4";
        Ok(!self.sql.query(sql, &params![scope, job.kind.as_str(), job.seq, job.version])?.is_empty())
    }
}

impl Commit<'_> {
    /// Asks for a job on each episode, due now. One that is there already, failed or not, starts afresh.
    pub fn enqueue(&mut self, kind: JobKind, seqs: &[i64], priority: Priority) -> Result<()> {
        if seqs.is_empty() {
            return Ok(());
        }
        let (scope, version) = (self.scope, self.note(Change::Wrote));
        let row = |&seq: &i64| {
            params![scope, kind.as_str(), seq, scope.tenant(), priority as i64, version, self.now].to_vec()
        };
        let sql = "INSERT INTO jobs (scope, kind, seq, tenant, priority, version, queued_at, due_at, attempts)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $7, 0)
                   ON CONFLICT (scope, kind, seq) DO UPDATE
                   SET version = excluded.version, due_at = excluded.due_at, attempts = 0, error = NULL";
        self.db.sql.execute_each(sql, &seqs.iter().map(row).collect::<Vec<_>>())?;
        self.wake_queue(kind, priority)
    }

    pub fn finish_jobs(&mut self, jobs: &[Job]) -> Result<()> {
        let row = |job: &Job| params![self.scope, job.kind.as_str(), job.seq, job.version].to_vec();
        let sql = "DELETE FROM jobs WHERE scope = $1 AND kind = $2 AND seq = $3 AND version = $4";
        self.db.sql.execute_each(sql, &jobs.iter().map(row).collect::<Vec<_>>())
    }

    /// Records a failed attempt. With no time for the next one, the job has failed for good.
    pub fn postpone_job(&mut self, job: &Job, error: &str, due_at: Option<Time>) -> Result<()> {
        let sql = "UPDATE jobs SET attempts = attempts + 1, error = $5, due_at = $6
                   WHERE scope = $1 AND kind = $2 AND seq = $3 AND version = $4";
        self.db.sql.execute(sql, &params![self.scope, job.kind.as_str(), job.seq, job.version, error, due_at]).map(drop)
    }
}
