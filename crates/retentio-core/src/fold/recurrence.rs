//! How often a problem was reported, and what was tried for it.

use std::collections::HashMap;

use super::interval::Interval;
use crate::fact::{Attempt, Recurrence};
use crate::{Outcome, Time};

/// A conversation that comes back to a problem after so long reports it anew.
const QUIET_DAYS: f64 = 14.0;

/// Adds one more stretch of a problem, from its report to its fix, to those before it.
pub(super) fn add(recurrence: &mut Recurrence, interval: &Interval<'_>) {
    let mut last_heard: HashMap<&str, Time> = HashMap::new();
    for report in &interval.stated_by {
        let before = last_heard.insert(report.conversation.as_ref().unwrap_or(&report.episode), report.said_at);
        if before.is_none_or(|before| report.said_at.days_since(before) > QUIET_DAYS) {
            recurrence.reported_at.push(report.said_at);
        }
    }
    recurrence.reported_at.sort();
    recurrence.count = recurrence.reported_at.len();
    recurrence.tried.extend(interval.tried.iter().map(|attempt| Attempt {
        text: attempt.claim.object.clone(),
        worked: attempt.claim.outcome.map(|outcome| outcome == Outcome::Done),
        time: attempt.said_at,
        expires_at: attempt.expires_at,
    }));
}
