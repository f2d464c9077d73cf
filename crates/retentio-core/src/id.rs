//! Identifiers: random ones, and ones that follow from what they name.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use sha2::{Digest, Sha256};

/// Sixteen bytes that follow from the parts, and from where each part ends.
pub fn digest(parts: &[&[u8]]) -> [u8; 16] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let mut short = [0; 16];
    short.copy_from_slice(&hasher.finalize()[..16]);
    short
}

/// An id that is the same whenever the parts are.
pub fn derived(prefix: &str, parts: &[&str]) -> String {
    let parts: Vec<&[u8]> = parts.iter().map(|part| part.as_bytes()).collect();
    format!("{prefix}_{}", hex(&digest(&parts)[..10]))
}

/// A new id. Not for secrets: see [`secret`].
pub fn random(prefix: &str) -> String {
    format!("{prefix}_{:016x}{:04x}", nonce(), nonce() as u16)
}

/// A number that no other process will draw.
pub fn nonce() -> u64 {
    getrandom::u64().unwrap_or_else(|_| RandomState::new().hash_one(std::process::id()))
}

/// 256 bits from the operating system, in hex.
pub fn secret() -> crate::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| crate::Error::new(crate::Code::Internal, format!("no source of randomness: {error}")))?;
    Ok(hex(&bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
