//! Markdown notes, and files of rules.

use retentio_import::{Format, Options};

use crate::harness::{Bench, counts, for_ana};

#[test]
fn labels_are_notes_and_turns_are_a_dialogue() {
    let bench = Bench::new();
    let notes = "---\ntags: work\n---\n# Acme\n## 2026-03-14 Call\n**Owner:** Bo\n**Status:** open\n\n```sh\n# no heading\n```\n\
        ## Plan\n**Owner:** Cy <private>\n## Pay\n90,000</private>\n";
    assert_eq!(bench.import(notes).format, Some(Format::Markdown));
    let call = "note: Acme / 2026-03-14 Call\n**Owner:** Bo\n**Status:** open\n\n```sh\n# no heading\n```";
    assert_eq!(bench.turns(), [call, "note: Acme / Plan\n**Owner:** Cy [private]"]);
    assert_eq!(bench.episodes("ana")[0].time, "2026-03-14".parse().unwrap());
    assert_eq!(counts(&bench.import(notes.replace('\n', "\r\n"))), [0, 2, 0]);
    for dialogue in
        ["# Chat\n**User:** Hi\n\n**Assistant:** Hello", "# Call\n**Ana:** Hi\n**Bo:** Hello\n**Ana:** Well?"]
    {
        assert_eq!(Bench::new().import(dialogue).format, Some(Format::Transcript), "{dialogue}");
    }
}

#[test]
fn a_file_of_rules_gives_rules_and_one_that_is_taken_out_ends() {
    let bench = Bench::new();
    let file = "# Shop\nThe API lives in `src/api`.\n\n## Commands\n- Run `make lint --fix` before\n  committing\n\n```sh\nnever run this\n```\n\
        ## Code style\n- **Tabs**, not spaces\n\n## Git\nNever:\n- push to main\n";
    let rules = |text: &str| {
        bench.import_with(text, Options { filename: Some("AGENTS.md".to_owned()), ..for_ana() }).unwrap();
        let mut rules = bench.facts("ana");
        rules.sort();
        rules
    };
    let wanted = ["rule=Never: push to main", "rule=Run `make lint --fix` before committing", "rule=Tabs, not spaces"];
    assert_eq!(rules(file), wanted);
    assert!(bench.turns()[0].contains("The API lives in"));
    assert_eq!(rules(&file.replace("- **Tabs**, not spaces", "")), wanted[..2]);
}
