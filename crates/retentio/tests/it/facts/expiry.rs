//! Expiry, decay and the sweep.

use retentio::{Code, NewFact, Recall, Sweep};

use super::erasure::is_anywhere;
use super::*;

#[test]
fn a_retention_policy_removes_the_text_and_keeps_the_facts() {
    let story = Story::with(|config, _| config.forgetting.keep_days_by_kind = [("chat".to_owned(), 1.0)].into());
    story.tell([user("I live in Nantes, says the xylographer.").kind("chat"), user("I like kites.")]);
    let fact = fact_with(&story.ana, "Nantes");
    assert_eq!(story.memory.sweep(()).unwrap().episodes, 0);
    story.memory.advance_clock(2 * DAY);
    assert_eq!(story.ana.fact(fact.id.as_str()).unwrap().sources[0].quote, None);

    assert_eq!(story.memory.sweep(Sweep::default().dry_run(true)).unwrap().episodes, 1);
    assert!(is_anywhere(&story, "xylographer"));
    assert_eq!(story.memory.tenant("other").unwrap().sweep(()).unwrap().episodes, 0);
    assert_eq!(story.memory.sweep(()).unwrap().episodes, 1);
    assert_eq!(story.ana.consolidate(()).unwrap().queued, 1);
    story.memory.run_jobs().unwrap();
    assert!(!is_anywhere(&story, "xylographer") && !is_anywhere(&story, "I live in"));
    assert_eq!(story.ana.recall("Where do I live?").unwrap().facts[0], fact);
    assert_eq!(story.memory.sweep(()).unwrap().episodes, 0);
}

#[test]
fn nothing_expires_without_a_policy_and_a_new_policy_reaches_old_episodes() {
    let story = plain_story();
    story.tell([user("An old chat.").kind("chat"), user("An old ticket.").kind("ticket")]);
    story.memory.advance_clock(5_000 * DAY);
    assert_eq!(story.memory.sweep(()).unwrap().episodes, 0);

    let strict = story.other_process(|config, parts| {
        without_models(config, parts);
        config.forgetting.keep_days_by_kind.insert("chat".into(), 30.0);
    });
    strict.advance_clock(31 * DAY);
    let new = strict.entity("ana").unwrap();
    new.remember(user("A new chat.").kind("chat")).unwrap();
    assert_eq!(strict.sweep(()).unwrap().episodes, 1);
    let left = |query| new.recall(Recall::new(query).min_relevance(0.0)).unwrap().episodes.len();
    assert_eq!(left("old new"), 2);
    strict.advance_clock(31 * DAY);
    assert_eq!(left("old new"), 1);
}

#[test]
fn uncorroborated_facts_and_unimportant_episodes_fade() {
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        let fading = &mut config.forgetting;
        (fading.fact_half_life_days, fading.importance_half_life_days) = (Some(100.0), Some(100.0));
        fading.least_importance = Some(0.3);
    });
    story.tell([user("I like origami."), user("I like sailing."), user("I love sailing.").importance(1.0)]);
    story.ana.write_facts(NewFact::new("plan", "team")).unwrap();
    story.memory.advance_clock(100 * DAY);

    assert!((fact_with(&story.ana, "origami").confidence - 0.375).abs() < 1e-3);
    let profile = story.ana.profile(()).unwrap().facts;
    assert_eq!(profile.iter().map(|fact| &fact.object).collect::<Vec<_>>(), ["team", "sailing"]);
    assert_eq!(story.memory.sweep(()).unwrap().episodes, 2);
    assert_eq!(story.recall("sailing"), ["I love sailing."]);
}

#[test]
fn a_policy_that_would_forget_everything_at_once_is_refused() {
    let mut config = Config::default();
    config.forgetting.keep_days = Some(0.0);
    let error = retentio::blocking::Memory::with_config(config).err().unwrap();
    assert_eq!((error.code, error.detail.starts_with("forgetting.keep_days")), (Code::InvalidConfig, true));
}
