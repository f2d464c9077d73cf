//! Decides who a request is from, and whether there is room for it.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use retentio::blocking::Memory;
use retentio::config::EmbedderProvider;
use retentio::{ApiKey, Code, Error, Result};
use retentio_core::limits;

use super::caller::{Admission, Caller, Ticket};
use super::keyless;
use super::keyring::Keyring;
use super::queue::Queue;
use super::rate::Rates;
use super::shares::Shares;

/// The room for all the bodies in hand: in memory, and in temporary files.
const BUFFERED_BYTES: usize = 4 * limits::REQUEST_BYTES;
const SPOOLED_BYTES: usize = limits::UPLOAD_BYTES.saturating_mul(4);

pub(crate) struct Gate {
    memory: Memory,
    keyring: Keyring,
    rates: Rates,
    places: Arc<Shares>,
    buffered: Arc<Shares>,
    spooled: Arc<Shares>,
    queue: Queue,
}

pub(crate) async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let admission = Admission(gate.key_of(&head).await.and_then(|key| gate.admit(key)));
    head.extensions.insert(admission);
    next.run(Request::from_parts(head, body)).await
}

impl Gate {
    /// Fails if it would be open to other machines at any of `addresses`.
    pub async fn new(memory: Memory, addresses: &[SocketAddr]) -> Result<Self> {
        let keyring = Keyring::new(memory.clone());
        if keyring.is_empty().await?
            && let Some(address) = addresses.iter().find(|address| !address.ip().is_loopback())
        {
            let remedy = "run `retentio keys create` first, or listen on 127.0.0.1";
            let detail = format!("{address} is open to other machines, and the store has no API key; {remedy}");
            return Err(Error::new(Code::InvalidConfig, detail));
        }
        let config = memory.config();
        let [places, buffered, spooled] =
            [config.server.concurrent_requests.into(), BUFFERED_BYTES, SPOOLED_BYTES].map(Shares::new);
        let queue = Queue::new(config.embedder.provider != EmbedderProvider::OpenAi);
        Ok(Self { rates: Rates::new(memory.clone()), memory, keyring, places, buffered, spooled, queue })
    }

    pub fn requests_in_hand(&self) -> usize {
        self.places.in_use()
    }

    /// The request's key, or none on a server that needs none.
    async fn key_of(&self, request: &Parts) -> Result<Option<Arc<ApiKey>>> {
        // Some clients must send a token even where none is needed. One of ours is always looked up, though, so that
        // a key never acts for another tenant than its own.
        let credential = credential(&request.headers);
        let Some(secret) = credential.filter(|secret| secret.starts_with(ApiKey::PREFIX)) else {
            if !self.keyring.is_empty().await? {
                return Err(if credential.is_some() { not_valid() } else { no_key() });
            }
            return keyless::check(request).map(|()| None);
        };
        let key = self.keyring.find(secret).await?.ok_or_else(not_valid)?;
        tracing::Span::current().record("key", key.id.as_str());
        self.rates.count(&key).await.map(|()| Some(key))
    }

    fn admit(&self, key: Option<Arc<ApiKey>>) -> Result<Caller> {
        let tenant = key.as_ref().map(|key| key.tenant.as_str());
        let [mut place, buffered, spooled] =
            [&self.places, &self.buffered, &self.spooled].map(|shares| shares.open(tenant));
        if !place.grow_to(1) {
            return Err(Error::new(Code::Overloaded, "this node has too many requests in hand; try again shortly"));
        }
        let ticket = Ticket {
            _place: place,
            buffered: buffered.into(),
            spooled: spooled.into(),
            lanes: self.queue.lanes(tenant),
        };
        Ok(Caller { memory: self.memory.serving(key)?, ticket: Some(Arc::new(ticket)) })
    }
}

/// `Token` is the scheme of mem0's client. Anthropic's has a header of its own, and may send both.
fn credential(headers: &HeaderMap) -> Option<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let is_known = |scheme: &str| ["bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
    let authorization = text(AUTHORIZATION.as_str()).and_then(|it| it.split_once(' ')).filter(|it| is_known(it.0));
    let secrets = authorization.map(|(_, secret)| secret).into_iter().chain(text("x-api-key")).map(str::trim);
    secrets.min_by_key(|secret| !secret.starts_with(ApiKey::PREFIX))
}

fn no_key() -> Error {
    Error::new(Code::Unauthenticated, "this server needs an API key; send it as `Authorization: Bearer KEY`")
}

fn not_valid() -> Error {
    Error::new(Code::Unauthenticated, "the API key is unknown or revoked; `retentio keys create` makes a new one")
}
