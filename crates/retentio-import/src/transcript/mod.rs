//! Plain transcripts: each turn starts `Name: text`, perhaps with a time, and runs on until the next.
//!
//! Any line can hold a colon, so the file is read twice. If its turns have times, only a line with a time starts one; if
//! they are a user's and an assistant's, only those two do. Otherwise a line such as "Remember: bring a coat" is
//! mistaken for a speaker, unless its word is among the common labels.

mod whatsapp;

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use retentio::{Code, Error, NewEpisode, Result, Role, Time};
use retentio_core::limits::{self, LINE_BYTES};

use crate::dates::{self, Evidence, Reading};
use crate::loader::Loader;
use crate::source::{Member, unreadable};
use crate::text::{self, Input};
use crate::{DateOrder, Format};

/// The first turn comes within so many lines.
const HEADING_LINES: usize = 12;
const USERS: [&str; 4] = ["user", "human", "you", "me"];
const ASSISTANTS: [&str; 8] = ["assistant", "ai", "bot", "chatgpt", "claude", "gemini", "copilot", "model"];
const LABELS: [&str; 24] = [
    "note",
    "notes",
    "example",
    "step",
    "ps",
    "p.s.",
    "warning",
    "error",
    "tip",
    "subject",
    "title",
    "topic",
    "summary",
    "date",
    "time",
    "participants",
    "attendees",
    "location",
    "agenda",
    "source",
    "url",
    "session",
    "option",
    "transcript",
];

/// A line that may start a turn.
struct Opening<'a> {
    stamp: Option<&'a str>,
    speaker: &'a str,
    text: &'a str,
}

impl<'a> Opening<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches([' ', '\t']);
        let (stamp, rest) = stamped(line).map_or((None, line), |(stamp, rest)| (Some(stamp), rest));
        let rest = rest.trim_start_matches([' ', '\t', '*', '~', '\u{202a}']);
        if let Some((speaker, text)) = stamp.and_then(|_| whatsapp::from_a_number(rest)) {
            return Some(Self { stamp, speaker, text });
        }
        let name_end = rest.find([':', '：', '(', '['])?;
        let (speaker, mut rest) = (rest[..name_end].trim_end_matches([' ', '*']), &rest[name_end..]);
        let mut remark = None;
        if let Some(inside) = rest.strip_prefix(['(', '[']) {
            let (inside, after) = inside.split_once([')', ']'])?;
            (remark, rest) = (Some(inside), after.trim_start_matches([' ', '*']));
        }
        let after_colon = rest.strip_prefix([':', '：'])?;
        let is_bold = line.contains("**") && after_colon.starts_with("**");
        let text = if is_bold { &after_colon[2..] } else { after_colon };
        let is_apart = rest.starts_with('：') || text.is_empty() || text.starts_with(char::is_whitespace);
        let stamp = stamp.or(remark.filter(|remark| is_stamp(remark)));
        let is_speaker = if stamp.is_some() {
            (1..=60).contains(&speaker.len()) && !speaker.contains(['"', '“'])
        } else {
            is_name(speaker)
        };
        (is_speaker && (is_apart || role_of(speaker).is_some())).then_some(Self { stamp, speaker, text: text.trim() })
    }
}

/// The time with which a line starts, and the rest of it.
fn stamped(line: &str) -> Option<(&str, &str)> {
    let bracketed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let dashed = [" - ", " – "].into_iter().filter_map(|dash| line.split_once(dash));
    bracketed.into_iter().chain(dashed).find(|(stamp, _)| is_stamp(stamp))
}

fn is_stamp(text: &str) -> bool {
    Reading::of(text).is_some() || is_clock(text)
}

fn is_clock(text: &str) -> bool {
    text.contains(':') && text.len() < 16 && text.chars().all(|c| c.is_ascii_digit() || " :.apmAPM".contains(c))
}

fn is_name(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().take(5).collect();
    let ([first, .., last] | [first @ last]) = words.as_slice() else { return false };
    let is_capitalised =
        words.len() == 1 || !(first.starts_with(char::is_lowercase) || last.starts_with(char::is_lowercase));
    text.len() <= 60
        && words.len() <= 4
        && !text.contains('\t')
        && is_capitalised
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| !c.is_ascii_punctuation() || "._-'@#".contains(c))
        && !LABELS.contains(&first.to_lowercase().as_str())
}

pub(crate) fn role_of(speaker: &str) -> Option<Role> {
    match speaker.to_lowercase().trim_end_matches(" said") {
        name if USERS.contains(&name) => Some(Role::User),
        name if ASSISTANTS.contains(&name) => Some(Role::Assistant),
        "system" => Some(Role::System),
        "tool" => Some(Role::Tool),
        _ => None,
    }
}

/// The date of a line that holds nothing else, such as `Date: 3 May 2026` or `--- 2026-05-03 ---`.
fn date_line(line: &str) -> Option<&str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || "#=-*[]()".contains(c));
    let date =
        line.split_once(": ").filter(|(label, _)| label.eq_ignore_ascii_case("date")).map_or(line, |(_, date)| date);
    Reading::of(date).map(|_| date)
}

fn lines_of(head: &str) -> Vec<String> {
    head.split(['\r', '\n']).map(text::as_shown).filter(|line| !line.trim().is_empty()).collect()
}

/// Whether most lines start a turn, so that it is no table however many commas they hold.
pub(crate) fn is_mostly_turns(head: &str) -> bool {
    let lines = lines_of(head);
    2 * lines.iter().filter(|line| is_turn(line)).count() > lines.len()
}

fn is_turn(line: &str) -> bool {
    Opening::of(line).is_some() || whatsapp::stamp_of(line).is_some()
}

