use retentio::{Result, Sweep};

use crate::app::{App, Exit};
use crate::terminal::{NOTABLE, PLAIN, counted};

/// Remove the text of expired episodes now; a running service does this on a schedule
#[derive(clap::Args)]
pub struct Args {
    /// Count, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let reply = app.open()?.sweep(Sweep::default().dry_run(args.dry_run))?;
    app.reply(&reply, |page, reply| {
        let verb = if reply.dry_run { "Would remove" } else { "Removed" };
        page.line(
            PLAIN,
            format_args!(
                "{verb} the text of {} in {}.",
                counted(reply.episodes, "episode"),
                counted(reply.entities, "entity")
            ),
        );
        if reply.files_pending {
            page.line(NOTABLE, "Erased text is still in the store's files.");
        }
    })?;
    Ok(if reply.files_pending && !reply.dry_run { Exit::DoneInPart } else { Exit::Done })
}
