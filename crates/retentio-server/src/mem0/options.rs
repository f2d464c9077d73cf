//! The options of one call. Each is taken by name, and whatever is left over is refused.

use retentio::{Code, Error, Result};
use retentio_core::json;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::python;

/// In a query string, these hold Python literals. The rest are text.
const LITERALS: [&str; 5] = ["page", "page_size", "filters", "metadata", "delete_linked"];

pub(super) struct Options(Map<String, Value>);

impl Options {
    /// `texts` come from the query string and the path.
    pub fn new(body: &[u8], texts: Vec<(String, String)>) -> Result<Self> {
        let mut fields: Map<String, Value> = if body.is_empty() { Map::new() } else { json::parse(body)? };
        for (name, text) in texts {
            let value = if LITERALS.contains(&name.as_str()) {
                python::literal(&text).map_err(|error| error.within(&name))?
            } else {
                text.into()
            };
            if fields.insert(name.clone(), value).is_some() {
                return Err(Error::invalid(&name, "it is given twice; give it once"));
            }
        }
        Ok(Self(fields))
    }

    /// Whether it is there, even as null.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        json::from_value(self.0.shift_remove(name).unwrap_or_default()).map_err(|error| error.within(name))
    }

    pub fn require<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.take(name)?.ok_or_else(|| Error::invalid(name, "it is missing; give it"))
    }

    /// A whole number from 1 to `most`.
    pub fn count(&mut self, name: &str, most: usize) -> Result<Option<usize>> {
        let count: Option<usize> = self.take(name)?;
        retentio_core::limits::in_range(name, count.map(|count| count as f64), 1.0, most as f64)?;
        Ok(count)
    }

    /// The entries of a batch.
    pub fn batch(mut self) -> Result<Vec<Self>> {
        let entries: Vec<Map<String, Value>> = self.require("memories")?;
        retentio_core::limits::at_most("memories", entries.len(), retentio_core::limits::BATCH, "memories")?;
        self.finish()?;
        Ok(entries.into_iter().map(Self).collect())
    }

    /// Refuses the first option that was not taken, unless it asks for what happens anyway.
    pub fn finish(self) -> Result<()> {
        let changes_nothing = |name: &str, value: &Value| match name {
            "async_mode" | "keyword_search" => value.is_boolean(),
            "enable_graph" | "immutable" | "show_expired" | "latest_only" | "delete_linked" => value == false,
            // It names the calling program, for mem0's own statistics.
            "source" => value.is_string(),
            "output_format" => value == "v1.1",
            _ => false,
        };
        let unknown = self.0.iter().find(|(name, value)| !value.is_null() && !changes_nothing(name, value));
        unknown.map_or(Ok(()), |(name, _)| Err(not_offered(name)))
    }
}

pub(super) fn not_offered(name: &str) -> Error {
    let name: String = name.chars().take(80).collect();
    Error::new(Code::Unsupported, format!("{name}: Retentio does not support this part of mem0's API; leave it out"))
}
