//! When two spellings name the same thing, and whether a text names it.

use unicode_normalization::UnicodeNormalization;

/// What spellings of one name share: no case, article, surrounding punctuation or extra space. "C++" and "C#" stay apart.
pub fn key(name: &str) -> String {
    let folded = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().collect::<String>().to_lowercase().replace('\u{2019}', "'")
    };
    let bare = folded.trim_start_matches(['"', '\'', ' ']).trim_end_matches(['"', '\'', ' ', '.', ',', ';', '!']);
    let words: Vec<&str> = bare.split_whitespace().collect();
    match words.as_slice() {
        [] => folded,
        ["a" | "an" | "the", rest @ ..] if !rest.is_empty() => rest.join(" "),
        _ => words.join(" "),
    }
}

/// The subject as it is stored: the entity's id, if this is one of its names.
pub fn subject_named<'a>(subject: &'a str, entity: &'a str, aliases: &[String]) -> &'a str {
    let wanted = key(subject);
    let mut names = aliases.iter().map(String::as_str).chain([entity]);
    if names.any(|name| key(name) == wanted) { entity } else { subject }
}

/// A text, ready to be asked which names it holds.
pub struct Mentions(String);

impl Mentions {
    pub fn of(text: &str) -> Self {
        Self(key(text))
    }

    /// Whether the name with this [`key`] is in the text, and not as a part of a longer word.
    pub fn has(&self, key: &str) -> bool {
        // Scripts from Thai onwards mostly put no space between words.
        let continues_word =
            |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() && letter < '\u{e00}');
        !key.is_empty()
            && self.0.match_indices(key).any(|(at, _)| {
                !continues_word(self.0[..at].chars().next_back())
                    && !continues_word(self.0[at + key.len()..].chars().next())
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_a_key() {
        assert_eq!(key(" A  Beagle."), key("beagle"));
        assert_ne!(key("C++"), key("C#"));
        assert_eq!(key("The"), "the");
    }

    #[test]
    fn a_name_is_not_found_inside_a_word() {
        let text = Mentions::of("Is Dana's banana from 東京都?");
        assert!(text.has("dana") && text.has("東京"));
        assert!(!text.has("ana") && !text.has(""));
    }
}
