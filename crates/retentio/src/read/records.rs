//! Going through all of an entity, a page at a time and with no lock, so that memory does not grow with it.

use std::collections::HashMap;

use retentio_core::fact::EXPIRED_QUOTE;
use retentio_core::{Episode, Result, Scope};
use retentio_store::{Db, Filed, Listing};

use crate::state::Engine;

const PAGE: usize = 128;

/// An episode with its assertions, retired ones too.
#[derive(Clone, PartialEq)]
pub(crate) struct Record {
    pub episode: Episode,
    pub assertions: Vec<Filed>,
}

impl Record {
    /// Removes its text, with the assertions that go when that does, and the quotes of the others.
    pub fn expire(&mut self) {
        self.assertions.retain(|(_, assertion)| !assertion.expires_with(&self.episode));
        self.remove_text();
    }

    pub fn remove_text(&mut self) {
        self.episode.expire();
        self.episode.summary_sources.clear();
        let quotes = self.assertions.iter_mut().map(|(_, assertion)| &mut assertion.claim.quote);
        quotes.filter(|quote| !quote.is_empty()).for_each(|quote| EXPIRED_QUOTE.clone_into(quote));
    }

    pub fn read_all(db: &mut Db<'_>, scope: &Scope, episodes: Vec<Episode>) -> Result<Vec<Self>> {
        let ids: Vec<&str> = episodes.iter().map(|episode| episode.id.as_str()).collect();
        let mut by_episode: HashMap<String, Vec<Filed>> = HashMap::new();
        for filed in db.assertions_of(scope, &ids)? {
            by_episode.entry(filed.1.episode.clone()).or_default().push(filed);
        }
        let record =
            |episode: Episode| Self { assertions: by_episode.remove(&episode.id).unwrap_or_default(), episode };
        Ok(episodes.into_iter().map(record).collect())
    }
}

/// Visits the pages of a listing in the order of storing. No connection is held during a visit.
pub(crate) fn for_each_page(
    engine: &Engine,
    scope: &Scope,
    listing: Listing<'_>,
    mut visit: impl FnMut(Vec<Episode>) -> Result<()>,
) -> Result<()> {
    let mut listing = Listing { limit: PAGE, ..listing };
    loop {
        let page = engine.store.read()?.episodes(scope, &listing)?;
        let Some(last) = page.last() else { return Ok(()) };
        listing.after = Some(last.seq);
        visit(page)?;
    }
}
