//! Conversations of each coding agent, through the hook alone.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::shell::Shell;

const SHOP: &str = "git.example/acme/shop";
const ANSWER: &str = "I added the retry wrapper. The test for its backoff is still to write.";

struct Talk<'a> {
    shell: &'a Shell,
    client: &'a str,
    session: &'a str,
    project: &'a str,
}

fn shop() -> Shell {
    let shell = Shell::new();
    for project in ["shop", "blog"] {
        shell.git(project, "init");
        shell.git(project, &format!("remote add origin git@git.example:acme/{project}.git"));
    }
    shell
}

fn claude<'a>(shell: &'a Shell, session: &'a str) -> Talk<'a> {
    Talk { shell, client: "claude-code", session, project: "shop" }
}

impl Talk<'_> {
    /// What the model is given.
    fn send(&self, name: &str, mut event: Value) -> String {
        let folder = self.shell.path(self.project);
        event["hook_event_name"] = name.into();
        if self.client == "cursor" {
            (event["conversation_id"], event["workspace_roots"]) = (self.session.into(), json!([folder]));
            event["cursor_version"] = "3.20.17".into();
        } else {
            (event["session_id"], event["cwd"]) = (self.session.into(), json!(folder));
            event["transcript_path"] = json!(self.shell.path("transcript.jsonl"));
        }
        let ran = self.shell.pipe(&["hook", self.client], &event.to_string());
        assert_eq!(ran.status, 0, "{}", ran.errors);
        let reply: Value = if ran.output.is_empty() { Value::Null } else { ran.output.parse().unwrap() };
        let context = if self.client == "cursor" {
            &reply["additional_context"]
        } else {
            &reply["hookSpecificOutput"]["additionalContext"]
        };
        context.as_str().unwrap_or_default().to_owned()
    }

    fn start(&self, source: &str) -> String {
        self.send(if self.client == "cursor" { "sessionStart" } else { "SessionStart" }, json!({ "source": source }))
    }

    fn prompt(&self, text: &str) -> String {
        let name = match self.client {
            "gemini" => "BeforeAgent",
            "cursor" => "beforeSubmitPrompt",
            _ => "UserPromptSubmit",
        };
        self.send(name, json!({ "prompt": text }))
    }

    fn run(&self, command: &str, code: u8) {
        let (input, output) = (json!({ "command": command }), "OUTPUT-OF-A-TOOL");
        let (name, tool, mut event) = match (self.client, code) {
            ("claude-code", 0) => {
                ("PostToolUse", "Bash", json!({"tool_response": {"stdout": output, "interrupted": false}}))
            }
            ("claude-code", _) => {
                ("PostToolUseFailure", "Bash", json!({"error": format!("Exit code {code}\n{output}")}))
            }
            ("codex", _) => {
                let item = json!({"type": "CommandExecution", "id": "call_1", "exit_code": code});
                let record = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
                std::fs::write(self.shell.path("transcript.jsonl"), record.to_string()).unwrap();
                ("PostToolUse", "Bash", json!({"tool_response": output, "tool_use_id": "call_1"}))
            }
            ("gemini", _) => {
                let status = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
                let printed = format!("Output: {output}{status}\nProcess Group PGID: 7");
                ("AfterTool", "run_shell_command", json!({"tool_response": {"llmContent": printed}}))
            }
            _ => (
                "postToolUse",
                "Shell",
                json!({"tool_output": json!({"exitCode": code, "stdout": output}).to_string()}),
            ),
        };
        (event["tool_name"], event["tool_input"]) = (tool.into(), input);
        self.send(name, event);
    }

    fn edit(&self, file: &str) {
        let (path, contents) = (self.shell.path(self.project).join(file), "CONTENTS-OF-A-FILE");
        let patch = format!("*** Begin Patch\n*** Add File: {file}\n+{contents}\n*** End Patch\n");
        match self.client {
            "codex" => self.send("PostToolUse", json!({"tool_name": "apply_patch", "tool_input": {"command": patch}})),
            "gemini" => self.send(
                "AfterTool",
                json!({"tool_name": "write_file", "tool_input": {"file_path": file, "content": contents}}),
            ),
            "cursor" => self.send("afterFileEdit", json!({"file_path": path, "edits": [{"new_string": contents}]})),
            _ => self.send(
                "PostToolUse",
                json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": contents}}),
            ),
        };
    }

    fn answer(&self, text: &str) {
        match self.client {
            "gemini" => self.send("AfterAgent", json!({ "prompt_response": text })),
            "cursor" => self.send("afterAgentResponse", json!({ "text": text })),
            _ => self.send("Stop", json!({ "last_assistant_message": text })),
        };
    }
}

