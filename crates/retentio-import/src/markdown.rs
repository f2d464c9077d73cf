//! Markdown. Each section is a note, and in a coding agent's file of instructions each directive is a rule.

use std::io::Read;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use retentio::{Cell, NewEpisode, Result, Role, Row, Time};
use retentio_core::{id, limits, private};

use crate::dates::Reading;
use crate::loader::Loader;
use crate::source::{Member, unreadable};
use crate::text::as_shown;
use crate::{Format, json, table, transcript};

const RULE_FILES: [&str; 7] =
    ["claude.md", "claude.local.md", "agents.md", "gemini.md", "copilot-instructions.md", ".cursorrules", ".mdc"];
/// A longer paragraph explains, and stays a note.
const LONGEST_RULE: usize = 400;
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let modal = r"\b(?:always|never|must|should|do not|don['’]?t|avoid|make sure|not allowed|is required)\b";
    let verbs = "use|prefer|run|keep|write|add|put|follow|ensure|ask|check|update|name|format|include|test|commit|document\
                 |treat|place|wrap|return|handle|log|call|create|remove|match|stick|limit|answer|reply|be|no|only";
    let opening = r"(?:^|^(?:when|before|after|if|for|in) [^,]+, |^[^:]{1,30}: )";
    Regex::new(&format!(r"(?i){modal}|{opening}(?:please )?(?:{verbs}) ")).expect("the pattern is valid")
});
static OF_RULES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:rules?|conventions?|style|guidelines?|standards?)\b").expect("the pattern is valid")
});
/// Under such a heading, an item means the opposite of what it says.
static OF_BANS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\W*(?:never|do not|don['’]?ts?|avoid|forbidden|things to avoid|what not to do)\W*$")
        .expect("the pattern is valid")
});

fn holds_rules(name: &str) -> bool {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    RULE_FILES.iter().any(|file| name == *file || file.starts_with('.') && name.ends_with(file))
}

