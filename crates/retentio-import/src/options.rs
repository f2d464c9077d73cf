//! What the caller can say about an import.

use std::str::FromStr;

use retentio::{Error, Result};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

/// How to read a file. Over HTTP these are the query's parameters.
#[derive(Debug, Clone, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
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
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// The only entity that may be written to. Records about others are skipped.
    #[serde(skip)]
    pub confined_to: Option<String>,
}

/// Whether 01/02/2026 is in February or in January.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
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
