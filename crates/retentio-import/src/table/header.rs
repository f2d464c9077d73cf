//! Finding the header among a report's title rows, and what its columns are for.
//!
//! Which column names the entity is decided from the header alone, so that next month's table names the same ones.

use retentio::{Error, Result};

use super::grid;
use crate::Options;
use crate::text::{excerpt, snake_case};

/// The header comes within so many rows.
pub(super) const SAMPLE_ROWS: usize = 50;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// The columns that can name an entity, best first. Two that are joined by `+` name it together.
const IDS: [&str; 44] = [
    "id",
    "entity",
    "entity_id",
    "record_id",
    "contact_id",
    "customer_id",
    "client_id",
    "lead_id",
    "user_id",
    "person_id",
    "member_id",
    "customer_number",
    "customer_no",
    "account_number",
    "kundennummer",
    "kunden_nr",
    "kundennr",
    "identifiant",
    "id_client",
    "id_cliente",
    "uuid",
    "email",
    "e_mail",
    "email_address",
    "e_mail_address",
    "courriel",
    "correo",
    "full_name",
    "first_name+last_name",
    "firstname+lastname",
    "given_name+family_name",
    "vorname+nachname",
    "vorname+name",
    "prénom+nom",
    "nombre+apellido",
    "nombre+apellidos",
    "name",
    "contact_name",
    "customer_name",
    "nom",
    "nombre",
    "account_id",
    "account_name",
    "company_name",
];
/// The columns that say when a row was last changed.
const TIMES: [&str; 9] = [
    "updated_at",
    "updated",
    "last_updated",
    "modified_at",
    "last_modified",
    "last_modified_date",
    "modified_time",
    "as_of",
    "valid_from",
];

pub(super) type Sample = Vec<(u64, Vec<String>)>;

pub(super) struct Header {
    /// Its row's number.
    pub number: u64,
    pub names: Vec<String>,
    pub ids: Vec<usize>,
    pub time: Option<usize>,
    /// Each column that gives facts, with its predicate.
    pub facts: Vec<(usize, String)>,
}

pub(super) fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The delimiter under which a text that starts so is a table, if it is one.
pub(crate) fn delimiter(head: &str) -> Option<u8> {
    let score = |delimiter: u8| {
        let mut rows = Sample::new();
        let read = grid::delimited(head.as_bytes(), delimiter, &mut |number, row| {
            rows.extend((filled(&row) > 0 && rows.len() < SAMPLE_ROWS).then_some((number, row)));
            Ok(())
        });
        let at = read.ok().and_then(|()| find(&rows))?;
        let (header, below) = (&rows[at].1, &rows[at + 1..]);
        let as_wide = below.iter().filter(|(_, row)| row.len() == header.len()).count();
        let split = below.iter().filter(|(_, row)| row.len() > 1).count();
        let is_named = own_ids(header).is_some();
        (2 * as_wide > below.len() || (is_named && (split > 0 || below.is_empty()))).then_some((
            is_named,
            as_wide > 0,
            filled(header),
            delimiter,
        ))
    };
    DELIMITERS.into_iter().filter_map(score).max().map(|(.., delimiter)| delimiter)
}

/// The place of the first row that is about as full as any, and reads as names.
pub(super) fn find(rows: &Sample) -> Option<usize> {
    let most = rows.iter().map(|(_, row)| filled(row)).max()?;
    let is_name = |cell: &String| cell.is_empty() || (cell.len() <= 200 && cell.contains(char::is_alphabetic));
    let is_sentence =
        |cell: &String| cell.contains(": ") || (cell.ends_with(['.', '!']) && cell.split(' ').count() > 2);
    let is_header = |row: &[String]| {
        let is_mostly_names = 2 * row.iter().filter(|cell| is_name(cell)).count() > row.len();
        filled(row) >= 2 && is_mostly_names && !row.iter().find(|cell| !cell.is_empty()).is_some_and(is_sentence)
    };
    let named = |row: &[String]| is_header(row) && own_ids(row).is_some() && 2 * filled(row) > most;
    let full = |row: &[String]| is_header(row) && filled(row) + usize::from(most > 3) >= most;
    rows.iter().position(|(_, row)| named(row)).or_else(|| rows.iter().position(|(_, row)| full(row)))
}

