//! The day on which something is due or falls. It is read from a fact's own sentence, whoever wrote that.

use crate::predicate::{EVENT, NOTE, PLANS, PROBLEM, RULE, SPENT, TO_DO, UNDERTAKINGS};
use crate::time::DAY_SECONDS;
use crate::when::{self, Grain, Mention};
use crate::{Assertion, Time};

/// Words after which a date is a deadline, even if it has passed.
const OF_DEADLINES: [&str; 4] = ["by", "due", "before", "until"];
/// A longer value is not just a date.
const LONGEST_DATE: usize = 60;

/// Whether the day has gone by.
pub fn is_past(day: Time, now: Time) -> bool {
    day.plus_seconds(DAY_SECONDS) <= now
}

/// The date that a sentence about something to come is likeliest to mean.
pub fn due_in(text: &str, said_at: Time) -> Option<Mention> {
    let is_deadline = |mention: &Mention| {
        let lead = text[..mention.span.start].rsplit([' ', '(']).find(|word| !["", "on", "the"].contains(word));
        OF_DEADLINES.contains(&lead.unwrap_or_default())
    };
    let mentions = when::find_ahead(text, said_at).into_iter().filter(|mention| mention.grain != Grain::Year);
    let mentions: Vec<Mention> = mentions.filter(|it| it.end > said_at || is_deadline(it)).collect();
    mentions.iter().rfind(|it| is_deadline(it)).or(mentions.last()).cloned()
}

pub(super) fn due_of(assertion: &Assertion) -> Option<Time> {
    let (claim, said_at) = (&assertion.claim, assertion.said_at);
    claim.due.or_else(|| match claim.predicate.as_str() {
        PLANS => due_in(&claim.text, said_at).map(|mention| mention.start),
        // What is due in June is not late before the 30th.
        name if name == TO_DO || UNDERTAKINGS.contains(&name) => {
            due_in(&claim.text, said_at).map(|mention| mention.end.plus_seconds(-DAY_SECONDS))
        }
        NOTE | EVENT | RULE | PROBLEM | SPENT | "decision" | "birthday" | "frequency" | "name" => None,
        name => {
            let object = Some(claim.object.as_str()).filter(|it| it.len() <= LONGEST_DATE)?;
            let is_date = name == "schedule" || object.contains(|it: char| it.is_ascii_digit());
            let mention = when::find_ahead(object, said_at).pop().filter(|it| is_date && it.grain != Grain::Year)?;
            (name == "schedule" || 2 * mention.span.len() > object.len()).then_some(mention.start)
        }
    })
}
