//! Storing the new part of a conversation that a client sends again and again, with no ids.
//!
//! The turns are lined up with those that are stored, and each new one gets its id from a hash chain that goes on from
//! the last that is known. So any window of a history stores each turn once, and a turn that was erased stays erased,
//! while the same words, said again later, are new.
//!
//! A lone message cannot be told from a retry of the latest one with the same words, and is taken for a retry.

use std::collections::HashSet;

use retentio_core::message::Chain;
use retentio_core::{Episode, NewEpisode, Result, Role, id, limits};
use retentio_store::Listing;

use super::remember::{self, Draft, Erased};
use crate::state::{Mark, View};
use crate::{OnConflict, Receipt, Remember, Remembered};

/// How many of the latest episodes are looked through for a history: at first, and if it is not among those.
pub(super) const RECENT: [usize; 2] = [100, 2_000];
/// A reply of this length is not said twice by chance.
const TELLING_BYTES: usize = 40;

/// The conversation that the turns belong to.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub enum Thread<'a> {
    /// The session of this name.
    Named(&'a str),
    /// Whichever session they go on from, or else a new one.
    Unnamed,
    /// The session that they name, if any, where they must match in their metadata too. The text starts their chain.
    Filed(&'a str),
    /// The one that has come as far as this turn. They all come after it.
    After(&'a Episode),
}

/// What became of a history.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Continued {
    pub session: Option<String>,
    /// The end of its chain.
    pub after: String,
    /// A receipt for each turn that was stored or was recognised, in order.
    pub written: Remembered,
}

/// Where a history meets what is stored.
struct Anchor<'a> {
    /// The stored turns that it repeats, oldest first.
    known: &'a [&'a Episode],
    /// The place in the history of the last of them.
    last: usize,
}

struct History<'a> {
    view: View<'a>,
    thread: Thread<'a>,
    turns: Vec<Draft>,
    /// For each turn, whether those words were erased or have expired.
    is_erased: Vec<bool>,
    /// The place of the user's last message.
    newest: usize,
}

/// The turns must not be empty. `settings` has none, and says how they are written.
pub(crate) fn store(
    view: View<'_>,
    thread: Thread<'_>,
    turns: Vec<NewEpisode>,
    settings: &Remember,
) -> Result<Continued> {
    let history = History::new(view, thread, turns)?;
    let (mut recent, mut is_anchored) = (Vec::new(), matches!(thread, Thread::After(_)));
    for limit in RECENT {
        if !is_anchored && (recent.is_empty() || recent.len() == RECENT[0] && history.newest > 0) {
            recent = history.recent(limit)?;
            is_anchored = history.anchor(&history.threads(&recent)).is_some();
        }
    }
    let threads = history.threads(&recent);
    let (mut continued, first_new, erased) = match history.anchor(&threads) {
        Some(Anchor { known, last }) => {
            let joint = known[known.len() - 1];
            let after = joint.external_id.clone().unwrap_or_else(|| joint.id.clone());
            let written = Remembered {
                episodes: known.iter().map(|it| remember::receipt_of_repeat(it)).collect(),
                ..Remembered::default()
            };
            (Continued { session: joint.session.clone(), after, written }, last + 1, Erased::LeaveOut)
        }
        None => history.start(&recent).map(|(continued, erased)| (continued, 0, erased))?,
    };

    let is_resent: Vec<bool> = (0..history.turns.len()).map(|at| history.is_resent_erased(at, first_new)).collect();
    let (mut chain, mut new) = (Chain::new(&continued.after), Vec::new());
    for (mut turn, is_resent) in history.turns.into_iter().zip(is_resent).skip(first_new) {
        chain.identify(&mut turn.episode);
        turn.episode.session.clone_from(&continued.session);
        continued.after = turn.episode.external_id.clone().unwrap_or_default();
        if is_resent {
            continued.written.episodes.push(Receipt { duplicate: true, erased: true, ..Receipt::default() });
        } else {
            new.push(turn);
        }
    }
    let settings = Remember { on_conflict: OnConflict::Keep, ..settings.clone() };
    while !new.is_empty() {
        let batch = new.drain(..new.len().min(limits::BATCH)).collect();
        let written = remember::store(view, batch, &settings, erased)?;
        continued.written.episodes.extend(written.episodes);
        continued.written.degraded.extend(written.degraded);
    }
    Ok(continued)
}

