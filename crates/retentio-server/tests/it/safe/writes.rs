//! What was said is stored, and the next read has it.

use retentio_store::testing::Backend;

use super::*;

#[test]
fn the_same_words_in_a_later_conversation_are_said_anew() {
    for (route, mut request) in
        [("/v1/entities/ana/turns/begin", json!({})), ("/v3/memories/add/", json!({ "user_id": "ana" }))]
    {
        let service = Service::start();
        let ana = Ana::of_the_application(&service);
        // The last is a retry.
        for town in ["Leeds", "York", "Leeds", "Leeds"] {
            request["messages"] = turns(&[&format!("I live in {town}.")]).into();
            ana.0.post(route, request.clone()).ok();
        }
        assert_eq!((ana.values("lives_in"), ana.contents().len()), (vec!["Leeds".to_owned()], 3), "{route}");
    }
}

#[test]
fn a_read_straight_after_a_write_has_it_or_says_that_it_has_not() {
    for has_workers in [true, false] {
        let service = Service::with(Backend::Sqlite, |config, _| config.jobs.background = has_workers);
        let ana = Ana::of_the_application(&service);
        ana.post("episodes", json!({ "episodes": [{ "content": "I am allergic to peanuts." }] })).ok();
        let query = json!({ "query": "Suggest some dinner" });
        for reply in [ana.post("context", query).ok(), ana.get("profile"), ana.get("facts")] {
            let (has_it, says_so) = (reply.to_string().contains("peanuts"), reply["degraded"] != json!([]));
            assert!(says_so || has_it && has_workers, "{reply}");
        }
    }
}

#[test]
fn a_correction_keeps_the_polarity_and_mends_the_past() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    let facts = json!([{ "predicate": "allergic_to", "object": "nuts", "negated": true }, { "predicate": "lives_in", "object": "Leeds" }, { "predicate": "likes", "object": "jazz" }]);
    ana.post("facts", json!({ "facts": facts, "time": "2026-01-05", "trust": "person" })).ok();
    let act = |predicate, action, body| {
        ana.post(&format!("facts/{}/{action}", ana.fact(predicate)["id"].as_str().unwrap()), body).ok()
    };
    assert_eq!(act("allergic_to", "correct", json!({ "object": "walnuts" }))["negated"], true);
    act("lives_in", "correct", json!({ "object": "York" }));
    act("likes", "invalidate", json!({}));
    let mut then = each(&ana.get("facts?as_of=2026-02-01")["facts"], "object");
    then.sort();
    assert_eq!(then, ["York", "walnuts"]);
}
