//! What is open: tasks, promises and problems that stand, and dates that are to come.

use retentio_core::{Fact, Result, Status, Time, fold};
use retentio_store::Spot;

use crate::api::cursor;
use crate::read::facts::catch_up;
use crate::state::View;
use crate::state::fact_terms::{OWED, as_open};
use crate::{DatedFacts, ListOpen};

/// Its time in the list, if a fact of this status is open at `now`.
pub(crate) fn place(fact: &Fact, status: Status, now: Time) -> Option<i64> {
    let (list, time) = as_open(fact)?;
    let is_open = match status {
        Status::Current => list == OWED || !fold::is_past(Time::from_micros(time), now),
        Status::Scheduled => fact.last_said <= now,
        _ => false,
    };
    is_open.then_some(time)
}

pub(crate) fn of_entity(view: View<'_>, request: ListOpen) -> Result<DatedFacts> {
    let view = view.as_agent(request.agent.as_deref())?;
    let size = cursor::page_size(request.limit)?;
    let after: Option<Spot> = cursor::position(request.cursor.as_deref())?;
    let degraded = catch_up(view)?;
    let (sheet, moment) = (view.sheet()?, view.engine.moment(request.now));
    let spot = |(at, fact): (usize, &Fact)| {
        let time = place(fact, sheet.status(at, moment.time), moment.time)?;
        // Ids are random, so they settle only what the words do not.
        let words = retentio_core::id::hex(&retentio_core::id::digest(&[fact.object.as_bytes()])[..4]);
        request.until.is_none_or(|until| time < until.micros()).then(|| ((time, words, fact.id.clone()), at))
    };
    let mut found: Vec<(Spot, usize)> = sheet.facts.iter().enumerate().filter_map(spot).collect();
    found.retain(|(spot, _)| after.as_ref().is_none_or(|after| spot > after));
    found.sort();
    let next_cursor = cursor::cut(&mut found, size, |(spot, _)| spot.clone());
    Ok(DatedFacts { facts: found.into_iter().map(|(_, at)| sheet.read(at, moment)).collect(), next_cursor, degraded })
}
