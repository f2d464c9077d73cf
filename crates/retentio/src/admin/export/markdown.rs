//! Memory for a person to read. Stored text is escaped, so that it cannot become a link, an image or HTML.

use retentio_core::{Fact, Result, Status, Time};

use super::{Output, Part, label, printable};

pub(super) fn entity(part: &Part<'_>, output: &mut Output<'_>) -> Result<()> {
    output.put(&format!("# {}\n\n", inline(part.scope().entity())))?;
    let (current, other): (Vec<Fact>, Vec<Fact>) =
        part.facts()?.into_iter().partition(|it| it.status == Status::Current);
    for (heading, facts) in [("Facts", current), ("Past, scheduled and disputed facts", other)] {
        if !facts.is_empty() {
            output.put(&format!("## {heading}\n\n{}\n", facts.iter().map(fact).collect::<String>()))?;
        }
    }
    let mut session = None;
    part.for_each_episode(|line| {
        let episode = line.episode;
        if episode.hidden || episode.expired {
            return Ok(());
        }
        if session.as_ref() != Some(&episode.session) {
            let name = episode.metadata.get("title").and_then(|title| title.as_str()).or(episode.session.as_deref());
            output
                .put(&name.map_or("## Episodes\n\n".to_owned(), |name| format!("## Session: {}\n\n", inline(name))))?;
            session = Some(episode.session.clone());
        }
        let marks = [
            (episode.quarantined, ", quarantined"),
            (episode.revised_by.is_some(), ", since revised"),
            (episode.private_to().is_some(), ", private"),
        ];
        let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        let quoted: String = escaped(&episode.content).lines().map(|line| format!("> {line}\n")).collect();
        let time = episode.time.local().strftime("%Y-%m-%d %H:%M");
        output.put(&format!("**{}**, {time}{marks}\n\n{quoted}\n", inline(episode.speaker())))
    })
}

fn fact(fact: &Fact) -> String {
    let date = |time: Time| time.local().date();
    let interval = match fact.valid_until {
        Some(end) => format!("{} to {}", date(fact.valid_from), date(end)),
        None => format!("from {}", date(fact.valid_from)),
    };
    let status = if fact.status == Status::Current { String::new() } else { format!("{}, ", label(fact.status)) };
    let reason = fact.reason.as_deref().map(|reason| format!("; {}", inline(reason))).unwrap_or_default();
    format!("- {} ({status}{interval}, confidence {:.2}{reason})\n", inline(&fact.text), fact.confidence)
}

fn inline(text: &str) -> String {
    escaped(text).replace('\n', " ")
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '\\' | '`' | '*' | '[' | ']' | '#' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
