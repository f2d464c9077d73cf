//! Cuts a stream of JSON into records, holding one at a time: the lines of JSON Lines, the items of a list, or the items
//! of a list inside an envelope such as `{"results": [...]}`.
//!
//! A broken record costs only itself. Among lines, reading goes on at the next line. In a list, where a lost quote or
//! bracket hides the end of the item, it goes on at the next object that the caller recognises as a record.

use std::io::Read;

use retentio::{Code, Error, Result};
use retentio_core::json;
use retentio_core::limits::{RECORD_BYTES, RECORD_VALUES};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::source::unreadable;
use crate::text::{self, Input};

const CHUNK_BYTES: usize = 256 << 10;
const ENVELOPES: [&str; 5] = ["conversations", "results", "memories", "episodes", "data"];
/// An envelope's list comes among its first fields.
const ENVELOPE_FIELDS: usize = 32;
/// Attempts that fail may together read the file so many times over, which keeps the search for a record linear.
const REREADINGS: u64 = 16;
const OPENING_BYTES: usize = 256;

pub(super) struct Records<'a> {
    input: Input<'a>,
    buffer: Vec<u8>,
    at: usize,
    ended: bool,
    line: u64,
    list: Option<List>,
    /// The bytes that have been moved past, and those that were read by attempts that failed.
    passed: u64,
    wasted: u64,
}

#[derive(Clone, Copy)]
struct List {
    items: u64,
    in_envelope: bool,
}

pub(super) enum Found {
    /// Where it is, and the record or why it cannot be read.
    Record(String, Result<Value>),
    ListStart,
}

/// Why no value starts at some place, and how far it was read.
struct Fault {
    cause: String,
    length: usize,
}

