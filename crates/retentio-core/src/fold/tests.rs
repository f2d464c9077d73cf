use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::predicate::Predicate;
use crate::time::DAY_SECONDS;
use crate::{Effect, Episode, Trust};

fn registry() -> Registry {
    let single = Predicate { single: true, ..Predicate::default() };
    let known = [
        ("lives_in", single.clone()),
        ("plan", Predicate { authority: Some("crm".into()), ..single }),
        ("likes", Predicate { opposite: Some("dislikes".into()), ..Predicate::default() }),
    ];
    Registry(known.into_iter().map(|(name, predicate)| (name.to_owned(), predicate)).collect())
}

fn day(number: i64) -> Time {
    Time::from_micros(0).plus_seconds(number * DAY_SECONDS)
}

/// What a person says on a day, in an episode of its own.
fn said(on: i64, predicate: &str, object: &str) -> Assertion {
    let episode = Episode { id: format!("ep{on}"), time: day(on), seq: on, ..Episode::default() };
    let (predicate, object) = (predicate.to_owned(), object.to_owned());
    let claim = Claim { subject: "ada".into(), predicate, object, confidence: 0.75, ..Claim::default() };
    Assertion::new(&episode, 0, claim, Trust::Person, day(on))
}

fn with(mut assertion: Assertion, change: impl FnOnce(&mut Assertion)) -> Assertion {
    change(&mut assertion);
    assertion
}

fn facts_on(on: i64, assertions: &[Assertion]) -> Vec<Fact> {
    let folded = Folded::new(assertions, &registry());
    let group = folded.facts(None);
    group.iter().map(|fact| read(fact, group, Moment { time: day(on), half_life_days: None })).collect()
}

fn story_on(on: i64, assertions: &[Assertion]) -> Vec<String> {
    let line = |fact: &Fact| format!("{}{} {:?}", if fact.negated { "not " } else { "" }, fact.object, fact.status);
    facts_on(on, assertions).iter().map(line).collect()
}

#[test]
fn there_and_back_again_is_three_intervals() {
    let moves = [said(1, "lives_in", "Oslo"), said(5, "lives_in", "Rome"), said(9, "lives_in", "oslo")];
    assert_eq!(story_on(10, &moves), ["Oslo Superseded", "Rome Superseded", "oslo Current"]);
    assert_eq!(story_on(6, &moves), ["Oslo Superseded", "Rome Current", "oslo Scheduled"]);
    let facts = facts_on(10, &moves);
    assert_eq!(facts[0].superseded_by.as_ref(), Some(&facts[1].id));
}

#[test]
fn a_negation_or_an_opposite_supersedes_only_its_object() {
    let tastes = [
        said(1, "likes", "olives"),
        said(2, "likes", "figs"),
        said(3, "likes", "tea"),
        said(4, "dislikes", "olives"),
        with(said(5, "likes", "tea"), |it| it.claim.negated = true),
    ];
    let expected = ["olives Superseded", "figs Current", "tea Superseded", "olives Current", "not tea Current"];
    assert_eq!(story_on(6, &tastes), expected);
}

#[test]
fn each_further_episode_raises_confidence_but_an_agent_counts_once() {
    let twice = [said(1, "likes", "tea"), said(1, "likes", "tea"), said(2, "likes", "Tea")];
    assert!((facts_on(3, &twice)[0].confidence - 0.825).abs() < 1e-9);
    let echoes = twice.map(|assertion| with(assertion, |it| it.trust = Trust::Agent));
    assert_eq!(facts_on(3, &echoes)[0].confidence, 0.75);
}

#[test]
fn an_end_with_nothing_before_it_leaves_a_past_fact_whose_id_lasts() {
    let end = with(said(5, "uses", "Redshift"), |it| it.claim.effect = Effect::Ends);
    let mut heard = vec![end, said(5, "uses", "Snowflake")];
    let before = facts_on(6, &heard);
    let past = before.iter().find(|fact| fact.object == "Redshift").unwrap();
    assert_eq!((past.status, past.superseded_by.is_some()), (Status::Superseded, true));
    heard.push(with(said(1, "uses", "Redshift"), |it| it.recorded_at = day(7)));
    let after = &facts_on(8, &heard)[0];
    assert_eq!((&after.id, after.valid_from, after.valid_until), (&past.id, day(1), Some(day(5))));
}

#[test]
fn lower_trust_is_disputed_for_as_long_as_the_higher_holds() {
    let pinned = with(said(1, "lives_in", "Oslo"), |it| it.trust = Trust::Application);
    let withdrawn = with(said(7, "lives_in", "Oslo"), |it| it.claim.effect = Effect::Invalidates);
    let left = with(said(3, "lives_in", "Oslo"), |it| it.claim.effect = Effect::Ends);
    let mut heard = [pinned, said(2, "lives_in", "Rome"), left, withdrawn];
    assert_eq!(story_on(8, &heard), ["Oslo Current", "Rome Disputed", "not Oslo Disputed"]);
    heard[3].trust = Trust::Application;
    assert_eq!(story_on(8, &heard), ["Oslo Invalidated", "Rome Current", "not Oslo Current"]);
}

