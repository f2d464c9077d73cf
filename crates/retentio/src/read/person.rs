//! One person within an entity, for erasing or exporting them. A person is an identity and not a string: two speaker ids
//! are two people even if they share a name, and a name counts only where it means a person.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use retentio_core::graph::Graph;
use retentio_core::{Claim, Episode, Error, Result, limits, name};
use retentio_extract::people;

use super::phrase::{Phrase, Words};
use super::records::for_each_page;
use crate::state::View;

/// A shorter id, or one that is all digits, would be found in texts that do not mean it.
const SHORTEST_TELLING_ID: usize = 4;

pub(crate) struct Person {
    speaker_id: Option<String>,
    /// The [`name::key`] of each name that is theirs alone.
    names: BTreeSet<String>,
    phrases: Vec<Phrase>,
    /// Their names that others have too, so that a mention may be of either.
    shared_names: Vec<Phrase>,
}

impl Person {
    /// The person with this speaker id, or else this name.
    pub fn find(view: View<'_>, given: &str) -> Result<Self> {
        let given = given.trim();
        limits::name("person", given)?;
        let entity = view.scope.entity();
        let aliases = view.engine.store.read()?.head(view.scope)?.map(|head| head.profile.aliases).unwrap_or_default();
        if name::subject_named(given, entity, &aliases) == entity {
            return Err(Error::invalid(
                "person",
                "that name means the entity itself; name the entity, with no `person`",
            ));
        }
        let (speakers, sheet) = (speakers(view)?, view.sheet()?);
        let graph = sheet.graph();
        let known_as = |name: &str| -> Vec<String> {
            let node = graph.find(name).filter(|&node| node != Graph::ENTITY).map(|node| &graph.nodes[node]);
            let others = node.into_iter().flat_map(|node| node.aliases.iter().chain([&node.name]));
            others.map(String::as_str).chain([name]).map(name::key).collect()
        };

        let speaker_id = speaker_called(&speakers, given, &known_as(given))?;
        let mut names: BTreeSet<String> = known_as(speaker_id.as_deref().unwrap_or(given)).into_iter().collect();
        names.extend(speaker_id.iter().flat_map(|_| &speakers[&speaker_id]).cloned());
        names.retain(|name| speaker_id.as_deref().is_none_or(|id| *name != name::key(id)));
        let first_name = |name: &String| Some(name.split_once(' ')?.0.to_owned());
        let others = speakers.iter().filter(|(id, _)| **id != speaker_id && id.is_some()).flat_map(|(_, names)| names);
        let mut taken: BTreeSet<String> = others.cloned().collect();
        let everyone = speakers.values().flatten().cloned();
        let everyone = everyone.chain(graph.nodes.iter().filter(|node| node.named).map(|node| name::key(&node.name)));
        let namesakes: BTreeSet<String> =
            everyone.filter(|it| !names.contains(it)).filter_map(|it| first_name(&it)).collect();
        let first_names: Vec<String> = names.iter().filter_map(first_name).filter(|it| !names.contains(it)).collect();
        taken.extend(first_names.iter().filter(|name| namesakes.contains(*name)).cloned());
        names.extend(first_names);

        let (shared, names): (BTreeSet<String>, BTreeSet<String>) =
            names.into_iter().partition(|it| taken.contains(it));
        let telling_id =
            speaker_id.iter().filter(|id| id.len() >= SHORTEST_TELLING_ID && id.contains(char::is_alphabetic));
        let phrases = names.iter().chain(telling_id).map(|name| Phrase::new(name)).collect();
        Ok(Self { speaker_id, names, phrases, shared_names: shared.iter().map(|name| Phrase::new(name)).collect() })
    }

    pub fn spoke(&self, episode: &Episode) -> bool {
        match &episode.speaker_id {
            Some(id) => self.speaker_id.as_ref() == Some(id),
            None => episode.name.as_ref().is_some_and(|name| self.names.contains(&name::key(name))),
        }
    }

    /// Where a sentence names them.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        self.candidates(text).filter(|place| people::is_person(text, place.clone())).collect()
    }

    /// The same for a label or a field, which has no grammar to go by.
    pub fn places_in_label(&self, text: &str) -> Vec<Range<usize>> {
        if self.speaker_id.as_deref() == Some(text) {
            return Vec::from_iter(Some(0..text.len()));
        }
        self.candidates(text).filter(|place| !people::is_date(text, place.clone())).collect()
    }

    /// Whether a text has a name of theirs that is someone else's too.
    pub fn may_be_named_in(&self, text: &str) -> bool {
        !self.shared_names.is_empty() && {
            let words = Words::of(text);
            self.shared_names.iter().any(|name| words.has(name))
        }
    }

    pub fn is_named_by(&self, claim: &Claim) -> bool {
        let subject = name::key(&claim.subject);
        let is_subject = self.names.contains(&subject) || self.speaker_id.as_deref().map(name::key) == Some(subject);
        let names = |text: &String| !self.places_in(text).is_empty();
        // A value that is a bare "May" is only as much a person as it was where it was said.
        let is_said = self.candidates(&claim.quote).next().is_none() || names(&claim.quote);
        is_subject
            || is_said
                && [&claim.subject, &claim.object].into_iter().chain(&claim.topic).chain(&claim.reason).any(names)
    }

    /// Their names, as one text.
    pub fn names(&self) -> String {
        self.names.iter().chain(&self.speaker_id).cloned().collect::<Vec<_>>().join(" ")
    }

    fn candidates(&self, text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
        let words = Words::of(text);
        self.phrases.iter().flat_map(|name| words.find(name)).collect::<Vec<_>>().into_iter()
    }
}

/// The keys of the names under which each speaker id has spoken, and under no id, those of the speakers who have none.
type Speakers = BTreeMap<Option<String>, BTreeSet<String>>;

fn speakers(view: View<'_>) -> Result<Speakers> {
    let mut speakers = Speakers::new();
    for_each_page(view.engine, view.scope, view.listing(), |page| {
        for episode in page {
            speakers.entry(episode.speaker_id).or_default().extend(episode.name.as_deref().map(name::key));
        }
        Ok(())
    })?;
    Ok(speakers)
}

/// The id that is `given`, or else the only one that goes by any of `names`.
fn speaker_called(speakers: &Speakers, given: &str, names: &[String]) -> Result<Option<String>> {
    let with_ids = || speakers.iter().filter_map(|(id, names)| Some((id.as_ref()?, names)));
    if let Some((id, _)) = with_ids().find(|(id, _)| *id == given) {
        return Ok(Some(id.clone()));
    }
    let is_called = |(id, its_names): &(&String, &BTreeSet<String>)| {
        names.iter().any(|name| its_names.contains(name) || *name == name::key(id))
    };
    match with_ids().filter(is_called).map(|(id, _)| id).take(10).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        ref several => {
            Err(Error::invalid("person", format!("several speakers have that name; give one of the ids {several:?}")))
        }
    }
}
