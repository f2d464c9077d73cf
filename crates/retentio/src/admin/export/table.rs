//! Facts and episodes as one CSV table.

use retentio_core::Result;

use super::{Output, Part, label, printable};

pub(super) const COLUMNS: [&str; 13] = [
    "type",
    "entity",
    "id",
    "time",
    "until",
    "status",
    "session",
    "role",
    "subject",
    "predicate",
    "object",
    "confidence",
    "text",
];

pub(super) fn entity(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    let entity = part.scope().entity();
    for fact in part.facts()? {
        let (from, until) =
            (fact.valid_from.to_string(), fact.valid_until.map(|end| end.to_string()).unwrap_or_default());
        let (status, confidence, predicate) = (label(fact.status), format!("{:.2}", fact.confidence), relation(&fact));
        let when = ["fact", entity, &fact.id, &from, &until, &status];
        row(
            &[&when[..], &["", "", &fact.subject, &predicate, &fact.object, &confidence, &fact.text]].concat(),
            output,
        )?;
    }
    part.for_each_episode(|line| {
        let episode = line.episode;
        let status = match &episode {
            _ if episode.hidden => return Ok(()),
            _ if episode.expired => "expired",
            _ if episode.quarantined => "quarantined",
            _ if episode.revised_by.is_some() => "revised",
            _ => "current",
        };
        let (time, until) =
            (episode.time.to_string(), episode.expires_at.map(|end| end.to_string()).unwrap_or_default());
        let (session, name) = (episode.session.unwrap_or_default(), episode.name.unwrap_or_default());
        let when = ["episode", entity, &episode.id, &time, &until, status];
        row(&[&when[..], &[&session, episode.role.as_str(), &name, "", "", "", &episode.content]].concat(), output)
    })
}

/// The predicate, in a form that a negated fact does not share with its opposite.
pub(super) fn relation(fact: &retentio_core::Fact) -> String {
    if fact.negated { format!("not_{}", fact.predicate) } else { fact.predicate.clone() }
}

pub(super) fn row(cells: &[&str], output: &mut Output<'_>) -> Result<()> {
    output.put(&(cells.iter().map(|text| cell(text)).collect::<Vec<_>>().join(",") + "\n"))
}

/// An apostrophe in front makes a spreadsheet take a formula as text. Quoting whatever holds punctuation keeps the cell
/// whole where a spreadsheet splits at semicolons or tabs too.
fn cell(text: &str) -> String {
    let mut text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula || text.starts_with(['\t', '\n']) {
        text.insert(0, '\'');
    }
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "_.:-[]".contains(character));
    if is_plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}
