//! What kind of question a query is.
//!
//! It is a logistic model over the query's vector and its words, which `bench/recall` fits to model-labelled questions.
//! The vector's weights hold only for the embedder that they were fitted with. With any other, a second model reads the
//! words alone, and misses more.

use std::ops::Index;

use retentio_core::Vector;

use crate::query::main_question::main_question;
use crate::text;

/// The embedder's fingerprint on a line, and then the two models: for each input, an `i16` for each kind.
static MODELS: &[u8] = include_bytes!("intent.bin");
/// Words and pairs of words are hashed into so many inputs. The bias comes next, and then the vector.
pub const WORD_INPUTS: usize = 4096;
/// A weight of 1, as it is stored.
pub const UNIT: f32 = 512.0;
/// Words are known by so many letters, which sets most endings aside.
const LETTERS: usize = 6;
const LIKELY: f32 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// What is owed, promised or coming.
    Open,
    Problems,
    /// The whole picture.
    State,
    Changed,
    Count,
    Total,
    /// Where the last conversation stopped.
    Resume,
    Summary,
    Order,
    Several,
    /// Allergies and diet bear on it.
    Food,
    /// Medicines and conditions bear on it.
    Health,
    /// It makes no sense without the turns before it.
    FollowUp,
}

/// The labels of the kinds, in their order.
pub const KINDS: [&str; 13] = [
    "open",
    "problems",
    "state",
    "changed",
    "count",
    "total",
    "resume",
    "summary",
    "order",
    "several",
    "food",
    "health",
    "follow_up",
];

/// The chance of each kind. A query can be of several, and most are of none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Intent([f32; KINDS.len()]);

impl Intent {
    /// `embedded` is the query's vector, and the fingerprint of the embedder that made it.
    pub fn of(query: &str, embedded: Option<(&Vector, &str)>) -> Self {
        let line = MODELS.iter().position(|&byte| byte == b'\n').unwrap_or_default();
        let (of_words, of_both) = MODELS[line + 1..].split_at((WORD_INPUTS + 1) * 2 * KINDS.len());
        let vector = embedded.filter(|(_, embedder)| embedder.as_bytes() == &MODELS[..line]).map(|(vector, _)| vector);
        if query.trim().is_empty() {
            return Self::default();
        }
        let rows =
            if vector.is_some() { of_both } else { of_words }.as_chunks::<2>().0.as_chunks::<{ KINDS.len() }>().0;
        let mut sums = [0.0; KINDS.len()];
        for (row, value) in inputs(query, vector).into_iter().filter_map(|(at, value)| Some((rows.get(at)?, value))) {
            sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += value * f32::from(i16::from_le_bytes(weight)));
        }
        Self(sums.map(|sum| 1.0 / (1.0 + (-sum / UNIT).exp())))
    }

    pub fn is(&self, kind: Kind) -> bool {
        self[kind] >= LIKELY
    }

    /// Whether its answer is spread over the whole history.
    pub fn is_spread(&self) -> bool {
        self.is(Kind::Summary) || self.is(Kind::Order)
    }
}

impl Index<Kind> for Intent {
    type Output = f32;

    fn index(&self, kind: Kind) -> &f32 {
        &self.0[kind as usize]
    }
}

/// The place and value of each input that is not zero.
pub fn inputs(query: &str, vector: Option<&Vector>) -> Vec<(usize, f32)> {
    let words = text::words(main_question(query));
    let cut = words.iter().map(|word| &word[..word.floor_char_boundary(LETTERS)]);
    let words: Vec<&str> = ["^"].into_iter().chain(cut).chain(["$"]).collect();
    let length = format!("#{}", (words.len() / 2).min(7));
    let pairs = words.windows(2).map(|pair| pair.join(" "));
    let grams = words[1..words.len() - 1].iter().map(|&word| word.to_owned()).chain(pairs).chain([length]);
    let mut places: Vec<usize> = grams.map(|gram| crc32fast::hash(gram.as_bytes()) as usize % WORD_INPUTS).collect();
    places.sort_unstable();
    places.dedup();
    let share = (places.len() as f32).sqrt().recip();
    let components = vector.into_iter().flat_map(|it| it.values.iter().map(|&value| f32::from(value) * it.scale));
    let rest = (WORD_INPUTS..).zip([1.0].into_iter().chain(components));
    places.into_iter().map(|place| (place, share)).chain(rest).collect()
}
