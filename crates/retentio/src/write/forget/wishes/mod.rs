//! Wishes to be forgotten, said in words. A model's guess must never destroy anything at once, so a wish first only
//! hides: it puts a hold on all that an erasure of its match would touch. A release lifts the holds. After seven days a
//! sweep runs that erasure, on those episodes alone.
//!
//! An episode is hidden whole meanwhile, but its other facts stay.

mod matching;

use std::collections::{BTreeMap, BTreeSet};

use retentio_core::episode::{Hold, Wish};
use retentio_core::link::WISH;
use retentio_core::marks::SHORT_TURN;
use retentio_core::predicate::{EVENT, NOTE};
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Assertion, Episode, Result, Role, Scope, Time, Trust, name};
use retentio_store::{Commit, Intent, JobKind, Listing, Priority, Profile, Sight};

use super::fact::ErasedFact;
use super::selection::Selection;
use crate::Forget;
use crate::read::records::{Record, for_each_page};
use crate::state::{Caller, Engine, Rights, View};
use crate::write::editing::{Edit, Editor};
use crate::write::record;

const GRACE_DAYS: i64 = 7;
/// The reply to a wish comes within so many episodes of it, and may repeat what was to be forgotten.
const ANSWERING: i64 = 2;

const EVERYTHING: Listing<'static> = Listing {
    sight: Sight::Everything,
    after: None,
    newest_first: false,
    session: None,
    quarantined: None,
    with_hidden: false,
    limit: 0,
};
const HELD: Listing<'static> = Listing { quarantined: Some(true), ..EVERYTHING };

/// Hides a turn that has just been found to hold a wish. What it names is looked for when the turn is linked.
pub(crate) fn take_up(commit: &mut Commit<'_>, request: &mut Episode, may_erase: bool) {
    let erase_at = may_erase.then(|| commit.now.plus_seconds(GRACE_DAYS * DAY_SECONDS));
    (request.wish, request.quarantined) = (Some(Wish::default()), true);
    request.withheld.push(Hold::new(&request.id, erase_at));
    commit.set_profile(Profile { has_wishes: true, ..commit.head().profile.clone() });
}

/// Honours each wish that these new episodes hold, come before, or answer.
pub(crate) fn honour(engine: &Engine, scope: &Scope, new: &[&Episode]) -> Result<()> {
    let (rights, mut requests) = (Rights::default(), Vec::new());
    for_each_page(engine, scope, HELD, |page| {
        let is_stirred = |request: &Episode| new.iter().any(|episode| is_within_reach(episode, request));
        requests.extend(page.into_iter().filter(|it| own_hold(it).is_some() && is_stirred(it)));
        Ok(())
    })?;
    let view = Caller::new(engine, scope.tenant(), &rights).view(scope);
    requests.iter().try_for_each(|request| hide(view, request))
}

fn own_hold(request: &Episode) -> Option<&Hold> {
    request.withheld.iter().find(|hold| hold.wish == request.id)
}

/// A private wish must change nothing that other agents see.
fn is_within_reach(episode: &Episode, request: &Episode) -> bool {
    let is_answer = episode.role != Role::User
        && episode.session == request.session
        && (1..=ANSWERING).contains(&(episode.seq - request.seq));
    let is_in_time = (episode.time, episode.seq) <= (request.time, request.seq) || is_answer;
    is_in_time && !episode.is_suspect() && request.private_to().is_none_or(|agent| episode.private_to() == Some(agent))
}

