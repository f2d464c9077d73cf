//! Errors as `application/problem+json` (RFC 9457).

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use retentio::{Code, Error};
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

/// An error on its way out.
pub(crate) struct Problem(pub Error);

/// Why a request failed.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub(crate) struct Body {
    /// The name of the status.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// The kind of failure. The names are stable.
    code: Code,
    /// The cause and the remedy.
    detail: String,
}

impl Problem {
    /// The response, with another status than its code has.
    pub fn with_status(self, status: StatusCode) -> Response {
        let Error { code, detail, retry_after, .. } = self.0.clone();
        let body = Body { title: status.canonical_reason().unwrap_or("Error"), status: status.as_u16(), code, detail };
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], axum::Json(body)).into_response();
        if code.is_transient() {
            let seconds = retry_after.map_or(1, |wait| wait.as_secs_f64().ceil() as u64).max(1);
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if code == Code::Unauthenticated {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the log.
        response.extensions_mut().insert(self.0);
        response
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        self.with_status(status)
    }
}
