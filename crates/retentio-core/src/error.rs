//! The one catalogue of errors. HTTP, gRPC, MCP and exit statuses all derive from [`Code`].

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The result of any operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure it was. The names are stable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// A field, flag or file is wrong.
    InvalidInput,
    /// The input is past a stated limit.
    TooLarge,
    /// The budget cannot hold what must not be evicted.
    BudgetTooSmall,
    /// A setting is wrong.
    InvalidConfig,
    /// The thing named does not exist.
    NotFound,
    /// The write contradicts what is stored.
    Conflict,
    /// The request has no valid key.
    Unauthenticated,
    /// The key does not allow this.
    Forbidden,
    /// The key has made too many requests.
    RateLimited,
    /// The node has too much work in hand.
    Overloaded,
    /// The deadline passed before there was any answer.
    DeadlineExceeded,
    /// The store cannot be reached or written to just now.
    StoreUnavailable,
    /// The store is damaged, newer than this program, or not a Retentio store.
    StoreIncompatible,
    /// A model cannot be loaded or reached just now.
    ModelUnavailable,
    /// A provider refused the call, and would refuse it again.
    ModelRefused,
    /// The option is known, but not offered.
    Unsupported,
    /// A fault in Retentio.
    Internal,
}

impl Code {
    /// The stable name, as sent in `code`.
    pub fn as_str(self) -> &'static str {
        self.entry().0
    }

    /// The HTTP status that carries it.
    pub fn http_status(self) -> u16 {
        self.entry().1
    }

    /// Whether the same call may work later.
    pub fn is_transient(self) -> bool {
        matches!(self.http_status(), 429 | 503 | 504)
    }

    fn entry(self) -> (&'static str, u16) {
        match self {
            Self::InvalidInput => ("invalid_input", 400),
            Self::TooLarge => ("too_large", 413),
            Self::BudgetTooSmall => ("budget_too_small", 422),
            Self::InvalidConfig => ("invalid_config", 500),
            Self::NotFound => ("not_found", 404),
            Self::Conflict => ("conflict", 409),
            Self::Unauthenticated => ("unauthenticated", 401),
            Self::Forbidden => ("forbidden", 403),
            Self::RateLimited => ("rate_limited", 429),
            Self::Overloaded => ("overloaded", 503),
            Self::DeadlineExceeded => ("deadline_exceeded", 504),
            Self::StoreUnavailable => ("store_unavailable", 503),
            Self::StoreIncompatible => ("store_incompatible", 500),
            Self::ModelUnavailable => ("model_unavailable", 503),
            Self::ModelRefused => ("model_refused", 502),
            Self::Unsupported => ("unsupported", 400),
            Self::Internal => ("internal", 500),
        }
    }
}

/// A failure: a stable code, and a sentence that names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The kind of failure.
    pub code: Code,
    /// The cause and the remedy.
    pub detail: String,
    /// How long to wait before trying again, when that is known.
    pub retry_after: Option<Duration>,
}

impl Error {
    /// An error of any kind.
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), retry_after: None }
    }

    /// Wrong input in the field named.
    #[doc(hidden)]
    pub fn invalid(field: &str, problem: impl fmt::Display) -> Self {
        Self::new(Code::InvalidInput, format!("{field}: {problem}"))
    }

    /// The same error, with the place where it arose put in front.
    #[must_use]
    #[doc(hidden)]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.detail = format!("{place}: {}", self.detail);
        self
    }

    /// The same error, with a time to wait.
    #[must_use]
    #[doc(hidden)]
    pub fn retry_after(mut self, wait: Duration) -> Self {
        self.retry_after = Some(wait);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Error {}
