use retentio::{Forget, ListFacts, Role};
use retentio_import::{Format, Options};
use serde_json::json;

use crate::harness::{Bench, counts, lines};

#[test]
fn mem0_keeps_users_apart_and_an_edited_memory_is_a_revision() {
    let dump = |drink: &str| {
        let memories = json!([
            {"id": "1", "memory": format!("Drinks {drink}"), "userId": "bo", "createdAt": "2025-01-05T08:00:00-08:00"},
            {"id": "2", "payload": {"data": "I sail", "user_id": "cy", "role": "user", "actor_id": "Cyril", "run_id": "r"}},
            {"id": "3", "memory": "Has a voucher", "user_id": "cy", "expiration_date": "2020-01-01"},
        ]);
        json!({"count": 3, "results": memories}).to_string()
    };
    let bench = Bench::new();
    let import = |drink| bench.import_with(dump(drink), Options::default()).unwrap();
    let report = import("tea");
    assert_eq!((report.format, counts(&report)), (Some(Format::Mem0), [3, 0, 0]));
    bench.memory.sweep(()).unwrap();
    assert_eq!([import("coffee"), import("tea")].each_ref().map(counts), [[1, 2, 0], [0, 3, 0]]);

    let (bo, cy) = (bench.episodes("bo"), bench.episodes("cy"));
    assert_eq!((bo[0].role, bo[0].time.to_string().as_str()), (Role::Note, "2025-01-05T08:00:00-08:00"));
    assert_eq!((bo[1].content.as_str(), bo[1].revises.as_ref()), ("Drinks coffee", Some(&bo[0].id)));
    assert_eq!((cy[0].speaker(), cy[0].session.as_deref(), cy[1].expired), ("Cyril", Some("r"), true));
}

#[test]
fn relations_are_stored_in_batches_and_a_bad_one_costs_only_itself() {
    let relation = |to: String| json!({"from": "Mira", "to": to, "relationType": "knows"});
    let names = (0..1_200).map(|number| format!("Friend {number}")).chain(["x".repeat(20_000), "FRIEND 7".to_owned()]);
    let (bench, file) = (Bench::new(), lines(names.map(relation)));
    let report = bench.import(&file);
    assert_eq!((counts(&report), report.skipped_records[0].record.as_str()), ([1_200, 1, 1], "line 1201"));

    let ana = bench.entity("ana");
    ana.forget(Forget::fact(&ana.facts(()).unwrap().facts[0].id)).unwrap();
    let again = bench.import(&file);
    assert_eq!((counts(&again), again.erased), ([0, 1_201, 1], 1));
}

#[test]
fn the_mcp_memory_file_becomes_notes_and_a_graph() {
    let thing = json!({"type": "entity", "name": "Mira", "entityType": "person", "observations": ["Lives in Tartu"]});
    let relation = |to| json!({"type": "relation", "from": "Mira", "to": to, "relationType": "worksOn"});
    let file = format!("{thing}{}\n{}", relation("Heron"), relation("Otter"));
    let bench = Bench::new();
    let report = bench.import(&file);
    assert_eq!((report.format, counts(&report)), (Some(Format::McpMemory), [4, 0, 0]));
    assert_eq!(counts(&bench.import(&file)), [0, 4, 0]);
    assert_eq!(bench.turns(), ["Mira: Lives in Tartu"]);
    let facts = bench.entity("ana").facts(ListFacts::default()).unwrap().facts;
    assert!(facts.iter().all(|fact| fact.subject == "Mira"), "{facts:?}");
    assert!(
        ["is=person", "works_on=Heron", "works_on=Otter"]
            .iter()
            .all(|fact| bench.facts("ana").contains(&fact.to_string()))
    );
}
