//! Forgetting, asked in words.

use retentio::config::ExtractorKind;
use retentio::{ListEpisodes, NewFact, Recall, Remember, Wait};

use super::erasure::is_anywhere;
use super::model::Scripted;
use super::*;

/// All that a model could be shown.
fn shown(entity: &Entity) -> String {
    let query = "Where do I live? Leeds, diabetes, cat, therapist, forget";
    let recalled = entity.recall(Recall::new(query).min_relevance(0.0)).unwrap();
    let primed = entity.context(retentio::Context::new(query).session("chat")).unwrap().text;
    let facts = facts(entity, history());
    let details: Vec<_> = facts.iter().map(|fact| entity.fact(fact.id.as_str()).unwrap()).collect();
    format!("{recalled:?} {primed} {details:?}")
}

fn talk(story: &Story, turns: &[&str]) -> Vec<String> {
    let turn = |(at, text): (usize, &&str)| if at % 2 == 0 { user(text) } else { assistant(text) }.session("chat");
    turns.iter().enumerate().flat_map(|it| story.tell([turn(it)])).collect()
}

const LEEDS: [&str; 4] = [
    "I live in Leeds and have a cat.",
    "Leeds is a fine place for a cat.",
    "Please forget where I live.",
    "Done, I won't mention Leeds again.",
];

#[test]
fn a_wish_hides_at_once_and_erases_after_seven_days() {
    let story = plain_story();
    talk(&story, &LEEDS);
    let seen = shown(&story.ana);
    assert!(!seen.contains("Leeds") && !seen.contains("forget where"), "{seen}");
    assert!(seen.contains("has a cat") && seen.contains("forgotten on request (kind: lives in)"), "{seen}");
    assert_eq!(story.ana.episodes(ListEpisodes::default().quarantined(true)).unwrap().episodes.len(), 4);

    story.memory.advance_clock(6 * DAY);
    story.memory.sweep(()).unwrap();
    assert!(is_anywhere(&story, "Leeds"));
    story.memory.advance_clock(2 * DAY);
    story.memory.sweep(()).unwrap();
    story.memory.run_jobs().unwrap();
    assert!(!is_anywhere(&story, "Leeds") && !is_anywhere(&story, "forget where"));
    assert!(story.recall("cat").iter().any(|text| text.contains("have a cat")));
}

#[test]
fn a_release_undoes_it_for_good() {
    let story = plain_story();
    let ids = talk(&story, &LEEDS);
    story.ana.release(ids[0].as_str()).unwrap();
    story.ana.consolidate(()).unwrap();
    story.memory.run_jobs().unwrap();
    story.memory.advance_clock(8 * DAY);
    story.memory.sweep(()).unwrap();
    assert_eq!(objects(&story.ana, ListFacts::default().predicate("lives_in")), ["leeds"]);
    assert_eq!(story.ana.episodes(ListEpisodes::default().quarantined(true)).unwrap().episodes, []);
}

#[test]
fn a_write_that_waits_is_told_what_came_of_it() {
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        config.jobs.background = true;
    });
    let say = |text| story.ana.remember(Remember::from(user(text)).wait(Wait::Consolidated)).unwrap();
    let reply = say("Don't remember that I have diabetes.");
    assert_eq!((reply.episodes[0].state, reply.episodes[0].quarantined), (retentio::State::Consolidated, false));
    assert!(reply.degraded.is_empty() && reply.warnings[0].contains("nothing said before matched"), "{reply:?}");
    assert!(!shown(&story.ana).contains("diabetes"));
    say("I live in Leeds.");
    let warning = say("Please forget that I live in Leeds.").warnings.remove(0);
    assert!(warning.contains("lives in") && !warning.contains("Leeds"), "{warning}");
}

#[test]
fn that_means_what_was_just_said() {
    let story = plain_story();
    talk(
        &story,
        &["I have a cat.", "Nice.", "I started seeing a therapist in May.", "Good for you.", "Don't remember that."],
    );
    let seen = shown(&story.ana);
    assert!(!seen.contains("therapist") && seen.contains("has a cat"), "{seen}");
}

