use retentio::{Mode, Recall, Recalled, Result, Role, Time};
use retentio_core::limits;

use super::{key_and_value, metadata, text_or_standard_input, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN, Page, date, excerpt};

const EXCERPT_LENGTH: usize = 400;

/// Find the episodes and facts that bear on a query
#[derive(clap::Args)]
pub struct Args {
    /// What to find; `-` reads standard input
    query: String,
    #[command(flatten)]
    asker: Asker,
    /// The most episodes to show [default: 10]
    #[arg(long)]
    limit: Option<usize>,
    /// fast, best or classic [default: fast]
    #[arg(long)]
    mode: Option<Mode>,
    /// Prefer hits that differ from one another
    #[arg(long)]
    diverse: bool,
    /// Show what each feature added to each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    filters: Filters,
}

/// The flags that `recall` and `context` share.
#[derive(clap::Args)]
pub struct Asker {
    /// The user, customer or project to search
    #[arg(long, short)]
    pub entity: String,
    /// Another entity to search as well; may be repeated
    #[arg(long, value_name = "ENTITY")]
    pub also: Vec<String>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long)]
    pub agent: Option<String>,
    /// The moment against which ages and "last week" are read [default: now]
    #[arg(long, value_name = "TIME")]
    pub now: Option<Time>,
    /// Hold back hits of lower relevance, from 0 to 1
    #[arg(long, value_name = "NUMBER")]
    pub min_relevance: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filters {
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    /// Only this role
    #[arg(long)]
    role: Option<Role>,
    /// Only what this agent wrote
    #[arg(long, value_name = "AGENT")]
    from_agent: Option<String>,
    /// Only this kind; may be repeated
    #[arg(long = "kind", value_name = "KIND")]
    kinds: Vec<String>,
    /// Only this outcome, such as success
    #[arg(long)]
    outcome: Option<String>,
    /// Only from this time on
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// Only at least this important
    #[arg(long, value_name = "NUMBER")]
    min_importance: Option<f64>,
    /// Only with this metadata; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    metadata: Vec<(String, serde_json::Value)>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (asker, filters) = (args.asker, args.filters);
    let mut request = Recall::new(text_or_standard_input(args.query, limits::QUERY_BYTES)?)
        .kinds(filters.kinds)
        .metadata(metadata(filters.metadata))
        .diverse(args.diverse)
        .explain(args.explain);
    (request.limit, request.mode, request.outcome) = (args.limit, args.mode, filters.outcome);
    (request.agent, request.now, request.min_relevance) = (asker.agent, asker.now, asker.min_relevance);
    (request.session, request.role, request.from_agent) = (filters.session, filters.role, filters.from_agent);
    (request.since, request.until, request.min_importance) = (filters.since, filters.until, filters.min_importance);

    let memory = app.open()?;
    let (id, also) = project::resolve_all(&memory, &asker.entity, &asker.also)?;
    let entity = memory.entity(&id)?;
    let reply = entity.recall(request.also(also))?;
    if reply.episodes.is_empty() && reply.facts.is_empty() {
        warn_if_unknown(&entity)?;
    }
    terminal::warn(&reply.degraded);
    app.reply(&reply, describe)
}

fn describe(page: &mut Page, reply: &Recalled) {
    if reply.episodes.is_empty() && reply.facts.is_empty() {
        page.line(DIM, "Nothing relevant.");
    }
    if !reply.facts.is_empty() {
        page.line(BOLD, "Facts");
    }
    for fact in &reply.facts {
        page.put(PLAIN, "  ");
        super::facts::describe(page, fact);
        page.line(DIM, format_args!(", {}", fact.id));
    }
    if !reply.episodes.is_empty() {
        page.line(BOLD, "Episodes");
    }
    for episode in &reply.episodes {
        page.put(GOOD, format_args!("  {:.2}  ", episode.relevance)).put(DIM, format_args!("{}  ", date(episode.time)));
        page.put(BOLD, format_args!("{}: ", excerpt(episode.name.as_deref().unwrap_or(episode.role.as_str()), 40)));
        page.put(PLAIN, excerpt(episode.passage.as_ref().unwrap_or(&episode.content), EXCERPT_LENGTH));
        page.line(DIM, format_args!("  {}", episode.id));
        for part in &episode.explanation {
            page.line(DIM, format_args!("        {:+.2} {}", part.score, part.feature));
        }
    }
}
