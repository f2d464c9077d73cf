//! The write path: check, redact, and commit the episodes together with their jobs. No model runs here.

mod append;

pub(crate) use append::{Appended, Erased, Rules, append, burials, receipt_of_repeat, revisions_of};
use retentio_core::claim::Supplied;
use retentio_core::message::Conversation;
use retentio_core::{Code, Error, NewEpisode, Result, Role, limits, private};
use retentio_extract::{guard, redact};
use retentio_store::{Head, Priority};
use serde_json::Value;

use crate::api::deadline;
use crate::read::progress::{self, Progress};
use crate::read::wishes;
use crate::state::{Engine, View};
use crate::{Receipt, Remember, Remembered, Wait};

/// A write of more episodes than this is history being loaded, and waits behind live ones.
const LIVE_EPISODES: usize = 16;
const DEFAULT_DEADLINE_MS: u64 = 120_000;

/// An episode that is ready to be stored.
pub(crate) struct Draft {
    pub episode: NewEpisode,
    pub quarantined: bool,
    pub redactions: usize,
    pub hidden: bool,
    pub supplied: Option<Supplied>,
}

impl Draft {
    /// An episode of this caller's, under its agent.
    pub fn by(view: View<'_>, mut episode: NewEpisode) -> Result<Self> {
        episode.agent = view.as_agent(episode.agent.as_deref())?.agent().map(str::to_owned);
        Self::new(view.engine, episode)
    }

    pub fn new(engine: &Engine, mut episode: NewEpisode) -> Result<Self> {
        episode.mend();
        episode.for_each_text(&mut private::strip);
        episode.validate()?;
        let settings = &engine.config.episodes;
        let redactions = if settings.redact { redact_credentials(&mut episode) } else { 0 };
        // System prompts are instructions by nature, and assistants quote the attacks that they refuse.
        let is_screened = settings.quarantine && !matches!(episode.role, Role::System | Role::Assistant);
        let mut texts = std::iter::once(&episode.content).chain(&episode.summary);
        let quarantined = is_screened && texts.any(|text| guard::is_instruction(text));
        Ok(Self { episode, quarantined, redactions, hidden: false, supplied: None })
    }
}

pub(crate) fn remember(view: View<'_>, mut request: Remember) -> Result<Remembered> {
    let (drafts, skipped_parts) = drafts(view, &mut request)?;
    let erased = if request.restore_erased { Erased::Restore } else { Erased::LeaveOut };
    Ok(Remembered { skipped_parts, ..store(view, drafts, &request, erased)? })
}

/// Commits drafts, and waits for them, as `request` says.
pub(crate) fn store(view: View<'_>, drafts: Vec<Draft>, request: &Remember, erased: Erased) -> Result<Remembered> {
    let (engine, scope) = (view.engine, view.scope);
    let deadline = deadline::after(request.deadline_ms.or(Some(DEFAULT_DEADLINE_MS)));
    let rules = Rules {
        on_conflict: request.on_conflict,
        erased,
        priority: if drafts.len() > LIVE_EPISODES { Priority::Bulk } else { Priority::Live },
    };
    let written =
        engine.store.commit(scope, |commit| Ok((append(view, commit, drafts, &rules)?, commit.head().clone())));
    let is_conflict = written.as_ref().is_err_and(|error| error.code == Code::Conflict);
    engine.count(|counters| {
        counters.writes += 1;
        counters.write_conflicts += u64::from(is_conflict);
    });
    let (appended, head) = written?;
    engine.activity.wake();
    engine.count(|counters| {
        for receipt in appended.iter().map(|appended| &appended.receipt).filter(|receipt| !receipt.duplicate) {
            counters.episodes_stored += 1;
            counters.episodes_quarantined += u64::from(receipt.quarantined);
        }
    });

    // The episodes are safe now, so trouble while waiting must not read as a failed write.
    let seqs: Vec<i64> = appended.iter().map(|appended| appended.seq).collect();
    let mut reply = Remembered::default();
    let progress = follow(engine, &head, &seqs, request.wait, deadline, &mut reply);
    let progress =
        progress.map_err(|error| reply.degraded.push(format!("stored, but its progress is not known: {error}"))).ok();
    let with_state = |Appended { receipt, seq, .. }| Receipt {
        state: progress.as_ref().map(|p| p.state(seq)).unwrap_or_default(),
        ..receipt
    };
    Ok(Remembered { episodes: appended.into_iter().map(with_state).collect(), ..reply })
}

