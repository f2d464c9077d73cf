//! Writing memory out, an entity and a page of episodes at a time.
//!
//! It takes no lock, so a write that lands meanwhile may be left out. For one instant's copy of a store, back it up.

mod graph;
mod jsonl;
mod markdown;
mod part;
mod table;

use std::io::{self, BufWriter, Write};

use part::Part;
use retentio_core::{Code, Error, Result, limits};

use crate::read::entities;
use crate::read::person::Person;
use crate::state::Caller;
use crate::{Export, ExportFormat, Exported, KeyRole};

/// Where the text goes, and how many pieces have gone.
struct Output<'a> {
    writer: BufWriter<&'a mut dyn Write>,
    pieces: u64,
}

impl Output<'_> {
    fn put(&mut self, text: &str) -> Result<()> {
        self.pieces += 1;
        self.writer.write_all(text.as_bytes()).map_err(unwritten)
    }
}

fn unwritten(error: io::Error) -> Error {
    Error::new(Code::Internal, format!("the export is incomplete, since it could not be written: {error}"))
}

pub(crate) fn export(caller: Caller<'_>, request: &Export, writer: &mut dyn Write) -> Result<Exported> {
    let entity = request.entity.as_deref();
    caller.require(if entity.is_some() { KeyRole::Read } else { KeyRole::Admin }, entity)?;
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let only = match (&request.entity, &request.person) {
        (None, Some(_)) => return Err(Error::invalid("person", "a person is within an entity; give `entity` too")),
        (None, None) => None,
        (Some(entity), person) => {
            let scope = tenant.entity(entity)?;
            let head = engine.store.read()?.head(&scope)?.ok_or_else(|| entities::not_found(&scope))?;
            let person = person.as_deref().map(|person| Person::find(caller.view(&scope), person)).transpose()?;
            Some(Part { engine, head, person })
        }
    };
    let output = &mut Output { writer: BufWriter::new(writer), pieces: 0 };
    match request.format {
        ExportFormat::Jsonl => jsonl::begin(engine, request, output),
        ExportFormat::Markdown => Ok(()),
        ExportFormat::Csv => table::row(&table::COLUMNS, output),
        ExportFormat::Graphml => output.put(graph::GRAPHML_START),
        ExportFormat::Neo4jNodes => table::row(&graph::NODE_COLUMNS, output),
        ExportFormat::Neo4jRelationships => table::row(&graph::RELATIONSHIP_COLUMNS, output),
    }?;
    let mut exported = Exported::default();
    let mut write = |part: &Part<'_>| {
        exported.entities += 1;
        match request.format {
            ExportFormat::Jsonl => jsonl::entity(part, output),
            ExportFormat::Markdown => markdown::entity(part, output),
            ExportFormat::Csv => table::entity(part, output),
            ExportFormat::Graphml => graph::graphml(part, output),
            ExportFormat::Neo4jNodes => graph::nodes(part, output),
            ExportFormat::Neo4jRelationships => graph::relationships(part, output),
        }
    };
    only.as_ref().map_or(Ok(()), &mut write)?;
    let mut after = only.is_none().then(String::new);
    while let Some(id) = after {
        let heads = engine.store.read()?.entities(tenant, "", &id, limits::PAGE)?;
        after = heads.last().map(|head| head.scope.entity().to_owned());
        heads.into_iter().try_for_each(|head| write(&Part { engine, head, person: None }))?;
    }
    match request.format {
        ExportFormat::Jsonl => jsonl::end(output)?,
        ExportFormat::Graphml => output.put(graph::GRAPHML_END)?,
        _ => {}
    }
    output.writer.flush().map_err(unwritten)?;
    Ok(exported)
}

/// The text without what a terminal would obey, or XML refuse. Only JSON can keep such characters, as escapes.
fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\r' => '\n',
        '\n' | '\t' => character,
        _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// The name that a choice, such as a status, has in JSON.
fn label(choice: impl serde::Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
