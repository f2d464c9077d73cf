//! The ranker: a turn's score is the sum of these features, each times its weight.
//!
//! The weights are fitted by `bench/recall`, on dialogues between people, chats with an assistant, bursts of short
//! messages, loose notes and tiny histories at once. No feature depends on an embedder's scale or an entity's size.
//! It cannot reason: it misses evidence that shares neither words nor a subject with the question.

use retentio_core::Role;

use crate::score::shortlist::Candidate;

/// Above this z-score, meaning mostly repeats what the words say.
const CLOSE: f32 = 1.5;

pub struct Feature {
    pub name: &'static str,
    pub weight: f32,
    pub value: fn(&Candidate<'_>) -> f32,
}

const fn feature(name: &'static str, weight: f32, value: fn(&Candidate<'_>) -> f32) -> Feature {
    Feature { name, weight, value }
}

pub const FEATURES: &[Feature] = &[
    // The turn itself. Where its neighbours are on other subjects, it has only itself to go by.
    feature("meaning", 0.85, |it| it.meaning(it.at).min(CLOSE)),
    feature("meaning_close", 0.03, |it| (it.meaning(it.at) - CLOSE).max(0.0)),
    feature("meaning_alone", 0.79, |it| it.meaning(it.at) * (1.0 - it.coherence())),
    feature("words", 0.33, |it| it.words(it.at)),
    feature("words_alone", 1.63, |it| it.words(it.at) * (1.0 - it.coherence())),
    feature("words_covered", 0.37, |it| it.cover()),
    feature("words_first_said", 0.89, |it| it.matches.words.first_said(&it.matches.timeline, it.at)),
    // The talk around it.
    feature("around_near", 0.66, |it| it.matches.near[it.at] * it.coherence()),
    feature("around_wide", 1.05, |it| it.matches.wide[it.at] * it.coherence()),
    feature("around_own_words", 0.57, |it| it.own_earlier_words() * it.coherence()),
    feature("around_question_words", 0.83, |it| it.of_question(Candidate::words)),
    feature("around_question_meaning", 0.14, |it| it.of_question(Candidate::meaning)),
    // Its conversation. News is told early, and the parts of a list are told in different conversations.
    feature("conversation_meaning", 0.30, |it| it.conversation_meaning * it.coherence()),
    feature("conversation_share", 0.67, |it| it.log_share()),
    feature("conversation_share_of_several", -0.41, |it| it.log_share() * it.asks_several()),
    feature("conversation_rivals", -0.48, |it| (it.rivals.min(8) as f32).ln_1p() * it.coherence()),
    feature("conversation_start", 0.78, |it| it.earliness()),
    feature("conversation_start_of_several", 1.11, |it| it.earliness() * it.asks_several()),
    feature("hop", 1.19, |it| it.shared_words * it.coherence()),
    // Time.
    feature("time_said", 2.15, |it| it.matches.said_then(it.turn)),
    feature("time_told_of", 1.48, |it| it.matches.tells_of_then(it.turn)),
    feature("time_as_asked", 1.52, |it| (it.matches.question.asks.when && !it.turn.mentions.is_empty()).into()),
    // Who said it.
    feature("speaker_named", 1.60, |it| it.is_named_among(|named| named == 1)),
    feature("speaker_named_first", 0.84, |it| it.is_named_among(|named| named > 1)),
    feature("speaker_on_themselves", 0.80, |it| it.is_named_among(|named| named == 1) * it.turn.style.first_person),
    feature("speaker_agent", -2.94, |it| it.matches.is_unasked_agent(it.turn).into()),
    feature("speaker_agent_as_asked", 0.78, |it| {
        (it.turn.role == Role::Assistant && it.matches.question.asks.assistant).into()
    }),
    // How it is put.
    feature("manner_asking", -0.80, |it| it.turn.style.asking),
    feature("manner_length", 0.15, |it| (it.turn.keywords.clamp(1, 32) as f32).ln()),
    feature("manner_number", 0.48, |it| it.turn.style.has_number.into()),
    feature("manner_number_as_asked", 0.43, |it| (it.turn.style.has_number && it.matches.question.asks.number).into()),
    feature("manner_name", 0.41, |it| it.turn.style.has_name.into()),
    feature("manner_name_as_asked", 1.19, |it| (it.turn.style.has_name && it.matches.question.asks.name).into()),
];

impl Candidate<'_> {
    fn meaning(&self, at: usize) -> f32 {
        self.matches.meaning.z[at]
    }

    fn words(&self, at: usize) -> f32 {
        self.matches.words.bm25[at]
    }

    fn coherence(&self) -> f32 {
        self.matches.meaning.coherence
    }

    /// The share of the question's weight that its best passage holds.
    fn cover(&self) -> f32 {
        self.turn.passages.clone().map(|passage| self.matches.words.passage_cover[passage as usize]).fold(0.0, f32::max)
    }

    fn own_earlier_words(&self) -> f32 {
        let timeline = &self.matches.timeline;
        let own = timeline.before(self.at).filter(|&other| timeline.same_speaker(self.at, other));
        own.take(2).map(|other| self.words(other)).fold(0.0, f32::max)
    }

    /// The best `signal` of what its speaker was asked, if they were asked anything.
    fn of_question(&self, signal: fn(&Self, usize) -> f32) -> f32 {
        let timeline = &self.matches.timeline;
        let best = || timeline.prompt(self.at).map(|other| signal(self, other)).reduce(f32::max);
        timeline.question_before(self.at).and_then(|_| best()).unwrap_or(0.0)
    }

    fn log_share(&self) -> f32 {
        (self.conversation_share + 0.01).ln() * self.coherence()
    }

    fn earliness(&self) -> f32 {
        let place = self.at - self.matches.timeline.conversation(self.at).start;
        self.coherence() / (1.0 + place as f32 / 2.0)
    }

    fn asks_several(&self) -> f32 {
        self.matches.question.asks.several.into()
    }

    fn is_named_among(&self, count: fn(usize) -> bool) -> f32 {
        (self.matches.is_named(self.turn) && count(self.matches.question.speakers.len())).into()
    }
}
