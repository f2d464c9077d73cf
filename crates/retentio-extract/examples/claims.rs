//! Prints what the local extractor finds, to try out a table without a store.
//!
//! Reads episodes as JSON Lines on standard input, each on its own, and writes one line for each:
//!
//!     echo '{"content": "I moved to Lisbon"}' | cargo run -p retentio-extract --example claims [TABLE.toml]

use std::error::Error;
use std::io::{Write, stdin, stdout};
use std::sync::Arc;

use retentio_core::ports::{Extractor, Reading};
use retentio_core::{NewEpisode, Time};
use retentio_extract::{LocalExtractor, Table, guard, redact};
use retentio_models::{LocalReader, Precision};

fn main() -> Result<(), Box<dyn Error>> {
    let mut table = Table::builtin();
    if let Some(path) = std::env::args().nth(1) {
        table.extend(&std::fs::read_to_string(path)?)?;
    }
    let extractor = LocalExtractor::new(table, Arc::new(LocalReader::new(Precision::Int8)));
    for line in stdin().lines() {
        let mut episode: NewEpisode = serde_json::from_str(&line?)?;
        let redacted = redact::credentials(&mut episode.content);
        let turns = [episode.into_episode("user", Time::now(), 0.5)];
        let entity_type = turns[0].entity_type.as_deref();
        let reading = Reading { entity: "user", entity_type, aliases: &[], earlier: &[], turns: &turns, facts: &[] };
        let extraction = extractor.extract(&reading)?;
        let report = serde_json::json!({
            "claims": extraction.findings.iter().map(|finding| &finding.claim).collect::<Vec<_>>(),
            "is_instruction": guard::is_instruction(&turns[0].content),
            "redacted": redacted,
            "unsupported_language": extraction.unsupported_language > 0,
        });
        writeln!(stdout(), "{report}")?;
    }
    Ok(())
}
