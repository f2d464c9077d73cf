//! Retentio's speed and memory, as ratios within one run. docs/measurements.md has the commands. It needs Linux.

mod busy;
mod cold;
mod crowd;
mod fill;
mod peers;
mod server;
mod timing;
mod warm;
mod workload;

use std::path::PathBuf;

use clap::Parser;
use workload::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// As in the `retentio` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The entity that is measured.
const ENTITY: &str = "bench";

#[derive(Parser)]
struct Cli {
    /// Labelled conversations, one a line, as `retentio-fit --convert` writes them
    conversations: PathBuf,
    /// The `retentio` command
    #[arg(long, default_value = "target/release/retentio")]
    binary: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fill an empty store, for `warm`, `cold` or `crowd`
    Fill(fill::Args),
    /// Time recall, context and writes beside the models' own passes
    Warm(warm::Args),
    /// Time the first recall in a new process beside a later one
    Cold(cold::Args),
    /// Time recall and writes while a bulk import runs, and while none does
    Busy(busy::Args),
    /// Serve many entities to many clients at once
    Crowd(crowd::Args),
    /// Time Retentio and other servers at the same work
    Peers(peers::Args),
}

fn main() -> Result<()> {
    let Cli { conversations, binary, command } = Cli::parse();
    let workload = Workload::read(&conversations)?;
    match command {
        Command::Fill(args) => fill::run(&workload, &args),
        Command::Warm(args) => warm::run(&workload, &args),
        Command::Cold(args) => cold::run(&workload, &args),
        Command::Busy(args) => busy::run(&workload, &binary, &args),
        Command::Crowd(args) => crowd::run(&workload, &binary, &args),
        Command::Peers(args) => peers::run(&workload, &binary, &args),
    }
}
