//! What is kept of erased episodes: keyed hashes, by which they are known if they are sent again.
//!
//! Someone who has the store has its key too, and can test a guess at a short erased text. No caller can.

use std::collections::HashSet;

use hmac::{Hmac, KeyInit, Mac};
use retentio_core::{Episode, Result, Role, Scope, id};
use retentio_store::{Db, Store};
use sha2::Sha256;

/// What a tombstone stands for. Those of a private episode name its agent, so that no other meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mark<'a> {
    /// Nothing is stored under this external id again.
    Id(Option<&'a str>, &'a str),
    /// No import stores this id again, nor a write with the same words. Other words may have it.
    UsedId(Option<&'a str>, &'a str),
    /// A turn with this text.
    Words(Option<&'a str>, Role, &'a str),
    /// The entity was erased whole.
    Entity,
}

impl<'a> Mark<'a> {
    pub fn id_of(episode: &'a Episode) -> Self {
        Self::Id(episode.private_to(), episode.external_id.as_ref().unwrap_or(&episode.id))
    }

    pub fn used_id_of(episode: &'a Episode) -> Self {
        Self::UsedId(episode.private_to(), episode.external_id.as_ref().unwrap_or(&episode.id))
    }

    pub fn words_of(episode: &'a Episode) -> Self {
        Self::Words(episode.private_to(), episode.role, &episode.content)
    }

    /// The same mark, as an episode of another owner would have left it.
    pub fn of_owner(self, owner: Option<&'a str>) -> Self {
        match self {
            Self::Id(_, id) => Self::Id(owner, id),
            Self::UsedId(_, id) => Self::UsedId(owner, id),
            Self::Words(_, role, text) => Self::Words(owner, role, text),
            Self::Entity => self,
        }
    }

    /// No id or name holds a NUL, so no two marks have one name.
    fn name(self) -> String {
        match self {
            Self::Id(None, id) => id.to_owned(),
            Self::Id(Some(owner), id) => format!("id\0{owner}\0{id}"),
            Self::UsedId(owner, id) => format!("used\0{}\0{id}", owner.unwrap_or_default()),
            Self::Words(owner, role, text) => {
                format!("{}\0{}\0{}", role.as_str(), owner.unwrap_or_default(), text.trim())
            }
            Self::Entity => "entity\0".to_owned(),
        }
    }
}

/// The secret from which each entity's key is made. A store that cannot be written to makes do without a lasting one.
pub(super) fn secret_of(store: &Store) -> Result<String> {
    const NAME: &str = "erasure_key";
    let stored = store.read()?.meta(NAME)?;
    match stored {
        Some(secret) => Ok(secret),
        None if store.is_read_only() => id::secret(),
        None => store.write(|db| db.settle_meta(NAME, &id::secret()?)),
    }
}

/// One entity's key. Each has its own, so that an export can carry its tombstones and give away nothing of the others'.
pub(crate) struct Tombstones {
    pub key: String,
}

impl Tombstones {
    pub(super) fn new(secret: &str, scope: &Scope) -> Self {
        Self { key: id::hex(&keyed_hash(secret, scope.key())) }
    }

    pub fn of(&self, mark: Mark<'_>) -> Vec<u8> {
        keyed_hash(&self.key, mark.name().as_bytes())
    }

    /// Those of `marks` that are in the store, under this key or one that came with an export.
    pub fn among<'m>(
        &self,
        db: &mut Db<'_>,
        scope: &Scope,
        inherited: &[String],
        marks: &[Mark<'m>],
    ) -> Result<HashSet<Mark<'m>>> {
        let under = |key: &String| marks.iter().map(|mark| keyed_hash(key, mark.name().as_bytes())).collect::<Vec<_>>();
        let hashes: Vec<Vec<u8>> = inherited.iter().chain([&self.key]).flat_map(under).collect();
        let found = db.erased_among(scope, &hashes)?;
        Ok(marks.iter().cycle().zip(&hashes).filter(|(_, hash)| found.contains(*hash)).map(|(mark, _)| *mark).collect())
    }

    /// Names the entity in the audit record.
    pub fn entity_hash(&self) -> String {
        id::hex(&keyed_hash(&self.key, b""))
    }

    /// A number that hides another when the two are XORed, and differs for each `nonce`.
    pub fn mask(&self, nonce: u64) -> i64 {
        let hash = keyed_hash(&self.key, format!("mask\0{nonce}").as_bytes());
        hash.iter().fold(0, |mask, &byte| mask << 8 | i64::from(byte))
    }
}

fn keyed_hash(key: &str, message: &[u8]) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes()[..16].to_vec()
}
