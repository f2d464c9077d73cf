//! Telling the caller what came of a wish to be forgotten, so that an agent does not claim what is not so.

use retentio_core::{Episode, Result, Scope};
use retentio_store::{Listing, Sight};

use crate::state::Engine;

/// A context tells of a wish until so many more episodes have been stored.
const STILL_NEWS: usize = 4;

/// What it matched is given by kind, and never by value.
pub(crate) fn notice(request: &Episode) -> Option<String> {
    let wish = request.wish.as_ref().filter(|wish| !wish.undone)?;
    let kinds = wish.kinds.join(", ").replace('_', " ");
    let fate = match request.withheld.iter().find(|hold| hold.wish == request.id)?.erase_at {
        Some(time) => format!("hidden now, and will be erased on {}", time.local().strftime("%-d %b %Y")),
        None => "hidden now, and wait in the review list".to_owned(),
    };
    Some(match kinds.is_empty() {
        true => format!(
            "Something was asked to be forgotten, and nothing said before matched. The request's words are {fate}"
        ),
        false => format!("Something was forgotten on request (kind: {kinds}). Its words are {fate}"),
    })
}

/// The notices of the wishes among the latest episodes, each with its episode's id.
pub(super) fn latest(engine: &Engine, scope: &Scope, agent: Option<&str>) -> Result<Vec<(String, String)>> {
    let listing = Listing { sight: Sight::Of(agent), newest_first: true, limit: STILL_NEWS + 1, ..Listing::default() };
    let episodes = engine.store.read()?.episodes(scope, &listing)?;
    Ok(episodes.iter().filter_map(|episode| Some((episode.id.clone(), notice(episode)?))).collect())
}
