//! The OpenAPI document, written from the routes.

use retentio::KeyRole;
use retentio::operations::About;
use serde_json::{Value, json};

use super::decode::has_body;
use super::route::{Content, Route};
use super::routes;
use super::schemas::{Components, Shape};
use crate::wire::problem;

pub(super) fn document() -> Value {
    let (mut paths, mut components) = (json!({}), Components::default());
    for route in routes::all() {
        paths[route.about.path][route.about.method.to_lowercase()] = operation(&route, &mut components);
    }
    let problem = components.add_reply(&Shape::of::<problem::Body>());
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Retentio",
            "description": "Long-term memory for AI agents.",
            "version": env!("CARGO_PKG_VERSION"),
            "license": { "name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE") },
        },
        "security": [{ "key": [] }, {}],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer", "description": "Needed once the store has any key." },
            },
            "responses": {
                "Problem": {
                    "description": "Why the request failed. With 429, 503 and 504, Retry-After says when to try again.",
                    "content": { problem::MEDIA_TYPE: { "schema": problem } },
                },
            },
            "schemas": components.finish(),
        },
    })
}

fn operation(route: &Route, components: &mut Components) -> Value {
    let about = &route.about;
    let in_path: Vec<&str> =
        about.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).collect();
    let mut parameters: Vec<Value> = in_path.iter().map(|name| path_parameter(name, &route.request)).collect();
    let mut rest = route.request.schema.clone();
    if let Some(fields) = rest.get_mut("properties").and_then(Value::as_object_mut) {
        fields.retain(|name, _| !in_path.contains(&name.as_str()));
    }
    components.add_fields(&route.request);

    let fields_are_in_body = has_body(about.method) && route.upload.is_none();
    if !fields_are_in_body {
        parameters.extend(rest["properties"].as_object().into_iter().flatten().map(query_parameter));
    }
    let reply = match &route.response {
        Content::Json(shape) => json!({ "application/json": { "schema": components.add_reply(shape) } }),
        Content::Bytes(media_types) => bytes(media_types),
    };
    let (summary, detail) = about.doc.trim().split_once(". ").unwrap_or((about.doc.trim(), ""));
    let mut operation = json!({
        "operationId": about.name,
        "summary": summary.trim_end_matches('.'),
        "description": format!("{detail} Needs the role `{}`.", about.role.as_str()).trim_start(),
        "x-role": about.role,
        "x-repeatable": repeatable(about),
        "parameters": parameters,
        "responses": {
            "200": { "description": "Done.", "content": reply },
            "default": { "$ref": "#/components/responses/Problem" },
        },
    });
    if let Some(media_type) = route.upload {
        operation["requestBody"] = json!({ "required": true, "content": bytes(&[media_type]) });
    } else if fields_are_in_body {
        let required = rest.get("required").is_some();
        let schema = if rest == route.request.schema { components.add_request(&route.request) } else { rest };
        operation["requestBody"] =
            json!({ "required": required, "content": { "application/json": { "schema": schema } } });
    }
    operation
}

/// Whether a client may send the request again when it cannot tell if the first one was done. The SDKs obey this.
fn repeatable(about: &About) -> &'static str {
    match about.name {
        "remember" | "write_facts" => "with_external_ids",
        "begin_turn" | "end_turn" | "set_entity" => "always",
        _ if about.method == "GET" || about.role == KeyRole::Read => "always",
        _ => "never",
    }
}

fn bytes(media_types: &[&str]) -> Value {
    let binary = json!({ "schema": { "type": "string", "format": "binary" } });
    media_types.iter().map(|&media_type| (media_type, binary.clone())).collect()
}

fn path_parameter(name: &str, request: &Shape) -> Value {
    let description = match name {
        "entity" => "The id of a user, customer or project: any text, percent-encoded.",
        _ => request.schema["properties"][name]["description"].as_str().unwrap_or_default(),
    };
    let schema = json!({ "type": "string", "minLength": 1 });
    json!({ "name": name, "in": "path", "required": true, "description": description, "schema": schema })
}

/// A query string has no null: a field is left out instead.
fn query_parameter((name, field): (&String, &Value)) -> Value {
    let choices = field["oneOf"].as_array().into_iter().flatten();
    let mut schema = choices.into_iter().find(|choice| choice["type"] != "null").unwrap_or(field).clone();
    if let Some(kind) = schema["type"].get(0).cloned() {
        schema["type"] = kind;
    }
    let description = schema.as_object_mut().and_then(|keywords| keywords.remove("description"));
    let description = description.or_else(|| field.get("description").cloned()).unwrap_or_else(|| "".into());
    json!({ "name": name, "in": "query", "description": description, "schema": schema })
}
