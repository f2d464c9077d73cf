//! What `--entity auto` means: the project in a folder, under one name for all its clones and for all its life.

use std::path::{MAIN_SEPARATOR_STR, Path};
use std::process::{Command, Stdio};

use retentio::blocking::{Entity, Memory};
use retentio::{Code, EntityInfo, Error, ListEntities, Result, SetEntity};

use crate::terminal;

pub const AUTO: &str = "auto";

/// The entity that a flag names.
pub fn open(memory: &Memory, name: &str) -> Result<Entity> {
    memory.entity(&resolve(memory, name)?)
}

/// Its id.
pub fn resolve(memory: &Memory, name: &str) -> Result<String> {
    Ok(resolve_all(memory, name, &[])?.0)
}

/// The same for a search, with the others that it draws on.
pub fn resolve_all(memory: &Memory, name: &str, also: &[String]) -> Result<(String, Vec<String>)> {
    if name == AUTO && stored(memory, AUTO)?.is_some() {
        terminal::warn(["this store has an entity called \"auto\", which is taken in place of the project"]);
        return Ok((name.to_owned(), also.to_vec()));
    }
    resolve_in(Path::new("."), memory, name, also)
}

/// The same, with `auto` always the project in this folder.
pub fn resolve_in(folder: &Path, memory: &Memory, name: &str, also: &[String]) -> Result<(String, Vec<String>)> {
    let mut ids = Vec::new();
    for name in std::iter::once(name).chain(also.iter().map(String::as_str)) {
        ids.extend(if name == AUTO { entities(memory, folder)? } else { vec![name.to_owned()] });
    }
    Ok((ids.remove(0), ids))
}

/// The project's entity, and then any other that has some of its memory.
///
/// It is named after the git remote. One that began with no remote keeps its folder's name, and has the remote as an
/// alias, by which other clones find it.
fn entities(memory: &Memory, folder: &Path) -> Result<Vec<String>> {
    let (root, remote) = names(folder)?;
    let Some(remote) = remote else {
        terminal::warn([format!(
            "git names no remote here, so the entity is the folder {root}; --entity NAME sets another"
        )]);
        return Ok(vec![root]);
    };
    // With another remote as an alias, it is of a project that was in this folder before.
    let is_ours = |info: &EntityInfo| info.aliases.iter().all(|alias| *alias == remote || !alias.contains('/'));
    let earlier = stored(memory, &root)?.filter(is_ours);
    let known = match stored(memory, &remote)? {
        Some(info) => Some(info.id),
        None => with_alias(memory, &remote)?,
    };
    match (known, earlier) {
        (Some(known), earlier) => {
            let earlier = earlier.map(|info| info.id).filter(|id| *id != known);
            Ok(std::iter::once(known).chain(earlier).collect())
        }
        (None, Some(mut earlier)) => {
            earlier.aliases.push(remote);
            let noted = memory.entity(&root)?.set_entity(SetEntity::default().aliases(earlier.aliases));
            terminal::warn(noted.err().map(|error| format!("other clones will not find this memory yet: {error}")));
            Ok(vec![root])
        }
        (None, None) => Ok(vec![remote]),
    }
}

fn stored(memory: &Memory, id: &str) -> Result<Option<EntityInfo>> {
    match memory.entity(id)?.describe(()) {
        Err(error) if error.code == Code::NotFound => Ok(None),
        info => info.map(Some),
    }
}

/// The entity of a folder that has this remote as an alias.
fn with_alias(memory: &Memory, remote: &str) -> Result<Option<String>> {
    let mut request = ListEntities::default().search(if cfg!(windows) { ":" } else { MAIN_SEPARATOR_STR });
    loop {
        let page = memory.entities(request.clone())?;
        let found = page.entities.into_iter().find(|info| info.aliases.iter().any(|alias| alias == remote));
        request.cursor = page.next_cursor;
        if found.is_some() || request.cursor.is_none() {
            return Ok(found.map(|info| info.id));
        }
    }
}

/// The repository's folder, or outside one the folder itself; and its remote `origin`, or else its first.
fn names(folder: &Path) -> Result<(String, Option<String>)> {
    let unreadable = |error| Error::invalid("--project", format!("{}: {error}; give a folder", folder.display()));
    let folder = folder.canonicalize().map_err(unreadable)?;
    let url_of = |remote: &str| git(&folder, &["remote", "get-url", "--", remote]);
    let url = url_of("origin").or_else(|| url_of(&git(&folder, &["remote"])?));
    // The first worktree listed is the main one, which they all share.
    let main = git(&folder, &["worktree", "list", "--porcelain"]);
    let root = main.and_then(|line| Some(line.strip_prefix("worktree ")?.to_owned()));
    Ok((root.unwrap_or_else(|| folder.display().to_string()), url.as_deref().and_then(name_of_remote)))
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
