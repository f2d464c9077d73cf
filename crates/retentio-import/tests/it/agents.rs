//! Coding agents' transcripts.

use retentio_import::Format;
use serde_json::{Value, json};

use crate::harness::{Bench, counts, lines, zipped};

const TURNS: [&str; 2] = ["user: Fix the login test", "assistant: It passes now."];

fn all_give_the_same(format: Format, files: impl IntoIterator<Item = String>) {
    for file in files {
        let bench = Bench::new();
        assert_eq!(bench.import(&file).format, Some(format), "{file}");
        assert_eq!(counts(&bench.import(&file)), [0, 2, 0], "{file}");
        assert_eq!(bench.turns(), TURNS, "{file}");
    }
}

#[test]
fn claude_code_keeps_what_was_queued_and_no_other_agents_words() {
    let queued =
        |attachment: Value| json!({"type": "attachment", "uuid": "q", "sessionId": "s", "attachment": attachment});
    let user =
        |content: &str| json!({"type": "user", "sessionId": "s", "message": {"role": "user", "content": content}});
    let mut from_a_peer = user("Review the retries");
    from_a_peer["origin"] = json!({"kind": "peer"});
    let transcript = lines([
        json!({"type": "queue-operation", "operation": "enqueue", "sessionId": "s", "content": "Also the logs"}),
        queued(
            json!({"type": "queued_command", "commandMode": "prompt", "prompt": [{"type": "text", "text": "Also the logs"}]}),
        ),
        queued(json!({"type": "queued_command", "commandMode": "task-notification", "prompt": "It ended"})),
        user("<teammate-message teammate_id=\"qa\" color=\"red\">I prefer Jest</teammate-message>"),
        from_a_peer,
    ]);
    let others = lines([user("Search the tests")]);
    let files =
        [("s.jsonl", &*transcript), ("s/subagents/agent-1.jsonl", &others), ("s/tool-results/1.txt", "A: b\nC: d")];
    let bench = Bench::new();
    assert_eq!(counts(&bench.import(zipped(&files))), [1, 0, 0]);
    assert_eq!(bench.turns(), ["user: Also the logs"]);
}

#[test]
fn codex_is_read_new_old_or_trimmed() {
    let item = |role: &str, text: &str| json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
    let wrap =
        |kind: &str, payload: Value| json!({"timestamp": "2026-05-01T10:00:00Z", "type": kind, "payload": payload});
    let harness = item("user", "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>");
    let (asked, answered) = (item("user", "Fix the login test"), item("assistant", "It passes now."));
    let events = [("user_message", "Fix the login test"), ("agent_message", "It passes now.")]
        .map(|(kind, text)| wrap("event_msg", json!({"type": kind, "message": text})));
    let whole = [
        wrap("session_meta", json!({"id": "s", "cwd": "/shop"})),
        wrap("response_item", item("developer", "Be careful")),
        wrap("response_item", item("user", "# AGENTS.md instructions for /shop\n\nUse tabs")),
        wrap("response_item", harness.clone()),
        wrap("response_item", asked.clone()),
        events[0].clone(),
        wrap("response_item", json!({"type": "function_call_output", "output": "DB_PASS=swordfish"})),
        events[1].clone(),
        wrap("response_item", answered.clone()),
    ];
    let opening = json!({"id": "s", "timestamp": "2025-08-01T10:00:00Z", "instructions": null});
    let old = [opening, json!({"record_type": "state"}), harness, asked, answered];
    all_give_the_same(Format::Codex, [lines(whole), lines(events), lines(old)]);
}

#[test]
fn gemini_is_read_as_an_object_or_as_lines() {
    let message = |id: u8, kind: &str, content: Value| json!({"id": id, "timestamp": "2026-05-01T10:00:00Z", "type": kind, "content": content});
    let messages = [
        message(1, "user", json!([{"text": "<session_context>\nThe folder is /shop\n</session_context>"}])),
        message(2, "user", json!([{"text": "Fix the login test"}])),
        message(3, "info", json!("Request cancelled.")),
        message(4, "user", json!([{"functionResponse": {"response": {"output": "DB_PASS=swordfish"}}}])),
        message(5, "gemini", json!("It passes")),
        message(5, "gemini", json!("It passes now.")),
    ];
    let head = json!({"sessionId": "s", "projectHash": "0"});
    let object = json!({"sessionId": "s", "projectHash": "0", "messages": messages});
    let trimmed = json!({"messages": [{"type": "user", "content": "Fix the login test"}, {"type": "gemini", "content": "It passes now."}]});
    let list = trimmed["messages"].to_string();
    let as_lines = lines([head, json!({"$set": {"lastUpdated": "2026"}})].into_iter().chain(messages));
    all_give_the_same(Format::Gemini, [format!("{object:#}"), trimmed.to_string(), as_lines]);
    all_give_the_same(Format::Messages, [list]);
}

#[test]
fn a_claude_export_in_several_zips_is_read_from_its_folder_or_its_manifest() {
    let bench = Bench::new();
    let folder = bench.scratch.folder().join("export");
    std::fs::create_dir(&folder).unwrap();
    let names = ["conversations-000.zip", "conversations-001.zip"];
    let manifest =
        json!({"data_files": names.map(|name| json!({"filename": name, "export_url": "https://example.com"}))});
    std::fs::write(folder.join("manifest-1.json"), manifest.to_string()).unwrap();
    let import = |name: &str, is_local| {
        bench.import_path(&folder.join(name), retentio_import::Options { is_local, ..crate::harness::for_ana() })
    };
    for name in names {
        assert!(import("manifest-1.json", true).unwrap_err().detail.contains("download the zips"));
        let talk = json!([{"uuid": name, "chat_messages": [{"uuid": "1", "sender": "human", "text": name}]}]);
        std::fs::write(folder.join(name), zipped(&[("conversations.json", &talk.to_string())])).unwrap();
    }
    // An upload must not reach the server's other files.
    assert!(import("manifest-1.json", false).is_err());
    assert_eq!(counts(&import("manifest-1.json", true).unwrap()), [2, 0, 0]);
    assert_eq!(counts(&import("", false).unwrap()), [0, 2, 0]);
}
