//! Putting the hooks and the MCP server into a client's settings, and taking them out. All else in those files stays
//! as it is written, comments included.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use retentio::{Error, Result};
use serde_json::{Value, json};

use super::{Client, PERSONAL, folder_in, home};

const NAME: &str = "retentio";
const TIMEOUT_SECONDS: u64 = 10;

/// A file, and what is to change in it.
#[derive(serde::Serialize)]
pub struct Change {
    pub file: PathBuf,
    pub changes: Vec<String>,
    #[serde(skip)]
    text: String,
}

/// What would connect the client to this command line, or with none, disconnect it. Nothing is written.
pub fn plan(client: Client, command: Option<&[String]>) -> Result<Vec<Change>> {
    let folder = client.home()?;
    let (hooks, servers) = match client {
        Client::ClaudeCode => {
            (folder.join("settings.json"), folder_in("CLAUDE_CONFIG_DIR").unwrap_or(home()?).join(".claude.json"))
        }
        Client::Codex => (folder.join("hooks.json"), folder.join("config.toml")),
        Client::Gemini => (folder.join("settings.json"), folder.join("settings.json")),
        Client::Cursor => (folder.join("hooks.json"), folder.join("mcp.json")),
    };
    let mut files: BTreeMap<PathBuf, Change> = BTreeMap::new();
    type Edit = fn(&mut Change, Client, Option<&[String]>) -> Result<()>;
    let edit_server: Edit = if client == Client::Codex { edit_toml_server } else { edit_json_server };
    for (file, edit) in [(hooks, edit_hooks as Edit), (servers, edit_server)] {
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::invalid(&shown(&file), error)),
            text => text.unwrap_or_default(),
        };
        let change = files.entry(file.clone()).or_insert(Change { file, changes: Vec::new(), text });
        edit(change, client, command)?;
    }
    Ok(files.into_values().filter(|change| !change.changes.is_empty()).collect())
}

impl Change {
    /// Replaces the file in one step, through any link to it, with the permissions that it had.
    pub fn write(&self) -> Result<()> {
        let file = self.file.canonicalize().unwrap_or_else(|_| self.file.clone());
        let write = || -> std::io::Result<()> {
            let folder = file.parent().unwrap_or(Path::new("."));
            std::fs::create_dir_all(folder)?;
            let mut copy = tempfile::NamedTempFile::new_in(folder)?;
            copy.write_all(self.text.as_bytes())?;
            file.metadata().map_or(Ok(()), |about| copy.as_file().set_permissions(about.permissions()))?;
            copy.as_file().sync_all()?;
            Ok(copy.persist(&file).map(drop)?)
        };
        write().map_err(|error| Error::invalid(&shown(&self.file), format_args!("it cannot be written: {error}")))
    }

    fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(&shown(&self.file), format_args!("{cause}; mend it, and run this again. Nothing was changed"))
    }

    /// Edits the object under a key of the file's. It is made if need be, and removed if the edit empties it.
    fn edit_json(
        &mut self,
        key: &str,
        edit: impl FnOnce(&Self, &CstObject, &CstObject) -> Result<Vec<String>>,
    ) -> Result<()> {
        let text = self.text.trim_start_matches('\u{feff}');
        let root = CstRootNode::parse(text, &Default::default()).map_err(|error| self.unreadable(error))?;
        let top = root.object_value_or_create().ok_or_else(|| self.unreadable("it is not a JSON object"))?;
        let part =
            top.object_value_or_create(key).ok_or_else(|| self.unreadable(format!("`{key}` is not an object")))?;
        let changes = edit(self, &top, &part)?;
        top.get(key).filter(|_| part.properties().is_empty()).into_iter().for_each(|empty| empty.remove());
        if !changes.is_empty() {
            self.text = root.to_string();
        }
        self.changes.extend(changes);
        Ok(())
    }
}

fn shown(file: &Path) -> String {
    file.display().to_string()
}

/// Each event, with the tools that it is wanted for.
fn events(client: Client) -> &'static [(&'static str, Option<&'static str>)] {
    match client {
        Client::ClaudeCode => &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PostToolUse", Some("Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit")),
            ("PostToolUseFailure", Some("Bash|PowerShell")),
            ("Stop", None),
        ],
        Client::Codex => &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PostToolUse", Some("Bash|apply_patch")),
            ("Stop", None),
        ],
        Client::Gemini => &[
            ("SessionStart", None),
            ("BeforeAgent", None),
            ("AfterTool", Some("run_shell_command|write_file|replace")),
            ("AfterAgent", None),
            ("PreCompress", None),
        ],
        Client::Cursor => &[
            ("sessionStart", None),
            ("beforeSubmitPrompt", None),
            ("postToolUse", Some("Shell")),
            ("postToolUseFailure", Some("Shell")),
            ("afterFileEdit", None),
            ("afterAgentResponse", None),
            ("preCompact", None),
        ],
    }
}

