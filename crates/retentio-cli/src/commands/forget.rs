use std::io::IsTerminal;

use retentio::{Forget, Forgotten, Result};

use super::warn_if_unknown;
use crate::app::{App, Exit};
use crate::terminal::{self, DIM, NOTABLE, PLAIN, Page, counted};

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
    /// Only this person's turns, and the facts that name them
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Only this fact, and the episodes that say it
    #[arg(long, value_name = "ID")]
    fact: Option<String>,
    /// Count, and erase nothing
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
    let entity = if args.dry_run { app.open() } else { app.open_to_write() }?.entity(&args.entity)?;
    warn_if_unknown(&entity)?;
    if !args.yes && !args.dry_run {
        terminal::note(format_args!(
            "This erases {}, for good.",
            counts(&entity.forget(request.clone().dry_run(true))?)
        ));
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
    format!("{} and {}", counted(reply.erased.episodes, "episode"), counted(reply.erased.facts, "fact"))
}

fn describe(page: &mut Page, reply: &Forgotten) {
    page.line(PLAIN, format_args!("{} {}.", if reply.dry_run { "Would erase" } else { "Erased" }, counts(reply)));
    if reply.files_pending {
        page.line(
            NOTABLE,
            "Its bytes are still in the store's files, which another process holds; run `retentio sweep`.",
        );
    }
    if !reply.mentions.is_empty() {
        page.line(NOTABLE, "Other people's turns mention them. Review these, and erase any with --episode:");
    }
    for id in &reply.mentions {
        page.line(DIM, format_args!("  {id}"));
    }
}
