use retentio::{Result, Role, Search, Time};
use retentio_core::limits;

use super::{key_and_value, metadata, text_or_standard_input};
use crate::app::{App, Exit};
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN, date, excerpt};

/// Find episodes in all entities: "which customers had export failures?"
#[derive(clap::Args)]
pub struct Args {
    /// What to find; `-` reads standard input
    query: String,
    /// The most episodes to show [default: 10]
    #[arg(long)]
    limit: Option<usize>,
    /// The most episodes of any one entity
    #[arg(long, value_name = "NUMBER")]
    per_entity: Option<usize>,
    /// Hold back hits of lower relevance, from 0 to 1
    #[arg(long, value_name = "NUMBER")]
    min_relevance: Option<f64>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    agent: Option<String>,
    /// Only this role
    #[arg(long)]
    role: Option<Role>,
    /// Only this kind; may be repeated
    #[arg(long = "kind", value_name = "KIND")]
    kinds: Vec<String>,
    /// Only from this time on
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// Only with this metadata; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    metadata: Vec<(String, serde_json::Value)>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let query = text_or_standard_input(args.query, limits::QUERY_BYTES)?;
    let mut request = Search::new(query).kinds(args.kinds).metadata(metadata(args.metadata));
    (request.limit, request.per_entity, request.min_relevance) = (args.limit, args.per_entity, args.min_relevance);
    (request.agent, request.role, request.since, request.until) = (args.agent, args.role, args.since, args.until);

    let reply = app.open()?.search(request)?;
    terminal::warn(&reply.degraded);
    app.reply(&reply, |page, reply| {
        if reply.episodes.is_empty() {
            page.line(DIM, "Nothing relevant.");
        }
        for episode in &reply.episodes {
            page.put(GOOD, format_args!("{:.2}  ", episode.relevance));
            page.put(DIM, format_args!("{}  ", date(episode.time)));
            page.put(BOLD, format_args!("{}  ", excerpt(&episode.entity, 60)));
            page.put(PLAIN, excerpt(episode.passage.as_ref().unwrap_or(&episode.content), 200));
            page.line(DIM, format_args!("  {}", episode.id));
        }
    })
}
