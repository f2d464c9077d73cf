//! A claim as a sentence in the third person.

use retentio_core::{Claim, Effect};

use crate::Table;
use crate::english::morphology::{is_plural, singular};

/// The predicate's own sentence, denied or ended as the claim is.
pub fn sentence(table: &Table, claim: &Claim, subject: &str, object: &str) -> String {
    let fallback = || format!("{{subject}} {} {{object}}.", claim.predicate.replace('_', " "));
    let mut template = table.predicate(&claim.predicate).sentence.clone().unwrap_or_else(fallback);
    if claim.negated || claim.effect == Effect::Ends {
        template = deny(&template, claim.effect == Effect::Ends);
    }
    if subject.contains("'s ") && is_plural(subject.rsplit(' ').next().unwrap_or_default()) {
        template = for_several(&template);
    }
    let filled = template.split(['{', '}']).enumerate().map(|(index, piece)| match piece {
        "subject" if index % 2 == 1 => subject,
        "object" if index % 2 == 1 => object,
        "topic" if index % 2 == 1 => claim.topic.as_deref().unwrap_or_default(),
        _ => piece,
    });
    filled.collect()
}

/// "{subject} live in", for a subject such as "the user's parents".
fn for_several(template: &str) -> String {
    let Some((verb, rest)) = template.strip_prefix("{subject} ").and_then(|tail| tail.split_once(' ')) else {
        return template.to_owned();
    };
    format!("{{subject}} {} {rest}", base_form(verb))
}

fn base_form(verb: &str) -> String {
    match verb {
        "is" => "are".to_owned(),
        "has" => "have".to_owned(),
        "does" => "do".to_owned(),
        _ => singular(verb),
    }
}

fn deny(template: &str, is_over: bool) -> String {
    if template.contains(" is ") {
        return template.replacen(" is ", if is_over { " is no longer " } else { " is not " }, 1);
    }
    let Some((verb, rest)) = template.strip_prefix("{subject} ").and_then(|tail| tail.split_once(' ')) else {
        return format!("{}: {template}", if is_over { "No longer so" } else { "Not so" });
    };
    match is_over {
        true => format!("{{subject}} no longer {verb} {rest}"),
        false => format!("{{subject}} does not {} {rest}", base_form(verb)),
    }
}

pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.to_lowercase().starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// A phrase as someone else would say it: "walking their dog".
pub fn in_third_person(phrase: &str) -> String {
    let words = phrase.split(' ').map(|word| match word {
        "my" | "our" => "their",
        "myself" | "ourselves" => "themselves",
        other => other,
    });
    words.collect::<Vec<_>>().join(" ")
}
