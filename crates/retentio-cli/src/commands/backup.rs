use std::path::PathBuf;

use indicatif::HumanBytes;
use retentio::Result;
use serde_json::json;

use crate::app::{App, Exit};
use crate::terminal::PLAIN;

/// Take a consistent copy of a SQLite store, even while it is in use
///
/// The copy is itself a store: give it as --store, or put it in the old one's place.
#[derive(clap::Args)]
pub struct Args {
    /// A file that does not exist yet
    file: PathBuf,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (bytes, file) = (app.existing_store()?.back_up(&args.file)?, args.file.display().to_string());
    app.reply(&json!({"file": file, "bytes": bytes}), |page, _| {
        page.line(PLAIN, format_args!("Wrote {file} ({}).", HumanBytes(bytes)));
    })
}
