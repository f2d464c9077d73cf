//! What the caller can say about an import.

use std::str::FromStr;

use retentio::{Error, Result, Time};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How to read a file. Over HTTP these are the query's parameters.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Import)]
pub struct Options {
    /// Whose memory it is. Tables and exports name their own entities.
    pub entity: Option<String>,
    /// What to call the file in messages. Its format is told from its content.
    pub filename: Option<String>,
    /// The session of messages that name none.
    pub session: Option<String>,
    /// Reads and counts, and stores nothing.
    pub dry_run: bool,
    /// Stores episodes even though they were erased before.
    pub restore_erased: bool,
    /// How to read a date such as 01/02/2026, where the file does not show it.
    #[schema(inline)]
    pub date_order: Option<DateOrder>,
    /// In a table, the columns whose values, joined by a space, are a row's entity.
    pub id_column: Vec<String>,
    /// In a table, `COLUMN=PREDICATE` for a column whose name is not its predicate, or `COLUMN=` to leave it out.
    pub map: Vec<String>,
    /// In a table, the column that says from when a row holds.
    pub date_column: Option<String>,
    /// From when a table's rows hold, where no column says; now by default.
    pub as_of: Option<Time>,
    /// The system that a table comes from; `crm` by default.
    pub source: Option<String>,
    /// The number of a table's header row, from 1. Blank lines of a text file do not count.
    pub header_row: Option<u64>,
    /// The sheet of a workbook; by default, the first that holds a table.
    pub sheet: Option<String>,
    /// The only entity that may be written to. Records about others are skipped.
    #[serde(skip)]
    pub confined_to: Option<String>,
    /// The file is the caller's own on this machine, so the zips that a manifest lists may be read from beside it.
    #[serde(skip)]
    pub is_local: bool,
    /// The caller may not release episodes from quarantine, so those of an export are screened again.
    #[serde(skip)]
    pub screen_again: bool,
}

/// Whether 01/02/2026 is in February or in January.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// The day comes first.
    Dmy,
    /// The month comes first.
    Mdy,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        retentio_core::json::from_value(text.to_lowercase().into())
    }
}
