use retentio::blocking::Entity;
use retentio::{Context, Mode, Primed, Result};
use retentio_core::limits;

use super::recall::Asker;
use super::{text_or_standard_input, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, PLAIN, counted};

/// Write what is worth knowing as text for a prompt
#[derive(clap::Args)]
pub struct Args {
    /// What the prompt is about; `-` reads standard input
    query: Option<String>,
    #[command(flatten)]
    asker: Asker,
    /// The most tokens in the text [default: 6000]
    #[arg(long)]
    budget: Option<usize>,
    /// fast, best or classic [default: fast]
    #[arg(long)]
    mode: Option<Mode>,
    /// Show the last turns of this session too
    #[arg(long)]
    session: Option<String>,
    /// A turn before the query, with which a follow-up is read; may be repeated
    #[arg(long, value_name = "TEXT")]
    history: Vec<String>,
    /// A rule that is always shown; may be repeated
    #[arg(long = "constraint", value_name = "TEXT")]
    constraints: Vec<String>,
    /// What the agent is doing now
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let asker = args.asker;
    let mut request = Context::default().constraints(args.constraints).history(args.history);
    request.query = args.query.map(|query| text_or_standard_input(query, limits::QUERY_BYTES)).transpose()?;
    (request.budget, request.mode, request.session, request.task) = (args.budget, args.mode, args.session, args.task);
    (request.agent, request.now, request.min_relevance) = (asker.agent, asker.now, asker.min_relevance);

    let memory = app.open()?;
    let (id, also) = project::resolve_all(&memory, &asker.entity, &asker.also)?;
    let entity = memory.entity(&id)?;
    show(app, &entity, &entity.context(request.also(also))?)
}

/// Prints the text, and on standard error how much of the budget it took.
pub(super) fn show(app: &App, entity: &Entity, reply: &Primed) -> Result<Exit> {
    if reply.items.is_empty() && reply.left_out.is_empty() {
        warn_if_unknown(entity)?;
    }
    terminal::warn(&reply.degraded);
    let exit = app.reply(reply, |page, reply| {
        page.put(PLAIN, &reply.text);
    })?;
    if !app.json {
        terminal::note(format_args!(
            "{} of {} tokens; {} left out",
            reply.tokens,
            reply.budget,
            counted(reply.left_out.len(), "item")
        ));
    }
    Ok(exit)
}