impl<'a> History<'a> {
    fn new(view: View<'a>, thread: Thread<'a>, turns: Vec<NewEpisode>) -> Result<Self> {
        let draft = |turn| Draft::by(view, turn).map_err(|error| error.within("messages"));
        let turns: Vec<Draft> = turns.into_iter().map(draft).collect::<Result<_>>()?;
        let marks: Vec<Mark<'_>> =
            turns.iter().map(|it| Mark::Words(None, it.episode.role, &it.episode.content)).collect();
        let found = buried(view, &marks)?;
        let is_erased = marks.iter().map(|mark| found.contains(mark)).collect();
        let newest = turns.iter().rposition(|turn| turn.episode.role == Role::User).unwrap_or(0);
        Ok(Self { view, thread, turns, is_erased, newest })
    }

    fn first(&self) -> &NewEpisode {
        &self.turns[0].episode
    }

    /// The latest turns that could be of this conversation, newest first.
    fn recent(&self, limit: usize) -> Result<Vec<Episode>> {
        let session = match self.thread {
            Thread::Named(session) => Some(session),
            Thread::Unnamed | Thread::After(_) => None,
            Thread::Filed(_) => self.first().session.as_deref(),
        };
        let listing = Listing { newest_first: true, session, limit, ..Listing::default() };
        self.view.engine.store.read()?.episodes(self.view.scope, &listing)
    }

    fn is_of_thread(&self, stored: &Episode) -> bool {
        let is_in_session = match self.thread {
            Thread::Named(_) | Thread::After(_) => true,
            Thread::Unnamed => stored.session.is_some(),
            Thread::Filed(_) => stored.session == self.first().session,
        };
        is_in_session && stored.agent == self.first().agent && !matches!(stored.role, Role::Note | Role::System)
    }

