use retentio::Result;

use super::jobs;
use crate::app::{App, Exit};
use crate::terminal::{self, PLAIN, counted};

/// Change the store to the language and embedder in your settings; run it again to resume
#[derive(clap::Args)]
pub struct Args {}

pub fn run(app: &App, _: Args) -> Result<Exit> {
    let memory = app.open_to_write()?;
    let reply = memory.reembed(())?;
    let exit = jobs::finish(&memory, None)?;
    let left = memory.queue()?.pending;
    terminal::warn(
        (left > 0)
            .then(|| format!("{} of the store still to run; `serve` or `worker` runs them", counted(left, "job"))),
    );
    app.reply(&reply, |page, reply| {
        page.line(
            PLAIN,
            format_args!(
                "The embedder is now {}, for {}.",
                app.config.embedder_model(),
                counted(reply.queued, "episode")
            ),
        );
    })?;
    Ok(exit)
}
