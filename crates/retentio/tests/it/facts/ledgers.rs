//! What is open, what keeps happening, and what adds up.

use retentio::{
    CloseFact, Code, Context, DatedFacts, FindFacts, Forget, ListOpen, ListTotals, NewFact, Outcome, Status, Trust,
    Visibility, WriteFacts,
};

use super::erasure::is_anywhere;
use super::*;

fn open(entity: &Entity, day: i64) -> Vec<Fact> {
    entity.open(ListOpen::default().now(march(day))).unwrap().facts
}

fn asked(entity: &Entity, day: i64, query: &str) -> String {
    entity.context(Context::new(query).now(march(day))).unwrap().text
}

#[test]
fn promises_have_an_owner_and_a_day_and_stay_open_when_overdue() {
    let story = plain_story();
    story.tell([
        ticket(2, "We committed to a hotfix by March 8 and a 10% service credit."),
        assistant("Here is the draft. I'll send the signed copy by Friday.").time(march(3)).session("chat"),
    ]);
    let summary = |fact: &Fact| (fact.subject.clone(), fact.due.map(|due| due.local().day()), fact.overdue);
    let owed = |due, overdue| ("assistant".to_owned(), due, overdue);
    let expected = [owed(Some(6), true), owed(Some(8), false), owed(None, false)];
    assert_eq!(open(&story.ana, 7).iter().map(summary).collect::<Vec<_>>(), expected);

    story.tell([ticket(8, "The hotfix shipped today.")]);
    assert_eq!(open(&story.ana, 9).len(), 2);
}

#[test]
fn a_task_is_closed_by_a_call_unless_it_is_pinned() {
    let story = plain_story();
    story.tell([on(1, "I need to book the MOT."), on(1, "I live in Leeds.")]);
    let pinned = story.ana.write_facts(NewFact::new("to_do", "sign the lease")).unwrap().facts.remove(0);
    let close =
        |fact: &Fact| story.ana.close_fact(CloseFact::new(&fact.id).outcome(Outcome::Dropped).trust(Trust::Agent));
    let task = fact_with(&story.ana, "MOT");
    let closed = close(&task).unwrap();
    assert_eq!((&closed.id, closed.status, closed.outcome), (&task.id, Status::Superseded, Some(Outcome::Dropped)));
    assert_eq!(close(&task).unwrap(), closed);
    assert_eq!(close(&pinned).unwrap_err().code, Code::Forbidden);
    assert_eq!(close(&fact_with(&story.ana, "Leeds")).unwrap_err().code, Code::InvalidInput);

    story.ana.forget(Forget::episode(&task.sources[0])).unwrap();
    story.memory.run_jobs().unwrap();
    assert!(!is_anywhere(&story, "book the MOT"));
}

#[test]
fn reports_of_one_fault_are_one_problem_which_can_be_fixed_and_come_back() {
    let story = plain_story();
    story.tell([
        ticket(1, "Exports time out on large tables. Splitting by month got round it."),
        ticket(2, "Export still timing out for them.").session("day 1"),
        ticket(3, "Invoices show the wrong VAT rate."),
        ticket(6, "The export of the orders table timed out again. Raising the timeout didn't help."),
        ticket(9, "The export timeout is fixed, they confirmed it."),
    ]);
    assert_eq!(objects(&story.ana, ListFacts::default().predicate("problem")), ["invoices show the wrong vat rate"]);

    story.tell([ticket(20, "Large exports are timing out again.")]);
    let problem = open(&story.ana, 21).into_iter().find(|fact| fact.text.contains("xport")).unwrap();
    let recurrence = problem.recurrence.unwrap();
    assert_eq!(recurrence.reported_at, [1, 6, 20].map(march));
    assert_eq!(recurrence.tried.iter().map(|attempt| attempt.worked).collect::<Vec<_>>(), [Some(true), Some(false)]);
    let text = asked(&story.ana, 21, "The export is failing");
    assert!(text.contains("3 times") && text.contains("worked: \"Splitting by month"), "{text}");
}