/// Names are the same whatever their case, spaces and punctuation.
pub(super) fn column(names: &[String], wanted: &str) -> Option<usize> {
    let bare = |name: &str| name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let wanted = Some(bare(wanted)).filter(|wanted| !wanted.is_empty())?;
    names.iter().position(|name| bare(name) == wanted)
}

pub(super) fn names_a_date(name: &str) -> bool {
    const WORDS: [&str; 16] = [
        "at", "on", "due", "since", "until", "start", "end", "created", "updated", "renewal", "renews", "expires",
        "expiry", "birthday", "deadline", "dob",
    ];
    let name = snake_case(name);
    let is_dated = |word: &str| ["date", "fecha"].contains(&word) || word.ends_with("datum");
    name.split('_').any(is_dated) || name.rsplit('_').next().is_some_and(|last| WORDS.contains(&last))
}

fn own_ids(names: &[String]) -> Option<Vec<usize>> {
    let known = |id: &&str| id.split('+').map(|part| column(names, part)).collect::<Option<Vec<_>>>();
    // The first column is the row's own id, where a later `account_id` would be another record's.
    let first =
        names.iter().position(|name| !name.is_empty()).filter(|&first| snake_case(&names[first]).ends_with("_id"));
    known(&IDS[0]).or(first.map(|first| vec![first])).or_else(|| IDS.iter().find_map(known))
}

impl Header {
    pub fn read(mut rows: Sample, options: &Options) -> Result<Self> {
        let at = match options.header_row {
            Some(wanted) => rows.iter().position(|&(number, _)| number == wanted),
            None => find(&rows),
        };
        let at = at.ok_or_else(|| Error::invalid("header", "no row names two or more columns; see `--header-row`"))?;
        let (number, names) = rows.swap_remove(at);
        let named = |flag: &str, wanted: &str| {
            column(&names, wanted).ok_or_else(|| {
                let known: Vec<String> = names.iter().take(40).map(|name| excerpt(name)).collect();
                Error::invalid(flag, format!("there is no column {}; there are {}", excerpt(wanted), known.join(", ")))
            })
        };
        let mut ids = options.id_column.iter().map(|name| named("id_column", name)).collect::<Result<Vec<_>>>()?;
        if ids.is_empty() {
            ids =
                own_ids(&names).unwrap_or_else(|| names.iter().position(|name| !name.is_empty()).into_iter().collect());
        }
        let time = options.date_column.as_deref().map(|name| named("date_column", name)).transpose()?;
        let time =
            time.or_else(|| TIMES.iter().find_map(|name| column(&names, name)).filter(|_| options.as_of.is_none()));

        let mut predicates: Vec<String> = names.iter().map(|name| snake_case(name)).collect();
        // A name or an address that serves as the id is worth knowing too; a number is not.
        let is_number = |name: &str| matches!(name.rsplit('_').next(), Some("id" | "uuid" | "entity"));
        let unread: Vec<usize> = ids.iter().copied().filter(|&id| is_number(&predicates[id])).chain(time).collect();
        unread.into_iter().for_each(|column| predicates[column].clear());
        for pair in &options.map {
            let (name, predicate) =
                pair.rsplit_once('=').ok_or_else(|| Error::invalid("map", "give COLUMN=PREDICATE"))?;
            predicates[named("map", name)?] = snake_case(predicate);
        }
        let facts = predicates.into_iter().enumerate().filter(|(_, predicate)| !predicate.is_empty()).collect();
        Ok(Self { number, names, ids, time, facts })
    }
}
