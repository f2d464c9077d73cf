use std::process::{Command, Stdio};

use retentio::Result;

use super::serve;
use crate::app::{App, Exit};
use crate::terminal;

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

/// Open the inspector in a browser; a running `serve` has it at /ui too
#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on [default: a free port on loopback]
    #[arg(long, default_value = "127.0.0.1:0", hide_default_value = true, value_name = "ADDRESS")]
    listen: String,
    /// Print its address, and open nothing
    #[arg(long)]
    no_open: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    serve::until_stopped(app, &args.listen, |address| {
        let url = format!("http://{address}/ui/");
        terminal::note(format_args!("The inspector is at {url} until you press Ctrl-C."));
        if !args.no_open && Command::new(OPENER).arg(&url).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_err()
        {
            terminal::warn(["no browser could be started; open that address yourself"]);
        }
    })
}
