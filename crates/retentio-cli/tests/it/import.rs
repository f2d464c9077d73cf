use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::shell::Shell;

#[test]
fn an_import_that_is_killed_is_finished_by_the_next() {
    // Few texts are distinct, so that there is little to embed, and the hash chain must tell the repeats apart.
    const MESSAGES: u64 = 6_000;
    let shell = Shell::new();
    let line = |number: u64| match number {
        0 => json!({"role": "user", "content": "My parrot escaped through the kitchen window."}),
        5_999 => json!({"role": "user", "content": "The violin needs new strings."}),
        _ => json!({"role": "assistant", "content": format!("Step {} is done.", number % 20)}),
    };
    let lines: String = (0..MESSAGES).map(|number| format!("{}\n", line(number))).collect();
    fs::write(shell.path("chat.jsonl"), lines).unwrap();
    let import = ["import", "chat.jsonl", "--entity", "ana"];

    let watcher = retentio::blocking::Memory::with_config({
        let mut config = retentio::Config::default();
        (config.store, config.jobs.background) = (Some(shell.path("memory.db").display().to_string()), false);
        config
    });
    let watcher = watcher.unwrap();
    let stored = || watcher.status(()).unwrap().episodes;
    let mut first = shell.command(&import).stdout(Stdio::null()).spawn().unwrap();
    while stored() == 0 {
        assert!(first.try_wait().unwrap().is_none(), "it ended before it stored anything");
        std::thread::yield_now();
    }
    first.kill().unwrap();
    first.wait().unwrap();
    let before = stored();
    assert!(before < MESSAGES, "it was not killed in the middle");

    let report = shell.json(&import);
    assert_eq!([&report["imported"], &report["duplicates"], &report["skipped"]], [MESSAGES - before, before, 0]);
    let status = watcher.status(()).unwrap();
    assert_eq!((status.episodes, status.jobs.pending, status.jobs.failed), (MESSAGES, 0, 0));
    // Neither query shares a word with its answer.
    for (query, word) in [("pet bird flew away", "parrot"), ("musical instrument repair", "violin")] {
        let found = shell.json(&["recall", "--entity", "ana", "--limit", "1", query]);
        assert!(found["episodes"][0]["content"].as_str().unwrap().contains(word), "{found}");
    }
}

#[test]
fn each_skipped_record_is_named_and_the_status_is_3() {
    let shell = Shell::new();
    let lines = "{\"content\": \"I row on Sundays\"}\n{\"content\": \"cut \u{1b}[2J\n{\"content\": \"Hi\", \"time\": \"soon\"}\n";
    let ran = shell.pipe(&["import", "-", "--entity", "ana", "--json"], lines);
    let report: Value = serde_json::from_str(&ran.output).unwrap();
    assert_eq!((ran.status, &report["imported"], &report["skipped"]), (3, &json!(1), &json!(2)));
    let named = report["skipped_records"].as_array().unwrap().iter().map(|skip| skip["record"].as_str().unwrap());
    assert_eq!(named.collect::<BTreeSet<_>>(), BTreeSet::from(["line 2", "line 3"]));
    assert!(ran.errors.contains("skipped line 3: time") && !ran.errors.contains('\u{1b}'), "{}", ran.errors);
}
