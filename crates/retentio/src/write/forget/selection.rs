//! What an erasure names, and which episodes go whole because of it.

use std::collections::HashSet;

use retentio_core::working::without_blocks;
use retentio_core::{Code, Episode, Error, Result, limits};
use retentio_rank::keywords;
use retentio_store::{Db, Listing};

use super::fact::ErasedFact;
use crate::Forget;
use crate::read::person::Person;
use crate::read::records::for_each_page;
use crate::state::View;

pub(super) enum Target {
    Episode,
    Session,
    Person(Person),
    Fact(Box<ErasedFact>),
    Entity,
}

impl Target {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Episode => "episode",
            Self::Session => "session",
            Self::Person(_) => "person",
            Self::Fact(_) => "fact",
            Self::Entity => "entity",
        }
    }
}

pub(super) struct Selection<'a> {
    pub view: View<'a>,
    pub target: Target,
    /// The ids of the episodes that go whole.
    pub episodes: HashSet<String>,
    /// The stems of what goes. Whatever was made from it, and has one of them, goes too.
    pub words: HashSet<String>,
    /// The wish to be forgotten that it carries out, which reaches only the episodes that it has hidden.
    pub wish: Option<&'a str>,
}

impl<'a> Selection<'a> {
    pub fn new(view: View<'a>, request: &Forget) -> Result<Self> {
        let empty = |target| Self { view, target, episodes: HashSet::new(), words: HashSet::new(), wish: None };
        let Forget { episode, session, person, fact, everything, only, .. } = request;
        match (episode, session, person, fact, everything, only) {
            (Some(id), None, None, None, false, None) => {
                let episode = view.episode(&mut view.engine.store.read()?, id)?;
                let mut selection = empty(Target::Episode);
                selection.add(episode).map(|()| selection)
            }
            (None, Some(session), None, None, false, None) => {
                limits::name("session", session)?;
                empty(Target::Session).with(Listing { session: Some(session), ..view.listing() }, |_, _| true)
            }
            (None, None, Some(person), None, false, None) => {
                let person = Person::find(view, person)?;
                let selection =
                    Self { words: keywords(&person.names()).into_iter().collect(), ..empty(Target::Person(person)) };
                selection
                    .with(view.listing(), |target, turn| matches!(target, Target::Person(person) if person.spoke(turn)))
            }
            (None, None, None, Some(id), false, None) => Ok(Self::of_fact(view, ErasedFact::find(view, id)?)),
            (None, None, None, None, true, None) => empty(Target::Entity).with(view.listing(), |_, _| true),
            (None, None, None, None, false, Some(test)) => {
                empty(Target::Episode).with(view.listing(), |_, it| test.0(it))
            }
            _ => Err(Error::new(
                Code::InvalidInput,
                "give exactly one of `episode`, `session`, `person`, `fact` and `everything`",
            )),
        }
    }

    pub fn of_fact(view: View<'a>, fact: ErasedFact) -> Self {
        let words = keywords(&fact.value).into_iter().collect();
        Self { view, target: Target::Fact(fact.into()), episodes: HashSet::new(), words, wish: None }
    }

    fn with(mut self, listing: Listing<'_>, is_chosen: impl Fn(&Target, &Episode) -> bool) -> Result<Self> {
        let view = self.view;
        for_each_page(view.engine, view.scope, listing, |mut page| {
            page.retain(|episode| is_chosen(&self.target, episode));
            page.into_iter().try_for_each(|episode| self.add(episode))
        })?;
        Ok(self)
    }

    fn add(&mut self, episode: Episode) -> Result<()> {
        if self.episodes.contains(&episode.id) {
            return Ok(());
        }
        // When the application erases an entity, nothing is left that could have the words.
        let needs_words = !matches!(self.target, Target::Entity) || self.view.agent().is_some();
        for revision in revisions(self.view, &mut self.view.engine.store.read()?, episode)? {
            if needs_words {
                self.words.extend(keywords(&without_blocks(&revision.content)));
                self.words.extend(revision.summary.iter().flat_map(|summary| keywords(summary)));
            }
            self.episodes.insert(revision.id);
        }
        Ok(())
    }
}

/// The episode, and those in sight that it revises or that revise it. Another agent's with the same external id is not one.
pub(super) fn revisions(view: View<'_>, db: &mut Db<'_>, episode: Episode) -> Result<Vec<Episode>> {
    let Some(id) = episode.external_id.as_deref().filter(|_| episode.revises.is_some() || episode.revised_by.is_some())
    else {
        return Ok(vec![episode]);
    };
    let mut all = db.episodes_by_external_id(view.scope, &[id])?;
    let mut linked: HashSet<String> = HashSet::from([episode.id]);
    // They are in the order of storing, so one pass each way follows every link.
    for other in all.iter().rev() {
        linked.extend(other.revises.clone().filter(|_| linked.contains(&other.id)));
    }
    for other in &all {
        linked.extend(other.revises.as_ref().filter(|earlier| linked.contains(*earlier)).map(|_| other.id.clone()));
    }
    all.retain(|other| linked.contains(&other.id) && view.sight().reaches(other.private_to()));
    Ok(all)
}
