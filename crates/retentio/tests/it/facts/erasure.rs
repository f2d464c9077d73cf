//! What is erased is nowhere: in no read, no prompt, no other process and no file.

use retentio::{Code, Forget, InvalidateFact, ListAudit, NewFact, Pause, Visibility};
use retentio_store::Store;
use retentio_store::testing::Backend;

use super::model::{Scripted, likings};
use super::*;
use crate::harness::{backend, small_talk};

/// Whether any read returns the word, any row holds it, or the bytes of a SQLite store do.
pub fn is_anywhere(story: &Story, word: &str) -> bool {
    let (ana, address) = (&story.ana, story.config.store.as_deref().unwrap());
    let reads = (
        ana.recall(word),
        ana.context(word),
        ana.facts(history()),
        ana.graph(()),
        ana.episodes(retentio::ListEpisodes::default().include_private(true).newest_first(true)),
        story.memory.audit(()),
    );
    let (store, scope) = (Store::open(address).unwrap(), retentio_core::Tenant::default().entity("ana").unwrap());
    let mut db = store.read().unwrap();
    let rows =
        (db.episodes_since(&scope, 0).unwrap(), db.assertions(&scope).unwrap(), db.facts_since(&scope, 0).unwrap());
    let mut texts = vec![format!("{reads:?} {rows:?}")];
    if backend() == Backend::Sqlite {
        // By another process: closing a file here would release this process's locks on it.
        let files = std::fs::read_dir(std::path::Path::new(address).parent().unwrap()).unwrap();
        let bytes =
            std::process::Command::new("cat").args(files.map(|file| file.unwrap().path())).output().unwrap().stdout;
        assert!(bytes.windows(6).any(|it| it == b"SQLite"));
        texts.push(String::from_utf8_lossy(&bytes).into_owned());
    }
    texts.iter().any(|text| text.to_lowercase().contains(&word.to_lowercase()))
}

fn vectors(story: &Story) -> usize {
    let store = Store::open(story.config.store.as_deref().unwrap()).unwrap();
    store
        .read()
        .unwrap()
        .vector_keys(&retentio_core::Tenant::default().entity("ana").unwrap(), 0, i64::MAX)
        .unwrap()
        .len()
}

#[test]
fn erasing_the_only_episode_that_names_someone_leaves_no_trace_of_them() {
    let story = Story::new();
    story.tell(small_talk());
    let vectors_before = vectors(&story);
    let id = story.tell([user("My doctor is Dr Quenneville.")]).remove(0);
    story.ana.invalidate(InvalidateFact::new(fact_with(&story.ana, "Quenneville").id).reason("retired")).unwrap();
    let paused =
        story.ana.pause(Pause::from(story.ana.context("my doctor").unwrap().working_memory().unwrap())).unwrap();
    story.memory.run_jobs().unwrap();

    let rehearsed = story.ana.forget(Forget::episode(&id).dry_run(true)).unwrap();
    assert!(is_anywhere(&story, "Quenneville") && rehearsed.audit_id.is_none());
    let embedded = story.memory.counters().texts_embedded;
    let forgotten = story.ana.forget(Forget::episode(&id)).unwrap();
    assert_eq!(forgotten.erased, rehearsed.erased);
    assert_eq!((forgotten.erased.episodes, forgotten.erased.facts, forgotten.erased.paused), (1, 1, 1));
    assert!(!is_anywhere(&story, "Quenneville") && !forgotten.files_pending);
    assert_eq!((vectors(&story), story.memory.counters().texts_embedded), (vectors_before, embedded));
    assert_eq!(story.ana.resume(paused.id.as_str()).unwrap_err().code, Code::NotFound);
    assert_eq!(story.ana.forget(Forget::episode(&id)).unwrap_err().code, Code::NotFound);

    let audit = |entity: &str| story.memory.audit(ListAudit::default().entity(entity)).unwrap().records;
    assert_eq!((Some(&audit("ana")[0].id), audit("ben").len()), (forgotten.audit_id.as_ref(), 0));
}

#[test]
fn erasing_a_question_erases_what_its_answer_meant_and_an_import_does_not_bring_it_back() {
    let story = Story::new();
    let file = || [assistant("Is Dr Okonkwo your doctor?").external_id("1"), user("Yes").external_id("2")];
    let ids = story.tell(file());
    assert_eq!(fact_with(&story.ana, "Okonkwo").sources, [ids[1].clone()]);
    assert_eq!(story.ana.forget(Forget::episode(&ids[0])).unwrap().requeued, 1);
    story.tell(file());
    assert!(!is_anywhere(&story, "Okonkwo"));
    assert_eq!((story.ana.episodes(()).unwrap().episodes.len(), vectors(&story)), (1, 1));
}

