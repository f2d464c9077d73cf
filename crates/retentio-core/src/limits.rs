//! The sizes past which input is refused. docs/limits.md says what each bounds, and a test keeps the two in step.

use crate::{Code, Error, Result};

pub const CONTENT_BYTES: usize = 2 << 20;
pub const QUERY_BYTES: usize = 256 << 10;
pub const REQUEST_BYTES: usize = 32 << 20;
/// A parsed value takes up to a hundred times the room of its text, so the bytes alone do not bound memory.
pub const REQUEST_VALUES: usize = 500_000;
/// Entities, sessions, agents, speakers' names, kinds and external ids.
pub const NAME_BYTES: usize = 512;
pub const SUMMARY_BYTES: usize = 16 << 10;
pub const METADATA_BYTES: usize = 64 << 10;
pub const METADATA_DEPTH: usize = 16;
pub const ACTIONS: usize = 100;
pub const BATCH: usize = 1_000;
pub const RECALL_HITS: usize = 200;
pub const PAGE: usize = 1_000;
pub const BUDGET_TOKENS: usize = 1_000_000;
pub const WORKING_ITEMS: usize = 2_000;
pub const GRAPH_DEPTH: usize = 6;
pub const OTHER_ENTITIES: usize = 8;
pub const ALIASES: usize = 100;
/// Every episode is tested against each.
pub const FILTER_CONDITIONS: usize = 200;
pub const PAUSE_DAYS: u32 = 90;
pub const MCP_RESULT_TOKENS: usize = 20_000;
pub const MEM0_ENTITIES: usize = 1_000;

pub const UPLOAD_BYTES: usize = 1 << 30;
pub const ZIP_BYTES: u64 = 2 << 30;
/// Lower than a zip's, since a workbook's strings are held in memory.
pub const WORKBOOK_BYTES: u64 = 256 << 20;
pub const RECORD_BYTES: usize = 64 << 20;
pub const RECORD_VALUES: usize = 2_000_000;
/// A quote that is never closed would otherwise make one row of the rest of the file.
pub const ROW_BYTES: usize = 8 << 20;
pub const COLUMNS: usize = 16_384;
pub const LINE_BYTES: usize = 16 << 20;

/// Refuses a `size` above `limit`.
pub fn at_most(field: &str, size: usize, limit: usize, unit: &str) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("{field}: {size} {unit} is over the limit of {limit}; send less at once")))
}

/// Refuses a number outside `low..=high`, and NaN.
pub fn in_range(field: &str, value: Option<f64>, low: f64, high: f64) -> Result<()> {
    match value {
        Some(value) if !(low..=high).contains(&value) => {
            Err(Error::invalid(field, format!("{value} is out of range; give a number from {low} to {high}")))
        }
        _ => Ok(()),
    }
}

/// Refuses a name that is empty or too long.
pub fn name(field: &str, value: &str) -> Result<()> {
    if value.is_empty() {
        return Err(Error::invalid(field, "it is empty; give a name"));
    }
    at_most(field, value.len(), NAME_BYTES, "bytes")
}
