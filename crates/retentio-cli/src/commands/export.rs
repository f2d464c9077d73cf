use std::io::{self, Write};
use std::path::{Path, PathBuf};

use retentio::blocking::Memory;
use retentio::{Error, Export, ExportFormat, Exported, Result};
use tempfile::NamedTempFile;

use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{GOOD, counted};

/// Write out everything, an entity or one person
#[derive(clap::Args)]
pub struct Args {
    /// Only this entity
    #[arg(long, short)]
    entity: Option<String>,
    /// Only this person within it: their turns, and the facts that name them
    #[arg(long, requires = "entity")]
    person: Option<String>,
    /// jsonl, which `import` reads back; markdown, csv, graphml, neo4j-nodes or neo4j-relationships
    #[arg(long, default_value = "jsonl", value_parser = format)]
    format: ExportFormat,
    /// Write to this file, which appears only when it is whole [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn format(name: &str) -> Result<ExportFormat> {
    name.to_lowercase().replace('-', "_").parse()
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (memory, mut request) = (app.open()?, Export::default().format(args.format));
    (request.entity, request.person) =
        (args.entity.map(|name| project::resolve(&memory, &name)).transpose()?, args.person);
    let Some(path) = args.output else {
        let mut output = StandardOutput { reader_has_gone: false };
        let exported = memory.export(request, &mut output);
        return if output.reader_has_gone { Ok(Exit::Done) } else { exported.map(|_| Exit::Done) };
    };
    app.reply(&to_file(&memory, request, &path)?, |page, exported| {
        page.line(GOOD, format_args!("Exported {} to {}.", counted(exported.entities, "entity"), path.display()));
    })
}

/// The file is readable by its owner alone, and an earlier one stays until the new one is on disk.
fn to_file(memory: &Memory, request: Export, path: &Path) -> Result<Exported> {
    let failed = |error: io::Error| Error::invalid("output", format!("cannot write {}: {error}", path.display()));
    // A device, a pipe or a link is written through, and never replaced.
    if path.symlink_metadata().is_ok_and(|about| !about.is_file()) {
        return memory.export(request, std::fs::File::create(path).map_err(failed)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = NamedTempFile::new_in(folder).map_err(failed)?;
    let exported = memory.export(request, &mut file)?;
    file.as_file().sync_all().map_err(failed)?;
    file.persist(path).map_err(|error| failed(error.error))?;
    Ok(exported)
}

/// Notices a reader that has gone, as `head` does, which is no failure.
struct StandardOutput {
    reader_has_gone: bool,
}

impl StandardOutput {
    fn noting<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|error| self.reader_has_gone |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.noting(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.noting(io::stdout().flush())
    }
}
