//! What a store or an export of format 1 needs besides its rows.

use retentio::blocking::Memory;
use retentio::{InvalidateFact, ListFacts};
use retentio_import::Options;
use retentio_store::testing::{Backend, Scratch};

use super::Frozen;

fn advises_reading_again(memory: &Memory) -> bool {
    memory.status(()).unwrap().warnings.iter().any(|warning| warning.contains("an earlier release read"))
}

#[test]
fn status_advises_reading_old_episodes_again_until_that_is_done() {
    let frozen = Frozen::of(1);
    for backend in [Backend::Sqlite, Backend::Postgres] {
        let (stored, imported) = (frozen.store(backend), Scratch::new(backend));
        let (opened, restored) = (frozen.open(&stored), frozen.open(&imported));
        restored.entity("new").unwrap().remember("I live in Tallinn.").unwrap();
        assert!(!advises_reading_again(&restored));
        retentio_import::import(&restored, &frozen.0.join("export-default.jsonl"), &Options::default(), &|_| ())
            .unwrap();
        for memory in [opened, restored] {
            for entity in ["ana", "bo/ü"] {
                assert!(advises_reading_again(&memory));
                memory.entity(entity).unwrap().consolidate(()).unwrap();
            }
            assert!(!advises_reading_again(&memory));
        }
    }
}

/// A program could write any predicate, and format 1 filed all of one subject's notes in one group.
#[test]
fn the_notes_of_format_1_are_filed_again() {
    let frozen = Frozen::of(1);
    let scratch = frozen.store(Backend::Sqlite);
    let rename = |table: &str| {
        let body = r#"replace(body, '"predicate":"works_at"', '"predicate":"note"')"#;
        format!("UPDATE {table} SET predicate = 'note', body = {body} WHERE predicate = 'works_at';")
    };
    let old = rusqlite::Connection::open(scratch.address()).unwrap();
    old.execute_batch(&["assertions", "facts"].map(rename).concat()).unwrap();
    drop(old);

    let ana = frozen.open(&scratch).entity("ana").unwrap();
    let notes = |request: ListFacts| ana.facts(request.predicate("note")).unwrap().facts;
    assert_eq!(notes(ListFacts::default().history(true)).len(), 2);
    let current = notes(ListFacts::default()).remove(0);
    assert_eq!((current.object.as_str(), ana.fact(current.id.as_str()).unwrap().sources.len()), ("Halden Labs", 1));
    ana.invalidate(InvalidateFact::new(&current.id)).unwrap();
    assert!(notes(ListFacts::default()).is_empty());
}
