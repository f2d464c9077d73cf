//! Finding some words in a text, whatever their case or number, and never inside a longer word.

use std::ops::Range;

/// The words of a name or a value.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Phrase(Vec<String>);

/// A text, cut into words once so that many phrases can be looked for.
pub(crate) struct Words(Vec<(Range<usize>, String)>);

impl Phrase {
    pub fn new(text: &str) -> Self {
        Self(Words::of(text).0.into_iter().map(|(_, word)| word).collect())
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }
}

impl Words {
    pub fn of(text: &str) -> Self {
        // Scripts from Thai onwards mostly put no space between words, so each of their letters counts as one.
        let stands_alone = |letter: char| letter >= '\u{e00}' && !('\u{1e00}'..='\u{1fff}').contains(&letter);
        let (mut places, mut is_open) = (Vec::<Range<usize>>::new(), false);
        for (at, letter) in text.char_indices() {
            let joins = letter.is_alphanumeric() && !stands_alone(letter);
            match places.last_mut() {
                Some(last) if is_open && joins => last.end = at + letter.len_utf8(),
                _ if letter.is_alphanumeric() => places.push(at..at + letter.len_utf8()),
                _ => {}
            }
            is_open = joins;
        }
        Self(places.into_iter().map(|place| (place.clone(), plain_form(&text[place]))).collect())
    }

    /// The bytes of each place where the phrase stands.
    pub fn find<'a>(&'a self, phrase: &'a Phrase) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_it = |run: &&[(Range<usize>, String)]| run.iter().map(|(_, word)| word).eq(&phrase.0);
        self.0.windows(phrase.0.len().max(1)).filter(is_it).map(|run| run[0].0.start..run[run.len() - 1].0.end)
    }

    pub fn has(&self, phrase: &Phrase) -> bool {
        self.find(phrase).next().is_some()
    }
}

fn plain_form(word: &str) -> String {
    let mut word = word.to_lowercase();
    if word.len() > 4 && word.ends_with('s') {
        word.pop();
    }
    word
}
