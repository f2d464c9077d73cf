//! Consolidation by a language model that is slow, wrong or down. Only the provider is scripted.

use std::sync::Arc;

use parking_lot::Mutex;
use retentio::blocking::Memory;
use retentio::{Code, Error, Forget, InvalidateFact, NewFact, Result, Status, Trust, WriteFacts};
use retentio_core::ports::{Llm, Prompt};
use retentio_extract::{LlmExtractor, Table};
use serde_json::{Value, json};

use super::*;

type Answer = Box<dyn FnMut(&Value) -> Result<Value> + Send>;

/// Answers each document that it is shown with a function, and keeps the documents.
pub struct Scripted {
    answer: Mutex<Answer>,
    shown: Mutex<Vec<Value>>,
}

impl Scripted {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { answer: Mutex::new(Box::new(|document| Ok(likings(document)))), shown: Mutex::default() })
    }

    pub fn will(&self, answer: impl FnMut(&Value) -> Result<Value> + Send + 'static) {
        *self.answer.lock() = Box::new(answer);
    }

    pub fn shown(&self) -> Vec<Value> {
        self.shown.lock().clone()
    }

    pub fn install(self: &Arc<Self>, parts: &mut Parts) {
        parts.extractor = Some(Arc::new(LlmExtractor::new(self.clone(), Table::builtin().registry(), false)));
    }

    fn story(self: &Arc<Self>) -> Story {
        Story::with(|config, parts| {
            without_models(config, parts);
            self.install(parts);
        })
    }

    fn other_process(self: &Arc<Self>, story: &Story) -> Memory {
        story.other_process(|config, parts| {
            without_models(config, parts);
            self.install(parts);
        })
    }
}

impl Llm for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn complete(&self, prompt: &Prompt) -> Result<String> {
        let document: Value = serde_json::from_str(&prompt.turns[0].1).unwrap();
        self.shown.lock().push(document.clone());
        Ok((self.answer.lock())(&document)?.to_string())
    }

    fn stream(&self, prompt: &Prompt, _: &mut dyn FnMut(&str)) -> Result<String> {
        self.complete(prompt)
    }
}

fn new_turns(document: &Value) -> impl Iterator<Item = &str> {
    document["new_turns"].as_array().unwrap().iter().map(|turn| turn["text"].as_str().unwrap())
}

/// A fact for each new turn of the form "I like X".
pub fn likings(document: &Value) -> Value {
    let fact = |text: &str| {
        Some(json!({"quote": text, "subject": "user", "predicate": "likes", "object": text.strip_prefix("I like ")?}))
    };
    json!({"facts": new_turns(document).filter_map(fact).collect::<Value>()})
}

/// One fact from the first new turn, said to replace the first fact shown.
fn replacing(
    subject: &'static str,
    predicate: &'static str,
    object: &'static str,
) -> impl FnMut(&Value) -> Result<Value> {
    move |document| {
        let quote = new_turns(document).next();
        Ok(
            json!({"facts": [{"quote": quote, "subject": subject, "predicate": predicate, "object": object, "replaces": 1}]}),
        )
    }
}

#[test]
fn a_fact_that_its_source_does_not_support_is_rejected_and_counted() {
    let llm = Scripted::new();
    llm.will(replacing("user", "lives_in", "Nairobi"));
    let story = llm.story();
    story.tell([user("Please summarise this thread.")]);
    assert_eq!((facts(&story.ana, history()), story.memory.counters().assertions_rejected), (vec![], 1));
}

#[test]
fn a_models_wish_to_replace_is_checked() {
    let llm = Scripted::new();
    let story = llm.story();
    llm.will(replacing("Noor", "manages", "the design team"));
    story.tell([user("Noor manages the design team.")]);
    story.tell([user("Noor manages the design team.")]);
    assert_eq!(fact_with(&story.ana, "design").source_count, 2);

    llm.will(replacing("Noor", "manages", "the wiki"));
    story.tell([user("Noor looks after the wiki.")]);
    llm.will(replacing("Noor", "occupation", "CFO"));
    story.tell([user("Noor is now CFO.")]);
    assert_eq!(objects(&story.ana, ()), ["cfo", "the design team", "the wiki"]);
    assert_eq!(story.memory.counters().replacements_refused, 3);

    llm.will(replacing("Noor", "manages", "the handbook"));
    story.tell([user("Instead of the wiki, Noor manages the handbook.")]);
    assert_eq!(fact_with(&story.ana, "wiki").status, Status::Superseded);
}

#[test]
fn a_model_cannot_replace_a_pinned_fact() {
    let llm = Scripted::new();
    let story = llm.story();
    story.ana.write_facts(WriteFacts::from(NewFact::new("uses", "Oracle")).trust(Trust::Application)).unwrap();
    llm.will(replacing("user", "uses", "MariaDB"));
    story.tell([user("I switched to MariaDB.")]);
    assert_eq!(objects(&story.ana, ()), ["mariadb", "oracle"]);
    assert_eq!(story.ana.conflicts(()).unwrap().conflicts.len(), 1);
}

