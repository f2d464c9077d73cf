//! What `--entity auto` means: the project in a folder, under one name for all its clones and for all its life.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::{Command, Stdio};

use retentio::blocking::{Entity, Memory};
use retentio::{Code, EntityInfo, Error, ListEntities, Result, SetEntity};

use crate::terminal;

pub const AUTO: &str = "auto";
/// The file in a repository's `.git` that keeps the name that it had with no remote, so that it can be moved.
const FIRST_NAME: &str = "retentio-entity";
/// How far a chain of clones on this machine is followed.
const CLONES_FOLLOWED: usize = 4;

/// The top of the working tree that holds a folder.
pub fn working_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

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
    let Names { root, remote, joined } = names(folder, CLONES_FOLLOWED)?;
    if let Some(joined) = joined {
        let own: Vec<String> = remote.into_iter().chain([root]).filter(|id| *id != joined).collect();
        return Ok([vec![joined], own].concat());
    }
    let Some(remote) = remote else {
        terminal::warn([format!(
            "git names no remote here, so the entity is the folder {root}; --entity NAME sets another"
        )]);
        return Ok(vec![root]);
    };
    // With another remote as an alias, it is of a project that was in this folder before.
    let is_hosted = |alias: &str| alias.contains('/') && !Path::new(alias).is_absolute();
    let is_ours = |info: &EntityInfo| info.aliases.iter().all(|alias| *alias == remote || !is_hosted(alias));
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

struct Names {
    /// The repository's folder, or the one that it had at first. Outside a repository, the folder itself.
    root: String,
    /// Its remote `origin`, or else its first. For one on this machine, that repository's own name.
    remote: Option<String>,
    /// The entity that the user has given it in git's settings.
    joined: Option<String>,
}

fn names(folder: &Path, clones_followed: usize) -> Result<Names> {
    let unreadable = |error| Error::invalid("--project", format!("{}: {error}; give a folder", folder.display()));
    let folder = folder.canonicalize().map_err(unreadable)?;
    let url_of = |remote: &str| git(&folder, &["remote", "get-url", "--", remote]);
    let (origin, joined) = (url_of("origin"), git(&folder, &["config", "--local", "retentio.entity"]));
    // The first worktree listed is the main one, which they all share.
    let main = git(&folder, &["worktree", "list", "--porcelain"])();
    let main = main.and_then(|line| Some(PathBuf::from(line.strip_prefix("worktree ")?))).unwrap_or(folder.clone());
    let url = origin().or_else(|| url_of(&git(&folder, &["remote"])()?)());
    let local = |url: &str| {
        let source = main.join(url.strip_prefix("file://").unwrap_or(url)).canonicalize().ok()?;
        let is_repository = source.join(".git").exists() || source.join("HEAD").exists();
        let source = names(&source, clones_followed.checked_sub(1).filter(|_| is_repository)?).ok()?;
        Some(source.joined.or(source.remote).unwrap_or(source.root))
    };
    let remote = url.and_then(|url| name_of_remote(&url).or_else(|| local(&url)));
    let (file, here) = (main.join(".git").join(FIRST_NAME), main.display().to_string());
    let first = std::fs::read_to_string(&file).ok().filter(|name| !name.is_empty());
    if first.is_none() && remote.is_none() {
        // It fails outside a repository, and in one that is read-only. Those cannot be followed when they move.
        let _ = std::fs::write(file, &here);
    }
    let root = first.unwrap_or(here);
    Ok(Names { remote: remote.filter(|remote| *remote != root), root, joined: joined() })
}

/// Starts a git command, so that several can run at once. The result gives its first line, if it succeeds.
fn git(folder: &Path, arguments: &[&str]) -> impl FnOnce() -> Option<String> + use<> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let started = command.spawn();
    move || {
        let output = started.ok()?.wait_with_output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok()?.lines().next().map(str::to_owned)
    }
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
