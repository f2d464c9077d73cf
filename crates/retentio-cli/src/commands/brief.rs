use retentio::{Brief, Result, Time};

use super::context;
use crate::app::{App, Exit};
use crate::project;

/// Write the text to start a conversation with
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// Another entity to draw on as well; may be repeated
    #[arg(long, value_name = "ENTITY")]
    also: Vec<String>,
    /// The most tokens in the text [default: 1500]
    #[arg(long)]
    budget: Option<usize>,
    /// The moment at which things are open, due or recent [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Time>,
    /// The session that is starting, and so is not the last conversation
    #[arg(long)]
    session: Option<String>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let memory = app.open()?;
    let (id, also) = project::resolve_all(&memory, &args.entity, &args.also)?;
    let (entity, mut request) = (memory.entity(&id)?, Brief::default().also(also));
    (request.budget, request.now, request.session, request.agent) = (args.budget, args.now, args.session, args.agent);
    context::show(app, &entity, &entity.brief(request)?)
}
