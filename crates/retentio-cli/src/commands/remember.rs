use retentio::{Error, NewEpisode, OnConflict, Remember, Result, Role, State, Time, Visibility, Wait};
use retentio_core::limits;

use super::{key_and_value, metadata, text_or_standard_input};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, DIM, GOOD, NOTABLE, counted};

/// Store one episode
#[derive(clap::Args)]
pub struct Args {
    /// What was said or done; `-` reads standard input
    text: String,
    /// The user, customer or project that it is about
    #[arg(long, short)]
    entity: String,
    /// user, assistant, system, tool or note
    #[arg(long, default_value = "user")]
    role: Role,
    /// The speaker's name
    #[arg(long)]
    name: Option<String>,
    /// The conversation that it belongs to
    #[arg(long)]
    session: Option<String>,
    /// When it was said: RFC 3339, a date or Unix seconds [default: now]
    #[arg(long)]
    time: Option<Time>,
    /// Your id for it; writing it again stores nothing
    #[arg(long)]
    external_id: Option<String>,
    /// Replace the episode that has this external id
    #[arg(long, requires = "external_id")]
    revise: bool,
    /// What the entity is, such as person, organisation or project
    #[arg(long)]
    entity_type: Option<String>,
    /// The agent that was serving the entity
    #[arg(long)]
    agent: Option<String>,
    /// Show it to that agent alone
    #[arg(long, requires = "agent")]
    private: bool,
    /// Show a revision of a private episode to every agent
    #[arg(long, requires = "revise", conflicts_with = "private")]
    shared: bool,
    /// The type of interaction, such as support_ticket
    #[arg(long)]
    kind: Option<String>,
    /// Something that was done; may be repeated
    #[arg(long = "action", value_name = "ACTION")]
    actions: Vec<String>,
    /// How it ended, such as resolved or escalated
    #[arg(long)]
    outcome: Option<String>,
    /// From 0 to 1 [default: by the importance rules]
    #[arg(long, allow_negative_numbers = true)]
    importance: Option<f64>,
    /// When it is to be forgotten, with its facts
    #[arg(long, value_name = "TIME")]
    expires_at: Option<Time>,
    /// A field of your own; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    metadata: Vec<(String, serde_json::Value)>,
    /// Learn no facts from it
    #[arg(long)]
    no_consolidate: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut episode = NewEpisode::new(text_or_standard_input(args.text, limits::CONTENT_BYTES)?)
        .role(args.role)
        .actions(args.actions)
        .metadata(metadata(args.metadata))
        .consolidate(!args.no_consolidate);
    (episode.name, episode.session, episode.time) = (args.name, args.session, args.time);
    (episode.external_id, episode.entity_type, episode.agent) = (args.external_id, args.entity_type, args.agent);
    (episode.kind, episode.outcome) = (args.kind, args.outcome);
    (episode.importance, episode.expires_at) = (args.importance, args.expires_at);
    episode.visibility = (args.private.then_some(Visibility::Private)).or(args.shared.then_some(Visibility::Shared));
    episode.validate()?;

    let on_conflict = if args.revise { OnConflict::Revise } else { OnConflict::Refuse };
    let request = Remember::from(episode).on_conflict(on_conflict).wait(Wait::Consolidated).deadline_ms(0);
    let reply = project::open(&app.open_to_write()?, &args.entity)?.remember(request).map_err(with_flags)?;
    terminal::warn(reply.degraded.iter().chain(&reply.warnings));
    app.reply(&reply, |page, reply| {
        for receipt in &reply.episodes {
            match &receipt.id {
                None => page.line(NOTABLE, "Not stored: an episode with this external id was erased."),
                Some(id) if receipt.duplicate => page.put(NOTABLE, "Already stored ").line(DIM, id),
                Some(id) => page.put(GOOD, "Remembered ").line(DIM, id),
            };
            if receipt.quarantined {
                page.line(NOTABLE, "It tries to instruct the agent, so it is held back: see `retentio quarantine`.");
            }
            if receipt.redactions > 0 {
                page.line(NOTABLE, format_args!("Redacted {}.", counted(receipt.redactions, "credential")));
            }
        }
    })?;
    let has_failed = reply.episodes.iter().any(|receipt| receipt.state == State::Failed);
    Ok(if has_failed { Exit::DoneInPart } else { Exit::Done })
}

/// The engine's remedy names a request's field, which is a flag here.
fn with_flags(error: Error) -> Error {
    Error::new(error.code, error.detail.replace(r#"`on_conflict: "revise"`"#, "--revise"))
}
