//! Reading JSON from outside, under one rule: NUL and half a surrogate pair each become U+FFFD.
//!
//! PostgreSQL cannot store the first and Rust cannot hold the second, and refusing either would lose the whole message.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Code, Error, Result};

const ESCAPE_LENGTH: usize = 6;

/// Parses a document. An error names the field that was wrong.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let mended = mend_escapes(bytes);
    let mut reader = serde_json::Deserializer::from_slice(&mended);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(explain)?;
    reader.end().map_err(|error| Error::new(Code::InvalidInput, format!("not valid JSON: {error}")))?;
    Ok(value)
}

/// Reads a typed value from a parsed one. An error names the field that was wrong.
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(explain)
}

fn explain(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let path = error.path().to_string();
    let cause = error.inner().to_string();
    if !error.inner().is_data() {
        return Error::new(Code::InvalidInput, format!("not valid JSON: {cause}"));
    }
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    if path == "." { Error::new(Code::InvalidInput, cause) } else { Error::invalid(&path, cause) }
}

/// Applies the rule to the escapes in JSON text. The length stays the same.
pub fn mend_escapes(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut mended = Cow::Borrowed(bytes);
    let mut at = 0;
    while let Some(offset) = bytes.get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += offset;
        at += match (code_unit(bytes, at), code_unit(bytes, at + ESCAPE_LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0 | 0xD800..=0xDFFF), _) => {
                mended.to_mut()[at..at + ESCAPE_LENGTH].copy_from_slice(br"\ufffd");
                ESCAPE_LENGTH
            }
            _ => 2,
        };
    }
    mended
}

fn code_unit(bytes: &[u8], at: usize) -> Option<u32> {
    let digits = bytes.get(at..at + ESCAPE_LENGTH)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}

/// Applies the rule to text that did not come as JSON.
pub fn without_nul(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

/// The same, in place.
pub fn mend_text(text: &mut String) {
    if let Cow::Owned(mended) = without_nul(text) {
        *text = mended;
    }
}

/// Calls `change` on every string of a value, keys included.
pub fn for_each_string(value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, change)),
        Value::Object(fields) => {
            for (mut key, mut field) in std::mem::take(fields) {
                change(&mut key);
                for_each_string(&mut field, change);
                fields.insert(key, field);
            }
        }
        _ => {}
    }
}

/// Whether JSON text holds more than `most` values, told without building them. An empty container counts twice.
pub fn holds_more_values_than(bytes: &[u8], most: usize) -> bool {
    if bytes.len() < most {
        return false;
    }
    let (mut values, mut in_string, mut at) = (1, false, 0);
    while at < bytes.len() && values <= most {
        match bytes[at] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
        at += 1;
    }
    values > most
}

/// Whether containers nest more than `levels` deep.
pub fn is_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper_than(item, levels - 1)),
        Value::Object(fields) => levels == 0 || fields.values().any(|field| is_deeper_than(field, levels - 1)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_nul_and_lone_surrogates_but_not_whole_emoji() {
        let text: String = parse(br#""a\u0000b \ud83d c \ud83d\ude00 \ude00 \\u0000""#).unwrap();
        assert_eq!(text, "a\u{fffd}b \u{fffd} c \u{1f600} \u{fffd} \\u0000");
    }

    #[test]
    fn values_are_counted_outside_strings() {
        let six = br#"{"a,[{": [1, "\",,\\", 3], "b": null}"#;
        assert!(holds_more_values_than(six, 5) && !holds_more_values_than(six, 6));
    }

    #[test]
    fn an_error_names_its_field() {
        let error = parse::<Vec<crate::NewEpisode>>(br#"[{"content": "hi", "time": "soon"}]"#).unwrap_err();
        assert!(error.detail.starts_with("[0].time: \"soon\" is not a time"), "{error}");
    }
}
