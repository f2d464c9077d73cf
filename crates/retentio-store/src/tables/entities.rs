//! One row for each entity: its lock, and the stamps by which a cache knows whether it can catch up.

use retentio_core::marks::READER_EDITION;
use retentio_core::{Result, Scope, Tenant, Time, id};
use serde::{Deserialize, Serialize};

use crate::driver::{Db, Row, params, to_json};
use crate::tables::commit::{Change, Commit};

const COLUMNS: &str = "tenant, entity, version, history, last_seq, created_at, updated_at, body, reader";
const TOKEN_BYTES: usize = 8;
/// A cache that is more commits behind than this reloads.
const TOKENS_KEPT: usize = 96;

/// Names one commit. The token tells it from a commit of the same number in a restored backup, or in an entity that was
/// erased and created again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp {
    pub version: i64,
    token: [u8; TOKEN_BYTES],
}

/// What is known of the entity itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub entity_type: Option<String>,
    /// Names and speaker ids that mean the entity.
    pub aliases: Vec<String>,
    /// How many of its turns were in a language that the extractor does not read.
    pub unsupported_turns: i64,
    /// The keys of the tombstones that came with exports from elsewhere.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub erasure_keys: Vec<String>,
    /// Someone has asked in words for something to be forgotten. Other entities are spared the search for such wishes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_wishes: bool,
}

/// An entity's row.
#[derive(Debug, Clone)]
pub struct Head {
    pub scope: Scope,
    pub version: i64,
    /// The tokens of the latest commits since the last deletion, newest first.
    history: Vec<u8>,
    /// The `seq` of the last episode stored. Numbers are never used twice.
    pub last_seq: i64,
    pub created_at: Time,
    pub updated_at: Time,
    pub profile: Profile,
    /// The edition of the reader that has read all of its episodes.
    pub reader: i64,
}

impl Head {
    pub fn stamp(&self) -> Stamp {
        Stamp { version: self.version, token: self.history.first_chunk().copied().unwrap_or_default() }
    }

    /// Whether the entity got from `earlier` to here by writes alone.
    pub fn follows(&self, earlier: Stamp) -> bool {
        let behind = usize::try_from(self.version - earlier.version).ok();
        behind.and_then(|behind| self.history.chunks(TOKEN_BYTES).nth(behind)) == Some(&earlier.token)
    }

    fn decode(row: &Row) -> Result<Self> {
        Ok(Self {
            scope: row.scope(0)?,
            version: row.int(2)?,
            history: row.blob(3)?.to_vec(),
            last_seq: row.int(4)?,
            created_at: row.time(5)?,
            updated_at: row.time(6)?,
            profile: row.json(7)?,
            reader: row.int(8)?,
        })
    }
}

fn unsupported_count(tenant: &Tenant) -> String {
    format!("unsupported_turns:{}", tenant.as_str())
}

