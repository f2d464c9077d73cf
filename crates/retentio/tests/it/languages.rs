//! Other languages than English: what works with no setting, and what the one setting adds.

use retentio::config::{EmbedderProvider, Language};
use retentio::{Config, ListFacts, NewEpisode, Parts, Recall};

use crate::harness::{Story, said, small_talk, time};

fn multilingual(config: &mut Config, parts: &mut Parts) {
    (config.language, *parts) = (Language::Multilingual, Parts::default());
}

fn by_words() -> Story {
    Story::with(|config, parts| (config.embedder.provider, parts.embedder) = (EmbedderProvider::None, None))
}

#[test]
fn a_word_finds_its_other_forms() {
    let story = by_words();
    let turns = [
        ("У меня завтра встреча", "встречу"),
        ("Wir haben uns drei Häuser angesehen", "Haus"),
        ("Reservé dos habitaciones con vistas", "habitación"),
        ("Elle chantait dans une chorale", "chanter"),
        ("Eu comprei os ingressos", "comprar"),
        ("Ho piantato i pomodori nel giardino", "pomodoro"),
        ("Jag har sålt båda bilarna", "bilen"),
        ("Olen ostanut kaksi taloa", "talossa"),
    ];
    story.tell(turns.map(|(turn, _)| NewEpisode::new(turn).session(turn)).into_iter().chain(small_talk()));
    for (turn, query) in turns {
        assert_eq!(story.recall(query).first().map(String::as_str), Some(turn), "{query}");
    }
}

#[test]
fn a_date_in_another_language_finds_what_was_said_then() {
    let story = by_words();
    let days = [("02", "Radieschen"), ("09", "Kürbis"), ("10", "Möhren")];
    story.tell(
        days.map(|(day, crop)| {
            said(&format!("2026-03-{day}T10:00:00Z"), &format!("Ich habe {crop} gesät")).session(day)
        }),
    );
    for (when, crop) in [("vorgestern", "Kürbis"), ("gestern", "Möhren"), ("am 2. März", "Radieschen")] {
        let found = story.recall(Recall::new(format!("Was habe ich {when} gesät?")).now(time("2026-03-11T12:00:00Z")));
        assert!(found[0].contains(crop), "{when}: {found:?}");
    }
}

#[test]
fn facts_keep_the_speakers_words_and_any_language_finds_them() {
    let story = Story::with(multilingual);
    let turns = [
        ("Ich wohne in Köln.", "lives_in", "Köln", "Which city do I live in?"),
        ("Soy alérgica a la penicilina.", "allergic_to", "penicilina", "Welche Allergie habe ich?"),
        ("Je travaille chez Renault.", "works_at", "Renault", "¿En qué empresa trabajo?"),
        ("Eu tenho um papagaio.", "has_pet", "papagaio", "What pet bird do I have?"),
        ("Я обожаю шахматы.", "likes", "шахматы", "Do I enjoy chess?"),
        ("私は看護師です。", "occupation", "看護師", "Am I a nurse?"),
        ("我有糖尿病。", "has_condition", "糖尿病", "Ai-je du diabète ?"),
        ("I drive a Volvo.", "owns", "Volvo", "Какая у меня машина?"),
    ];
    story.tell(turns.map(|(turn, ..)| NewEpisode::new(turn).session(turn)).into_iter().chain(small_talk()));
    let facts = story.ana.facts(ListFacts::default()).unwrap().facts;
    for (turn, predicate, object, question) in turns {
        assert!(facts.iter().any(|fact| fact.predicate == predicate && fact.object == object), "{turn}: {facts:#?}");
        assert_eq!(story.recall(question).first().map(String::as_str), Some(turn), "{question}");
    }
    assert_eq!(story.memory.status(()).unwrap().reranker, None);
}

#[test]
fn a_move_a_task_and_a_wish_are_understood_in_german() {
    let story = Story::with(multilingual);
    story.tell([
        said("2026-03-02T10:00:00Z", "Ich wohne in Bremen."),
        said("2026-03-11T10:00:00Z", "Ich wohne jetzt in Leipzig. Ich muss bis Freitag die Steuererklärung abgeben."),
        said("2026-03-11T10:01:00Z", "Vergiss bitte, dass ich Diabetes habe."),
        said("2026-03-11T10:02:00Z", "Vergiss nicht, dass ich Migräne habe."),
    ]);
    let facts = story.ana.facts(ListFacts::default()).unwrap().facts;
    let of = |predicate: &str| facts.iter().filter(|fact| fact.predicate == predicate).collect::<Vec<_>>();
    assert_eq!(of("lives_in").iter().map(|fact| &fact.object).collect::<Vec<_>>(), ["Leipzig"]);
    assert_eq!(of("to_do")[0].due, Some(time("2026-03-13T00:00:00Z")), "{facts:#?}");
    let has = |word: &str| facts.iter().any(|fact| fact.text.contains(word));
    assert!(has("Migräne") && !has("Diabetes"), "{facts:#?}");
}

#[test]
fn a_store_that_was_begun_in_english_moves_over_with_one_command() {
    let story = Story::new();
    story.tell(small_talk().into_iter().chain([NewEpisode::new("Ich bin allergisch gegen Erdnüsse.")]));
    let warnings = story.memory.status(()).unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.contains(r#"language = "multilingual""#)), "{warnings:?}");

    let moved = story.other_process(multilingual);
    moved.reembed(()).unwrap();
    moved.run_jobs().unwrap();
    let found = moved.entity("ana").unwrap().recall("Can I eat peanuts?").unwrap();
    assert!(found.episodes[0].content.contains("Erdnüsse") && found.degraded.is_empty(), "{found:?}");
    let facts = moved.entity("ana").unwrap().facts(ListFacts::default().predicate("allergic_to")).unwrap().facts;
    assert_eq!(facts[0].text, "The user is allergic to Erdnüsse.");
    assert!(moved.status(()).unwrap().warnings.is_empty());
}
