//! Notes, and what else the reader needs of the engine.

use retentio::{Export, NewFact, Time};

use super::erasure::is_anywhere;
use super::*;

const WORTH_A_NOTE: &str = "The spare key to the boathouse is with the harbourmaster in Quillimane.";

fn notes(entity: &Entity) -> Vec<Fact> {
    facts(entity, history().predicate("note"))
}

#[test]
fn a_note_is_recalled_and_stays_out_of_the_profile() {
    let story = Story::new();
    story.tell([user(WORTH_A_NOTE), user("I like kites.")]);
    story.ana.write_facts(NewFact::new("note", "Call before noon")).unwrap();
    let found = story.ana.recall("Who has the boathouse key?").unwrap().facts.remove(0);
    assert_eq!((found.predicate.as_str(), found.text.contains("harbourmaster in Quillimane")), ("note", true));
    let profile = story.ana.profile(()).unwrap().facts;
    assert_eq!(profile.iter().map(|fact| &fact.object).collect::<Vec<_>>(), ["Call before noon", "kites"]);
}

#[test]
fn a_note_is_hidden_and_then_removed_with_its_episodes_text() {
    let story = Story::new();
    story.tell([user(WORTH_A_NOTE).expires_at(Time::now().plus_seconds(DAY))]);
    let note = notes(&story.ana).remove(0);
    story.memory.advance_clock(2 * DAY);

    assert!(notes(&story.ana).is_empty() && story.ana.fact(note.id.as_str()).is_err());
    assert!(facts(&story.ana, history().known_at(Time::now().plus_seconds(60))).is_empty());
    assert!(!context(&story.ana, "Who has the boathouse key?").contains("Quillimane"));
    for format in ["jsonl", "markdown"] {
        let (request, mut exported) = (serde_json::json!({"format": format}), Vec::new());
        story.memory.export(serde_json::from_value::<Export>(request).unwrap(), &mut exported).unwrap();
        assert!(!String::from_utf8(exported).unwrap().contains("Quillimane"), "{format}");
    }
    story.memory.sweep(()).unwrap();
    assert!(!is_anywhere(&story, "Quillimane"));
}

#[test]
fn a_note_that_was_said_twice_lasts_as_long_as_either_episode() {
    let story = plain_story();
    story.tell([1, 3].map(|days| user(WORTH_A_NOTE).expires_at(Time::now().plus_seconds(days * DAY))));
    story.memory.advance_clock(2 * DAY);
    assert_eq!(notes(&story.ana).len(), 1);
    story.memory.advance_clock(2 * DAY);
    assert!(notes(&story.ana).is_empty());
}

#[test]
fn a_later_policy_reaches_a_note_too() {
    let story = plain_story();
    story.tell([user(WORTH_A_NOTE)]);
    let strict = story.other_process(|config, parts| {
        without_models(config, parts);
        config.forgetting.keep_days = Some(30.0);
    });
    strict.sweep(()).unwrap();
    assert_eq!(notes(&strict.entity("ana").unwrap()).len(), 1);
    strict.advance_clock(31 * DAY);
    assert!(notes(&strict.entity("ana").unwrap()).is_empty());
}

#[test]
fn a_part_belongs_to_the_project_that_another_conversation_named() {
    let said = [("a", "I'm building Tern, a CLI, in Go with Cobra"), ("b", "the web part uses Fiber")];
    let said = said.map(|(session, text)| user(text).session(session));
    for batches in [vec![said.to_vec()], said.map(|turn| vec![turn]).to_vec()] {
        let story = plain_story();
        batches.into_iter().for_each(|batch| drop(story.tell(batch)));
        assert_eq!(
            objects(&story.ana, ListFacts::default().subject("Tern").predicate("built_with")),
            ["cobra", "fiber", "go"]
        );
        assert_eq!(objects(&story.ana, ListFacts::default().predicate("works_on")), ["tern"]);
    }
}
