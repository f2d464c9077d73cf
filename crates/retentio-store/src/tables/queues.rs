//! What workers lease: one entity's jobs of one kind.
//!
//! Leasing the queue, not the job, gives an entity one consolidation at a time, and makes entities take turns however
//! many jobs each has. Due queues are listed with no lock, then each is claimed by a statement that names its scope,
//! which is what Citus accepts.

use retentio_core::{Result, Scope, Tenant, Time, id};

use crate::driver::{Access, Db, Row, params};
use crate::tables::commit::Commit;
use crate::{JobKind, Priority, Store};

/// How many due queues a worker tries, so that workers which start together do not all lose to one.
const CANDIDATES: usize = 8;

/// The right to work on a queue. Its token fences off a worker that has outlived it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    pub scope: Scope,
    pub kind: JobKind,
    token: i64,
}

impl Store {
    /// Leases the queue of this kind that has been due the longest, live ones first.
    pub fn claim(&self, kind: JobKind, seconds: i64) -> Result<Option<Lease>> {
        let due = self.read()?.due_queues(kind)?;
        for scope in due {
            let lease = Lease { scope, kind, token: id::nonce() as i64 };
            let claimed = self.transaction(Access::Rewritable, |db| {
                let now = db.now()?;
                let sql = "UPDATE queues SET lease = $3, due_at = $4 WHERE scope = $1 AND kind = $2 AND due_at <= $5";
                db.sql.execute(sql, &params![&lease.scope, kind.as_str(), lease.token, now.plus_seconds(seconds), now])
            })?;
            if claimed > 0 {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    /// Makes a lease last `seconds` from now, unless it has been lost.
    pub fn renew(&self, lease: &Lease, seconds: i64) -> Result<()> {
        self.transaction(Access::Rewritable, |db| {
            let until = db.now()?.plus_seconds(seconds);
            let sql = "UPDATE queues SET due_at = $4 WHERE scope = $1 AND kind = $2 AND lease = $3";
            db.sql.execute(sql, &params![&lease.scope, lease.kind.as_str(), lease.token, until]).map(drop)
        })
    }
}

impl Db<'_> {
    /// Whether any of a tenant's entities has work of this kind waiting or in hand.
    pub fn has_queued(&mut self, tenant: &Tenant, kind: JobKind) -> Result<bool> {
        let sql = "SELECT 1 FROM queues WHERE kind = $1 AND due_at IS NOT NULL AND tenant = $2 LIMIT 1";
        Ok(!self.sql.query(sql, &params![kind.as_str(), tenant])?.is_empty())
    }

    fn due_queues(&mut self, kind: JobKind) -> Result<Vec<Scope>> {
        let now = self.now()?;
        let sql = "SELECT tenant, entity FROM queues WHERE kind = $1 AND due_at IS NOT NULL AND due_at <= $2
                   ORDER BY priority, due_at LIMIT $3";
        self.all(sql, &params![kind.as_str(), now, CANDIDATES], |row| row.scope(0))
    }
}

impl Commit<'_> {
    /// Whether the lease is still this worker's. If so, it stays so until the commit ends.
    pub fn holds(&mut self, lease: &Lease) -> Result<bool> {
        let sql = "SELECT 1 FROM queues WHERE scope = $1 AND kind = $2 AND lease = $3";
        Ok(!self.db.sql.query_for_update(sql, &params![self.scope, lease.kind.as_str(), lease.token])?.is_empty())
    }

    /// Ends a lease. The queue is next due when its first job is, and not before `not_before`.
    pub fn release(&mut self, lease: &Lease, not_before: Time) -> Result<()> {
        let (scope, kind) = (self.scope, lease.kind.as_str());
        let (priority, due_at) = match self.db.due_jobs(scope, lease.kind, self.now, 1)?.pop() {
            Some(job) => (job.priority, Some(self.now)),
            None => {
                let sql = "SELECT MIN(due_at) FROM jobs WHERE scope = $1 AND kind = $2 AND due_at IS NOT NULL";
                (Priority::Bulk, self.db.first(sql, &params![scope, kind], |row| row.optional(0, Row::time))?.flatten())
            }
        };
        let due_at = due_at.map(|due_at| due_at.max(not_before));
        let sql = "UPDATE queues SET lease = NULL, priority = $4, due_at = $5, not_before = $6
                   WHERE scope = $1 AND kind = $2 AND lease = $3";
        self.db.sql.execute(sql, &params![scope, kind, lease.token, priority as i64, due_at, not_before]).map(drop)
    }

    pub(crate) fn wake_queue(&mut self, kind: JobKind, priority: Priority) -> Result<()> {
        let sql = "INSERT INTO queues (scope, kind, tenant, entity, priority, due_at, not_before)
                   VALUES ($1, $2, $3, $4, $5, $6, 0)
                   ON CONFLICT (scope, kind) DO UPDATE SET
                   priority = CASE WHEN queues.priority < excluded.priority THEN queues.priority ELSE excluded.priority END,
                   due_at = CASE WHEN queues.due_at < excluded.due_at THEN queues.due_at
                                 WHEN queues.not_before > excluded.due_at THEN queues.not_before
                                 ELSE excluded.due_at END
                   WHERE queues.lease IS NULL";
        let scope = self.scope;
        let params = params![scope, kind.as_str(), scope.tenant(), scope.entity(), priority as i64, self.now];
        self.db.sql.execute(sql, &params).map(drop)
    }
}
