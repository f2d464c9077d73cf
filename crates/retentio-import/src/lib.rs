//! Reads the files that users bring, and stores what is in them.
//!
//! A file's format is told from its content. It is streamed, and stored in short commits, each record under an id that
//! follows from the file. So an import keeps no state of its own: after an interruption, or with a newer export, it is
//! simply run again, and what is stored already counts as duplicates. The price is that a second run reads it all again.

#![forbid(unsafe_code)]

pub mod agents;
mod dates;
mod json;
mod loader;
mod mail;
mod markdown;
mod options;
mod report;
mod source;
mod table;
mod text;
mod transcript;

use std::io::Read;
use std::path::Path;

use retentio::blocking::Memory;
use retentio::{Code, Error, Result};

use loader::Loader;
pub use options::{DateOrder, Options};
pub use report::{Format, Report, Skipped};
pub use source::Progress;
use source::{Member, Source};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 64 << 10;

/// Stores a file, a zip or a folder. When it returns, the text is on disk and found by its words; embedding and
/// consolidation go on in the background.
pub fn import(memory: &Memory, path: &Path, options: &Options, progress: &dyn Fn(Progress)) -> Result<Report> {
    let mut loader = Loader::new(memory, options)?;
    let name = options.filename.clone().unwrap_or_else(|| path.display().to_string());
    if source::is_workbook(path).map_err(|error| error.within(&name))? {
        let read = table::read_workbook(path, progress, &mut loader).map_err(|error| error.within(&name));
        return loader.finish(read);
    }
    let mut source =
        Source::open(path, name.clone(), options.is_local, progress).map_err(|error| error.within(&name))?;
    let is_collection = source.is_collection();
    let read = source.for_each(|member| {
        loader.begin_file(is_collection.then(|| member.name.clone()));
        match read_member(member, &mut loader) {
            Err(error) if is_collection && error.code == Code::Unsupported => loader.skip("the whole file", error),
            other => other.map_err(|error| error.within(&member.name))?,
        }
        loader.flush()
    });
    let report = loader.finish(read)?;
    match report.skipped_records.first().filter(|_| report.format.is_none()) {
        Some(first) => Err(Error::new(Code::Unsupported, format!("{name}: {}: {}", first.record, first.reason))),
        None => Ok(report),
    }
}

fn read_member(member: &mut Member<'_>, loader: &mut Loader<'_>) -> Result<()> {
    let start = member.start(4)?;
    if start == b"\xd0\xcf\x11\xe0" {
        return Err(Error::new(Code::Unsupported, "it is an old or encrypted Excel file; save it as xlsx or CSV"));
    }
    if mail::is_mail(&member.start(HEAD_BYTES)?) {
        return mail::read(member, loader);
    }
    member.find_encoding()?;
    let mut head = Vec::new();
    let not_text = |error| Error::new(Code::Unsupported, source::unreadable(error).detail);
    member.preview()?.take(HEAD_BYTES).read_to_end(&mut head).map_err(not_text)?;
    let head = String::from_utf8_lossy(&head);
    if start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none() {
        return Err(Error::new(
            Code::Unsupported,
            "it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8",
        ));
    }
    if member.encoding != encoding_rs::UTF_8 && encoding_rs::Encoding::for_bom(&start).is_none() {
        loader.warn(format!("text that is not Unicode was read as {}; UTF-8 leaves no doubt", member.encoding.name()));
    }
    if head.trim().is_empty() {
        return Err(Error::new(Code::Unsupported, "it is empty"));
    }
    if markdown::is_notes(&member.name, &head) {
        return markdown::read(member, loader);
    }
    if json::is_json(&head) {
        return json::read(member.read()?, loader);
    }
    match table::delimiter(&head).filter(|_| head.matches('\0').count() < 100 && !transcript::is_mostly_turns(&head)) {
        Some(delimiter) => table::read_text(member, delimiter, loader),
        None if transcript::is_transcript(&head) => transcript::read(member, loader),
        None => Err(source::unknown_format()),
    }
}