fn edit_hooks(change: &mut Change, client: Client, command: Option<&[String]>) -> Result<()> {
    let ending = format!(" hook {}", client.name());
    let line = command.map(|words| shlex::try_join(words.iter().map(String::as_str))).transpose();
    let line = line.map_err(|error| Error::invalid("the command", error))?.map(|line| line + &ending);
    let is_ours = |hook: &Value| hook["command"].as_str().is_some_and(|it| it.contains(NAME) && it.ends_with(&ending));
    change.edit_json("hooks", |change, top, hooks| {
        let mut changes = Vec::new();
        for &(event, matcher) in events(client) {
            let list = hooks
                .array_value_or_create(event)
                .ok_or_else(|| change.unreadable(format!("`{event}` is not a list")))?;
            let wanted = line.as_deref().map(|line| hook_entry(client, line, matcher));
            let is_there = wanted.is_some() && list.elements().iter().any(|entry| entry.to_serde_value() == wanted);
            let had_one = is_there || remove_hooks(&list, &is_ours);
            match wanted.filter(|_| !is_there) {
                Some(entry) => {
                    list.append(input(entry));
                    changes.push(format!("{} the {event} hook", if had_one { "update" } else { "add" }));
                }
                None if had_one && !is_there => changes.push(format!("remove the {event} hook")),
                None => {}
            }
            hooks.get(event).filter(|_| list.elements().is_empty()).into_iter().for_each(|empty| empty.remove());
        }
        if client == Client::Cursor && top.get("version").is_none() {
            top.insert(0, "version", input(json!(1)));
        }
        Ok(changes)
    })
}

fn hook_entry(client: Client, command: &str, matcher: Option<&str>) -> Value {
    let timeout = if client == Client::Gemini { 1_000 * TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
    let mut entry = match client {
        Client::Cursor => json!({ "command": command, "timeout": timeout }),
        _ => json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }),
    };
    matcher.into_iter().for_each(|matcher| entry["matcher"] = matcher.into());
    entry
}

/// Says whether there were any. One may be in a group with the user's own.
fn remove_hooks(list: &CstArray, is_ours: &dyn Fn(&Value) -> bool) -> bool {
    let mut has_removed = false;
    for entry in list.elements() {
        let group = entry.as_object().and_then(|entry| entry.array_value("hooks"));
        let was_in_group = group.as_ref().is_some_and(|group| remove_hooks(group, is_ours));
        let is_hook = entry.to_serde_value().is_some_and(|hook| is_ours(&hook));
        has_removed |= was_in_group || is_hook;
        if is_hook || was_in_group && group.is_some_and(|group| group.elements().is_empty()) {
            entry.remove();
        }
    }
    has_removed
}

fn server_arguments(client: Client) -> Vec<&'static str> {
    // Cursor does not start a server in the project's folder.
    let project = ["--project", "${workspaceFolder}"].into_iter().filter(|_| client == Client::Cursor);
    ["mcp", "--entity", "auto"].into_iter().chain(project).chain(["--also", PERSONAL]).collect()
}

/// The program and the arguments that the entry is to have, or none to remove it, and that in words. None if it is to
/// stay: it is right, or the user has given it other flags.
fn server_change(
    client: Client,
    command: Option<&[String]>,
    found: Option<Vec<String>>,
) -> Option<(Option<Vec<String>>, String)> {
    let flags: Vec<String> = server_arguments(client).into_iter().map(str::to_owned).collect();
    let wanted = command.map(|words| [words, &flags].concat());
    let verb = match (&found, &wanted) {
        _ if found == wanted || found.as_ref().is_some_and(|words| !words.ends_with(&flags)) => return None,
        (None, _) => "add",
        (_, None) => "remove",
        _ => "update",
    };
    Some((wanted, format!("{verb} the MCP server")))
}

fn edit_json_server(change: &mut Change, client: Client, command: Option<&[String]>) -> Result<()> {
    change.edit_json("mcpServers", |_, _, servers| {
        let words = |entry: Value| {
            let words = std::iter::once(&entry["command"]).chain(entry["args"].as_array().into_iter().flatten());
            words.filter_map(Value::as_str).map(str::to_owned).collect()
        };
        let found = servers.get(NAME).map(|entry| words(entry.to_serde_value().unwrap_or_default()));
        let Some((wanted, what)) = server_change(client, command, found) else { return Ok(Vec::new()) };
        match wanted {
            None => servers.get(NAME).into_iter().for_each(|entry| entry.remove()),
            Some(words) => {
                let entry = servers.object_value_or_set(NAME);
                for (key, value) in [("command", json!(words[0])), ("args", json!(words[1..]))] {
                    match entry.get(key) {
                        Some(field) => field.set_value(input(value)),
                        None => drop(entry.append(key, input(value))),
                    }
                }
            }
        }
        Ok(vec![what])
    })
}

fn edit_toml_server(change: &mut Change, client: Client, command: Option<&[String]>) -> Result<()> {
    use toml_edit::{Array, DocumentMut, Item, Table, value};

    // The parser's own message quotes the line, which may hold a key.
    let mut settings: DocumentMut =
        change.text.parse().map_err(|it: toml_edit::TomlError| change.unreadable(it.message()))?;
    let mut implied = Table::new();
    implied.set_implicit(true);
    let servers = settings.entry("mcp_servers").or_insert(Item::Table(implied)).as_table_like_mut();
    let servers = servers.ok_or_else(|| change.unreadable("`mcp_servers` is not a table"))?;
    let found = servers.get(NAME).map(|entry| {
        let arguments = entry.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|it| it.as_str());
        entry.get("command").and_then(Item::as_str).into_iter().chain(arguments).map(str::to_owned).collect()
    });
    let Some((wanted, what)) = server_change(client, command, found) else { return Ok(()) };
    match wanted {
        None => drop(servers.remove(NAME)),
        Some(words) => {
            let entry = servers.entry(NAME).or_insert(Item::Table(Table::new()));
            (entry["command"], entry["args"]) = (value(&words[0]), value(Array::from_iter(&words[1..])));
        }
    }
    change.text = settings.to_string();
    change.changes.push(what);
    Ok(())
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.into_iter().map(|(key, it)| (key, input(it))).collect()),
    }
}
