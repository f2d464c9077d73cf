//! Who a mark is about.

use retentio_core::episode::ERASED;
use retentio_core::language::count_words;
use retentio_core::marks::{Flag, Label, Mark, Span, Subject};
use retentio_core::ports::Finding;
use retentio_core::predicate::WORKS_ON;
use retentio_core::{Effect, Fact, Role, name};

use super::{Scene, is_of_health};
use crate::english::lexicon::{Tag, Vocabulary, look_up};
use crate::resolve::dates::word_before;
use crate::resolve::speaker::{self, PEOPLE};
use crate::resolve::voice::has_first_person;

/// The side that serves the entity, where it has no name: whoever wrote a note, or was promised something by "you".
const OUR_SIDE: (&str, &str) = ("assistant", "The assistant");
const MOST_NAME_WORDS: usize = 5;
/// How many marks on either side of one are searched for the name of a relative, and how likely that one must be.
const NEIGHBOURS: usize = 12;
const LIKELY_NAME: f32 = 0.4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Party {
    /// The subject of claims.
    pub key: String,
    /// How a sentence names them.
    pub label: String,
    /// The earlier turn without which they could not have been named.
    pub from_turn: Option<String>,
}

impl Party {
    fn new(key: &str, label: &str) -> Self {
        Self { key: key.to_owned(), label: label.to_owned(), from_turn: None }
    }

    fn their(&self, thing: &str) -> Self {
        Self::new(&format!("{}'s {thing}", self.key), &format!("{}'s {thing}", self.label))
    }
}

/// The named projects that people are known to work on, oldest first, each after the subject who does.
#[derive(Default)]
pub struct Projects(Vec<(String, Party)>);

impl Projects {
    pub fn known_from(facts: &[Fact]) -> Self {
        let mut facts: Vec<&Fact> = facts.iter().filter(|fact| fact.predicate == WORKS_ON && !fact.negated).collect();
        facts.sort_by_key(|fact| fact.last_said);
        let mut projects = Self::default();
        facts.iter().for_each(|fact| projects.push(&fact.subject, &fact.object, fact.sources.first()));
        projects
    }

    pub fn add(&mut self, findings: &[Finding]) {
        for Finding { claim, episode, .. } in findings.iter().filter(|it| it.claim.predicate == WORKS_ON) {
            self.0.retain(|(_, project)| name::key(&project.key) != name::key(&claim.object));
            if claim.effect == Effect::States && !claim.negated {
                self.push(&claim.subject, &claim.object, Some(episode));
            }
        }
    }

    fn push(&mut self, subject: &str, project: &str, source: Option<&String>) {
        if is_a_projects_name(project) {
            self.0.push((name::key(subject), Party { from_turn: source.cloned(), ..Party::new(project, project) }));
        }
    }

    /// The project of someone who has only one.
    fn only_one_of(&self, subject: &str) -> Option<&Party> {
        let subject = name::key(subject);
        let mut own = self.0.iter().filter(|(worker, _)| *worker == subject);
        own.next().filter(|_| own.next().is_none()).map(|(_, project)| project)
    }
}

/// "Tern" is, and neither "CLI" nor "billing service".
pub(super) fn is_a_projects_name(words: &str) -> bool {
    let is_capitalised = words.split(' ').all(|word| word.starts_with(char::is_uppercase));
    is_capitalised && words.split(' ').count() <= 3 && words.contains(char::is_lowercase)
}

