//! Facts. Every change goes through `record`, which stores assertions and folds their groups again in the same commit.
//! Reads take those folds from the cache, and give them their status for the moment asked about.

mod index;
pub(crate) mod profile;
pub(crate) mod read;
pub(crate) mod record;
mod search;
pub(crate) mod write;

pub(crate) use index::{FactIndex, Sheet};
pub(crate) use record::retire;
use retentio_core::fold::Moment;
use retentio_core::{Code, Error, Time, limits};
pub(crate) use search::{FactHit, embedded_text, moment_of, search};

use crate::engine::Engine;

/// How far the database's clock is allowed to be ahead of this process's.
const CLOCK_SKEW_SECONDS: i64 = 30;

/// Now, but not before the writes that have been read: by a clock that is behind, a new fact would not yet hold.
fn present(engine: &Engine) -> Time {
    // The episodes of one write are dated a microsecond apart, from the time of its commit.
    let written = Time::from_micros(engine.cache.latest_commit().micros() + limits::BATCH as i64);
    let now = engine.now();
    written.clamp(now, now.plus_seconds(CLOCK_SKEW_SECONDS))
}

/// How facts are read at `time`; by default, now. Call it once the entity's view has been taken.
pub(crate) fn moment(engine: &Engine, time: Option<Time>) -> Moment {
    Moment {
        time: time.unwrap_or_else(|| present(engine)),
        half_life_days: engine.config.forgetting.fact_half_life_days,
    }
}

pub(crate) fn not_found(id: &str) -> Error {
    let id: String = id.chars().take(80).collect();
    Error::new(Code::NotFound, format!("this entity has no fact {id:?}; give an `id` from its list of facts"))
}
