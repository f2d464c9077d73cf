//! The text to start a conversation with.

use retentio::{Brief, Forget, Visibility};

use super::*;

pub(super) fn tell_of_an_account(story: &Story) {
    story.tell([
        ticket(-60, "They use Redshift. Always reply by email."),
        ticket(1, "Exports time out on large tables. Splitting by month got round it."),
        ticket(6, "The export of the orders table timed out again."),
        ticket(7, "They moved from Redshift to Snowflake."),
        ticket(8, "We committed to a hotfix by 13 March and a 10% service credit."),
        ticket(9, "Walked Dana through the new dashboard, and got as far as the billing tab."),
    ]);
}

fn account() -> Story {
    let story = plain_story();
    tell_of_an_account(&story);
    story
}

fn brief(story: &Story, request: Brief) -> String {
    story.ana.brief(request.now(march(10))).unwrap().text
}

#[test]
fn it_says_who_what_keeps_happening_what_is_open_what_changed_and_where_we_stopped() {
    let text = brief(&account(), Brief::default());
    let parts = [
        "reply by email",
        "### Problems",
        "2 times",
        "### Open",
        "hotfix",
        "in 3 days",
        "### Changed",
        "was \"Redshift\"",
        "last conversation",
        "billing tab",
    ];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no {part:?} in {text}")));
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn it_fits_any_budget_with_the_most_important_first() {
    let story = account();
    story.tell([on(-50, "I'm allergic to sesame.")]);
    for budget in [1, 20, 50, 80, 130, 200, 400] {
        let primed = story.ana.brief(Brief::default().budget(budget).now(march(10))).unwrap();
        assert!(
            primed.tokens <= budget && primed.text.contains("sesame") == (budget >= 50),
            "{budget}: {}",
            primed.text
        );
    }
    let small = brief(&story, Brief::default().budget(130));
    assert!(small.contains("hotfix") && !small.contains("Snowflake"), "{small}");
}

#[test]
fn its_start_is_the_same_from_day_to_day() {
    let story = account();
    let [today, later] = [10, 12].map(|day| story.ana.brief(Brief::default().now(march(day))).unwrap().text);
    let start = &today[..today.find("## Relevant").unwrap()];
    assert!(start.contains("email") && later.starts_with(start) && later != today, "{later}");
}

#[test]
fn the_last_conversation_is_not_this_one_nor_a_later_private_or_erased_one() {
    let story = account();
    let private =
        ticket(10, "Her budget for the quokka project is a secret.").agent("sales").visibility(Visibility::Private);
    let ids = story.tell([private, ticket(20, "Talked over the wombat enclosure at length.")]);
    let text = brief(&story, Brief::default());
    assert!(text.contains("billing tab") && !text.contains("quokka") && !text.contains("at length"), "{text}");
    assert!(brief(&story, Brief::default().agent("sales")).contains("quokka"));
    assert!(brief(&story, Brief::default().session("day 9")).contains("The last conversation, Sun 8 Mar"));
    story.ana.forget(Forget::episode(&ids[0])).unwrap();
    assert!(!brief(&story, Brief::default().agent("sales")).contains("quokka"));
}

#[test]
fn an_unknown_entity_has_an_empty_one() {
    assert_eq!(brief(&plain_story(), Brief::default()), "");
}
