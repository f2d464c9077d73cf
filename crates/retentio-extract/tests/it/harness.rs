//! Builds turns, and writes claims in a short form: `[subject: ][not |ends ]predicate[(topic)] object[ @day]`.

use std::sync::{Arc, LazyLock};

use retentio_core::ports::{Extraction, Extractor, Reading};
use retentio_core::{Claim, Effect, Episode, NewEpisode, Role};
use retentio_extract::{LocalExtractor, Table};
use retentio_models::{LocalReader, Precision};

pub const ENTITY: &str = "u1";
/// A Wednesday.
const NOW: &str = "2026-03-18T10:00:00Z";

pub fn episode(new: NewEpisode) -> Episode {
    new.into_episode(ENTITY, NOW.parse().unwrap(), 0.5)
}

pub fn turn(role: Role, content: &str) -> Episode {
    episode(NewEpisode::new(content).role(role))
}

pub fn reading(turns: &[Episode]) -> Reading<'_> {
    Reading { entity: ENTITY, entity_type: None, aliases: &[], earlier: &[], turns, facts: &[] }
}

pub fn extractor() -> &'static LocalExtractor {
    static BUILTIN: LazyLock<LocalExtractor> = LazyLock::new(|| extractor_of(Table::builtin()));
    &BUILTIN
}

pub fn extractor_of(table: Table) -> LocalExtractor {
    LocalExtractor::new(table, Arc::new(LocalReader::new(Precision::Int8)))
}

pub fn extract(reading: &Reading<'_>) -> Extraction {
    extractor().extract(reading).unwrap()
}

pub fn brief(extraction: &Extraction) -> String {
    extraction
        .findings
        .iter()
        .filter(|finding| finding.claim.confidence > 0.0)
        .map(|finding| short(&finding.claim))
        .collect::<Vec<_>>()
        .join("; ")
}

fn short(claim: &Claim) -> String {
    let subject = if claim.subject == ENTITY { String::new() } else { format!("{}: ", claim.subject) };
    let effect = match (claim.effect, claim.negated) {
        (Effect::Ends, _) => "ends ",
        (_, true) => "not ",
        _ => "",
    };
    let topic = claim.topic.as_ref().map(|topic| format!("({topic})")).unwrap_or_default();
    let day = claim.valid_from.map(|time| format!(" @{}", time.local().date())).unwrap_or_default();
    format!("{subject}{effect}{}{topic} {}{day}", claim.predicate, claim.object)
}
