use retentio::{Consolidate, Result};

use super::jobs;
use crate::app::{App, Exit};
use crate::terminal::{PLAIN, counted};

/// Read old episodes again, with the extractor in your settings
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (memory, mut request) = (app.open_to_write()?, Consolidate::default());
    request.session = args.session;
    let reply = memory.entity(&args.entity)?.consolidate(request)?;
    let exit = jobs::finish(&memory, Some(&args.entity))?;
    app.reply(&reply, |page, reply| {
        page.line(PLAIN, format_args!("Read {} again.", counted(reply.queued, "episode")));
    })?;
    Ok(exit)
}
