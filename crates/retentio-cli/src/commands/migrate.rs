use indicatif::{ProgressBar, ProgressStyle};
use retentio::Result;
use serde_json::{Map, json};

use crate::app::{App, Exit};
use crate::terminal::{PLAIN, counted};

/// Copy the whole store, every tenant and key, to another, and verify the copy
///
/// Stop whatever is using the store first. It is left as it is. If the copy is interrupted, run this again to resume.
#[derive(clap::Args)]
pub struct Args {
    /// An empty store: a SQLite file or a postgres:// address
    #[arg(long, value_name = "PATH|URL")]
    to: String,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let source = app.existing_store()?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} entities");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let migrated = source.migrate_to(&args.to, &mut |progress| {
        bar.set_message(if progress.verifying { "Verifying" } else { "Copying" });
        bar.set_length(progress.total);
        bar.set_position(progress.done);
        Ok(())
    });
    bar.finish_and_clear();
    let migrated = migrated?;
    let rows: Map<_, _> = migrated.rows.iter().map(|&(table, rows)| (table.to_owned(), rows.into())).collect();
    let reply =
        json!({"to": migrated.address, "verified": true, "entities_copied": migrated.entities_copied, "rows": rows});
    app.reply(&reply, |page, _| {
        let [entities, episodes, keys] = [("entities", "entity"), ("episodes", "episode"), ("api_keys", "key")]
            .map(|(table, noun)| counted(&rows[table], noun));
        page.line(PLAIN, format_args!("{} now holds {entities}, {episodes} and {keys}.", migrated.address));
        page.line(PLAIN, "Every row matches the source, which was left as it is.");
    })
}
