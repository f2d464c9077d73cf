//! What is kept of a call to a tool: the files that it changed, or the command and whether it failed. Never its output.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use retentio_core::deed::Deed;
use retentio_core::{content, private};
use serde_json::Value;

use super::Client;
use crate::project::working_tree;

const AFTER_TOOL: [&str; 5] = ["PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse", "postToolUseFailure"];
const SHELLS: [&str; 4] = ["Bash", "PowerShell", "Shell", "run_shell_command"];
const EDITORS: [&str; 6] = ["Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace"];
const PATCH_LINES: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// Commands that only look around, and are of no use later.
const LOOKS: [&str; 18] = [
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "find",
    "pwd",
    "wc",
    "tree",
    "which",
    "nl",
    "cd",
    "sed -n",
    "git status",
    "git diff",
    "git log",
    "git show",
];
/// Their arguments are what goes into a file.
const WRITERS: [&str; 2] = ["echo", "printf"];
const COMMAND_BYTES: usize = 200;
const PATH_BYTES: usize = 400;
const TAIL_BYTES: u64 = 512 << 10;

pub(super) fn deeds(client: Client, name: &str, event: &Value, folder: &Path, transcript: Option<&Path>) -> Vec<Deed> {
    let (tool, input) = (event["tool_name"].as_str().unwrap_or_default(), &event["tool_input"]);
    let changed = |file: &str| Deed::Changed { file: within_project(file.trim(), folder) };
    let worked = || worked(client, name, event, transcript);
    match tool {
        _ if name == "afterFileEdit" && client == Client::Cursor => {
            event["file_path"].as_str().map(changed).into_iter().collect()
        }
        _ if !AFTER_TOOL.contains(&name) || client != Client::Cursor && event.get("cursor_version").is_some() => {
            Vec::new()
        }
        // It was stopped or forbidden, which says nothing of the command.
        _ if event["is_interrupt"] == true || event["failure_type"] == "permission_denied" => Vec::new(),
        _ if SHELLS.contains(&tool) => {
            let command = input["command"].as_str().and_then(command_line);
            command.map(|command| Deed::Ran { command, worked: worked() }).into_iter().collect()
        }
        _ if client == Client::Cursor || worked() == Some(false) => Vec::new(),
        "apply_patch" => {
            let lines = input["command"].as_str().unwrap_or_default().lines();
            lines
                .filter_map(|line| PATCH_LINES.iter().find_map(|start| line.strip_prefix(start)))
                .map(changed)
                .collect()
        }
        _ if EDITORS.contains(&tool) => {
            input["file_path"].as_str().or(input["notebook_path"].as_str()).map(changed).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Its first line, since those below are often a file's contents or a script.
fn command_line(command: &str) -> Option<String> {
    let mut command = command.replace("\\\n", " ");
    private::strip(&mut command);
    let first = command.trim().lines().next()?.split("<<").next()?;
    let runs = |step: &str, programs: &[&str]| {
        programs.iter().any(|it| step.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
    };
    let steps =
        first.split("&&").map(str::trim).take_while(|step| !step.split([';', '|']).any(|it| runs(it.trim(), &WRITERS)));
    let steps: Vec<&str> = steps.skip_while(|step| step.starts_with("cd /")).collect();
    if steps.iter().flat_map(|step| step.split(';')).all(|step| runs(step.trim(), &LOOKS)) {
        return None;
    }
    let line = steps.join(" && ").split_whitespace().collect::<Vec<_>>().join(" ");
    // At a space, since half of a credential would not be recognised as one.
    let cut = || Some(format!("{} …", line[..line.floor_char_boundary(COMMAND_BYTES)].rsplit_once(' ')?.0));
    if line.len() > COMMAND_BYTES { cut() } else { Some(line).filter(|line| !line.is_empty()) }
}

fn worked(client: Client, name: &str, event: &Value, transcript: Option<&Path>) -> Option<bool> {
    let response = &event["tool_response"];
    let output = event["tool_output"].as_str().and_then(|text| text.parse::<Value>().ok());
    let records = [response, &event["tool_output"]].into_iter().chain(&output);
    let code = records.flat_map(|it| [&it["exit_code"], &it["exitCode"]]).find_map(Value::as_i64);
    let is_unfinished = response["interrupted"] == true || event["tool_input"]["run_in_background"] == true;
    match client {
        _ if name.ends_with("Failure") || !response["error"].is_null() => Some(false),
        _ if code.is_some() || is_unfinished => code.map(|code| code == 0),
        Client::Gemini => {
            let printed = content::flatten(&response["llmContent"]).0;
            let code = printed.lines().rev().take(6).find_map(|line| line.strip_prefix("Exit Code: "));
            Some(code.is_none_or(|code| code.trim() == "0"))
        }
        // The event has a command's output alone. Its status is in the transcript.
        Client::Codex => {
            let head = response.as_str().unwrap_or_default().lines().take(4);
            let stated = head
                .into_iter()
                .find_map(|it| it.strip_prefix("Exit code: ").or(it.strip_prefix("Process exited with code ")));
            let recorded = || {
                let call = event["tool_use_id"].as_str()?;
                last_record(transcript?, call, |record| {
                    let item = record["payload"].get("item").unwrap_or(&record["payload"]);
                    item["exit_code"].as_i64().filter(|_| item["id"] == call || item["call_id"] == call)
                })
            };
            stated.and_then(|code| code.trim().parse().ok()).or_else(recorded).map(|code: i64| code == 0)
        }
        Client::ClaudeCode | Client::Cursor => Some(true),
    }
}

/// For versions of Claude Code whose event does not have it.
pub(super) fn last_answer(transcript: &Path) -> Option<String> {
    let record = last_record(transcript, "\"message\"", |it| it["message"]["role"].is_string().then(|| it.clone()))?;
    (record["type"] == "assistant").then(|| content::flatten(&record["message"]["content"]).0)
}

/// What `read` makes of the last record that has this text, and that it can use.
fn last_record<T>(transcript: &Path, text: &str, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let length = transcript.metadata().ok().filter(|about| about.is_file())?.len();
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail).lines().rev().filter(|it| it.contains(text)).find_map(|it| read(&it.parse().ok()?))
}

/// The path from the top of the working tree, which is the same in every clone.
fn within_project(file: &str, folder: &Path) -> String {
    let path = folder.join(file);
    let top = working_tree(folder).unwrap_or(folder);
    let shown = path.strip_prefix(top).unwrap_or(&path).display().to_string();
    shown[shown.ceil_char_boundary(shown.len().saturating_sub(PATH_BYTES))..].to_owned()
}