impl Db<'_> {
    pub fn head(&mut self, scope: &Scope) -> Result<Option<Head>> {
        self.first(&format!("SELECT {COLUMNS} FROM entities WHERE scope = $1"), &params![scope], Head::decode)
    }

    /// A tenant's entities after the id `after`, in the order of their bytes, whose ids hold `part` in any ASCII case.
    pub fn entities(&mut self, tenant: &Tenant, part: &str, after: &str, limit: usize) -> Result<Vec<Head>> {
        let escaped = part.replace('!', "!!").replace('%', "!%").replace('_', "!_").to_ascii_lowercase();
        let sql = format!(
            "SELECT {COLUMNS} FROM entities WHERE tenant = $1 AND entity > $2 AND lower(entity) LIKE $3 ESCAPE '!'
             ORDER BY entity LIMIT $4"
        );
        self.all(&sql, &params![tenant, after, &format!("%{escaped}%"), limit], Head::decode)
    }

    /// The entities of all tenants, a page at a time, for commands that work on the whole store.
    pub fn all_entities(&mut self, after: Option<&Scope>, limit: usize) -> Result<Vec<Head>> {
        let after = after.map_or(&[][..], |scope| scope.key());
        let sql = format!("SELECT {COLUMNS} FROM entities WHERE scope > $1 ORDER BY scope LIMIT $2");
        self.all(&sql, &params![after, limit], Head::decode)
    }

    pub fn count_entities(&mut self, tenant: &Tenant) -> Result<u64> {
        self.count("SELECT COUNT(*) FROM entities WHERE tenant = $1", &params![tenant])
    }

    /// How many of a tenant's entities have episodes that only an earlier reader has read.
    pub fn count_entities_to_read_again(&mut self, tenant: &Tenant) -> Result<u64> {
        let sql = "SELECT COUNT(*) FROM entities WHERE tenant = $1 AND reader < $2
                   AND EXISTS (SELECT 1 FROM episodes WHERE episodes.scope = entities.scope AND hidden = 0)";
        self.count(sql, &params![tenant, READER_EDITION])
    }

    /// How many of a tenant's turns were in a language that the extractor does not read.
    pub fn unsupported_turns(&mut self, tenant: &Tenant) -> Result<u64> {
        Ok(self.meta(&unsupported_count(tenant))?.and_then(|count| count.parse().ok()).unwrap_or(0))
    }

    pub(crate) fn lock_entity(&mut self, scope: &Scope) -> Result<Option<Head>> {
        let sql = format!("SELECT {COLUMNS} FROM entities WHERE scope = $1");
        self.sql.query_for_update(&sql, &params![scope])?.first().map(Head::decode).transpose()
    }

    pub(crate) fn create_entity(&mut self, scope: &Scope) -> Result<()> {
        let (now, token) = (self.now()?, id::nonce().to_le_bytes());
        let sql = format!(
            "INSERT INTO entities (scope, {COLUMNS}) VALUES ($1, $2, $3, 0, $4, 0, $5, $5, '{{}}', {READER_EDITION})
             ON CONFLICT (scope) DO NOTHING"
        );
        self.sql.execute(&sql, &params![scope, scope.tenant(), scope.entity(), &token[..], now]).map(drop)
    }
}

impl Commit<'_> {
    pub fn set_profile(&mut self, profile: Profile) {
        self.note(Change::Wrote);
        self.head.profile = profile;
    }

    pub fn set_reader(&mut self, edition: i64) {
        self.note(Change::Wrote);
        self.head.reader = edition;
    }

    /// Adds to the entity's count of turns in an unsupported language, and to its tenant's.
    pub fn count_unsupported(&mut self, turns: i64) -> Result<()> {
        if turns == 0 {
            return Ok(());
        }
        self.note(Change::Wrote);
        self.head.profile.unsupported_turns += turns;
        self.db.add_to_meta(&unsupported_count(self.scope.tenant()), turns)
    }

    /// Removes every row of the entity, its own included, but for the tombstones.
    pub fn erase_entity(&mut self) -> Result<()> {
        self.note(Change::EntityErased);
        self.erase_paused(None)?;
        for table in crate::schema::SCOPED.into_iter().filter(|&table| table != "erased") {
            self.db.sql.execute(&format!("DELETE FROM {table} WHERE scope = $1"), &params![self.scope])?;
        }
        Ok(())
    }

    pub(crate) fn advance_entity(&mut self) -> Result<()> {
        let mut history = id::nonce().to_le_bytes().to_vec();
        if self.change == Change::Wrote {
            history.extend(self.head.history.iter().take((TOKENS_KEPT - 1) * TOKEN_BYTES));
        }
        let (head, body) = (&self.head, to_json(&self.head.profile)?);
        let sql =
            "UPDATE entities SET version = $2, history = $3, last_seq = $4, updated_at = $5, body = $6, reader = $7
                   WHERE scope = $1";
        let params = params![self.scope, head.version + 1, &history[..], head.last_seq, self.now, &body, head.reader];
        self.db.sql.execute(sql, &params).map(drop)
    }
}
