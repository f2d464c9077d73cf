//! Tables from a CRM: one entity a row, one fact a cell.
//!
//! A table is read three times: for its header, for its dates, and to store it. So a date that could be read two ways
//! stops the import before anything is stored.

mod grid;
mod header;
mod numbers;
mod tickets;

use std::collections::HashMap;
use std::path::Path;

use grid::{Visit, Workbook};
pub(crate) use header::delimiter;
use header::{Header, SAMPLE_ROWS, Sample, filled};
use numbers::Marks;
use retentio::{Cell, Row};
use retentio::{Error, Result, Time};
use retentio_core::id;
use tickets::Tickets;

use crate::dates::{self, Evidence};
use crate::loader::Loader;
use crate::source::{Member, Progress};
use crate::text::excerpt;
use crate::{DateOrder, Format};

const DEFAULT_SOURCE: &str = "crm";
/// Each may be as large as the workbook, since several can name one part of it.
const SHEETS_TRIED: usize = 16;
const NOT_RECORDS: &str = "title and footer rows";
/// A spreadsheet counts days. These are the years 1954 to 2119.
const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;
const SERIAL_OF_1970: f64 = 25_569.0;
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "grand totals",
    "subtotal",
    "sum",
    "count",
    "average",
    "summe",
    "gesamt",
    "totale",
    "totaal",
];
const REMARKS: [&str; 7] = ["generated ", "exported ", "printed ", "copyright ", "confidential ", "total ", "end of "];

/// Visits every row. It is told whether this is the reading that stores them.
type Rows<'a> = dyn FnMut(bool, &mut Visit<'_>) -> Result<()> + 'a;

pub(crate) fn read_text(member: &mut Member<'_>, delimiter: u8, loader: &mut Loader<'_>) -> Result<()> {
    let mut rows = |is_last: bool, visit: &mut Visit<'_>| {
        grid::delimited(if is_last { member.read()? } else { member.preview()? }, delimiter, visit)
    };
    read(&mut rows, &|_, _| (), loader)
}

pub(crate) fn read_workbook(path: &Path, progress: &dyn Fn(Progress), loader: &mut Loader<'_>) -> Result<()> {
    let mut workbook = Workbook::open(path)?;
    let sheets = workbook.sheets();
    let list = sheets.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
    let sheet = match &loader.options.sheet {
        Some(wanted) => sheets.iter().find(|name| name.eq_ignore_ascii_case(wanted)),
        None => sheets
            .iter()
            .take(SHEETS_TRIED)
            .find(|name| {
                sample(&mut |_, visit| workbook.rows(name, visit))
                    .is_ok_and(|rows| header::find(&rows).is_some_and(|at| at + 1 < rows.len()))
            })
            .or(sheets.first()),
    };
    let sheet = sheet.ok_or_else(|| Error::invalid("sheet", format!("there is no such sheet; there are {list}")))?;
    if sheets.len() > 1 && loader.options.sheet.is_none() {
        loader.warn(format!("only the sheet {} was read, of {list}; see `--sheet`", excerpt(sheet)));
    }
    let total_bytes = path.metadata().map_or(0, |about| about.len());
    let show = |row: u64, last: u64| progress(Progress { bytes: total_bytes * row / last.max(1), total_bytes });
    read(&mut |_, visit| workbook.rows(sheet, visit), &show, loader)
}

fn sample(rows: &mut Rows<'_>) -> Result<Sample> {
    let mut sample = Sample::new();
    let ended = rows(false, &mut |number, row| {
        sample.extend((filled(&row) > 0).then_some((number, row)));
        if sample.len() < SAMPLE_ROWS { Ok(()) } else { Err(Error::invalid("sample", "it is full")) }
    });
    if sample.len() < SAMPLE_ROWS { ended.map(|()| sample) } else { Ok(sample) }
}

