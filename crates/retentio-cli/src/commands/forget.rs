use std::io::IsTerminal;

use retentio::{Forget, Forgotten, Result};

use super::warn_if_unknown;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, DIM, NOTABLE, PLAIN, Page, counted, excerpt};

const LINES_WHEN_ASKING: usize = 12;

/// Erase an entity, or part of one, with all that was learned from it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("part").args(["episode", "session", "person", "fact"]))]
pub struct Args {
    /// The user, customer or project; with no other flag, all of it is erased
    #[arg(long, short)]
    entity: String,
    /// Only this episode
    #[arg(long, value_name = "ID")]
    episode: Option<String>,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    /// Only this person, by name or speaker id: their turns, and what others said of them
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Only this fact, and the words that say it
    #[arg(long, value_name = "ID")]
    fact: Option<String>,
    /// Show what would go, and erase nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = Forget::default().wait(true).dry_run(args.dry_run);
    request.everything = [&args.episode, &args.session, &args.person, &args.fact].iter().all(|part| part.is_none());
    (request.episode, request.session, request.person, request.fact) =
        (args.episode, args.session, args.person, args.fact);
    let entity = project::open(&if args.dry_run { app.open() } else { app.open_to_write() }?, &args.entity)?;
    warn_if_unknown(&entity)?;
    if !args.yes && !args.dry_run {
        let plan = entity.forget(request.clone().dry_run(true))?;
        terminal::note(format_args!("This erases {}, for good.", counts(&plan)));
        let lines = preview(&plan);
        lines.iter().take(LINES_WHEN_ASKING).for_each(terminal::note);
        if lines.len() > LINES_WHEN_ASKING {
            terminal::note("  and more, which --dry-run shows");
        }
        if !std::io::stdin().is_terminal() {
            terminal::warn(["nothing was erased; pass --yes to erase"]);
            return Ok(Exit::WrongUsage);
        }
        terminal::note("Type yes to go on:");
        if !std::io::stdin().lines().next().is_some_and(|answer| answer.is_ok_and(|answer| answer.trim() == "yes")) {
            terminal::warn(["nothing was erased"]);
            return Ok(Exit::Failed);
        }
    }
    let reply = entity.forget(request)?;
    if reply.requeued > 0 && !reply.dry_run {
        terminal::warn(entity.settle(())?.degraded);
    }
    app.reply(&reply, describe)?;
    Ok(if reply.files_pending { Exit::DoneInPart } else { Exit::Done })
}

fn counts(reply: &Forgotten) -> String {
    let (episodes, facts) = (counted(reply.erased.episodes, "episode"), counted(reply.erased.facts, "fact"));
    match reply.erased.edited {
        0 => format!("{episodes} and {facts}"),
        edited if reply.erased.episodes == 0 => format!("{facts}, and words of {}", counted(edited, "episode")),
        edited => format!("{episodes} and {facts}, and words of {edited} more"),
    }
}

/// A line for each fact and each episode that a dry run names.
fn preview(reply: &Forgotten) -> Vec<String> {
    let Some(preview) = &reply.preview else { return Vec::new() };
    let facts = preview.facts.iter().map(|fact| format!("  fact     {}  {}", fact.id, excerpt(&fact.text, 300)));
    let episodes = preview.episodes.iter().map(|change| {
        let words: Vec<String> = change.words.iter().map(|words| format!("\"{}\"", excerpt(words, 300))).collect();
        format!("  {:<8} {}  {}", if change.whole { "episode" } else { "words of" }, change.id, words.join(", "))
    });
    facts.chain(episodes).collect()
}

fn describe(page: &mut Page, reply: &Forgotten) {
    page.line(PLAIN, format_args!("{} {}.", if reply.dry_run { "Would erase" } else { "Erased" }, counts(reply)));
    for line in preview(reply) {
        page.line(PLAIN, line);
    }
    if reply.files_pending {
        page.line(
            NOTABLE,
            "Its bytes are still in the store's files, which another process holds; run `retentio sweep`.",
        );
    }
    if !reply.mentions.is_empty() {
        page.line(
            NOTABLE,
            "These episodes have the same words, perhaps meaning something else, and stay. Erase any with --episode:",
        );
    }
    for id in &reply.mentions {
        page.line(DIM, format_args!("  {id}"));
    }
}
