//! Who "I" and "we" are. Both extractors ask here, so that their claims land on the same subjects.

use retentio_core::fact::Setter;
use retentio_core::ports::Reading;
use retentio_core::{Episode, Role, name};

/// The word lists whose words, after "my", name someone.
pub const PEOPLE: [&str; 5] = ["relative", "partner", "acquaintance", "contact", "pet"];

/// The subject of what a turn says in the first person: the speaker's id, else their name, else the entity.
pub fn subject<'a>(reading: &Reading<'a>, turn: &'a Episode) -> &'a str {
    let mut names = turn.speaker_id.iter().chain(&turn.name);
    let is_other = turn.role == Role::User && !names.clone().any(|name| is_entity(reading, name));
    names.next().filter(|_| is_other).map_or(reading.entity, String::as_str)
}

/// What sentences call the speaker.
pub fn label(turn: &Episode) -> &str {
    turn.name.as_deref().or(turn.speaker_id.as_deref()).unwrap_or("The user")
}

/// Who wrote a note, if that is known, as a subject and as sentences call them: a colleague, or else an agent.
pub fn author(note: &Episode) -> Option<(&str, &str)> {
    let key = note.speaker_id.as_deref().or(note.name.as_deref()).or(note.agent.as_deref())?;
    Some((key, note.name.as_deref().unwrap_or(key)))
}

/// What sentences call the entity.
pub fn entity_label<'a>(reading: &Reading<'a>) -> &'a str {
    if is_group(reading) { reading.entity } else { "The user" }
}

/// Whether the entity is not a person, so that "we" means it.
pub fn is_group(reading: &Reading<'_>) -> bool {
    is_a_group(reading.entity_type)
}

pub fn is_a_group(entity_type: Option<&str>) -> bool {
    entity_type.is_some_and(|kind| !["person", "user"].contains(&kind.to_lowercase().as_str()))
}

/// Whether a name is the entity's id or one of its aliases.
pub fn is_entity(reading: &Reading<'_>, written: &str) -> bool {
    let key = name::key(written);
    key == name::key(reading.entity) || reading.aliases.iter().any(|alias| name::key(alias) == key)
}

/// Who a rule of an organisation or a project is by. A person's rules are their own, and need none.
pub fn setter(reading: &Reading<'_>, turn: &Episode) -> Option<Setter> {
    let speaker = Some(subject(reading, turn)).filter(|speaker| *speaker != reading.entity).map(name::key);
    let name = match turn.role {
        Role::User => turn.name.as_deref().or(turn.speaker_id.as_deref()).unwrap_or("the user"),
        Role::Note => author(turn).map_or("a note", |(_, name)| name),
        _ => "a tool",
    };
    is_group(reading).then(|| Setter { name: name.to_owned(), speaker })
}
