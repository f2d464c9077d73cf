//! The files behind a path: itself, those of a folder, or those in a zip. Nothing is unpacked to disk.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use retentio::{Code, Error, Result};
use retentio_core::limits::{WORKBOOK_BYTES, ZIP_BYTES};
use zip::ZipArchive;

use crate::text::{self, Input};

const EXTENSIONS: [&str; 6] = ["json", "jsonl", "ndjson", "csv", "tsv", "txt"];

/// How far the reading has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    pub total_bytes: u64,
}

pub(crate) struct Source<'a> {
    zip: Option<ZipArchive<File>>,
    entries: Vec<Entry>,
    is_collection: bool,
    progress: &'a dyn Fn(Progress),
}

struct Entry {
    name: String,
    size: u64,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    Zip(usize),
}

/// One file, which can be read more than once.
pub(crate) struct Member<'a> {
    pub name: String,
    pub encoding: &'static Encoding,
    entry: &'a Entry,
    zip: Option<&'a mut ZipArchive<File>>,
    start: Progress,
    progress: &'a dyn Fn(Progress),
}

impl<'a> Source<'a> {
    pub fn open(path: &Path, name: String, progress: &'a dyn Fn(Progress)) -> Result<Self> {
        let about = fs::metadata(path).map_err(unreadable)?;
        if about.is_dir() {
            return Ok(Self { zip: None, entries: choose(walk(path)?)?, is_collection: true, progress });
        }
        let Some(mut zip) = open_zip(path)? else {
            let entries = vec![Entry { name, size: about.len(), place: Place::Disk(path.to_owned()) }];
            return Ok(Self { zip: None, entries, is_collection: false, progress });
        };
        let entries = choose(zipped(&mut zip)?)?;
        let expanded = entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.size));
        if expanded > ZIP_BYTES {
            let problem = format!("it expands to {} MiB, over the limit of {} MiB", expanded >> 20, ZIP_BYTES >> 20);
            return Err(Error::new(
                Code::TooLarge,
                format!("{problem}; if you trust it, unzip it and import the folder"),
            ));
        }
        Ok(Self { zip: Some(zip), entries, is_collection: true, progress })
    }

    pub fn is_collection(&self) -> bool {
        self.is_collection
    }

    pub fn for_each(&mut self, mut read: impl FnMut(&mut Member<'_>) -> Result<()>) -> Result<()> {
        let mut start = Progress { bytes: 0, total_bytes: self.entries.iter().map(|entry| entry.size).sum() };
        for entry in &self.entries {
            let (name, zip) = (entry.name.clone(), self.zip.as_mut());
            read(&mut Member { name, encoding: UTF_8, entry, zip, start, progress: self.progress })?;
            start.bytes += entry.size;
        }
        Ok(())
    }
}

impl Member<'_> {
    /// Its first bytes, as they are.
    pub fn start(&mut self, bytes: u64) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.bytes(false)?.take(bytes).read_to_end(&mut start).map_err(unreadable)?;
        Ok(start)
    }

    /// Call it before its text is read.
    pub fn find_encoding(&mut self) -> Result<()> {
        let encoding = text::encoding_of(self.bytes(false)?).map_err(unreadable)?;
        self.encoding = encoding;
        Ok(())
    }

    /// Its text, for a look that does not count as progress.
    pub fn preview(&mut self) -> Result<Input<'_>> {
        self.open(false)
    }

    pub fn read(&mut self) -> Result<Input<'_>> {
        self.open(true)
    }

    fn open(&mut self, counts: bool) -> Result<Input<'_>> {
        let encoding = self.encoding;
        Ok(text::decoded(self.bytes(counts)?, encoding))
    }

    fn bytes(&mut self, counts: bool) -> Result<Metered<'_>> {
        let (input, left): (Input<'_>, u64) = match (&self.entry.place, self.zip.as_deref_mut()) {
            (Place::Disk(path), _) => (Box::new(File::open(path).map_err(unreadable)?), u64::MAX),
            (Place::Zip(index), Some(zip)) => (Box::new(zip.by_index(*index).map_err(unreadable)?), self.entry.size),
            (Place::Zip(_), None) => return Err(Error::new(Code::Internal, "the zip is not open")),
        };
        let progress = counts.then_some(self.progress);
        Ok(Metered { input, left, at: self.start, progress })
    }
}

