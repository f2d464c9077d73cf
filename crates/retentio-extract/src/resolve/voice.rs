//! Whose words a turn holds. Besides the writer's own there may be a harness's text, code, quoted mail, a pasted chat,
//! or the words of speakers whom a bridge relays.
//!
//! This goes by form alone. A pasted letter with no marks around it is left to the reader, which goes by meaning.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::english::lexicon::{Vocabulary, is_first_name, look_up};
use crate::english::sentence::sentences;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?(?:```|$)"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?)([A-Za-z][A-Za-z0-9_:-]*)(?:[ \t\n][^<>]*)?>"));
/// Tags that only lay out the writer's words, or that a harness puts around them.
static OWN_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^(?:html|body|div|p|ul|ol|li|h\d|table|tbody|tr|td",
        r"|(?:user|human)(?:[_-]?(?:query|message|input|prompt|request))?|query|message|question|command-args)$"
    ))
});
/// A quoted line, or the heading of a quoted or forwarded mail with all that follows it.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?mi)^[ \t]*>.*$|^(?:on .+ wrote:|-{2,} ?(?:original|forwarded) message ?-{2,})[ \t\r]*$(?s:.*)")
});
static RETRACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^\W*(?:(?:ha(?:ha)*|lol|no|nah|ok|okay)\W+)*(?:i['’]?m |i am |i was )?(?:just |only )?",
        r"(?:kidding|joking|jk)\s*(?:[^\w\s?]|$|lol|ha)"
    ))
});
/// "Wanda: ", "[10:02] Wanda: ", "Wanda (10:02): ", "12/03/2026, 10:02 - Wanda: " or "[10:02] <wanda> ".
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"[\[(]?[0-9/.,\- ]*[0-9]:[0-9]{2}(?::[0-9]{2})?\s?(?i:[ap]m)?[\])]?";
    let name = r"\p{L}[\p{L}\d_.'’-]*(?: \p{Lu}[\p{L}.'’-]*){0,2}";
    pattern(&format!(
        r"(?m)^[ \t]*(?<early>{time}[ -]*)?[@<*]*(?<name>{name})\**(?<late> *{time})?[:>]\** +(?<said>\S.*)$"
    ))
});
/// Words that head a line and that the lexicon may lack, by themselves or by their ending.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:context|background|update|reminder|subject|re|fwd|ps|btw|fyi|todo|info|intro|bio|meds|health|diet|status",
        r"|urgent|important|goal|issue|bug|error|fact|news|tip|rule|details?|notes?|edit|user|human|me|customer|tl;?dr)$",
        r"|(?:[ts]ions?|ments?|ings?|ies|ary|ness|ance|ence|ity|ly)$"
    ))
});
static FIRST_PERSON: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:i|im|ive|my|me|we|our)\b"));

/// The text with all that is plainly not its writer's blanked out. Every other byte stays in its place.
pub fn own_words(text: &str) -> String {
    let mut own = text.to_owned();
    for find in [code, tagged, quoted, retracted] {
        for range in find(&own) {
            // The line break keeps what is on either side from being read as one sentence.
            own.replace_range(range.clone(), &format!("\n{}", " ".repeat(range.len() - 1)));
        }
    }
    own
}

fn code(text: &str) -> Vec<Range<usize>> {
    CODE.find_iter(text).map(|found| found.range()).collect()
}

fn quoted(text: &str) -> Vec<Range<usize>> {
    QUOTED.find_iter(text).map(|found| found.range()).collect()
}

/// Each element, such as `<system-reminder>` or `<document>`, unless it holds the writer's words: then only its tags.
fn tagged(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::<Range<usize>>::new(), HashMap::new());
    for tag in TAG.captures_iter(text) {
        let (whole, name) = (tag.get_match().range(), tag[2].to_lowercase());
        // These stand within a sentence, which a blank would cut in two.
        if ["a", "b", "i", "u", "em", "strong", "span", "font"].contains(&name.as_str()) {
            continue;
        }
        if OWN_TAG.is_match(&name) {
            found.push(whole);
        } else if tag[1].is_empty() {
            open.entry(name).or_insert(whole.start);
        } else if let Some(start) = open.remove(&name) {
            found.truncate(found.partition_point(|inner| inner.start < start));
            found.push(start.max(found.last().map_or(0, |last| last.end))..whole.end);
        }
    }
    // A harness's element that was cut short. Elsewhere such a tag is more often a blank, as in "run <file-name>".
    let starts_line =
        |start: usize| text[..start].trim_end_matches(' ').chars().next_back().is_none_or(|it| it == '\n');
    let cut_short = open.into_iter().filter(|(name, start)| name.contains(['-', '_']) && starts_line(*start));
    found.extend(cut_short.map(|(_, start)| start).min().map(|start| start..text.len()));
    found
}

/// The sentences that a "just kidding" takes back, each with those words.
fn retracted(text: &str) -> Vec<Range<usize>> {
    let spans: Vec<Range<usize>> = sentences(text).map(|sentence| sentence.span).collect();
    let taken_back =
        |pair: &[Range<usize>]| Some(pair[0].start..pair[1].start + RETRACTION.find(&text[pair[1].clone()])?.end());
    spans.windows(2).filter_map(taken_back).collect()
}

/// A line that begins with the name of someone who then speaks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spoken {
    pub name: Range<usize>,
    pub line: Range<usize>,
}

/// The lines of other speakers in a turn.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Voices {
    lines: Vec<Spoken>,
    /// The turn says something besides, so they were pasted to be worked on, and not relayed.
    pub are_pasted: bool,
}

impl Voices {
    /// "Update: I moved" has the same form, so a line needs a time, a name that is no common word, or the word of `is_someone`.
    pub fn of(text: &str, is_someone: impl Fn(&Range<usize>) -> bool) -> Self {
        let (mut lines, mut end, mut says_more) = (Vec::new(), 0, false);
        for line in SPEAKER.captures_iter(text) {
            let (whole, Some(name)) = (line.get_match().range(), line.name("name")) else { continue };
            let is_timed = line.name("early").or(line.name("late")).is_some();
            if is_timed
                || FIRST_PERSON.is_match(&line["said"])
                    && (looks_like_a_name(name.as_str()) || is_someone(&name.range()))
            {
                lines.push(Spoken { name: name.range(), line: whole.clone() });
            }
            says_more |= text[end..whole.start].contains(char::is_alphabetic);
            end = whole.end;
        }
        // A lone speaker's message may run on over the lines that follow it directly.
        let rest = &text[end..];
        if let [only] = &mut lines[..] {
            let runs_on = rest.find("\n\n").or(rest.find("\n\r\n")).unwrap_or(rest.len());
            if only.line.end == end && FIRST_PERSON.is_match(&rest[..runs_on]) && !rest[..runs_on].contains('?') {
                end += runs_on;
                only.line.end = end;
            }
        }
        Self { lines, are_pasted: says_more || text[end..].contains(char::is_alphabetic) }
    }

    /// The line that holds this byte, if it is another speaker's.
    pub fn at(&self, byte: usize) -> Option<&Spoken> {
        self.lines.get(self.lines.partition_point(|spoken| spoken.line.end <= byte)).filter(|it| it.line.start <= byte)
    }
}

fn looks_like_a_name(label: &str) -> bool {
    let is_name = |word: &str| {
        let lower = word.to_lowercase();
        let is_common = look_up(&lower, &Vocabulary::default()).known || HEADING.is_match(&lower);
        !is_common && word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
    };
    label.split(' ').next().is_some_and(|first| is_first_name(&first.to_lowercase())) || label.split(' ').all(is_name)
}

pub fn has_first_person(text: &str) -> bool {
    FIRST_PERSON.is_match(text)
}
