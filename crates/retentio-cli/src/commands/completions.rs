use std::io::Write;

use clap::CommandFactory;
use retentio::Result;

use super::Cli;
use crate::app::{App, Exit};
use crate::terminal;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(_: &App, args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "retentio", &mut script);
    terminal::written(std::io::stdout().write_all(&script))?;
    Ok(Exit::Done)
}
