//! The scan that finds and counts what an erasure will do. A dry run is this scan, and nothing after it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use retentio_core::fold::{self, GroupKey};
use retentio_core::{Assertion, Result, TextHash, limits};
use retentio_store::{Listing, Sight};

use super::selection::Selection;
use crate::read::records::{Record, for_each_page};
use crate::write::editing::{Edit, orphans};
use crate::{EpisodeChange, Forgotten, LostFact, Preview};

/// The most of one piece of text that a preview shows.
const SHOWN_BYTES: usize = 300;

#[derive(Default)]
pub(super) struct Plan {
    /// The `seq` of each episode that loses some words: those that tell of the target last, so that it can still be
    /// found if the erasure is cut short.
    pub edited: Vec<i64>,
    /// Of each that goes whole.
    pub erased: Vec<i64>,
    /// Whether any of them is not private to the caller.
    pub touches_shared: bool,
    /// It counts only what the caller can see.
    pub report: Forgotten,
    preview: Preview,
    /// The ids of the assertions that go, by group.
    lost: BTreeMap<GroupKey, HashSet<String>>,
}

impl Plan {
    pub fn new(selection: &Selection<'_>, with_preview: bool) -> Result<Self> {
        let (view, mut plan, mut telling) = (selection.view, Self::default(), Vec::new());
        let (engine, scope, sight) = (view.engine, view.scope, view.sight());
        for_each_page(engine, scope, Listing { sight: Sight::Everything, ..view.listing() }, |page| {
            let mut db = engine.store.read()?;
            let vectors = db.vector_keys(scope, page[0].seq, page[page.len() - 1].seq)?;
            let records = Record::read_all(&mut db, scope, page)?;
            drop(db);
            for record in records {
                let (seq, is_in_sight) = (record.episode.seq, sight.reaches(record.episode.private_to()));
                let mention = (is_in_sight && !record.episode.hidden && selection.may_mention(&record.episode))
                    .then(|| record.episode.id.clone());
                let edit = selection.judge(record)?;
                let after = edit.as_ref().map(|edit| edit.after.as_ref());
                let stays = after.is_none_or(|after| after.is_some_and(|after| selection.may_mention(&after.episode)));
                plan.report.mentions.extend(mention.filter(|_| stays && plan.report.mentions.len() < limits::PAGE));
                let Some(edit) = edit else { continue };
                match (&edit.after, edit.lost().next()) {
                    (None, _) => plan.erased.push(seq),
                    (_, Some(_)) => telling.push(seq),
                    (_, None) => plan.edited.push(seq),
                }
                if is_in_sight {
                    plan.count(selection, &edit, &vectors);
                }
            }
            Ok(())
        })?;
        plan.edited.extend(telling);
        plan.count_facts(selection)?;
        plan.report.erased.paused = engine.store.read()?.count_paused(scope, view.agent())? as usize;
        plan.report.preview = with_preview.then(|| std::mem::take(&mut plan.preview));
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.edited.is_empty() && self.erased.is_empty()
    }

    fn count(&mut self, selection: &Selection<'_>, edit: &Edit, vectors: &[(i64, TextHash)]) {
        let (episode, counts) = (&edit.before.episode, &mut self.report.erased);
        let after = edit.after.as_ref().map(|after| &after.episode);
        self.touches_shared |= episode.private_to().is_none();
        counts.episodes += usize::from(after.is_none() && !episode.hidden);
        counts.edited += usize::from(after.is_some() && !edit.struck.is_empty());
        counts.summaries +=
            usize::from(episode.generated_summary.is_some() && after.is_none_or(|it| it.generated_summary.is_none()));
        counts.vectors += edit.stale_vectors(selection.view.engine, vectors).len();
        self.report.requeued += usize::from(edit.is_read_again());
        for (group, assertion) in edit.lost().filter(|(_, it)| selection.view.sight().reaches(it.private_to.as_deref()))
        {
            counts.assertions += 1;
            self.lost.entry(group.clone()).or_default().insert(assertion.id.clone());
        }
        let words = if after.is_none() { std::slice::from_ref(&episode.content) } else { &edit.struck };
        if !episode.hidden && !words.is_empty() && self.preview.episodes.len() < limits::PAGE {
            let words = words.iter().take(limits::ACTIONS).map(|piece| shown(piece)).collect();
            self.preview.episodes.push(EpisodeChange { id: episode.id.clone(), whole: after.is_none(), words });
        }
    }

    /// A fact goes when all that says it does.
    fn count_facts(&mut self, selection: &Selection<'_>) -> Result<()> {
        let (view, sight) = (selection.view, selection.view.sight());
        for (group, lost) in std::mem::take(&mut self.lost) {
            let mut assertions = view.engine.store.read()?.assertions_in(view.scope, &group)?;
            assertions.retain(|assertion| sight.reaches(assertion.private_to.as_deref()));
            let owners = assertions.iter().map(|assertion| assertion.private_to.as_deref());
            let owners: BTreeSet<Option<&str>> =
                if sight == Sight::Everything { owners.collect() } else { [view.agent()].into() };
            let goes = |assertion: &&Assertion| !assertion.is_source() || lost.contains(&assertion.id);
            let mut seen = HashSet::new();
            for found in
                owners.into_iter().flat_map(|owner| fold::fold(&assertions, &view.engine.registry, owner, None))
            {
                if found.assertions.iter().all(goes) && seen.insert(found.fact.id.clone()) {
                    self.report.erased.facts += 1;
                    let fact = LostFact { id: found.fact.id, text: shown(&found.fact.text) };
                    self.preview.facts.extend((self.preview.facts.len() < limits::PAGE).then_some(fact));
                }
            }
            assertions.retain(|assertion| !lost.contains(&assertion.id));
            self.report.erased.assertions += orphans(&assertions).len();
        }
        Ok(())
    }
}

fn shown(text: &str) -> String {
    if text.len() <= SHOWN_BYTES {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(SHOWN_BYTES)])
    }
}