impl Scene<'_> {
    /// None if that cannot be told.
    pub(super) fn party(&self, mark: &Mark) -> Option<Party> {
        let at = self.around(&mark.object).start;
        let is_note = self.turn.role == Role::Note;
        let belongs_to_all = match mark.label {
            Label::Rule => !mark.has(Flag::Personal) || is_note,
            label => matches!(label, Label::Decision | Label::Problem | Label::Plan | Label::AccountStatus),
        };
        if let Some(owner) = self.owner_of_relation(mark) {
            return self.named(&owner, at).filter(|_| !self.shown.words(&owner).contains(ERASED));
        }
        match &mark.subject {
            // The doctor in "Dr Lai: on iron tablets" is seldom the patient.
            Subject::Words(span) if is_of_health(mark.label) && self.is_a_provider(span) => None,
            Subject::Words(_) if self.looks_ahead(mark) => None,
            Subject::Words(span) => self.named(span, at),
            _ if self.turn.role == Role::Tool => None,
            _ if self.turn.role == Role::Assistant => Some(self.our_side()),
            Subject::You if mark.label == Label::ToDo && !is_note => Some(self.our_side()),
            Subject::You => None,
            Subject::They => is_note.then(|| self.entity()),
            _ if belongs_to_all => Some(self.group(at)),
            Subject::Writer | Subject::We
                if is_note && mark.label == Label::ToDo && speaker::is_group(self.reading) =>
            {
                Some(speaker::author(self.turn).map_or_else(|| self.our_side(), |(key, label)| Party::new(key, label)))
            }
            // "Our son" is the speaker's, wherever they work.
            Subject::We if !matches!(mark.label, Label::HasFamily | Label::HasPet) && !is_note => Some(self.group(at)),
            Subject::Writer | Subject::We => Some(self.writer(at)),
        }
    }

    /// The "Dana" of "Dana's husband Tom", where the reader has taken him for the speaker's.
    fn owner_of_relation(&self, mark: &Mark) -> Option<Span> {
        let is_relation = matches!(mark.label, Label::HasFamily | Label::HasPet | Label::HasContact);
        let is_speakers = matches!(mark.subject, Subject::Writer | Subject::We);
        let words =
            mark.topic.iter().chain([&mark.object]).filter(|span| is_relation && is_speakers && !span.in_before);
        let relation = words.min_by_key(|span| span.bytes.start)?;
        let lead = self.shown.text[..relation.bytes.start].trim_end();
        let lead = lead.strip_suffix("'s").or_else(|| lead.strip_suffix("’s"))?;
        let owner = lead.rsplit(char::is_whitespace).next()?;
        let is_a_thing = owner == ERASED
            || matches!(look_up(&owner.to_lowercase(), &Vocabulary::default()).tag, Tag::Noun | Tag::Name | Tag::Time);
        is_a_thing.then(|| Span { bytes: lead.len() - owner.len()..lead.len(), in_before: false })
    }

    /// The project that "the web part" or "the backend" is a part of, if the speaker is known to have just one.
    pub(super) fn project_of_part(&self, mark: &Mark) -> Option<Party> {
        let sentence = self.around(&mark.object);
        let is_part = match &mark.subject {
            Subject::We => !has_first_person(&self.shown.text[sentence.clone()]),
            Subject::Words(span) => word_before(self.shown.text_of(span), span.bytes.start) == "the",
            _ => mark.label == Label::BuiltWith,
        };
        let is_tool = matches!(mark.label, Label::Uses | Label::BuiltWith);
        self.projects.only_one_of(&self.writer(sentence.start).key).filter(|_| is_part && is_tool).cloned()
    }

    /// Whose words stand at this byte. A note with no author is the entity's own.
    pub(super) fn writer(&self, at: usize) -> Party {
        match (self.voices.at(at), self.turn.role) {
            (_, Role::Assistant) => self.our_side(),
            (Some(spoken), _) => self.called(&self.shown.text[spoken.name.clone()]),
            (None, Role::User) => Party::new(speaker::subject(self.reading, self.turn), speaker::label(self.turn)),
            (None, _) => {
                speaker::author(self.turn).map_or_else(|| self.entity(), |(key, label)| Party::new(key, label))
            }
        }
    }

    pub(super) fn entity(&self) -> Party {
        Party::new(self.reading.entity, speaker::entity_label(self.reading))
    }

    fn group(&self, at: usize) -> Party {
        if speaker::is_group(self.reading) || self.turn.role != Role::User { self.entity() } else { self.writer(at) }
    }

    /// Whether these words name another speaker of the conversation.
    pub(super) fn is_addressed(&self, span: &Span) -> bool {
        let said = name::key(self.shown.words(span));
        let others = self.reading.earlier.iter().chain(self.reading.turns).filter(|other| other.name != self.turn.name);
        self.turn.name.is_some()
            && others.filter_map(|other| other.name.as_deref()).any(|it| name::key(it).starts_with(&said))
    }

    /// Whether the mark's subject is first named in a later sentence, and so is unlikely to be meant.
    pub(super) fn looks_ahead(&self, mark: &Mark) -> bool {
        let is_later = |span| self.sentence_of(span) > self.sentence_of(&mark.object) && !mark.object.in_before;
        matches!(&mark.subject, Subject::Words(span) if is_later(span))
    }

    fn is_a_provider(&self, span: &Span) -> bool {
        let words = self.shown.words(span).to_lowercase();
        let first = words.split([' ', '.']).next().unwrap_or_default();
        ["dr", "doctor", "gp", "nurse", "vet", "consultant", "pharmacist", "dentist"].contains(&first)
    }

    fn our_side(&self) -> Party {
        self.turn.agent.as_deref().map_or(Party::new(OUR_SIDE.0, OUR_SIDE.1), |agent| Party::new(agent, agent))
    }

    fn called(&self, name: &str) -> Party {
        let is_speaker = self.turn.name.as_deref().is_some_and(|own| name::key(own) == name::key(name));
        match () {
            () if speaker::is_entity(self.reading, name) => Party::new(self.reading.entity, name),
            () if is_speaker => Party::new(self.turn.speaker_id.as_deref().unwrap_or(name), name),
            () => Party::new(name, name),
        }
    }

    /// The party that some words name: "Ana", "[my] sister", "Sam's wife", "[the] customer".
    fn named(&self, span: &Span, at: usize) -> Option<Party> {
        let party = if self.is_english { self.named_in_english(span, at) } else { self.named_by_marks(span, at) }?;
        Some(Party { from_turn: self.before.filter(|_| span.in_before).map(|before| before.id.clone()), ..party })
    }

    /// With no list of a language's relations, a word is one if the reader has marked it as one.
    fn named_by_marks(&self, span: &Span, at: usize) -> Option<Party> {
        let words = self.shown.words(span);
        let is_its_relation = |mark: &Mark| match mark.label {
            Label::HasFamily | Label::HasContact => mark.topic.as_ref().unwrap_or(&mark.object) == span,
            Label::HasPet => mark.object == *span,
            _ => false,
        };
        if !words.contains(char::is_alphabetic) || count_words(words) > MOST_NAME_WORDS {
            return None;
        }
        if !self.marks_near(span).any(is_its_relation) {
            return Some(self.called(words));
        }
        let (lower, is_in_note) = (words.to_lowercase(), self.turn.role == Role::Note);
        self.introduced(&lower, span)
            .or_else(|| Some(if is_in_note { self.entity() } else { self.writer(at) }.their(&lower)))
    }

    fn named_in_english(&self, span: &Span, at: usize) -> Option<Party> {
        let said = self.shown.words(span);
        let (lead, words) = match said.split_once(' ') {
            Some((first, rest)) if ["my", "our", "the"].contains(&first.to_lowercase().as_str()) => {
                (first.to_lowercase(), rest)
            }
            _ => (word_before(self.shown.text_of(span), span.bytes.start), said),
        };
        let lower = words.to_lowercase();
        let head = lower.rsplit(' ').next()?;
        let entry = look_up(head, &Vocabulary::default());
        let is_grammar = matches!(entry.tag, Tag::Pronoun | Tag::Possessive | Tag::Determiner | Tag::Preposition);
        if is_grammar || !words.contains(char::is_alphabetic) || words.split(' ').count() > MOST_NAME_WORDS {
            return None;
        }
        let after =
            self.shown.text_of(span)[span.bytes.end..].strip_prefix(['\'', '’']).and_then(|it| it.strip_prefix("s "));
        let owned = after.and_then(|after| after.split(|it: char| !it.is_alphabetic()).next());
        // The mark may mean Sam, or the wife of "Sam's wife".
        if owned.is_some_and(|owned| PEOPLE[..2].iter().any(|list| self.table.lists(list, owned))) {
            return None;
        }
        let is_relation = PEOPLE.iter().any(|list| self.table.lists(list, head));
        let is_owned = matches!(lead.as_str(), "my" | "our" | "the" | "their" | "his" | "her" | "your");
        let has_capital = words.contains(char::is_uppercase);
        let is_in_note = self.turn.role == Role::Note;
        Some(match () {
            () if is_in_note && self.table.lists("client", &lower) => self.entity(),
            () if has_capital && lower.contains("'s ") => self.called(words),
            () if !is_relation && (has_capital || !is_owned && (!entry.known || entry.tag == Tag::Name)) => {
                self.called(words)
            }
            () if self.turn.role == Role::Tool || lead == "your" => return None,
            () if !is_in_note && matches!(lead.as_str(), "his" | "her" | "their") => return None,
            // In "Sam's wife" the words before it say whose.
            () if lead == "s" => return None,
            () if is_relation => {
                let owner = if is_in_note { self.entity() } else { self.writer(at) };
                self.introduced(&lower, span)
                    .unwrap_or_else(|| owner.their(self.table.topic_of(&lower).unwrap_or(&lower)))
            }
            () => self.group(at).their(&lower),
        })
    }

    /// The likely ones.
    fn marks_near(&self, span: &Span) -> impl Iterator<Item = &Mark> {
        let place =
            self.marks.partition_point(|mark| mark.object.in_before || mark.object.bytes.start < span.bytes.start);
        let near = &self.marks[place.saturating_sub(NEIGHBOURS)..self.marks.len().min(place + NEIGHBOURS)];
        near.iter().filter(|mark| mark.probability >= LIKELY_NAME)
    }

    /// The name that this turn gives a relative or a pet, if it gives just one.
    fn introduced(&self, relation: &str, span: &Span) -> Option<Party> {
        let mut names = self.marks_near(span).filter_map(|mark| {
            let (name, its_relation) = match mark.label {
                Label::HasFamily | Label::HasContact => (&mark.object, mark.topic.as_ref()?),
                Label::HasPet => (mark.topic.as_ref()?, &mark.object),
                _ => return None,
            };
            let is_own = !name.in_before && self.shown.words(its_relation).to_lowercase() == relation;
            is_own.then(|| self.shown.words(name))
        });
        names.next().filter(|_| names.next().is_none()).map(|name| self.called(name))
    }
}
