//! One file for each command. Its `Args` carries its help, and its `run` does it.

use retentio::blocking::Entity;
use retentio::{Code, Error, Metadata, Result};

use crate::app::{App, Exit};
use crate::terminal::{self, DIM, Page};

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        /// Long-term memory for AI agents
#[derive(clap::Parser)]
#[command(name = "retentio", version, arg_required_else_help = true)]
#[command(after_help = "Start with `retentio demo`. `--entity auto` is the project in this folder.\nExit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.")]
pub struct Cli {
    /// A SQLite file or a postgres:// address [default: RETENTIO_STORE, else a file in your data folder]
    #[arg(long, global = true, value_name = "PATH|URL", help_heading = "Global options")]
    pub store: Option<String>,
    /// The settings file [default: RETENTIO_CONFIG, else retentio/config.toml in your configuration folder]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    pub config: Option<std::path::PathBuf>,
    /// The tenant whose memory it is
    #[arg(long, global = true, env = "RETENTIO_TENANT", default_value = "default", help_heading = "Global options")]
    pub tenant: String,
    /// Print the body that the matching HTTP route returns
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self, app: &App) -> Result<Exit> {
                match self {
                    $(Self::$variant(args) => $module::run(app, *args),)*
                }
            }
        }
    };
}

mod backup;
mod brief;
mod chat;
mod completions;
mod consolidate;
mod context;
mod demo;
mod distribute;
mod doctor;
mod entities;
mod episodes;
mod eval;
mod export;
mod facts;
mod feedback;
mod find;
mod forget;
mod graph;
mod hook;
mod hook_worker;
mod import;
mod jobs;
mod keys;
mod mcp;
mod migrate;
mod open;
mod quarantine;
mod recall;
mod reembed;
mod remember;
mod search;
mod serve;
mod setup;
mod status;
mod sweep;
mod totals;
mod ui;
mod worker;

// In the order in which the help lists them.
commands! {
    Demo => demo,
    Setup => setup,
    Remember => remember,
    Import => import,
    Export => export,
    Recall => recall,
    Context => context,
    Chat => chat,
    Search => search,
    Feedback => feedback,
    Facts => facts,
    Brief => brief,
    Open => open,
    Totals => totals,
    Find => find,
    Graph => graph,
    Forget => forget,
    Quarantine => quarantine,
    Episodes => episodes,
    Entities => entities,
    Ui => ui,
    Serve => serve,
    Mcp => mcp,
    Hook => hook,
    HookWorker => hook_worker,
    Keys => keys,
    Worker => worker,
    Status => status,
    Doctor => doctor,
    Jobs => jobs,
    Consolidate => consolidate,
    Sweep => sweep,
    Reembed => reembed,
    Backup => backup,
    Migrate => migrate,
    Distribute => distribute,
    Eval => eval,
    Completions => completions,
}

impl Command {
    /// Whether it runs until it is stopped, and so logs what it does.
    pub fn is_service(&self) -> bool {
        matches!(self, Self::Serve(_) | Self::Worker(_))
    }
}

/// Reads `KEY=VALUE`. The value is JSON if it can be, and else text.
fn key_and_value(pair: &str) -> Result<(String, serde_json::Value)> {
    let (key, value) = pair.split_once('=').ok_or_else(|| Error::invalid("metadata", "give KEY=VALUE"))?;
    Ok((key.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

fn metadata(pairs: Vec<(String, serde_json::Value)>) -> Metadata {
    pairs.into_iter().collect()
}

/// Points the settings at a store of their own, with workers, which is gone when the folder is dropped.
fn scratch_folder(config: &mut retentio::Config) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir().map_err(|error| Error::invalid("the temporary folder", error))?;
    (config.store, config.jobs.background) = (Some(folder.path().join("memory.db").display().to_string()), true);
    config.redis = None;
    Ok(folder)
}

/// The argument, or all of standard input if it is `-`.
fn text_or_standard_input(argument: String, limit: usize) -> Result<String> {
    use std::io::Read;

    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    let read = std::io::stdin().lock().take(limit as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::invalid("standard input", error))?;
    retentio_core::limits::at_most("standard input", bytes.len(), limit, "bytes or more")?;
    let text = String::from_utf8(bytes).map_err(|_| Error::invalid("standard input", "it is not UTF-8; convert it"))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

/// For a reply that holds nothing: a mistyped entity, tenant or store must not pass for a memory with no answer.
fn warn_if_unknown(entity: &Entity) -> Result<()> {
    match entity.describe(()) {
        Err(error) if error.code == Code::NotFound => {
            let remedy = "`retentio entities` lists them, and `retentio status` names the store";
            terminal::warn([format!("{}; {remedy}", error.detail)]);
            Ok(())
        }
        described => described.map(drop),
    }
}

/// The flags of every list.
#[derive(clap::Args)]
struct Paging {
    /// How many to show [default: 100]
    #[arg(long)]
    limit: Option<usize>,
    /// Go on from where an earlier page ended
    #[arg(long)]
    cursor: Option<String>,
}

impl Paging {
    fn end(page: &mut Page, is_empty: bool, next_cursor: Option<&str>) {
        if let Some(cursor) = next_cursor {
            page.line(DIM, format_args!("There is more: --cursor {cursor}"));
        } else if is_empty {
            page.line(DIM, "None.");
        }
    }
}
