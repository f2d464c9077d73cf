//! Python literals. `delete_all(filters={...})` puts the `repr` of its dictionary in the query string.

use std::str::Chars;

use retentio::{Code, Error, Result};
use retentio_core::json;
use serde_json::Value;

/// Reads a literal of dictionaries, lists, strings, numbers, `True`, `False` and `None`; or JSON.
pub(super) fn literal(text: &str) -> Result<Value> {
    let value = json::parse(text.as_bytes()).ok().or_else(|| json::parse(as_json(text)?.as_bytes()).ok());
    value.ok_or_else(|| Error::new(Code::InvalidInput, "it cannot be read; give JSON or a Python literal"))
}

fn as_json(text: &str) -> Option<String> {
    let (mut json, mut rest) = (String::new(), text);
    loop {
        let (bare, quoted) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        json.push_str(&bare.replace("True", "true").replace("False", "false").replace("None", "null"));
        let mut characters = quoted.chars();
        let Some(quote) = characters.next() else { return Some(json) };
        json.push_str(&Value::from(string(&mut characters, quote)?).to_string());
        rest = characters.as_str();
    }
}

fn string(characters: &mut Chars<'_>, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match characters.next()? {
            '\\' => text.push(escaped(characters)?),
            character if character == quote => return Some(text),
            character => text.push(character),
        }
    }
}

fn escaped(characters: &mut Chars<'_>) -> Option<char> {
    let digits = match characters.next()? {
        itself @ ('\\' | '\'' | '"') => return Some(itself),
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32((0..digits).try_fold(0, |code, _| Some(code * 16 + characters.next()?.to_digit(16)?))?)
}
