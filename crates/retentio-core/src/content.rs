//! The text in a message's content, which providers give as a string or as an array of parts.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

pub(crate) fn text_of_part(part: &Value) -> Option<&str> {
    match part["type"].as_str() {
        None | Some("text" | "input_text" | "output_text") => part.as_str().or(part["text"].as_str()),
        Some("refusal") => part["refusal"].as_str(),
        Some(_) => None,
    }
}

pub(crate) fn append(content: &mut String, text: &str) {
    if !content.is_empty() && !text.is_empty() {
        content.push('\n');
    }
    content.push_str(text);
}

/// The text of some content, in order, and the number of parts that were not text.
pub fn flatten(content: &Value) -> (String, usize) {
    let parts = match content {
        Value::Null => &[],
        Value::Array(parts) => parts.as_slice(),
        single => std::slice::from_ref(single),
    };
    let (mut text, mut skipped) = (String::new(), 0);
    for part in parts {
        match text_of_part(part) {
            Some(piece) => append(&mut text, piece),
            None => skipped += 1,
        }
    }
    (text, skipped)
}

/// Reads `content` as text, or as an array of text parts. Other parts are refused here, where none could be counted.
pub(crate) fn text_of_content<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text),
        other => match flatten(&other) {
            (text, 0) => Ok(text),
            _ => Err(de::Error::custom("it is not text; give a string, or send mixed parts under `messages`")),
        },
    }
}
