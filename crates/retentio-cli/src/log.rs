//! Logs, on standard error. `RETENTIO_LOG` sets the level, and `RETENTIO_LOG_FORMAT=json` gives one object a line.

use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

pub fn start(is_service: bool) {
    let usual = if is_service { LevelFilter::INFO } else { LevelFilter::WARN };
    let level = std::env::var("RETENTIO_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(usual);
    // Below errors, libraries log requests whole, users' text included.
    let filter = Targets::new().with_default(Level::ERROR).with_target("retentio", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match std::env::var("RETENTIO_LOG_FORMAT").as_deref() {
        Ok("json") => lines.json().flatten_event(true).boxed(),
        _ if is_service => lines.boxed(),
        _ => lines.without_time().boxed(),
    };
    // A program that embeds this command may have its own subscriber already.
    let _ = tracing_subscriber::registry().with(lines.with_filter(filter)).try_init();
}
