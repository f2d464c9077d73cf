//! Moving a store from one database to another.

use retentio_core::{Code, Error, Tenant, TextHash, Vector};
use retentio_store::testing::{Backend, Scratch};
use retentio_store::{Embedded, JobKind, Priority, Progress, Store};

use crate::{on_every_backend, refusal, say, scope, texts};

on_every_backend!(
    a_store_goes_there_and_back,
    an_interrupted_copy_carries_on_and_cannot_be_used_before,
    a_write_during_the_copy_fails_its_verification,
    a_target_with_other_memories_is_left_alone,
);

const NAMES: [&str; 4] = ["ada", "bo", "cy", "di"];

fn filled() -> (Scratch, Store) {
    let scratch = Scratch::new(Backend::Sqlite);
    let store = scratch.open();
    for name in NAMES {
        let (scope, vector) = (scope(name), Vector::new(&[1.0, 2.0]));
        let seq = say(&store, &scope, name).unwrap().seq;
        let embedded = [Embedded { seq, hash: TextHash::of(name), vector }];
        store.commit(&scope, |commit| commit.put_vectors("model", &embedded)).unwrap();
        store.commit(&scope, |commit| commit.enqueue(JobKind::Consolidate, &[seq], Priority::Live)).unwrap();
        store.pause(&scope, "draft", None, "{}", 900).unwrap();
    }
    store.write(|db| db.set_meta("embedder", "model")).unwrap();
    (scratch, store)
}

fn a_store_goes_there_and_back(target: &Scratch) {
    let ((_file, source), home) = (filled(), Scratch::new(Backend::Sqlite));
    let there = source.migrate_to(target.address(), &mut |_| Ok(())).unwrap();
    assert!(there.entities_copied == 4 && there.rows.contains(&("vectors", 4)), "{there:?}");
    let back = target.open().migrate_to(home.address(), &mut |_| Ok(())).unwrap();
    assert_eq!(back.rows, there.rows);
    assert_eq!(source.migrate_to(home.address(), &mut |_| Ok(())).unwrap().entities_copied, 0, "it is the same again");

    for store in [target.open(), home.open()] {
        assert_eq!(say(&store, &scope("ada"), "more").unwrap().seq, 2);
        assert_eq!(texts(&store, &scope("ada")), ["ada", "more"]);
        assert_eq!(store.read().unwrap().meta("embedder").unwrap().as_deref(), Some("model"));
        assert_eq!(store.nearest(&Tenant::default(), "model", &Vector::new(&[1.0, 0.0]), 9).unwrap().len(), 4);
        assert!(store.claim(JobKind::Consolidate, 10).unwrap().is_some());
    }
}

fn an_interrupted_copy_carries_on_and_cannot_be_used_before(target: &Scratch) {
    let (_file, source) = filled();
    let mut stop = |at: Progress| if at.done == 3 { Err(Error::new(Code::Internal, "power cut")) } else { Ok(()) };
    source.migrate_to(target.address(), &mut stop).unwrap_err();
    assert!(refusal(target.address(), Code::StoreIncompatible).contains("unfinished copy"));
    let (_other_file, other) = filled();
    assert_eq!(other.migrate_to(target.address(), &mut |_| Ok(())).unwrap_err().code, Code::StoreIncompatible);

    let copied_first = source.read().unwrap().all_entities(None, 1).unwrap().remove(0).scope;
    source.commit(&copied_first, |commit| commit.erase_entity()).unwrap();
    let migrated = source.migrate_to(target.address(), &mut |_| Ok(())).unwrap();
    assert!(migrated.entities_copied == 1 && migrated.rows.contains(&("episodes", 3)), "{migrated:?}");
    assert!(texts(&target.open(), &copied_first).is_empty());
}

fn a_write_during_the_copy_fails_its_verification(target: &Scratch) {
    let (_file, source) = filled();
    // It changes a row, and no table's count.
    let mut meddle =
        |at: Progress| if at.done == 4 { source.pause(&scope("bo"), "draft", None, "[]", 900) } else { Ok(()) };
    let error = source.migrate_to(target.address(), &mut meddle).unwrap_err();
    assert!(error.detail.contains("changed while it was copied"), "{error}");
    assert_eq!(source.migrate_to(target.address(), &mut |_| Ok(())).unwrap().entities_copied, 1);
}

fn a_target_with_other_memories_is_left_alone(target: &Scratch) {
    say(&target.open(), &scope("ada"), "Mine.").unwrap();
    let (file, source) = filled();
    assert_eq!(source.migrate_to(target.address(), &mut |_| Ok(())).unwrap_err().code, Code::Conflict);
    assert_eq!(texts(&target.open(), &scope("ada")), ["Mine."]);
    assert_eq!(source.migrate_to(file.address(), &mut |_| Ok(())).unwrap_err().code, Code::InvalidInput);
}
