//! The files behind a path: itself, those of a folder, or those in a zip. Nothing is unpacked to disk.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use retentio::{Code, Error, Result};
use retentio_core::limits::{WORKBOOK_BYTES, ZIP_BYTES};
use serde_json::Value;
use zip::ZipArchive;

use crate::text::{self, Input};

const EXTENSIONS: [&str; 11] = ["json", "jsonl", "ndjson", "csv", "tsv", "txt", "md", "markdown", "mdc", "mbox", "eml"];
/// Folders that hold no one's words: an archiver's, a package manager's, and those beside Claude Code's transcripts.
const PASSED_OVER: [&str; 4] = ["__MACOSX", "node_modules", "tool-results", "subagents"];
const SLACK_USERS: &str = "users.json";
const MANIFEST_BYTES: u64 = 1 << 20;

/// How far the reading has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    pub total_bytes: u64,
}

pub(crate) struct Source<'a> {
    zips: Vec<ZipArchive<File>>,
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
    /// Which zip, and which of its files.
    Zip(usize, usize),
}

/// One file, which can be read more than once.
pub(crate) struct Member<'a> {
    pub name: String,
    pub encoding: &'static Encoding,
    entry: &'a Entry,
    zips: &'a mut [ZipArchive<File>],
    start: Progress,
    progress: &'a dyn Fn(Progress),
}

impl<'a> Source<'a> {
    pub fn open(path: &Path, name: String, is_local: bool, progress: &'a dyn Fn(Progress)) -> Result<Self> {
        let about = fs::metadata(path).map_err(unreadable)?;
        let mut source = Self { zips: Vec::new(), entries: Vec::new(), is_collection: true, progress };
        if about.is_dir() {
            source.entries = walk(path)?;
            let is_zip = |entry: &&Entry| !entry.name.contains('/') && entry.name.to_lowercase().ends_with(".zip");
            let zips: Vec<PathBuf> = source.entries.iter().filter(is_zip).map(|it| path.join(&it.name)).collect();
            zips.iter().try_for_each(|zip| source.add_batch(zip))?;
        } else if let Some(zip) = open_zip(path)? {
            source.add(zip, "")?;
        } else if let zips @ [_, ..] = &zips_listed_in(path, is_local)[..] {
            zips.iter().try_for_each(|zip| source.add_batch(zip))?;
        } else {
            source.entries = vec![Entry { name, size: about.len(), place: Place::Disk(path.to_owned()) }];
            return Ok(Self { is_collection: false, ..source });
        }
        source.entries = choose(source.entries)?;
        let zipped = source.entries.iter().filter(|entry| matches!(entry.place, Place::Zip(..)));
        let expanded = zipped.fold(0, |sum: u64, entry| sum.saturating_add(entry.size));
        if expanded > ZIP_BYTES {
            let problem = format!("it expands to {} MiB, over the limit of {} MiB", expanded >> 20, ZIP_BYTES >> 20);
            return Err(Error::new(
                Code::TooLarge,
                format!("{problem}; if you trust it, unzip it and import the folder"),
            ));
        }
        Ok(source)
    }

    fn add(&mut self, mut zip: ZipArchive<File>, folder: &str) -> Result<()> {
        for index in 0..zip.len() {
            let name = zip.name_for_index(index).transpose().map_err(unreadable)?.unwrap_or_default();
            let name = format!("{folder}{}", name.replace('\\', "/"));
            let size = zip.by_index_raw(index).map_err(unreadable)?.size();
            self.entries.push(Entry { name, size, place: Place::Zip(self.zips.len(), index) });
        }
        self.zips.push(zip);
        Ok(())
    }

    /// Adds the conversations in one zip of an export that came as several.
    fn add_batch(&mut self, path: &Path) -> Result<()> {
        let (name, known) = (path.file_name().unwrap_or_default().to_string_lossy(), self.entries.len());
        let Some(zip) = open_zip(path).map_err(|error| error.within(&name))? else { return Ok(()) };
        self.add(zip, &format!("{name}/"))?;
        let added = self.entries.split_off(known);
        self.entries.extend(added.into_iter().filter(Entry::holds_conversations));
        self.zips.truncate(self.zips.len() - usize::from(self.entries.len() == known));
        Ok(())
    }

    pub fn is_collection(&self) -> bool {
        self.is_collection
    }

