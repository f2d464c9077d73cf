//! Writing for a person. All text passes through [`inert`], so stored escape codes are shown and never obeyed.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use retentio::{Code, Error, Result, Time};
use serde::Serialize;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Text for standard output. Styles are dropped where that is not a terminal.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", inert(&text.to_string()));
        self
    }

    /// Like [`put`](Self::put), and ends the line.
    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.put(style, text).0.push('\n');
        self
    }

    /// A label and its value, in two columns.
    pub fn field(&mut self, label: &str, value: impl Display) -> &mut Self {
        self.put(DIM, format_args!("{label:<12}")).line(PLAIN, value)
    }

    pub fn print(&self) -> Result<()> {
        let mut output = anstream::stdout().lock();
        written(output.write_all(self.0.as_bytes()).and_then(|()| output.flush()))
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    written(writeln!(io::stdout().lock(), "{}", inert(&json)))
}

/// A reader that has gone, as `head` does, is no failure.
pub fn written(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(Code::Internal, format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints each warning on standard error.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        let _ = writeln!(anstream::stderr(), "{NOTABLE}warning:{NOTABLE:#} {}", inert(&warning.to_string()));
    }
}

/// Says how things stand on standard error, apart from the reply.
pub fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{DIM}{}{DIM:#}", inert(&text.to_string()));
}

pub fn report(error: &Error, json: bool) {
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", inert(&error.detail));
    if json {
        let _ = print_json(
            &serde_json::json!({"code": error.code, "status": error.code.http_status(), "detail": error.detail}),
        );
    }
}

/// Writes control characters, and those that reorder text, as JSON would escape them. Newlines and tabs stay.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || character.is_control() && !matches!(character, '\n' | '\t') {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The text on one line, cut to `length` characters.
pub fn excerpt(text: &str, length: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(length).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

pub fn date(time: Time) -> String {
    time.local().date().to_string()
}

/// Such as "1 episode" and "2 episodes".
pub fn counted(count: impl Display, noun: &str) -> String {
    match (count.to_string(), noun.strip_suffix("ty")) {
        (count, _) if count == "1" => format!("1 {noun}"),
        (count, Some(stem)) => format!("{count} {stem}ties"),
        (count, None) => format!("{count} {noun}s"),
    }
}
