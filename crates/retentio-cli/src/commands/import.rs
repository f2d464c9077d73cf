use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use retentio::{Error, Result, Time};
use retentio_import::{DateOrder, Options, Progress, Report};
use tempfile::NamedTempFile;

use super::jobs;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, DIM, GOOD, NOTABLE, Page, counted, excerpt};

const ENTITIES_SHOWN: usize = 5;

/// Store a chat export, a transcript, a table or a Retentio export; run it again to resume
#[derive(clap::Args)]
pub struct Args {
    /// A file, a zip or a folder, whose format is detected; `-` reads standard input
    file: PathBuf,
    /// Whose memory it is; tables and exports name their own entities
    #[arg(long, short)]
    entity: Option<String>,
    /// The session of messages that name none
    #[arg(long)]
    session: Option<String>,
    /// Read and count, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Store episodes even though they were erased before
    #[arg(long)]
    restore_erased: bool,
    /// How to read a date such as 01/02/2026: dmy or mdy
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The column that names a row's entity; repeat it to join several [default: an id, else an email, else a name]
    #[arg(long, value_name = "COLUMN", help_heading = "Tables")]
    id_column: Vec<String>,
    /// Give a column's facts another predicate, or with none, leave it out; may be repeated
    #[arg(long, value_name = "COLUMN=PREDICATE", help_heading = "Tables")]
    map: Vec<String>,
    /// The column that says from when a row holds [default: one such as updated_at]
    #[arg(long, value_name = "COLUMN", help_heading = "Tables")]
    date_column: Option<String>,
    /// From when the rows hold, where no column says [default: now]
    #[arg(long, value_name = "TIME", help_heading = "Tables")]
    as_of: Option<Time>,
    /// The system that the table comes from [default: crm]
    #[arg(long, help_heading = "Tables")]
    source: Option<String>,
    /// The number of the header's row [default: found below any titles]
    #[arg(long, value_name = "NUMBER", help_heading = "Tables")]
    header_row: Option<u64>,
    /// The sheet of a workbook [default: the first that holds a table]
    #[arg(long, help_heading = "Tables")]
    sheet: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let spooled = spool(&args.file).map_err(|error| Error::invalid(&args.file.display().to_string(), error))?;
    let memory = if args.dry_run { app.open()? } else { app.open_to_write()? };
    let entity = args.entity.map(|name| project::resolve_in(Path::new("."), &memory, &name, &[])).transpose()?;
    let options = Options {
        entity: entity.map(|(id, _)| id),
        filename: Some(args.file.display().to_string()),
        session: args.session,
        dry_run: args.dry_run,
        restore_erased: args.restore_erased,
        date_order: args.date_order,
        id_column: args.id_column,
        map: args.map,
        date_column: args.date_column,
        as_of: args.as_of,
        source: args.source,
        header_row: args.header_row,
        sheet: args.sheet,
        is_local: true,
        ..Options::default()
    };

    let style = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes} read, {eta} left");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let show = |progress: Progress| {
        bar.set_length(progress.total_bytes);
        bar.set_position(progress.bytes);
    };
    let path = spooled.as_ref().map_or(args.file.as_path(), NamedTempFile::path);
    let report = retentio_import::import(&memory, path, &options, &show);
    bar.finish_and_clear();
    let report = report?;
    terminal::warn(&report.warnings);
    terminal::warn(report.skipped_records.iter().map(|skip| format!("skipped {}: {}", skip.record, skip.reason)));

    // The wait covers the entity's earlier writes, so it also ends the work of a run that was killed.
    let only_entity = report.entities.first().filter(|_| report.entities.len() == 1);
    let is_unfinished = !args.dry_run && jobs::finish(&memory, only_entity.map(String::as_str))? != Exit::Done;
    let has_failed = is_unfinished && memory.status(())?.jobs.failed > 0;
    app.reply(&report, describe)?;
    Ok(if report.skipped > 0 || has_failed { Exit::DoneInPart } else { Exit::Done })
}

/// A copy of what comes through a pipe, since an import reads the start of a file twice.
fn spool(path: &Path) -> io::Result<Option<NamedTempFile>> {
    let mut pipe: Box<dyn Read> = match path.metadata() {
        _ if path == Path::new("-") => Box::new(io::stdin()),
        Ok(about) if !about.is_file() && !about.is_dir() => Box::new(File::open(path)?),
        _ => return Ok(None),
    };
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut pipe, &mut copy)?;
    Ok(Some(copy))
}

fn describe(page: &mut Page, report: &Report) {
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    let from = report.format.map(|format| format!(" from {}", format.title())).unwrap_or_default();
    page.line(GOOD, format_args!("{verb} {}{from}.", counted(report.imported, "record")));
    if !report.entities.is_empty() {
        let shown: Vec<String> = report.entities.iter().take(ENTITIES_SHOWN).map(|id| excerpt(id, 60)).collect();
        let others = report.entities.len() - shown.len();
        let more = if others > 0 { format!(" and {others} more") } else { String::new() };
        page.field("Entities", format_args!("{}{more}", shown.join(", ")));
    }
    for (label, count, remark) in [
        ("Duplicates", report.duplicates, "stored already"),
        ("Erased", report.erased, "of those were erased, and stay so without --restore-erased"),
        ("Held back", report.quarantined, "that try to instruct the agent: see `retentio quarantine`"),
        ("Redacted", report.redactions, "credentials"),
    ] {
        if count > 0 {
            page.field(label, format_args!("{count} {remark}"));
        }
    }
    for (what, count) in &report.left_out {
        page.line(DIM, format_args!("{:<12}{what}: {count}", "Left out"));
    }
    if report.skipped > 0 {
        page.line(NOTABLE, format_args!("Skipped {}; see the warnings.", counted(report.skipped, "record")));
    }
}
