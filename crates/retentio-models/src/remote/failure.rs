//! What a provider's error means. Gateways rewrite error bodies, so they are read loosely.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use retentio_core::{Code, Error};
use serde_json::Value;
use ureq::http::Response;

use super::Provider;
use crate::http::header;

const LONGEST_WAIT_SECONDS: f64 = 3600.0;
const MESSAGE_CHARACTERS: usize = 240;
/// A message that shares a run this long with what was sent is quoting it.
const ECHO_CHARACTERS: usize = 16;

const SPENT: [&str; 8] = [
    "insufficient_quota",
    "billing_hard_limit",
    "billing_not_active",
    "billing_error",
    "credit balance",
    "credit_balance",
    "spend_limit",
    "specified api usage limits",
];
const TOO_LONG: [&str; 8] = [
    "too large",
    "too long",
    "context length",
    "context size",
    "maximum input",
    "tokens per request",
    "batch size",
    "in one batch",
];

pub struct Failure {
    status: u16,
    retry_after: Option<Duration>,
    /// Whether the provider says to try again, whatever the status. Its word against is not taken: that is meant for
    /// a client's few quick tries, and would fail a job for good.
    should_retry: bool,
    message: String,
    /// The message, type, codes and parameter, in lower case.
    clues: String,
}

impl Failure {
    pub fn of_response<B>(response: &Response<B>, body: &Value) -> Self {
        let should_retry = header(response, "x-should-retry") == Some("true");
        let mut failure = Self { retry_after: retry_after(response), should_retry, ..Self::of_body(body) };
        if !response.status().is_success() {
            failure.status = response.status().as_u16();
        }
        failure
    }

    /// An error that came after status 200. Unless it names a status of its own, it counts as the server's.
    pub fn of_body(body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let messages = [&error["message"], error, &body["detail"], &body["detail"][0]["msg"]];
        let message = messages.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
        let codes = [&error["type"], &error["code"], &error["error_code"], &error["details"]["error_code"]];
        let labels = codes.into_iter().chain([&error["param"], &body["detail"][0]["loc"]]);
        let clues = labels.fold(message.clone(), |clues, label| format!("{clues} {label}")).to_lowercase();
        let status = error["code"].as_u64().filter(|code| (400..600).contains(code)).map_or(500, |code| code as u16);
        Self { status, retry_after: None, should_retry: false, message, clues }
    }

    /// Whether the provider objects to the request, in words that include one of these.
    pub fn objects_to(&self, words: &[&str]) -> bool {
        matches!(self.status, 400 | 422 | 500 | 501) && self.mentions(words)
    }

    pub fn is_too_long(&self) -> bool {
        // One request that is over a whole minute's allowance gets 429, however long it waits.
        let is_over_allowance = self.status == 429 && self.mentions(&["request too large"]);
        self.status == 413 || is_over_allowance || self.objects_to(&TOO_LONG)
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.clues.contains(word))
    }

    /// Errors are logged, so this one holds neither the key nor any of the texts that were `sent`.
    pub fn into_error(self, provider: &Provider, sent: &[&str]) -> Error {
        let (code, remedy) = match self.status {
            _ if self.status == 402 || self.mentions(&SPENT) => (Code::ModelRefused, "add to the account's quota"),
            _ if self.should_retry => (Code::ModelUnavailable, "try again later"),
            408 | 409 | 425 | 429 | 500.. => (Code::ModelUnavailable, "try again later"),
            401 | 403 => (Code::ModelRefused, "check api_key"),
            ..=399 | 404 | 405 => (Code::ModelRefused, "check base_url and model"),
            _ if self.is_too_long() => (Code::ModelRefused, "give the model a longer context"),
            _ => (Code::ModelRefused, "check the model's settings"),
        };
        let reason = self.safe_message(provider, sent).map(|message| format!(" ({message})")).unwrap_or_default();
        let error = Error::new(code, format!("the provider answered {}{reason}; {remedy}", self.status));
        match self.retry_after {
            Some(wait) if code.is_transient() => error.retry_after(wait),
            _ => error,
        }
    }

    fn safe_message(&self, provider: &Provider, sent: &[&str]) -> Option<String> {
        // A complaint about a key often shows a part of it.
        if self.message.is_empty() || matches!(self.status, 401 | 403) {
            return None;
        }
        let secrets = provider.api_key.iter().chain(provider.headers.iter().map(|(_, value)| value));
        let secrets = secrets.map(|secret| secret.trim()).filter(|secret| !secret.is_empty());
        let message = secrets.fold(self.message.clone(), |message, secret| message.replace(secret, "[key]"));
        let shown: Vec<char> = message.chars().filter(|letter| !letter.is_control()).take(MESSAGE_CHARACTERS).collect();
        let mut runs = shown.windows(ECHO_CHARACTERS).map(String::from_iter);
        let echoes = runs.any(|run| sent.iter().any(|text| text.contains(&run)));
        (!echoes).then(|| String::from_iter(shown))
    }
}

fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let number = |name| header(response, name)?.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header(response, "retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after"));
    Some(Duration::from_secs_f64(seconds.or_else(until_date)?.clamp(0.0, LONGEST_WAIT_SECONDS)))
}
