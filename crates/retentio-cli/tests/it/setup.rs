//! Connecting a coding agent, in a scratch home folder.

use std::fs;

use serde_json::{Value, json};

use crate::shell::{Ran, Shell};

fn setup(shell: &Shell, arguments: &[&str]) -> Ran {
    let mut command = shell.command(&[&["setup"], arguments].concat());
    // Scratch folders for the clients alone, so that the models are still found.
    command.env("CLAUDE_CONFIG_DIR", shell.path(".claude")).env("CODEX_HOME", shell.path(".codex"));
    command.env("GEMINI_CLI_HOME", shell.path("")).env("RETENTIO_EMBEDDER_PROVIDER", "none");
    command.env("HOME", shell.path("")).env("USERPROFILE", shell.path(""));
    Shell::feed(command, "")
}

fn write(shell: &Shell, name: &str, text: &str) {
    fs::create_dir_all(shell.path(name).parent().unwrap()).unwrap();
    fs::write(shell.path(name), text).unwrap();
}

#[test]
fn all_else_stays_as_it_is_written_and_a_repeat_changes_nothing() {
    let hooks = "{\n\t// mine\n\t\"version\": 1,\n\t\"hooks\": {\n\t\t\"SessionStart\": [\n\t\t\t{\"hooks\": [{\"command\": \"date\"}]}\n\t\t]\n\t}\n}\n";
    let servers = "{\n    \"big\": 12345678901234567890123,\n    \"mcpServers\": {\n        \"other\": {\"command\": \"x\"}\n    }\n}\n";
    let toml = "# mine\nmodel = 'm'\n\n[mcp_servers.other]\ncommand = \"x\" # too\n";
    for (client, files) in [
        ("claude-code", &[(".claude/settings.json", hooks), (".claude/.claude.json", servers)][..]),
        ("codex", &[(".codex/hooks.json", hooks), (".codex/config.toml", toml)]),
        ("gemini", &[(".gemini/settings.json", hooks)]),
        ("cursor", &[(".cursor/hooks.json", hooks), (".cursor/mcp.json", servers)]),
    ] {
        let shell = Shell::new();
        files.iter().for_each(|(name, text)| write(&shell, name, text));
        let read = || files.iter().map(|(name, _)| fs::read_to_string(shell.path(name)).unwrap()).collect::<String>();
        let before = read();
        assert!(setup(&shell, &[client, "--dry-run"]).output.contains("add the MCP server"));
        assert_eq!(read(), before);
        assert!(setup(&shell, &[client]).output.contains(files[0].0));
        let after = read();
        assert!(
            [&format!("memory.db hook {client}"), "\"--also\"", "mine", "date"].iter().all(|it| after.contains(it)),
            "{after}"
        );
        assert!(setup(&shell, &[client]).output.contains("connected already"));
        assert_eq!(read(), after);
        assert!(setup(&shell, &[client, "--store", "other.db"]).output.contains("update the"));
        assert!(!read().contains("memory.db"));
        setup(&shell, &[client, "--remove"]);
        assert_eq!(read(), before);
    }
}

#[test]
fn a_broken_file_or_an_address_is_refused_and_nothing_is_written() {
    let shell = Shell::new();
    write(&shell, ".codex/config.toml", "model = ");
    for (flags, cause) in
        [(&["codex"][..], "config.toml"), (&["codex", "--store", "postgres://a:b@db.example/m"], "settings file")]
    {
        let ran = setup(&shell, flags);
        assert!(ran.status == 1 && ran.errors.contains(cause), "{}", ran.errors);
    }
    assert!(!shell.path(".codex/hooks.json").exists());
}

#[test]
fn it_offers_this_projects_transcripts_alone() {
    let shell = Shell::new();
    for (name, folder) in [("here", shell.path("").canonicalize().unwrap()), ("elsewhere", shell.path("other"))] {
        let message = json!({"role": "user", "content": format!("Said {name}")});
        let record = json!({"type": "user", "sessionId": name, "cwd": folder, "message": message});
        write(&shell, &format!(".claude/projects/{name}/talk.jsonl"), &record.to_string());
    }
    assert!(setup(&shell, &["claude-code"]).output.contains("1 earlier transcript"));
    assert!(setup(&shell, &["claude-code", "--import"]).output.contains("Imported 1 turn"));
    assert!(shell.output(&["episodes", "-e", "auto"]).contains("Said here"));
}

#[test]
fn the_plugin_has_the_same_hooks() {
    let shell = Shell::new();
    setup(&shell, &["claude-code"]);
    let written = fs::read_to_string(shell.path(".claude/settings.json")).unwrap();
    let command = written.parse::<Value>().unwrap()["hooks"]["Stop"][0]["hooks"][0]["command"].to_string();
    let plugin: Value = include_str!("../../../../deploy/claude-code/hooks/hooks.json").parse().unwrap();
    assert_eq!(written.replace(&command, "\"retentio hook claude-code\"").parse::<Value>().unwrap(), plugin);
}
