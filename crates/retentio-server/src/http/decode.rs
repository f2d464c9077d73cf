//! From a path, a query string and a body to an operation's request.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::{FromRequestParts, Query, RawPathParams};
use axum::http::request::Parts;
use axum::http::{Method, Uri};
use futures_util::StreamExt;
use retentio::{Code, Error, Result};
use retentio_core::{json, limits};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A client that stalls must not keep its place among the requests in hand.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// A request that has been read, and not yet parsed.
pub(super) struct Input {
    /// The entity in the path, if it names one.
    pub entity: Option<String>,
    method: Method,
    /// The rest of the path's parameters, which are fields of the request.
    path_fields: Vec<(String, String)>,
    query: Vec<(String, String)>,
    /// None for a method whose fields are in the query string.
    body: Option<Vec<u8>>,
}

pub(super) fn has_body(method: &Method) -> bool {
    matches!(*method, Method::POST | Method::PUT | Method::PATCH)
}

/// A body, piece by piece, up to a limit.
pub(super) struct Chunks {
    stream: BodyDataStream,
    size: usize,
    limit: usize,
}

impl Chunks {
    pub fn of(body: Body, limit: usize) -> Result<Self> {
        limits::at_most("body", usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX), limit, "bytes")?;
        Ok(Self { stream: body.into_data_stream(), size: 0, limit })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let stalled = |_| Error::invalid("body", "it stopped arriving; send it again");
        let chunk = tokio::time::timeout(LONGEST_SILENCE, self.stream.next()).await.map_err(stalled)?.transpose();
        let chunk = chunk.map_err(|error| Error::invalid("body", format_args!("it was cut short: {error}")))?;
        self.size += chunk.as_ref().map_or(0, Bytes::len);
        limits::at_most("body", self.size, self.limit, "bytes").map(|()| chunk)
    }
}

/// Reads a whole body of JSON, up to the limits.
pub(crate) async fn read_body(body: Body) -> Result<Vec<u8>> {
    let bytes = read_bytes(body).await?;
    if json::holds_more_values_than(&bytes, limits::REQUEST_VALUES) { Err(too_many_values()) } else { Ok(bytes) }
}

pub(crate) fn too_many_values() -> Error {
    let problem = format!("it holds more values than the limit of {}", limits::REQUEST_VALUES);
    Error::new(Code::TooLarge, format!("body: {problem}; send less at once"))
}

pub(crate) async fn read_bytes(body: Body) -> Result<Vec<u8>> {
    let (mut chunks, mut bytes) = (Chunks::of(body, limits::REQUEST_BYTES)?, Vec::new());
    while let Some(chunk) = chunks.next().await? {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

impl Input {
    /// Reads the path and the query string.
    pub async fn of(head: &mut Parts) -> Result<Self> {
        let path = RawPathParams::from_request_parts(head, &()).await;
        let path = path.map_err(|_| Error::invalid("path", "it is not percent-encoded UTF-8"))?;
        let (entity, path_fields): (Vec<_>, Vec<_>) =
            path.iter().map(|(name, text)| (name.to_owned(), text.to_owned())).partition(|(name, _)| name == "entity");
        Ok(Self {
            entity: entity.into_iter().next().map(|(_, id)| id),
            method: head.method.clone(),
            path_fields,
            query: query_pairs(&head.uri)?,
            body: None,
        })
    }

    /// Reads a body that holds the request's fields.
    pub async fn with_body(self, body: Body) -> Result<Self> {
        let body = read_body(body).await?;
        if has_body(&self.method) {
            return Ok(Self { body: Some(body), ..self });
        }
        // Ignoring it would widen an erasure that the body was meant to narrow.
        if !matches!(body.trim_ascii(), b"" | b"{}") {
            return Err(Error::invalid("body", "this method takes none; put the fields in the query string"));
        }
        Ok(self)
    }

    /// `schema` is the request's, and says which of a query string's values are not text.
    pub fn parse<Q: DeserializeOwned>(&self, schema: &Value) -> Result<Q> {
        // A bare `?dry_run`, taken as left out, would erase.
        if let Some((name, _)) = self.query.iter().find(|(_, text)| self.method == Method::DELETE && text.is_empty()) {
            return Err(Error::invalid(name, "it has no value; give one, or leave it out"));
        }
        let mut fields = match (self.body.as_deref(), self.query.first()) {
            (None, _) => typed(&self.query, schema)?,
            (Some(_), Some((name, _))) => return Err(Error::invalid(name, "put it in the body, not the query string")),
            (Some([]), None) => Map::new(),
            (Some(body), None) if body.trim_ascii_start().first() != Some(&b'{') => {
                return Err(Error::invalid("body", "it is not a JSON object"));
            }
            (Some(body), None) if self.path_fields.is_empty() => return json::parse(body),
            (Some(body), None) => json::parse(body)?,
        };
        for (name, text) in &self.path_fields {
            if fields.insert(name.clone(), text.as_str().into()).is_some() {
                return Err(Error::invalid(name, "the path gives it; leave it out"));
            }
        }
        json::from_value(fields.into())
    }
}

pub(crate) fn query_pairs(uri: &Uri) -> Result<Vec<(String, String)>> {
    // A lossy reading would turn different names into one.
    let is_text = percent_encoding::percent_decode_str(uri.query().unwrap_or_default()).decode_utf8().is_ok();
    let pairs = Query::try_from_uri(uri).ok().filter(|_| is_text).map(|Query(pairs)| pairs);
    pairs.ok_or_else(|| Error::new(Code::InvalidInput, "the query string is not percent-encoded UTF-8"))
}

fn typed(query: &[(String, String)], schema: &Value) -> Result<Map<String, Value>> {
    let mut fields = Map::new();
    for (name, text) in query {
        // `?as_of=` is how forms and templates leave a field out.
        if text.is_empty() && schema["properties"].get(name).is_some() {
            continue;
        }
        let types = &schema["properties"][name]["type"];
        let is = |wanted: &str| types == wanted || types[0] == wanted;
        if is("array") {
            if let Value::Array(items) = fields.entry(name).or_insert(Value::Array(Vec::new())) {
                items.push(text.as_str().into());
            }
            continue;
        }
        let is_json = ["boolean", "integer", "number", "object"].into_iter().any(is);
        let value =
            is_json.then(|| json::parse(text.as_bytes()).ok()).flatten().unwrap_or_else(|| text.as_str().into());
        if fields.insert(name.clone(), value).is_some() {
            return Err(Error::invalid(name, "it is given twice; give it once"));
        }
    }
    Ok(fields)
}
