//! An erasure removes the information, and only that, for good.

use super::*;

const HISTORY: [&str; 7] = [
    "Hello there.",
    "Hello! How can I help?",
    "My locker is Zugdidi.",
    "Noted.",
    "What is a kite?",
    "A toy that flies.",
    "Thanks.",
];

#[test]
fn an_erased_turn_stays_erased_when_a_window_of_its_history_is_sent_again() {
    for (route, fields) in [
        ("/v1/entities/ana/turns/begin", json!({})),
        ("/v1/entities/ana/turns/begin", json!({ "session": "s" })),
        ("/v3/memories/add/", json!({ "user_id": "ana" })),
    ] {
        let service = Service::start();
        let ana = Ana::of_the_application(&service);
        let send = |texts: &[&str]| {
            let mut request = fields.clone();
            request["messages"] = turns(texts).into();
            ana.0.post(route, request).ok();
        };
        send(&HISTORY[..5]);
        ana.post("forget", json!({ "episode": ana.get("episodes")["episodes"][2]["id"] })).ok();
        for window in [&HISTORY[2..], &HISTORY[..], &HISTORY[4..]] {
            send(window);
        }
        assert_eq!(ana.contents(), [&HISTORY[..2], &HISTORY[3..]].concat(), "{route} {fields}");

        // Said again on purpose, it is new.
        send(&[&HISTORY[4..], &["You are welcome.", HISTORY[2]]].concat());
        assert_eq!(ana.contents().last().unwrap(), HISTORY[2], "{route} {fields}");
    }
}

#[test]
fn an_erased_entity_does_not_return_with_last_nights_file() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    let import = |query: &str, file: &str| ana.0.send("POST", &format!("/v1/import?{query}"), Some(file)).ok();
    let file = r#"{"entity": "ana", "content": "I live in Leeds.", "time": "2026-01-05"}"#;
    import("", file);
    ana.tell(json!([{ "content": "I play the oboe." }]));
    let export = ana.export();
    ana.0.delete("/v1/entities/ana").ok();
    for (file, count) in [(file, 1), (&*export, 2)] {
        let report = import("", file);
        assert!(ana.contents().is_empty() && report["erased"] == count, "{report}");
    }
    ana.tell(json!([{ "content": "I am back." }]));
    import("restore_erased=true", file);
    assert_eq!(ana.contents(), ["I am back.", "I live in Leeds."]);
}

#[test]
fn an_erased_turn_does_not_return_in_a_file_that_has_lost_its_start() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    let import = |texts| ana.post("import", json!({ "messages": turns(texts) })).ok();
    import(&HISTORY);
    ana.post("forget", json!({ "episode": ana.get("episodes")["episodes"][2]["id"] })).ok();
    assert_eq!(import(&HISTORY[2..])["erased"], 1);
    assert!(!ana.export().contains("Zugdidi"));
}

#[test]
fn erasing_a_fact_takes_its_words_from_sources_replies_and_blocks_and_leaves_the_rest() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    ana.tell(json!([
        { "content": "I live in Leeds and have a cat.", "session": "s" },
        { "content": "Leeds is lovely. What is the cat called?", "role": "assistant", "session": "s" },
    ]));
    ana.tell(json!([{ "content": format!("{}\nPlan my week.", ana.context("Where do I live?")), "session": "later" }]));
    let (before, id) = (ana.get("facts")["facts"].take(), ana.fact("lives_in")["id"].take());
    let mut planned = ana.post("forget", json!({ "fact": id, "dry_run": true })).ok();
    assert_eq!(each(&planned["preview"]["facts"], "id"), [id.as_str().unwrap()]);
    assert_eq!(planned["preview"]["episodes"].as_array().unwrap().len(), 3, "{planned}");

    let done = ana.post("forget", json!({ "fact": id })).ok();
    assert!(["episodes", "edited", "facts"].iter().all(|count| done[count] == planned[count].take()), "{done}");
    let contents = ana.contents();
    assert!(!ana.export().contains("Leeds"), "{}", ana.export());
    assert!(
        contents[0].contains("have a cat")
            && contents[1].contains("cat called")
            && contents[2].contains("Plan my week"),
        "{contents:?}"
    );
    let others: Vec<String> = each(&before, "text").into_iter().filter(|text| !text.contains("Leeds")).collect();
    assert!(others.iter().any(|text| text.contains("cat")) && each(&ana.get("facts")["facts"], "text") == others);
}

#[test]
fn two_speakers_with_one_name_are_two_people() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    ana.tell(json!([
        { "content": "I live in Leeds.", "name": "Anna", "speaker_id": "u1" },
        { "content": "I live in York.", "name": "Anna", "speaker_id": "u2" },
    ]));
    let graph = ana.get("graph");
    assert_eq!(each(&graph["edges"], "from"), ["u1", "u2"]);
    let export = ana.0.get("/v1/entities/ana/export?person=u1").text;
    assert!(export.contains("Leeds") && !export.contains("York"));
    assert!(ana.post("forget", json!({ "person": "Anna" })).problem(400, "invalid_input").contains("u2"));
    ana.post("forget", json!({ "person": "u1" })).ok();
    assert_eq!((ana.values("lives_in"), ana.contents()), (vec!["York".to_owned()], vec!["I live in York.".to_owned()]));
}

#[test]
fn erasing_the_person_may_leaves_the_month() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    ana.tell(json!([
        { "content": "My birthday is May 3." },
        { "content": "My friend May has cancer. I play the oboe." },
        { "content": "The flowers were sent.", "actions": ["call May"], "metadata": { "for": "May", "shop": "Petal" } },
    ]));
    ana.post("forget", json!({ "person": "May" })).ok();
    let (export, contents, flowers) = (ana.export(), ana.contents(), ana.get("episodes")["episodes"][2].take());
    assert!(
        contents[0] == "My birthday is May 3." && contents[1].contains("oboe") && !export.contains("cancer"),
        "{export}"
    );
    assert!(!flowers.to_string().contains("May") && flowers["metadata"]["shop"] == "Petal", "{flowers}");
    assert!(ana.get("facts").to_string().contains("May"));
}

#[test]
fn what_was_an_erased_persons_does_not_become_the_speakers() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    ana.tell(json!([{ "content": "Lunch with April's husband Tom went well. I like sushi." }]));
    ana.post("forget", json!({ "person": "April" })).ok();
    assert_eq!((ana.values("has_partner"), ana.values("likes")), (vec![], vec!["sushi".to_owned()]));
}

#[test]
fn an_episodes_own_expiry_takes_its_facts_and_a_retention_policy_does_not() {
    let service =
        Service::with(retentio_store::testing::Backend::Sqlite, |config, _| config.forgetting.keep_days = Some(1.0));
    let ana = Ana::of_the_application(&service);
    let soon = retentio::Time::now().plus_seconds(3_600);
    ana.tell(json!([{ "content": "I live in Leeds.", "expires_at": soon }, { "content": "I work at Tilden." }]));
    assert_eq!(ana.values("lives_in"), ["Leeds"]);
    service.memory.advance_clock(3 * 86_400);
    for _ in ["before a sweep", "and after"] {
        assert!(!ana.export().contains("Leeds") && !ana.context("Where do I live?").contains("Leeds"));
        assert_eq!(
            (ana.values("lives_in").len(), ana.values("works_at"), ana.contents().concat()),
            (0, vec!["Tilden".to_owned()], String::new())
        );
        service.memory.tenant("acme").unwrap().sweep(()).unwrap();
    }
}
