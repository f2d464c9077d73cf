//! The texts by which an episode is searched.

use std::ops::Range;

use retentio_core::Episode;
use retentio_core::working::outside_blocks;
use serde_json::Value;

/// About 140 tokens of English: small enough for a small embedder to notice a detail, and to quote whole.
pub const PASSAGE_BYTES: usize = 640;
/// Where to cut, best first.
const BREAKS: [&[&str]; 3] = [&["\n\n"], &["\n", ". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "、"]];

/// One searchable piece of an episode.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    /// Its bytes in the content; `None` for a summary, or for fields too long to go with the content.
    pub span: Option<Range<usize>>,
    /// What is embedded.
    pub text: String,
}

/// The speaker with each piece of the content, then the caller's other fields, then the generated summary.
///
/// Pieces do not overlap, and a generated summary changes no other passage, so nothing is embedded twice.
pub fn passages(episode: &Episode, metadata_keys: &[String]) -> Vec<Passage> {
    let spoken = |text: &str| format!("{}: {text}", episode.speaker());
    let unplaced = |text: &str| -> Vec<Passage> {
        split(text).into_iter().map(|span| Passage { span: None, text: spoken(&text[span]) }).collect()
    };
    let content = &episode.content;
    let mut passages: Vec<Passage> =
        own_words(content).map(|span| Passage { text: spoken(&content[span.clone()]), span: Some(span) }).collect();
    let fields = fields(episode, metadata_keys);
    match passages.first_mut() {
        _ if fields.is_empty() => {}
        Some(first) if fields.len() <= PASSAGE_BYTES / 2 => first.text.extend(["\n", &fields]),
        _ => passages.extend(unplaced(&fields)),
    }
    passages.extend(unplaced(episode.generated_summary.as_deref().unwrap_or_default()));
    passages
}

/// The pieces of the content outside any context that was pasted into it, which would bring back stale facts as news.
fn own_words(content: &str) -> impl Iterator<Item = Range<usize>> {
    outside_blocks(content).into_iter().flat_map(|part| {
        split(&content[part.clone()]).into_iter().map(move |span| part.start + span.start..part.start + span.end)
    })
}

fn fields(episode: &Episode, metadata_keys: &[String]) -> String {
    let mut lines: Vec<String> = episode.summary.iter().cloned().collect();
    lines.extend(episode.kind.iter().map(|kind| format!("kind: {kind}")));
    lines.extend(episode.outcome.iter().map(|outcome| format!("outcome: {outcome}")));
    if !episode.actions.is_empty() {
        lines.push(format!("actions: {}", episode.actions.join(", ")));
    }
    lines.extend(metadata_keys.iter().filter_map(|key| match episode.metadata.get(key)? {
        Value::Null => None,
        Value::String(text) => Some(format!("{key}: {text}")),
        value => Some(format!("{key}: {value}")),
    }));
    lines.join("\n")
}

/// Pieces of about equal length that hold all but the white space between them.
fn split(text: &str) -> Vec<Range<usize>> {
    let text = text.trim_end();
    let mut spans = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let (piece, after) = rest.split_at(cut(rest));
        spans.push(start..start + piece.trim_end().len());
        rest = after.trim_start();
    }
    spans
}

fn cut(text: &str) -> usize {
    if text.len() <= PASSAGE_BYTES {
        return text.len();
    }
    let even = text.len() / text.len().div_ceil(PASSAGE_BYTES);
    let window = &text[..text.floor_char_boundary(PASSAGE_BYTES.min(even + PASSAGE_BYTES / 8))];
    let last_of = |marks: &&[&str]| marks.iter().filter_map(|mark| Some(window.rfind(mark)? + mark.len())).max();
    BREAKS.iter().filter_map(last_of).find(|&end| end > window.len() / 2).unwrap_or(window.len())
}
