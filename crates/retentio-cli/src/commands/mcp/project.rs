//! The entity of a project: its git remote, in a form that is the same for every clone.

use std::path::Path;
use std::process::{Command, Stdio};

use retentio::{Error, Result};

use crate::terminal;

/// The remote `origin`, or else the first. With no remote, the repository's folder; outside one, the folder itself.
pub fn entity(folder: &Path) -> Result<String> {
    let unreadable = |error| Error::invalid("--project", format!("{}: {error}; give a folder", folder.display()));
    let folder = folder.canonicalize().map_err(unreadable)?;
    let url_of = |remote: &str| git(&folder, &["remote", "get-url", "--", remote]);
    let url = url_of("origin").or_else(|| url_of(&git(&folder, &["remote"])?));
    if let Some(name) = url.as_deref().and_then(name_of_remote) {
        return Ok(name);
    }
    // The first worktree listed is the main one, which they all share.
    let main = git(&folder, &["worktree", "list", "--porcelain"]);
    let root = main.and_then(|line| Some(line.strip_prefix("worktree ")?.to_owned()));
    let name = root.unwrap_or_else(|| folder.display().to_string());
    terminal::warn([format!(
        "git names no remote here, so the entity is the folder {name}; --entity NAME sets another"
    )]);
    Ok(name)
}

/// The first line that a git command prints, if it succeeds.
fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").current_dir(folder).args(arguments).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    text.lines().next().map(str::to_owned)
}

/// `host/path` in lower case, with no scheme, credentials, port or `.git`. None for a remote on this machine.
fn name_of_remote(url: &str) -> Option<String> {
    let url = url.trim().to_lowercase();
    let (scheme, rest) = url.split_once("://").unwrap_or(("", &url));
    // Up to the last `@`, since a pasted password may hold any character.
    let address = rest.rsplit('@').next()?.split(['?', '#']).next()?;
    let (host, path) = match scheme {
        "file" => return None,
        // `host:path`, unless that is a drive letter or part of a folder's name.
        "" => address.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
        _ => address.split_once('/')?,
    };
    let has_port = |(_, port): &(&str, &str)| port.bytes().all(|byte| byte.is_ascii_digit());
    let host = host.rsplit_once(':').filter(has_port).map_or(host, |(host, _)| host);
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    // Some forges take ssh at an address of its own.
    let name = match host {
        "ssh.github.com" => format!("github.com/{path}"),
        "altssh.gitlab.com" => format!("gitlab.com/{path}"),
        "ssh.dev.azure.com" => format!("dev.azure.com/{}", path.strip_prefix("v3/").unwrap_or(path)),
        "dev.azure.com" => format!("dev.azure.com/{}", path.replace("/_git/", "/")),
        _ => format!("{host}/{path}"),
    };
    (!host.is_empty() && !path.is_empty()).then_some(name)
}
