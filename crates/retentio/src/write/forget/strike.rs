//! Striking words out of a text, and finding the clause or the sentence around them.

use std::ops::Range;

use retentio_core::episode::ERASED;
use retentio_core::working::outside_blocks;
use retentio_rank::keywords;

pub(super) type Places = Vec<Range<usize>>;

/// No sentence is taken to reach further than this from a word, so that a text with no stops costs no more.
const REACH: usize = 600;
const CLAUSE_BREAKS: [&str; 8] = [", ", "; ", " and ", " but ", " so ", " because ", " - ", " — "];

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// The sentence or line that holds `place`, without its last stop.
pub(crate) fn sentence_at(text: &str, place: &Range<usize>) -> Range<usize> {
    let (from, to) =
        (text.floor_char_boundary(place.start.saturating_sub(REACH)), text.floor_char_boundary(place.end + REACH));
    let is_end = |&(at, stop): &(usize, &str)| {
        let rest = &text[at + stop.len()..];
        !matches!(stop, "." | "!" | "?") || rest.is_empty() || rest.starts_with(char::is_whitespace)
    };
    let stops = |range: Range<usize>| {
        let found = text[range.clone()].match_indices(['.', '!', '?', '\n', '。']);
        found.map(move |(at, stop)| (range.start + at, stop)).filter(is_end)
    };
    let start = stops(from..place.start).next_back().map_or(from, |(at, stop)| at + stop.len());
    let end = stops(place.end..to).next().map_or(to, |(at, _)| at);
    end - text[start..end].trim_start().len()..end
}

/// The clauses of a stretch of text, without what joins them.
pub(super) fn clauses(text: &str, within: Range<usize>) -> Places {
    let breaks = CLAUSE_BREAKS.iter().flat_map(|joint| text[within.clone()].match_indices(joint));
    let mut breaks: Places = breaks.map(|(at, joint)| within.start + at..within.start + at + joint.len()).collect();
    breaks.sort_by_key(|joint| joint.start);
    let (mut clauses, mut start) = (Places::new(), within.start);
    for joint in breaks.into_iter().chain(Some(within.end..within.end)) {
        clauses.extend((start < joint.start).then_some(start..joint.start));
        start = start.max(joint.end);
    }
    clauses
}

/// The text with a mark in place of each stretch, and the stretches. Those with no word of weight between them are one.
pub(super) fn strike(text: &str, mut places: Places) -> (String, Vec<String>) {
    places.sort_by_key(|place| place.start);
    let mut merged = Places::new();
    for place in places {
        let is_filler = |between: &str| {
            between.len() < 20 && !between.contains(['\n', '.', '"', ']']) && keywords(between).is_empty()
        };
        match merged.last_mut() {
            Some(last) if place.start <= last.end || is_filler(&text[last.end..place.start]) => {
                last.end = last.end.max(place.end)
            }
            _ => merged.push(place),
        }
    }
    let (mut left, mut copied) = (String::with_capacity(text.len()), 0);
    for place in &merged {
        left.extend([&text[copied..place.start], ERASED]);
        copied = place.end;
    }
    (left + &text[copied..], merged.into_iter().map(|place| text[place].to_owned()).collect())
}

/// The lines of the context blocks that Retentio wrote, and that were stored along with a turn.
pub(super) fn lines_in_blocks(text: &str) -> Places {
    let (outside, mut lines) = (outside_blocks(text), Places::new());
    for pair in outside.windows(2) {
        let mut start = pair[0].end;
        for line in text[start..pair[1].start].split_inclusive('\n') {
            lines.extend((!line.starts_with(['<', '#'])).then_some(start..start + line.trim_end().len()));
            start += line.len();
        }
    }
    lines
}

/// Whether nothing of weight is left beside the marks.
pub(super) fn is_spent(text: &str) -> bool {
    text.contains(ERASED) && keywords(&text.replace(ERASED, " ")).is_empty()
}
