//! The part of a migration that SQL cannot do. The SQL leaves word of it, and it is safe to repeat after a crash.

use retentio_core::Result;
use retentio_store::Intent;

use crate::state::Engine;
use crate::write::{forget, record};
use crate::{Config, Parts};

/// In the store's `meta`: the facts are still filed and folded as an earlier format had them.
const REGROUP: &str = "regroup";

/// Opens the engine, with its store in the present format and with no erasure half done.
pub(crate) fn open(config: Config, parts: Parts) -> Result<Engine> {
    let engine = Engine::open(config, parts)?;
    if !engine.store.is_read_only() {
        finish(&engine)?;
        forget::finish_interrupted(&engine, 0)?;
    }
    Ok(engine)
}

fn finish(engine: &Engine) -> Result<()> {
    if engine.store.read()?.meta(REGROUP)?.is_none() {
        return Ok(());
    }
    for scope in engine.all_entities(None)? {
        engine.store.amend(&scope, Intent::Rewritable, |commit| {
            // Nothing new is said, so the entity keeps its time of update.
            commit.now = commit.head().updated_at;
            record::regroup(engine, commit)
        })?;
    }
    engine.store.write(|db| db.delete_meta(REGROUP))
}