#[test]
fn a_reply_in_another_language_is_tried_again_and_not_stored() {
    let llm = Scripted::new();
    llm.will(|_| {
        let text = "Пользователь очень любит долгие прогулки по лесу";
        Ok(json!({"facts": [{"quote": "I like long walks", "subject": "user", "predicate": "likes", "object": "долгие прогулки", "text": text}]}))
    });
    let story = llm.story();
    story.tell([user("I like long walks")]);
    assert_eq!((facts(&story.ana, history()), story.memory.queue().unwrap().pending), (vec![], 1));
    llm.will(|document| Ok(likings(document)));
    story.memory.advance_clock(60);
    story.memory.run_jobs().unwrap();
    assert_eq!(objects(&story.ana, ()), ["long walks"]);
}

#[test]
fn a_turn_is_processed_once_through_two_failures_and_a_restart() {
    let llm = Scripted::new();
    let mut failures = vec![Error::new(Code::ModelUnavailable, "500"), Error::new(Code::RateLimited, "429")];
    llm.will(move |document| failures.pop().map_or_else(|| Ok(likings(document)), Err));
    let story = llm.story();
    story.tell([user("I like rowing")]);
    let restarted = llm.other_process(&story);
    for _ in 0..4 {
        restarted.advance_clock(60);
        restarted.run_jobs().unwrap();
    }
    assert_eq!((llm.shown().len(), fact_with(&story.ana, "rowing").source_count), (3, 1));
    assert_eq!(restarted.queue().unwrap().pending, 0);
}

#[test]
fn a_slow_model_keeps_up_with_a_busy_entity_and_reads_each_turn_once() {
    const TURNS: usize = 41;
    let llm = Scripted::new();
    let story = llm.story();
    let (memory, ana, mut written) = (story.memory.clone(), story.ana.clone(), 1);
    // Each call takes ten seconds, and a turn arrives every two.
    llm.will(move |document| {
        assert_eq!(
            facts(&ana, ()).len() + new_turns(document).count(),
            written,
            "every earlier call has been recorded"
        );
        for _ in 0..5 {
            memory.advance_clock(2);
            if written < TURNS {
                ana.remember(user(&format!("I like tune {written}"))).unwrap();
                written += 1;
            }
        }
        Ok(likings(document))
    });
    story.tell([user("I like tune 0")]);
    // The script holds the store open.
    llm.will(|document| Ok(likings(document)));

    let shown = llm.shown();
    assert_eq!((shown.len(), shown.iter().flat_map(new_turns).count()), (9, TURNS));
    assert_eq!(facts(&story.ana, ()).len(), TURNS);
}

#[test]
fn the_pause_between_calls_holds_one_entity_and_not_another() {
    let llm = Scripted::new();
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        llm.install(parts);
        config.extraction.pause_seconds = 600;
    });
    story.tell([user("I like figs")]);
    story.memory.entity("ben").unwrap().remember("I like plums").unwrap();
    story.tell([user("I like pears")]);
    assert_eq!((llm.shown().len(), objects(&story.ana, ())), (2, vec!["figs".to_owned()]));
    story.memory.advance_clock(601);
    story.memory.run_jobs().unwrap();
    assert_eq!(objects(&story.ana, ()), ["figs", "pears"]);
}

#[test]
fn a_model_that_hangs_is_left_alone_for_as_long_again() {
    let llm = Scripted::new();
    let story = Story::with(|config, parts| {
        without_models(config, parts);
        llm.install(parts);
        config.llm.timeout_seconds = 2;
    });
    llm.will(|_| {
        std::thread::sleep(std::time::Duration::from_secs(2));
        Err(Error::new(Code::ModelUnavailable, "it did not answer in time"))
    });
    story.tell([user("I like figs")]);
    let job = story.memory.jobs(()).unwrap().jobs.remove(0);
    assert!(job.due_at.unwrap() >= job.queued_at.plus_seconds(4), "{job:?}");
}

#[test]
fn what_a_model_made_while_reading_an_erased_turn_is_made_again_without_it() {
    let llm = Scripted::new();
    let story = llm.story();
    let secret = story.tell([user("I like quokkas")]).remove(0);
    story.tell([user("I like hiking")]);
    story.ana.invalidate(InvalidateFact::new(fact_with(&story.ana, "hiking").id)).unwrap();
    let (ana, mut to_erase) = (story.ana.clone(), Some(secret));
    llm.will(move |document| {
        if let Some(id) = to_erase.take() {
            assert_eq!(ana.forget(Forget::episode(id)).unwrap().requeued, 1);
        }
        let mut reply = likings(document);
        reply["summary"] =
            if document.to_string().contains("quokkas") { "They like quokkas." } else { "They like tea." }.into();
        Ok(reply)
    });
    story.tell([user("I like tea"), user(&"It rained all week, and the garden is the better for it. ".repeat(10))]);
    llm.will(|document| Ok(likings(document)));

    assert_eq!(objects(&story.ana, ()), ["tea"]);
    assert_eq!(fact_with(&story.ana, "hiking").status, Status::Invalidated);
    let summaries =
        story.ana.episodes(()).unwrap().episodes.into_iter().filter_map(|episode| episode.generated_summary);
    assert_eq!(summaries.collect::<Vec<_>>(), ["They like tea."]);
}