/// Reports progress, and holds a zipped file to the size that its zip declares.
struct Metered<'a> {
    input: Input<'a>,
    left: u64,
    at: Progress,
    progress: Option<&'a dyn Fn(Progress)>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let left = self.left.checked_sub(count as u64);
        self.left = left.ok_or_else(|| io::Error::other("it expands past the size that the zip declares"))?;
        self.at.bytes += count as u64;
        self.progress.inspect(|report| report(self.at));
        Ok(count)
    }
}

pub(crate) fn unreadable(cause: impl Display) -> Error {
    Error::new(Code::InvalidInput, format!("it cannot be read: {cause}"))
}

/// Whether it is an xlsx file. One that expands past the limit, whatever it declares, is refused.
pub(crate) fn is_workbook(path: &Path) -> Result<bool> {
    let zip = if path.is_dir() { None } else { open_zip(path)? };
    let Some(mut zip) = zip.filter(|zip| zip.index_for_name("xl/workbook.xml").is_some()) else { return Ok(false) };
    let mut left = WORKBOOK_BYTES;
    for index in 0..zip.len() {
        let mut part = zip.by_index(index).map_err(unreadable)?.take(left);
        left -= io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        if left == 0 {
            return Err(oversized_workbook());
        }
    }
    Ok(true)
}

pub(crate) fn oversized_workbook() -> Error {
    Error::new(Code::TooLarge, format!("it expands past the limit of {} MiB; save it as CSV", WORKBOOK_BYTES >> 20))
}

fn open_zip(path: &Path) -> Result<Option<ZipArchive<File>>> {
    let mut file = File::open(path).map_err(unreadable)?;
    let mut magic = [0; 4];
    if file.read_exact(&mut magic).is_err() || !matches!(&magic, b"PK\x03\x04" | b"PK\x05\x06") {
        return Ok(None);
    }
    let damaged = |cause| Error::new(Code::InvalidInput, format!("the zip is damaged ({cause}); download it again"));
    ZipArchive::new(file).map(Some).map_err(damaged)
}

fn zipped(zip: &mut ZipArchive<File>) -> Result<Vec<Entry>> {
    let indexes = 0..zip.len();
    let entry = |index| {
        let name = zip.name_for_index(index).transpose().map_err(unreadable)?.unwrap_or_default().replace('\\', "/");
        Ok(Entry { name, size: zip.by_index_raw(index).map_err(unreadable)?.size(), place: Place::Zip(index) })
    };
    indexes.map(entry).collect()
}

/// The files under a folder. Links are not followed.
fn walk(root: &Path) -> Result<Vec<Entry>> {
    let (mut entries, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for found in fs::read_dir(&folder).map_err(unreadable)? {
            let found = found.map_err(unreadable)?;
            let (path, about) = (found.path(), found.metadata().map_err(unreadable)?);
            if about.is_dir() {
                folders.push(path);
            } else if about.is_file() {
                let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
                entries.push(Entry { name, size: about.len(), place: Place::Disk(path) });
            }
        }
    }
    Ok(entries)
}

/// The conversations of an export, without the account details and attachments beside them; else all that may be text.
fn choose(mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let file_name = |entry: &Entry| entry.name.rsplit('/').next().unwrap_or_default().to_lowercase();
    entries.retain(|entry| {
        let is_hidden = entry.name.split('/').any(|part| part == "__MACOSX" || (part.starts_with('.') && part != "."));
        !is_hidden && file_name(entry).rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
    });
    let holds_conversations = |entry: &Entry| {
        let name = file_name(entry);
        name.starts_with("conversations") && name.ends_with(".json")
    };
    if entries.iter().any(holds_conversations) {
        entries.retain(holds_conversations);
    }
    if entries.is_empty() {
        let problem =
            format!("it holds no file that ends in .{}; unzip any zip inside it first", EXTENSIONS.join(", ."));
        return Err(Error::new(Code::Unsupported, problem));
    }
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(entries)
}

pub(crate) fn unknown_format() -> Error {
    let known = "a ChatGPT or Claude export, a Claude Code transcript, JSON episodes or messages, a mem0 dump, the MCP \
                 memory server's file, `Name: text` lines, a table as CSV, TSV or xlsx, or a Retentio export";
    Error::new(Code::Unsupported, format!("its format is not known; give {known}"))
}
