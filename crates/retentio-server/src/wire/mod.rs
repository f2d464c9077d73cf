//! What every transport needs, whoever is asking.

pub(crate) mod problem;

use axum::extract::Query;
use axum::http::Uri;
pub(crate) use problem::Problem;
use retentio::{Code, Error, Result};

/// Runs a call that blocks, away from the threads that serve connections.
pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let crashed = |_| Error::new(Code::Internal, "the operation crashed; please report it, with the server's log");
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(crashed)?
}

pub(crate) fn query_pairs(uri: &Uri) -> Result<Vec<(String, String)>> {
    // A lossy reading would turn different names into one.
    let is_text = percent_encoding::percent_decode_str(uri.query().unwrap_or_default()).decode_utf8().is_ok();
    let pairs = Query::try_from_uri(uri).ok().filter(|_| is_text).map(|Query(pairs)| pairs);
    pairs.ok_or_else(|| Error::new(Code::InvalidInput, "the query string is not percent-encoded UTF-8"))
}
