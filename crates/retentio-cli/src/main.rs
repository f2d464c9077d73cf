//! The `retentio` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    retentio_cli::run(std::env::args_os()).into()
}
