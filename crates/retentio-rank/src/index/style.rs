//! How a turn is put, whatever it is about.

use serde::{Deserialize, Serialize};

use crate::text;

/// The start of a long text stands for the whole.
const SAMPLE_BYTES: usize = 1024;
const FIRST_PERSON: [&str; 7] = ["i", "my", "me", "mine", "myself", "we", "our"];
const SECOND_PERSON: [&str; 4] = ["you", "your", "yours", "u"];
const NUMBERS: [&str; 10] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice"];

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Style {
    /// The share of it that is questions.
    pub asking: f32,
    /// Near 1 if it is all "I", and 0 if it is all "you" or has neither.
    pub first_person: f32,
    pub has_number: bool,
    /// It has a capitalised word in mid-sentence, other than a greeting's.
    pub has_name: bool,
}

impl Style {
    pub fn of(content: &str) -> Self {
        let sample = &content[..content.floor_char_boundary(SAMPLE_BYTES)];
        let mut style = Self { has_number: sample.bytes().any(|byte| byte.is_ascii_digit()), ..Self::default() };
        if sample.contains(['?', '？']) {
            let asked: usize = text::sentences(sample).filter(|said| text::is_question(said)).map(str::len).sum();
            style.asking = asked as f32 / sample.len() as f32;
        }
        let (mut first, mut second, mut follows_plain_word) = (0.0, 0.0, false);
        for written in sample.split_ascii_whitespace() {
            let written = written.trim_start_matches('"');
            let word = &written[..written.find(|letter: char| !letter.is_alphabetic()).unwrap_or(written.len())];
            let is_among = |list: &[&str]| list.iter().any(|listed| listed.eq_ignore_ascii_case(word));
            first += f32::from(is_among(&FIRST_PERSON));
            second += f32::from(is_among(&SECOND_PERSON));
            style.has_number |= is_among(&NUMBERS);
            style.has_name |= follows_plain_word && word.len() > 1 && word.starts_with(char::is_uppercase);
            follows_plain_word = word.len() == written.len() && word.starts_with(char::is_lowercase);
        }
        Self { first_person: first / (first + second + 1.0), ..style }
    }
}
