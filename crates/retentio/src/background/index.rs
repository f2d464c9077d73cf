//! The jobs that embed text. A text that the entity already has a vector for is not embedded again.

use std::collections::{BTreeMap, HashMap};

use retentio_core::ports::{Embedder, Purpose};
use retentio_core::{Code, Episode, Error, Result, TextHash, Vector};
use retentio_store::{Embedded, Intent, Job, JobKind};

use super::{Batch, Outcome, consolidate};
use crate::state::Engine;
use crate::state::models::{TARGET, other_embedder};

/// About a second of work, so that other entities and live writes get their turn.
const BATCH_BYTES: usize = 48 << 10;
/// After this many episodes fail in a row, the fault is taken to be the model's and not theirs.
const FAILURES_IN_A_ROW: usize = 3;

type Texts = BTreeMap<TextHash, String>;
type Vectors = HashMap<TextHash, Vector>;

/// Whether to claim such jobs at all. A process that cannot embed leaves them pending, for one that can.
pub(super) fn is_possible(engine: &Engine) -> bool {
    engine.models.has_embedder() && engine.models.embedding_problem(&engine.store).is_none()
}

pub(super) fn run(engine: &Engine, batch: &Batch) -> Result<()> {
    let Ok(Some(embedder)) = engine.models.embedder(&engine.store, None) else {
        return batch.settle(engine, Intent::Rewritable, |_| Ok(Outcome::default()));
    };
    let model = embedder.fingerprint();
    if engine.models.target(&engine.store)?.is_none() {
        engine.store.write(|db| db.settle_meta(TARGET, model))?;
    }
    let work = take(engine, batch)?;
    let hashes: Vec<TextHash> = work.iter().flat_map(|(_, texts)| texts.keys().copied()).collect();
    let mut vectors = engine.store.read()?.vectors_of(batch.scope(), model, &hashes)?;
    let known = vectors.len();
    let purpose = if batch.is_live() { Purpose::LivePassage } else { Purpose::BulkPassage };
    let errors = embed_each(&*embedder, purpose, &work, &mut vectors);
    engine.count(|counters| counters.texts_embedded += (vectors.len() - known) as u64);

    batch.settle(engine, Intent::Rewritable, |commit| {
        if let Some(target) = commit.db.meta(TARGET)?.filter(|target| target != model) {
            return Err(other_embedder(&target, model));
        }
        let (mut outcome, mut rows) = (Outcome::default(), Vec::new());
        for (&(job, ref texts), error) in work.iter().zip(errors) {
            match error {
                Some(error) => outcome.failed.push((job.clone(), error)),
                // Otherwise its episode was erased or changed while the model ran.
                None if commit.db.is_job_unchanged(commit.scope, job)? => {
                    let row = |hash| Some(Embedded { seq: job.seq, hash, vector: vectors.get(&hash)?.clone() });
                    rows.extend(texts.keys().copied().filter_map(row));
                    outcome.done.push(job.clone());
                }
                None => {}
            }
        }
        commit.put_vectors(model, &rows)?;
        commit.drop_vectors_of_others(model, &outcome.done.iter().map(|job| job.seq).collect::<Vec<_>>())?;
        Ok(outcome)
    })
}

/// The first jobs of the batch, up to [`BATCH_BYTES`], each with its texts.
fn take<'a>(engine: &Engine, batch: &'a Batch) -> Result<Vec<(&'a Job, Texts)>> {
    let (mut work, mut bytes) = (Vec::new(), 0);
    for (job, episode) in &batch.jobs {
        if bytes >= BATCH_BYTES {
            break;
        }
        let mut texts = passage_texts(engine, episode);
        if job.kind == JobKind::IndexDerived {
            texts.extend(consolidate::derived_texts(engine, batch.scope(), episode)?);
        }
        bytes += texts.iter().map(String::len).sum::<usize>();
        work.push((job, texts.into_iter().map(|text| (TextHash::of(&text), text)).collect()));
    }
    Ok(work)
}

fn passage_texts(engine: &Engine, episode: &Episode) -> Vec<String> {
    if episode.hidden || episode.expired {
        return Vec::new();
    }
    let passages = retentio_rank::passages(episode, &engine.config.episodes.metadata_keys);
    passages.into_iter().map(|passage| passage.text).collect()
}

/// Fills `vectors`, and gives the error of each job that has one. One bad text must not hold up its neighbours, so a
/// batch that fails is tried an episode at a time.
fn embed_each(
    embedder: &dyn Embedder,
    purpose: Purpose,
    work: &[(&Job, Texts)],
    vectors: &mut Vectors,
) -> Vec<Option<Error>> {
    let Err(mut last) = embed(embedder, purpose, work.iter().flat_map(|(_, texts)| texts), vectors) else {
        return vec![None; work.len()];
    };
    let mut in_a_row = if work.len() == 1 || last.retry_after.is_some() { FAILURES_IN_A_ROW } else { 0 };
    let attempt = |(_, texts): &(&Job, Texts)| {
        if in_a_row < FAILURES_IN_A_ROW {
            let Err(error) = embed(embedder, purpose, texts.iter(), vectors) else {
                in_a_row = 0;
                return None;
            };
            (in_a_row, last) = (in_a_row + 1, error);
        }
        Some(last.clone())
    };
    work.iter().map(attempt).collect()
}

fn embed<'a>(
    embedder: &dyn Embedder,
    purpose: Purpose,
    texts: impl Iterator<Item = (&'a TextHash, &'a String)>,
    vectors: &mut Vectors,
) -> Result<()> {
    let missing: BTreeMap<&TextHash, &String> = texts.filter(|(hash, _)| !vectors.contains_key(hash)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let made = embedder.embed(&missing.values().map(|text| text.as_str()).collect::<Vec<_>>(), purpose, None)?;
    if made.len() != missing.len() {
        let detail = format!("the embedder gave {} vectors for {} texts", made.len(), missing.len());
        return Err(Error::new(Code::ModelUnavailable, detail));
    }
    vectors.extend(missing.into_keys().copied().zip(made.iter().map(|components| Vector::new(components))));
    Ok(())
}
