//! Working memory: what goes into one prompt, inside a budget of real tokens.
//!
//! The rendered text is a series of pieces whose token counts add up exactly (see `render`), so an item is tokenised
//! once, and the budget holds with headings included. Packing is greedy by priority; it does not look for the best
//! combination of items.

mod item;
mod render;
mod tokens;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use item::{Item, ItemKind};
use render::Entry;
pub use render::{outside_blocks, within_bytes, without_blocks};
pub use tokens::Encoding;

use crate::{Code, Error, Result, Time, limits};

pub const DEFAULT_BUDGET: usize = 6_000;
/// The profile gets at most one part in this many.
const PROFILE_SHARE: usize = 4;

/// What became of an item that was added or updated.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Admission {
    /// Whether it is in. If not, nothing has changed.
    pub admitted: bool,
    /// What left to make room.
    pub evicted: Vec<Item>,
}

/// The items for one prompt. Its rendered text never exceeds its budget.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Snapshot", try_from = "Snapshot")]
pub struct WorkingMemory {
    budget: usize,
    encoding: Encoding,
    /// In the order in which they were added.
    entries: Vec<Entry>,
}

impl WorkingMemory {
    /// An empty one, counted in o200k_base tokens.
    pub fn new(budget: usize) -> Self {
        Self::with_encoding(budget, Encoding::default())
    }

    /// An empty one, counted in the tokens of another vocabulary.
    pub fn with_encoding(budget: usize, encoding: Encoding) -> Self {
        Self { budget, encoding, entries: Vec::new() }
    }

    /// Adds an item, in place of any with its id. Items of no higher priority leave, lowest and oldest first, but only
    /// if that makes it fit. A constraint that cannot fit is an error.
    pub fn add(&mut self, item: Item) -> Result<Admission> {
        item.validate()?;
        self.expire(Time::now());
        let kind = item.kind;
        let Some(entry) = Entry::new(item, self.encoding, self.budget) else { return self.refuse(kind) };
        let mut kept: Vec<&Entry> = self.entries.iter().filter(|held| held.item.id != entry.item.id).collect();
        let mut evicted = Vec::new();
        while let Some(excess) = self.excess(&kept, &entry) {
            let may_leave = |held: &Entry| {
                let outranked = kind == ItemKind::Constraint || held.item.priority() <= entry.item.priority();
                let helps = excess == Excess::Total || held.item.kind == ItemKind::Profile;
                outranked && helps && held.item.kind != ItemKind::Constraint
            };
            let candidates = (0..kept.len()).filter(|&place| may_leave(kept[place]));
            match candidates.min_by(|&a, &b| kept[a].item.priority().total_cmp(&kept[b].item.priority())) {
                Some(place) => evicted.push(kept.remove(place).item.clone()),
                None => return self.refuse(kind),
            }
        }
        self.entries.retain(|held| evicted.iter().all(|gone| gone.id != held.item.id));
        match self.entries.iter_mut().find(|held| held.item.id == entry.item.id) {
            Some(held) => *held = entry,
            None => self.entries.push(entry),
        }
        Ok(Admission { admitted: true, evicted })
    }

    /// Adds a new item only if it fits with nothing evicted, and says whether it did.
    pub fn add_if_room(&mut self, item: Item) -> bool {
        self.filler()(item)
    }

    /// A function that does as [`add_if_room`](Self::add_if_room), and is much quicker for many items.
    #[doc(hidden)]
    pub fn filler(&mut self) -> impl FnMut(Item) -> bool {
        let mut ids: HashSet<String> = self.entries.iter().map(|entry| entry.item.id.clone()).collect();
        // Bounds on the tokens in use. Counting them takes a pass over all the items, so it is put off while these decide.
        let (mut least, mut longest_heading) = (self.tokens(), self.entries.iter().map(Entry::heading_tokens).max());
        let (mut most, frame) = (least, render::most_frame_tokens(self.encoding));
        move |item: Item| {
            let is_new = item.validate().is_ok() && !ids.contains(&item.id);
            let entry = is_new.then(|| Entry::new(item, self.encoding, self.budget)).flatten();
            let may_fit = |entry: &Entry| {
                least + entry.tokens <= self.budget && !self.overfills_profile(self.entries.iter(), entry)
            };
            let Some(entry) = entry.filter(may_fit) else { return false };
            // It can bring a heading, and make the item after it repeat one.
            let headings = entry.heading_tokens() + longest_heading.unwrap_or(0);
            let mut bounds = (least + entry.tokens, most + entry.tokens + headings + frame);
            if bounds.1 > self.budget {
                let exactly = render::tokens(self.entries.iter().chain([&entry]), self.encoding);
                if exactly > self.budget {
                    least = self.tokens();
                    return false;
                }
                bounds = (exactly, exactly);
            }
            ((least, most), longest_heading) = (bounds, longest_heading.max(Some(entry.heading_tokens())));
            ids.insert(entry.item.id.clone());
            self.entries.push(entry);
            true
        }
    }

