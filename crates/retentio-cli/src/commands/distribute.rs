use retentio::Result;
use retentio_store::Store;
use serde_json::json;

use crate::app::{App, Exit};
use crate::terminal::{self, PLAIN, counted};

const DEFAULT_SHARDS: u32 = 32;

/// Shard a PostgreSQL store by entity, across the workers of a Citus cluster
///
/// Writes to a table wait while its rows move. If this is interrupted, run it again to finish.
#[derive(clap::Args)]
pub struct Args {
    /// How many shards each table gets [default: 32]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=64_000))]
    shards: Option<u32>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let shards = Store::open(&app.config.store_address()?)?.distribute(args.shards.unwrap_or(DEFAULT_SHARDS))?;
    if args.shards.is_some_and(|asked| u64::from(asked) != shards) {
        terminal::warn(["it was distributed already; Citus's alter_distributed_table changes the number of shards"]);
    }
    app.reply(&json!({"shards": shards}), |page, _| {
        page.line(PLAIN, format_args!("The entities are spread over {}.", counted(shards, "shard")));
    })
}
