use retentio::blocking::Memory;
use retentio::{Consolidate, ListEntities, Queued, Result};

use super::jobs;
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{PLAIN, counted};

/// Read old episodes again, with the extractor in your settings
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project; by default, every one
    #[arg(long, short)]
    entity: Option<String>,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (memory, mut request, mut reply) = (app.open_to_write()?, Consolidate::default(), Queued::default());
    request.session = args.session;
    let only = args.entity.map(|name| project::resolve(&memory, &name)).transpose()?;
    for entity in only.clone().map_or_else(|| every_entity(&memory), |entity| Ok(vec![entity]))? {
        reply.queued += memory.entity(&entity)?.consolidate(request.clone())?.queued;
    }
    let exit = jobs::finish(&memory, only.as_deref())?;
    app.reply(&reply, |page, reply| {
        page.line(PLAIN, format_args!("Read {} again.", counted(reply.queued, "episode")));
    })?;
    Ok(exit)
}

fn every_entity(memory: &Memory) -> Result<Vec<String>> {
    let (mut ids, mut request) = (Vec::new(), ListEntities::default());
    loop {
        let page = memory.entities(request.clone())?;
        ids.extend(page.entities.into_iter().map(|entity| entity.id));
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            return Ok(ids);
        }
    }
}
