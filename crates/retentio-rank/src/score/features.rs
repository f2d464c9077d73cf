//! The ranker: a turn's score is the sum of these features, each times its weight.
//!
//! The weights are fitted by `bench/recall`, on dialogues between people, chats and long work with an assistant, bursts
//! of short messages, loose notes and tiny histories at once. No feature depends on an embedder's scale or an entity's size.
//! It cannot reason: it misses evidence that shares neither words nor a subject with the question.

use retentio_core::Role;

use crate::query::intent::Kind;
use crate::score::semantic::closeness;
use crate::score::shortlist::Candidate;

/// Above this z-score, meaning mostly repeats what the words say.
const CLOSE: f32 = 1.5;
/// The closeness of a turn to the one before it, where that is not known.
const USUAL_LIKENESS: f32 = 0.3;
/// The logarithm of a usual turn's keywords.
const USUAL_LENGTH: f32 = 3.0;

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
    feature("meaning", 0.72, |it| it.meaning(it.at).min(CLOSE)),
    feature("meaning_alone", 0.70, |it| it.meaning(it.at) * (1.0 - it.coherence())),
    feature("meaning_closeness", 1.49, |it| it.matches.meaning.closeness[it.at]),
    feature("words", 0.34, |it| it.words(it.at)),
    feature("words_alone", 1.54, |it| it.words(it.at) * (1.0 - it.coherence())),
    feature("words_first_said", 0.62, |it| it.matches.words.first_said(&it.matches.timeline, it.at)),
    // What was learned from it. A fact's sentence says one thing, where the turn may say several.
    feature("facts_closeness", 0.68, |it| it.closeness_of_facts),
    feature("facts_closer", 0.48, |it| {
        (it.closeness_of_facts - it.matches.meaning.closeness[it.at].max(0.0)).max(0.0) * it.matches.meaning.per_spread
    }),
    feature("facts_number", -0.08, |it| (it.told.facts.min(8) as f32).ln_1p()),
    // The talk around it.
    feature("around_near", 0.74, |it| it.matches.near[it.at] * it.coherence()),
    feature("around_wide", 1.00, |it| it.matches.wide[it.at] * it.coherence()),
    feature("around_own_words", 0.56, |it| it.own_earlier_words() * it.coherence()),
    feature("around_question_words", 0.82, |it| it.of_question(Candidate::words)),
    feature("around_question_meaning", 0.15, |it| it.of_question(Candidate::meaning)),
    feature("around_same_subject", -1.01, |it| it.likeness_to_last() * it.coherence()),
    // Its conversation. News is told early, and the parts of a list are told in different conversations.
    feature("conversation_meaning", 0.23, |it| it.conversation_meaning * it.coherence()),
    feature("conversation_share", 0.65, |it| it.log_share()),
    feature("conversation_share_of_several", -0.51, |it| it.log_share() * it.asks_several()),
    feature("conversation_rivals", -0.41, |it| (it.rivals.min(8) as f32).ln_1p() * it.coherence()),
    feature("conversation_start", 0.53, |it| it.earliness()),
    feature("conversation_start_of_several", 0.61, |it| it.earliness() * it.asks_several()),
    feature("hop", 0.85, |it| it.shared_words * it.coherence()),
    // Time.
    feature("time_said", 1.83, |it| it.matches.said_then(it.turn)),
    feature("time_told_of", 1.14, |it| it.matches.tells_of_then(it.turn)),
    feature("time_as_asked", 1.23, |it| (it.matches.question.asks.when && !it.turn.mentions.is_empty()).into()),
    // Who said it.
    feature("speaker_named", 1.54, |it| it.is_named_among(|named| named == 1)),
    feature("speaker_named_first", 0.85, |it| it.is_named_among(|named| named > 1)),
    feature("speaker_on_themselves", 0.73, |it| it.is_named_among(|named| named == 1) * it.turn.style.first_person),
    feature("speaker_agent", -1.58, |it| it.matches.is_unasked_agent(it.turn).into()),
    feature("speaker_agent_as_asked", 1.12, |it| {
        (it.turn.role == Role::Assistant && it.matches.question.asks.assistant).into()
    }),
    feature("speaker_agent_in_summary", 2.06, |it| {
        f32::from(it.matches.is_unasked_agent(it.turn)) * it.matches.intent[Kind::Summary]
    }),
    // How it is put.
    feature("manner_passages", -0.46, |it| (it.turn.passages.len().clamp(1, 8) as f32).ln()),
    feature("manner_asking", -0.62, |it| it.turn.style.asking),
    feature("manner_length", 0.07, |it| it.length()),
    feature("manner_number", 0.14, |it| it.turn.style.has_number.into()),
    feature("manner_number_as_asked", 0.82, |it| (it.turn.style.has_number && it.matches.question.asks.number).into()),
    feature("manner_name", 0.23, |it| it.turn.style.has_name.into()),
    feature("manner_name_as_asked", 1.21, |it| (it.turn.style.has_name && it.matches.question.asks.name).into()),
    // People put things to an agent otherwise than to each other: nearly all is a request, and stands by itself.
    feature("agent_asking", 0.49, |it| it.with_agent() * it.turn.style.asking),
    feature("agent_length", -0.51, |it| it.with_agent() * (it.length() - USUAL_LENGTH)),
    feature("agent_around", -1.42, |it| it.with_agent() * it.matches.wide[it.at]),
    feature("agent_words", 1.31, |it| it.with_agent() * it.words(it.at)),
    feature("agent_standing", 1.30, |it| it.with_agent() * f32::from(it.told.is_standing)),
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

    /// 1 if it is the agent's, or the agent answered it.
    fn with_agent(&self) -> f32 {
        let (timeline, next) = (&self.matches.timeline, self.at + 1);
        let is_answered = timeline.conversation(self.at).contains(&next) && timeline.turn(next).is_agents();
        (self.turn.is_agents() || is_answered).into()
    }

    /// News is told by the turn that changes the subject, and those after it only go on about it.
    fn likeness_to_last(&self) -> f32 {
        let timeline = &self.matches.timeline;
        let row = |at: usize| timeline.index.passages[timeline.first_passages[at] as usize].row;
        let cosine =
            timeline.before(self.at).next().and_then(|last| timeline.index.matrix.cosine(row(self.at), row(last)));
        cosine.map_or(USUAL_LIKENESS, |cosine| closeness(cosine, self.matches.unrelated_cosine))
    }

    fn length(&self) -> f32 {
        (self.turn.keywords.clamp(1, 32) as f32).ln()
    }

    fn log_share(&self) -> f32 {
        (self.conversation_share + 0.01).ln() * self.coherence()
    }

    fn earliness(&self) -> f32 {
        let place = self.at - self.matches.timeline.conversation(self.at).start;
        self.coherence() / (1.0 + place as f32 / 2.0)
    }

    fn asks_several(&self) -> f32 {
        self.matches.intent[Kind::Several].max(self.matches.intent[Kind::Order])
    }

    fn is_named_among(&self, count: fn(usize) -> bool) -> f32 {
        (self.matches.is_named(self.turn) && count(self.matches.question.speakers.len())).into()
    }
}
