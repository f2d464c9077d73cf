use retentio::{Episodes, ListEpisodes, Result};

use super::{Paging, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{BOLD, DIM, NOTABLE, PLAIN, Page, date, excerpt};

/// List an entity's episodes, the last stored first
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project
    #[arg(long, short)]
    entity: String,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    /// List agents' private episodes too
    #[arg(long)]
    include_private: bool,
    #[command(flatten)]
    paging: Paging,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = ListEpisodes::default().newest_first(true).include_private(args.include_private);
    (request.session, request.limit, request.cursor) = (args.session, args.paging.limit, args.paging.cursor);
    let entity = project::open(&app.open()?, &args.entity)?;
    let reply = entity.episodes(request)?;
    if reply.episodes.is_empty() {
        warn_if_unknown(&entity)?;
    }
    app.reply(&reply, describe)
}

pub fn describe(page: &mut Page, reply: &Episodes) {
    for episode in &reply.episodes {
        page.put(DIM, format_args!("{}  {}  ", episode.id, date(episode.time)));
        let marks = [
            ("quarantined", episode.is_suspect()),
            ("to be forgotten", !episode.withheld.is_empty()),
            ("private", episode.private_to().is_some()),
            ("expired", episode.expired),
            ("revised", episode.revised_by.is_some()),
        ];
        for (mark, _) in marks.into_iter().filter(|&(_, applies)| applies) {
            page.put(NOTABLE, format_args!("[{mark}] "));
        }
        if let Some(time) = episode.withheld.iter().filter_map(|hold| hold.erase_at).min() {
            page.put(NOTABLE, format_args!("[erased on {}] ", date(time)));
        }
        page.put(BOLD, format_args!("{}: ", excerpt(episode.speaker(), 40)))
            .line(PLAIN, excerpt(&episode.content, 160));
    }
    Paging::end(page, reply.episodes.is_empty(), reply.next_cursor.as_deref());
}
