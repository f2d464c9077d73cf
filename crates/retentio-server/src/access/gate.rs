//! Decides who a request is from, and whether there is room for it.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use retentio::{ApiKey, Code, Error, Memory, Result};
use tokio::sync::Semaphore;

use super::keyring::Keyring;
use super::rate::Rates;
use super::{Caller, keyless};

pub(crate) struct Gate {
    memory: Memory,
    keyring: Keyring,
    rates: Rates,
    places: Arc<Semaphore>,
}

impl Gate {
    /// Fails if it would be open to other machines at any of `addresses`.
    pub async fn new(memory: Memory, addresses: &[SocketAddr]) -> Result<Self> {
        let keyring = Keyring::new(memory.blocking().clone());
        if keyring.is_empty().await?
            && let Some(address) = addresses.iter().find(|address| !address.ip().is_loopback())
        {
            let remedy = "run `retentio keys create` first, or listen on 127.0.0.1";
            let detail = format!("{address} is open to other machines, and the store has no API key; {remedy}");
            return Err(Error::new(Code::InvalidConfig, detail));
        }
        let places = Arc::new(Semaphore::new(memory.blocking().config().server.concurrent_requests.into()));
        Ok(Self { rates: Rates::new(memory.blocking().clone()), memory, keyring, places })
    }

    pub async fn admit(&self, request: &Parts) -> Result<Caller> {
        let full = |_| Error::new(Code::Overloaded, "this node has too many requests in hand; try again shortly");
        let _place = Some(Arc::new(self.places.clone().try_acquire_owned().map_err(full)?));
        // Some clients must send a token even where none is needed. One of ours is always looked up, though, so that
        // a key never acts for another tenant than its own.
        let credential = credential(&request.headers);
        let Some(secret) = credential.filter(|secret| secret.starts_with(ApiKey::PREFIX)) else {
            if !self.keyring.is_empty().await? {
                return Err(if credential.is_some() { not_valid() } else { no_key() });
            }
            keyless::check(request)?;
            return Ok(Caller { memory: self.memory.clone(), key: None, _place });
        };
        let key = self.keyring.find(secret).await?.ok_or_else(not_valid)?;
        tracing::Span::current().record("key", key.id.as_str());
        self.rates.count(&key).await?;
        Ok(Caller { memory: self.memory.tenant(&key.tenant)?, key: Some(key), _place })
    }

    pub fn requests_in_hand(&self) -> usize {
        usize::from(self.memory.blocking().config().server.concurrent_requests) - self.places.available_permits()
    }
}

/// `Token` is the scheme of mem0's client.
fn credential(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    ["bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then(|| secret.trim())
}

fn no_key() -> Error {
    Error::new(Code::Unauthenticated, "this server needs an API key; send it as `Authorization: Bearer KEY`")
}

fn not_valid() -> Error {
    Error::new(Code::Unauthenticated, "the API key is unknown or revoked; `retentio keys create` makes a new one")
}
