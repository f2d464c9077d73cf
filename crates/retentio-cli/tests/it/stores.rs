//! The commands that work on a whole store.

use retentio_store::testing::{Backend, Scratch};

use crate::shell::Shell;

#[test]
fn memories_and_keys_move_to_postgres_and_back() {
    let (shell, postgres) = (Shell::new(), Scratch::new(Backend::Postgres));
    assert!(shell.run(&["migrate", "--to", postgres.address()]).errors.contains("there is no store"));
    shell.output(&["remember", "--entity", "ana", "I live in Porto, and my export keeps failing."]);
    shell.output(&["keys", "create"]);

    let moved = shell.json(&["migrate", "--to", postgres.address()]);
    assert!(moved["rows"]["episodes"] == 1 && moved["rows"]["api_keys"] == 1, "{moved}");
    shell.output(&["--store", postgres.address(), "migrate", "--to", "back.db"]);
    shell.output(&["backup", "copy.db"]);
    for question in [&["facts", "--entity", "ana"][..], &["keys", "list"], &["episodes", "--entity", "ana"]] {
        for store in [postgres.address(), "back.db", "copy.db"] {
            assert_eq!(shell.json(&[question, &["--store", store]].concat()), shell.json(question), "{store}");
        }
    }
    assert_eq!(
        shell.json(&["--store", postgres.address(), "search", "export failures"])["episodes"][0]["entity"],
        "ana"
    );
}

#[test]
fn a_command_for_the_other_kind_of_store_says_what_to_use() {
    let (shell, postgres) = (Shell::new(), Scratch::new(Backend::Postgres));
    for (arguments, remedy) in
        [(&["--store", postgres.address(), "backup", "copy.db"][..], "pg_dump"), (&["distribute"], "retentio migrate")]
    {
        let ran = shell.run(arguments);
        assert!(ran.status == 1 && ran.errors.contains(remedy), "{}", ran.errors);
    }
}

#[test]
fn libpqs_keywords_do_not_become_a_files_name() {
    for address in ["host=db dbname=app", " dbname = app"] {
        let ran = Shell::new().run(&["--store", address, "remember", "--entity", "ana", "Hello"]);
        assert!(ran.status != 0 && ran.errors.contains("postgres://"), "{}", ran.errors);
    }
}
