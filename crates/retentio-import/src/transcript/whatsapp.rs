//! What WhatsApp's text has beside `Name: text` lines. The parsers on the registry guess the order of day and month,
//! which an import must not.

use super::stamped;
use crate::dates::Reading;

pub(super) const EDITED: &str = "<This message was edited>";
/// On an iPhone, the program's own text starts with this, in every language.
const OWN_TEXT: &str = ": \u{200e}";
const PLACEHOLDERS: [&str; 6] = [
    "This message was deleted",
    "You deleted this message",
    "Missed voice call",
    "Missed video call",
    "Waiting for this message",
    "null",
];

/// The date and time with which a message or a notice starts.
pub(super) fn stamp_of(line: &str) -> Option<&str> {
    stamped(line).map(|(stamp, _)| stamp).filter(|stamp| stamp.contains(':') && Reading::of(stamp).is_some())
}

/// A sender who is not among the contacts, whose brackets are no remark, and the text.
pub(super) fn from_a_number(rest: &str) -> Option<(&str, &str)> {
    let (number, text) = rest.split_once(": ").filter(|_| rest.starts_with('+'))?;
    Some((number.trim_end_matches('\u{202c}'), text.trim()))
}

/// Whether a line that has a sender holds none of their words. `written` is the line with its invisible marks.
pub(super) fn is_notice(written: &str, text: &str) -> bool {
    let is_omitted = text
        .strip_prefix('<')
        .and_then(|it| it.strip_suffix('>'))
        .is_some_and(|inside| inside.contains(' ') && !inside.contains(['<', '>', '=']) && inside.len() < 80);
    is_omitted
        || written.find(": ").is_some_and(|colon| written[colon..].starts_with(OWN_TEXT))
        || text.ends_with(" (file attached)")
        || PLACEHOLDERS.contains(&text.trim_end_matches('.'))
}