fn read(rows: &mut Rows<'_>, show: &dyn Fn(u64, u64), loader: &mut Loader<'_>) -> Result<()> {
    let header = Header::read(sample(rows)?, loader.options)?;
    let mut tickets = Tickets::under(&header, loader.options);
    loader.found(if tickets.is_some() { Format::Tickets } else { Format::Table });
    loader.found_columns(&header.names);
    if loader.options.id_column.is_empty() && tickets.is_none() {
        let names: Vec<String> = header.ids.iter().map(|&column| excerpt(&header.names[column])).collect();
        loader
            .warn(format!("each row's entity is named by {}; to change that, pass `--id-column`", names.join(" and ")));
    }
    let (mut table, last) = Table::survey(header, rows, loader.options.date_order)?;
    table.doubts().into_iter().filter(|_| tickets.is_none()).for_each(|doubt| loader.warn(doubt));
    rows(true, &mut |number, cells| {
        show(number, last);
        if !is_record(&table.header, number, &cells) {
            loader.leave_out(NOT_RECORDS, usize::from(filled(&cells) > 0 && number != table.header.number));
            return Ok(());
        }
        match &mut tickets {
            Some(tickets) => tickets.store(&table, &format!("row {number}"), &cells, loader),
            None => table.store(number, &cells, loader),
        }
    })
}

struct Table {
    header: Header,
    columns: Vec<Column>,
    order: Option<DateOrder>,
    /// By a digest of its entity and time, each row's number and a digest of its cells.
    seen: HashMap<[u8; 16], (u64, [u8; 16])>,
}

/// What a column's cells show of how to read them.
#[derive(Clone, Default)]
struct Column {
    dates: Evidence,
    holds_other_than_dates: bool,
    marks: Marks,
    /// Its name is that of a date, and its cells are dates or a spreadsheet's numbers for them.
    may_count_days: bool,
    /// The first cell that is such a number.
    serial: Option<String>,
}

impl Table {
    /// Also gives the number of the last row.
    fn survey(header: Header, rows: &mut Rows<'_>, order: Option<DateOrder>) -> Result<(Self, u64)> {
        let column = |name: &String| Column { may_count_days: header::names_a_date(name), ..Column::default() };
        let (mut columns, mut last): (Vec<Column>, _) = (header.names.iter().map(column).collect(), 0);
        rows(false, &mut |number, cells| {
            last = number;
            let cells = if is_record(&header, number, &cells) { cells } else { Vec::new() };
            for (cell, column) in cells.iter().zip(&mut columns).filter(|(cell, _)| !cell.is_empty()) {
                let is_serial = column.may_count_days && cell.parse().is_ok_and(|days| SERIAL_DAYS.contains(&days));
                column.holds_other_than_dates |= !column.dates.note(cell) && !is_serial;
                column.serial = column.serial.take().or_else(|| is_serial.then(|| cell.clone()));
                column.marks.note(cell);
            }
            Ok(())
        })?;
        header.ids.iter().for_each(|&id| columns[id].holds_other_than_dates = true);
        Marks::settle(columns.iter_mut().map(|column| &mut column.marks).collect());
        let read = header.facts.iter().map(|&(at, _)| at).filter(|&at| !columns[at].holds_other_than_dates);
        let gather = |all: Evidence, at: usize| all.and(&columns[at].dates, &header.names[at]);
        let order = read.chain(header.time).fold(Evidence::default(), gather).order(order)?;
        Ok((Self { header, columns, order, seen: HashMap::new() }, last))
    }

    /// What was assumed of the numbers in each column, or could not be.
    fn doubts(&self) -> Vec<String> {
        let doubt = |&(at, _): &(usize, String)| {
            let (column, name) = (&self.columns[at], excerpt(&self.header.names[at]));
            if let Some(days) = column.serial.as_ref().filter(|_| !column.holds_other_than_dates) {
                return Some(format!(
                    "column {name}: {days} was read as a spreadsheet's date, {}",
                    self.value(at, days)
                ));
            }
            let number = column.marks.doubt()?;
            Some(format!(
                "column {name}: the mark in {number} may be for decimals or thousands, so it is kept as written"
            ))
        };
        self.header.facts.iter().filter_map(doubt).collect()
    }