/// Whether a file that starts so is Markdown, and no dialogue or table that merely has some.
pub(crate) fn is_notes(name: &str, head: &str) -> bool {
    let is_named = [".md", ".markdown"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    let lines = || head.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ']));
    let has_heading = lines().any(|line| line.starts_with('#') && line.trim_start_matches('#').starts_with(' '));
    let labels =
        lines().filter(|line| line.starts_with("**") && (line.contains(":**") || line.contains("**:"))).count();
    let is_marked = (has_heading && !transcript::is_mostly_turns(head) || labels > 2 || has_heading && labels > 0)
        && table::delimiter(head).is_none_or(|delimiter| delimiter == b'|');
    holds_rules(name) || (is_named || is_marked) && !json::is_json(head) && !transcript::is_dialogue(head)
}

#[derive(Default)]
struct Section {
    /// Its own heading last.
    headings: Vec<String>,
    line: usize,
    /// As it is written, without its heading.
    body: String,
    /// Its paragraphs and items, each on one line with its code spans.
    statements: Vec<String>,
}

pub(crate) fn read(member: &mut Member<'_>, loader: &mut Loader<'_>) -> Result<()> {
    loader.found(Format::Markdown);
    let mut text = String::new();
    member.read()?.take(limits::RECORD_BYTES as u64 + 1).read_to_string(&mut text).map_err(unreadable)?;
    limits::at_most("the file", text.len(), limits::RECORD_BYTES, "bytes")?;
    let mut text = as_shown(&text).replace("\r\n", "\n").replace('\r', "\n");
    // Before it is cut up, since one element can span several sections.
    private::strip(&mut text);
    let (sections, has_rules) = (sections(&text), holds_rules(&member.name));
    let stem = member.name.rsplit(['/', '\\']).next().and_then(|name| name.split('.').next());
    for section in sections.iter().filter(|section| !section.body.is_empty()) {
        let title = section.headings.join(" / ");
        let mut episode = NewEpisode::new(format!("{title}\n{}", section.body).trim()).role(Role::Note);
        episode.time = section.headings.iter().rev().map(String::as_str).chain(stem).find_map(date_in);
        episode.consolidate = Some(!has_rules);
        episode.external_id = Some(id::derived("note", &[&episode.content]));
        loader.episode(None, &format!("line {}", section.line), episode)?;
    }
    if !has_rules {
        return Ok(());
    }
    let rules = sections.iter().flat_map(rules_of).map(Some).chain([None]);
    let cells = rules.map(|value| Cell { predicate: "rule".to_owned(), value }).collect();
    // The file is the system of record for its rules, so one that is taken out of it ends.
    let origin = member.origin(loader.options.is_local);
    let source = origin[origin.ceil_char_boundary(origin.len().saturating_sub(limits::NAME_BYTES))..].to_owned();
    loader.row(None, "its rules", &Row { source, time: None, cells })
}

/// The date of a journal's entry, such as `2026-03-14 Call with Ana`.
fn date_in(title: &str) -> Option<Time> {
    [title].into_iter().chain(title.split(' ')).find_map(|part| Reading::of(part)?.resolve(part, None).ok())
}

fn rules_of(section: &Section) -> impl Iterator<Item = String> {
    let heading = section.headings.last().map_or("", String::as_str);
    let (is_ban, is_of_rules) = (OF_BANS.is_match(heading), section.headings.len() > 1 && OF_RULES.is_match(heading));
    let is_rule = move |it: &&String| is_ban || is_of_rules || DIRECTIVE.is_match(it);
    let whole =
        section.statements.iter().filter(|it| it.len() <= LONGEST_RULE && !it.ends_with(':') && it.contains(' '));
    whole.filter(is_rule).map(move |it| if is_ban { format!("{heading}: {it}") } else { it.clone() })
}

fn sections(text: &str) -> Vec<Section> {
    let (mut sections, mut open, mut start) = (Vec::new(), Section { line: 1, ..Section::default() }, 0);
    let (mut levels, mut words, mut is_prose) = (Vec::new(), String::new(), true);
    // Of the paragraph before a list and of each item that is open, those that end in a colon, such as "Never:".
    let (mut leads, mut last): (Vec<String>, String) = Default::default();
    let mut counted = 0;
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TASKLISTS;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let ends_statement = matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)));
        if ends_statement && !words.trim().is_empty() {
            last = std::mem::take(&mut words).trim().to_owned();
            let lead = leads.last().filter(|lead| !lead.is_empty()).map(|lead| format!("{lead} ")).unwrap_or_default();
            open.statements.push(format!("{lead}{last}"));
        }
        match event {
            Event::Start(Tag::List(_)) => {
                let is_lead = last.ends_with(':') && last.len() < LONGEST_RULE;
                leads.push(if is_lead { std::mem::take(&mut last) } else { String::new() });
            }
            Event::End(TagEnd::List(_)) => drop(leads.pop()),
            Event::End(TagEnd::Heading(level)) => {
                open.body = text[start.min(range.start)..range.start].trim().to_owned();
                levels.truncate(levels.partition_point(|above| *above < level));
                let mut headings = open.headings[..levels.len()].to_vec();
                levels.push(level);
                headings.push(std::mem::take(&mut words).trim().chars().take(LONGEST_RULE).collect());
                let line = open.line + text[counted..range.start].matches('\n').count();
                sections.push(std::mem::replace(&mut open, Section { headings, line, ..Section::default() }));
                (start, counted) = (range.end, range.start);
                last.clear();
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_) | Tag::MetadataBlock(_)) => is_prose = false,
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => is_prose = true,
            Event::End(TagEnd::MetadataBlock(_)) => (is_prose, start) = (true, range.end),
            Event::Text(piece) | Event::InlineHtml(piece) if is_prose => words.push_str(&piece),
            Event::Code(code) if is_prose => words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            _ => {}
        }
    }
    open.body = text[start..].trim().to_owned();
    sections.push(open);
    sections
}
