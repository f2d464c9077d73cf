//! Digests make a large entity quick to load: each holds a stretch of its commits with the indexing already done.
//!
//! Workers append one whenever enough has been written, so the cost of a write does not grow with the entity. They take
//! about half as much room again as the rows. Any deletion drops them all, and loads are slow until they have been remade.

use retentio_core::{Result, Scope, id};
use retentio_rank::{DIGEST_LAYOUT, Index, digest};
use retentio_store::{Extent, Head, Intent};

use crate::state::Engine;

/// Fewer episodes, and fewer vectors, than this are quick to load as they are.
pub(crate) const LEAST_ROWS: usize = 256;
/// About a megabyte, so that writing it holds nothing up.
const MOST_ROWS: usize = 768;
/// A damaged count must not exhaust the memory.
const MOST_RESERVED: usize = 1 << 20;

pub(crate) fn could_have(head: &Head) -> bool {
    head.last_seq >= LEAST_ROWS as i64
}

fn layout(engine: &Engine, model: Option<&str>) -> String {
    let keys = engine.config.episodes.metadata_keys.iter().map(String::as_str);
    let settings: Vec<&str> = [model.unwrap_or_default()].into_iter().chain(keys).collect();
    id::derived(&DIGEST_LAYOUT.to_string(), &settings)
}

/// Fills an empty index from the entity's digests, and returns the commit that they reach.
pub(crate) fn load(engine: &Engine, scope: &Scope, model: Option<&str>, index: &mut Index) -> Result<i64> {
    let (mut db, mut reached) = (engine.store.read()?, 0);
    let Some(last) = db.last_digest(scope)? else { return Ok(0) };
    index.reserve(usize::try_from(last.episodes).unwrap_or(0).min(MOST_RESERVED) + LEAST_ROWS);
    let absorbed = index.absorb(|absorb| {
        db.for_each_digest(scope, &layout(engine, model), &mut |extent, body| {
            // Past one that is missing or damaged, the rows themselves are read.
            if extent.since == reached && absorb(body) {
                reached = extent.upto;
            }
        })
    });
    Ok(absorbed.transpose()?.map_or(0, |()| reached))
}

/// Writes the entity's next digest if one is due, and says whether it did.
pub(crate) fn write_next(engine: &Engine, scope: &Scope) -> Result<bool> {
    let Some(head) = engine.store.read()?.head(scope)?.filter(could_have) else { return Ok(false) };
    let model = engine.models.target(&engine.store)?;
    let layout = layout(engine, model.as_deref());

    let mut db = engine.store.read()?;
    let last = db.last_digest(scope)?;
    // An episode that changes is copied again, so once most copies are old ones, it is better to start afresh.
    let kept = last.clone().filter(|last| last.layout == layout && last.episodes <= 2 * head.last_seq);
    let (since, earlier_episodes) = kept.as_ref().map_or((0, 0), |kept| (kept.upto, kept.episodes));
    if db.commit_reaching(scope, since, LEAST_ROWS)?.is_none_or(|commit| commit > head.version) {
        return Ok(false);
    }
    let upto = db.commit_reaching(scope, since, MOST_ROWS)?.unwrap_or(head.version).min(head.version);
    let episodes = db.episodes_between(scope, since, upto)?;
    let vectors = model.map(|model| db.vectors_between(scope, &model, since, upto)).transpose()?;
    drop(db);

    let extent = Extent { since, upto, episodes: earlier_episodes + episodes.len() as i64, layout };
    let body = digest(&engine.config.episodes.metadata_keys, episodes, &vectors.unwrap_or_default())?;
    let written = engine.store.amend(scope, Intent::Rewritable, |commit| {
        // Otherwise some of what was read may have been erased since, or another worker has got there first.
        if !commit.head().follows(head.stamp()) || commit.db.last_digest(scope)? != last {
            return Ok(false);
        }
        if kept.is_none() {
            commit.drop_digests()?;
        }
        commit.put_digest(&extent, &body).map(|()| true)
    })?;
    Ok(written == Some(true))
}
