//! Facts depend on which episodes there are, and on nothing else.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use retentio::Forget;

use super::*;
use crate::harness::time;

const SENTENCES: [&str; 12] = [
    "I live in Riga.",
    "I live in Porto.",
    "I moved from Riga to Oslo last month.",
    "I no longer live in Porto.",
    "I love radishes.",
    "I hate radishes.",
    "We use Terraform.",
    "We switched from Terraform to Pulumi.",
    "I have 2 cats.",
    "I have 3 cats.",
    "My sister Vera works at Tilden.",
    "Nice weather today.",
];
/// These are linked to one another, and few share their values.
const LINKED: [&str; 12] = [
    "I need to renew my passport.",
    "I still have to get the passport renewed.",
    "My new passport finally arrived today!",
    "I'm not going to renew my passport after all.",
    "The boiler loses pressure overnight.",
    "Boiler pressure dropped again last night.",
    "The boiler is fixed, it holds its pressure now.",
    "Always answer in French.",
    "From now on, always reply in German.",
    "Stop answering in French.",
    "I prefer Go.",
    "These days I prefer Rust.",
];

/// Episodes on days of their own, and in sessions of their own.
fn episodes() -> impl Strategy<Value = Vec<NewEpisode>> {
    let on_its_day = |(day, sentence): (usize, &str)| {
        user(sentence)
            .time(time("2025-01-01").plus_seconds(day as i64 * 20 * DAY))
            .session(format!("day {day}"))
            .external_id(day.to_string())
    };
    let drawn = |from: &'static [&str]| prop::collection::vec(prop::sample::select(from), 2..10);
    let sentences = prop_oneof![drawn(&SENTENCES), drawn(&LINKED)];
    sentences.prop_map(move |sentences| sentences.into_iter().enumerate().map(on_its_day).collect())
}

/// Every fact, without the ids and names that differ from one entity to another.
fn beliefs(entity: &Entity) -> Vec<String> {
    let belief = |fact: &Fact| {
        let Fact {
            predicate, topic, object, negated, status, valid_from, valid_until, confidence, source_count, ..
        } = fact;
        let subject = fact.subject.replace(entity.id(), "me");
        let ledger = (fact.outcome, fact.recurrence.as_ref().map(|it| &it.reported_at), fact.superseded_by.is_some());
        format!(
            "{ledger:?} {subject} {predicate} {topic:?} {object} {negated} {status:?} {valid_from} {valid_until:?} {confidence} {source_count}"
        )
    };
    let mut beliefs: Vec<String> = facts(entity, history()).iter().map(belief).collect();
    beliefs.sort();
    beliefs
}

/// Checks a property on seeded cases. It is given a way to tell episodes, one by one, to a new entity.
fn check<S: Strategy>(cases: S, property: impl Fn(&Story, &dyn Fn(&[NewEpisode]) -> Entity, S::Value)) {
    let story = plain_story();
    let told = |episodes: &[NewEpisode]| {
        let entity = story.memory.entity(&retentio_core::id::random("entity")).unwrap();
        for episode in episodes {
            entity.remember(episode.clone()).unwrap();
            story.memory.run_jobs().unwrap();
        }
        entity
    };
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let run = |case| {
        property(&story, &told, case);
        Ok(())
    };
    TestRunner::new(config).run(&cases, run).unwrap();
    assert!(story.memory.counters().assertions_learned > 50);
}

#[test]
fn any_order_of_arrival_gives_the_same_facts() {
    let two_orders = episodes().prop_flat_map(|episodes| (Just(episodes.clone()), Just(episodes).prop_shuffle()));
    check(two_orders, |_, told, (in_order, shuffled)| assert_eq!(beliefs(&told(&in_order)), beliefs(&told(&shuffled))));
}

#[test]
fn processing_twice_changes_nothing() {
    check(episodes(), |story, told, episodes| {
        let entity = told(&episodes);
        let once = facts(&entity, history());
        entity.remember(episodes.clone()).unwrap();
        assert_eq!(entity.consolidate(()).unwrap().queued, episodes.len());
        story.memory.run_jobs().unwrap();
        assert_eq!(facts(&entity, history()), once);
    });
}

#[test]
fn after_an_erasure_the_facts_are_those_of_the_survivors() {
    check((episodes(), any::<[prop::sample::Index; 2]>()), |story, told, (mut episodes, victims)| {
        let entity = told(&episodes);
        for victim in victims {
            let session = episodes.remove(victim.index(episodes.len())).session.unwrap();
            assert_eq!(entity.forget(Forget::session(session)).unwrap().erased.episodes, 1);
        }
        story.memory.run_jobs().unwrap();
        assert_eq!(beliefs(&entity), beliefs(&told(&episodes)));
    });
}
