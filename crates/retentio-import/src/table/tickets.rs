//! A help desk's table. Each row is a ticket, and becomes an episode of its account.

use std::collections::HashMap;

use retentio::{Error, NewEpisode, Result};
use retentio_core::id;

use super::Table;
use super::header::{Header, column};
use crate::Options;
use crate::loader::Loader;

/// The names that each column goes by, best first.
const NUMBERS: [&str; 12] = [
    "ticket_id",
    "ticket_number",
    "ticket_no",
    "ticket_nr",
    "ticket_ref",
    "ticket",
    "case_number",
    "case_id",
    "case_no",
    "issue_key",
    "incident_id",
    "conversation_id",
];
const PLAIN_NUMBERS: [&str; 5] = ["id", "number", "key", "ref", "reference"];
const SUBJECTS: [&str; 6] = ["subject", "ticket_subject", "betreff", "summary", "title", "issue"];
const BODIES: [&str; 9] =
    ["description", "ticket_description", "body", "message", "beschreibung", "details", "text", "comment", "notes"];
const ORGANISATIONS: [&str; 9] = [
    "account_id",
    "account",
    "account_name",
    "organization",
    "organisation",
    "organization_name",
    "company",
    "company_name",
    "firma",
];
const CUSTOMERS: [&str; 7] =
    ["entity", "customer_id", "customer", "customer_name", "client", "kunde", "customer_email"];
const REQUESTERS: [&str; 6] = ["requester", "requester_name", "contact_name", "contact", "reporter", "requester_email"];
const TIMES: [&str; 10] = [
    "created_at",
    "created",
    "created_time",
    "created_date",
    "date_created",
    "opened_at",
    "opened",
    "date_time_opened",
    "date",
    "datum",
];
const STATUSES: [&str; 3] = ["status", "ticket_status", "state"];
const RESOLUTIONS: [&str; 3] = ["resolution", "resolution_notes", "solution"];

pub(super) struct Tickets {
    number: Option<usize>,
    /// The columns that name the entity. With none, the caller does.
    accounts: Vec<usize>,
    is_organisation: bool,
    words: Vec<usize>,
    /// Those that change as a ticket goes on. They are in its text, so that a change is a revision.
    progress: Vec<usize>,
    requester: Option<usize>,
    status: Option<usize>,
    time: Option<usize>,
    /// The different rows of each ticket so far, as digests.
    rows: HashMap<[u8; 16], HashMap<[u8; 16], usize>>,
}

impl Tickets {
    /// None if the table is of something else. Contacts have a title and a description too.
    pub fn under(header: &Header, options: &Options) -> Option<Self> {
        let find = |names: &[&str]| names.iter().find_map(|name| column(&header.names, name));
        let words: Vec<usize> = find(&SUBJECTS).into_iter().chain(find(&BODIES)).collect();
        let (status, requester) = (find(&STATUSES), find(&REQUESTERS));
        let is_a_desks =
            find(&SUBJECTS[..3]).is_some() && status.is_some() || find(&["priority"]).and(requester).is_some();
        let number = find(&NUMBERS).or(find(&PLAIN_NUMBERS));
        let is_by_number = !options.id_column.is_empty() && number.is_some_and(|number| header.ids == [number]);
        if words.is_empty() || is_by_number || find(&NUMBERS).is_none() && !is_a_desks {
            return None;
        }
        let account = find(&ORGANISATIONS).or(find(&CUSTOMERS)).or(requester.filter(|_| options.entity.is_none()));
        let accounts = if options.id_column.is_empty() { account.into_iter().collect() } else { header.ids.clone() };
        Some(Self {
            is_organisation: find(&ORGANISATIONS).is_some_and(|column| accounts == [column]),
            progress: status.into_iter().chain(find(&RESOLUTIONS)).collect(),
            time: if options.date_column.is_some() { header.time } else { find(&TIMES).or(header.time) },
            requester: requester.filter(|column| !accounts.contains(column)),
            rows: HashMap::new(),
            number,
            accounts,
            words,
            status,
        })
    }

    pub fn store(&mut self, table: &Table, place: &str, cells: &[String], loader: &mut Loader<'_>) -> Result<()> {
        let Some((entity, mut episode)) = loader.or_skip(place, self.episode(table, cells, loader.options)) else {
            return Ok(());
        };
        if let Some(number) = &mut episode.external_id {
            // A ticket may have a row for each comment, and those must not revise one another.
            let rows = self
                .rows
                .entry(id::digest(&[entity.as_deref().unwrap_or("").as_bytes(), number.as_bytes()]))
                .or_default();
            let next = rows.len();
            if let place @ 1.. = *rows.entry(id::digest(&[episode.content.as_bytes()])).or_insert(next) {
                *number = format!("{number}#{place}");
            }
        }
        loader.revisable(entity.as_deref(), place, episode)
    }

    fn episode(&self, table: &Table, cells: &[String], options: &Options) -> Result<(Option<String>, NewEpisode)> {
        table.check_width(cells)?;
        let names = &table.header.names;
        let cell = |column: &usize| cells.get(*column).map(String::as_str).filter(|cell| !cell.is_empty());
        let entity =
            Some(self.accounts.iter().filter_map(cell).collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty());
        if entity.is_none() && !self.accounts.is_empty() && options.entity.is_none() {
            return Err(Error::invalid(
                &names[self.accounts[0]],
                "it is empty; fill it in, or pass `--entity` for such rows",
            ));
        }
        let progress = self.progress.iter().filter_map(|at| Some(format!("{}: {}", names[*at], cell(at)?)));
        let lines: Vec<String> = self.words.iter().filter_map(cell).map(str::to_owned).chain(progress).collect();
        let mut episode = NewEpisode::new(lines.join("\n")).kind("support_ticket");
        // A bare number could be the id of anything.
        let labelled = |it: &str| if it.parse::<u64>().is_ok() { format!("ticket {it}") } else { it.to_owned() };
        episode.external_id = self.number.iter().find_map(cell).map(labelled);
        episode.session.clone_from(&episode.external_id);
        episode.name = self.requester.iter().find_map(cell).map(str::to_owned);
        episode.outcome = self.status.iter().find_map(cell).map(str::to_lowercase);
        episode.entity_type = (self.is_organisation && entity.is_some()).then(|| "organisation".to_owned());
        episode.time = self.time.iter().find_map(cell).map(|text| table.time(text)).transpose()?.or(options.as_of);
        let shown = [&self.words[..], &self.progress, &self.accounts].concat();
        let others = table.header.facts.iter().filter(|(at, _)| !shown.contains(at));
        episode.metadata =
            others.filter_map(|(at, key)| Some((key.clone(), table.value(*at, cell(at)?).into()))).collect();
        Ok((entity, episode))
    }
}
