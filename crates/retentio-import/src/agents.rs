//! What the readers of coding agents' transcripts share with the hooks that capture the same turns as they happen.

use retentio::Role;
use retentio_core::id;

/// How the names of the tags begin in which a harness wraps its own text, or another agent's.
const MARKUP: [&str; 27] = [
    "command-",
    "local-command-",
    "system-reminder",
    "system_reminder",
    "bash-",
    "ide_",
    "task-notification",
    "user-prompt-submit-hook",
    "teammate-message",
    "cross-session-message",
    "agent-message",
    "scheduled-task",
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "user_action",
    "turn_aborted",
    "subagent_notification",
    "skill",
    "recommended_plugins",
    "codex_internal_context",
    "hook_prompt",
    "hook_context",
    "session_context",
    "state_snapshot",
    "loaded_context",
    "attached_files",
];
/// How a whole message of a harness's begins.
const NOTICES: [&str; 9] = [
    "[Request interrupted by user",
    "Caveat: The messages below",
    "This session is being continued from a previous",
    "Another Claude session sent a message",
    "Stop hook feedback:",
    "# AGENTS.md instructions",
    "This is the Gemini CLI. We are setting up",
    "System: Please continue.",
    "<<autonomous-loop",
];
/// Codex's editor extension puts the open files above the request, and Gemini CLI puts named files below it.
const REQUEST: &str = "## My request for Codex:";
const FILES: &str = "--- Content from referenced files ---";

/// What is left of a user's turn without the harness's text.
pub fn typed(text: &str) -> String {
    let text = text.rsplit(REQUEST).next().and_then(|rest| rest.split(FILES).next()).unwrap_or_default();
    let (mut kept, mut rest, mut unclosed) = (String::new(), text, Vec::new());
    while let Some((before, tag)) = rest.split_once('<') {
        kept.push_str(before);
        let name = tag.split(|c: char| !c.is_ascii_lowercase() && c != '-' && c != '_').next().unwrap_or_default();
        let start = MARKUP.iter().find(|start| name.starts_with(**start) && tag[name.len()..].starts_with(['>', ' ']));
        // Looking again for an end that is not there would take quadratic time.
        let start = start.filter(|start| !unclosed.contains(start));
        match start.and_then(|_| tag.split_once(&format!("</{name}>"))) {
            Some((_, after)) => rest = after,
            None => {
                unclosed.extend(start);
                kept.push('<');
                rest = tag;
            }
        }
    }
    let kept = format!("{kept}{rest}").trim().to_owned();
    let is_slash_command =
        kept.strip_prefix('/').is_some_and(|it| it.chars().all(|c| c.is_alphabetic() || "-:".contains(c)));
    if is_slash_command || NOTICES.iter().any(|notice| kept.starts_with(notice)) { String::new() } else { kept }
}

/// The external id under which a hook stores these words, the `time`th time that they come in a session.
///
/// A hook does not know a transcript's ids, so an import looks for this one too. Clients differ in white space.
pub fn captured_id(session: &str, role: Role, text: &str, time: usize) -> String {
    let mut text = text.to_owned();
    retentio_core::private::strip(&mut text);
    let words: String = text.split_whitespace().collect();
    id::derived("captured", &[session, role.as_str(), &words, &time.to_string()])
}
