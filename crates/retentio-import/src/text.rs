//! From bytes to text. UTF-16 is transcoded as it streams. All else is cut into records first, since their punctuation
//! is ASCII, and is UTF-8 where it is valid and Windows-1252 where it is not. Other legacy encodings are misread.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

pub(crate) type Input<'a> = Box<dyn Read + 'a>;

/// The bytes without a byte-order mark, and not in UTF-16.
pub(crate) fn narrow<'a>(input: impl Read + 'a) -> io::Result<Input<'a>> {
    let mut input = BufReader::new(input);
    let unmarked = match input.fill_buf()? {
        [1..=127, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, _, ..] => Some(UTF_16BE),
        _ => None,
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(input)))
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text.into()
}

/// The start of a text, quoted, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(200).collect();
    let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{:?}", words.chars().take(60).collect::<String>())
}

/// "First Name", "firstName" and "FIRST-NAME" all become `first_name`.
pub(crate) fn snake_case(name: &str) -> String {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for character in name.chars() {
        if follows_small && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_small = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// A cell or a line as it looked on the screen: without colour codes or invisible padding, and in one Unicode form.
pub(crate) fn as_shown(text: &str) -> String {
    if text.is_ascii() && !['\0', '\u{1a}', '\u{1b}'].iter().any(|&control| text.contains(control)) {
        return text.to_owned();
    }
    let mut pieces = text.split("\u{1b}[");
    let mut bare = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(after) => bare.push_str(after),
            None => bare.extend(["\u{1b}[", piece]),
        }
    }
    let visible = bare.nfc().filter(|c| !matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{200e}' | '\u{feff}'));
    visible.map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect()
}
