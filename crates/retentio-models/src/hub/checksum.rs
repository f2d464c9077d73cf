//! Tells whether cached files are still what the hub sent.
//!
//! The cache keeps each file's content in `blobs/`, named by its checksum. Hashing the weights takes longer than loading
//! them, so a load does it only for files whose size or time of change differs from when they last passed. Damage that
//! changes neither, and any in a cache that cannot be written to, is found only by [`verify_all`].

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use retentio_core::Result;
use retentio_core::id::hex;
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

use crate::unavailable;

/// Large files are named by their SHA-256, and small ones by Git's id.
pub const SHA256_DIGITS: usize = 64;
const GIT_DIGITS: usize = 40;
/// In the model's folder: a line for each file that has passed.
const PASSED: &str = "retentio.verified";

/// Checks those of `files` that have changed since they last passed.
pub fn verify_changed(repository: &Path, files: &[PathBuf]) -> Result<()> {
    let record = repository.join(PASSED);
    let passed = fs::read_to_string(&record).unwrap_or_default();
    let stamps: Vec<String> = files.iter().map(|file| stamp(repository, file).unwrap_or_default()).collect();
    let has_passed = |stamp: &str| passed.lines().any(|line| line == stamp);
    let changed: Vec<_> = files.iter().zip(&stamps).filter(|(_, stamp)| !has_passed(stamp)).collect();
    // With nowhere to note the outcome, every start would pay for it.
    if changed.is_empty() || OpenOptions::new().create(true).append(true).open(&record).is_err() {
        return Ok(());
    }
    for (file, _) in changed {
        verify(repository, file)?;
    }
    // Losing this only costs the next start another check.
    let _ = fs::write(record, stamps.join("\n"));
    Ok(())
}

/// Reads every file in `folder` and below, and returns how many had a checksum to match.
pub fn verify_all(repository: &Path, folder: &Path) -> Result<usize> {
    let mut verified = 0;
    for path in entries(folder) {
        verified += if path.is_dir() { verify_all(repository, &path)? } else { verify(repository, &path)?.into() };
    }
    Ok(verified)
}

/// The file's checksum, of the kind that has this many digits.
pub fn of(file: &Path, digits: usize) -> io::Result<String> {
    let file = File::open(file)?;
    let mut hasher = Context::new(if digits == GIT_DIGITS { &SHA1_FOR_LEGACY_USE_ONLY } else { &SHA256 });
    if digits == GIT_DIGITS {
        hasher.update(format!("blob {}\0", file.metadata()?.len()).as_bytes());
    }
    let mut reader = BufReader::with_capacity(1 << 18, file);
    loop {
        let piece = reader.fill_buf()?;
        if piece.is_empty() {
            return Ok(hex(hasher.finish().as_ref()));
        }
        hasher.update(piece);
        let length = piece.len();
        reader.consume(length);
    }
}

/// Returns whether the file had a checksum to match. A cache that was copied without its blobs has none.
fn verify(repository: &Path, file: &Path) -> Result<bool> {
    let cause = match matches_its_blob(repository, file) {
        Ok(None) => return Ok(false),
        Ok(Some(true)) => return Ok(true),
        Ok(Some(false)) => "it does not match its checksum".to_owned(),
        Err(error) => error.to_string(),
    };
    // So that loads refuse it too.
    let _ = fs::remove_file(repository.join(PASSED));
    let (file, repository) = (file.display(), repository.display());
    Err(unavailable(format!("cannot use {file} ({cause}); put it back, or delete {repository} to download it again")))
}

/// A hard link or a copy does not say which blob it is, so any of its size will do.
fn matches_its_blob(repository: &Path, file: &Path) -> io::Result<Option<bool>> {
    let size = fs::metadata(file)?.len();
    let blobs = entries(&repository.join("blobs"));
    let alike = blobs.iter().filter(|blob| fs::metadata(blob).is_ok_and(|blob| blob.len() == size));
    let mut matches = None;
    for name in alike.filter_map(|blob| blob.file_name()?.to_str()) {
        if matches != Some(true) && [SHA256_DIGITS, GIT_DIGITS].contains(&name.len()) {
            matches = Some(of(file, name.len())? == name);
        }
    }
    Ok(matches)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn stamp(repository: &Path, file: &Path) -> Option<String> {
    let metadata = fs::metadata(file).ok()?;
    let changed = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    Some(format!("{} {changed} {}", metadata.len(), file.strip_prefix(repository).ok()?.display()))
}
