//! Trying each model once: a local one from files that have been read whole, a remote one with a small real call.

use std::time::{Duration, Instant};

use retentio_core::ports::{Embedder, Llm, Prompt, Purpose, Reranker};
use retentio_core::{Code, Error, Result, Role, Vector};
use retentio_models::Hub;
use retentio_rank::RERANK_TOKENS;
use retentio_store::Store;

use super::{Check, Verdict};
use crate::config::EmbedderProvider;
use crate::state::models::Models;
use crate::{Config, Parts};

const QUESTION: &str = "Where does the cat sleep?";
const ANSWER: &str = "The cat sleeps on the sofa.";
const UNRELATED: &str = "Invoices fall due after thirty days.";

pub(super) fn examine(config: &Config, store: Option<&Store>, patience: Duration) -> Vec<Check> {
    let mut hurried = config.clone();
    hurried.embedder.timeout_seconds = config.embedder.timeout_seconds.min(patience.as_secs());
    hurried.llm.timeout_seconds = config.llm.timeout_seconds.min(patience.as_secs());
    let models = match config.extraction.table().and_then(|table| Models::new(&hurried, table, Parts::default())) {
        Ok(models) => models,
        Err(error) => return vec![Check::new("settings", Verdict::Fault, error)],
    };

    let embedder = store.map_or_else(|| models.own_embedder(None), |store| models.embedder(store, None));
    let embedder = embedder.transpose().map(|embedder| {
        let (embedder, name) = (embedder?, config.embedder_model());
        if config.embedder.provider == EmbedderProvider::Local {
            let files = verify_files(name)?;
            return try_embedder(&*embedder).map(|size| format!("{name}: {size} dimensions; {files}"));
        }
        within(patience, || try_embedder(&*embedder)).map(|size| format!("{name}: {size} dimensions"))
    });
    let reranker = models.reranker(None).transpose().map(|reranker| {
        let (reranker, name) = (reranker?, &config.reranker.model);
        let files = verify_files(name)?;
        try_reranker(&*reranker).map(|()| format!("{name}: it scores; {files}"))
    });
    let llm = models.llm.as_deref().map(|llm| within(patience, || try_llm(llm)));
    let checks = [("embedder", embedder), ("reranker", reranker), ("llm", llm)].into_iter();
    checks.filter_map(|(name, outcome)| Some(Check::of(name, outcome?))).collect()
}

fn verify_files(model: &str) -> Result<String> {
    Ok(match Hub::from_environment().verify(model)? {
        0 => "its files have no checksums to match".to_owned(),
        files => format!("{files} files match their checksums"),
    })
}

/// Returns the size of its vectors.
pub(super) fn try_embedder(embedder: &dyn Embedder) -> Result<usize> {
    let vectors = embedder.embed(&[QUESTION, ANSWER, UNRELATED], Purpose::Query, None)?;
    match vectors.iter().map(|components| Vector::new(components)).collect::<Vec<_>>().as_slice() {
        [question, answer, unrelated] if question.cosine(answer) > question.cosine(unrelated) => {
            Ok(answer.values.len())
        }
        _ => Err(senseless("embedder.model")),
    }
}

fn try_reranker(reranker: &dyn Reranker) -> Result<()> {
    match reranker.score(QUESTION, &[ANSWER, UNRELATED], RERANK_TOKENS, None)?.as_slice() {
        [answer, unrelated] if answer > unrelated => Ok(()),
        _ => Err(senseless("reranker.model")),
    }
}

fn try_llm(llm: &dyn Llm) -> Result<String> {
    let prompt =
        Prompt { system: "Answer in one word.".into(), turns: vec![(Role::User, "Say OK.".into())], schema: None };
    llm.complete(&prompt).map(|_| format!("{}: it answers", llm.name()))
}

fn senseless(setting: &str) -> Error {
    let detail = format!("it cannot tell a question's answer from an unrelated text; check `{setting}`");
    Error::new(Code::ModelUnavailable, detail)
}

/// A provider's error blames its timeout in the settings, which misleads when this shorter one ended the call.
fn within<T>(patience: Duration, call: impl FnOnce() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    call().map_err(|error| match started.elapsed() < patience {
        true => error,
        false => error.within(format_args!("gave up at `--timeout {}`", patience.as_secs())),
    })
}