/// Waits, and writes into `reply` what went wrong meanwhile.
fn follow(
    engine: &Engine,
    written: &Head,
    seqs: &[i64],
    wait: Wait,
    deadline: Option<std::time::Instant>,
    reply: &mut Remembered,
) -> Result<Progress> {
    let scope = &written.scope;
    reply.degraded = progress::until(engine, scope, written.last_seq, wait, deadline)?;
    if wait == Wait::Consolidated {
        let mut db = engine.store.read()?;
        let profile = db.head(scope)?.map(|head| head.profile).unwrap_or_default();
        if profile.has_wishes {
            reply.warnings.extend(db.episodes_by_seq(scope, seqs)?.iter().filter_map(wishes::notice));
        }
        let newly = profile.unsupported_turns - written.profile.unsupported_turns;
        reply.warnings.extend((newly > 0).then(|| progress::unsupported_language(newly as u64)));
    }
    let progress = Progress::read(engine, scope, seqs)?;
    reply.degraded.extend(progress.failure().filter(|_| wait != Wait::Stored));
    Ok(progress)
}

/// The request's episodes, and how many parts of their content were not text.
fn drafts(view: View<'_>, request: &mut Remember) -> Result<(Vec<Draft>, usize)> {
    limits::at_most("episodes", request.episodes.len() + request.messages.len(), limits::BATCH, "episodes")?;
    if request.episodes.is_empty() && request.messages.is_empty() {
        return Err(Error::invalid("episodes", "there are none; give `episodes` or `messages`"));
    }
    view.as_agent(request.agent.as_deref())?;
    let conversation = Conversation::read(&request.messages)?;
    let given = request.episodes.len();
    let skipped: usize = request.episodes.iter().map(|episode| episode.skipped_parts).sum();
    let all = std::mem::take(&mut request.episodes).into_iter().chain(conversation.episodes);
    let draft = |(place, mut episode): (usize, NewEpisode)| {
        episode.session = episode.session.or_else(|| request.session.clone());
        episode.agent = episode.agent.or_else(|| request.agent.clone());
        let field = if place < given { format!("episodes[{place}]") } else { "messages".to_owned() };
        Draft::by(view, episode).map_err(|error| error.within(field))
    };
    Ok((all.enumerate().map(draft).collect::<Result<_>>()?, skipped + conversation.skipped_parts))
}

fn redact_credentials(episode: &mut NewEpisode) -> usize {
    let mut count = episode.metadata.iter_mut().map(|(key, value)| redact_field(key, value)).sum();
    episode.for_each_text(&mut |text| count += redact::credentials(text));
    count
}

fn redact_field(key: &str, value: &mut Value) -> usize {
    match value {
        Value::String(_) | Value::Number(_) if redact::is_secret_key(key) && is_secret_value(value) => {
            *value = redact::MARK.into();
            1
        }
        Value::Array(items) => items.iter_mut().map(|item| redact_field(key, item)).sum(),
        Value::Object(fields) => fields.iter_mut().map(|(key, field)| redact_field(key, field)).sum(),
        _ => 0,
    }
}

/// A small number under such a name counts something, as the `pin` of a circuit does.
fn is_secret_value(value: &Value) -> bool {
    value != redact::MARK && value.as_f64().is_none_or(|number| number >= 100.0)
}
