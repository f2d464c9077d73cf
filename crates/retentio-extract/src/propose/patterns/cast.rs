//! Who is meant: by "I" and "we", by "my sister", by a name, and by a pronoun that looks back to one of them.

use std::ops::Range;

use retentio_core::ports::Reading;
use retentio_core::{Episode, Role};

use super::noun::is_abstract;
use crate::Table;
use crate::english::clause::Subject;
use crate::english::lexicon::Tag;
use crate::english::morphology::is_plural;
use crate::english::phrase::{Place, noun_phrase};
use crate::english::token::{Token, Tokens, show};
use crate::resolve::speaker::{self, PEOPLE};
use crate::table::pattern::Who;

/// In a longer turn, a bare name is more often the matter of a pasted text than someone the speaker knows.
const LONGEST_TURN_WITH_STRANGERS: usize = 400;
const MOST_REMEMBERED: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The speaker or the entity.
    Me,
    /// Someone whom the speaker has introduced, or who has a person's name.
    Known,
    /// A name that might be anything's.
    Stranger,
    Thing,
}

/// The subject of a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Party {
    pub key: String,
    /// How a sentence names them.
    pub label: String,
    pub standing: Standing,
    /// The earlier turn without which they could not have been identified.
    pub from_turn: Option<String>,
}

impl Party {
    fn new(key: &str, label: &str, standing: Standing) -> Self {
        Self { key: key.to_owned(), label: label.to_owned(), standing, from_turn: None }
    }

    pub fn can_be(&self, who: Who) -> bool {
        match who {
            Who::Anyone => self.standing != Standing::Thing,
            Who::Me => self.standing == Standing::Me,
            Who::Known => matches!(self.standing, Standing::Me | Standing::Known),
            Who::Thing => matches!(self.standing, Standing::Thing | Standing::Stranger),
        }
    }

    fn their(&self, role: &str, standing: Standing) -> Self {
        Self {
            key: format!("{}'s {role}", self.key),
            label: format!("{}'s {role}", self.label),
            standing,
            ..self.clone()
        }
    }
}

/// Those whom one turn can speak of.
pub struct Cast<'a> {
    table: &'a Table,
    reading: &'a Reading<'a>,
    role: Role,
    admits_strangers: bool,
    entity: Party,
    /// "I"
    speaker: Option<Party>,
    /// "We"
    group: Option<Party>,
    /// "He" or "she"
    person: Option<Party>,
    /// "It"
    thing: Option<Party>,
    /// Names, with the role under which each was introduced.
    introduced: Vec<(String, Party)>,
}

impl<'a> Cast<'a> {
    pub fn new(table: &'a Table, reading: &'a Reading<'a>, turn: &Episode) -> Self {
        let is_person = !speaker::is_group(reading);
        let entity = Party::new(reading.entity, speaker::entity_label(reading), Standing::Me);
        let is_own_note = turn.role == Role::Note && speaker::author(turn).is_none();
        let speaker = (turn.role == Role::User || is_own_note)
            .then(|| Party::new(speaker::subject(reading, turn), speaker::label(turn), Standing::Me));
        let group = match turn.role {
            Role::User | Role::Note if !is_person => Some(entity.clone()),
            Role::User => speaker.clone(),
            _ => None,
        };
        let admits_strangers = turn.role == Role::Note || turn.content.len() <= LONGEST_TURN_WITH_STRANGERS;
        Self {
            table,
            reading,
            role: turn.role,
            admits_strangers,
            entity,
            speaker,
            group,
            person: None,
            thing: None,
            introduced: Vec::new(),
        }
    }

    /// Takes over whom an earlier turn by the same speaker had brought up.
    pub fn follow(&mut self, earlier: Self, turn: &str) {
        let credited = |party: Party| Party { from_turn: Some(turn.to_owned()), ..party };
        (self.person, self.thing) = (earlier.person.map(credited), earlier.thing.map(credited));
        self.introduced = earlier.introduced.into_iter().map(|(role, party)| (role, credited(party))).collect();
    }

    /// Whose rule a rule is: the organisation's or the project's, else the speaker's.
    pub fn rule_maker(&self) -> Option<Party> {
        self.group.clone().or_else(|| self.implied())
    }

    /// The one whose own words these are.
    pub fn speaker(&self) -> Option<&Party> {
        self.speaker.as_ref().filter(|_| self.role == Role::User)
    }

    /// The subject that a clipped sentence leaves out.
    pub fn implied(&self) -> Option<Party> {
        if self.role == Role::Note { Some(self.entity.clone()) } else { self.speaker.clone() }
    }

    pub fn subject(&self, tokens: &[Token], subject: &Subject) -> Option<Party> {
        match subject {
            Subject::Said(words) => self.party(&tokens[words.clone()]),
            Subject::Implied => self.implied(),
            Subject::Ordered => None,
        }
    }

