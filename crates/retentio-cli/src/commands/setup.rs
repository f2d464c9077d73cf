use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use retentio::{Code, Error, Result, SetEntity};
use retentio_import::Options;
use retentio_store::Store;
use serde::Serialize;

use super::jobs;
use crate::agents::settings::{self, Change};
use crate::agents::{Client, transcripts};
use crate::app::{App, Exit};
use crate::project::{self, AUTO};
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN, Page, counted};

/// Connect a coding agent: register the hooks and the MCP server in its settings
#[derive(clap::Args)]
pub struct Args {
    /// The coding agent
    client: Client,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take them out again; the memory stays
    #[arg(long)]
    remove: bool,
    /// Import this project's earlier transcripts, without asking
    #[arg(long, conflicts_with = "remove")]
    import: bool,
}

#[derive(Serialize)]
struct Done {
    files: Vec<Change>,
    /// How many earlier transcripts of this project there are.
    transcripts: usize,
    /// Their turns that were new, if they were imported.
    imported: Option<u64>,
    dry_run: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let command = (!args.remove).then(|| command_line(app)).transpose()?;
    let files = settings::plan(args.client, command.as_deref())?;
    files.iter().filter(|_| !args.dry_run).try_for_each(Change::write)?;
    let here = std::env::current_dir().map_err(|error| Error::invalid("the current folder", error))?;
    let earlier = if args.remove { Vec::new() } else { transcripts::of_project(args.client, &here)? };
    let mut done = Done { files, transcripts: earlier.len(), imported: None, dry_run: args.dry_run };
    if !app.json {
        app.reply(&done, |page, done| describe(page, done, &args))?;
    }
    let mut exit = Exit::Done;
    if !earlier.is_empty() && !args.dry_run && (args.import || !app.json && is_agreed(earlier.len())) {
        (done.imported, exit) = import(app, &here, &earlier).map(|(turns, exit)| (Some(turns), exit))?;
    }
    app.reply(&done, |page, done| match done.imported {
        Some(turns) => _ = page.line(GOOD, format_args!("Imported {}.", counted(turns, "turn"))),
        None if earlier.is_empty() => {}
        None => {
            let transcripts = counted(earlier.len(), "earlier transcript");
            page.line(PLAIN, format_args!("To import {transcripts} of this project, run this again with --import."));
        }
    })?;
    Ok(exit)
}

/// This program, on this store. A client that was started from the desktop has neither the shell's path nor its variables.
fn command_line(app: &App) -> Result<Vec<String>> {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let mut words = vec![whole(&app.program)];
    if let Some(store) =
        app.named_store.clone().or_else(|| std::env::var("RETENTIO_STORE").ok().filter(|it| !it.is_empty()))
    {
        if !Store::is_file(&store) {
            let remedy = "put it under `store` in Retentio's settings file, and run this again without it";
            return Err(Error::invalid(
                "store",
                format_args!("an address does not belong in a client's settings; {remedy}"),
            ));
        }
        words.extend(["--store".to_owned(), whole(Path::new(&store))]);
    }
    let settings = app.settings.clone().or_else(|| std::env::var_os("RETENTIO_CONFIG").map(PathBuf::from));
    words.extend(settings.into_iter().flat_map(|file| ["--config".to_owned(), whole(&file)]));
    words.extend((app.tenant != "default").then(|| format!("--tenant={}", app.tenant)));
    Ok(words)
}

fn describe(page: &mut Page, done: &Done, args: &Args) {
    for Change { file, changes, .. } in &done.files {
        page.put(PLAIN, if done.dry_run { "Would change " } else { "Changed " }).line(BOLD, file.display());
        changes.iter().for_each(|change| _ = page.line(DIM, format_args!("  {change}")));
    }
    let next = match args.client {
        _ if done.files.is_empty() && args.remove => "Nothing of Retentio's is in its settings.",
        _ if done.files.is_empty() => "It is connected already.",
        _ if done.dry_run => return,
        _ if args.remove => "Disconnected. The memory stays; `retentio forget` erases it.",
        Client::Codex => "Codex runs no hook that you have not trusted: start it, and review them with /hooks.",
        _ => "Connected. Start a new conversation to use it.",
    };
    page.line(GOOD, next);
}

fn is_agreed(transcripts: usize) -> bool {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return false;
    }
    terminal::note(format_args!("Import {} of this project? [y/N]", counted(transcripts, "earlier transcript")));
    std::io::stdin()
        .lines()
        .next()
        .is_some_and(|answer| answer.is_ok_and(|it| it.trim().to_lowercase().starts_with('y')))
}

fn import(app: &App, folder: &Path, transcripts: &[PathBuf]) -> Result<(u64, Exit)> {
    let memory = app.open_to_write()?;
    let (id, _) = project::resolve_in(folder, &memory, AUTO, &[])?;
    memory.entity(&id)?.set_entity(SetEntity::default().entity_type("project"))?;
    let (options, mut turns, mut problems) =
        (Options { entity: Some(id.clone()), ..Options::default() }, 0, Vec::new());
    for file in transcripts {
        match retentio_import::import(&memory, file, &options, &|_| ()) {
            Ok(report) => {
                turns += report.imported;
                let skipped = report.skipped_records.iter();
                problems.extend(skipped.map(|it| format!("skipped {}: {}: {}", file.display(), it.record, it.reason)));
            }
            Err(error) if error.code == Code::Unsupported => problems.push(format!("skipped {error}")),
            Err(error) => return Err(error),
        }
    }
    terminal::warn(&problems);
    let finished = jobs::finish(&memory, Some(&id))?;
    Ok((turns, if problems.is_empty() { finished } else { Exit::DoneInPart }))
}
