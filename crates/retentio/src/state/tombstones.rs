//! What is kept of an erased episode: a keyed hash of its id, so that the next import does not bring it back.

use hmac::{Hmac, KeyInit, Mac};
use retentio_core::{Result, Scope, id};
use sha2::Sha256;

use crate::state::Engine;

impl Engine {
    /// What is kept of erased external ids. Not to be called inside a commit: its first call writes.
    pub fn tombstones(&self, scope: &Scope) -> Result<Tombstones> {
        const NAME: &str = "erasure_key";
        let key = match self.erasure_key.get() {
            Some(key) => key,
            None => {
                let key = self.store.write(|db| db.settle_meta(NAME, &id::secret()?))?;
                self.erasure_key.get_or_init(|| key)
            }
        };
        Ok(Tombstones(id::hex(&keyed_hash(key, scope.key()))))
    }
}

/// Makes the keyed hashes of one entity's external ids. Each entity has a key of its own, so that an export can carry
/// its tombstones and give away nothing of the others'.
pub(crate) struct Tombstones(pub String);

impl Tombstones {
    pub fn of(&self, external_id: &str) -> Vec<u8> {
        keyed_hash(&self.0, external_id.as_bytes())
    }
}

fn keyed_hash(key: &str, message: &[u8]) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes()[..16].to_vec()
}
