//! An agent cannot tell whether another has private episodes.

use std::cell::Cell;
use std::collections::HashMap;

use super::*;
use crate::facts::plain_story;
use crate::harness::Story;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Who {
    Watcher,
    Other,
    OtherInPrivate,
    Application,
}

/// All that the watcher was told, with and without the other's private writes.
#[test]
fn every_reply_to_an_agent_is_the_same_whether_or_not_another_has_private_episodes() {
    let who = prop::sample::select(
        &[Who::Watcher, Who::Watcher, Who::Other, Who::OtherInPrivate, Who::OtherInPrivate, Who::Application][..],
    );
    let (worlds, cases, kept_private) = ([plain_story(), plain_story()], Cell::new(0), Cell::new(0));
    check(12, prop::collection::vec((who, step()), 6..16), |steps| {
        let tenant = format!("t{}", cases.replace(cases.get() + 1));
        let [with, without] = [0, 1].map(|world| replies(&worlds[world], &tenant, &steps, world == 0));
        for (with, without) in with.iter().zip(&without) {
            assert_eq!(with.to_string(), without.to_string());
        }
        let ana = worlds[0].memory.tenant(&tenant).unwrap().entity("ana").unwrap();
        let private =
            call(&ana, "episodes", json!({ "include_private": true })).to_string().matches("\"private\"").count();
        kept_private.set(kept_private.get() + private);
    });
    assert!(kept_private.get() > 10);
}

fn replies(story: &Story, tenant: &str, steps: &[(Who, Step)], with_private: bool) -> Vec<Value> {
    let memory = story.memory.tenant(tenant).unwrap();
    let (watching, other) = (as_agent(&memory, "watcher"), as_agent(&memory, "other"));
    let [watcher, other, application] = [&watching, &other, &memory].map(|memory| memory.entity("ana").unwrap());
    let (mut replies, mut names) = (Vec::new(), HashMap::new());
    for (day, &(who, step)) in steps.iter().enumerate() {
        match who {
            // It guesses the ids of the private episodes.
            Who::Watcher => replies.push(step.run(&watcher, day, "private", None)),
            // What it does in the open, knowing what it does in private, would be its own leak.
            Who::Other if step.only_adds() => drop(step.run(&other, day, "shared", None)),
            Who::OtherInPrivate if with_private => {
                let step = if step.only_adds() { step } else { Step(KINDS_OF_STEP, step.1, step.2) };
                // Nor does it revise what the watcher has shared.
                step.run(&other, day, if step.1 % 3 == 2 { "revised" } else { "private" }, Some("private"));
            }
            Who::Application => drop(step.run(&application, day, "own", None)),
            _ => {}
        }
        replies.push(call(&watcher, "describe", json!({})));
        memory.run_jobs().unwrap();
        replies.extend(reads(&watching, &watcher));
    }
    replies.iter_mut().for_each(|reply| make_comparable(reply, &mut names));
    replies
}

fn reads(memory: &Memory, entity: &Entity) -> Vec<Value> {
    let query =
        json!({ "query": "Where do Vera and I live, in Porto? Radishes?", "min_relevance": 0, "now": "2026-03-01" });
    let of_the_entity = [
        ("episodes", json!({ "include_private": true })),
        ("episodes", json!({ "external_id": "private0" })),
        ("episodes", json!({ "limit": 1 })),
        ("buffer", json!({ "session": "s0" })),
        ("facts", json!({ "history": true })),
        ("profile", json!({})),
        ("conflicts", json!({})),
        ("open", json!({})),
        ("brief", json!({ "now": "2026-03-01" })),
        ("context", json!({ "query": "What has changed since January?", "now": "2026-03-01" })),
        ("graph", json!({})),
        ("settle", json!({})),
        ("recall", query.clone()),
        ("context", query.clone()),
        ("forget", json!({ "everything": true, "dry_run": true })),
        ("forget", json!({ "person": "Vera", "dry_run": true })),
    ];
    let of_the_tenant = [
        ("entities", json!({})),
        ("search", json!({ "query": "Porto" })),
        ("all_open", json!({})),
        ("find_facts", json!({ "predicate": "lives_in" })),
        ("jobs", json!({})),
        ("audit", json!({})),
        ("status", json!({})),
    ];
    let of_the_tenant = of_the_tenant.map(|(name, request)| match memory.call(name, request.to_string().as_bytes()) {
        Ok(reply) => serde_json::from_str(&reply).unwrap(),
        Err(error) => json!(error.detail),
    });
    of_the_entity
        .map(|(name, request)| json!({ name: call(entity, name, request) }))
        .into_iter()
        .chain(of_the_tenant)
        .collect()
}

/// Numbers the random ids in the order in which they appear, and hides what the wall clock gave.
fn make_comparable(value: &mut Value, names: &mut HashMap<String, usize>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| make_comparable(item, names)),
        Value::Object(fields) => {
            fields.get_mut("next_cursor").into_iter().for_each(|cursor| *cursor = cursor.is_null().into());
            fields.values_mut().for_each(|field| make_comparable(field, names));
        }
        Value::Number(number) => *value = format!("{:.3}", number.as_f64().unwrap()).into(),
        Value::String(text) if text.contains('T') && text.contains('.') && text.parse::<retentio::Time>().is_ok() => {
            *value = "now".into()
        }
        Value::String(text) if !text.contains(' ') && text.contains('_') && text.len() > 20 => {
            let next = names.len();
            *value = (*names.entry(text.clone()).or_insert(next)).into();
        }
        _ => {}
    }
}
