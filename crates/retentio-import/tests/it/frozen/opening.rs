//! Every frozen store and export opens whole, and can be written to.

use retentio::blocking::{Entity, Memory};
use retentio::{Forget, ListFacts, Mode, NewEpisode, Recall, Search};
use retentio_import::Options;
use retentio_store::testing::{Backend, Scratch};
use serde_json::{Value, json};

use super::Frozen;

const BACKENDS: [Backend; 2] = [Backend::Sqlite, Backend::Postgres];
/// The operations whose answers an export keeps.
const EXPORTED: [&str; 6] = ["episodes", "episode", "facts", "fact", "conflicts", "worked"];

#[test]
fn every_frozen_store_opens_whole_and_lives_on() {
    for frozen in Frozen::all() {
        for backend in BACKENDS {
            let scratch = frozen.store(backend);
            let memory = frozen.open(&scratch);
            gives_the_recorded_answers(&frozen, &memory, |_| true);
            for secret in frozen.manifest().secrets {
                assert!(memory.find_key(&secret).unwrap().is_some(), "a key no longer opens the store");
            }
            finds_by_meaning(&memory);
            knows_what_it_has_seen(&memory);
            assert_eq!(memory.queue().unwrap().failed, 1);
            lives_on(&memory);
        }
    }
}

#[test]
fn every_frozen_export_is_imported_whole_and_lives_on() {
    for frozen in Frozen::all() {
        for backend in BACKENDS {
            let scratch = Scratch::new(backend);
            let memory = frozen.open(&scratch);
            for tenant in frozen.manifest().tenants {
                let (into, file) = (memory.tenant(&tenant).unwrap(), frozen.0.join(format!("export-{tenant}.jsonl")));
                let report = retentio_import::import(&into, &file, &Options::default(), &|_| ()).unwrap();
                assert_eq!((report.skipped, report.duplicates), (0, 0), "{report:?}");
            }
            gives_the_recorded_answers(&frozen, &memory, |operation| EXPORTED.contains(&operation));
            knows_what_it_has_seen(&memory);
            lives_on(&memory);
        }
    }
}

fn gives_the_recorded_answers(frozen: &Frozen, memory: &Memory, is_wanted: fn(&str) -> bool) {
    let mut answers = frozen.lines("answers.jsonl");
    answers.retain(|answer| is_wanted(answer["operation"].as_str().unwrap()));
    assert!(!answers.is_empty());
    for mut answer in answers {
        // The upgrade step in CHANGELOG.md: a list has private episodes only if it asks.
        if answer["operation"] == "episodes" {
            answer["request"]["include_private"] = true.into();
        }
        let (operation, request) = (answer["operation"].as_str().unwrap(), answer["request"].to_string());
        let tenant = memory.tenant(answer["tenant"].as_str().unwrap()).unwrap();
        let reply = match answer["entity"].as_str() {
            Some(entity) => tenant.entity(entity).unwrap().call(operation, request.as_bytes()),
            None => tenant.call(operation, request.as_bytes()),
        };
        let place = format!("{}: {} {} {operation} {request}", frozen.0.display(), answer["tenant"], answer["entity"]);
        let reply = reply.unwrap_or_else(|error| panic!("{place}: {error}"));
        assert_holds(&serde_json::from_str(&reply).unwrap(), &answer["reply"], &place);
    }
}

/// A reply may have gained fields since it was recorded.
fn assert_holds(reply: &Value, recorded: &Value, place: &str) {
    match (reply, recorded) {
        (Value::Object(fields), Value::Object(recorded)) => {
            for (name, value) in recorded {
                let field = fields.get(name).unwrap_or_else(|| panic!("{place}: {name} is gone"));
                assert_holds(field, value, &format!("{place}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(recorded)) if items.len() == recorded.len() => {
            for (at, (item, value)) in items.iter().zip(recorded).enumerate() {
                assert_holds(item, value, &format!("{place}[{at}]"));
            }
        }
        _ => assert_eq!(reply, recorded, "{place}"),
    }
}

/// No job has run, and the queries share no word with the episodes, so only the stored vectors can find them.
fn finds_by_meaning(memory: &Memory) {
    for (query, wanted) in [("puppy destroys footwear", "dog"), ("duplicate payment", "ticket")] {
        let by_similarity = Recall::new(query).mode(Mode::Classic).recency_weight(0.0).min_relevance(0.0);
        let recalled = memory.entity("ana").unwrap().recall(by_similarity).unwrap();
        assert_eq!((recalled.episodes[0].external_id.as_deref(), recalled.degraded), (Some(wanted), vec![]));
        let searched = memory.search(Search::new(query).min_relevance(0.0)).unwrap();
        assert_eq!(searched.episodes[0].external_id.as_deref(), Some(wanted));
    }
}

fn knows_what_it_has_seen(memory: &Memory) {
    let write = |entity: &Entity, id: &str, content: &str| {
        entity.remember(NewEpisode::new(content).external_id(id)).unwrap().episodes.remove(0)
    };
    let ana = memory.entity("ana").unwrap();
    assert!(write(&ana, "dog", "Our beagle chewed a slipper.").duplicate);
    assert!(write(&ana, "slip", "A slip").erased);
    assert!(write(&memory.tenant("acme").unwrap().entity("ana").unwrap(), "slip", "A slip").erased);
    assert_eq!(ana.begin_turn(retentio::Turn::from("Hello there").context(fast())).unwrap().stored, 0);
}

fn fast() -> retentio::Context {
    retentio::Context::default().mode(Mode::Fast)
}

fn lives_on(memory: &Memory) {
    let (ana, bo) = (memory.entity("ana").unwrap(), memory.entity("bo/ü").unwrap());
    ana.remember("I live in Tallinn.").unwrap();
    memory.retry_jobs(()).unwrap();
    memory.run_jobs().unwrap();
    let queue = memory.queue().unwrap();
    assert_eq!((queue.pending, queue.failed), (0, 0));

    let history = |entity: &Entity, predicate: &str| {
        let facts = entity.facts(ListFacts::default().predicate(predicate).history(true)).unwrap().facts;
        json!(facts.iter().map(|fact| json!([fact.object, fact.status])).collect::<Vec<_>>())
    };
    let homes = json!([["Porto", "superseded"], ["Lyon", "superseded"], ["Tallinn", "current"]]);
    assert_eq!(history(&ana, "lives_in"), homes);
    assert_eq!(history(&bo, "lives_in"), json!([["Ghent", "current"]]));
    assert_eq!(history(&bo, "works_at"), json!([["Norvik", "current"]]));

    ana.forget(Forget::everything()).unwrap();
    let namesake = memory.tenant("acme").unwrap().entity("ana").unwrap();
    assert_eq!((history(&ana, "lives_in"), history(&namesake, "lives_in")), (json!([]), json!([["Oslo", "current"]])));
}