#[test]
fn totals_add_up_by_kind_and_period_and_never_mix() {
    let story = plain_story();
    story.tell([
        on(-3, "I spent $30 on dinner."),
        on(2, "I spent $4.50 on coffee this morning."),
        on(3, "I spent $4.50 on coffee this morning."),
        on(4, "Lunch was $1,212.25, believe it or not."),
        on(4, "As I said, I spent $1,212.25 on lunch today.").time(march(4).plus_seconds(60)),
        on(5, "I spent €20 on dinner."),
        on(6, "I paid $18 for a taxi."),
        on(7, "I want to keep groceries under $200 a week."),
        on(8, "I walked 8,200 steps today."),
        on(9, "I walked 1,800 steps today."),
    ]);
    let totals = |request: ListTotals| {
        let totals = story.ana.totals(request.since(march(1))).unwrap().totals;
        totals.iter().map(|total| format!("{} in {}", total.text, total.entries)).collect::<Vec<_>>()
    };
    assert_eq!(totals(ListTotals::default().kind("food")), ["$1,221.25 in 3", "€20.00 in 1"]);
    assert_eq!(totals(ListTotals::default().kind("steps")), ["10,000 steps in 2"]);
    let text = asked(&story.ana, 10, "How much have I spent on coffee this month?");
    assert!(text.contains("$9.00 [2 entries]"), "{text}");
    let text = asked(&story.ana, 10, "How often did I buy coffee this month?");
    assert!(text.contains("10 Mar 2026: 2 ["), "{text}");
    assert!(!asked(&story.ana, 10, "Suggest a coffee shop").contains("Total"));
}

#[test]
fn a_tenants_facts_are_found_by_their_index_a_page_at_a_time() {
    let story = plain_story();
    let (memory, today) = (&story.memory, retentio::Time::now().at_midnight());
    for (number, name) in (1..).zip(["ash", "birch", "cedar", "damson"]) {
        let renewal = today.plus_seconds(number * 30 * DAY).local().date().to_string();
        let facts = [
            NewFact::new("renewal_date", renewal),
            NewFact::new("uses", if number % 2 == 0 { "Snowflake Enterprise" } else { "Redshift" }),
            NewFact::new("to_do", "send the quote").due(today.plus_seconds(-number * DAY)),
        ];
        memory.entity(name).unwrap().write_facts(WriteFacts::new(facts)).unwrap();
    }
    let private = WriteFacts::from(NewFact::new("uses", "Snowflake")).agent("coach").visibility(Visibility::Private);
    memory.entity("ash").unwrap().write_facts(private).unwrap();
    memory.tenant("other").unwrap().entity("elm").unwrap().write_facts(NewFact::new("uses", "Snowflake")).unwrap();

    let names = |page: DatedFacts| page.facts.into_iter().map(|fact| fact.entity).collect::<Vec<_>>();
    let find = |request: FindFacts| names(memory.find_facts(request).unwrap());
    let snowflake = FindFacts::default().predicate("uses").value("snowflake");
    assert_eq!(find(snowflake.clone()), ["birch", "damson"]);
    assert_eq!(find(snowflake.clone().agent("coach")), ["birch", "damson", "ash"]);
    assert_eq!(find(FindFacts::default().value("renews").until(today.plus_seconds(70 * DAY))), ["ash", "birch"]);
    assert_eq!(memory.find_facts(FindFacts::default()).unwrap_err().code, Code::InvalidInput);

    let (mut request, mut all) = (Some(ListOpen::default().limit(3)), Vec::new());
    while let Some(asked) = request.take() {
        let page = memory.all_open(asked.clone()).unwrap();
        request = page.next_cursor.clone().map(|cursor| asked.cursor(cursor));
        all.extend(names(page));
    }
    assert_eq!(all, ["damson", "cedar", "birch", "ash", "ash", "birch", "cedar", "damson"]);

    memory.entity("birch").unwrap().forget(Forget::everything()).unwrap();
    assert_eq!(find(snowflake), ["damson"]);
}

#[test]
fn entities_that_share_a_problem_are_found_with_what_worked() {
    let story = plain_story();
    for (name, text) in [
        ("ash", "Exports time out on large tables. Splitting by month got round it."),
        ("birch", "Their CSV export times out every night."),
        ("cedar", "Invoices show the wrong VAT rate."),
    ] {
        story.memory.entity(name).unwrap().remember(ticket(1, text)).unwrap();
    }
    story.memory.run_jobs().unwrap();
    let found = story.memory.find_facts(FindFacts::default().problem("export timing out")).unwrap().facts;
    let remedies = |fact: &Fact| (fact.entity.clone(), fact.recurrence.as_ref().unwrap().tried.len());
    assert_eq!(found.iter().map(remedies).collect::<Vec<_>>(), [("ash".to_owned(), 1), ("birch".to_owned(), 0)]);
}
