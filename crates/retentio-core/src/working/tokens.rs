//! Real token counts.
//!
//! The tokenizer is slow, and most words have been seen before. Both vocabularies start a new token at a space that
//! follows anything but white space, so a text is cut there, and the count of each piece is remembered, and of the whole.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::RandomState;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// No token of either vocabulary is longer.
pub(super) const LONGEST_TOKEN_BYTES: usize = 128;

const LONGEST_RUN: usize = 4_096;
const CUT_TOKENS: usize = 2;

/// A place for each of so many texts: the rest of its hash, so that no text is kept, and its count in the last three bytes.
static COUNTS: [AtomicU64; 1 << 17] = [const { AtomicU64::new(0) }; 1 << 17];
const LARGEST_COUNT: u64 = 0xff_ffff;

/// The vocabulary in which a budget is counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub enum Encoding {
    /// That of GPT-4o and later.
    #[default]
    #[serde(rename = "o200k_base")]
    O200k,
    /// That of GPT-4.
    #[serde(rename = "cl100k_base")]
    Cl100k,
}

impl Encoding {
    /// The tokens in a text. The names of special tokens count as ordinary text.
    pub fn count(self, text: &str) -> usize {
        self.remembered(text, Self::count_pieces)
    }

    fn count_pieces(self, text: &str) -> usize {
        let (mut total, mut start) = (0, 0);
        for (at, pair) in (1..).zip(text.as_bytes().windows(2)) {
            if pair[1] == b' ' && !text[..at].ends_with(char::is_whitespace) {
                total += self.remembered(&text[std::mem::replace(&mut start, at)..at], Self::count_afresh);
            }
        }
        total + self.remembered(&text[start..], Self::count_afresh)
    }

    fn remembered(self, text: &str, count: fn(Self, &str) -> usize) -> usize {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        let hash = HASHER.hash_one((self as u8, text));
        let (place, mark) = (&COUNTS[hash as usize % COUNTS.len()], hash & !LARGEST_COUNT);
        if let count @ 1..=LARGEST_COUNT = place.load(Ordering::Relaxed) ^ mark {
            return count as usize;
        }
        let count = count(self, text);
        if count as u64 <= LARGEST_COUNT {
            place.store(mark | count as u64, Ordering::Relaxed);
        }
        count
    }

    /// The tokenizer slows down on a long run with nothing to part it, so that is cut. A cut can change the count by a
    /// token or so, and is charged enough that a budget still holds.
    fn count_afresh(self, mut text: &str) -> usize {
        let mut total = 0;
        while text.len() > LONGEST_RUN {
            let (cut, charge) =
                last_seam(text).map_or((text.floor_char_boundary(LONGEST_RUN), CUT_TOKENS), |at| (at, 0));
            total += self.count_whole(&text[..cut]) + charge;
            text = &text[cut..];
        }
        total + self.count_whole(text)
    }

    fn count_whole(self, text: &str) -> usize {
        let vocabulary = match self {
            Self::O200k => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100k => tiktoken_rs::cl100k_base_singleton(),
        };
        // The tokenizer gives up on an enormous run of one kind of character. Its bytes are an upper bound.
        vocabulary.encode(text, &HashSet::new()).map_or(text.len(), |(tokens, _)| tokens.len())
    }
}

/// The last place in the start of a text where both vocabularies begin a new token: after a letter, at a digit or a stop.
fn last_seam(text: &str) -> Option<usize> {
    let start = &text[..text.floor_char_boundary(LONGEST_RUN)];
    let seams = start.rmatch_indices(|it: char| it.is_ascii_digit() || ".,;:\"/，。、".contains(it));
    seams
        .map(|(at, _)| at)
        .find(|&at| start[..at].ends_with(|it: char| it.is_ascii_alphabetic() || ('一'..='龥').contains(&it)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_pieces_count_as_the_whole_does(text in "( {1,3}|[\n\r\t\u{a0}\u{85}\u{1f}/'\".]|'s|Ab|the|[0-9]{1,5}|茶|\\PC){0,30}") {
            for encoding in [Encoding::O200k, Encoding::Cl100k, Encoding::O200k] {
                prop_assert_eq!(encoding.count(&text), encoding.count_whole(&text));
            }
        }
    }

    #[test]
    fn a_long_run_is_never_undercounted_and_is_exact_where_it_has_seams() {
        let letters: String = (0..20_000_u32).map(|at| char::from(b'a' + (at.wrapping_mul(at) % 23) as u8)).collect();
        let (counted, real) = (Encoding::O200k.count(&letters), Encoding::O200k.count_whole(&letters));
        assert!((real..real + 20).contains(&counted), "{counted} for {real}");
        for text in [r#"{"name":"tern","size":12},"#.repeat(900), "我明天有一个会议，然后回家。".repeat(900)]
        {
            assert_eq!(Encoding::O200k.count(&text), Encoding::O200k.count_whole(&text));
        }
    }
}
