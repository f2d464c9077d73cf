//! A clause put in the third person, for the text of its claim.

use super::line::Line;
use super::matcher::Match;
use crate::english::clause::{Clause, Subject};
use crate::english::lexicon::Tag;
use crate::english::morphology::{Form, is_plural, third_person};
use crate::english::token::Tokens;
use crate::resolve::dates::spell_date;
use crate::table::pattern::Element;

const LONGEST_RESTATEMENT: usize = 22;

/// The speaker's own clause, as another would say it. None if it has no verb to agree with the subject.
pub fn restate(line: &Line<'_>, clause: &Clause, found: &Match<'_>, subject: &str) -> Option<String> {
    let (tokens, verb) = (line.tokens, &clause.verb);
    let finite = tokens.get(verb.finite).filter(|_| verb.finite < verb.end)?;
    let is_several = subject.contains("'s ") && is_plural(subject.rsplit(' ').next()?);
    let form = finite.form().or((finite.word == verb.lemma).then_some(Form::Base));
    let (subject, verb_form) = match (&found.wording.pattern.subject[..], &clause.subject, form) {
        ([Element::Who(_)], _, Some(Form::Base)) if !is_several => (subject.to_owned(), third_person(&finite.word)),
        ([Element::Who(_)], _, Some(Form::Ing)) => (subject.to_owned(), format!("is {}", finite.word)),
        ([Element::Who(_)], ..) => (
            subject.to_owned(),
            if finite.is(&["were"]) && !is_several { "was".to_owned() } else { finite.word.clone() },
        ),
        (_, Subject::Said(words), _) if tokens[words.start].tag == Tag::Possessive => {
            (format!("{subject}'s {}", line.retold(words.start + 1..words.end)), finite.word.clone())
        }
        _ => return None,
    };
    let stops = |at: &usize| {
        let token = &tokens[*at];
        matches!(token.tag, Tag::Punctuation | Tag::Wh | Tag::Filler | Tag::Conjunction | Tag::Subordinator)
            && !token.is(&["since"])
            || token.is(&["it", "that", "them", "you", "your", "this", "these", "those"]) && !line.is_dated(*at)
    };
    let stops = |at: &usize| {
        stops(at)
            && !(tokens[*at].is(&["and"]) && tokens[at - 1].tag == Tag::Name && tokens.tag_is(at + 1, &[Tag::Name]))
    };
    let matched = found.end.max(verb.end);
    let mut end = (matched..clause.rest().end).find(stops).unwrap_or(clause.rest().end);
    if end > verb.end + LONGEST_RESTATEMENT {
        end = matched;
    }
    while end > matched
        && !line.is_dated(end - 1)
        && (tokens.tag_is(end - 1, &[Tag::Preposition, Tag::Determiner, Tag::Possessive, Tag::Subordinator])
            || tokens.tag_is(end - 1, &[Tag::Verb]) && tokens.word_is(end - 2, &["to"]))
    {
        end -= 1;
    }
    let date_elsewhere = line.date_in(&clause.extent).filter(|(words, _)| !(verb.start..end).contains(&words.start));
    let date = date_elsewhere
        .map(|(words, mention)| {
            match (words.start.saturating_sub(1)..words.end).any(|at| tokens[at].is(&["past", "since"])) {
                true => format!("since {}", spell_date(mention, true)),
                false => spell_date(mention, false),
            }
        })
        .unwrap_or_default();
    let parts = [subject, line.retold(verb.start..verb.finite), verb_form, line.retold(verb.finite + 1..end), date];
    Some(parts.iter().filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" ") + ".")
}
