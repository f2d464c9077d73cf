use retentio::{FindFacts, Result, Time};

use super::{Paging, open};
use crate::app::{App, Exit};

/// Find facts in all entities: who uses something, who renews when, who shares a problem
#[derive(clap::Args)]
pub struct Args {
    /// Words that the fact must have, such as Snowflake or renewal
    #[arg(required_unless_present_any = ["predicate", "problem"])]
    value: Option<String>,
    /// Only those with this predicate, such as uses
    #[arg(long)]
    predicate: Option<String>,
    /// Problems like this one, fixed ones too, with what was tried
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["value", "predicate"])]
    problem: Option<String>,
    /// Only those that are due, or else began, from then on
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only those that are due, or else began, before then
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = FindFacts::default();
    (request.value, request.predicate, request.problem) = (args.value, args.predicate, args.problem);
    (request.since, request.until, request.agent) = (args.since, args.until, args.agent);
    (request.limit, request.cursor) = (args.paging.limit, args.paging.cursor);
    open::reply(app, &app.open()?.find_facts(request)?, true)
}
