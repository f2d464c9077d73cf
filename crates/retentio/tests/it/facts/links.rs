//! Change in other words: what a later statement repeats, updates, closes or corrects.

use retentio::{Forget, NewFact, Outcome, RuleScope, Status, Trust, WriteFacts};

use super::erasure::is_anywhere;
use super::*;

/// The sentences of the facts that are affirmed on a day of March, or later.
fn held(entity: &Entity, day: i64, predicate: &str) -> Vec<String> {
    let request = ListFacts::default().as_of(march(day).plus_seconds(1)).predicate(predicate);
    facts(entity, request).into_iter().filter(|fact| !fact.negated).map(|fact| fact.text).collect()
}

/// One conversation, a turn a day from the first of March.
fn chat(turns: &[&str]) -> Story {
    let story = plain_story();
    for (day, turn) in (1..).zip(turns) {
        story.tell([on(day, turn).session("chat")]);
    }
    story
}

#[test]
fn a_correction_mends_the_past_too() {
    let Story { ana, .. } = &chat(&["I'm allergic to peanuts.", "Sorry, I meant walnuts, not peanuts."]);
    for day in [1, 3] {
        assert_eq!(held(ana, day, "allergic_to"), ["The user is allergic to walnuts."]);
    }
    assert_eq!(fact_with(ana, "peanuts").status, Status::Invalidated);
}

#[test]
fn a_correction_need_not_say_the_whole_fact_again() {
    let diet = chat(&["I'm vegan.", "Well, vegetarian really."]);
    assert_eq!(held(&diet.ana, 3, "diet"), ["The user's diet is vegetarian."]);

    let visit = chat(&["My dentist appointment is on 12 March.", "No wait, it's the 13th."]);
    let coming = visit.ana.open(retentio::ListOpen::default().now(march(3))).unwrap().facts;
    assert_eq!(coming.iter().map(|fact| fact.due).collect::<Vec<_>>(), [Some(march(13).at_midnight())]);

    let allergy = chat(&["I'm allergic to sesame.", "Sorry, the allergy is Max's, not mine."]);
    assert_eq!(held(&allergy.ana, 3, "allergic_to"), ["Max is allergic to sesame."]);
}

#[test]
fn a_cancelled_move_never_comes_true() {
    let story = plain_story();
    story.tell([on(1, "I live in Leeds."), on(2, "I'm moving to Ghent in June."), on(9, "We've called the move off.")]);
    assert_eq!(held(&story.ana, 130, "lives_in"), ["The user lives in Leeds."]);
    assert_eq!(held(&story.ana, 10, "plans"), [""; 0]);
}

#[test]
fn a_date_moves_also_when_it_came_from_a_table() {
    let due = |story: &Story| {
        let open = story.ana.open(retentio::ListOpen::default().now(march(9))).unwrap().facts;
        open.iter().map(|fact| fact.due.unwrap().local().date().to_string()).collect::<Vec<_>>()
    };
    let said = plain_story();
    said.tell([ticket(1, "Renewal is 30 November."), ticket(5, "Renewal pushed to 31 January.")]);
    assert_eq!(due(&said), ["2027-01-31"]);

    let column = plain_story();
    column.tell([ticket(5, "Renewal pushed to 31 January.")]);
    let row = WriteFacts::from(NewFact::new("renewal_date", "2026-11-30")).trust(Trust::Import).time(march(1));
    column.ana.write_facts(row).unwrap();
    column.memory.run_jobs().unwrap();
    assert_eq!(due(&column), ["2027-01-31"]);
}

#[test]
fn a_new_preference_replaces_the_old_one_of_its_kind() {
    let story = plain_story();
    story.tell([on(1, "I prefer Go."), on(2, "I prefer aisle seats."), on(9, "These days I prefer Rust.")]);
    assert_eq!(objects(&story.ana, ListFacts::default().predicate("prefers")), ["aisle seats", "rust"]);
    assert_eq!(fact_with(&story.ana, "Go").superseded_by, Some(fact_with(&story.ana, "Rust").id));
}

#[test]
fn what_was_for_a_week_ends_by_itself() {
    let Story { ana, .. } = &chat(&["I'm vegetarian this week, for a bet."]);
    assert_eq!([1, 10].map(|day| held(ana, day, "diet").len()), [1, 0]);
}

#[test]
fn a_rule_is_lifted_or_replaced_and_its_neighbours_stay() {
    let story = plain_story();
    let rules = |day| held(&story.ana, day, "rule").join(" ");
    story.tell([
        on(1, "Always answer in French."),
        on(2, "Always use Prisma for queries."),
        on(3, "Always start table names with 'tb_'."),
        on(4, "Always end table names with '_v2'."),
        on(5, "Stop answering in French."),
        on(6, "We moved to Drizzle."),
        on(7, "From now on, always start table names with 'app_'."),
    ]);
    assert!(["French", "Prisma", "tb_", "_v2"].iter().all(|word| rules(4).contains(word)), "{}", rules(4));
    assert_eq!(
        ["French", "Prisma", "tb_", "_v2", "app_"].map(|word| rules(8).contains(word)),
        [false, false, false, true, true]
    );
    assert_eq!(fact_with(&story.ana, "_v2").scope, Some(RuleScope::Project));
}

