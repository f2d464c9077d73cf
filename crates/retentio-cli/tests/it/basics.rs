use std::process::Stdio;

use crate::shell::Shell;

#[test]
fn what_one_command_remembers_the_next_recalls() {
    let shell = Shell::new();
    let ran = shell.pipe(
        &["--json", "remember", "--entity", "ana", "--time", "2026-05-01", "-"],
        "The spare key is under the fern.\n",
    );
    assert!(ran.output.contains("\"state\":\"consolidated\""), "{}{}", ran.output, ran.errors);

    let recalled = shell.json(&["recall", "--entity", "ana", "Where is the key?"]);
    assert_eq!(recalled["episodes"][0]["content"], "The spare key is under the fern.");
    let context =
        shell.output(&["context", "--entity", "ana", "--now", "2026-05-04", "--budget", "200", "Where is the key?"]);
    assert!(context.contains("3 days ago") && context.contains("under the fern"), "{context}");
    assert!(shell.output(&["status"]).contains("1 episode in 1 entity"));
}

#[test]
fn wrong_usage_and_failure_have_their_own_statuses() {
    let shell = Shell::new();
    for (arguments, status, named) in [
        (&["remember", "-e", "a", "--time", "soon", "hi"][..], 2, "RFC 3339"),
        (&["remember", "-e", "a", " "], 1, "content"),
        (&["remember", "-e", "a", "--importance", "7", "hi"], 1, "importance"),
        (&["context", "-e", "a", "--budget", "3", "--constraint", "Never quote a price."], 1, "budget"),
        (&["recall", "-e", "a", "--mode", "slow", "hi"], 2, "classic"),
        (&["facts", "add", "plan", "Pro"], 2, "--entity"),
        (&["status", "--config", "absent.toml"], 1, "absent.toml"),
    ] {
        let ran = shell.run(arguments);
        assert_eq!((ran.status, ran.errors.contains(named)), (status, true), "{arguments:?}: {}", ran.errors);
    }
    assert_eq!(shell.json(&["status"])["episodes"], 0);
}

#[test]
fn a_mistyped_entity_is_told_from_an_empty_answer() {
    let shell = Shell::new();
    shell.output(&["facts", "add", "-e", "ana", "plan", "Pro"]);
    for command in [&["recall", "tents"][..], &["context"], &["episodes"], &["facts"], &["forget", "--dry-run"]] {
        for (entity, is_unknown) in [("ana", false), ("anna", true)] {
            let ran = shell.run(&[command, &["-e", entity]].concat());
            let outcome = (ran.status, ran.errors.contains("nothing is stored"));
            assert_eq!(outcome, (0, is_unknown), "{command:?} of {entity}: {}", ran.errors);
        }
    }
}

#[test]
fn a_conflict_names_the_flag_that_resolves_it() {
    let shell = Shell::new();
    let ticket = ["remember", "-e", "a", "--external-id", "T-1"];
    shell.output(&[&ticket[..], &["Open."]].concat());
    assert!(shell.run(&[&ticket[..], &["Closed."]].concat()).errors.contains("--revise"));
    shell.output(&[&ticket[..], &["--revise", "Closed."]].concat());
}

#[test]
fn feedback_moves_an_episode_by_the_id_that_recall_shows() {
    let shell = Shell::new();
    for locker in ["12", "14"] {
        shell.output(&["remember", "-e", "a", "--time", "2026-05-01", &format!("The parcel is in locker {locker}.")]);
    }
    let first = || {
        let shown = shell.output(&["recall", "-e", "a", "--limit", "1", "Where is the parcel?"]);
        shown.split_whitespace().find(|word| word.starts_with("ep_")).unwrap().to_owned()
    };
    let before = first();
    for _ in 0..3 {
        shell.output(&["feedback", "-e", "a", &before, "--not-useful"]);
    }
    assert_ne!(first(), before);
}

#[test]
fn settings_come_from_the_configuration_folder() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("retentio")).unwrap();
    std::fs::write(shell.path("retentio/config.toml"), "[context]\nbudget = 321").unwrap();
    assert_eq!(shell.json(&["context", "-e", "a"])["budget"], 321);
}

#[test]
fn stored_escape_codes_stay_text() {
    let shell = Shell::new();
    let content = "alarm \u{1b}[2J\u{1b}]0;title\u{7} \u{9b}31m";
    shell.output(&["remember", "-e", "a\u{1b}[1m", content]);
    for arguments in [&["recall", "alarm"][..], &["context", "alarm"], &["episodes"], &["recall", "alarm", "--json"]] {
        let output = shell.output(&[arguments, &["-e", "a\u{1b}[1m"]].concat());
        assert!(output.contains("\\u001b[2J") && !output.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{output}");
    }
}

#[test]
fn processes_that_start_together_share_one_new_file() {
    let shell = Shell::new();
    let start = |n: i32| {
        let mut command = shell.command(&["remember", "-e", "a", &format!("parcel {n}")]);
        command.env("RETENTIO_EMBEDDER_PROVIDER", "none").stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in (0..12).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(shell.json(&["status"])["episodes"], 12);
}

#[test]
fn completions_know_the_commands() {
    assert!(Shell::new().output(&["completions", "bash"]).contains("remember"));
}
