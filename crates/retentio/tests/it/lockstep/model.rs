//! What an entity should hold, as a plain list. It shares no code with the engine, and counts time in minutes.

use std::collections::{BTreeMap, BTreeSet};

/// Something that can be true of the entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub predicate: &'static str,
    pub object: &'static str,
}

impl Value {
    fn excludes(self, other: Self) -> bool {
        self != other && self.predicate == other.predicate && self.predicate != "likes"
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Said,
    Written,
    Withdrawn,
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The engine's, once it is stored.
    pub id: String,
    pub kind: Kind,
    pub key: Option<&'static str>,
    pub session: Option<&'static str>,
    pub content: &'static str,
    pub value: Option<Value>,
    pub private_to: Option<&'static str>,
    pub time: i64,
    pub expires: Option<i64>,
    pub is_learned: bool,
    pub is_revised: bool,
    pub is_swept: bool,
}

impl Record {
    /// Each writer has ids of its own. What happens when they meet is for the tests in `safety`.
    pub fn external_id(&self) -> Option<String> {
        self.key.map(|key| format!("{key}{}", self.private_to.unwrap_or_default()))
    }

    fn shares_id_with(&self, other: &Self) -> bool {
        self.key.is_some() && self.external_id() == other.external_id()
    }

    fn is_visible_to(&self, agent: Option<&str>) -> bool {
        self.private_to.is_none() || self.private_to == agent
    }

    fn is_expired(&self, now: i64) -> bool {
        self.expires.is_some_and(|end| end <= now)
    }

    fn repeats(&self, stored: &Self) -> bool {
        let lifetime = |record: &Self| record.expires.map(|end| end - record.time);
        !stored.is_swept
            && (self.content, self.private_to.is_some()) == (stored.content, stored.private_to.is_some())
            && (self.expires == stored.expires || lifetime(self) == lifetime(stored))
    }
}

/// The answer to a write.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Stored,
    DuplicateOf(String),
    StaysErased,
    Conflict,
}

#[derive(Default)]
pub struct Model {
    /// In the order of storing.
    pub records: Vec<Record>,
    pub now: i64,
    erased_ids: BTreeSet<String>,
    /// The ids of an erased entity, which are free for other words.
    freed_ids: BTreeSet<String>,
    /// Words that were erased or swept, with the agent that they were private to.
    gone_words: BTreeSet<(&'static str, Option<&'static str>)>,
}

impl Model {
    pub fn outcome(&self, new: &Record, revise: bool) -> Outcome {
        let revisions: Vec<&Record> = self.records.iter().filter(|it| it.shares_id_with(new)).collect();
        let duplicate_of = |stored: &&Record| Outcome::DuplicateOf(stored.id.clone());
        let id = new.external_id().unwrap_or_default();
        let are_words_gone =
            [None, new.private_to].iter().any(|owner| self.gone_words.contains(&(new.content, *owner)));
        let was_erased = are_words_gone && self.freed_ids.contains(&id);
        match revisions.last() {
            None if was_erased || self.erased_ids.contains(&id) => Outcome::StaysErased,
            None => Outcome::Stored,
            Some(_) if !revise => {
                let same = revisions.iter().rfind(|stored| stored.is_swept || stored.content == new.content);
                same.map_or(Outcome::Conflict, duplicate_of)
            }
            Some(latest) if new.repeats(latest) => duplicate_of(latest),
            Some(_) if was_erased => Outcome::StaysErased,
            Some(_) => Outcome::Stored,
        }
    }

    pub fn store(&mut self, new: Record) {
        for earlier in self.records.iter_mut().filter(|it| it.shares_id_with(&new)) {
            earlier.is_revised = true;
        }
        self.records.push(new);
    }

