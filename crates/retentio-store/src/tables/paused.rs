//! Paused working memories. They hold copies of remembered text, so any erasure in an entity drops all of its own.
//!
//! With Redis, the text is there and the row only names its key. The row is how an erasure knows that it must reach
//! Redis, and fails if it cannot, even in a process that was started without it.

use retentio_core::{Code, Error, Result, Scope, id};

use crate::driver::{Row, params, without_nul};
use crate::tables::commit::{Change, Commit};
use crate::{Intent, Redis, Store};

impl Store {
    /// Keeps `body` for `seconds`, in place of any under the same id.
    pub fn pause(&self, scope: &Scope, id: &str, agent: Option<&str>, body: &str, seconds: i64) -> Result<()> {
        let in_redis = self.redis.as_ref().map(|redis| (redis, id::random("retentio:paused")));
        let mut sent = false;
        let paused = self.commit(scope, |commit| {
            if let Some((redis, key)) = &in_redis {
                redis.set(key, &without_nul(body), seconds)?;
                sent = true;
            }
            commit.delete_paused(Some(id), None)?;
            commit.note(Change::Wrote);
            let (key, body) = in_redis.as_ref().map_or((None, body), |(_, key)| (Some(key.as_str()), ""));
            let sql =
                "INSERT INTO paused (scope, id, expires_at, redis_key, body, agent) VALUES ($1, $2, $3, $4, $5, $6)";
            commit
                .db
                .sql
                .execute(sql, &params![scope, id, commit.now.plus_seconds(seconds), key, body, agent])
                .map(drop)
        });
        if let Some((redis, key)) = in_redis.filter(|_| sent && paused.is_err()) {
            // No row names it, so no erasure would find it. If this fails too, it still expires.
            let _ = redis.delete(&[key]);
        }
        paused
    }

    pub fn paused(&self, scope: &Scope, id: &str) -> Result<Option<String>> {
        let mut db = self.read()?;
        let now = db.now()?;
        let sql = "SELECT redis_key, body FROM paused WHERE scope = $1 AND id = $2 AND expires_at > $3";
        let Some(row) = db.sql.query(sql, &params![scope, id, now])?.pop() else { return Ok(None) };
        drop(db);
        match row.optional(0, Row::text)? {
            Some(key) => required(self.redis.as_ref())?.get(key),
            None => Ok(Some(row.text(1)?.to_owned())),
        }
    }

    /// Returns whether it was there.
    pub fn discard_paused(&self, scope: &Scope, id: &str) -> Result<bool> {
        Ok(self
            .amend(scope, Intent::Durable, |commit| commit.delete_paused(Some(id), None))?
            .is_some_and(|count| count > 0))
    }

    /// Removes those that have expired, and returns how many. Redis expires its part by itself.
    pub fn sweep_paused(&self) -> Result<u64> {
        self.write(|db| {
            let now = db.now()?;
            db.sql.execute("DELETE FROM paused WHERE expires_at <= $1", &params![now])
        })
    }
}

impl Commit<'_> {
    /// Drops all of the entity's, and returns how many. With `owner`, those of other agents stay.
    pub fn erase_paused(&mut self, owner: Option<&str>) -> Result<u64> {
        self.delete_paused(None, owner)
    }

    fn delete_paused(&mut self, id: Option<&str>, owner: Option<&str>) -> Result<u64> {
        let sql = "DELETE FROM paused WHERE scope = $1 AND ($2 IS NULL OR id = $2)
                   AND ($3 IS NULL OR agent IS NULL OR agent = $3) RETURNING redis_key, expires_at";
        let rows = self.db.sql.query(sql, &params![self.scope, id, owner])?;
        let mut keys = Vec::new();
        for row in &rows {
            if row.time(1)? > self.now {
                keys.extend(row.optional(0, Row::text)?.map(str::to_owned));
            }
        }
        if !keys.is_empty() {
            required(self.redis)?.delete(&keys)?;
        }
        Ok(rows.len() as u64)
    }
}

fn required(redis: Option<&Redis>) -> Result<&Redis> {
    let detail = "this entity has a working memory paused in Redis; set `redis` as the other nodes do";
    redis.ok_or_else(|| Error::new(Code::InvalidConfig, detail))
}
