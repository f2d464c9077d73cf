use retentio::Code;
use retentio_import::Options;
use serde_json::json;

use crate::harness::{Bench, chatgpt, counts, for_ana, zipped};

#[test]
fn one_broken_conversation_in_25_megabytes_costs_only_itself() {
    let conversation = |number: usize| {
        let mut chat = chatgpt(&format!("c{number}"), &["A question", "An answer"]);
        chat["safe_urls"] = json!([{"title": "x".repeat(250_000)}]);
        chat.to_string()
    };
    let mut conversations: Vec<String> = (0..100).map(conversation).collect();
    conversations[40] = conversations[40].replacen("A question\"", "A question", 1);
    let report = Bench::new().import(format!("[{}]", conversations.join(",")));
    assert_eq!(counts(&report), [198, 0, 1]);
    let skipped = &report.skipped_records[0];
    assert!(skipped.record.starts_with("item 41") && skipped.reason.contains("About c40"), "{skipped:?}");
}

#[test]
fn wherever_a_conversation_is_cut_its_neighbours_are_stored() {
    let bench = Bench::new();
    let [before, broken, after] = ["a", "b", "c"].map(|id| chatgpt(id, &["Hi {there}", "Yes"]).to_string());
    let dry = || Options { dry_run: true, ..for_ana() };
    for cut in 1..broken.len() {
        let start = &broken[..cut];
        for file in [
            format!("[{before},{start},{after}]"),
            format!("[{start},{before},{after}]"),
            format!("{before}\n{start}\n{after}"),
        ] {
            let report = bench.import_with(&file, dry()).unwrap();
            assert!(report.imported == 4 && report.skipped >= 1, "{file}: {report:?}");
        }
    }
    let loops = json!({"mapping": {"x": {"parent": "y"}, "y": {"parent": "x"}}, "current_node": "x"});
    assert_eq!(counts(&bench.import(format!("[{before},{loops},{{\"mapping\": 3}},7,{after}"))), [4, 0, 4]);
}

#[test]
fn what_is_not_understood_is_refused_and_never_stored_as_text() {
    let bench = Bench::new();
    let prose = "It was late, and the shop had shut.\nNobody came by that evening.\nWe went home.\n";
    for file in ["", "{\"colour\": \"red\"}", "{\"title\": \"Ana: hi", prose, "\u{89}PNG\0\0\0", &"[".repeat(100_000)] {
        assert_eq!(bench.import_with(file, for_ana()).unwrap_err().code, Code::Unsupported, "{:?}", file.get(..30));
    }
    let nobodys = bench.import_with("Ana: hello\n", Options::default()).unwrap_err();
    assert!(nobodys.detail.contains("--entity"));
    assert_eq!(bench.memory.status(()).unwrap().entities, 0);
}

#[test]
fn a_zip_is_held_to_the_limit_and_to_the_size_that_it_declares() {
    let text = format!("[{}{}]", " ".repeat(100_000), chatgpt("a", &["Hi"]));
    let declaring = |size: u32| {
        let mut zip = zipped(&[("conversations.json", &text)]);
        let directory = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
        for at in [22, directory + 24] {
            zip[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        zip
    };
    let bench = Bench::new();
    let refused = bench.import_with(declaring(3 << 30), for_ana()).unwrap_err();
    assert!(refused.code == Code::TooLarge && refused.detail.contains("2048 MiB"), "{refused}");
    assert!(bench.import_with(declaring(1_000), for_ana()).unwrap_err().detail.contains("cannot be read"));
    assert_eq!(counts(&bench.import(declaring(text.len() as u32))), [1, 0, 0]);
}