impl<'a> Records<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, buffer: Vec::new(), at: 0, ended: false, line: 1, list: None, passed: 0, wasted: 0 }
    }

    pub fn next(&mut self, is_record: &dyn Fn(&Value) -> bool) -> Result<Option<Found>> {
        loop {
            // Files that were joined keep their byte-order marks.
            let byte = self.skip_while(|byte| byte.is_ascii_whitespace() || b",\xef\xbb\xbf\x1a".contains(&byte))?;
            match (byte, self.list) {
                (None, None) => return Ok(None),
                (None, Some(_)) => {
                    self.list = None;
                    let cut = Error::new(Code::InvalidInput, "the file is cut short inside a list; export it again");
                    return Ok(Some(Found::Record(format!("after line {}", self.line), Err(cut))));
                }
                // A comment, or the fence of a block that was copied from a page.
                (Some(mark @ (b'/' | b'`')), _) if self.peek(1)? == Some(mark) => {
                    self.skip_while(|byte| byte != b'\n')?;
                }
                (Some(b']'), Some(list)) => self.leave(list)?,
                (Some(byte), None) => {
                    let opening = if byte == b'[' { Some(1) } else { self.envelope()? };
                    let Some(length) = opening else { return self.record(is_record).map(Some) };
                    self.advance(length);
                    self.list = Some(List { items: 0, in_envelope: byte != b'[' });
                    return Ok(Some(Found::ListStart));
                }
                (Some(_), Some(_)) => return self.record(is_record).map(Some),
            }
        }
    }

    fn record(&mut self, is_record: &dyn Fn(&Value) -> bool) -> Result<Found> {
        let mut place = format!("line {}", self.line);
        if let Some(list) = &mut self.list {
            list.items += 1;
            place = format!("item {} on {place}", list.items);
        }
        let fault = match self.measure(0)? {
            Ok(length) => {
                let value = self.parse(length);
                self.advance(length);
                return Ok(Found::Record(place, value));
            }
            Err(fault) => fault,
        };
        let start = &self.rest()[..self.rest().len().min(200)];
        let start =
            if self.list.is_some() { start } else { start.split(|&byte| byte == b'\n').next().unwrap_or(start) };
        let detail = format!("{}; it starts {}", fault.cause, text::excerpt(&String::from_utf8_lossy(start)));
        if self.list.is_some() {
            self.find_item(fault.length, is_record)?
        } else {
            self.advance(self.not_worth_rereading(&fault));
            self.find_line()?
        }
        Ok(Found::Record(place, Err(Error::new(Code::InvalidInput, detail))))
    }

    /// How much of a broken value to pass over. As a rule it is none, since a record may start inside it.
    fn not_worth_rereading(&self, fault: &Fault) -> usize {
        let is_spent = self.wasted > REREADINGS * (self.passed + fault.length as u64);
        if is_spent { fault.length.saturating_sub(1) } else { 0 }
    }

    /// Moves to the next line that is not the inside of an indented value.
    fn find_line(&mut self) -> Result<()> {
        while self.skip_while(|byte| byte != b'\n')?.is_some() {
            self.advance(1);
            let is_inside = match self.peek(0)? {
                Some(b' ' | b'\t') => !self.is_whole_line()?,
                byte => matches!(byte, Some(b'}' | b']')),
            };
            if !is_inside {
                break;
            }
        }
        Ok(())
    }

    fn is_whole_line(&mut self) -> Result<bool> {
        let start = self.past_space(0)?;
        Ok(self.peek(start)? == Some(b'{') && self.peek(start + 1)? == Some(b'"'))
    }

    /// Moves from the start of a broken item to the next record, or to the next item that opens as this one did and is
    /// broken too. `damage` is how far into it the fault was met.
    fn find_item(&mut self, mut damage: usize, is_record: &dyn Fn(&Value) -> bool) -> Result<()> {
        let (opening, mut step) = (self.opening(), 1);
        loop {
            self.advance(step);
            damage = damage.saturating_sub(step);
            step = match self.peek(0)? {
                None => {
                    self.list = None;
                    return Ok(());
                }
                Some(b'{') => match self.measure(0)? {
                    Ok(length) if self.parse(length).is_ok_and(|value| is_record(&value)) => return Ok(()),
                    Ok(length) => length,
                    Err(_) if damage == 0 && self.opening() == opening => return Ok(()),
                    Err(fault) => self.not_worth_rereading(&fault).max(1),
                },
                Some(_) => self.rest().iter().position(|&byte| byte == b'{').unwrap_or(self.rest().len()),
            };
        }
    }

    /// The brace and the first key of the object that starts here.
    fn opening(&self) -> Vec<u8> {
        let start = self.rest().iter().take(OPENING_BYTES).take_while(|&&byte| byte != b':');
        start.copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
    }

    /// If an envelope starts here, its length up to the inside of its list.
    fn envelope(&mut self) -> Result<Option<usize>> {
        let mut offset = 0;
        for separator in std::iter::once(b'{').chain([b','; ENVELOPE_FIELDS]) {
            if self.peek(offset)? != Some(separator) {
                break;
            }
            let key_at = self.past_space(offset + 1)?;
            let Ok(key_length) = self.measure(key_at)? else { break };
            let key = self.rest()[key_at..key_at + key_length].to_ascii_lowercase();
            let colon = self.past_space(key_at + key_length)?;
            let value_at = self.past_space(colon + 1)?;
            let is_envelope = ENVELOPES.iter().any(|name| key.get(1..key_length - 1) == Some(name.as_bytes()));
            match self.peek(value_at)? {
                Some(b'[') if is_envelope => return Ok(Some(value_at + 1)),
                // Records have these, and envelopes do not.
                _ if [&b"\"content\""[..], b"\"type\"", b"\"messages\""].contains(&key.as_slice()) => break,
                None => break,
                Some(_) => {}
            }
            let Ok(value_length) = self.measure(value_at)? else { break };
            offset = self.past_space(value_at + value_length)?;
        }
        Ok(None)
    }

    /// Moves past the end of a list, and the fields that follow it in its envelope.
    fn leave(&mut self, list: List) -> Result<()> {
        self.advance(1);
        self.list = None;
        if !list.in_envelope {
            return Ok(());
        }
        loop {
            match self.skip_while(|byte| byte.is_ascii_whitespace() || b",:".contains(&byte))? {
                None => break,
                Some(b'}') => {
                    self.advance(1);
                    break;
                }
                Some(_) => match self.measure(0)? {
                    Ok(length) => self.advance(length),
                    Err(_) => break,
                },
            }
        }
        Ok(())
    }

    /// The length of the value that starts `offset` bytes on.
    fn measure(&mut self, offset: usize) -> Result<Result<usize, Fault>> {
        loop {
            let rest = &self.rest()[offset..];
            let mut values = Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            let (length, error) = match values.next() {
                Some(Ok(_)) => (values.byte_offset(), None),
                Some(Err(error)) if !error.is_eof() => (position(rest, &error), Some(error.to_string())),
                _ => (rest.len(), Some("it is cut short".to_owned())),
            };
            let cause = match error {
                _ if length > RECORD_BYTES => {
                    format!("it is over the limit of {} MiB for one record", RECORD_BYTES >> 20)
                }
                _ if length == rest.len() && !self.ended => {
                    self.fill()?;
                    continue;
                }
                None => return Ok(Ok(length)),
                Some(error) => format!("not valid JSON: {}", error.split(" at line ").next().unwrap_or_default()),
            };
            self.wasted += length as u64;
            return Ok(Err(Fault { cause, length }));
        }
    }

    fn parse(&self, length: usize) -> Result<Value> {
        if json::holds_more_values_than(&self.rest()[..length], RECORD_VALUES) {
            let problem = format!("it holds more values than the limit of {RECORD_VALUES} for one record; split it");
            return Err(Error::new(Code::TooLarge, problem));
        }
        let parsed =
            serde_json::from_slice(&json::mend_escapes(String::from_utf8_lossy(&self.rest()[..length]).as_bytes()));
        parsed.map_err(|error| Error::new(Code::InvalidInput, format!("not valid JSON: {error} of the record")))
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    fn advance(&mut self, length: usize) {
        self.line += self.rest()[..length].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.at += length;
        self.passed += length as u64;
    }

    fn peek(&mut self, offset: usize) -> Result<Option<u8>> {
        while offset >= self.rest().len() && !self.ended {
            self.fill()?;
        }
        Ok(self.rest().get(offset).copied())
    }

    fn past_space(&mut self, mut offset: usize) -> Result<usize> {
        while offset < RECORD_BYTES && self.peek(offset)?.is_some_and(|byte| byte.is_ascii_whitespace()) {
            offset += 1;
        }
        Ok(offset.min(self.rest().len()))
    }

    /// Moves to the first byte that is not `skipped`, and returns it.
    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        while let Some(byte) = self.peek(0)? {
            if !skipped(byte) {
                return Ok(Some(byte));
            }
            self.advance(self.rest().iter().take_while(|&&byte| skipped(byte)).count());
        }
        Ok(None)
    }

    /// Reads on. What is held grows by half, so that measuring a long record again and again stays linear.
    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let wanted = CHUNK_BYTES.max(self.buffer.len() / 2);
        self.ended = (&mut self.input).take(wanted as u64).read_to_end(&mut self.buffer).map_err(unreadable)? < wanted;
        Ok(())
    }
}

fn position(bytes: &[u8], error: &serde_json::Error) -> usize {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    (lines.map(<[u8]>::len).sum::<usize>() + error.column()).min(bytes.len())
}