    pub fn for_each(&mut self, mut read: impl FnMut(&mut Member<'_>) -> Result<()>) -> Result<()> {
        let mut start = Progress { bytes: 0, total_bytes: self.entries.iter().map(|entry| entry.size).sum() };
        for entry in &self.entries {
            let (name, zips) = (entry.name.clone(), &mut self.zips[..]);
            read(&mut Member { name, encoding: UTF_8, entry, zips, start, progress: self.progress })?;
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

    /// Its bytes, for a format that names its own encodings.
    pub fn raw(&mut self) -> Result<impl Read> {
        self.bytes(true)
    }

    /// Where it is, by a name that is the same however it was reached.
    pub fn origin(&self, is_local: bool) -> String {
        match &self.entry.place {
            Place::Disk(path) if is_local && path.file_name() == Path::new(&self.name).file_name() => {
                path.canonicalize().as_ref().unwrap_or(path).display().to_string()
            }
            _ => self.name.clone(),
        }
    }

    fn bytes(&mut self, counts: bool) -> Result<Metered<'_>> {
        let (input, left): (Input<'_>, u64) = match self.entry.place {
            Place::Disk(ref path) => (Box::new(File::open(path).map_err(unreadable)?), u64::MAX),
            Place::Zip(zip, index) => (Box::new(self.zips[zip].by_index(index).map_err(unreadable)?), self.entry.size),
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

/// The zips that lie beside the manifest of a Claude export, and that it lists.
fn zips_listed_in(path: &Path, is_local: bool) -> Vec<PathBuf> {
    let is_small = is_local && path.metadata().is_ok_and(|about| about.len() < MANIFEST_BYTES);
    let manifest = is_small.then(|| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok()).flatten();
    let listed = manifest.iter().filter_map(|manifest| manifest["data_files"].as_array()).flatten();
    let names = listed.filter_map(|file| Path::new(file["filename"].as_str()?).file_name());
    let zips: Vec<PathBuf> = names.map(|name| path.with_file_name(name)).collect();
    // Half of an export must not pass for all of it.
    let is_missing =
        |zip: &PathBuf| !zip.exists() && zip.file_name().is_some_and(|it| it.to_string_lossy().contains("conv"));
    if zips.iter().any(is_missing) { Vec::new() } else { zips.into_iter().filter(|zip| zip.exists()).collect() }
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

impl Entry {
    fn file_name(&self) -> String {
        self.name.rsplit('/').next().unwrap_or_default().to_lowercase()
    }

    fn holds_conversations(&self) -> bool {
        let name = self.file_name();
        name.starts_with("conversations") && name.ends_with(".json")
    }

    /// Slack's export has a file for each day of each channel.
    fn is_a_day(&self) -> bool {
        self.file_name().strip_suffix(".json").is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
    }
}

/// The conversations of an export, without the account details and attachments beside them; else all that may be text.
fn choose(mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    entries.retain(|entry| {
        let is_hidden = |part: &str| PASSED_OVER.contains(&part) || (part.starts_with('.') && part != ".");
        let name = entry.file_name();
        let is_text = name == "mbox" || name.rsplit_once('.').is_some_and(|(_, ending)| EXTENSIONS.contains(&ending));
        is_text && !entry.name.split('/').any(is_hidden)
    });
    if entries.iter().any(Entry::holds_conversations) {
        entries.retain(Entry::holds_conversations);
    }
    let is_of_slack = entries.iter().any(|it| [SLACK_USERS, "channels.json"].contains(&it.file_name().as_str()));
    let is_of_slack = is_of_slack && entries.iter().any(Entry::is_a_day);
    entries.retain(|entry| !is_of_slack || entry.is_a_day() || entry.file_name() == SLACK_USERS);
    if entries.is_empty() {
        let problem =
            format!("it holds no file that ends in .{}; unzip any zip inside it first", EXTENSIONS.join(", ."));
        return Err(Error::new(Code::Unsupported, problem));
    }
    entries.sort_by_cached_key(|entry| (entry.file_name() != SLACK_USERS, entry.name.clone()));
    Ok(entries)
}

pub(crate) fn unknown_format() -> Error {
    let known = "an export of ChatGPT, Claude, Slack, Telegram, WhatsApp, mem0 or Retentio, a coding agent's transcript, \
                 JSON episodes or messages, the MCP memory server's file, mail, Markdown, `Name: text` lines, or a \
                 table as CSV, TSV or xlsx";
    Error::new(Code::Unsupported, format!("its format is not known; give {known}"))
}