fn hide(view: View<'_>, request: &Episode) -> Result<()> {
    let (engine, scope) = (view.engine, view.scope);
    let own = engine.store.read()?.assertions_of(scope, &[&request.id])?.into_iter().map(|(_, it)| it);
    let (wishes, mut beside): (Vec<_>, Vec<_>) =
        own.filter(|it| it.is_known_at(None)).partition(|it| it.claim.is_cue_of(WISH));
    // The notes of a short turn are the request's own words too: "I told you about the loan. Get rid of it."
    beside.retain(|it| {
        request.content.len() <= SHORT_TURN && it.has_sentence() && [NOTE, EVENT].contains(&it.claim.predicate.as_str())
    });
    let mut named = matching::named_by(view, request, &wishes)?;
    let seen = named.iter().filter(|it| it.private_to.is_none() || it.private_to.as_deref() == request.private_to());
    let kinds: BTreeSet<String> = seen.map(|it| it.claim.predicate.clone()).collect();
    beside.retain(|it| !named.contains(it));
    named.extend(beside.into_iter().chain(wishes));

    // By episode, the ids of the assertions that only repeat what is named.
    let mut touched: BTreeMap<String, Vec<String>> = named.iter().map(|it| (it.episode.clone(), Vec::new())).collect();
    let selections = by_value(&named).map(|same| selection(view, &same)).collect::<Result<Vec<_>>>()?;
    for_each_page(engine, scope, EVERYTHING, |mut page| {
        page.retain(|it| is_within_reach(it, request) && (it.role != Role::Note || touched.contains_key(&it.id)));
        for record in Record::read_all(&mut engine.store.read()?, scope, page)? {
            let is_pinned = record.assertions.iter().any(|(_, it)| it.trust == Trust::Application);
            for selection in selections.iter().filter(|_| !is_pinned) {
                if let Some(changed) = selection.judge(record.clone())?.and_then(|edit| changes(&edit, selection)) {
                    touched.entry(record.episode.id.clone()).or_default().extend(changed);
                }
            }
        }
        Ok(())
    })?;

    engine.store.amend(scope, Intent::Durable, |commit| {
        // It may have been undone or erased meanwhile.
        let Some(hold) = commit.db.episode(scope, &request.id)?.as_ref().and_then(own_hold).cloned() else {
            return Ok(());
        };
        let episodes = commit.db.episodes_by_id(scope, &touched.keys().map(String::as_str).collect::<Vec<_>>())?;
        let (mut episodes, mut assertions) = (episodes, Vec::new());
        for episode in &mut episodes {
            let mut own: Vec<Assertion> =
                commit.db.assertions_of(scope, &[&episode.id])?.into_iter().map(|it| it.1).collect();
            // A sentence that gave no fact has a cue made for it, unless its words have gone meanwhile.
            let is_new = |it: &&Assertion| {
                it.episode == episode.id
                    && own.iter().all(|own| own.id != it.id)
                    && episode.content.contains(&it.claim.quote)
            };
            own.extend(named.iter().filter(is_new).cloned().collect::<Vec<_>>());
            for mut assertion in own {
                let is_named = named.iter().any(|it| it.id == assertion.id);
                if is_named || touched[&episode.id].contains(&assertion.id) {
                    *assertion.withheld.entry(hold.wish.clone()).or_default() |= is_named;
                    assertions.push(assertion);
                }
            }
            episode.quarantined = true;
            episode.withheld.extend((!episode.withheld.contains(&hold)).then(|| hold.clone()));
            if let Some(wish) = episode.wish.as_mut().filter(|_| episode.id == request.id) {
                wish.kinds = kinds.iter().chain(&wish.kinds).cloned().collect::<BTreeSet<_>>().into_iter().collect();
            }
        }
        commit.put_episodes(&episodes)?;
        record::put(engine, commit, assertions, Priority::Bulk)
    })?;
    Ok(())
}

