//! Nothing that an agent does changes what the application has pinned.

use std::cell::Cell;

use super::*;
use crate::facts::plain_story;

#[test]
fn no_sequence_of_an_agents_operations_changes_a_pinned_fact() {
    let (story, cases, refusals) = (plain_story(), Cell::new(0), Cell::new(0));
    let agent = as_agent(&story.memory, "agent");
    check(24, prop::collection::vec(step(), 4..14), |steps| {
        let id = format!("e{}", cases.replace(cases.get() + 1));
        let [application, agent] = [&story.memory, &agent].map(|memory| memory.entity(&id).unwrap());
        let source = json!({ "content": "I live in Riga. My sister Vera works at Tilden.", "session": "s0", "external_id": "id1", "time": "2025-06-01" });
        for request in [
            json!({ "facts": [{ "predicate": "plan", "object": "silver" }, { "predicate": "likes", "object": "radishes" }], "external_id": "id0", "time": "2025-06-01" }),
            json!({ "facts": [{ "predicate": "lives_in", "object": "Riga" }, { "subject": "Vera", "predicate": "works_at", "object": "Tilden" }], "episode": source }),
        ] {
            assert!(call(&application, "write_facts", request)["facts"].is_array());
        }
        let before = pinned(&application);
        assert_eq!(before.len(), 4);
        for (day, step) in steps.iter().enumerate() {
            let reply = step.run(&agent, day, "id", (step.1 % 5 == 0).then_some("private"));
            refusals.set(refusals.get() + usize::from(reply["refused"] == "forbidden"));
            story.memory.run_jobs().unwrap();
            assert_eq!(
                (pinned(&application), pinned(&agent)),
                (before.clone(), before.clone()),
                "after {step:?}: {reply}"
            );
        }
    });
    assert!(refusals.get() > 20);
}

/// What the profile says of each.
fn pinned(entity: &Entity) -> Vec<String> {
    let facts = entity
        .profile(())
        .unwrap()
        .facts
        .into_iter()
        .chain(entity.facts(()).unwrap().facts)
        .filter(|fact| fact.is_pinned());
    let told = facts.map(|it| {
        format!("{} {} {} {} {:?} {:?}", it.subject, it.predicate, it.object, it.negated, it.status, it.valid_until)
    });
    told.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
