use retentio::{Context, Mode, NewEpisode, Recall, Role, Visibility};
use serde_json::json;

use crate::harness::{Story, said, small_talk, time};

#[test]
fn every_mode_finds_a_paraphrase() {
    let story = Story::new();
    story.tell(small_talk().into_iter().chain([NewEpisode::new("My dog has been limping since the weekend.")]));
    for mode in [Mode::Fast, Mode::Best, Mode::Classic] {
        assert!(story.recall(Recall::new("injured pet").mode(mode))[0].contains("limping"), "{mode:?}");
    }
}

#[test]
fn other_scripts_and_identifiers_are_found_first() {
    let cases = [
        ("我下午常喝绿茶", "绿茶"),
        ("週末は図書館で勉強します", "図書館"),
        ("주말마다 자전거를 탑니다", "자전거"),
        ("ฉันชอบกินมะม่วงมาก", "มะม่วง"),
        ("We met at the crêperie.", "creperie"),
        ("Ticket TK-2210 is about invoices.", "TK-2210"),
        ("Ticket TK-2211 is about invoices.", "TK-2211"),
        ("The parser is written in C++.", "C++"),
        ("The driver is written in C.", "C"),
        ("We renewed with north-wind.", "north-wind"),
    ];
    let story = Story::new();
    story.tell(small_talk().into_iter().chain(cases.map(|(content, _)| NewEpisode::new(content))));
    for (content, query) in cases {
        assert_eq!(story.recall(query).first().map(String::as_str), Some(content), "{query}");
    }
    for query in ["can't", "\"x", "AND", "(", "", "\0", "*"] {
        assert!(story.ana.recall(Recall::new(query).mode(Mode::Best)).unwrap().degraded.is_empty(), "{query}");
    }
}

#[test]
fn a_detail_is_found_anywhere_in_a_long_message() {
    let details = [
        ("The locker code is 7341.", "What is the locker code?"),
        ("Our ferry leaves from Oban pier.", "Where does the ferry leave from?"),
        ("Grandma's birthday cake must be lemon.", "What flavour is the birthday cake?"),
    ];
    let filler = "The committee reviewed the minutes and found nothing further to discuss at this time. ".repeat(950);
    let story = Story::new();
    story.tell(
        small_talk()
            .into_iter()
            .chain([NewEpisode::new(details.map(|(detail, _)| detail).join(&format!(" {filler}")))]),
    );
    for (detail, query) in details {
        assert!(story.recall(query)[0].len() > 2 * filler.len());
        assert!(story.ana.context(Context::new(query).budget(800)).unwrap().text.contains(detail), "{query}");
    }
}

#[test]
fn each_filter_narrows_the_search() {
    let story = Story::new();
    let metadata = json!({"area": "billing"}).as_object().unwrap().clone();
    story.tell([
        said("2026-01-01", "invoice one").agent("a").session("s1").kind("ticket"),
        said("2026-02-01", "invoice two").role(Role::Note).kind("call").importance(0.9),
        said("2026-03-01", "invoice three").kind("email").metadata(metadata.clone()),
    ]);
    let all = || Recall::new("invoice").min_relevance(0.0);
    for (request, expected) in [
        (all().from_agent("a"), "one"),
        (all().session("s1"), "one"),
        (all().role(Role::Note), "two"),
        (all().kinds(vec!["ticket".into(), "email".into()]), "one three"),
        (all().since(time("2026-02-01")).until(time("2026-03-01")), "two"),
        (all().min_importance(0.8), "two"),
        (all().metadata(metadata), "three"),
    ] {
        let mut found = story.recall(request);
        found.sort();
        assert_eq!(found.join(" ").replace("invoice ", ""), expected);
    }
}

#[test]
fn diversity_passes_over_repeats() {
    let story = Story::new();
    let repeats = (1..=3).map(|day| said(&format!("2026-01-0{day}"), "The export job timed out again."));
    story.tell(small_talk().into_iter().chain(repeats).chain([said("2026-01-05", "An export lost its header row.")]));
    let request = Recall::new("export job timed out").limit(2).min_relevance(0.0);
    assert!(!story.recall(request.clone())[1].contains("header"));
    assert_ne!(story.recall(request.diversity_lambda(0.3))[1], "The export job timed out again.");
}

#[test]
fn private_and_expired_episodes_and_other_scopes_stay_out_of_sight() {
    let story = Story::new();
    story.tell([
        NewEpisode::new("The vault is behind the mirror.").agent("butler").visibility(Visibility::Private),
        NewEpisode::new("The vault opens at noon.").expires_at(retentio::Time::now().plus_seconds(3_600)),
    ]);
    assert_eq!(story.recall(Recall::new("vault").agent("butler")).len(), 2);
    assert_eq!(story.recall(Recall::new("vault").agent("cook")), ["The vault opens at noon."]);
    for other in [story.memory.entity("bo").unwrap(), story.memory.tenant("other").unwrap().entity("ana").unwrap()] {
        assert!(other.recall("vault").unwrap().episodes.is_empty());
    }
    let with_ana = Recall::new("vault").also(vec!["ana".into()]);
    assert_eq!(story.memory.entity("bo").unwrap().recall(with_ana).unwrap().episodes[0].entity, "ana");

    story.memory.advance_clock(3_601);
    assert!(story.recall(Recall::new("vault").now(time("2020-01-01"))).is_empty());
    assert_eq!(story.ana.episodes(()).unwrap().episodes[0].content, "");
}

#[test]
fn the_cache_catches_up_without_reloading_and_keeps_to_its_bound() {
    let story = Story::new();
    for content in ["The kettle leaks.", "The kettle is new."] {
        story.tell([NewEpisode::new(content)]);
        assert!(story.recall("kettle").contains(&content.to_owned()));
    }
    assert_eq!(story.memory.counters().cache_loads, 1);

    let uncached = story.other_process(|config, _| config.cache.megabytes = 0);
    assert_eq!(uncached.entity("ana").unwrap().recall("kettle").unwrap().episodes.len(), 2);
    assert_eq!(uncached.counters().cache_bytes, 0);
}
