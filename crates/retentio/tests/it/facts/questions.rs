//! Contexts for the questions that people really ask.

use retentio::{Context, ItemKind, Recall, Turn};
use serde_json::json;

use super::brief::tell_of_an_account;
use super::*;
use crate::harness::small_talk;

fn asked(story: &Story, request: Context) -> String {
    story.ana.context(request.now(march(10)).deadline_ms(0)).unwrap().text
}

#[test]
fn each_kind_of_question_draws_on_its_ledger() {
    let story = Story::new();
    tell_of_an_account(&story);
    for (query, wanted) in [
        ("What did we promise?", &["### Open", "hotfix", "in 3 days", "10% service credit"][..]),
        ("anything hanging over us with them", &["### Open", "hotfix"]),
        ("what's the state of this account", &["### Open", "2 times", "billing tab"]),
        ("what changed since last month", &["### Changed since 1 Feb", "was \"Redshift\""]),
        ("how many times has the export failed", &["2 times"]),
        ("where did we leave off", &["The last conversation", "billing tab"]),
    ] {
        let text = asked(&story, Context::new(query).budget(600));
        assert!(wanted.iter().all(|part| text.contains(part)), "{query}: {text}");
    }
    let unrelated = story.ana.context(Context::new("What is the capital of Peru?").deadline_ms(0)).unwrap();
    assert!(!unrelated.items.is_empty() && unrelated.items.iter().all(|item| item.kind == ItemKind::Profile));
}

#[test]
fn a_meal_and_a_medicine_call_for_what_a_full_profile_has_no_room_for() {
    let story = Story::new();
    // Pinned lines that are shorter than any of the three, so that they leave no gap for one.
    let pinned = (0..20).map(|at| retentio::NewFact::new("likes", at.to_string()));
    story.tell([
        on(1, "My daughter Liesl is vegetarian."),
        on(2, "My son Otto is allergic to sesame."),
        on(3, "I take warfarin 5 mg."),
    ]);
    pinned.for_each(|fact| drop(story.ana.write_facts(fact).unwrap()));
    story.memory.run_jobs().unwrap();
    let text =
        |query| story.ana.context(Context::new(query).budget(200).min_relevance(1.0).deadline_ms(0)).unwrap().text;
    let has = |query| ["vegetarian", "sesame", "warfarin"].map(|word| text(query).contains(word));
    assert_eq!(has("Draft a note to the landlord"), [false; 3]);
    assert_eq!(has("what shall I make for dinner")[..2], [true; 2]);
    assert_eq!(has("the GP suggested ibuprofen, is that ok"), [false, true, true]);
}

#[test]
fn a_follow_up_is_read_with_a_session_a_history_or_a_turns_messages() {
    let story = Story::new();
    story.tell(small_talk());
    story.tell([on(1, "One way to stop the damp in the cellar is a dehumidifier with a drain hose.")]);
    let before = ["The cellar is damp again, what were my options?", "Shall I go ahead with the first?"];
    let follow_up = || Context::new("ok do that one");
    assert!(!asked(&story, follow_up()).contains("drain hose"));
    assert!(asked(&story, follow_up().history(before.map(String::from).to_vec())).contains("drain hose"));

    let messages = [("user", before[0]), ("assistant", before[1]), ("user", "ok do that one")];
    let mut turn = Turn::default().session("today");
    turn.messages = messages.map(|(role, content)| json!({ "role": role, "content": content })).to_vec();
    assert!(story.ana.begin_turn(turn).unwrap().context.text.contains("drain hose"));
    assert!(asked(&story, follow_up().session("today")).contains("drain hose"));
}

#[test]
fn a_summary_gets_extracts_from_the_whole_period() {
    let story = Story::new();
    let padding = "We talked it over at some length and nobody was in any hurry to go home afterwards. ".repeat(6);
    let early = (0..12).map(|at| on(-90, &format!("Kitchen renovation, the kitchen cabinets, option {at}. {padding}")));
    let later = [(-50, "The tiler finished the floor."), (5, "The worktop was fitted and the renovation is done.")];
    story.tell(early.chain(later.map(|(day, text)| on(day, &format!("In the kitchen today. {text} {padding}")))));
    let request = Context::new("Can you summarise how the kitchen renovation went over time?").budget(900);
    let items = story.ana.context(request.now(march(10)).deadline_ms(0)).unwrap().items;
    let extracts: Vec<&str> =
        items.iter().filter(|it| it.kind == ItemKind::Episode).map(|it| it.text.as_str()).collect();
    assert!(["cabinets", "tiler", "worktop"].iter().all(|word| extracts.concat().contains(word)), "{extracts:#?}");
    assert!(extracts.iter().all(|text| (55..80).contains(&text.split(' ').count())), "{extracts:#?}");
}

#[test]
fn only_what_has_changed_is_marked_outdated() {
    let story = plain_story();
    let often = (1..=12).map(|day| on(day - 40, &format!("I live in Leeds, as I said on day {day}.")));
    story.tell(often.chain([
        on(-9, "I live in Porto now."),
        on(1, "My dentist appointment is on 4 March."),
        on(1, "I like jazz."),
        on(2, "I don't like jazz any more."),
        on(3, "I like jazz again."),
    ]));
    let text = asked(&story, Context::default());
    let marked: Vec<&str> = text.lines().filter(|line| line.contains("outdated")).collect();
    assert_eq!(marked.iter().filter(|line| line.contains("I live in Leeds")).count(), 12, "{text}");
    assert!(text.contains("I like jazz.") && text.contains("My dentist"), "{text}");
    assert!(!marked.iter().any(|line| line.contains("\"I like jazz") || line.contains("dentist")), "{text}");
    assert!(asked(&story, Context::default().session("day -39")).contains("day 1.\" [outdated"));
}

#[test]
fn a_tickets_number_is_searched_and_shown_and_recall_filters_by_outcome() {
    let story = Story::new();
    let tickets = (150..156).map(|at| {
        let ticket = ticket(1, &format!("Printer {} jams.", 305 - at)).external_id(format!("TK-{at}"));
        ticket.outcome(if at == 153 { "Failure" } else { "success" })
    });
    story.tell(tickets);
    assert_eq!(story.recall("What was tk-152 about?")[0], "Printer 153 jams.");
    assert!(asked(&story, Context::new("TK-152")).contains("\"Printer 153 jams.\" [TK-152, success"));
    assert_eq!(story.recall(Recall::new("printer").outcome("failure")), ["Printer 152 jams."]);
}
