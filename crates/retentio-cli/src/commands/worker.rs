use retentio::Result;

use crate::app::{self, App, Exit};
use crate::terminal;

/// Do background work for the nodes that share this store, until stopped
#[derive(clap::Args)]
pub struct Args {}

pub fn run(app: &App, _: Args) -> Result<Exit> {
    let memory = app.open_with(|config| (config.jobs.background, config.reranker.enabled) = (true, false))?;
    terminal::warn(memory.warm_up());
    terminal::note(format_args!("Working on {}", memory.status(())?.store));
    app::block_on(async {
        app::stop_signal().await;
        Ok(Exit::Done)
    })
}
