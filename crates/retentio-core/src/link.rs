//! How one statement bears on an earlier one that it shares few words with, and the model that judges it.
//!
//! A link is stored as an assertion of the later episode, in the group of the fact that it bears on. It names both
//! statements by id and copies no words from either, so it does nothing once they are erased, hidden or out of sight.

use serde::{Deserialize, Serialize};

use crate::predicate::NOTE;
use crate::{Claim, Result};

/// The topic of a cue that asks for something to be forgotten.
pub const WISH: &str = "wish";
/// The topic of a cue that names a remedy for a problem.
pub const TRIED: &str = "tried";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub kind: LinkKind,
    /// The ids of the two assertions.
    pub earlier: String,
    pub later: String,
    /// The later one is a fact that takes the earlier one's place.
    #[serde(default)]
    pub has_heir: bool,
    /// The later one was read as a fact, and only names what is closed: "stop answering in French".
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub absorbs: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    /// The later says it again.
    Same,
    /// The earlier held until now.
    Updates,
    /// It is done, dropped, fixed or over.
    Closes,
    /// It never held.
    Corrects,
    /// The later is the right value, and holds from when the wrong one was thought to.
    Mends,
    /// Two rules on one topic do not conflict.
    Beside,
    /// The link's claim is a remedy that was tried for the earlier problem.
    Tries,
    /// The link's claim is the earlier one with a new date or number.
    Restates,
    /// The link's claim is the earlier one, about someone else.
    Reassigns,
}

impl Link {
    /// The assertion of its own group without which it means nothing.
    pub fn anchor(&self) -> Option<&str> {
        match self.kind {
            LinkKind::Reassigns => None,
            LinkKind::Mends | LinkKind::Beside => Some(&self.later),
            _ => Some(&self.earlier),
        }
    }

    pub fn ends(&self) -> bool {
        matches!(self.kind, LinkKind::Updates | LinkKind::Closes | LinkKind::Corrects)
    }

    pub fn states(&self) -> bool {
        matches!(self.kind, LinkKind::Restates | LinkKind::Reassigns)
    }
}

/// That a sentence may change something that was said before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Change,
    /// It mends a mistake.
    Correction,
}

impl Claim {
    /// A *cue*: words that are no fact, as "that's sorted" is not, and are kept only to be linked.
    pub fn cue(subject: &str, topic: Option<&str>, words: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            predicate: NOTE.to_owned(),
            topic: topic.map(str::to_owned),
            object: words.to_owned(),
            text: words.to_owned(),
            quote: words.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_cue(&self) -> bool {
        self.predicate == NOTE && self.confidence == 0.0
    }

    pub fn is_cue_of(&self, topic: &str) -> bool {
        self.is_cue() && self.topic.as_deref() == Some(topic)
    }
}

pub trait Judge: Send + Sync {
    fn gist(&self, text: &str) -> Result<Gist>;

    /// One verdict for each pair, in order.
    fn judge(&self, pairs: &[Pair<'_>]) -> Result<Vec<Verdict>>;
}

#[derive(Debug, Clone, Copy, Hash)]
pub struct Pair<'a> {
    /// A fact's sentence. With none, the verdict says whether the later is a wish to be forgotten at all.
    pub earlier: &'a str,
    pub later: &'a str,
    /// The earlier was said a moment before, so that "it" can mean it.
    pub just_said: bool,
}

/// The chance of each way in which the later statement may bear on the earlier. `reader/LABELS.md` explains them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Verdict {
    pub same: f32,
    pub updates: f32,
    pub closes: f32,
    pub drops: f32,
    pub corrects: f32,
    pub forgets: f32,
}

impl Verdict {
    /// The chance that the earlier no longer stands as it is.
    pub fn ends(&self) -> f32 {
        self.updates + self.closes + self.drops + self.corrects
    }
}

/// What a sentence is about, roughly. It costs a hundredth of a verdict, and so chooses which pairs get one.
#[derive(Debug, Clone)]
pub struct Gist([i8; Self::WIDTH]);

impl Gist {
    pub const WIDTH: usize = 128;
    const SCALE: f32 = 360.0;

    pub fn of_unit_vector(components: &[f32]) -> Self {
        Self(std::array::from_fn(|at| components.get(at).map_or(0, |it| (it * Self::SCALE).round() as i8)))
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let sum: i32 = self.0.iter().zip(&other.0).map(|(&one, &other)| i32::from(one) * i32::from(other)).sum();
        sum as f32 / (Self::SCALE * Self::SCALE)
    }
}
