use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A Wednesday.
const NOW: &str = "2026-03-11T15:00:00Z";

fn read(text: &str, now: &str) -> Vec<String> {
    let show = |found: Mention| {
        format!("{}: {} {}", &text[found.span], found.start.local().date(), found.end.plus_seconds(-1).local().date())
    };
    find(text, now.parse().unwrap()).into_iter().map(show).collect()
}

#[test]
fn reads_everyday_phrases_of_other_languages() {
    let lines = include_str!("foreign/examples.txt").lines().filter(|line| !line.starts_with('#'));
    let examples = lines.map(|line| line.split_once(" = ").unwrap_or((line, "")));
    let results = examples.map(|(text, expected)| (text, expected, read(text, NOW).join("; ")));
    let wrong: Vec<_> = results.filter(|(_, expected, found)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn reads_each_kind_of_phrase() {
    for (text, expected) in [
        ("logged 2025-12-01T10:00:00Z", "2025-12-01T10:00:00Z: 2025-12-01 2025-12-01"),
        ("it is 2026-07-25/26", "2026-07-25/26: 2026-07-25 2026-07-26"),
        ("2026-07-30/08-02", "2026-07-30/08-02: 2026-07-30 2026-08-02"),
        ("2026-12-30/2027-01-02", "2026-12-30/2027-01-02: 2026-12-30 2027-01-02"),
        ("on 25–26 July 2026", "25–26 July 2026: 2026-07-25 2026-07-26"),
        ("July 25-26th, 2026", "July 25-26th, 2026: 2026-07-25 2026-07-26"),
        ("25 to 26 July 2026", "25 to 26 July 2026: 2026-07-25 2026-07-26"),
        ("moved from 25 to 26 July 2026", "26 July 2026: 2026-07-26 2026-07-26"),
        ("on 3/4/2025.", "3/4/2025: 2025-03-04 2025-03-04"),
        ("on 3.4.2025", "3.4.2025: 2025-04-03 2025-04-03"),
        ("on 25/12/2025", "25/12/2025: 2025-12-25 2025-12-25"),
        ("on Oct. 31st, 2022", "Oct. 31st, 2022: 2022-10-31 2022-10-31"),
        ("Friday, 7th of July 2023", "Friday, 7th of July 2023: 2023-07-07 2023-07-07"),
        ("it was on 20 March", "20 March: 2025-03-20 2025-03-20"),
        ("the show is on 20 March", "20 March: 2026-03-20 2026-03-20"),
        ("I'll move in September", "September: 2026-09-01 2026-09-30"),
        ("we met in May", "May: 2025-05-01 2025-05-31"),
        ("in June last year", "June last year: 2025-06-01 2025-06-30"),
        ("since 2019", "2019: 2019-01-01 2019-12-31"),
        ("the summer of 2024", "summer of 2024: 2024-06-01 2024-08-31"),
        ("last winter", "last winter: 2025-12-01 2026-02-28"),
        ("this summer", "this summer: 2026-06-01 2026-08-31"),
        ("last March", "last March: 2025-03-01 2025-03-31"),
        ("in mid-June 2025", "mid-June 2025: 2025-06-11 2025-06-20"),
        ("the last week of August 2025", "last week of August 2025: 2025-08-25 2025-08-31"),
        ("last Tuesday", "last Tuesday: 2026-03-10 2026-03-10"),
        ("last Wednesday", "last Wednesday: 2026-03-04 2026-03-04"),
        ("next Friday", "next Friday: 2026-03-13 2026-03-13"),
        ("I ran on Sunday", "Sunday: 2026-03-08 2026-03-08"),
        ("I will run on Sunday", "Sunday: 2026-03-15 2026-03-15"),
        ("Friday next week", "Friday next week: 2026-03-20 2026-03-20"),
        ("last week", "last week: 2026-03-02 2026-03-08"),
        ("last weekend", "last weekend: 2026-03-07 2026-03-08"),
        ("last night", "last night: 2026-03-10 2026-03-10"),
        ("in the past two weeks", "past two weeks: 2026-02-25 2026-03-11"),
        ("three weeks ago", "three weeks ago: 2026-02-18 2026-02-18"),
        ("a couple of months ago", "a couple of months ago: 2026-01-01 2026-01-31"),
        ("a few days ago", "a few days ago: 2026-03-06 2026-03-09"),
        ("I'll know in 2 days", "2 days: 2026-03-13 2026-03-13"),
        ("the day before yesterday", "the day before yesterday: 2026-03-09 2026-03-09"),
        ("the week before last", "the week before last: 2026-02-23 2026-03-01"),
        ("the Friday before 4 March 2026", "the Friday before 4 March 2026: 2026-02-27 2026-02-27"),
    ] {
        assert_eq!(read(text, NOW), [expected], "{text}");
    }
}

#[test]
fn leaves_alone_what_only_looks_like_a_time() {
    for text in [
        "This may help April and June",
        "those 2 may differ",
        "we sat in the sun",
        "it costs 2000 euros",
        "version 1.2.3 on 10.0.0.1",
        "I read it in two days",
        "my last day at work",
        "a stall in the Spring Fair",
        "they march to the fall of Rome",
    ] {
        assert_eq!(read(text, NOW), [""; 0], "{text}");
    }
}

#[test]
fn yesterday_is_the_speakers_yesterday() {
    let found = find("I had a filling done yesterday", "2026-03-10T00:30+09:00".parse().unwrap());
    assert_eq!(found[0].start.to_string(), "2026-03-09T00:00:00+09:00");
    assert_eq!(found[0].end.to_string(), "2026-03-10T00:00:00+09:00");
    assert!(found[0].relative);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn mentions_are_in_order_and_inside_the_text(
        text in prop_oneof![
            "((the|last|next|this|of|in|a|few|9999|0|31st|2024|May|Feb|week|years|ago|before|late|Sunday|winter|é|1/2/2024)[ .,-]){0,24}",
            "((vor|3|Tagen|Mai|letzte|Woche|Freitag|ich|hace|semana|pasada|через|неделю|назад|2024|году)[ .]){0,24}",
            "(上周|周|五|十|日|月|年|2024|〇|3|前|后|底|去年|每|の|来週|金曜|。|9999){0,24}",
        ],
        now in prop_oneof![Just("0001-01-02"), Just(NOW), Just("9998-12-30")],
    ) {
        let mut reached = 0;
        for found in find(&text, now.parse().unwrap()) {
            prop_assert!(found.span.start >= reached && text.get(found.span.clone()).is_some());
            prop_assert!(found.start <= found.end);
            reached = found.span.end;
        }
    }
}
