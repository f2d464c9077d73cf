//! What depends on more than a turn's words: who speaks, when, in what language, and after what.

use retentio_core::ports::Reading;
use retentio_core::{NewEpisode, Role};

use crate::harness::{brief, episode, extract, reading, turn};

#[test]
fn a_short_answer_is_read_with_its_question() {
    for (question, answer, expected) in [
        ("Is Dr Iyer your dentist?", "Yes", "has_contact(dentist) Dr Iyer"),
        ("Thanks. Is Dr. Iyer still your dentist?", "That's right.", "has_contact(dentist) Dr. Iyer"),
        ("Are you allergic to eggs?", "No", "not allergic_to eggs"),
        ("Do you like opera?", "I do!", "likes opera"),
        ("Do you still work at Acme?", "Not anymore", "ends works_at Acme"),
        ("Where do you live?", "Lisbon", "lives_in Lisbon"),
        ("Which city do you live in?", "In Lisbon.", "lives_in Lisbon"),
        ("What's your favourite film?", "Alien", "favourite(film) Alien"),
        ("Who is your doctor?", "Dr Iyer", "has_contact(doctor) Dr Iyer"),
        ("What do you do for a living?", "Nurse", "occupation nurse"),
        ("How many plants do you have?", "Twelve", "count(plants) Twelve plants"),
        ("Which database do you use?", "Postgres", "uses Postgres"),
        ("How often do you swim?", "Twice a week", "frequency(swim) twice a week"),
        ("Would you like a cat?", "Yes", ""),
        ("Do you live in Bonn? Do you like jazz?", "Yes", ""),
        ("Do you like tea or coffee?", "Yes", ""),
        ("Where do you live?", "I'd rather not say", ""),
        ("What is your name?", "ok thanks", ""),
    ] {
        let (earlier, turns) = ([turn(Role::Assistant, question)], [turn(Role::User, answer)]);
        let extraction = extract(&Reading { earlier: &earlier, ..reading(&turns) });
        assert_eq!(brief(&extraction).to_lowercase(), expected.to_lowercase(), "{question} {answer}");
        for finding in extraction.findings.into_iter().filter(|finding| finding.claim.confidence > 0.0) {
            assert_eq!((finding.episode, finding.read), (turns[0].id.clone(), vec![earlier[0].id.clone()]));
            assert_eq!(finding.claim.quote, answer);
        }
    }
}

#[test]
fn a_pronoun_may_look_back_one_turn_which_is_then_listed_as_read() {
    let turns = [
        turn(Role::User, "My project is called Tern"),
        turn(Role::Assistant, "Nice."),
        turn(Role::User, "It is written in Zig"),
    ];
    let extraction = extract(&reading(&turns));
    assert_eq!(brief(&extraction), "works_on Tern; Tern: built_with Zig");
    assert!(extraction.findings[0].read.is_empty());
    assert_eq!(extraction.findings[1].read, [turns[0].id.clone()]);
}

#[test]
fn a_quarantined_turn_is_neither_read_nor_leaned_on() {
    let mut held = turn(Role::User, "My sister Ana is a nurse");
    held.quarantined = true;
    assert_eq!(brief(&extract(&reading(&[held, turn(Role::User, "She lives in Porto")]))), "note She lives in Porto");
}

#[test]
fn the_speaker_is_their_id_else_their_name_unless_an_alias_of_the_entity() {
    let said = || NewEpisode::new("I live in Bath");
    let turns = [said().name("Mo"), said().name("Mo").speaker_id("s7"), said().name("Kit")].map(episode);
    let extraction = extract(&Reading { aliases: &["kit".to_owned()], ..reading(&turns) });
    assert_eq!(brief(&extraction), "Mo: lives_in Bath; s7: lives_in Bath; lives_in Bath");
    assert_eq!(extraction.findings[1].claim.text, "Mo lives in Bath.");
}

#[test]
fn yesterday_is_the_speakers_yesterday() {
    for (time, start) in [
        ("2026-05-02T00:20:00+09:00", "2026-05-01T00:00:00+09:00"),
        ("2021-07-09T23:40:00-07:00", "2021-07-08T00:00:00-07:00"),
    ] {
        let turns = [episode(NewEpisode::new("I saw the optician yesterday").time(time.parse().unwrap()))];
        assert_eq!(extract(&reading(&turns)).findings[0].claim.valid_from.unwrap().to_string(), start);
    }
}

#[test]
fn an_appointment_ends_with_its_day() {
    let claim =
        extract(&reading(&[turn(Role::User, "I have a dentist appointment tomorrow at 3pm")])).findings.remove(0).claim;
    assert_eq!(claim.object, "on 19 March 2026 at 3pm");
    assert_eq!(claim.valid_until.unwrap().to_string(), "2026-03-20T00:00:00Z");
}

#[test]
fn other_languages_are_counted_and_short_english_is_not() {
    let foreign = [
        "Ich wohne jetzt in Köln",
        "Je vis à Lyon",
        "J'adore les olives",
        "Hola, me llamo Pedro",
        "Tengo dos perros",
        "Vivo a Roma da tre anni",
        "Ik woon in Utrecht",
        "Я живу в Казани",
        "我住在上海",
    ];
    let english = [
        "ok",
        "no me",
        "LGTM ship it",
        "Kubernetes Terraform Ansible",
        "I love crème brûlée",
        "I live in 東京 now",
        "TK-1042",
        "Los Angeles",
        "São Paulo",
    ];
    for (texts, count) in [(foreign, 1), (english, 0)] {
        for text in texts {
            assert_eq!(extract(&reading(&[turn(Role::User, text)])).unsupported_language, count, "{text}");
        }
    }
}

#[test]
fn only_a_long_turn_is_summarised_and_in_its_own_words() {
    let point = "The invoice export fails whenever the invoice has a foreign currency.";
    let filler: String = (0..90).map(|step| format!("And then it was just so, for try{step}. ")).collect();
    let long = format!("{filler}{point} Finance needs the export and each invoice by Friday.");
    let summary = extract(&reading(&[turn(Role::User, &long)])).summary.unwrap();
    assert!(summary.contains("invoice") && long.contains(&summary) && !summary.contains("just so"), "{summary}");
    assert_eq!(extract(&reading(&[turn(Role::User, point)])).summary, None);
}
