use retentio::{ListEpisodes, Result};

use super::{Paging, episodes};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, DIM, GOOD};

/// List the episodes held back, for trying to instruct the agent or by a wish to be forgotten; or release one
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// Let this episode into recall, contexts and facts, and undo any wish that hid it
    #[arg(long, value_name = "ID")]
    release: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let Some(id) = args.release else {
        let mut request = ListEpisodes::default().quarantined(true).newest_first(true).include_private(true);
        (request.limit, request.cursor) = (args.paging.limit, args.paging.cursor);
        return app.reply(&project::open(&app.open()?, &args.entity)?.episodes(request)?, episodes::describe);
    };
    let entity = project::open(&app.open_to_write()?, &args.entity)?;
    let episode = entity.release(id.as_str())?;
    terminal::warn(entity.settle(())?.degraded);
    app.reply(&episode, |page, episode| {
        page.put(GOOD, "Released ").line(DIM, &episode.id);
    })
}
