//! Episodes that are asked for by their place or their id, and not by a query.

use std::sync::Arc;

use retentio_core::{Episode, Time};

use crate::index::layout::Viewer;
use crate::index::timeline::Timeline;
use crate::index::{Index, key_of};

impl Index {
    /// The last `count` turns of a session that pass `filter`, oldest first.
    pub fn last_turns(&self, session: &str, count: usize, filter: &dyn Fn(&Episode) -> bool) -> Vec<Arc<Episode>> {
        let Some(number) = self.session_names.get(session).filter(|_| !session.is_empty()) else { return Vec::new() };
        let newest_first = self.sessions[number as usize].iter().rev().filter_map(|&slot| self.in_slot(slot));
        let mut turns: Vec<_> = newest_first.filter(|episode| filter(episode)).take(count).cloned().collect();
        turns.reverse();
        turns
    }

    /// The last `count` turns before `now` of the latest conversation outside the session `except`, newest first.
    pub fn last_conversation(
        &self,
        viewer: Viewer<'_>,
        now: Time,
        except: Option<&str>,
        count: usize,
    ) -> Vec<Arc<Episode>> {
        let timeline = Timeline::new(self, Some(viewer));
        let except = except.and_then(|session| self.session_names.get(session));
        let others = timeline.conversations.iter().filter(|turns| Some(timeline.turn(turns.start).session) != except);
        let is_past = |&at: &usize| timeline.turn(at).micros <= now.micros();
        let ends = others.filter(|turns| is_past(&turns.start)).filter_map(|turns| turns.clone().rfind(is_past));
        let Some(last) = ends.min_by(|&one, &other| timeline.later_first(one, other)) else { return Vec::new() };
        let turns = (timeline.conversation(last).start..=last).rev().take(count);
        turns.filter_map(|at| timeline.episode(at)).cloned().collect()
    }

    /// Those that the viewer may see, in no order. It takes one pass, however many are asked for.
    pub fn with_ids(&self, viewer: Viewer<'_>, ids: &[&str]) -> Vec<Arc<Episode>> {
        let keys: foldhash::HashSet<u32> = ids.iter().map(|id| key_of(id)).collect();
        let turns = if ids.is_empty() { &[][..] } else { &self.turns };
        let found =
            (0..).zip(turns).filter(|(_, turn)| keys.contains(&turn.key)).filter_map(|(slot, _)| self.in_slot(slot));
        found.filter(|it| ids.contains(&it.id.as_str()) && viewer.sees(it)).cloned().collect()
    }
}
