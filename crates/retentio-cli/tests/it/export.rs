use std::fs;

use crate::shell::Shell;

fn with_two_entities() -> Shell {
    let shell = Shell::new();
    let turns = "{\"entity\": \"ana\", \"content\": \"I live in Porto.\"}\n{\"entity\": \"bo\", \"content\": \"I live in Umeå.\"}";
    assert_eq!(shell.pipe(&["import", "-"], turns).status, 0);
    shell
}

#[test]
fn an_export_piped_into_a_new_store_gives_the_same_memory() {
    let (old, new) = (with_two_entities(), Shell::new());
    assert_eq!(new.pipe(&["import", "-"], &old.output(&["export"])).status, 0);
    for (entity, home) in [("ana", "Porto"), ("bo", "Umeå")] {
        let [before, after] = [&old, &new].map(|shell| shell.json(&["facts", "--entity", entity]));
        assert_eq!((&after["facts"][0]["object"], &after), (&home.into(), &before));
    }
    for format in ["jsonl", "markdown", "csv", "graphml", "neo4j-nodes"] {
        let one = old.output(&["export", "--entity", "ana", "--format", format]);
        assert!(one.contains("Porto") && !one.contains("Umeå"), "{one}");
    }
}

#[test]
fn a_file_is_private_and_is_replaced_only_by_a_whole_export() {
    let shell = with_two_entities();
    assert_eq!(shell.json(&["export", "--output", "all.jsonl"])["entities"], 2);
    let whole = fs::read_to_string(shell.path("all.jsonl")).unwrap();
    assert!(whole.contains("Porto") && whole.contains("Umeå"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&shell.path("all.jsonl").metadata().unwrap()) & 0o777, 0o600);

    assert_eq!(shell.run(&["export", "--entity", "", "--output", "all.jsonl"]).status, 1);
    assert_eq!(fs::read_to_string(shell.path("all.jsonl")).unwrap(), whole);
    let nowhere = shell.run(&["export", "--output", "no/such/folder"]);
    assert!(nowhere.status == 1 && nowhere.errors.contains("cannot write no/such/folder"), "{}", nowhere.errors);
    assert_eq!(shell.run(&["export", "--format", "pdf"]).status, 2);
}
