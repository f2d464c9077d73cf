//! The episodes that one caller may see, laid end to end, conversation by conversation.
//!
//! Every statistic and every neighbour is taken from this and not from the index, so an episode that the caller may not
//! see changes no score. It holds all that does not depend on the query, a column for each thing, and is kept until the
//! index changes or an episode expires.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use retentio_core::{Episode, Role, Time};

use crate::index::{Index, IndexedEpisode, day_number};

/// A silence this long ends a conversation, whatever the session is called.
const SILENCE_MICROS: i64 = 6 * 3600 * 1_000_000;
/// How many agents with private episodes can take turns, with none losing its layout.
const MOST_KEPT: usize = 3;
pub const HIDDEN: u32 = u32::MAX;
/// What a turn with one passage takes in a layout.
pub const TURN_BYTES: usize = 48;

/// Who is asking, and when. What is private to others, or has expired, is as if never stored.
#[derive(Debug, Clone, Copy)]
pub struct Viewer<'a> {
    pub agent: Option<&'a str>,
    pub clock: Time,
}

impl Viewer<'_> {
    pub fn sees(&self, episode: &Episode) -> bool {
        episode.is_visible_to(self.agent) && !episode.is_expired(self.clock)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Sight {
    #[default]
    Everything,
    /// What is shared, and what this owner has.
    Of(Option<u32>),
}

#[derive(Debug, Default)]
pub struct Layout {
    sight: Sight,
    /// The clock's readings at which it is right.
    lasts: Range<i64>,

    // By position.
    pub slots: Vec<u32>,
    pub conversation_of: Vec<u32>,
    pub first_passages: Vec<u32>,
    pub keywords_of: Vec<u32>,
    /// See [`IndexedEpisode::voice`].
    pub voices: Vec<u32>,
    /// See [`IndexedEpisode::appeal`].
    pub appeals: Vec<f32>,
    pub days: Vec<f32>,
    pub importances: Vec<f32>,
    pub feedbacks: Vec<f32>,

    /// The positions of each conversation.
    pub conversations: Vec<Range<usize>>,
    /// The positions of the turns with several passages.
    pub long_turns: Vec<usize>,
    /// The positions of the turns that speak of a time.
    pub telling_turns: Vec<usize>,
    /// By passage: its turn's position, or [`HIDDEN`].
    pub positions: Vec<u32>,
    /// By speaker: how many turns are theirs, a tool's aside.
    pub turns_spoken: Vec<usize>,
    /// How many turns follow another speaker's.
    pub replies: usize,
    pub passages: usize,
    pub keywords: usize,
}

impl Layout {
    fn new(index: &Index, sight: Sight, clock: i64) -> Self {
        let mut layout = Self {
            sight,
            lasts: i64::MIN..i64::MAX,
            positions: vec![HIDDEN; index.passages.len()],
            turns_spoken: vec![0; index.speakers.len()],
            ..Self::default()
        };
        for column in [
            &mut layout.slots,
            &mut layout.conversation_of,
            &mut layout.first_passages,
            &mut layout.keywords_of,
            &mut layout.voices,
        ] {
            column.reserve_exact(index.len());
        }
        for column in [&mut layout.appeals, &mut layout.days, &mut layout.importances, &mut layout.feedbacks] {
            column.reserve_exact(index.len());
        }
        for session in &index.sessions {
            let mut last: Option<&IndexedEpisode> = None;
            for &slot in session {
                let turn = &index.turns[slot as usize];
                if layout.admits(turn, clock) {
                    let before = last.replace(turn).filter(|last| turn.micros - last.micros < SILENCE_MICROS);
                    layout.push(slot, turn, before);
                }
            }
        }
        layout
    }

    fn admits(&mut self, turn: &IndexedEpisode, clock: i64) -> bool {
        let Sight::Of(owner) = self.sight else { return !turn.is_removed };
        if turn.is_removed || (turn.owner.is_some() && turn.owner != owner) {
            return false;
        }
        if turn.expires <= clock {
            self.lasts.start = self.lasts.start.max(turn.expires);
            return false;
        }
        self.lasts.end = self.lasts.end.min(turn.expires);
        true
    }

    /// `before` is the turn that it follows in its conversation.
    fn push(&mut self, slot: u32, turn: &IndexedEpisode, before: Option<&IndexedEpisode>) {
        let position = self.slots.len();
        match self.conversations.last_mut() {
            Some(conversation) if before.is_some() => conversation.end += 1,
            _ => self.conversations.push(position..position + 1),
        }
        self.slots.push(slot);
        self.conversation_of.push(self.conversations.len() as u32 - 1);
        self.first_passages.push(turn.passages.start);
        self.keywords_of.push(turn.keywords);
        self.voices.push(turn.voice());
        self.appeals.push(turn.appeal());
        self.days.push(day_number(turn.micros));
        self.importances.push(turn.importance);
        self.feedbacks.push(turn.feedback);

        self.long_turns.extend((turn.passages.len() > 1).then_some(position));
        self.telling_turns.extend((!turn.mentions.is_empty()).then_some(position));
        turn.passages.clone().for_each(|passage| self.positions[passage as usize] = position as u32);
        if let Some(speaker) = turn.speaker.filter(|_| turn.role != Role::Tool) {
            self.turns_spoken[speaker as usize] += 1;
        }
        self.replies += usize::from(before.is_some_and(|before| !before.has_speaker_of(turn)));
        self.passages += turn.passages.len();
        self.keywords += turn.keywords as usize;
    }
}

/// The layouts that an index has lately needed.
#[derive(Debug, Default)]
pub struct Layouts(Mutex<Vec<Arc<Layout>>>);

impl Layouts {
    /// With no viewer, it is of every episode.
    pub fn get(&self, index: &Index, viewer: Option<Viewer<'_>>) -> Arc<Layout> {
        let sight_of = |viewer: Viewer<'_>| Sight::Of(viewer.agent.and_then(|agent| index.owners.get(agent)));
        let (sight, clock) = viewer.map_or((Sight::Everything, 0), |viewer| (sight_of(viewer), viewer.clock.micros()));
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(layout) = kept.iter().find(|layout| layout.sight == sight && layout.lasts.contains(&clock)) {
            return layout.clone();
        }
        let layout = Arc::new(Layout::new(index, sight, clock));
        kept.retain(|layout| layout.sight != sight);
        kept.insert(0, layout.clone());
        kept.truncate(MOST_KEPT);
        layout
    }

    pub fn clear(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
