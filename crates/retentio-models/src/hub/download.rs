//! Fills the cache. A file gets its name only once it is whole and checked, so a kill leaves nothing that looks cached.
//!
//! The crate hf-hub does not serve here. Version 0.5 ignores the system's certificates, so it fails behind a company's
//! proxy, and it sends the token on to the storage host. Version 1 adds 78 packages, a second TLS library among them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use retentio_core::{Error, Result};
use ureq::http::{Method, Request, Response};
use ureq::{Agent, Body};

use super::checksum::{self, SHA256_DIGITS};
use super::{Hub, cached};
use crate::choice::pinned_commit;
use crate::http::{self, header};
use crate::{LocalModel, unavailable};

const PATIENCE: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: u32 = 5;
/// Smaller files get no progress bar.
const SLOW_BYTES: u64 = 4 << 20;

/// Downloads those of `files` that are missing, all from one commit, and returns their folder.
pub fn fetch(hub: &Hub, model: &LocalModel, repository: &Path, files: &[&str]) -> Result<PathBuf> {
    let unwritable = |error| unwritable(hub, &error);
    let _lock = lock(hub, repository).map_err(unwritable)?;
    if let Some(snapshot) = cached(repository, &model.name, files) {
        return Ok(snapshot);
    }
    let endpoint = hub.endpoint.parse().map_err(|_| unavailable("HF_ENDPOINT is not an address; mend it"))?;
    let download = Download { hub, model, agent: http::agent(&endpoint, PATIENCE) };
    let pinned = pinned_commit(&model.name);
    let mut commit = pinned.unwrap_or("main").to_owned();
    for file in files {
        let listing = download.look_up(&commit, file)?;
        commit.clone_from(&listing.commit);
        let entry = repository.join("snapshots").join(&commit).join(file);
        if !entry.is_file() {
            let blob = download.save(file, &listing, &repository.join("blobs"))?;
            link(&blob, &entry).map_err(unwritable)?;
        }
    }
    if pinned.is_none() {
        write_whole(&repository.join("refs/main"), &commit).map_err(unwritable)?;
    }
    Ok(repository.join("snapshots").join(commit))
}

/// What the hub says of a file.
struct Listing {
    commit: String,
    /// SHA-256 for weights and other large files; Git's id for small ones, though a mirror may give any tag.
    checksum: String,
}

struct Download<'a> {
    hub: &'a Hub,
    model: &'a LocalModel,
    agent: Agent,
}

impl Download<'_> {
    fn path(&self, revision: &str, file: &str) -> String {
        format!("/{}/resolve/{revision}/{file}", self.model.name)
    }

    fn look_up(&self, revision: &str, file: &str) -> Result<Listing> {
        let mut response = self.send(Method::HEAD, &self.path(revision, file), 0)?;
        // A redirect within the hub leads to the listing. One that leaves it, for storage, is itself the listing.
        for _ in 0..MOST_REDIRECTS {
            // A mirror may have its storage under its own address.
            let is_listing = header(&response, "x-linked-etag").is_some();
            let to = header(&response, "location");
            let to = to.map(|to| to.strip_prefix(&self.hub.endpoint).filter(|_| !is_listing).unwrap_or(to));
            let Some(path) = to.filter(|to| to.starts_with('/') && !to.starts_with("//")) else { break };
            response = self.send(Method::HEAD, path, 0)?;
        }
        // Both become file names, so nothing but hex digits will do.
        let hex = |name| {
            let value = header(&response, name)?.trim_start_matches("W/").trim_matches('"');
            (!value.is_empty() && value.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| value.to_lowercase())
        };
        match (hex("x-repo-commit"), hex("x-linked-etag").or_else(|| hex("etag"))) {
            (Some(commit), Some(checksum)) => Ok(Listing { commit, checksum }),
            _ => Err(unavailable(format!("the hub gave no commit or checksum for {file}; check HF_ENDPOINT"))),
        }
    }

    /// Returns the blob, whose name is its checksum.
    fn save(&self, file: &str, listing: &Listing, blobs: &Path) -> Result<PathBuf> {
        let unwritable = |error| unwritable(self.hub, &error);
        let body = self.send(Method::GET, &self.path(&listing.commit, file), MOST_REDIRECTS)?.into_body();
        let bar = self.bar(body.content_length().unwrap_or(0));
        let mut reader = bar.wrap_read(body.into_reader());
        let partial = blobs.join(&listing.checksum).with_extension("partial");
        let mut writer = create(&partial).map_err(unwritable)?;
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = reader.read(&mut buffer);
            let count = count.map_err(|error| unavailable(format!("{file} broke off ({error}); try again")))?;
            if count == 0 {
                break;
            }
            writer.write_all(&buffer[..count]).map_err(unwritable)?;
        }
        let checksum = checksum::of(&partial, listing.checksum.len()).map_err(unwritable)?;
        if listing.checksum.len() == SHA256_DIGITS && listing.checksum != checksum {
            fs::remove_file(&partial).map_err(unwritable)?;
            return Err(unavailable(format!("{file} does not match its checksum; try again")));
        }
        let blob = blobs.join(checksum);
        writer.sync_all().and_then(|()| fs::rename(&partial, &blob)).map(|()| blob).map_err(unwritable)
    }

    fn send(&self, method: Method, path: &str, redirects: u32) -> Result<Response<Body>> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.hub.endpoint));
        if let Some(token) = &self.hub.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request =
            request.body(()).map_err(|error| unavailable(format!("{error}; check HF_ENDPOINT and HF_TOKEN")))?;
        let request = self.agent.configure_request(request).max_redirects(redirects).build();
        let response = self.agent.run(request).map_err(|error| {
            unavailable(format!("the hub cannot be reached ({error}); check the network, or name a folder instead"))
        })?;
        let status = response.status().as_u16();
        let remedy = match status {
            ..=399 => return Ok(response),
            401 | 403 => "check the name, and set HF_TOKEN if the model is private",
            404 => "check the name, and that the model is published with this file",
            _ => "try again later",
        };
        Err(unavailable(format!("the hub answered {status} for {path}; {remedy}")))
    }

    fn bar(&self, bytes: u64) -> ProgressBar {
        if !self.model.progress || bytes < SLOW_BYTES {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(bytes).with_style(style).with_message(self.model.name.clone())
    }
}

fn unwritable(hub: &Hub, error: &io::Error) -> Error {
    unavailable(format!("cannot write to {} ({error}); set HF_HOME to a folder with room", hub.cache.display()))
}

/// Waits for any other process that is downloading the model. The system frees the lock of one that dies.
fn lock(hub: &Hub, repository: &Path) -> io::Result<File> {
    let folder = hub.cache.join(".locks").join(repository.file_name().unwrap_or_default());
    let file = create(&folder.join("retentio.lock"))?;
    file.lock()?;
    Ok(file)
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let partial = path.with_extension("partial");
    create(&partial)?.write_all(text.as_bytes())?;
    fs::rename(partial, path)
}

/// A hard link needs no privilege on Windows, and survives a move of the cache. Without links, the file itself moves.
fn link(blob: &Path, entry: &Path) -> io::Result<()> {
    entry.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::hard_link(blob, entry).or_else(|_| fs::rename(blob, entry))
}
