use retentio::{Code, Context, Encoding, Item, ItemKind, NewEpisode, Role};

use crate::harness::{Story, said, small_talk, time};

#[test]
fn a_context_has_each_part_in_order() {
    let story = Story::with(|config, _| config.context.buffer_turns = 2);
    story.tell(small_talk());
    story.tell([said("2026-03-02T10:00:00Z", "The boiler makes a knocking noise.").name("Ana").session("march")]);
    story.tell(
        ["first turn", "second turn", "third turn"]
            .map(|turn| NewEpisode::new(turn).session("now").role(Role::Assistant)),
    );
    let request = Context::new("What noise does the boiler make?")
        .now(time("2026-03-23"))
        .session("now")
        .constraints(vec!["Be brief.".into()])
        .task("Book a repair.")
        .tool_results(vec!["No slots on Monday.".into()])
        .thoughts(vec!["Try Tuesday.".into()]);
    let context = story.ana.context(request).unwrap();
    let mut rest = context.text.as_str();
    for part in [
        "Be brief.",
        "Book a repair.",
        "<retentio-memory",
        "2 Mar 2026, 3 weeks ago",
        "Ana: \"The boiler makes a knocking noise.\"",
        "## This conversation\nassistant: \"second turn\"\nassistant: \"third turn\"",
        "No slots on Monday.",
        "Try Tuesday.",
        "</retentio-memory>",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part} is out of place in\n{}", context.text)).1;
    }
    assert_eq!(context.tokens, Encoding::O200k.count(&context.text));
}

#[test]
fn a_small_budget_reports_what_it_left_out_or_is_an_error() {
    let story = Story::new();
    story.tell(small_talk());
    let context = story.ana.context(Context::default().budget(70)).unwrap();
    assert!(context.tokens <= 70 && !context.items.is_empty() && !context.left_out.is_empty(), "{context:?}");

    let error =
        story.ana.context(Context::default().budget(5).constraints(vec!["Never quote a price.".into()])).unwrap_err();
    assert_eq!(error.code, Code::BudgetTooSmall);
}

#[test]
fn a_working_memory_resumes_in_another_process_until_it_expires() {
    let story = Story::new();
    story.tell(small_talk());
    let mut working = story.ana.context("train").unwrap().working_memory().unwrap();
    working.add(Item::new(ItemKind::Thought, "Ask about the delay.")).unwrap();
    let paused = story.ana.pause(working.clone()).unwrap();

    let other = story.other_process(|_, _| {});
    let resume = |entity: &str| other.entity(entity).unwrap().resume(paused.id.as_str());
    assert_eq!(resume("ana").unwrap().text, working.render());
    assert_eq!(resume("bo").unwrap_err().code, Code::NotFound);
    other.advance_clock(2 * 86_400);
    assert_eq!(resume("ana").unwrap_err().code, Code::NotFound);
}

#[test]
fn a_pasted_context_is_not_recalled_as_the_users_words() {
    let story = Story::new();
    let ids = story.tell([NewEpisode::new("The spare key is under the fern. ".repeat(60))]);
    let pasted = story.ana.context("spare key").unwrap().text;
    assert!(pasted.contains("fern"));
    story.tell([NewEpisode::new(&pasted), NewEpisode::new(format!("{pasted}Please water the cactus."))]);
    let recalled = story.ana.recall("Where is the spare key?").unwrap().episodes;
    assert!(recalled.iter().all(|hit| hit.id == ids[0] || !hit.passage.as_ref().unwrap().contains("fern")));
    assert_eq!(story.ana.recall("cactus").unwrap().episodes[0].passage.as_deref(), Some("Please water the cactus."));
}
