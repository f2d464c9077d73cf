use retentio::{DatedFacts, ListOpen, Result, Time};

use super::{Paging, facts, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, excerpt};

/// List what is open: tasks, promises, problems and coming dates
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project [default: all of them]
    #[arg(long, short)]
    entity: Option<String>,
    /// Only what is due before then
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// The moment from which dates are to come [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Time>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (memory, mut request) = (app.open()?, ListOpen::default());
    (request.until, request.now, request.agent) = (args.until, args.now, args.agent);
    (request.limit, request.cursor) = (args.paging.limit, args.paging.cursor);
    let Some(id) = args.entity else { return reply(app, &memory.all_open(request)?, true) };
    let entity = project::open(&memory, &id)?;
    let open = entity.open(request)?;
    if open.facts.is_empty() {
        warn_if_unknown(&entity)?;
    }
    reply(app, &open, false)
}

pub fn reply(app: &App, reply: &DatedFacts, with_entities: bool) -> Result<Exit> {
    terminal::warn(&reply.degraded);
    app.reply(reply, |page, reply| {
        for fact in &reply.facts {
            if with_entities {
                page.put(BOLD, format_args!("{}  ", excerpt(&fact.entity, 40)));
            }
            facts::describe(page, fact);
            page.line(DIM, format_args!(", {}", fact.id));
            facts::describe_remedies(page, fact);
        }
        Paging::end(page, reply.facts.is_empty(), reply.next_cursor.as_deref());
    })
}
