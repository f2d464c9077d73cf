//! What a conversation is told: the brief at its start, and with each prompt what is relevant and new to it.

use std::collections::HashSet;
use std::time::Duration;

use retentio::blocking::{Entity, Memory};
use retentio::{Brief, Item, Prompt, Result, Settle, Time};
use retentio_core::{id, limits};
use serde::{Deserialize, Serialize};

use super::PERSONAL;
use super::event::{Event, Start};
use crate::app::App;
use crate::inbox::Inbox;
use crate::project::{self, AUTO};

/// A conversation that starts as another ends waits this long for its last words to be stored, and again to be read.
const PATIENCE: Duration = Duration::from_millis(700);

/// What a conversation has. It holds hashes, and no text.
#[derive(Default, Serialize, Deserialize)]
pub struct Given {
    items: HashSet<String>,
    /// When it was last compacted.
    since: Time,
    /// It has been compacted, and has not had the brief again.
    lacks_brief: bool,
}

impl Given {
    pub fn compacted() -> Self {
        Self { since: Time::now(), lacks_brief: true, ..Self::default() }
    }

    fn load(inbox: &Inbox, session: &str) -> Self {
        let saved = std::fs::read(inbox.folder.join(id::derived("given", &[session])));
        saved.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, inbox: &Inbox, session: &str) -> std::io::Result<()> {
        inbox.write(&id::derived("given", &[session]), &serde_json::to_vec(self)?, false)
    }

    fn has(&self, item: &Item) -> bool {
        self.items.contains(&key_of(item))
    }
}

/// A fact that changes gets another id.
fn key_of(item: &Item) -> String {
    id::derived("item", &[&item.id])
}

#[derive(Default)]
pub struct Gift {
    pub text: String,
    /// What the conversation has once the text is delivered.
    pub given: Option<Given>,
    pub warning: Option<String>,
}

pub fn at_start(app: &App, event: &Event, start: Start) -> Result<Gift> {
    let inbox = app.inbox()?;
    let mut given = match start {
        Start::New => Given::default(),
        Start::Resumed => Given::load(&inbox, &event.session),
        Start::Compacted => Given::compacted(),
    };
    let waiting = inbox.catch_up(PATIENCE);
    let memory = open(app)?;
    let (project, also) = entities(&memory, event)?;
    if waiting == 0 && inbox.lock().is_ok_and(|lock| lock.is_none()) {
        for entity in [&memory.entity(PERSONAL)?, &project] {
            entity.settle(Settle::default().deadline_ms(PATIENCE.as_millis() as u64))?;
        }
    }
    let mut request = Brief::default().also(also);
    // After compaction, the last conversation is this one.
    request.session = (start != Start::Compacted).then(|| event.session.clone());
    let mut brief = project.brief(request)?.working_memory()?;
    let items: Vec<Item> = brief.items().into_iter().map(|(item, _)| item.clone()).collect();
    items.iter().filter(|item| given.has(item)).for_each(|item| drop(brief.remove(&item.id)));
    given.items.extend(items.iter().map(key_of));
    given.lacks_brief = false;
    let has_failed = waiting > 0 && inbox.log().metadata().is_ok_and(|about| about.len() > 0);
    let warning = has_failed.then(|| format!("{waiting} events are not stored yet; see {}", inbox.log().display()));
    Ok(Gift { text: brief.render(), given: Some(given), warning })
}

pub fn with_prompt(app: &App, event: &Event, prompt: &str) -> Result<Gift> {
    let mut given = Given::load(&app.inbox()?, &event.session);
    if given.lacks_brief {
        return at_start(app, event, Start::Compacted);
    }
    let memory = open(app)?;
    let loader = memory.clone();
    std::thread::spawn(move || loader.load_embedder());
    let (project, also) = entities(&memory, event)?;
    let (items, text) = project.reminder(Prompt {
        text: &prompt[..prompt.floor_char_boundary(limits::QUERY_BYTES)],
        also,
        session: &event.session,
        held_since: given.since,
        was_given: &|item| given.has(item),
    })?;
    given.items.extend(items.iter().map(key_of));
    // The process is about to end, and freeing an index would only make the prompt wait.
    std::mem::forget(memory);
    Ok(Gift { text, given: (!items.is_empty()).then_some(given), warning: None })
}

/// Until the worker has downloaded the embedder, search is by words.
fn open(app: &App) -> Result<Memory> {
    app.open_at_once(|config| (config.jobs.background, config.models.download) = (false, false))
}

fn entities(memory: &Memory, event: &Event) -> Result<(Entity, Vec<String>)> {
    let (id, also) = project::resolve_in(&event.folder, memory, AUTO, &[PERSONAL.to_owned()])?;
    Ok((memory.entity(&id)?, also))
}
