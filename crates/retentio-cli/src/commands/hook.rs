use std::io::Read;
use std::sync::mpsc;
use std::time::Duration;

use retentio::{Code, Error, Result, Time};
use retentio_core::{json, limits};

use crate::agents::Client;
use crate::agents::capture::Captured;
use crate::agents::event::{Event, Happening};
use crate::agents::give::{self, Gift, Given};
use crate::app::{App, Exit};
use crate::terminal;

/// The longest that a client is kept waiting for the store, at a conversation's start and with a prompt.
const START_DEADLINE: Duration = Duration::from_secs(4);
const PROMPT_DEADLINE: Duration = Duration::from_secs(2);

/// Take one event of a coding agent on standard input; `setup` registers this
#[derive(clap::Args)]
pub struct Args {
    /// Whose event it is
    client: Client,
}

pub fn run(app: &App, Args { client }: Args) -> Result<Exit> {
    let (mut bytes, most) = (Vec::new(), limits::RECORD_BYTES);
    let unreadable = |error| Error::invalid("standard input", error);
    std::io::stdin().lock().take(most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::at_most("standard input", bytes.len(), most, "bytes or more")?;
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let given = serde_json::from_slice(&json::mend_escapes(bytes)).map_err(|error| unreadable(error.into()))?;
    let (event, inbox) = (Event::read(client, &given), app.inbox()?);

    let (mut lost, mut has_captured) = (None, false);
    for happening in &event.happenings {
        let kept = match happening {
            Happening::Start(_) => Ok(()),
            Happening::Compacting => Given::compacted().save(&inbox, &event.session),
            _ => {
                has_captured = true;
                let (session, folder) = (event.session.clone(), event.folder.clone());
                let captured = Captured { session, folder, time: Time::now(), happening: happening.clone() };
                serde_json::to_vec(&captured).map_err(Into::into).and_then(|bytes| inbox.put(&bytes))
            }
        };
        lost = lost.or(kept.err().map(|error| format!("this was not stored: {}: {error}", inbox.folder.display())));
    }
    let gift = gift(app, &event).unwrap_or_else(|error| Gift { warning: Some(error.detail), ..Gift::default() });
    // Only now, so that the worker does not take the cores from the search.
    let unstarted =
        has_captured.then(|| inbox.wake().err()).flatten().map(|error| format!("no worker started: {error}"));
    let warning = lost.or(unstarted).or(gift.warning);
    terminal::warn(&warning);
    event.reply(client, &gift.text, warning).iter().try_for_each(terminal::print_json)?;
    terminal::warn(gift.given.and_then(|given| given.save(&inbox, &event.session).err()));
    Ok(Exit::Done)
}

/// The search runs on a thread that can be left behind, since a store may be locked or out of reach.
fn gift(app: &App, event: &Event) -> Result<Gift> {
    let deadline = match event.happenings.first() {
        Some(Happening::Start(_)) => START_DEADLINE,
        Some(Happening::Prompt(_)) => PROMPT_DEADLINE,
        _ => return Ok(Gift::default()),
    };
    let (app, event, (sender, receiver)) = (app.clone(), event.clone(), mpsc::channel());
    let search = move || {
        sender.send(match &event.happenings[0] {
            Happening::Start(start) => give::at_start(&app, &event, *start),
            Happening::Prompt(prompt) => give::with_prompt(&app, &event, prompt),
            _ => Ok(Gift::default()),
        })
    };
    std::thread::Builder::new().spawn(search).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    let late = |_| Error::new(Code::DeadlineExceeded, "the store did not answer in time, so no memory was added");
    receiver.recv_timeout(deadline).map_err(late)?
}