#[test]
fn a_predicates_authority_outranks_the_person() {
    let row = with(said(2, "plan", "basic"), |it| (it.trust, it.source) = (Trust::Import, Some("crm".into())));
    let heard = [said(1, "plan", "trial"), row, said(3, "plan", "gold")];
    assert_eq!(story_on(4, &heard), ["trial Superseded", "basic Current", "gold Disputed"]);
}

#[test]
fn a_loosely_dated_move_is_news_but_a_distant_or_written_one_is_history() {
    let moved = |on, quote: &str| {
        let move_to_rome = with(said(5001, "lives_in", "Rome"), |it| {
            (it.claim.valid_from, it.claim.quote) = (Some(day(on)), quote.into())
        });
        story_on(5002, &[said(5000, "lives_in", "Oslo"), move_to_rome])
    };
    assert_eq!(moved(4970, "I moved last month"), ["Oslo Superseded", "Rome Current"]);
    assert_eq!(moved(100, "I moved as a child"), ["Rome Superseded", "Oslo Current"]);
    assert_eq!(moved(4970, ""), ["Rome Superseded", "Oslo Current"]);
}

#[test]
fn expiry_and_decay_apply_when_read() {
    let heard = [with(said(0, "likes", "tea"), |it| it.claim.valid_until = Some(day(40)))];
    assert_eq!(story_on(39, &heard), ["tea Current"]);
    assert_eq!(story_on(40, &heard), ["tea Superseded"]);
    let faded = read(&facts_on(0, &heard)[0], &[], Moment { time: day(30), half_life_days: Some(30.0) });
    assert_eq!(faded.confidence, 0.375);
}

#[test]
fn known_at_sees_neither_later_records_nor_later_retirements() {
    let heard = [with(said(1, "lives_in", "Oslo"), |it| it.retired_at = Some(day(5))), said(5, "lives_in", "Rome")];
    let known = |at| fold(&heard, &registry(), None, at).into_iter().map(|it| it.fact.object).collect::<Vec<_>>();
    assert_eq!(known(Some(day(4))), ["Oslo"]);
    assert_eq!(known(None), ["Rome"]);
}

/// One group's assertions, numbered in the order in which they were recorded.
fn group() -> impl Strategy<Value = Vec<Assertion>> {
    let predicates = prop::sample::select(vec![["lives_in", "lives_in"], ["likes", "dislikes"]]);
    let effect =
        prop::sample::select(vec![Effect::States, Effect::States, Effect::States, Effect::Ends, Effect::Invalidates]);
    let trust = prop::sample::select(vec![Trust::Agent, Trust::Person, Trust::Person, Trust::Application]);
    let date = || prop::option::weighted(0.2, (0..9_i64).prop_map(day));
    let flags = (prop::bool::weighted(0.15), prop::bool::weighted(0.15));
    let one = (0..9_i64, 0..2_usize, "[abc]", effect, trust, date(), date(), flags);
    (predicates, prop::collection::vec(one, 0..14)).prop_map(|(predicates, drawn)| {
        let mut group = Vec::new();
        for (on, which, object, effect, trust, valid_from, valid_until, (negated, private)) in drawn {
            let number = group.len() as i64;
            let plain = said(number, predicates[which], &object);
            let claim = Claim { effect, negated, valid_from, valid_until, quote: object, ..plain.claim.clone() };
            group.push(Assertion {
                claim,
                trust,
                said_at: day(on),
                private_to: private.then(|| "coach".into()),
                ..plain
            });
        }
        group
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn order_and_repetition_change_nothing(
        (group, shuffled) in group().prop_flat_map(|group| (Just(group.clone()), Just([group.clone(), group].concat()).prop_shuffle()))
    ) {
        prop_assert_eq!(Folded::new(&group, &registry()), Folded::new(&shuffled, &registry()));
    }

    #[test]
    fn private_assertions_leave_no_trace_in_other_views(group in group()) {
        let shared: Vec<Assertion> = group.iter().filter(|it| it.private_to.is_none()).cloned().collect();
        let (with_private, without) = (Folded::new(&group, &registry()), Folded::new(&shared, &registry()));
        prop_assert_eq!(with_private.facts(Some("tutor")), without.facts(None));
    }

    #[test]
    fn current_facts_never_contradict_each_other(group in group(), on in 0..10_i64) {
        let facts = facts_on(on, &group);
        let current: Vec<Claim> =
            facts.iter().filter(|fact| fact.status == Status::Current).map(|fact| fact.to_claim(Effect::States)).collect();
        for (one, other) in current.iter().flat_map(|one| current.iter().map(move |other| (one, other))) {
            prop_assert!(!value::Value::of(one).conflicts_with(&value::Value::of(other), &registry()), "{facts:#?}");
        }
        prop_assert!(facts.iter().all(|fact| fact.valid_until.is_none_or(|end| fact.valid_from <= end)));
        prop_assert_eq!(facts.iter().map(|fact| &fact.id).collect::<BTreeSet<_>>().len(), facts.len());
    }
}
