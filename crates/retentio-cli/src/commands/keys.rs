use retentio::{ApiKey, CreateKey, KeyRole, ListKeys, Result};

use super::Paging;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, NOTABLE, PLAIN, Page, date, excerpt};

/// Create, list and revoke the service's API keys
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create a key for the tenant, and print its secret this once
    Create(Create),
    /// List the tenant's keys
    List {
        /// Those of every tenant
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Revoke a key: every server on the store refuses it within a second
    Revoke {
        /// Its id, as `list` shows it
        id: String,
    },
}

#[derive(clap::Args)]
struct Create {
    /// What it is for
    #[arg(long)]
    name: Option<String>,
    /// read, write, admin (the tenant's keys and audit record too) or operator (the whole store too)
    #[arg(long, default_value = "write")]
    role: KeyRole,
    /// The only entity that it opens
    #[arg(long, short)]
    entity: Option<String>,
    /// Another entity that it may read; can be repeated
    #[arg(long, requires = "entity", value_name = "ENTITY")]
    also: Vec<String>,
    /// The only agent for which it speaks
    #[arg(long)]
    agent: Option<String>,
    /// Its rate limit; 0 means none [default: the setting server.requests_per_minute]
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<u32>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    match args.action {
        Action::Create(flags) => create(app, flags),
        Action::List { all, paging } => list(app, all, paging),
        Action::Revoke { id } => app.reply(&app.open()?.revoke_key(id.as_str())?, describe),
    }
}

fn create(app: &App, flags: Create) -> Result<Exit> {
    let (memory, mut request) = (app.open()?, CreateKey::from(flags.role));
    request.also = flags.also.iter().map(|name| project::resolve(&memory, name)).collect::<Result<_>>()?;
    (request.name, request.entity, request.agent) =
        (flags.name, flags.entity.map(|name| project::resolve(&memory, &name)).transpose()?, flags.agent);
    request.requests_per_minute = flags.requests_per_minute;
    app.reply(&memory.create_key(request)?, |page, created| {
        // The secret is alone on standard output, for KEY=$(retentio keys create).
        page.line(PLAIN, &created.secret);
        let (id, role) = (&created.key.id, created.key.role.as_str());
        terminal::note(format_args!("Created {id} ({role}). Keep the secret: it is not shown again."));
    })
}

fn list(app: &App, all: bool, paging: Paging) -> Result<Exit> {
    let (memory, mut request) = (app.open()?, ListKeys::default());
    (request.limit, request.cursor) = (paging.limit, paging.cursor);
    let reply = if all { memory.all_keys(request) } else { memory.keys(request) }?;
    app.reply(&reply, |page, reply| {
        reply.keys.iter().for_each(|key| describe(page, key));
        Paging::end(page, reply.keys.is_empty(), reply.next_cursor.as_deref());
    })
}

fn describe(page: &mut Page, key: &ApiKey) {
    page.put(BOLD, &key.id).put(PLAIN, format_args!("  {:<9}", key.role.as_str())).put(DIM, date(key.created_at));
    let named = [("tenant", Some(&key.tenant)), ("entity", key.entity.as_ref()), ("agent", key.agent.as_ref())];
    let also = key.also.iter().map(|entity| ("also", Some(entity)));
    for (label, value) in named.into_iter().chain(also).chain([("name", key.name.as_ref())]) {
        if let Some(value) = value {
            page.put(DIM, format_args!("  {label} ")).put(PLAIN, excerpt(value, 60));
        }
    }
    page.line(NOTABLE, key.revoked_at.map(|time| format!("  revoked {}", date(time))).unwrap_or_default());
}