    /// The owner named at `at`, by "my" or "Ana's", and where the thing owned starts. A note may leave its owner out.
    pub fn owner(&self, tokens: &[Token], at: usize, may_be_implied: bool) -> Option<(Party, usize)> {
        let first = tokens.get(at)?;
        let genitive = (at + 1..at + 5).find(|&at| tokens.tag_is(at, &[Tag::Genitive]));
        let named = genitive
            .filter(|&end| !tokens.word_is(end + 1, &["name"]))
            .and_then(|end| Some((self.party(&tokens[at..end])?, end + 1)));
        let named = named.filter(|(party, end)| {
            party.standing != Standing::Stranger
                && noun_phrase(&tokens[..end - 1], at, Place::Object).is_some_and(|phrase| phrase.end == end - 1)
        });
        if named.is_some() {
            return named;
        }
        // In "our brother and his wife" the owner is someone who has not been noticed yet.
        if first.is(&["his", "her"])
            && tokens.word_is(at.wrapping_sub(1), &["and"])
            && tokens.word_is(at.wrapping_sub(3), &["my", "our"])
        {
            return None;
        }
        if first.tag == Tag::Possessive {
            return Some((self.pronoun(&first.word).filter(|owner| owner.standing != Standing::Stranger)?, at + 1));
        }
        let is_implied = may_be_implied
            && (self.role == Role::Note
                || first.is(&["the"]) && tokens.word_is(at + 1, &["project", "account", "subscription"])
                || first.is(&["favourite", "name", "home"]));
        is_implied.then(|| Some((self.implied()?, at + usize::from(first.is(&["the"])))))?
    }

    fn pronoun(&self, word: &str) -> Option<Party> {
        let in_note = || (self.role == Role::Note).then(|| self.entity.clone());
        match word {
            "i" | "my" => self.speaker.clone(),
            "we" | "our" => self.group.clone(),
            "he" | "she" | "his" | "her" => self.person.clone().or_else(in_note),
            "they" | "their" => in_note(),
            "it" | "its" => self.thing.clone(),
            _ => None,
        }
    }

    fn party(&self, words: &[Token]) -> Option<Party> {
        let (first, last) = (words.first()?, words.last()?);
        if last.is(&["i"]) || words.len() == 1 && first.tag == Tag::Pronoun {
            return self.pronoun(&last.word);
        }
        let phrase = noun_phrase(words, 0, Place::Object)?;
        let head = &words[phrase.head()];
        if first.tag == Tag::Name && words[phrase.range()].iter().all(|word| word.tag == Tag::Name) {
            return self.named(&words[phrase.range()]);
        }
        if phrase.end == words.len() && words.tag_is(phrase.head().wrapping_sub(1), &[Tag::Genitive]) {
            let owner = self.party(&words[..phrase.head() - 1]).filter(|owner| owner.can_be(Who::Known))?;
            let is_person = PEOPLE.iter().any(|list| self.table.lists(list, &head.word));
            return is_person.then(|| owner.their(&head.word, Standing::Known));
        }
        let is_client = self.role == Role::Note
            && phrase.end == words.len()
            && phrase.core == phrase.head()
            && self.table.lists("client", &head.word);
        if is_client && !is_plural(&head.word) {
            return Some(self.entity.clone());
        }
        let is_project = self.table.lists("project", &head.word);
        let owner = match first.tag {
            Tag::Possessive => self.pronoun(&first.word)?,
            _ if first.is(&["the", "this"])
                && is_project
                && (self.thing.is_some() || head.is(&["project", "repo", "codebase", "backend", "frontend"])) =>
            {
                self.rule_maker()?
            }
            _ => return None,
        };
        if self.table.lists("group", &head.word)
            && !head.is(&["family", "band", "office"])
            && owner.standing == Standing::Me
        {
            return self.rule_maker();
        }
        if is_project && !is_plural(&head.word) && !words.iter().any(|word| self.table.lists("unreal", &word.word)) {
            let named = name_after(words, phrase.end)
                .map(|name| show(&words[name]))
                .map(|name| Party::new(&name, &name, Standing::Thing));
            let is_entity = self.reading.entity_type == Some("project");
            let whole = is_entity.then(|| Party { standing: Standing::Thing, ..self.entity.clone() });
            return named.or(self.thing.clone()).or(whole).or_else(|| Some(owner.their(&head.word, Standing::Thing)));
        }
        self.relation(&owner, words, 0).map(|(_, party)| party)
    }

