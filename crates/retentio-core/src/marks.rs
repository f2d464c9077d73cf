//! What the reader, a small model, points to in a turn. It writes no words of its own, so it cannot invent any.
//!
//! `reader/LABELS.md` says what each label and flag means.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Result, Role};

/// Raised when the reader learns enough for old episodes to be worth reading again. 0 is a release that had no reader.
pub const READER_EDITION: i64 = 1;

/// In bytes. A wish to be forgotten in a turn no longer than this is judged with all of it.
pub const SHORT_TURN: usize = 240;

pub trait Reader: Send + Sync {
    /// What it finds in each text, in order. A text of any length is read whole.
    fn read(&self, texts: &[Shown<'_>]) -> Result<Vec<Marked>>;

    /// Whether it reads other languages than English.
    fn is_multilingual(&self) -> bool;

    /// Does now what the first reading would have to.
    fn warm_up(&self) -> Result<()>;
}

/// A turn as the reader is shown it.
#[derive(Debug, Clone, Copy)]
pub struct Shown<'a> {
    pub role: Role,
    /// The turn that it answers or looks back to, or nothing.
    pub before: &'a str,
    pub text: &'a str,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Marked {
    /// In the order of their objects. Unlikely ones are among them.
    pub marks: Vec<Mark>,
    pub sentences: Vec<Sentence>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sentence {
    pub bytes: Range<usize>,
    /// The chance that it says anything worth noting.
    pub worth: f32,
    /// The chance that it ends, changes or corrects something.
    pub change: f32,
    /// The chance that it asks for something to be forgotten.
    pub wish: f32,
}

/// One thing that a turn may say.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub label: Label,
    pub subject: Subject,
    pub object: Span,
    pub topic: Option<Span>,
    pub time: Option<Span>,
    pub flags: Vec<Flag>,
    /// The chance that the label, subject, object and polarity are all right.
    pub probability: f32,
}

impl Mark {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    /// The words that it points to.
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        let subject = if let Subject::Words(span) = &self.subject { Some(span) } else { None };
        subject.into_iter().chain([&self.object]).chain(&self.topic).chain(&self.time)
    }
}

/// Bytes of the turn, or of the turn before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub in_before: bool,
}

impl Span {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.in_before == other.in_before && self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }
}

impl<'a> Shown<'a> {
    pub fn words(&self, span: &Span) -> &'a str {
        &self.text_of(span)[span.bytes.clone()]
    }

    /// The turn that a span is in.
    pub fn text_of(&self, span: &Span) -> &'a str {
        if span.in_before { self.before } else { self.text }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Writer,
    /// The writer's household, team or project.
    We,
    /// Whoever a note is about.
    They,
    /// The one who is addressed.
    You,
    Words(Span),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Ends,
    Not,
    Wrong,
    Corrects,
    Temporary,
    Personal,
    Project,
    Worked,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Name,
    Age,
    Birthday,
    Is,
    LivesIn,
    ComesFrom,
    IsIn,
    Speaks,
    HasFamily,
    HasContact,
    HasPet,
    Owns,
    AllergicTo,
    HasCondition,
    TakesMedication,
    Diet,
    Likes,
    Dislikes,
    Fears,
    Prefers,
    Favourite,
    Consumes,
    Follows,
    Practises,
    Habit,
    WorksAt,
    Occupation,
    Studies,
    Education,
    MemberOf,
    WorksOn,
    Uses,
    BuiltWith,
    PrefersContactChannel,
    Plan,
    AccountStatus,
    Detail,
    Rule,
    Decision,
    ToDo,
    Plans,
    Goal,
    Problem,
    Tried,
    Spent,
    Logged,
    Event,
    Note,
    Claim,
    Forget,
}

impl Label {
    /// In snake case, which for most is the stored predicate too.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}
