//! The shape of the model's reply, and how it is dug out of whatever the model wrapped it in.

use retentio_core::{Result, json};
use serde::Deserialize;
use serde_json::{Deserializer, Value, json};

use super::bad_reply;

const THINKING_STARTS: &str = "<think>";
const THINKING_ENDS: &str = "</think>";
/// Each try can read the rest of the reply, so they are few.
const MOST_TRIES: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Holds,
    Denied,
    Ended,
}

/// A fact as the model gives it. Nothing in it is believed yet.
#[derive(Deserialize)]
pub struct Proposal {
    pub turn: Option<usize>,
    pub quote: String,
    pub subject: String,
    pub predicate: String,
    pub topic: Option<String>,
    pub object: String,
    #[serde(default)]
    pub status: Status,
    pub text: Option<String>,
    pub hedged: Option<bool>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub reason: Option<String>,
    pub replaces: Option<usize>,
}

pub struct Reply {
    pub facts: Vec<Proposal>,
    /// Facts that were not of the right shape.
    pub malformed: usize,
    pub summary: Option<String>,
    pub sentiment: Option<f64>,
}

impl Reply {
    pub fn parse(text: &str) -> Result<Self> {
        let reply = object_with_list(text, "facts")?;
        let listed = reply["facts"].as_array().map_or(&[][..], Vec::as_slice);
        let facts: Vec<Proposal> = listed.iter().filter_map(|fact| Proposal::deserialize(fact).ok()).collect();
        if facts.is_empty() && !listed.is_empty() {
            return Err(bad_reply("has no fact of the right shape"));
        }
        Ok(Self {
            malformed: listed.len() - facts.len(),
            facts,
            summary: reply["summary"].as_str().map(str::trim).filter(|summary| !summary.is_empty()).map(Into::into),
            sentiment: reply["sentiment"].as_f64().map(|sentiment| sentiment.clamp(-1.0, 1.0)),
        })
    }
}

/// The quote comes before the fact, so that the model looks before it says.
pub fn schema() -> Value {
    let kind = |name: &str| json!({"type": name});
    let optional = |name: &str| json!({"type": [name, "null"]});
    let fact = strict_object(json!({
        "turn": kind("integer"),
        "quote": kind("string"),
        "subject": kind("string"),
        "predicate": kind("string"),
        "topic": optional("string"),
        "object": kind("string"),
        "status": {"type": "string", "enum": ["holds", "denied", "ended"]},
        "text": kind("string"),
        "hedged": kind("boolean"),
        "since": optional("string"),
        "until": optional("string"),
        "reason": optional("string"),
        "replaces": optional("integer"),
    }));
    strict_object(
        json!({"facts": {"type": "array", "items": fact}, "summary": kind("string"), "sentiment": kind("number")}),
    )
}

/// Providers enforce a schema only if every property is required, and no other is allowed.
pub fn strict_object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    json!({"type": "object", "required": required, "additionalProperties": false, "properties": properties})
}

/// The first whole object that has a list under `key`, and is not a draft within the model's thinking.
///
/// Fences and prose are never matched, only stepped over, so the same marks inside a string do no harm.
pub fn object_with_list(text: &str, key: &str) -> Result<Value> {
    let mended = json::mend_escapes(text.as_bytes());
    let mended = String::from_utf8_lossy(&mended);
    let mut rest = mended.trim_start();
    if rest.starts_with(THINKING_STARTS) {
        rest = rest.split_once(THINKING_ENDS).map_or("", |(_, answer)| answer);
    }
    for _ in 0..MOST_TRIES {
        let Some(start) = rest.find('{') else { break };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(object) = values.next().and_then(Result::ok).filter(|object| object[key].is_array()) else {
            rest = &rest[start + 1..];
            continue;
        };
        // Some chat templates open the thinking themselves, so only its end is seen.
        match rest[start + values.byte_offset()..].split_once(THINKING_ENDS) {
            Some((_, answer)) => rest = answer,
            None => return Ok(object),
        }
    }
    Err(bad_reply("is not the JSON that was asked for, or is cut short"))
}