    /// "My sister" or "my sister Ana", whose possessive is at `at`, with the role.
    fn relation(&self, owner: &Party, tokens: &[Token], at: usize) -> Option<(String, Party)> {
        let phrase = noun_phrase(tokens, at, Place::Subject)?;
        let is_role = |at: &usize| PEOPLE.iter().any(|list| self.table.lists(list, &tokens[*at].word));
        let head = (phrase.core..phrase.end).rev().take(2).find(is_role)?;
        let is_unreal = tokens[phrase.core..head]
            .iter()
            .any(|word| self.table.lists("unreal", &word.word) || word.tag == Tag::Genitive);
        let has_lower_case_name = head < phrase.head() && !tokens[phrase.head()].known;
        if is_unreal
            || head < phrase.head() && !has_lower_case_name
            || is_plural(&tokens[head].word) && !tokens[head].is(&["parents", "kids", "children", "grandparents"])
        {
            return None;
        }
        let word = &tokens[head].word;
        let role = self.table.topic_of(word).filter(|_| !is_plural(word)).unwrap_or(word).to_owned();
        let name = if has_lower_case_name { Some(phrase.head()..phrase.end) } else { name_after(tokens, head + 1) };
        let party = match name.map(|name| show(&tokens[name])) {
            Some(name) => self.called(&name, Standing::Known),
            None => {
                // One has many friends, so "my friend" need not be the one named before.
                let is_same = |(known, _): &&(String, Party)| {
                    *known == role && owner.standing == Standing::Me && !self.table.lists("acquaintance", &role)
                };
                self.introduced
                    .iter()
                    .rev()
                    .find(is_same)
                    .map_or_else(|| owner.their(&role, Standing::Known), |(_, party)| party.clone())
            }
        };
        Some((role, party))
    }

    fn named(&self, words: &[Token]) -> Option<Party> {
        let name = show(words);
        if let Some((_, party)) = self.introduced.iter().find(|(_, party)| party.label == name) {
            return Some(Party { from_turn: None, ..party.clone() });
        }
        let is_person = is_given_name(words);
        let party = self.called(&name, if is_person { Standing::Known } else { Standing::Stranger });
        let looks_like_name = is_person
            || words.len() <= 3
                && !name.contains(['.', ','])
                && (words.len() > 1 || !name.contains(' '))
                && !is_abstract(&words[0].word);
        (party.standing == Standing::Me || self.admits_strangers && looks_like_name).then_some(party)
    }

    fn called(&self, name: &str, standing: Standing) -> Party {
        if speaker::is_entity(self.reading, name) {
            Party::new(self.reading.entity, name, Standing::Me)
        } else {
            Party::new(name, name, standing)
        }
    }

    /// Notes whom a clause brings up, for the pronouns after it.
    pub fn notice(&mut self, tokens: &[Token], words: Range<usize>, subject: Option<&Party>) {
        for at in words {
            let owner = tokens[at].is(&["my", "our", "their", "a"]).then(|| self.implied()).flatten();
            if let Some((role, party)) = owner.and_then(|owner| self.relation(&owner, tokens, at)) {
                self.person = Some(party.clone()).filter(|party| {
                    !tokens[at].is(&["a"])
                        || !party.key.ends_with(&role)
                        || tokens.word_is(at.wrapping_sub(1), &["have", "got", "adopted"])
                });
                if !party.key.ends_with(&role) {
                    self.introduce(role, party);
                }
            } else if tokens[at].tag == Tag::Name && !tokens.tag_is(at.wrapping_sub(1), &[Tag::Name]) {
                let name = &tokens[at..tokens.skip(at, &[Tag::Name])];
                let is_current = self.person.as_ref().is_some_and(|person| person.label == show(name));
                let may_be_place = tokens.tag_is(at.wrapping_sub(1), &[Tag::Preposition]) && !is_given_name(name);
                if !is_current && !may_be_place {
                    self.person = self.named(name).filter(|party| {
                        party.standing == Standing::Known && !tokens.word_is(at.wrapping_sub(1), &[",", "by"])
                    });
                }
            }
        }
        match subject {
            Some(party) if party.standing == Standing::Thing => self.thing = Some(party.clone()),
            Some(party) if party.standing != Standing::Me => self.person = Some(party.clone()),
            _ => {}
        }
    }

    /// Notes a project, which "it" and "my project" then mean.
    pub fn notice_thing(&mut self, name: &str) -> Party {
        let thing = Party::new(name, name, Standing::Thing);
        self.thing = Some(thing.clone());
        self.introduce(String::new(), thing.clone());
        thing
    }

    fn introduce(&mut self, role: String, party: Party) {
        if self.introduced.len() == MOST_REMEMBERED {
            self.introduced.remove(0);
        }
        self.introduced.push((role, party));
    }
}

/// It starts with a common first name or a title.
pub fn is_given_name(words: &[Token]) -> bool {
    let Some(first) = words.first().filter(|first| first.tag == Tag::Name) else { return false };
    let is_title = ["dr", "mr", "mrs", "ms", "prof"].contains(&first.word.trim_end_matches('.'));
    is_title || crate::english::lexicon::is_first_name(&first.word)
}

fn name_after(tokens: &[Token], at: usize) -> Option<Range<usize>> {
    let start = at + usize::from(tokens.word_is(at, &[",", "(", "named", "called"]));
    let end = tokens.skip(start, &[Tag::Name]);
    let is_owner = start > at && tokens.tag_is(end, &[Tag::Genitive]);
    (end > start && !is_owner).then_some(start..end)
}
