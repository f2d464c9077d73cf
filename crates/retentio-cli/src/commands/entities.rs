use retentio::{ListEntities, Result};

use super::Paging;
use crate::app::{App, Exit};
use crate::terminal::{BOLD, DIM, counted, date, excerpt};

/// List the users, customers and projects that have memory
#[derive(clap::Args)]
pub struct Args {
    /// Only those whose id holds this
    search: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = ListEntities::default();
    (request.search, request.limit, request.cursor) = (args.search, args.paging.limit, args.paging.cursor);
    app.reply(&app.open()?.entities(request)?, |page, reply| {
        for entity in &reply.entities {
            page.put(BOLD, format_args!("{:<32}", excerpt(&entity.id, 200)));
            page.line(
                DIM,
                format_args!("  {}, last changed {}", counted(entity.episodes, "episode"), date(entity.updated_at)),
            );
        }
        Paging::end(page, reply.entities.is_empty(), reply.next_cursor.as_deref());
    })
}
