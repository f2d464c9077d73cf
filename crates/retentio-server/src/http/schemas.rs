//! JSON Schemas for the API's types. utoipa describes a type as serde reads it, where anything with a default may be
//! missing. A reply always has its fields, and a generated client should know that, so replies are described anew here.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

const REFERENCES: &str = "#/components/schemas/";

/// The fields of replies that are left out when empty (`skip_serializing_if`).
const OMITTED_WHEN_EMPTY: [(&str, &str); 8] = [
    ("Claim", "due"),
    ("Claim", "outcome"),
    ("Claim", "scope"),
    ("Episode", "withheld"),
    ("Episode", "wish"),
    ("Episode", "summary_sources"),
    ("Episode", "supplied"),
    ("RecalledEpisode", "explanation"),
];

/// A type's schema, and those to which it refers.
pub(super) struct Shape {
    name: String,
    pub schema: Value,
    parts: Vec<(String, Value)>,
}

impl Shape {
    pub fn of<T: ToSchema>() -> Self {
        let mut parts = Vec::new();
        T::schemas(&mut parts);
        let parts = parts.into_iter().map(|(name, schema)| (name, tidy(json!(schema)))).collect();
        Self { name: T::name().into_owned(), schema: tidy(json!(T::schema())), parts }
    }
}

/// The named schemas of a document.
#[derive(Default)]
pub(super) struct Components {
    read: BTreeMap<String, Value>,
    written: BTreeMap<String, Value>,
}

impl Components {
    /// Adds what the fields of a request refer to.
    pub fn add_fields(&mut self, shape: &Shape) {
        self.read.extend(shape.parts.iter().cloned());
    }

    /// Adds a request, and returns a reference to it.
    pub fn add_request(&mut self, shape: &Shape) -> Value {
        add(&mut self.read, shape)
    }

    /// Adds a reply, and returns a reference to it.
    pub fn add_reply(&mut self, shape: &Shape) -> Value {
        add(&mut self.written, shape)
    }

    /// A type that travels both ways keeps the looser schema, that of a request.
    pub fn finish(self) -> Map<String, Value> {
        let mut all = self.written;
        all.iter_mut().for_each(|(name, schema)| describe_as_written(name, schema));
        all.extend(self.read);
        all.into_iter().collect()
    }
}

fn add(schemas: &mut BTreeMap<String, Value>, shape: &Shape) -> Value {
    schemas.extend(shape.parts.iter().cloned().chain([(shape.name.clone(), shape.schema.clone())]));
    json!({ "$ref": format!("{REFERENCES}{}", shape.name) })
}

fn describe_as_written(name: &str, schema: &mut Value) {
    let is_sent = |field: &&String| !OMITTED_WHEN_EMPTY.contains(&(name, field.as_str()));
    for_each_schema(schema, &mut |part| {
        if let Some(fields) = part.get("properties").and_then(Value::as_object) {
            let required = fields.keys().filter(is_sent).cloned().collect();
            part.insert("required".to_owned(), required);
        }
        // A time is read in three forms, and written in one.
        if part.get("$ref").and_then(Value::as_str).and_then(|to| to.strip_prefix(REFERENCES)) == Some("Time") {
            part.remove("$ref");
            part.extend([("type".to_owned(), "string".into()), ("format".to_owned(), "date-time".into())]);
        }
    });
}

fn tidy(mut schema: Value) -> Value {
    for_each_schema(&mut schema, &mut |part| {
        // These are Rust's empty values, not the server's defaults, and generators take them to mean "always present".
        part.remove("default");
        if part.get("type").is_some_and(|kind| kind == "object") && !part.contains_key("properties") {
            part.entry("additionalProperties").or_insert(true.into());
        }
    });
    schema
}

fn for_each_schema(schema: &mut Value, visit: &mut dyn FnMut(&mut Map<String, Value>)) {
    let Value::Object(keywords) = schema else { return };
    visit(keywords);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| for_each_schema(field, visit))
            }
            (_, Value::Array(choices)) => choices.iter_mut().for_each(|choice| for_each_schema(choice, visit)),
            (_, inner) => for_each_schema(inner, visit),
        }
    }
}