    /// The stored turns of each session, the latest session first, without those that cannot be compared.
    fn threads<'e>(&self, recent: &'e [Episode]) -> Vec<Vec<&'e Episode>> {
        let erased: HashSet<&String> =
            self.turns.iter().zip(&self.is_erased).filter(|it| *it.1).map(|it| &it.0.episode.content).collect();
        let is_comparable = |stored: &&Episode| {
            let is_said_again = self.newest > 0 && erased.contains(&stored.content);
            self.is_of_thread(stored)
                && !stored.partly_erased
                && !stored.expired
                && stored.revises.is_none()
                && !is_said_again
        };
        let mut threads: Vec<Vec<&Episode>> = Vec::new();
        for stored in recent.iter().filter(is_comparable) {
            match threads.iter_mut().find(|thread| thread[0].session == stored.session) {
                Some(thread) => thread.push(stored),
                None => threads.push(vec![stored]),
            }
        }
        threads.iter_mut().for_each(|thread| thread.reverse());
        threads
    }

    fn is_same(&self, at: usize, stored: &Episode) -> bool {
        let turn = &self.turns[at].episode;
        (turn.role, &turn.name, &turn.content) == (stored.role, &stored.name, &stored.content)
            && turn.time.is_none_or(|time| time == stored.time)
    }

    fn anchor<'e>(&self, threads: &'e [Vec<&'e Episode>]) -> Option<Anchor<'e>> {
        if self.newest > 0 || self.first().role != Role::User {
            return self.line_up(threads);
        }
        // The reply that comes with an erased message tells whether the two are the old ones.
        self.retried(threads).or_else(|| self.is_erased[0].then(|| self.line_up(threads)).flatten())
    }

    /// One message, with any replies to it, is known only if it is the latest exchange of all.
    fn retried<'e>(&self, threads: &'e [Vec<&'e Episode>]) -> Option<Anchor<'e>> {
        let (thread, first) = (threads.first()?, self.first());
        let asked = thread.iter().rposition(|stored| stored.role == Role::User)?;
        let stored = thread[asked];
        let is_filed_alike = !matches!(self.thread, Thread::Filed(_))
            || (&stored.metadata, stored.revised_by.is_none()) == (&first.metadata, true)
                && first.expires_at == stored.expires_at.filter(|_| stored.facts_expire);
        let same = thread[asked..].iter().zip(0..self.turns.len()).take_while(|(it, at)| self.is_same(*at, it)).count();
        // In the middle of a conversation, a message that has had its answer is being said again.
        let is_answered_since = asked > 0 && self.turns.len() == 1 && asked + 1 < thread.len();
        let is_retry = same > 0 && is_filed_alike && !is_answered_since && !stored.is_expired(self.view.engine.now());
        is_retry.then(|| Anchor { known: &thread[asked..asked + same], last: same - 1 })
    }

    /// The best run of turns that the history shares with a thread. One that reaches the thread's end is best.
    fn line_up<'e>(&self, threads: &'e [Vec<&'e Episode>]) -> Option<Anchor<'e>> {
        let whole: Vec<usize> = (0..self.turns.len()).filter(|&at| !self.is_erased[at]).collect();
        let mut best = None;
        for (age, thread) in threads.iter().enumerate() {
            // For each of the history's latest turns, the length of the run that ends there and at this stored turn.
            let skipped = whole.len().saturating_sub(RECENT[1]);
            let mut runs = vec![0; whole.len() - skipped + 1];
            for (place, stored) in thread.iter().enumerate() {
                for end in (1..runs.len()).rev() {
                    let last = whole[skipped + end - 1];
                    runs[end] = if self.is_same(last, stored) { runs[end - 1] + 1 } else { 0 };
                    let (length, is_at_end) = (runs[end], place + 1 == thread.len());
                    let is_sure = length >= 2 || length == end;
                    let is_likely = length == 1
                        && is_at_end
                        && stored.role == Role::Assistant
                        && stored.content.len() > TELLING_BYTES;
                    // An older conversation that went the same way must not swallow the newest message.
                    let goes_on = is_at_end && (age == 0 || last < self.newest);
                    let rank = (is_sure, goes_on, last, length, std::cmp::Reverse(age), place);
                    if (is_sure || is_likely) && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                        best = Some((rank, Anchor { known: &thread[place + 1 - length..=place], last }));
                    }
                }
            }
        }
        best.map(|(_, anchor)| anchor)
    }

    /// Where the chain starts for a history that meets nothing stored.
    fn start(&self, recent: &[Episode]) -> Result<(Continued, Erased)> {
        let begun_alike = id::derived("chat", &[&self.first().content]);
        let from = |session, after| Continued { session, after, ..Continued::default() };
        let (session, seed) = match self.thread {
            Thread::After(turn) => {
                let after = turn.external_id.clone().unwrap_or_else(|| turn.id.clone());
                return Ok((from(turn.session.clone(), after), Erased::LeaveOutByIdAlone));
            }
            Thread::Named(session) => (Some(session.to_owned()), session.to_owned()),
            Thread::Unnamed => (Some(begun_alike.clone()), begun_alike),
            Thread::Filed(seed) => (self.first().session.clone(), seed.to_owned()),
        };
        // A whole history has the ids that it had before, however long ago that was.
        if self.newest > 0 {
            return Ok((from(session, seed), Erased::LeaveOut));
        }
        let mut opening = self.first().clone();
        Chain::new(&seed).identify(&mut opening);
        let id = opening.external_id.unwrap_or_default();
        let was_erased = !buried(self.view, &[Mark::Id(None, &id), Mark::UsedId(None, &id)])?.is_empty();
        let latest = recent.iter().find(|stored| self.is_of_thread(stored));
        Ok(match self.thread {
            Thread::Named(_) if was_erased => (from(session, seed), Erased::LeaveOut),
            Thread::Unnamed => {
                let stored = self.view.engine.store.read()?.episodes_by_external_id(self.view.scope, &[&id])?;
                let is_taken = was_erased || stored.iter().any(|stored| stored.private_to().is_none());
                let another =
                    || id::derived("chat", &[&seed, &latest.map_or_else(|| id::random("new"), |it| it.id.clone())]);
                let session = if is_taken { another() } else { seed.clone() };
                (from(Some(session.clone()), session), Erased::Restore)
            }
            _ => {
                let after = latest.map_or(seed, |it| {
                    it.external_id.clone().filter(|_| it.revises.is_none()).unwrap_or_else(|| it.id.clone())
                });
                (from(session, after), Erased::Restore)
            }
        })
    }

    /// Whether a turn is one that was erased, and not the same words said anew. Its neighbours tell.
    fn is_resent_erased(&self, at: usize, first_new: usize) -> bool {
        let is_old = |other: usize| other < first_new || self.is_erased.get(other) == Some(&true);
        let content = |other: usize| &self.turns[other].episode.content;
        match at {
            _ if !self.is_erased[at] || matches!(self.thread, Thread::After(_)) => false,
            _ if at < self.newest => at == 0 || is_old(at - 1) || is_old(at + 1),
            // A reply is as old as what it answers.
            _ if at > self.newest => self.is_resent_erased(self.newest, first_new) || first_new > self.newest,
            0 => self.turns.len() > 1 && self.is_erased.iter().all(|is_erased| *is_erased),
            _ => self.is_erased[at - 1] && (0..at).all(|earlier| content(earlier) != content(at)),
        }
    }
}

fn buried<'m>(view: View<'_>, marks: &[Mark<'m>]) -> Result<HashSet<Mark<'m>>> {
    let mut db = view.engine.store.read()?;
    let inherited = db.head(view.scope)?.map(|head| head.profile.erasure_keys).unwrap_or_default();
    view.engine.tombstones(view.scope).among(&mut db, view.scope, &inherited, marks)
}