#[test]
fn two_rules_about_one_tool_both_hold() {
    let Story { ana, .. } = &chat(&["Always use pnpm in this repo.", "Always run pnpm audit before a release."]);
    assert_eq!(held(ana, 3, "rule").len(), 2);
}

#[test]
fn an_agents_newer_rule_replaces_its_old_note() {
    let story = plain_story();
    for (day, topic, rule) in
        [(1, "orm", "Always use Prisma for queries"), (2, "database", "Use Drizzle for all queries")]
    {
        let rule = NewFact::new("rule", rule).topic(topic).text(rule);
        story.ana.write_facts(WriteFacts::from(rule).trust(Trust::Agent).time(march(day))).unwrap();
    }
    story.memory.run_jobs().unwrap();
    assert_eq!(held(&story.ana, 3, "rule"), ["Use Drizzle for all queries"]);
}

#[test]
fn a_medicine_ends_only_when_it_is_named() {
    let story = plain_story();
    story.tell([on(1, "I take sertraline."), on(5, "Feeling much better, I've finished the course of tablets.")]);
    assert_eq!(held(&story.ana, 6, "takes_medication").len(), 1);
    story.tell([on(9, "I've come off sertraline completely.")]);
    assert_eq!(held(&story.ana, 10, "takes_medication").len(), 0);
}

#[test]
fn a_task_closes_in_other_words_and_opens_again_when_they_are_erased() {
    let story = plain_story();
    let said = [
        on(1, "I need to renew my passport."),
        on(2, "I have to cancel the gym."),
        on(9, "My new passport finally arrived today!"),
    ];
    let ids = story.tell(said);
    let task = fact_with(&story.ana, "renew");
    assert_eq!(
        (task.status, task.outcome, task.valid_until),
        (Status::Superseded, Some(Outcome::Done), Some(march(9)))
    );
    assert!(story.ana.fact(task.id.as_str()).unwrap().sources[1].quote.as_ref().unwrap().contains("arrived"));
    assert_eq!(held(&story.ana, 10, "to_do").len(), 1);

    story.ana.forget(Forget::episode(&ids[2])).unwrap();
    assert_eq!(held(&story.ana, 10, "to_do").len(), 2);
}

#[test]
fn thats_sorted_closes_what_was_just_said() {
    let Story { ana, .. } = &chat(&["I need to book the MOT.", "Never mind, that's sorted."]);
    assert_eq!([1, 3].map(|day| held(ana, day, "to_do").len()), [1, 0]);
}

#[test]
fn erasing_a_problem_takes_each_wording_of_it() {
    let story = plain_story();
    story.tell([
        ticket(1, "The ledger export times out on large tables."),
        ticket(5, "Ledger export timed out again overnight, zugzwang."),
    ]);
    let problem = facts(&story.ana, ListFacts::default().predicate("problem")).remove(0);
    assert_eq!(problem.source_count, 2);
    story.ana.forget(Forget::fact(problem.id)).unwrap();
    story.memory.run_jobs().unwrap();
    assert!(!is_anywhere(&story, "edger export"));
}

#[test]
fn a_private_statement_closes_a_task_only_for_its_agent() {
    let story = plain_story();
    let done = on(5, "I renewed my passport today.").agent("coach").visibility(retentio::Visibility::Private);
    story.tell([on(1, "I need to renew my passport."), done]);
    let tasks = ListFacts::default().predicate("to_do");
    assert_eq!([facts(&story.ana, tasks.clone()).len(), facts(&story.ana, tasks.agent("coach")).len()], [1, 0]);
}

#[test]
fn words_on_the_same_subject_leave_a_fact_standing() {
    for (earlier, later, predicate, word) in [
        ("Always import the 'mailbox' module.", "Always import the 'secrets' module.", "rule", "mailbox"),
        ("Always end variable names with '_n'.", "From now on, start variable names with 'wr_'.", "rule", "_n"),
        ("I'm planning a trip to Chicago.", "I got back from a trip to Boston last month.", "plans", "Chicago"),
        ("I need to send the meeting invite.", "Let's proceed with sending the meeting invite.", "to_do", "invite"),
    ] {
        let Story { ana, .. } = &chat(&[earlier, later]);
        let before = facts(ana, ListFacts::default().as_of(march(1).plus_seconds(1)).predicate(predicate));
        assert!(before.len() == 1 && before[0].text.contains(word), "{earlier}: {before:?}");
        assert!(facts(ana, ListFacts::default()).iter().any(|fact| fact.id == before[0].id), "{later}");
    }
}
