//! From a path, a query string and a body to an operation's request.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::Method;
use axum::http::request::Parts;
use retentio::{Error, Result};
use retentio_core::json;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::wire::query_pairs;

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

pub(super) fn has_body(method: &str) -> bool {
    matches!(method, "POST" | "PUT" | "PATCH")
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

    /// Adds a body that holds the request's fields.
    pub fn with_body(self, body: Vec<u8>) -> Result<Self> {
        if has_body(self.method.as_str()) {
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
