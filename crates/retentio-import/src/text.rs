//! From bytes to text, and the small tidyings of text that every reader needs.

use std::io::{self, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::{DecodingReader, MalformedError};
use unicode_normalization::UnicodeNormalization;

pub(crate) type Input<'a> = Box<dyn Read + 'a>;

/// A file's encoding is told from the first piece of this size that is not ASCII.
const SAMPLE_BYTES: u64 = 64 << 10;

/// The encoding of a file that has no byte-order mark, as a browser would tell it.
pub(crate) fn encoding_of(mut input: impl Read) -> io::Result<&'static Encoding> {
    let mut sample = Vec::new();
    while input.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)? > 0 && sample.is_ascii() {
        sample.clear();
    }
    // UTF-8 with a damaged byte must be refused. The detector would take it for a code page, and garble all the rest.
    let damaged = sample.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    if sample.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|it| !it.is_ascii()).count() > damaged {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    // Without a Western hint, "£30" in a short file is read as "Ł30".
    Ok(detector.guess(Some(b"uk"), Utf8Detection::Allow))
}

/// The input as UTF-8. A read fails at the first bytes that are not of its encoding.
pub(crate) fn decoded<'a>(input: impl Read + 'a, encoding: &'static Encoding) -> Input<'a> {
    Box::new(Decoded(DecodingReader::new(BufReader::new(input), encoding.new_decoder())))
}

struct Decoded<R>(DecodingReader<BufReader<R>>);

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match MalformedError::wrapped_in(&error) {
            Some(_) => io::Error::new(error.kind(), "some of its bytes are not text; save it again as UTF-8"),
            None => error,
        })
    }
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
