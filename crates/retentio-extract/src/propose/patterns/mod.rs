//! The proposer that needs no model: a small grammar of English finds clauses, and a table says what they mean.
//!
//! A clause yields a claim only if it is asserted, its subject is known, and a pattern fits it. So it misses what is
//! implied ("another long day at the mill"), and takes irony and pasted text at their word.

mod answer;
mod cast;
mod claim;
mod line;
mod matcher;
mod noun;
mod restate;
mod rewrite;
mod rule;
mod slot;
mod turn;

use std::ops::Range;

use retentio_core::ports::{Finding, Reading};

use super::local::Exchange;
use crate::Table;
use turn::TurnReader;

/// What the grammar made of a turn.
#[derive(Default)]
pub struct Parsed {
    pub matches: Vec<Matched>,
    /// The bytes, in order, of what is supposed, doubted or made up.
    pub unreal: Vec<Range<usize>>,
}

/// What a pattern found.
pub struct Matched {
    pub finding: Finding,
    /// The bytes of its quote, and of the words that the pattern took.
    pub quote: Range<usize>,
    pub words: Range<usize>,
    pub footing: Footing,
}

/// How far a match can be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    /// The pattern is from a user's table.
    Users,
    Firm,
    Loose,
    /// It took a name for the speaker's, or an unknown one for a place or an employer after a verb such as "move".
    Guessed,
}

pub fn read(table: &Table, reading: &Reading<'_>, exchange: &Exchange) -> Parsed {
    let mut reader = TurnReader::new(table, reading, &exchange.turn);
    if let Some(followed) = &exchange.followed {
        let mut earlier = TurnReader::new(table, reading, followed);
        earlier.read();
        reader.cast.follow(earlier.cast, &followed.id);
    }
    if let Some(asked) = &exchange.asked {
        reader.read_as_answer(asked);
    }
    reader.read();
    reader.parsed
}
