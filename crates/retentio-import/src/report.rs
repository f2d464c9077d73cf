//! What an import did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

/// What an import did, or in a dry run would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
#[schema(as = ImportReport)]
pub struct Report {
    /// What the file was; of several, the first.
    pub format: Option<Format>,
    /// Messages, memories and rows that were new.
    pub imported: u64,
    /// Those that were stored already.
    pub duplicates: u64,
    /// Records that could not be stored.
    pub skipped: u64,
    /// Where each of those is, and why; up to 10,000.
    pub skipped_records: Vec<Skipped>,
    /// Duplicates of episodes that were erased, which stay so.
    pub erased: u64,
    /// New episodes that try to instruct the agent, and are held back until released.
    pub quarantined: u64,
    /// Credentials that were replaced.
    pub redactions: u64,
    /// What is left out on purpose, such as images and abandoned branches, and how much of each.
    pub left_out: BTreeMap<String, u64>,
    /// The entities that the file is about.
    pub entities: BTreeSet<String>,
    /// The columns of a table; of several, the first.
    pub columns: Vec<String>,
    /// What was assumed, and how to say otherwise.
    pub warnings: Vec<String>,
    /// Nothing was stored.
    pub dry_run: bool,
}

/// A record that could not be stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = SkippedRecord)]
pub struct Skipped {
    /// Where it is in the file.
    pub record: String,
    /// The cause and the remedy.
    pub reason: String,
}

/// A kind of file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ImportFormat)]
pub enum Format {
    Chatgpt,
    Claude,
    ClaudeCode,
    Messages,
    Mem0,
    McpMemory,
    Transcript,
    Table,
    Retentio,
    Codex,
    Gemini,
    Slack,
    Telegram,
    Mail,
    Markdown,
    Tickets,
}

impl Format {
    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Chatgpt => "a ChatGPT export",
            Self::Claude => "a Claude export",
            Self::ClaudeCode => "a Claude Code transcript",
            Self::Messages => "messages",
            Self::Mem0 => "a mem0 dump",
            Self::McpMemory => "an MCP memory file",
            Self::Transcript => "a transcript",
            Self::Table => "a table",
            Self::Retentio => "a Retentio export",
            Self::Codex => "a Codex transcript",
            Self::Gemini => "a Gemini CLI transcript",
            Self::Slack => "a Slack export",
            Self::Telegram => "a Telegram export",
            Self::Mail => "mail",
            Self::Markdown => "Markdown",
            Self::Tickets => "a table of tickets",
        }
    }
}
