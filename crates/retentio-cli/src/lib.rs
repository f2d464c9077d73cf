//! The `retentio` command: each of its commands reads its flags, calls the library and prints the reply.

mod app;
mod commands;
mod log;
mod project;
mod terminal;

use std::ffi::OsString;

use app::{App, Exit};
use clap::Parser;
use commands::Cli;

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
