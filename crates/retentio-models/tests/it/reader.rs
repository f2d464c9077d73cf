//! The built-in reader, against what the trainer read with the same weights.

use retentio_core::Role;
use retentio_core::link::{Judge, Pair};
use retentio_core::marks::{Flag, Label, Mark, Reader, Shown, Span, Subject};
use retentio_models::{LocalModel, LocalReader, MULTILINGUAL_EMBEDDER, Precision};
use serde::Deserialize;

#[derive(Deserialize)]
struct Example {
    role: Role,
    before: String,
    text: String,
    marks: Vec<Expected>,
}

#[derive(Debug, Deserialize)]
struct Expected {
    label: Label,
    subject: String,
    object: String,
    topic: String,
    time: String,
    flags: Vec<Flag>,
    probability: f32,
}

impl Expected {
    fn is(&self, mark: &Mark, shown: &Shown<'_>) -> bool {
        let words = |span: &Option<Span>| span.as_ref().map_or("", |span| shown.words(span));
        let subject = match &mark.subject {
            Subject::Writer => "-",
            Subject::We => "we",
            Subject::They => "they",
            Subject::You => "you",
            Subject::Words(span) => shown.words(span),
        };
        (self.label, &self.flags) == (mark.label, &mark.flags)
            && [&self.subject, &self.object, &self.topic, &self.time]
                == [subject, shown.words(&mark.object), words(&mark.topic), words(&mark.time)]
    }
}

/// Each with the trainer's marks.
fn readers(precision: Precision) -> [(LocalReader, &'static str); 2] {
    let base = LocalModel { precision, ..LocalModel::named(MULTILINGUAL_EMBEDDER) };
    [
        (LocalReader::new(precision), include_str!("trainer-marks.jsonl")),
        (LocalReader::multilingual(base), include_str!("trainer-marks-multilingual.jsonl")),
    ]
}

/// Of the trainer's marks that are at least this likely, the share that are found alike, to within `tolerance`.
fn agreement((reader, marks): &(LocalReader, &str), least: f32, tolerance: f32) -> f32 {
    let examples: Vec<Example> = marks.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let shown: Vec<Shown> =
        examples.iter().map(|it| Shown { role: it.role, before: &it.before, text: &it.text }).collect();
    let read = reader.read(&shown).unwrap();
    let mut agree = Vec::new();
    for ((example, shown), marked) in examples.iter().zip(&shown).zip(read) {
        for expected in example.marks.iter().filter(|expected| expected.probability >= least) {
            let is_alike =
                |mark: &Mark| expected.is(mark, shown) && (mark.probability - expected.probability).abs() <= tolerance;
            agree.push(marked.marks.iter().any(is_alike));
        }
    }
    assert!(agree.len() > 50);
    agree.iter().filter(|agrees| **agrees).count() as f32 / agree.len() as f32
}

#[test]
fn at_full_precision_it_reads_as_the_trainer_does() {
    assert_eq!(readers(Precision::F32).map(|reader| agreement(&reader, 0.0, 0.005)), [1.0; 2]);
}

#[test]
fn in_eight_bits_it_reads_nearly_the_same() {
    let shares = readers(Precision::Int8).map(|reader| agreement(&reader, 0.5, 0.1));
    assert!(shares.iter().all(|&share| share >= 0.9), "{shares:?}");
}

#[test]
fn a_long_turn_is_read_to_its_end() {
    let text =
        format!("{}By the way, I'm allergic to penicillin.", "That makes sense, thanks for explaining. ".repeat(400));
    let shown = Shown { role: Role::User, before: "", text: &text };
    let marked = LocalReader::new(Precision::Int8).read(&[shown]).unwrap().remove(0);
    assert_eq!(marked.sentences.len(), 401);
    let likely = marked.marks.iter().filter(|mark| mark.probability > 0.5);
    let found: Vec<_> = likely.map(|mark| (mark.label, shown.words(&mark.object))).collect();
    assert_eq!(found, [(Label::AllergicTo, "penicillin")]);
}

#[test]
fn text_that_normalising_lengthens_or_empties_gives_spans_of_whole_characters() {
    let texts =
        ["㍿で働いて…ﷺ ½ İstanbul ﬁ e\u{301}\u{200b}", "\u{200b}", "▁ ▁", "\u{0}👩‍👩‍👧 我住在㊗北京", &"住".repeat(3_000)];
    for (reader, _) in readers(Precision::Int8) {
        for text in texts {
            let marked = reader.read(&[Shown { role: Role::User, before: text, text }]).unwrap().remove(0);
            let spans = marked.marks.iter().flat_map(Mark::spans).map(|span| &span.bytes);
            let mut all = spans.chain(marked.sentences.iter().map(|sentence| &sentence.bytes));
            assert!(all.all(|bytes| text.get(bytes.clone()).is_some_and(|words| !words.is_empty())), "{text}");
        }
    }
}

#[derive(Deserialize)]
struct Judged {
    earlier: String,
    later: String,
    just_said: bool,
    chances: [f32; 7],
}

/// For each of the trainer's pairs, the largest difference in a chance.
fn differences(precision: Precision) -> Vec<f32> {
    let judge = LocalReader::new(precision);
    let difference = |line: &str| {
        let Judged { earlier, later, just_said, chances } = serde_json::from_str(line).unwrap();
        let it = judge.judge(&[Pair { earlier: &earlier, later: &later, just_said }]).unwrap()[0];
        let own = [it.same, it.updates, it.closes, it.drops, it.corrects, it.forgets];
        own.iter().zip(&chances[1..]).map(|(own, trainers)| (own - trainers).abs()).fold(0.0, f32::max)
    };
    include_str!("trainer-verdicts.jsonl").lines().map(difference).collect()
}

#[test]
fn it_judges_pairs_as_the_trainer_does() {
    let (exact, rounded) = (differences(Precision::F32), differences(Precision::Int8));
    assert!(exact.len() > 50 && exact.iter().all(|&difference| difference < 0.005), "{exact:?}");
    assert!(10 * rounded.iter().filter(|&&difference| difference > 0.1).count() < rounded.len(), "{rounded:?}");
}
