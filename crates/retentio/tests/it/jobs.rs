use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use retentio::{Code, Error, JobState, Mode, NewEpisode, Recall, Remember, Result, State, Wait};
use retentio_core::ports::{Embedder, Purpose};

use crate::harness::{MODELS, Story, small_talk};

/// The real embedder as a provider would offer it: under any name, and failing on "third" while it is down.
struct Provider {
    name: &'static str,
    down: AtomicBool,
}

impl Provider {
    fn new(name: &'static str, down: bool) -> Arc<Self> {
        Arc::new(Self { name, down: down.into() })
    }
}

impl Embedder for Provider {
    fn fingerprint(&self) -> &str {
        self.name
    }

    fn embed(&self, texts: &[&str], purpose: Purpose, deadline: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        if self.down.load(Ordering::SeqCst) && texts.iter().any(|text| text.contains("third")) {
            return Err(Error::new(Code::ModelUnavailable, "the provider answered 500"));
        }
        MODELS.embedder.as_ref().unwrap().embed(texts, purpose, deadline)
    }
}

fn five() -> Vec<NewEpisode> {
    ["first", "second", "third", "fourth", "fifth"].map(|word| NewEpisode::new(word).external_id(word)).to_vec()
}

fn states(story: &Story) -> Vec<State> {
    story.ana.remember(five()).unwrap().episodes.iter().map(|receipt| receipt.state).collect()
}

#[test]
fn one_text_that_cannot_be_embedded_waits_alone() {
    let provider = Provider::new("flaky", true);
    let story = Story::with(|_, parts| parts.embedder = Some(provider.clone()));
    let ids = story.tell(five());
    let done = State::Consolidated;
    assert_eq!(states(&story), [done, done, State::Stored, done, done]);
    let jobs = story.memory.jobs(()).unwrap().jobs;
    assert_eq!((jobs.len(), &jobs[0].episode, jobs[0].state), (1, &ids[2], JobState::Pending));

    provider.down.store(false, Ordering::SeqCst);
    story.memory.advance_clock(5);
    story.memory.run_jobs().unwrap();
    assert_eq!(states(&story), [done; 5]);
}

#[test]
fn a_job_backs_off_then_fails_visibly_and_can_be_retried() {
    let provider = Provider::new("flaky", true);
    let story = Story::with(|config, parts| {
        config.jobs.attempts = 3;
        parts.embedder = Some(provider.clone());
    });
    story.tell(five());
    for (seconds, attempts) in [(1, 2), (0, 2), (4, 3), (9_999, 3)] {
        story.memory.advance_clock(seconds);
        story.memory.run_jobs().unwrap();
        assert_eq!(story.memory.jobs(()).unwrap().jobs[0].attempts, attempts);
    }
    assert_eq!((states(&story)[2], story.memory.status(()).unwrap().jobs.failed), (State::Failed, 1));
    assert!(story.ana.settle(()).unwrap().degraded[0].contains("answered 500"));

    provider.down.store(false, Ordering::SeqCst);
    assert_eq!(story.memory.retry_jobs(()).unwrap().queued, 1);
    story.memory.run_jobs().unwrap();
    assert_eq!(states(&story)[2], State::Consolidated);
}

#[test]
fn identical_text_is_embedded_once() {
    let story = Story::new();
    story.tell(["ok", "ok", "thanks"].map(NewEpisode::new));
    story.tell([NewEpisode::new("ok")]);
    assert_eq!(story.memory.counters().texts_embedded, 2);
}

#[test]
fn a_wait_covers_earlier_writes() {
    let story = Story::new();
    story.ana.remember(small_talk()).unwrap();
    let with_workers = story.other_process(|config, _| config.jobs.background = true);
    let reply = with_workers.entity("ana").unwrap().remember(Remember::from("ok").wait(Wait::Consolidated)).unwrap();
    assert_eq!((reply.episodes[0].state, reply.degraded.len()), (State::Consolidated, 0));
    assert_eq!(story.memory.status(()).unwrap().jobs.pending, 0);
}

#[test]
fn with_no_model_writes_succeed_and_recall_says_that_it_used_words() {
    let story = Story::with(|config, parts| {
        (parts.embedder, parts.reranker, config.jobs.background, config.models.download) = (None, None, true, false);
        (config.embedder.model, config.reranker.model) = ("nobody/no-embedder".into(), "nobody/no-reranker".into());
    });
    let reply = story.ana.remember(Remember::new(small_talk()).wait(Wait::Searchable)).unwrap();
    assert_eq!(reply.episodes[0].state, State::Stored);
    assert!(reply.degraded[0].contains("no-embedder"), "{:?}", reply.degraded);

    let context =
        story.ana.context(retentio::Context::new("When was the train late?").mode(retentio::Mode::Best)).unwrap();
    assert!(context.text.contains("The train was late"), "{}", context.text);
    let degraded = context.degraded.join("; ");
    assert!(degraded.contains("words alone") && degraded.contains("reranker"), "{degraded}");
}

#[test]
fn another_embedder_of_the_same_size_is_noticed_and_takes_over_on_command() {
    let story = Story::new();
    story.tell(small_talk());
    let restart = || story.other_process(|_, parts| parts.embedder = Some(Provider::new("successor", false)));
    let changed = restart();
    let by_words = changed.entity("ana").unwrap().recall("train").unwrap();
    assert!(by_words.episodes[0].content.contains("train") && by_words.degraded[0].contains("retentio reembed"));

    assert_eq!(changed.reembed(()).unwrap().queued, small_talk().len());
    drop(changed);
    let resumed = restart();
    assert!(resumed.entity("ana").unwrap().recall("train").unwrap().episodes[0].content.contains("train"));
    resumed.run_jobs().unwrap();
    let by_meaning =
        resumed.entity("ana").unwrap().recall(Recall::new("ocean creatures film").mode(Mode::Classic)).unwrap();
    assert!(by_meaning.episodes[0].content.contains("deep sea") && by_meaning.degraded.is_empty());
}

#[test]
fn another_language_is_a_warning_and_does_not_degrade_a_write() {
    let story = Story::with(|config, _| config.jobs.background = true);
    let reply =
        story.ana.remember(Remember::from("Wir wohnen seit einem Jahr in Bremen.").wait(Wait::Consolidated)).unwrap();
    assert!(reply.degraded.is_empty() && reply.warnings[0].contains("unsupported language"), "{reply:?}");
}
