//! A change to one entity: all of it or none, under the entity's lock, with a new stamp for caches to notice.

use retentio_core::{Code, Error, Result, Scope, Time};

use crate::driver::{Access, Db};
use crate::{Head, Redis, Store};

/// What a commit to an existing entity is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// It must survive a power cut.
    Durable,
    /// It only holds work that would be done again if it were lost.
    Rewritable,
}

/// A transaction on one entity. Writes are its methods; reads go through `db`.
pub struct Commit<'a> {
    pub db: Db<'a>,
    pub scope: &'a Scope,
    /// The database's time when the lock was had.
    pub now: Time,
    pub(crate) head: Head,
    pub(crate) change: Change,
    pub(crate) redis: Option<&'a Redis>,
}

/// What the commit has done to the rows that caches hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Nothing,
    /// Caches can catch up from the rows' versions.
    Wrote,
    /// Caches must reload, and the digests go.
    Deleted,
    EntityErased,
}

impl Store {
    /// A durable commit. It creates the entity if need be, unless `work` then changes nothing.
    pub fn commit<T>(&self, scope: &Scope, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        let (mut commit, is_new) = self.begin_creating(scope)?;
        let value = work(&mut commit)?;
        if is_new && commit.change == Change::Nothing { Ok(value) } else { commit.finish().map(|()| value) }
    }

    /// Does all that [`commit`](Self::commit) would, and rolls it back.
    pub fn rehearse<T>(&self, scope: &Scope, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        work(&mut self.begin_creating(scope)?.0)
    }

    /// Locks the entity, and says whether it had to be created.
    fn begin_creating<'a>(&'a self, scope: &'a Scope) -> Result<(Commit<'a>, bool)> {
        let mut db = self.connect(Access::Write)?;
        // An erasure on another node can remove the row between its creation and its lock.
        for attempt in 0..5 {
            match db.lock_entity(scope)? {
                Some(head) => {
                    let is_new = attempt > 0 && head.version == 0;
                    return Ok((Commit::new(self, db, scope, head)?, is_new));
                }
                None => db.create_entity(scope)?,
            }
        }
        Err(Error::new(Code::Conflict, "the entity is being erased; try again"))
    }

    /// A commit to an entity that exists. If it does not, `work` is not called.
    pub fn amend<T>(
        &self,
        scope: &Scope,
        intent: Intent,
        work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut db = self.connect(if intent == Intent::Durable { Access::Write } else { Access::Rewritable })?;
        let Some(head) = db.lock_entity(scope)? else { return Ok(None) };
        let mut commit = Commit::new(self, db, scope, head)?;
        let value = work(&mut commit)?;
        commit.finish().map(|()| Some(value))
    }

    /// One of many such commits. Left to grow, SQLite's log would be copied while every other writer waits.
    pub fn amend_in_part<T>(
        &self,
        scope: &Scope,
        work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.amend(scope, Intent::Rewritable, work)?;
        self.driver.copy_log().map(|()| value)
    }
}

impl<'a> Commit<'a> {
    fn new(store: &'a Store, mut db: Db<'a>, scope: &'a Scope, head: Head) -> Result<Self> {
        Ok(Self { now: db.now()?, db, scope, head, change: Change::Nothing, redis: store.redis.as_ref() })
    }

    fn finish(mut self) -> Result<()> {
        if self.change == Change::Deleted {
            self.drop_digests()?;
        }
        if matches!(self.change, Change::Wrote | Change::Deleted) {
            self.advance_entity()?;
        }
        self.db.commit()
    }

    /// The entity as it was when locked, with this commit's changes to its profile and its last episode.
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// Records a change, and returns the version that the rows written must carry.
    pub(crate) fn note(&mut self, change: Change) -> i64 {
        self.change = self.change.max(change);
        self.head.version + 1
    }
}