/// The ids of the assertions that an edit would drop or cut, if it takes any words at all.
fn changes(edit: &Edit, selection: &Selection<'_>) -> Option<Vec<String>> {
    let stays = |before: &Assertion| {
        let mut kept = edit.after.iter().flat_map(|after| &after.assertions);
        kept.any(|(_, it)| {
            it.id == before.id && (&it.claim.text, &it.claim.object) == (&before.claim.text, &before.claim.object)
        })
    };
    let changed: Vec<String> =
        edit.before.assertions.iter().filter(|(_, it)| !stays(it)).map(|(_, it)| it.id.clone()).collect();
    let is_in_summary =
        edit.before.episode.generated_summary.as_deref().is_some_and(|it| selection.has_erased_word(it));
    (edit.after.is_none() || !edit.struck.is_empty() || !changed.is_empty() || is_in_summary).then_some(changed)
}

/// Those that say the same come together, and a wish itself last, so that its turn outlasts what it names.
fn by_value(named: &[Assertion]) -> impl Iterator<Item = Vec<Assertion>> {
    let mut values: BTreeMap<_, Vec<Assertion>> = BTreeMap::new();
    for assertion in named {
        let claim = &assertion.claim;
        let value = (claim.is_cue_of(WISH), claim.is_cue(), claim.predicate.clone(), name::key(&claim.object));
        values.entry(value).or_default().push(assertion.clone());
    }
    values.into_values()
}

fn selection<'a>(view: View<'a>, same: &[Assertion]) -> Result<Selection<'a>> {
    Ok(Selection::of_fact(view, ErasedFact::new(view, same[0].claim.clone(), same)?.guessed()))
}

/// Lifts a wish's holds, and sees that reading its turn again does not renew them.
pub(crate) fn undo(engine: &Engine, commit: &mut Commit<'_>, wish: &str) -> Result<()> {
    let mut episodes = commit.db.episodes(commit.scope, &Listing { limit: usize::MAX, ..HELD })?;
    episodes.retain(|episode| episode.withheld.iter().any(|hold| hold.wish == wish));
    let ids: Vec<&str> = episodes.iter().map(|episode| episode.id.as_str()).collect();
    let assertions = commit.db.assertions_of(commit.scope, &ids)?.into_iter();
    let freed = assertions.filter_map(|(_, mut it)| it.withheld.remove(wish).map(|_| it)).collect();
    for episode in &mut episodes {
        episode.withheld.retain(|hold| hold.wish != wish);
        episode.quarantined = !episode.withheld.is_empty();
        episode.wish.iter_mut().filter(|_| episode.id == wish).for_each(|wish| wish.undone = true);
    }
    commit.put_episodes(&episodes)?;
    record::put(engine, commit, freed, Priority::Live)?;
    let readable: Vec<i64> = episodes.iter().filter(|it| it.is_readable()).map(|it| it.seq).collect();
    commit.enqueue(JobKind::Consolidate, &readable, Priority::Live)
}

/// Erases what the wishes whose days have passed named, and gives back what is left of their episodes.
pub(crate) fn erase_due(engine: &Engine, scope: &Scope) -> Result<()> {
    let (rights, now): (_, Time) = (Rights::default(), engine.store.read()?.now()?);
    let mut due: BTreeMap<String, Vec<Assertion>> = BTreeMap::new();
    for_each_page(engine, scope, HELD, |page| {
        for Record { episode, assertions } in Record::read_all(&mut engine.store.read()?, scope, page)? {
            for hold in episode.withheld.iter().filter(|hold| hold.erase_at.is_some_and(|time| time <= now)) {
                let named = assertions.iter().filter(|(_, it)| it.withheld.get(&hold.wish) == Some(&true));
                due.entry(hold.wish.clone()).or_default().extend(named.map(|(_, it)| it.clone()));
            }
        }
        Ok(())
    })?;
    let view = Caller::new(engine, scope.tenant(), &rights).view(scope);
    for (wish, named) in &due {
        for same in by_value(named) {
            let editor = Editor::new(engine, scope)?;
            super::erase(editor, &Selection { wish: Some(wish), ..selection(view, &same)? }, &Forget::default())?;
        }
        engine.store.amend(scope, Intent::Durable, |commit| undo(engine, commit, wish))?;
        engine.activity.wake();
    }
    Ok(())
}
