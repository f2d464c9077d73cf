//! The features of a turn, and their weights.

use retentio_core::Role;

use crate::index::day_number;
use crate::question::Question;
use crate::signals::Signals;
use crate::timeline::Timeline;

/// Each feature's name, value and weight.
pub fn describe(
    timeline: &Timeline<'_>,
    question: &Question,
    signals: &Signals,
    at: usize,
) -> [(&'static str, f32, f32); 24] {
    let turn = timeline.turn(at);
    let conversation = timeline.conversation_of[at] as usize;
    let near = |values: &[f32], step| timeline.neighbour(at, step).map_or(0.0, |other| values[other]);
    let answers = f32::from(timeline.neighbour(at, -1).is_some_and(|other| timeline.turn(other).asks));
    let day = day_number(turn.micros);
    let said_then =
        question.days.iter().map(|days| (-((days.start - day) / 1.5).max((day - days.end) / 5.0).max(0.0)).exp());
    let mentions = &timeline.index.mentions[turn.mentions.start as usize..turn.mentions.end as usize];
    let speaks_of_then =
        mentions.iter().any(|told| question.days.iter().any(|days| told.start < days.end && days.start < told.end));
    let is_assistant = turn.role == Role::Assistant;
    [
        ("meaning", signals.meaning[at], 0.44),
        ("words", signals.words[at], 1.66),
        ("identifier", signals.identifiers[at], 3.0),
        ("window_words", signals.window_words[at], 2.5),
        ("conversation_words", signals.conversation_words[conversation], 1.38),
        ("conversation_meaning", signals.conversation_meaning[conversation], 0.13),
        ("previous_meaning", near(&signals.meaning, -1), 0.16),
        ("next_meaning", near(&signals.meaning, 1), 0.11),
        ("earlier_meaning", near(&signals.meaning, -2), 0.11),
        ("previous_words", near(&signals.words, -1), -0.31),
        ("next_words", near(&signals.words, 1), -0.6),
        ("earlier_words", near(&signals.words, -2), -0.07),
        ("question_words", answers * near(&signals.words, -1), 1.15),
        ("question_meaning", answers * near(&signals.meaning, -1), 0.08),
        ("said_then", said_then.fold(f32::from(speaks_of_then), f32::max), 3.32),
        ("tells_when", turn.relative_time.into(), 0.5),
        ("tells_when_as_asked", (turn.relative_time && question.asks_when).into(), 0.81),
        ("named_speaker", (turn.speaker.is_some() && turn.speaker == question.speaker).into(), 2.09),
        ("assistant", (is_assistant && !question.asks_assistant).into(), -3.0),
        ("assistant_as_asked", (is_assistant && question.asks_assistant).into(), 1.11),
        ("asks", turn.asks.into(), -0.32),
        ("first_person", turn.first_person.into(), 0.44),
        ("opens", (timeline.conversation(at).start == at).into(), 0.96),
        ("length", turn.log_words, 0.89),
    ]
}
