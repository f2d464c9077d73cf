//! What only a file can get wrong.

use std::fs;

use retentio_core::Code;
use retentio_store::testing::{Backend, Scratch};
use retentio_store::{FORMAT_VERSION, Store};
use rusqlite::Connection;

use crate::{refusal, say, scope, texts};

fn refused_untouched(scratch: &Scratch) -> String {
    let before = fs::read(scratch.address()).unwrap();
    let detail = refusal(scratch.address(), Code::StoreIncompatible);
    assert!(fs::read(scratch.address()).unwrap() == before, "the file was changed");
    detail
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let scratch = Scratch::new(Backend::Sqlite);
    say(&scratch.open(), &scope("ada"), "Hello.").unwrap();
    Connection::open(scratch.address()).unwrap().pragma_update(None, "user_version", FORMAT_VERSION + 1).unwrap();
    assert!(refused_untouched(&scratch).contains("upgrade Retentio"));
}

#[test]
fn a_file_that_is_not_a_store_is_refused_untouched() {
    let scratch = Scratch::new(Backend::Sqlite);
    Connection::open(scratch.address()).unwrap().execute_batch("CREATE TABLE recipes (name TEXT)").unwrap();
    assert!(refused_untouched(&scratch).contains("not a Retentio store"));
    for content in ["x", "Dear diary,\n", &"A long letter. ".repeat(500)] {
        fs::write(scratch.address(), content).unwrap();
        assert!(refused_untouched(&scratch).contains("not a Retentio store"));
    }
}

#[test]
fn a_backup_taken_during_a_write_holds_what_was_committed() {
    let (scratch, ada) = (Scratch::new(Backend::Sqlite), scope("ada"));
    let (store, copy) = (scratch.open(), scratch.folder().join("it's a copy.db"));
    say(&store, &ada, "committed").unwrap();
    let size = store.commit(&ada, |commit| commit.erase_entity().and_then(|()| store.back_up(&copy))).unwrap();
    assert_eq!(size, fs::metadata(&copy).unwrap().len());

    assert_eq!(store.back_up(&copy).unwrap_err().code, Code::Conflict);
    assert_eq!(store.back_up(&scratch.folder().join("absent/copy.db")).unwrap_err().code, Code::InvalidInput);
    assert_eq!(texts(&Store::open(copy.to_str().unwrap()).unwrap(), &ada), ["committed"]);
}

#[test]
fn another_kind_of_address_does_not_become_a_file() {
    for address in ["mysql://ada:hunter2@localhost/memory", "host=localhost password='hunter2"] {
        assert!(!refusal(address, Code::InvalidConfig).contains("hunter2"));
    }
}
