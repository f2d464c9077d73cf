//! Rows of text, from delimited text or from a workbook. A row is visited with its number in the file.

use std::io::{BufReader, Read};
use std::path::Path;

use calamine::{Data, DataRef, Reader, SheetVisible, Xlsx};
use csv::{ByteRecord, ReaderBuilder};
use retentio::{Code, Error, Result};
use retentio_core::limits::{COLUMNS, ROW_BYTES, WORKBOOK_BYTES};

use crate::source::{oversized_workbook, unreadable};
use crate::text;

/// What stands in a cell for no value.
const BLANKS: [&str; 10] = ["NULL", "N/A", "-", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"];

pub(super) type Visit<'a> = dyn FnMut(u64, Vec<String>) -> Result<()> + 'a;

pub(super) fn delimited(input: impl Read, delimiter: u8, visit: &mut Visit<'_>) -> Result<()> {
    let mut builder = ReaderBuilder::new();
    let mut reader =
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(input.take(ROW_BYTES as u64));
    let (mut record, mut number) = (ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).map_err(unreadable)? {
        number += 1;
        if reader.get_ref().limit() == 0 || record.len() > COLUMNS {
            return Err(too_long(number, "is a quote left open?"));
        }
        reader.get_mut().set_limit(ROW_BYTES as u64);
        visit(number, rejoined(record.iter().map(String::from_utf8_lossy), delimiter))?;
    }
    Ok(())
}

fn too_long(number: u64, remedy: &str) -> Error {
    let limit = format!("{} MiB or {COLUMNS} cells", ROW_BYTES >> 20);
    Error::new(Code::TooLarge, format!("row {number} is over the limit of {limit}; {remedy}"))
}

/// A space before an opening quote hides the quote from the parser, which then splits the cell at its delimiters.
fn rejoined<'a>(fields: impl Iterator<Item = std::borrow::Cow<'a, str>>, delimiter: u8) -> Vec<String> {
    let (mut cells, mut open): (Vec<String>, Option<String>) = (Vec::new(), None);
    for field in fields {
        let quoted = match open.take() {
            Some(start) => format!("{start}{}{field}", char::from(delimiter)),
            None if field.starts_with(' ') && field.trim_start().starts_with('"') => field.trim_start().to_owned(),
            None => {
                cells.push(tidied(&field));
                continue;
            }
        };
        match quoted.trim_end()[1..].strip_suffix('"') {
            Some(inside) => cells.push(tidied(&inside.replace("\"\"", "\""))),
            None if quoted.len() > 4_096 || quoted[1..].replace("\"\"", "").contains('"') => {
                cells.push(tidied(&quoted))
            }
            None => open = Some(quoted),
        }
    }
    cells.extend(open);
    cells
}

/// A cell without the wrapping by which a spreadsheet is told that it is text.
fn tidied(cell: &str) -> String {
    let cell = text::as_shown(cell);
    let cell = cell.trim();
    let guarded =
        cell.strip_prefix('\'').filter(|rest| rest.starts_with(|c: char| "=+-@".contains(c) || c.is_ascii_digit()));
    let cell = guarded.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell);
    match cell {
        _ if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell)) => String::new(),
        _ if cell.contains('\r') => cell.replace("\r\n", "\n"),
        _ => cell.to_owned(),
    }
}

pub(crate) struct Workbook(Xlsx<BufReader<std::fs::File>>);

impl Workbook {
    pub fn open(path: &Path) -> Result<Self> {
        calamine::open_workbook(path).map(Self).map_err(|error: calamine::XlsxError| unreadable(error))
    }

    /// The names of those that are not hidden.
    pub fn sheets(&self) -> Vec<String> {
        let shown = self.0.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
        shown.map(|sheet| sheet.name.clone()).collect()
    }

    pub(super) fn rows(&mut self, sheet: &str, visit: &mut Visit<'_>) -> Result<()> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let (mut number, mut row) = (0, Vec::new());
        // Any number of cells can name one long string, and a cell far to the right makes all those before it.
        let (mut row_bytes, mut sheet_bytes) = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
            if line != number && !row.is_empty() {
                visit(number, std::mem::take(&mut row))?;
                row_bytes = 0;
            }
            number = line;
            let shared = if let DataRef::SharedString(text) = cell.get_value() { text.len() } else { 0 };
            let text = shown(cell.get_value());
            let padding = if text.is_empty() { 0 } else { column.min(COLUMNS).saturating_sub(row.len()) };
            row_bytes += text.len();
            sheet_bytes += (shared + padding) as u64;
            if row_bytes > ROW_BYTES {
                return Err(too_long(number, "shorten its cells"));
            }
            if sheet_bytes > WORKBOOK_BYTES {
                return Err(oversized_workbook());
            }
            if !text.is_empty() && column < COLUMNS {
                row.resize(row.len().max(column + 1), String::new());
                row[column] = text;
            }
        }
        if row.is_empty() { Ok(()) } else { visit(number, row) }
    }
}

fn shown(value: &DataRef<'_>) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            if time.as_f64() < 1.0 { clock } else { format!("{year:04}-{month:02}-{day:02}T{clock}.{milli:03}") }
        }
        DataRef::Error(_) => String::new(),
        other => tidied(&Data::from(other.clone()).to_string()),
    }
}
