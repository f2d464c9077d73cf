use retentio::{GetGraph, Result, Time};

use super::Paging;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{BOLD, DIM, PLAIN, excerpt};

/// Show named things, and the facts between them
#[derive(clap::Args)]
pub struct Args {
    /// The thing to start from [default: show the whole graph]
    from: Option<String>,
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// How many edges to follow [default: 2]
    #[arg(long)]
    depth: Option<usize>,
    /// As it was then
    #[arg(long, value_name = "TIME")]
    as_of: Option<Time>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = GetGraph::default();
    (request.from, request.depth, request.as_of) = (args.from, args.depth, args.as_of);
    app.reply(&project::open(&app.open()?, &args.entity)?.graph(request)?, |page, graph| {
        for fact in graph.edges.iter().map(|edge| &edge.fact) {
            page.put(BOLD, excerpt(&fact.subject, 80)).put(DIM, format_args!(" -{}-> ", fact.predicate));
            page.line(PLAIN, excerpt(&fact.object, 80));
        }
        if graph.truncated {
            page.line(DIM, "There is more: name a thing to start from.");
        }
        Paging::end(page, graph.edges.is_empty(), None);
    })
}