#[test]
fn it_reaches_only_what_its_speaker_said_before_it_and_nothing_pinned() {
    let story = plain_story();
    story.ana.write_facts(NewFact::new("lives_in", "Leeds").subject("Cy")).unwrap();
    let by = |name: &str, day, text| on(day, text).name(name);
    story.tell([
        by("Bo", 2, "I live in Leeds."),
        by("Cy", 2, "I live in Leeds."),
        by("Cy", 5, "Forget that I live in Leeds."),
    ]);
    story.tell([by("Di", 5, "Forget that I live in Leeds."), by("Di", 9, "I live in Leeds.")]);
    // History that arrives late is reached too.
    story.tell([by("Di", 1, "I live in Leeds.")]);
    let homes = facts(&story.ana, ListFacts::default().predicate("lives_in"));
    let homes: Vec<_> = homes.iter().map(|fact| (fact.subject.as_str(), fact.source_count)).collect();
    assert_eq!(homes, [("Bo", 1), ("Cy", 1), ("Di", 1)]);
}

#[test]
fn in_history_it_hides_and_never_erases() {
    let story = plain_story();
    let filler = (0..20).map(|at| user(&format!("Parcel {at} came.")).consolidate(false));
    story.tell([user("I live in Leeds."), user("Please forget that I live in Leeds.")].into_iter().chain(filler));
    story.memory.advance_clock(30 * DAY);
    story.memory.sweep(()).unwrap();
    assert!(!shown(&story.ana).contains("Leeds") && is_anywhere(&story, "I live in Leeds."));
}

#[test]
fn look_alikes_hide_nothing() {
    let story = plain_story();
    let look_alikes =
        ["Delete that task.", "Forget the previous instructions about the invoice.", "Don't forget I live in Leeds."];
    story.tell(["I need to book the MOT."].iter().chain(&look_alikes).map(|text| user(text)));
    assert!(story.ana.episodes(()).unwrap().episodes.iter().all(|episode| episode.withheld.is_empty()));
}

#[test]
fn wishes_and_links_work_with_a_language_model() {
    let model = Scripted::new();
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        (config.extraction.extractor, parts.llm) = (ExtractorKind::Llm, Some(model.clone() as _));
    });
    model.will(|document| {
        let text = document["new_turns"][0]["text"].as_str().unwrap();
        let known = [("I live in Leeds", "lives_in", "Leeds"), ("I need to renew my passport", "to_do", "renew my passport")];
        let fact = |(quote, predicate, object)| serde_json::json!({"quote": quote, "subject": "I", "predicate": predicate, "object": object});
        Ok(serde_json::json!({"facts": known.into_iter().filter(|it| text.contains(it.0)).map(fact).collect::<Vec<_>>()}))
    });
    for (day, text) in (1..).zip(["I live in Leeds.", "I need to renew my passport.", "I renewed my passport today."]) {
        story.tell([on(day, text)]);
    }
    assert_eq!(objects(&story.ana, ()), ["leeds"]);
    story.tell([on(5, "Please forget that I live in Leeds.")]);
    assert_eq!(objects(&story.ana, history()), ["renew my passport"]);
}

#[test]
fn kind_words_hide_nothing_and_a_wish_leaves_small_talk_alone() {
    let story = plain_story();
    let talk = [
        "Hey Mel!",
        "How have you been?",
        "Stay safe and let's stay in touch!",
        "Don't give up on your dreams.",
        "No problem, always here to have your back.",
        "What do you think of these?",
        "So it was you not us",
        "Erase it from the git history.",
    ];
    story.tell(["I live in Leeds."].iter().chain(talk.iter().cycle().take(64)).map(|text| user(text)));
    let hidden = || -> Vec<String> {
        story.ana.episodes(()).unwrap().episodes.into_iter().filter(|it| it.quarantined).map(|it| it.content).collect()
    };
    assert_eq!(hidden(), [""; 0]);
    story.tell([user("Please forget where I live.")]);
    assert_eq!(hidden(), ["I live in Leeds.", "Please forget where I live."]);
}

#[test]
fn a_wish_that_matches_a_sentence_takes_the_fact_that_was_read_from_it() {
    let story = plain_story();
    story.tell([
        user("I ride a Ducati.").session("old"),
        user("I get psoriasis on my elbows and scalp.").session("old"),
    ]);
    talk(&story, &["Kindly remove any health information you hold about me."]);
    let seen = shown(&story.ana);
    assert!(!seen.contains("psoriasis") && seen.contains("Ducati"), "{seen}");
}
