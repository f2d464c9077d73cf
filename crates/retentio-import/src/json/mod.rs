//! The JSON formats. The first record that is recognised decides the format of its file.

mod chatgpt;
mod claude;
mod claude_code;
mod codex;
mod export;
mod gemini;
mod mcp_memory;
mod mem0;
mod messages;
mod records;
mod slack;
mod telegram;

use retentio::{Code, Error, Result};
use serde_json::Value;

use crate::Format;
use crate::loader::Loader;
use crate::source::unknown_format;
use crate::text::{Input, excerpt};
use records::{Found, Records};

/// A file in which none of so many records is recognised is of no known format.
const PATIENCE: usize = 100;
const NOT_TEXT: &str = "images, files and reasoning";
const NOT_TURNS: &str = "the program's own records";
const NOTICES: &str = "notices";
const TOOL_USE: &str = "tool calls and their output";

/// Whether a file that starts so is meant as JSON, however broken. A transcript can start with `[10:02]`.
pub(crate) fn is_json(head: &str) -> bool {
    let mut head = head.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    while head.starts_with("```") || head.starts_with("//") {
        head = head.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let opens_list =
        head.strip_prefix('[').is_some_and(|list| list.trim_start().starts_with(['{', '[', ']', '"', '/']));
    let lines: Vec<&str> = head.lines().filter(|line| !line.trim().is_empty()).take(20).collect();
    let objects = lines.iter().filter(|line| line.starts_with("{\"")).count();
    head.starts_with('{') || opens_list || head.trim_end() == "[" || 2 * objects >= lines.len().max(1)
}

pub(crate) fn read(input: Input<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let (mut records, mut format, mut unknown) = (Records::new(input), None, Vec::new());
    let mut readers = Readers::default();
    while let Some(found) = records.next(&|record| is_record(record, format))? {
        let Found::Record(place, record) = found else {
            loader.begin_conversation();
            continue;
        };
        format = format.or_else(|| record.as_ref().ok().and_then(detect));
        unknown.push((place, record));
        match format {
            Some(format) => {
                unknown.drain(..).try_for_each(|(place, record)| readers.store(format, &place, record, loader))?
            }
            None if unknown.len() >= PATIENCE => break,
            // It cannot be of use, and may be large.
            None => unknown.last_mut().into_iter().flat_map(|(_, record)| record).for_each(keep_keys),
        }
    }
    readers.export.finish(loader)?;
    readers.mcp_memory.flush(loader)?;
    readers.gemini.flush(loader)?;
    match unknown.into_iter().next() {
        None => Ok(()),
        Some((place, Err(error))) => Err(Error::new(Code::Unsupported, format!("{place}: {error}"))),
        Some((_, Ok(record))) if record.get("data_files").is_some() => {
            let remedy = "download the zips that it lists, and import them or their folder";
            Err(Error::new(Code::Unsupported, format!("it is only the manifest of a Claude export; {remedy}")))
        }
        Some((_, Ok(_))) => Err(unknown_format()),
    }
}

fn keep_keys(record: &mut Value) {
    match record {
        Value::Object(fields) => fields.values_mut().for_each(|field| *field = Value::Null),
        other => *other = Value::Null,
    }
}

fn detect(record: &Value) -> Option<Format> {
    let has = |key| record.get(key).is_some();
    if export::recognises(record) {
        Some(Format::Retentio)
    } else if has("mapping") {
        Some(Format::Chatgpt)
    } else if has("chat_messages") {
        Some(Format::Claude)
    } else if codex::recognises(record) {
        Some(Format::Codex)
    } else if gemini::recognises(record) {
        Some(Format::Gemini)
    } else if slack::recognises(record) {
        Some(Format::Slack)
    } else if telegram::recognises(record) {
        Some(Format::Telegram)
    } else if claude_code::recognises(record) {
        Some(Format::ClaudeCode)
    } else if mcp_memory::recognises(record) {
        Some(Format::McpMemory)
    } else if mem0::recognises(record) {
        Some(Format::Mem0)
    } else {
        messages::recognises(record).then_some(Format::Messages)
    }
}

/// Whether an object that was found after a fault is a whole record, and not a part of the broken one.
fn is_record(record: &Value, format: Option<Format>) -> bool {
    match (detect(record), format) {
        (Some(Format::Messages), None) => record["role"].is_string() && record.get("content").is_some(),
        (Some(Format::Messages), Some(Format::Messages)) => {
            record.get("content").is_some() || record["messages"].is_array()
        }
        (Some(found), Some(format)) => found == format,
        (found, _) => found.is_some(),
    }
}

/// The readers that remember something from one record to the next.
#[derive(Default)]
struct Readers {
    codex: codex::Reader,
    export: export::Reader,
    gemini: gemini::Reader,
    mcp_memory: mcp_memory::Reader,
    mem0: mem0::Reader,
}

impl Readers {
    fn store(&mut self, format: Format, place: &str, record: Result<Value>, loader: &mut Loader<'_>) -> Result<()> {
        loader.found(format);
        let Some(record) = loader.or_skip(place, record) else { return Ok(()) };
        match format {
            Format::Chatgpt => chatgpt::read(&record, &titled(place, &record["title"]), loader),
            Format::Claude => claude::read(&record, &titled(place, &record["name"]), loader),
            Format::ClaudeCode => claude_code::read(&record, place, loader),
            Format::Codex => self.codex.read(&record, place, loader),
            Format::Gemini => self.gemini.read(&record, place, loader),
            Format::Slack => slack::read(&record, place, loader),
            Format::Telegram => telegram::read(&record, place, loader),
            Format::McpMemory => self.mcp_memory.read(&record, place, loader),
            Format::Mem0 => self.mem0.read(&record, place, loader),
            Format::Retentio => self.export.read(record, place, loader),
            _ => messages::read(record, place, loader),
        }
    }
}

fn titled(place: &str, title: &Value) -> String {
    title.as_str().map_or_else(|| place.to_owned(), |title| format!("{place}, {}", excerpt(title)))
}

/// The first of these fields that holds text or a number.
fn text_at(record: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|&key| match &record[key] {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

/// Keeps the title of a conversation with each of its turns.
fn title_metadata(conversation: &Value, key: &str) -> retentio::Metadata {
    let title = text_at(conversation, &[key]).map(|title| title.chars().take(200).collect::<String>());
    title.map(|title| ("title".to_owned(), title.into())).into_iter().collect()
}
