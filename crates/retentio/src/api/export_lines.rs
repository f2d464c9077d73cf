//! The lines of a lossless export. docs/formats.md describes them, and every later version must read them.

use retentio_core::{Assertion, Episode, Time};
use serde::{Deserialize, Serialize};

pub const NAME: &str = "retentio";
/// Raised only by a change that an older reader would misread. A new field is none.
pub const VERSION: u64 = 2;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    Export(Header),
    Entity(About),
    Episode(Box<EpisodeLine>),
    Erased(Erasures),
    /// The last line, without which an export is known to be cut short.
    End(End),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub version: u64,
    pub exported_at: Time,
    /// The only entity in it, if one was asked for.
    pub entity: Option<String>,
    pub person: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct About {
    pub entity: String,
    pub entity_type: Option<String>,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The edition of the reader that has read all of its episodes.
    #[serde(default)]
    pub reader: i64,
}

/// An episode with all that was learned from it, so that the two are restored in one commit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EpisodeLine {
    #[serde(flatten)]
    pub episode: Episode,
    #[serde(default)]
    pub assertions: Vec<Assertion>,
    /// It was still to be read for facts.
    #[serde(default)]
    pub unread: bool,
}

/// Tombstones in hex, and the entity's keys with which they were made.
#[derive(Debug, Serialize, Deserialize)]
pub struct Erasures {
    pub entity: String,
    pub keys: Vec<String>,
    pub hashes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct End {
    /// How many lines come before it.
    pub lines: u64,
}
