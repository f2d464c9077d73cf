use retentio::{Feedback, Result};

use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{DIM, GOOD};

/// Mark an episode as useful or not, which moves it up or down in later recalls
#[derive(clap::Args)]
pub struct Args {
    /// The episode's id, as `recall` shows it
    id: String,
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// It did not help
    #[arg(long)]
    not_useful: bool,
    /// The agent that says so, which cannot mark another's private episode
    #[arg(long)]
    agent: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = Feedback::new(args.id).useful(!args.not_useful);
    request.agent = args.agent;
    app.reply(&project::open(&app.open()?, &args.entity)?.feedback(request)?, |page, episode| {
        page.put(GOOD, if args.not_useful { "Moved down " } else { "Moved up " }).line(DIM, &episode.id);
    })
}
