use retentio::{ListTotals, Result, Time};

use super::{Paging, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, excerpt};

/// Add up what was spent or logged
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// Only this kind, such as food, coffee or steps
    kind: Option<String>,
    /// Only from then on
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only before then
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (entity, mut request) = (project::open(&app.open()?, &args.entity)?, ListTotals::default());
    (request.kind, request.since, request.until, request.agent) = (args.kind, args.since, args.until, args.agent);
    let reply = entity.totals(request)?;
    if reply.totals.is_empty() {
        warn_if_unknown(&entity)?;
    }
    terminal::warn(&reply.degraded);
    app.reply(&reply, |page, reply| {
        for total in &reply.totals {
            let noun = if total.entries == 1 { "entry" } else { "entries" };
            page.put(BOLD, excerpt(&total.text, 80));
            page.line(DIM, format_args!("  {} {noun}, by {}", total.entries, excerpt(&total.subject, 40)));
        }
        Paging::end(page, reply.totals.is_empty(), None);
    })
}
