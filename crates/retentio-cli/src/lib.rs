//! The `retentio` command: each of its commands reads its flags, calls the library and prints the reply.

mod agents;
mod app;
mod commands;
mod inbox;
mod log;
mod project;
mod terminal;

use std::ffi::OsString;

use app::{App, Exit};
use clap::Parser;
use commands::{Cli, Command};

/// Runs a command line, and returns its exit status. The first argument is the path by which this program is started.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut arguments: Vec<OsString> = arguments.into_iter().collect();
    let program = arguments.first_mut().map(|first| std::mem::replace(first, "retentio".into())).unwrap_or_default();
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            // Nothing more can be said if the terminal has gone.
            let _ = usage.print();
            // A client takes the status of wrong usage from a hook as an order to block the prompt.
            let wrong = if arguments.iter().any(|word| word == "hook") { Exit::Failed } else { Exit::WrongUsage };
            return if usage.use_stderr() { wrong } else { Exit::Done } as u8;
        }
    };
    log::start(cli.command.is_service());
    let is_hook = matches!(cli.command, Command::Hook(_));
    let app = App::new(program.into(), cli.config, cli.store, cli.tenant, cli.json);
    app.and_then(|app| cli.command.run(&app)).unwrap_or_else(|error| {
        terminal::report(&error, cli.json && !is_hook);
        if !is_hook {
            return Exit::Failed;
        }
        // The person is told, and their prompt goes on.
        let _ = terminal::print_json(&serde_json::json!({ "systemMessage": format!("Retentio: {error}") }));
        Exit::Done
    }) as u8
}
