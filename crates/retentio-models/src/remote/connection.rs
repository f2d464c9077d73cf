//! One provider: its address, its key, and its time limits.

use std::time::{Duration, Instant};

use retentio_core::{Code, Error, Result, json};
use serde_json::Value;
use ureq::http::request::Builder;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, Uri};
use ureq::{Agent, Body};

use super::failure::Failure;
use super::{Api, Provider};
use crate::{http, unavailable};

pub const LONGEST_REPLY: u64 = 64 << 20;
const ANTHROPIC_VERSION: &str = "anthropic-version";
const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);

pub struct Connection {
    pub provider: Provider,
    agent: Agent,
    /// The base address, with its version.
    uri: Uri,
    headers: HeaderMap,
}

/// How long a call may take.
#[derive(Clone, Copy)]
pub enum Limit {
    /// The provider's timeout, or until a deadline that comes sooner.
    Whole(Option<Instant>),
    /// As long as pieces keep coming.
    EachPiece,
}

impl Connection {
    /// Checks the settings. It does not call the provider.
    pub fn new(provider: &Provider) -> Result<Self> {
        let invalid = |problem| Error::new(Code::InvalidConfig, problem);
        if provider.model.trim().is_empty() {
            return Err(invalid("model: it is empty; name the provider's model"));
        }
        if provider.timeout.is_zero() || provider.timeout > LONGEST_TIMEOUT {
            return Err(invalid("timeout_seconds: give a time above zero, and of at most a day"));
        }
        let uri = address(provider);
        let uri = uri.ok_or_else(|| invalid("base_url: give an address such as http://localhost:11434/v1"))?;

        if provider.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            return Err(invalid("temperature: give a number from 0 to 2"));
        }

        let mut headers = HeaderMap::new();
        if let Some(key) = provider.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
            let (name, value) = match provider.api {
                Api::OpenAi => ("authorization", format!("Bearer {key}")),
                Api::Anthropic => ("x-api-key", key.to_owned()),
            };
            let value =
                secret(&value).ok_or_else(|| invalid("api_key: it holds a control character; copy it again"))?;
            headers.insert(name, value);
        }
        for (name, value) in &provider.headers {
            let (name, value) =
                (HeaderName::try_from(name.trim()).ok().zip(secret(value.trim()))).ok_or_else(|| {
                    invalid("headers: a name has a space or a sign, or a value has a line break; mend it")
                })?;
            headers.insert(name, value);
        }
        Ok(Self { provider: provider.clone(), agent: http::agent(&uri, provider.timeout), uri, headers })
    }

    pub fn is_openai_itself(&self) -> bool {
        self.uri.host().is_some_and(|host| host == "api.openai.com" || host.ends_with(".api.openai.com"))
    }

    /// The provider's reply, whatever its status. A call with a body is a POST. `endpoint` may have a query.
    pub fn call(
        &self,
        endpoint: &str,
        body: Option<&Value>,
        headers: &[(&'static str, String)],
        limit: Limit,
    ) -> Result<Response<Body>> {
        let timeout = match limit {
            Limit::Whole(None) => Some(self.provider.timeout),
            Limit::Whole(Some(deadline)) => Some(time_left(deadline)?.min(self.provider.timeout)),
            Limit::EachPiece => None,
        };
        let request =
            self.request(endpoint, body.is_some(), headers).body(body.map(Value::to_string).unwrap_or_default());
        let mut request = request.map_err(|error| Error::invalid("the request", error))?;
        request.headers_mut().extend(self.headers.clone());
        let sent = match body {
            Some(_) => self.agent.run(self.agent.configure_request(request).timeout_global(timeout).build()),
            None => self.agent.run(self.agent.configure_request(request.map(drop)).timeout_global(timeout).build()),
        };
        sent.map_err(|error| self.broken(error, limit))
    }

    fn request(&self, endpoint: &str, has_body: bool, headers: &[(&'static str, String)]) -> Builder {
        let base = self.uri.to_string();
        let address = match base.split_once('?') {
            Some((path, query)) => {
                format!("{path}/{endpoint}{}{query}", if endpoint.contains('?') { '&' } else { '?' })
            }
            None => format!("{base}/{endpoint}"),
        };
        let mut request = Request::builder().uri(address);
        if has_body {
            request = request.method(Method::POST).header("content-type", "application/json");
        }
        let is_anthropics = self.provider.api == Api::Anthropic || endpoint == "messages";
        if is_anthropics && headers.iter().all(|(name, _)| *name != ANTHROPIC_VERSION) {
            // What is sent is valid in 2026-10-21 too, but not every host of the API offers that version.
            request = request.header(ANTHROPIC_VERSION, "2023-06-01");
        }
        headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    /// The JSON of a reply, or the failure that it reports. Some gateways report one with status 200.
    pub fn read(&self, mut response: Response<Body>, limit: Limit) -> Result<Result<Value, Failure>> {
        let bytes = response.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec();
        let bytes = bytes.map_err(|error| self.broken(error, limit))?;
        let reply = json::parse::<Value>(&bytes);
        if !response.status().is_success() || reply.as_ref().is_ok_and(|reply| !reply["error"].is_null()) {
            return Ok(Err(Failure::of_response(&response, &reply.unwrap_or_default())));
        }
        reply.map(Ok).map_err(|_| unavailable("the provider's reply is not JSON; check base_url"))
    }

    /// The error for a call that got no whole reply.
    pub fn broken(&self, error: ureq::Error, limit: Limit) -> Error {
        if let Limit::Whole(Some(deadline)) = limit
            && let Err(late) = time_left(deadline)
        {
            return late;
        }
        let host = self.uri.host().unwrap_or_default();
        unavailable(match error {
            ureq::Error::Timeout(_) => {
                format!("{host} did not answer in time; if the model is slow, raise timeout_seconds")
            }
            other => format!("the connection to {host} failed ({other}); check base_url, and that the server is up"),
        })
    }
}

fn secret(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

fn time_left(deadline: Instant) -> Result<Duration> {
    let left = deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
    left.ok_or_else(|| Error::new(Code::DeadlineExceeded, "the deadline passed before the provider answered"))
}

/// Takes a base address with or without `/v1`, and keeps its query, which Azure needs.
fn address(provider: &Provider) -> Option<Uri> {
    let base = provider.base_url.as_deref().unwrap_or(match provider.api {
        Api::OpenAi => "https://api.openai.com",
        Api::Anthropic => "https://api.anthropic.com",
    });
    let base: Uri = base.trim().parse().ok()?;
    let scheme = base.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let path = base.path().trim_end_matches('/');
    let lacks_version = path.is_empty() || provider.api == Api::Anthropic && !path.ends_with("/v1");
    let version = if lacks_version { "/v1" } else { "" };
    let query = base.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{}{path}{version}{query}", base.authority()?).parse().ok()
}
