use retentio::{Forget, Role};
use retentio_import::{DateOrder, Format, Options};
use serde_json::json;

use crate::harness::{Bench, chatgpt, counts, for_ana, lines, utf16, zipped};

#[test]
fn chatgpt_gives_only_what_the_person_saw_on_the_last_branch() {
    let cited = "Go in May\u{e200}cite\u{e202}turn0\u{e201} 【4†source】. 【注意】";
    let mut chat = chatgpt("trip", &["When should I see Kyoto?", "search(\"kyoto\")", "My instructions", cited]);
    let nodes = &mut chat["mapping"];
    nodes["n1"]["message"]["content"]["parts"].as_array_mut().unwrap().push(json!({"asset_pointer": "file-1"}));
    nodes["n2"]["message"]["recipient"] = "browser".into();
    nodes["n3"]["message"]["metadata"] = json!({"is_visually_hidden_from_conversation": true});
    nodes["other"] = json!({"parent": "n1", "message": nodes["n4"]["message"]});
    nodes["n4"]["message"]["create_time"] = json!(null);
    let mut private = chatgpt("secret", &["Do not keep this"]);
    private["is_do_not_remember"] = true.into();

    let bench = Bench::new();
    let report = bench.import(json!([chat, private]).to_string());
    assert_eq!((report.format, counts(&report)), (Some(Format::Chatgpt), [2, 0, 0]));
    assert_eq!(bench.turns(), ["user: When should I see Kyoto?", "assistant: Go in May. 【注意】"]);
    assert_eq!(report.left_out.values().sum::<u64>(), 5, "{:?}", report.left_out);
    let episodes = bench.episodes("ana");
    assert_eq!(
        episodes.iter().map(|it| it.time.to_string()).collect::<Vec<_>>(),
        ["2023-11-14T22:13:20Z", "2023-11-14T22:15:20Z"]
    );
    assert_eq!(episodes[0].session.as_deref(), Some("trip"));
}

#[test]
fn a_newer_export_in_another_wrapping_stores_only_what_is_new() {
    let bench = Bench::new();
    assert_eq!(counts(&bench.import(json!([chatgpt("a", &["Hi", "Hello"])]).to_string())), [2, 0, 0]);
    let [first, second] =
        [chatgpt("a", &["Hi", "Hello", "I keep bees"]), chatgpt("b", &["Hi"])].map(|it| json!([it]).to_string());
    let files = [
        ("export/conversations-000.json", first.as_str()),
        ("export/conversations-001.json", &second),
        ("export/user.json", "{\"email\": \"ana@example.com\"}"),
        ("__MACOSX/export/._conversations-000.json", "junk"),
    ];
    let dry = bench.import_with(zipped(&files), Options { dry_run: true, ..for_ana() }).unwrap();
    assert_eq!((counts(&dry), bench.turns().len()), ([2, 2, 0], 2));
    assert_eq!(counts(&bench.import(zipped(&files))), [2, 2, 0]);

    let folder = bench.scratch.folder().join("export");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("conversations.json"), utf16(&first)).unwrap();
    assert_eq!(counts(&bench.import_path(&folder, for_ana()).unwrap()), [0, 3, 0]);
}

#[test]
fn what_was_erased_stays_so_unless_asked_for() {
    let (bench, file) = (Bench::new(), json!([chatgpt("a", &["Dr Imai is my dentist", "Noted"])]).to_string());
    bench.import(&file);
    bench.entity("ana").forget(Forget::episode(&bench.episodes("ana")[0].id)).unwrap();
    let again = bench.import(&file);
    assert_eq!((counts(&again), again.erased), ([0, 2, 0], 1));
    assert_eq!(counts(&bench.import_with(&file, Options { restore_erased: true, ..for_ana() }).unwrap()), [1, 1, 0]);
}

