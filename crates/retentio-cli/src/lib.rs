//! The `retentio` command: each of its commands reads its flags, calls the library and prints the reply.

mod app;
mod commands;
mod log;
mod terminal;

use std::ffi::OsString;
use std::path::PathBuf;

use app::{App, Exit};
use clap::Parser;
use commands::Command;

/// Long-term memory for AI agents
#[derive(Parser)]
#[command(name = "retentio", version, arg_required_else_help = true)]
#[command(after_help = "Start with `retentio demo`.\nExit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.")]
struct Cli {
    /// A SQLite file or a postgres:// address [default: RETENTIO_STORE, else a file in your data folder]
    #[arg(long, global = true, value_name = "PATH|URL", help_heading = "Global options")]
    store: Option<String>,
    /// The settings file [default: RETENTIO_CONFIG, else retentio/config.toml in your configuration folder]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    config: Option<PathBuf>,
    /// The tenant whose memory it is
    #[arg(long, global = true, env = "RETENTIO_TENANT", default_value = "default", help_heading = "Global options")]
    tenant: String,
    /// Print the body that the matching HTTP route returns
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// Runs a command line, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            // Nothing more can be said if the terminal has gone.
            let _ = usage.print();
            return if usage.use_stderr() { Exit::WrongUsage } else { Exit::Done } as u8;
        }
    };
    log::start(cli.command.is_service());
    let outcome =
        App::new(cli.config.as_deref(), cli.store, cli.tenant, cli.json).and_then(|app| cli.command.run(&app));
    outcome.unwrap_or_else(|error| {
        terminal::report(&error, cli.json);
        Exit::Failed
    }) as u8
}