#[test]
fn an_entity_erased_while_its_job_runs_is_not_written_back() {
    let llm = Scripted::new();
    let story = Story::with(|_, parts| llm.install(parts));
    story.ana.remember("I like zugzwangery").unwrap();
    assert_eq!(story.recall("zugzwangery").len(), 1);
    let ana = story.ana.clone();
    llm.will(move |document| {
        assert_eq!(ana.forget(Forget::everything()).unwrap().erased.episodes, 1);
        Ok(likings(document))
    });
    story.memory.run_jobs().unwrap();
    llm.will(|document| Ok(likings(document)));

    assert!(!is_anywhere(&story, "zugzwangery"));
    assert_eq!((story.memory.entities(()).unwrap().entities, story.memory.queue().unwrap().pending), (vec![], 0));
    story.tell([user("I like chess")]);
    assert!(!llm.shown()[1].to_string().contains("zugzwangery"));
}

#[test]
fn another_process_serves_only_what_came_after_an_erasure() {
    let story = plain_story();
    let other = story.other_process(without_models).entity("ana").unwrap();
    story.tell([user("I live in Split.")]);
    assert_eq!(objects(&other, ()), ["split"]);
    story.ana.forget(Forget::everything()).unwrap();
    story.tell([user("I live in Zadar.")]);
    assert_eq!(objects(&other, history()), ["zadar"]);
    assert!(!context(&other, "Where do I live? Split?").contains("Split"));
}

#[test]
fn erasing_a_session_leaves_the_turns_between_its_own() {
    let story = plain_story();
    let turn = |number: usize| {
        let (session, word) = if number.is_multiple_of(3) { ("erased", "xanthic") } else { ("kept", "common") };
        user(&format!("I like {word} tune {number}. {}", "la ".repeat(number * 37 % 200))).session(session)
    };
    for batch in 0..3 {
        story.tell((batch * 100..(batch + 1) * 100).map(turn));
    }
    assert_eq!(story.ana.forget(Forget::session("erased")).unwrap().erased.episodes, 100);
    assert!(!is_anywhere(&story, "xanthic") && is_anywhere(&story, "common"));
    assert!(!story.memory.status(()).unwrap().files_pending);
}

#[test]
fn erasing_a_person_takes_their_turns_and_what_others_said_of_them() {
    let story = plain_story();
    story.tell([
        user("I am allergic to kiwi.").name("Wendeline"),
        user("My manager is Wendeline. I live in Bonn.").name("Karl"),
        user("I play tennis.").name("Karl"),
    ]);
    story.ana.write_facts(NewFact::new("lives_in", "Ulm").subject("Wendeline")).unwrap();
    let forgotten = story.ana.forget(Forget::person("wendeline")).unwrap();
    assert_eq!((forgotten.erased.episodes, forgotten.erased.facts, forgotten.erased.edited), (1, 3, 1));

    story.ana.consolidate(()).unwrap();
    story.memory.run_jobs().unwrap();
    assert_eq!(objects(&story.ana, history()), ["bonn", "tennis"]);
    assert!(!is_anywhere(&story, "Wendeline"));
}

#[test]
fn erasing_a_person_leaves_what_a_language_model_learned_of_others_beside_them() {
    let llm = Scripted::new();
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        llm.install(parts);
    });
    story.tell([user("I like kites").name("Wendeline").session("s"), user("I like chess").name("Karl").session("s")]);
    assert_eq!(objects(&story.ana, ()), ["chess", "kites"]);
    llm.will(|_| Err(retentio::Error::new(Code::ModelRefused, "the provider is down")));
    story.ana.forget(Forget::person("Wendeline")).unwrap();
    story.memory.run_jobs().unwrap();
    assert_eq!(objects(&story.ana, history()), ["chess"]);
}

#[test]
fn an_erasure_names_one_thing_and_an_agent_reaches_only_what_it_can_see() {
    let story = plain_story();
    let id =
        story.tell([user("I like karaoke.").session("s").agent("coach").visibility(Visibility::Private)]).remove(0);
    let code = |request: Forget| story.ana.forget(request).unwrap_err().code;
    assert_eq!(code(Forget::default()), Code::InvalidInput);
    assert_eq!(code(Forget::person("Ana")), Code::InvalidInput);
    assert_eq!(code(Forget::episode(id).agent("tutor")), Code::NotFound);
    assert_eq!(story.ana.forget(Forget::everything().agent("tutor")).unwrap().erased.episodes, 0);
    assert_eq!(story.ana.forget(Forget::session("s").agent("tutor")).unwrap().erased.episodes, 0);
    assert_eq!(story.memory.entity("nobody").unwrap().forget(Forget::everything()).unwrap().erased.episodes, 0);
    assert_eq!((story.ana.describe(()).unwrap().episodes, story.memory.audit(()).unwrap().records), (1, vec![]));
}