#[test]
fn claude_prefers_blocks_to_text_and_follows_an_edit() {
    let message = |uuid, parent, sender, text| json!({"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text, "created_at": "2025-02-01T09:00:00Z"});
    let mut answer = message("3", "2", "assistant", "Let me think. Porto.");
    answer["content"] = json!([{"type": "thinking", "thinking": "Let me think."}, {"type": "text", "text": "Porto."}]);
    let messages = [message("1", "0", "human", "Were?"), message("2", "0", "human", "Where?"), answer];
    let bench = Bench::new();
    let report = bench.import(
        json!({"conversations": [{"uuid": "c", "name": "Trip", "chat_messages": messages}], "total": 1}).to_string(),
    );
    assert_eq!((report.format, counts(&report)), (Some(Format::Claude), [2, 0, 0]));
    assert_eq!(bench.turns(), ["user: Where?", "assistant: Porto."]);
}

#[test]
fn claude_code_keeps_the_person_and_the_assistant_alone() {
    let record = |uuid: u8, kind, content| json!({"type": kind, "uuid": uuid, "sessionId": "s", "timestamp": "2025-06-01T10:00:00Z", "message": {"role": kind, "content": content}});
    let mut sidechain = record(5, "user", json!("Search the tests"));
    sidechain["isSidechain"] = true.into();
    let file = lines([
        json!({"type": "summary", "summary": "Earlier", "leafUuid": "0"}),
        record(1, "user", json!("<command-name>/clear</command-name>\n<command-args></command-args>")),
        record(2, "user", json!("Use Vec<u8> here<system-reminder>Be brief</system-reminder>")),
        record(
            3,
            "assistant",
            json!([{"type": "text", "text": "Reading it."}, {"type": "tool_use", "name": "Read", "input": {}}]),
        ),
        record(4, "user", json!([{"type": "tool_result", "content": "DB_PASS=swordfish"}])),
        sidechain,
    ]);
    let bench = Bench::new();
    let report = bench.import(file + "{\"type\": \"user\", \"mess");
    assert_eq!((report.format, counts(&report)), (Some(Format::ClaudeCode), [2, 0, 1]));
    assert_eq!(bench.turns(), ["user: Use Vec<u8> here", "assistant: Reading it."]);
}

#[test]
fn messages_without_ids_are_told_apart_by_what_came_before() {
    let mut messages = vec![
        json!({"role": "user", "content": "ok"}),
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "c", "function": {"name": "look", "arguments": "{}"}}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "content": "a heron"}, {"type": "image"}]}),
        json!({"role": "user", "content": "ok"}),
    ];
    let bench = Bench::new();
    assert_eq!(counts(&bench.import(json!(messages).to_string())), [4, 0, 0]);
    messages.push(json!({"role": "user", "content": "ok"}));
    assert_eq!(counts(&bench.import(lines(messages))), [1, 4, 0]);
    assert_eq!(bench.turns()[1..3], ["assistant: look({})", "tool: a heron"]);
}

#[test]
fn an_episode_keeps_every_field_and_a_conflict_is_named() {
    let ticket = |content| json!({"content": content, "external_id": "T-1", "role": "note", "time": "2026-03-10T00:30+09:00", "outcome": "escalated", "metadata": {"area": "billing"}});
    let bench = Bench::new();
    let report = bench
        .import(lines([ticket("Charged twice"), ticket("Charged three times")]) + r#"{"content": "a\u0000 \ud83d"}"#);
    assert_eq!((counts(&report), report.skipped_records[0].record.as_str()), ([2, 0, 1], "line 2"));
    let [stored, mended] = &bench.episodes("ana")[..] else { panic!() };
    assert_eq!((stored.role, stored.time.to_string().as_str()), (Role::Note, "2026-03-10T00:30:00+09:00"));
    assert_eq!((stored.outcome.as_deref(), &stored.metadata["area"]), (Some("escalated"), &json!("billing")));
    assert_eq!(mended.content, "a\u{fffd} \u{fffd}");
}

#[test]
fn a_transcript_is_the_same_however_it_was_saved() {
    let text = "Weekly call\nDate: 3 May 2026\n\nZoë Marsh: Hi, all\nNote: bring plans\n**Raúl:** Yes, see http://example.com\n";
    let bench = Bench::new();
    let report = bench.import(text);
    assert_eq!((report.format, counts(&report)), (Some(Format::Transcript), [2, 0, 0]));
    assert_eq!(bench.turns(), ["Zoë Marsh: Hi, all\nNote: bring plans", "Raúl: Yes, see http://example.com"]);
    assert_eq!(bench.episodes("ana")[1].time.to_string(), "2026-05-03T00:00:00Z");
    let windows = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for saved in [utf16(text), windows, text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into()] {
        assert_eq!(counts(&bench.import(saved)), [0, 2, 0]);
    }
}

#[test]
fn an_assistants_list_starts_no_turns_and_an_ambiguous_date_is_not_guessed() {
    let bench = Bench::new();
    bench.import("USER: Two teas?\nAssistant: Try these.\nSencha: grassy\nAssam: malty\n");
    assert_eq!(bench.turns(), ["user: Two teas?", "assistant: Try these.\nSencha: grassy\nAssam: malty"]);

    let text = "[01/02/2026, 9:05 PM] Bo: Late, again\n[01/02/2026, 9:06 PM] Cy: Fine, fine\n";
    assert!(bench.import_with(text, for_ana()).unwrap_err().detail.contains("--date-order"));
    bench.import_with(text, Options { date_order: Some(DateOrder::Dmy), ..for_ana() }).unwrap();
    assert_eq!(bench.episodes("ana")[3].time.to_string(), "2026-02-01T21:06:00Z");
}

#[test]
fn what_was_copied_from_a_page_or_a_terminal_is_read() {
    let bench = Bench::new();
    bench.import("\u{1b}[32mAda\u{a0}Roe:\u{1b}[0m\u{a0}Cafe\u{301}?\nBo: Yes\n");
    bench.import("```json\n[\n  // Monday\n  {\"content\": \"Tea\"}\n]\n```\n");
    assert_eq!(bench.turns(), ["Ada Roe: Café?", "Bo: Yes", "user: Tea"]);
}
