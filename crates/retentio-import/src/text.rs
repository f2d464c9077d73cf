//! From bytes to text. UTF-16 is transcoded as it streams. All else is cut into records first, since their punctuation
//! is ASCII, and is UTF-8 where it is valid and Windows-1252 where it is not. Other legacy encodings are misread.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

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
