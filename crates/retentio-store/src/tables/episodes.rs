//! Episodes. Each is whole in `body`; the other columns are there to find it by.

use retentio_core::{Episode, Result, Scope, Tenant};

use super::LIST_LENGTH;
use crate::driver::{Db, Param, Row, params, placeholders, to_json};
use crate::tables::commit::{Change, Commit};

/// Whose private episodes a statement reaches. Every statement that reads for a caller takes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight<'a> {
    /// The shared ones, and those that are private to this agent.
    Of(Option<&'a str>),
    Everything,
}

impl Default for Sight<'_> {
    fn default() -> Self {
        Self::Of(None)
    }
}

impl<'a> Sight<'a> {
    /// Whether it reaches something that is private to `owner`.
    pub fn reaches(self, owner: Option<&str>) -> bool {
        owner.is_none() || self == Self::Everything || self == Sight::Of(owner)
    }

    /// The scope, and the `$2` and `$3` of [`IN_SIGHT`].
    pub(super) fn params(self, scope: &'a Scope) -> [Param<'a>; 3] {
        let agent = if let Self::Of(agent) = self { agent } else { None };
        params![scope, self == Self::Everything, agent]
    }
}

pub(super) const IN_SIGHT: &str = "(private_to IS NULL OR $2 = 1 OR private_to = $3)";

/// Which of an entity's episodes to list.
#[derive(Debug, Clone, Default)]
pub struct Listing<'a> {
    pub sight: Sight<'a>,
    /// Continue past the episode with this `seq`.
    pub after: Option<i64>,
    pub newest_first: bool,
    pub session: Option<&'a str>,
    pub quarantined: Option<bool>,
    pub with_hidden: bool,
    pub limit: usize,
}

impl Listing<'_> {
    /// The page among episodes that have been read already, in the order in which they were stored.
    pub fn among(&self, mut episodes: Vec<Episode>) -> Vec<Episode> {
        if self.newest_first {
            episodes.reverse();
        }
        episodes.retain(|episode| {
            self.after.is_none_or(|seq| if self.newest_first { episode.seq < seq } else { episode.seq > seq })
                && self.session.is_none_or(|session| episode.session.as_deref() == Some(session))
                && self.quarantined.is_none_or(|quarantined| episode.quarantined == quarantined)
                && self.sight.reaches(episode.private_to())
                && (self.with_hidden || !episode.hidden)
        });
        episodes.truncate(self.limit);
        episodes
    }
}

fn decode(row: &Row) -> Result<Episode> {
    let mut episode: Episode = row.json(1)?;
    episode.seq = row.int(0)?;
    Ok(episode)
}