    /// Changes an item's text, by the rules of [`add`](Self::add). If the new text cannot fit, the old one stays.
    pub fn update(&mut self, id: &str, text: impl Into<String>) -> Result<Admission> {
        let missing = || Error::new(Code::NotFound, format!("no item {id:?} is in this working memory; add it first"));
        let item = self.get(id).ok_or_else(missing)?;
        self.add(Item { text: text.into(), ..item.clone() })
    }

    /// Takes an item out.
    pub fn remove(&mut self, id: &str) -> Option<Item> {
        let place = self.entries.iter().position(|entry| entry.item.id == id)?;
        Some(self.entries.remove(place).item)
    }

    /// Takes out the items that have expired by `now`.
    pub fn expire(&mut self, now: Time) -> Vec<Item> {
        self.entries.extract_if(.., |entry| entry.item.is_expired(now)).map(|entry| entry.item).collect()
    }

    /// The item with this id.
    pub fn get(&self, id: &str) -> Option<&Item> {
        self.entries.iter().map(|entry| &entry.item).find(|item| item.id == id)
    }

    /// The items, in rendering order, each with the tokens of its own line.
    pub fn items(&self) -> Vec<(&Item, usize)> {
        render::in_order(self.entries.iter()).into_iter().map(|entry| (&entry.item, entry.tokens)).collect()
    }

    /// The text for the prompt, without the items that have expired.
    pub fn render(&self) -> String {
        let now = Time::now();
        render::text(self.entries.iter().filter(|entry| !entry.item.is_expired(now)))
    }

    /// The tokens of the rendered text, headings included.
    pub fn tokens(&self) -> usize {
        render::tokens(self.entries.iter(), self.encoding)
    }

    /// The most tokens that it may render.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The share of the budget in use, from 0 to 1.
    pub fn utilisation(&self) -> f64 {
        self.tokens() as f64 / self.budget.max(1) as f64
    }

    fn excess(&self, held: &[&Entry], new: &Entry) -> Option<Excess> {
        if self.overfills_profile(held.iter().copied(), new) {
            return Some(Excess::Profile);
        }
        (render::tokens(held.iter().copied().chain([new]), self.encoding) > self.budget).then_some(Excess::Total)
    }

    fn overfills_profile<'a>(&self, held: impl Iterator<Item = &'a Entry>, new: &Entry) -> bool {
        let is_profile = |entry: &&Entry| entry.item.kind == ItemKind::Profile;
        let in_use = || held.filter(is_profile).map(|entry| entry.tokens).sum::<usize>();
        is_profile(&new) && in_use() + new.tokens > self.budget / PROFILE_SHARE
    }

    fn refuse(&self, kind: ItemKind) -> Result<Admission> {
        if kind != ItemKind::Constraint {
            return Ok(Admission { admitted: false, evicted: Vec::new() });
        }
        let detail = format!("budget: {} tokens cannot hold the constraints; raise it, or shorten them", self.budget);
        Err(Error::new(Code::BudgetTooSmall, detail))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Excess {
    Profile,
    Total,
}

/// A working memory as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = WorkingMemory)]
#[doc(hidden)]
pub struct Snapshot {
    pub budget: usize,
    #[serde(default)]
    pub encoding: Encoding,
    pub items: Vec<Item>,
}

impl From<WorkingMemory> for Snapshot {
    fn from(memory: WorkingMemory) -> Self {
        let items = memory.entries.into_iter().map(|entry| entry.item).collect();
        Self { budget: memory.budget, encoding: memory.encoding, items }
    }
}

impl TryFrom<Snapshot> for WorkingMemory {
    type Error = Error;

    fn try_from(snapshot: Snapshot) -> Result<Self> {
        limits::at_most("budget", snapshot.budget, limits::BUDGET_TOKENS, "tokens")?;
        limits::at_most("items", snapshot.items.len(), limits::WORKING_ITEMS, "items")?;
        let mut memory = Self::with_encoding(snapshot.budget, snapshot.encoding);
        for (place, item) in snapshot.items.into_iter().enumerate() {
            let admission = memory.add(item).map_err(|error| error.within(format_args!("items[{place}]")))?;
            if !admission.admitted || !admission.evicted.is_empty() {
                let detail = format!("items[{place}]: it does not fit; raise the budget, or leave items out");
                return Err(Error::new(Code::BudgetTooSmall, detail));
            }
        }
        Ok(memory)
    }
}

#[cfg(test)]
mod tests;
