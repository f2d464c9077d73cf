//! Finding a client's earlier transcripts of one project.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use retentio::Result;
use retentio_core::id;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Client;

/// A transcript names its folder within so many bytes.
const HEAD_BYTES: u64 = 1 << 20;

/// Those of the working tree that holds this folder. Cursor keeps its chats in a database of its own.
pub fn of_project(client: Client, folder: &Path) -> Result<Vec<PathBuf>> {
    let top = top_of(folder);
    let home = client.home()?;
    let is_ours = |file: &PathBuf| folder_of(file).is_some_and(|folder| top_of(&folder) == top);
    let mut found: Vec<PathBuf> = match client {
        Client::ClaudeCode => at_depth(&home.join("projects"), 2).into_iter().filter(is_ours).collect(),
        Client::Codex => at_depth(&home.join("sessions"), 4).into_iter().filter(is_ours).collect(),
        Client::Gemini => {
            // Older versions name a project's folder by a hash of its path.
            let hash = id::hex(&Sha256::digest(top.as_os_str().as_encoded_bytes()));
            let root_of = |project: &Path| fs::read_to_string(project.join(".project_root")).ok();
            let is_ours =
                |it: &PathBuf| it.ends_with(&hash) || root_of(it).is_some_and(|it| top_of(Path::new(it.trim())) == top);
            let projects = at_depth(&home.join("tmp"), 1).into_iter().filter(is_ours);
            projects.flat_map(|project| at_depth(&project.join("chats"), 1)).collect()
        }
        Client::Cursor => Vec::new(),
    };
    let is_subagents = |file: &Path| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"));
    found.retain(|file| file.extension().is_some_and(|it| it == "jsonl" || it == "json") && !is_subagents(file));
    found.sort();
    Ok(found)
}

fn top_of(folder: &Path) -> &Path {
    crate::project::working_tree(folder).unwrap_or(folder)
}

fn at_depth(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let inside = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    if depth == 1 { inside.collect() } else { inside.flat_map(|path| at_depth(&path, depth - 1)).collect() }
}

fn folder_of(transcript: &Path) -> Option<PathBuf> {
    let lines = BufReader::new(File::open(transcript).ok()?.take(HEAD_BYTES)).lines().map_while(std::io::Result::ok);
    let mut records = lines.filter_map(|line| line.parse::<Value>().ok());
    records.find_map(|record| record["cwd"].as_str().or(record["payload"]["cwd"].as_str()).map(PathBuf::from))
}