pub(crate) fn is_transcript(head: &str) -> bool {
    let lines = lines_of(head);
    let turns = lines.iter().enumerate().filter(|(_, line)| is_turn(line));
    match turns.map(|(index, _)| index).take(2).collect::<Vec<_>>().as_slice() {
        [first, _] => *first < HEADING_LINES,
        [only] => *only == 0,
        _ => false,
    }
}

/// Whether the labels of a Markdown text are people who take turns, and not fields such as `**Owner:**`.
pub(crate) fn is_dialogue(head: &str) -> bool {
    let (mut survey, mut speakers, mut returns) = (Survey::default(), HashSet::new(), 0);
    let lines = lines_of(head);
    for line in &lines {
        survey.note(line);
        match Opening::of(line) {
            Some(opening) => returns += usize::from(!speakers.insert(opening.speaker)),
            None if line.starts_with('#') || line.starts_with("---") => speakers.clear(),
            None => {}
        }
    }
    is_transcript(head)
        && (survey.users > 0 && survey.assistants > 0
            || 2 * survey.stamped > survey.openings
            || 3 * returns >= survey.openings && returns > 0)
}

/// What the first reading finds.
#[derive(Default)]
struct Survey {
    openings: usize,
    stamped: usize,
    users: usize,
    assistants: usize,
    dates: Evidence,
}

impl Survey {
    fn note(&mut self, line: &str) {
        let opening = Opening::of(line);
        let stamp = opening.as_ref().and_then(|opening| opening.stamp);
        if let Some(date) =
            stamp.or_else(|| whatsapp::stamp_of(line)).or_else(|| date_line(line).filter(|_| self.openings == 0))
        {
            self.dates.note(date);
        }
        let Some(opening) = opening else { return };
        self.openings += 1;
        self.stamped += usize::from(stamp.is_some());
        self.users += usize::from(role_of(opening.speaker) == Some(Role::User));
        self.assistants += usize::from(role_of(opening.speaker) == Some(Role::Assistant));
    }

    fn starts_turn(&self, opening: &Opening<'_>) -> bool {
        if 2 * self.stamped > self.openings {
            return opening.stamp.is_some();
        }
        self.users == 0 || self.assistants == 0 || role_of(opening.speaker).is_some()
    }
}

pub(crate) fn read(member: &mut Member<'_>, loader: &mut Loader<'_>) -> Result<()> {
    loader.found(Format::Transcript);
    let mut survey = Survey::default();
    for_each_line(member.preview()?, |_, line| {
        survey.note(&text::as_shown(line));
        Ok(())
    })?;
    let order = survey.dates.order(loader.options.date_order)?;

    let (mut turn, mut time, mut follows_gap): (Option<(u64, NewEpisode)>, _, _) = (None, None, true);
    for_each_line(member.read()?, |number, written| {
        let line = &text::as_shown(written);
        let opening = Opening::of(line).filter(|opening| survey.starts_turn(opening));
        let date =
            date_line(line).filter(|_| follows_gap || turn.is_none()).and_then(|date| dates::read(date, order).ok());
        follows_gap = line.trim().is_empty();
        let is_notice = opening.as_ref().is_none_or(|opening| whatsapp::is_notice(written, opening.text));
        if is_notice && 2 * survey.stamped > survey.openings && whatsapp::stamp_of(line).is_some() {
            loader.leave_out("notices and attachments", 1);
            return store(turn.take(), loader);
        }
        match (opening, &mut turn) {
            (Some(opening), _) => {
                time = opening.stamp.and_then(|stamp| time_of(stamp, time, order)).or(time);
                let mut episode = NewEpisode::new(opening.text);
                episode.time = time;
                match role_of(opening.speaker) {
                    Some(role) => episode.role = role,
                    None => episode.name = Some(opening.speaker.to_owned()),
                }
                store(turn.replace((number, episode)), loader)?;
            }
            (None, _) if date.is_some() => time = date,
            // Past the limit it is refused, so there is no need to hold the rest.
            (None, Some((_, episode))) if episode.content.len() > limits::CONTENT_BYTES => {}
            (None, Some((_, episode))) => episode.content.extend(["\n", line.trim_end()]),
            (None, None) => loader.leave_out("headings", usize::from(!follows_gap)),
        }
        Ok(())
    })?;
    store(turn, loader)
}

/// A time of day counts only once a date has been given.
fn time_of(stamp: &str, before: Option<Time>, order: Option<DateOrder>) -> Option<Time> {
    let written = if is_clock(stamp) { format!("{} {stamp}", before?.local().date()) } else { stamp.to_owned() };
    dates::read(&written, order).ok()
}

fn store(turn: Option<(u64, NewEpisode)>, loader: &mut Loader<'_>) -> Result<()> {
    let Some((number, mut episode)) = turn else { return Ok(()) };
    episode.content = episode.content.trim().trim_end_matches(whatsapp::EDITED).trim_end().to_owned();
    if episode.content.is_empty() {
        loader.leave_out("turns with no text", 1);
        return Ok(());
    }
    loader.episode(None, &format!("line {number}"), episode)
}

fn for_each_line(input: Input<'_>, mut visit: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    let (mut input, mut bytes, mut number) = (BufReader::new(input), Vec::new(), 0);
    while (&mut input).take(LINE_BYTES as u64).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        if bytes.len() == LINE_BYTES {
            return Err(Error::new(
                Code::TooLarge,
                format!("line {} is over the limit of {} MiB; split it", number + 1, LINE_BYTES >> 20),
            ));
        }
        for line in String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            visit(number, line)?;
        }
        bytes.clear();
    }
    Ok(())
}
