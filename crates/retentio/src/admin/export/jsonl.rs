//! The lossless format.

use std::fmt::Write;

use retentio_core::{Code, Error, Result, id, limits};

use super::{Output, Part};
use crate::Export;
use crate::api::export_lines::{About, End, Erasures, Header, Line, NAME, VERSION};
use crate::state::Engine;

pub(super) fn begin(engine: &Engine, request: &Export, output: &mut Output<'_>) -> Result<()> {
    let (entity, person) = (request.entity.clone(), request.person.clone());
    let header = Header { format: NAME.to_owned(), version: VERSION, exported_at: engine.now(), entity, person };
    put(Line::Export(header), output)
}

pub(super) fn entity(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    let (entity, profile) = (part.scope().entity(), &part.head.profile);
    let (entity_type, aliases) = (profile.entity_type.clone(), profile.aliases.clone());
    put(Line::Entity(About { entity: entity.to_owned(), entity_type, aliases, reader: part.head.reader }), output)?;
    part.for_each_episode(|line| put(Line::Episode(line.into()), output))?;
    if !part.is_whole() {
        return Ok(());
    }
    // They come last, so that they do not keep out an episode that was erased and then stored again on purpose.
    let hashes = part.engine.store.read()?.erased(part.scope())?;
    for hashes in hashes.chunks(limits::PAGE) {
        let own = part.engine.tombstones(part.scope()).key;
        let keys = [own].into_iter().chain(profile.erasure_keys.clone()).collect();
        let hashes = hashes.iter().map(|hash| id::hex(hash)).collect();
        put(Line::Erased(Erasures { entity: entity.to_owned(), keys, hashes }), output)?;
    }
    Ok(())
}

pub(super) fn end(output: &mut Output<'_>) -> Result<()> {
    put(Line::End(End { lines: output.pieces }), output)
}

fn put(line: Line, output: &mut Output<'_>) -> Result<()> {
    let json = serde_json::to_string(&line).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    // JSON lets these stand unescaped, but a terminal obeys some, and some programs end a line at others.
    let mut text = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if matches!(character, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(text, "\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    output.put(&(text + "\n"))
}