    /// Erases the records named, with their revisions, and returns how many episodes that is.
    pub fn erase(&mut self, is_named: impl Fn(&Record) -> bool) -> usize {
        let ids: BTreeSet<String> =
            self.records.iter().filter(|it| is_named(it)).filter_map(Record::external_id).collect();
        let erased = self.remove(|it| is_named(it) || it.external_id().is_some_and(|id| ids.contains(&id)));
        self.erased_ids.extend(ids);
        erased
    }

    pub fn erase_entity(&mut self) -> usize {
        self.freed_ids.extend(self.records.iter().filter_map(Record::external_id));
        self.remove(|_| true)
    }

    fn remove(&mut self, goes: impl Fn(&Record) -> bool) -> usize {
        let erased: Vec<Record> =
            self.records.extract_if(.., |it| goes(it)).filter(|it| it.kind == Kind::Said).collect();
        self.gone_words.extend(erased.iter().map(|it| (it.content, it.private_to)));
        self.drop_lone_withdrawals();
        erased.len()
    }

    /// A withdrawal names its value, so it must not outlive the last record of that.
    fn drop_lone_withdrawals(&mut self) {
        let stated = self.records.iter().filter(|it| it.is_learned && !it.is_swept && it.kind != Kind::Withdrawn);
        let values: BTreeSet<Option<Value>> = stated.map(|it| it.value).collect();
        self.records.retain(|it| it.kind != Kind::Withdrawn || values.contains(&it.value));
    }

    pub fn learn(&mut self) {
        self.records.iter_mut().for_each(|it| it.is_learned |= !it.is_revised && !it.is_swept);
    }

    /// Returns how many lose their text.
    pub fn sweep(&mut self) -> usize {
        let (mut swept, now) = (0, self.now);
        for record in self.records.iter_mut().filter(|it| !it.is_swept && it.is_expired(now)) {
            (record.is_swept, swept) = (true, swept + 1);
            self.gone_words.insert((record.content, record.private_to));
        }
        self.drop_lone_withdrawals();
        swept
    }

    pub fn awaits_a_sweep(&self) -> bool {
        self.records.iter().any(|it| !it.is_swept && it.is_expired(self.now))
    }

    /// Ids and contents.
    pub fn listed(&self, agent: Option<&str>) -> Vec<(String, String)> {
        let seen = self.records.iter().filter(|it| it.kind == Kind::Said && it.is_visible_to(agent));
        seen.map(|it| (it.id.clone(), if it.is_expired(self.now) { "" } else { it.content }.to_owned())).collect()
    }

    pub fn recallable(&self, agent: Option<&str>) -> BTreeSet<(String, String)> {
        let seen = self.records.iter().filter(|it| it.kind == Kind::Said && it.is_visible_to(agent));
        seen.filter(|it| !it.is_revised && !it.is_expired(self.now))
            .map(|it| (it.id.clone(), it.content.into()))
            .collect()
    }

    /// Whether a fact, past or present, rests on something that the agent may see.
    pub fn may_show(&self, agent: Option<&str>, is_its_value: impl Fn(Value) -> bool) -> bool {
        self.counted(agent).iter().filter_map(|it| it.value).any(is_its_value)
    }

    /// What holds now, and how many records say each.
    pub fn facts(&self, agent: Option<&str>) -> BTreeMap<Value, usize> {
        let mut counted = self.counted(agent);
        counted.sort_by_key(|it| it.time);
        let mut holding = BTreeMap::new();
        for (kind, value) in counted.iter().filter_map(|it| Some((it.kind, it.value?))) {
            if kind == Kind::Withdrawn {
                holding.remove(&value);
            } else {
                holding.retain(|&other, _| !value.excludes(other));
                *holding.entry(value).or_default() += 1;
            }
        }
        holding
    }

    fn counted(&self, agent: Option<&str>) -> Vec<&Record> {
        self.records
            .iter()
            .filter(|it| it.is_learned && !it.is_revised && !it.is_expired(self.now) && it.is_visible_to(agent))
            .collect()
    }
}