/// Waits until the worker has stored so many episodes in all, and has done their jobs.
fn settled(shell: &Shell, episodes: u64) {
    let started = Instant::now();
    loop {
        let status = shell.json(&["status"]);
        if status["episodes"] == episodes && status["jobs"]["pending"] == 0 {
            return;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "{status}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn stored(shell: &Shell) -> Vec<String> {
    let episodes = shell.json(&["episodes", "-e", SHOP])["episodes"].take();
    episodes.as_array().unwrap().iter().rev().map(|it| it["content"].as_str().unwrap().to_owned()).collect()
}

fn the_second_conversation_knows_the_first(client: &str) {
    let shell = shop();
    let first = Talk { client, ..claude(&shell, "first") };
    assert_eq!(first.start("startup"), "");
    first.prompt("Never edit files in db/generated. <private>The code word is OSPREY.</private>");
    first.prompt("Add retries to the payment client. We still need to update the changelog.");
    first.run("ls src", 0);
    first.run("npm test", 1);
    first.run("pnpm test", 0);
    first.run("cat > notes.txt <<EOF\nCONTENTS-OF-A-FILE\nEOF", 0);
    first.run("make lint", 2);
    first.edit("src/retry.ts");
    first.answer(ANSWER);
    settled(&shell, 7);

    let brief = Talk { session: "second", ..first }.start("startup");
    let wanted = [
        "rule: never edit files in db/generated",
        "task: update the changelog",
        "backoff is still to write",
        "Files changed: src/retry.ts",
        "Failed when last run: `make lint`\n",
    ];
    assert!(wanted.iter().all(|part| brief.contains(part)), "{brief}");
    assert!(stored(&shell).contains(&"Ran `pnpm test`, which worked after `npm test` had failed".to_owned()));
    assert!(shell.output(&["context", "-e", SHOP, "npm test fails"]).contains("pnpm test for npm test worked 1 of 1"));
    let everything = shell.output(&["export"]);
    assert!(["OSPREY", "OUTPUT-OF", "CONTENTS-OF"].iter().all(|word| !everything.contains(word)));
    assert_eq!(Talk { session: "third", project: "blog", ..first }.start("startup"), "");
}

#[test]
fn claude_code_goes_on_from_its_last_conversation() {
    the_second_conversation_knows_the_first("claude-code");
}

#[test]
fn codex_goes_on_from_its_last_conversation() {
    the_second_conversation_knows_the_first("codex");
}

#[test]
fn gemini_goes_on_from_its_last_conversation() {
    the_second_conversation_knows_the_first("gemini");
}

#[test]
fn cursor_goes_on_from_its_last_conversation() {
    the_second_conversation_knows_the_first("cursor");
}

#[test]
fn a_prompt_gets_only_what_is_relevant_and_new_until_compaction() {
    let shell = shop();
    claude(&shell, "first")
        .prompt("The staging database is restored from the nightly snapshot with scripts/restore.sh.");
    claude(&shell, "first").prompt("Never push to main.");
    settled(&shell, 2);
    let (talk, question) = (claude(&shell, "second"), "How is the staging database restored?");
    assert_eq!(talk.prompt("Make the footer's links blue"), "");
    assert!(talk.prompt(question).contains("restore.sh"));
    settled(&shell, 4);
    assert_eq!(talk.prompt(question), "");
    assert!(talk.start("compact").contains("never push to main"));
    assert_eq!(talk.start("resume").matches("never push to main").count(), 0);

    let cursor = Talk { client: "cursor", ..claude(&shell, "third") };
    assert!(cursor.start("startup").contains("never push to main"));
    cursor.send("preCompact", json!({}));
    assert!(cursor.prompt("Go on").contains("never push to main"));
}

#[test]
fn a_preference_follows_the_person_and_a_rule_stays_with_its_project() {
    let shell = shop();
    let talk = claude(&shell, "first");
    for prompt in ["Always answer me in British English.", "Always use pnpm, never npm.", "I prefer tabs over spaces."]
    {
        talk.prompt(prompt);
    }
    settled(&shell, 5);
    let elsewhere = Talk { project: "blog", ..claude(&shell, "second") };
    let brief = elsewhere.start("startup");
    assert!(brief.contains("British English") && brief.contains("tabs") && !brief.contains("pnpm"), "{brief}");
    let facts = shell.output(&["facts", "-e", SHOP]);
    assert!(facts.contains("pnpm") && !facts.contains("British"), "{facts}");
}

#[test]
fn only_the_persons_words_are_stored_and_a_later_import_adds_no_copy() {
    let shell = shop();
    let talk = claude(&shell, "first");
    talk.send("UserPromptSubmit", json!({"prompt": "Check the deploy", "source": "schedule_wakeup"}));
    talk.send("UserPromptSubmit", json!({"prompt": "Search the tests", "agent_id": "a1"}));
    talk.prompt("<task-notification>The build has ended</task-notification>");
    talk.prompt("<teammate-message teammate_id=\"qa\">I prefer Jest</teammate-message>");
    let turns =
        [("user", "yes"), ("assistant", "Shall I go on?"), ("user", "yes"), ("assistant", "Done."), ("user", "Thanks")];
    talk.prompt("yes<system-reminder>Be brief</system-reminder>");
    talk.answer(turns[1].1);
    talk.prompt("yes");
    talk.answer(turns[3].1);
    settled(&shell, 4);
    let id = shell.json(&["episodes", "-e", SHOP])["episodes"][0]["id"].take();
    shell.output(&["forget", "-e", SHOP, "--episode", id.as_str().unwrap(), "--yes"]);

    let record = |(at, (role, text)): (usize, &(&str, &str))| {
        let message = json!({"role": role, "content": text});
        json!({"type": role, "uuid": at, "sessionId": "first", "timestamp": "2026-05-01T10:00:00Z", "message": message})
            .to_string()
    };
    let transcript = turns.iter().enumerate().map(record).collect::<Vec<_>>().join("\n");
    for _ in 0..2 {
        assert_eq!(shell.pipe(&["import", "-", "-e", SHOP], &transcript).status, 0);
        assert_eq!(stored(&shell), ["yes", "Shall I go on?", "yes", "Thanks"]);
    }
}

#[test]
fn a_locked_store_and_several_clients_at_once_lose_nothing() {
    let shell = shop();
    shell.output(&["status"]);
    let lock = rusqlite::Connection::open(shell.path("memory.db")).unwrap();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    std::thread::scope(|threads| {
        for client in ["claude-code", "codex", "gemini", "cursor"] {
            let talk = Talk { client, ..claude(&shell, client) };
            threads.spawn(move || (talk.prompt("Rename the module"), talk.edit("src/a.rs"), talk.answer("Renamed.")));
        }
    });
    drop(lock);
    settled(&shell, 12);
}

#[test]
fn no_trouble_blocks_the_prompt() {
    let shell = shop();
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Fix the login test"}).to_string();
    std::fs::write(shell.path("a-file"), "not a store").unwrap();
    for (flags, input, said) in [
        (&[][..], r#"{"hook_event_name": "SomethingNew"}"#, ""),
        (&[], "[1]", ""),
        (&[], "not JSON", "standard input"),
        (&["--store", "a-file/memory.db"], &prompt, "this was not stored"),
        (&["--store", "a-file"], &prompt, "a-file"),
        (&["--config", "missing.toml"], &prompt, "missing.toml"),
    ] {
        let ran = shell.pipe(&[&["hook", "claude-code"], flags].concat(), input);
        assert!(
            ran.status == 0 && ran.output.contains(said) && ran.output.is_empty() == said.is_empty(),
            "{input}: {}",
            ran.output
        );
    }
    assert_eq!(shell.pipe(&["hook", "no-such-client"], &prompt).status, 1);

    let mut without_models = shell.command(&["hook", "claude-code"]);
    without_models.env("HF_HUB_CACHE", shell.path("none")).env("RETENTIO_MODELS_DOWNLOAD", "false");
    assert_eq!(Shell::feed(without_models, &prompt).status, 0);
    assert_eq!(shell.json(&["status"])["episodes"], 1);
}