    fn store(&mut self, number: u64, cells: &[String], loader: &mut Loader<'_>) -> Result<()> {
        let place = format!("row {number}");
        let Some((entity, mut row)) = loader.or_skip(&place, self.row(cells)) else { return Ok(()) };
        row.time = row.time.or(loader.options.as_of);
        row.source = loader.options.source.clone().unwrap_or_else(|| DEFAULT_SOURCE.to_owned());

        // Two rows that disagree would undo each other at every import.
        let key = id::digest(&[entity.as_bytes(), &row.time.map_or(0, Time::micros).to_le_bytes()]);
        let values = id::digest(
            &row.cells.iter().map(|cell| cell.value.as_deref().unwrap_or("").as_bytes()).collect::<Vec<_>>(),
        );
        match *self.seen.entry(key).or_insert((number, values)) {
            (first, said) if said != values => {
                loader.skip(&place, format!("row {first} has the same id, {}; see `--id-column`", excerpt(&entity)));
                Ok(())
            }
            _ => loader.row(Some(&entity), &place, &row),
        }
    }

    fn check_width(&self, cells: &[String]) -> Result<()> {
        let width = self.header.names.len();
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(Error::invalid(
                "cells",
                format!("there are more than the header's {width}; quote any that holds the delimiter"),
            ));
        }
        if cells.len() < width
            && cells
                .last()
                .is_some_and(|last| last.lines().count() > 1 && last.matches([',', ';', '\t']).count() >= width - 1)
        {
            return Err(Error::invalid("cells", "a quote is left open, and runs over the rows below; close it"));
        }
        Ok(())
    }

    fn row(&self, cells: &[String]) -> Result<(String, Row)> {
        self.check_width(cells)?;
        let cell = |column: usize| cells.get(column).map(String::as_str).filter(|cell| !cell.is_empty());
        let entity = self.header.ids.iter().filter_map(|&column| cell(column)).collect::<Vec<_>>().join(" ");
        if entity.is_empty() {
            return Err(Error::invalid("id", "it is empty; fill it in, or pass `--id-column`"));
        }
        if entity.contains("E+") && entity.parse::<f64>().is_ok() {
            return Err(Error::invalid(
                "id",
                "a spreadsheet has rounded it; format that column as text, and save again",
            ));
        }
        let time = self
            .header
            .time
            .and_then(|at| Some(self.time(cell(at)?).map_err(|error| error.within(excerpt(&self.header.names[at])))));
        let fact = |(column, predicate): &(usize, String)| Cell {
            predicate: predicate.clone(),
            value: cell(*column).map(|text| self.value(*column, text)),
        };
        let cells = self.header.facts.iter().map(fact).collect();
        Ok((entity, Row { time: time.transpose()?, cells, ..Row::default() }))
    }

    fn time(&self, text: &str) -> Result<Time> {
        match text.parse::<f64>() {
            Ok(days) if SERIAL_DAYS.contains(&days) => ((days - SERIAL_OF_1970) * 86_400.0).round().to_string().parse(),
            _ => dates::read(text, self.order),
        }
    }

    /// One spelling for each date, number and truth value, so that saving a table another way changes no fact.
    fn value(&self, column: usize, text: &str) -> String {
        let column = &self.columns[column];
        let date = (!column.holds_other_than_dates).then(|| self.time(text).ok()).flatten();
        match date.map(|time| time.to_string()) {
            Some(time) => time.trim_end_matches("T00:00:00Z").to_owned(),
            None if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") => text.to_lowercase(),
            None => column.marks.read(text).unwrap_or_else(|| text.to_owned()),
        }
    }
}

/// Whether a row is about an entity, and is not the header again, a total, or a remark above or below the table.
fn is_record(header: &Header, number: u64, cells: &[String]) -> bool {
    let Some(first) = cells.iter().position(|cell| !cell.is_empty()) else { return false };
    let label = cells[first].to_lowercase();
    let is_margin = header.names.iter().position(|name| !name.is_empty()).is_none_or(|left| first <= left);
    let is_total = TOTALS.contains(&label.split(['(', ':']).next().unwrap_or_default().trim());
    let is_short = 2 * filled(cells) <= filled(&header.names) || cells.len() != header.names.len();
    let is_remark =
        label.ends_with(':') || label.starts_with('#') || REMARKS.iter().any(|start| label.starts_with(start));
    let is_rule = cells.iter().all(|cell| cell.chars().all(|c| "-=_:".contains(c)));
    let is_footer = is_margin && (filled(cells) == 1 || is_total || (is_remark && is_short));
    number > header.number
        && !is_footer
        && !is_rule
        && !cells.iter().zip(&header.names).all(|(cell, name)| cell == name)
}