impl Db<'_> {
    /// A page, in the order in which they were stored.
    pub fn episodes(&mut self, scope: &Scope, listing: &Listing<'_>) -> Result<Vec<Episode>> {
        let (past, order, start) = if listing.newest_first { ("<", "DESC", i64::MAX) } else { (">", "ASC", 0) };
        let sql = format!(
            "SELECT seq, body FROM episodes WHERE scope = $1 AND {IN_SIGHT} AND seq {past} $4 AND hidden <= $5
             AND ($6 IS NULL OR session = $6) AND ($7 IS NULL OR quarantined = $7) ORDER BY seq {order} LIMIT $8"
        );
        let (after, quarantined) = (listing.after.unwrap_or(start), listing.quarantined.map(i64::from));
        let rest = params![after, listing.with_hidden, listing.session, quarantined, listing.limit];
        self.all(&sql, &[&listing.sight.params(scope)[..], &rest].concat(), decode)
    }

    /// Those written since the entity's commit `version`, in the order in which they were stored.
    pub fn episodes_since(&mut self, scope: &Scope, version: i64) -> Result<Vec<Episode>> {
        self.episodes_between(scope, version, i64::MAX)
    }

    /// The same, without those that were written again after the commit `upto`.
    pub fn episodes_between(&mut self, scope: &Scope, since: i64, upto: i64) -> Result<Vec<Episode>> {
        let sql = "SELECT seq, body FROM episodes WHERE scope = $1 AND version > $2 AND version <= $3";
        let mut episodes = self.all(sql, &params![scope, since, upto], decode)?;
        episodes.sort_by_key(|episode| episode.seq);
        Ok(episodes)
    }

    pub fn episode(&mut self, scope: &Scope, id: &str) -> Result<Option<Episode>> {
        Ok(self.episodes_by_id(scope, &[id])?.pop())
    }

    pub fn episodes_by_id(&mut self, scope: &Scope, ids: &[&str]) -> Result<Vec<Episode>> {
        // No stored id holds a NUL, and PostgreSQL refuses to be asked.
        let ids = ids.iter().filter(|id| !id.contains('\0'));
        self.episodes_by(scope, "id", ids.map(|&id| id.into()).collect())
    }

    pub fn episodes_by_seq(&mut self, scope: &Scope, seqs: &[i64]) -> Result<Vec<Episode>> {
        self.episodes_by(scope, "seq", seqs.iter().map(|&seq| seq.into()).collect())
    }

    /// Every revision of each.
    pub fn episodes_by_external_id(&mut self, scope: &Scope, ids: &[&str]) -> Result<Vec<Episode>> {
        self.episodes_by(scope, "external_id", ids.iter().map(|&id| id.into()).collect())
    }

    /// Up to `limit` turns of the session of `turn` that came just before it, and that its readers may see, oldest first.
    pub fn turns_before(&mut self, scope: &Scope, turn: &Episode, limit: usize) -> Result<Vec<Episode>> {
        let session = turn.session.as_deref();
        let in_session = if session.is_some() { "session = $2" } else { "session IS NULL AND $2 IS NULL" };
        let sql = format!(
            "SELECT seq, body FROM episodes WHERE scope = $1 AND {in_session} AND (time, seq) < ($3, $4) AND hidden = 0
             AND (private_to IS NULL OR private_to = $6) ORDER BY time DESC, seq DESC LIMIT $5"
        );
        let mut turns =
            self.all(&sql, &params![scope, session, turn.time, turn.seq, limit, turn.private_to()], decode)?;
        turns.reverse();
        Ok(turns)
    }

    pub fn count_episodes(&mut self, scope: &Scope, sight: Sight<'_>) -> Result<u64> {
        let sql = format!("SELECT COUNT(*) FROM episodes WHERE scope = $1 AND hidden = 0 AND {IN_SIGHT}");
        self.count(&sql, &sight.params(scope))
    }

    pub fn count_tenant_episodes(&mut self, tenant: &Tenant) -> Result<u64> {
        let sql = "SELECT COUNT(*) FROM entities JOIN episodes ON episodes.scope = entities.scope
                   WHERE entities.tenant = $1 AND episodes.hidden = 0";
        self.count(sql, &params![tenant])
    }

    fn episodes_by(&mut self, scope: &Scope, column: &str, values: Vec<Param<'_>>) -> Result<Vec<Episode>> {
        let mut episodes = Vec::new();
        for chunk in values.chunks(LIST_LENGTH) {
            let list = placeholders(2, chunk.len());
            let sql = format!("SELECT seq, body FROM episodes WHERE scope = $1 AND {column} IN ({list})");
            episodes.extend(self.all(&sql, &[&params![scope], chunk].concat(), decode)?);
        }
        episodes.sort_by_key(|episode| episode.seq);
        episodes.dedup_by_key(|episode| episode.seq);
        Ok(episodes)
    }
}

impl Commit<'_> {
    /// The `seq` for a new episode.
    pub fn next_seq(&mut self) -> i64 {
        self.note(Change::Wrote);
        self.head.last_seq += 1;
        self.head.last_seq
    }

    /// Stores new episodes, and changes to stored ones. Each must have its `seq`.
    pub fn put_episodes(&mut self, episodes: &[Episode]) -> Result<()> {
        if episodes.is_empty() {
            return Ok(());
        }
        // Removing text is a deletion: no cache may keep it.
        let version = self.note(if episodes.iter().any(|e| e.expired) { Change::Deleted } else { Change::Wrote });
        let bodies = episodes.iter().map(to_json).collect::<Result<Vec<_>>>()?;
        let rows = episodes.iter().zip(&bodies).map(|(episode, body)| {
            let to_sweep = episode.next_sweep();
            let names = params![self.scope, episode.seq, &episode.id, episode.external_id.as_deref()];
            let place = params![episode.session.as_deref(), episode.time, to_sweep, episode.hidden];
            [names.as_slice(), &place, &params![episode.quarantined, version, body, episode.private_to()]].concat()
        });
        let sql = "INSERT INTO episodes
                   (scope, seq, id, external_id, session, time, expires_at, hidden, quarantined, version, body, private_to)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
                   ON CONFLICT (scope, seq) DO UPDATE SET expires_at = excluded.expires_at,
                   quarantined = excluded.quarantined, version = excluded.version, body = excluded.body";
        self.db.sql.execute_each(sql, &rows.collect::<Vec<_>>())
    }
}
