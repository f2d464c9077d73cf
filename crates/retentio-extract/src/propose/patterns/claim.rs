//! From a match to claims: short canonical values, an effect, dates, and a sentence in the third person.

use std::ops::Range;

use retentio_core::fact::PLAIN_CONFIDENCE;
use retentio_core::when::Mention;
use retentio_core::{Claim, Effect, Time};

use super::cast::Party;
use super::line::Line;
use super::matcher::{Filler, Match};
use super::restate::restate;
use crate::english::clause::Clause;
use crate::english::lexicon::Tag;
use crate::english::morphology::{Form, gerund, is_plural, plural, singular};
use crate::english::phrase::{Place, noun_phrase};
use crate::english::token::{Tokens, join};
use crate::english::verb_group::Tense;
use crate::resolve::dates::{day_of, spell_date};
use crate::resolve::wording::{sentence, with_article};
use crate::table::pattern::Kind;
use crate::table::{Group, Trait};

/// Of what is only taken for granted, as a dog is by "my dog".
const PASSING_CONFIDENCE: f64 = 0.65;
/// In bytes. A longer value is a pasted text or a quotation, and not a fact.
const LONGEST_VALUE: usize = 120;

/// The claims of one match, without their quotes. A match made in passing has no clause.
pub fn claims(line: &Line<'_>, clause: Option<&Clause>, found: &Match<'_>, party: &Party, said_at: Time) -> Vec<Claim> {
    let maker = Maker { line, clause, found, party, said_at };
    let Some(claim) = maker.claim() else { return Vec::new() };
    let replaced = found.old.filter(|_| !claim.negated && claim.effect == Effect::States).map(|old| {
        // "I prefer tea to coffee" denies the other value, and does not say that it ever held.
        let negated = found.wording.group == Group::States;
        let effect = if negated { Effect::States } else { Effect::Ends };
        let ended = Claim { object: maker.value(old), negated, effect, ..claim.clone() };
        Claim { text: sentence(line.table, &ended, &party.label, &ended.object), ..ended }
    });
    // Square brackets mark a blank to fill in.
    let is_value = |claim: &Claim| (1..=LONGEST_VALUE).contains(&claim.object.len()) && !claim.object.contains('[');
    replaced.into_iter().chain([claim]).filter(is_value).collect()
}

struct Maker<'a> {
    line: &'a Line<'a>,
    clause: Option<&'a Clause>,
    found: &'a Match<'a>,
    party: &'a Party,
    said_at: Time,
}

impl Maker<'_> {
    fn has(&self, wanted: Trait) -> bool {
        self.line.table.has_trait(&self.found.wording.predicate, wanted)
    }

    fn claim(&self) -> Option<Claim> {
        let (wording, tokens) = (self.found.wording, self.line.tokens);
        let tense = self.clause.map(|clause| clause.verb.tense);
        let is_over = wording.group == Group::Ends
            || tense == Some(Tense::Ceased)
            || wording.group == Group::States && tense == Some(Tense::Past) && !wording.pattern.denied;
        let is_denied = self.clause.is_some_and(|clause| clause.verb.negated) && !wording.pattern.denied;
        let has_none = self.found.object.is_some_and(|object| object.phrase.has_determiner(tokens, &["no"]));
        let object = match &wording.pattern.object {
            Some(template) => self.fill(template)?,
            None => self.value(self.found.object?),
        };
        let topic = match (&wording.pattern.topic, &wording.pattern.object) {
            (Some(template), _) => Some(self.fill(template)?),
            (None, Some(template)) if template.contains("{topic}") => None,
            (None, _) => self.found.topic.map(|topic| self.topic(topic)),
        };
        let mut claim = Claim {
            subject: self.party.key.clone(),
            predicate: wording.predicate.clone(),
            topic: topic.filter(|topic| !topic.is_empty()),
            object,
            negated: is_denied != self.found.excluded || has_none,
            effect: if is_over { Effect::Ends } else { Effect::States },
            confidence: if self.clause.is_some() && !wording.pattern.loose {
                PLAIN_CONFIDENCE
            } else {
                PASSING_CONFIDENCE
            },
            ..Claim::default()
        };
        let is_composed =
            wording.pattern.topic.is_some() || wording.pattern.object.is_some() && self.found.topic.is_some();
        let says_nothing = claim.negated && (is_over || is_composed || wording.pattern.denied);
        if says_nothing || claim.topic.as_ref().is_some_and(|topic| topic.len() > LONGEST_VALUE) {
            return None;
        }
        self.date(&mut claim)?;
        claim.text = self.text(&claim);
        if let Some((_, mention)) =
            self.mention().filter(|_| claim.valid_from > Some(self.said_at) && !self.has(Trait::Restated))
        {
            claim.text = format!("{}, from {}.", claim.text.trim_end_matches('.'), spell_date(mention, true));
        }
        Some(claim)
    }

    fn text(&self, claim: &Claim) -> String {
        let restated = self.clause.filter(|_| self.has(Trait::Restated) && !self.found.excluded);
        restated.and_then(|clause| restate(self.line, clause, self.found, &self.party.label)).unwrap_or_else(|| {
            let is_verbatim = self.found.wording.pattern.object.is_none() && !self.has(Trait::Canonical);
            let said = self.found.object.filter(|_| is_verbatim).map(|object| self.as_said(object));
            sentence(self.line.table, claim, &self.party.label, said.as_ref().unwrap_or(&claim.object))
        })
    }

    /// The value with the article that it needs in a sentence.
    fn as_said(&self, filler: Filler<'_>) -> String {
        let (tokens, phrase) = (self.line.tokens, filler.phrase);
        let (value, head) = (self.value(filler), &tokens[phrase.head()]);
        let lead = &tokens[phrase.start.saturating_sub(usize::from(phrase.start == phrase.core))..phrase.number];
        let is_led_by = |words: &[&str]| lead.iter().any(|token| token.is(words));
        let is_many = is_plural(&head.word) && head.tag != Tag::Name;
        let takes_no_article =
            matches!(filler.kind, Kind::Activity | Kind::Rest | Kind::Word | Kind::Time | Kind::Money);
        if takes_no_article || value.to_lowercase().starts_with("the ") || self.found.ends_in_noun(tokens) {
            value
        } else if is_many && self.has(Trait::Singular) {
            plural(&value)
        } else if !is_many && (self.has(Trait::Countable) || is_led_by(&["a", "an"])) {
            with_article(&value)
        } else if is_led_by(&["the"]) {
            format!("the {value}")
        } else if is_led_by(&["my", "our"]) {
            format!("their {value}")
        } else {
            value
        }
    }

    fn mention(&self) -> Option<&(Range<usize>, Mention)> {
        self.line.date_in(&self.clause?.extent)
    }

    /// Sets the claim's dates. None if the date shows that the pattern does not apply.
    fn date(&self, claim: &mut Claim) -> Option<()> {
        let (Some(clause), Some((words, mention))) = (self.clause, self.mention()) else { return Some(()) };
        let led_by = |leads: &[&str]| self.line.tokens.word_is(words.start.wrapping_sub(1), leads);
        let is_ahead = mention.start > self.said_at;
        let is_now = !is_ahead && mention.end > self.said_at;
        if self.has(Trait::Expires) {
            claim.valid_until =
                (mention.end > self.said_at && !led_by(&["every", "since", "from", "starting"])).then_some(mention.end);
            return Some(());
        }
        match (self.found.wording.group, clause.verb.tense) {
            (Group::Starts | Group::Ends, Tense::Progressive | Tense::Future) => {
                claim.valid_from = Some(Some(mention.start).filter(|_| is_ahead)?)
            }
            (Group::States, Tense::Past) if self.said_at.days_since(mention.start) < 60.0 => return None,
            (Group::States, Tense::Past) => claim.valid_from = led_by(&["until", "till"]).then_some(mention.start),
            (Group::States, Tense::Present | Tense::Progressive | Tense::Lasting) => {
                if led_by(&["until", "till", "through"]) {
                    claim.valid_until = is_ahead.then_some(mention.end);
                } else if led_by(&["since", "from", "starting", "of"]) && !is_now {
                    claim.valid_from = Some(mention.start);
                }
            }
            _ if is_ahead || led_by(&["for", "until", "by"]) => {}
            // "I moved today" must come after what was said this morning. An event supersedes nothing.
            _ if is_now && !self.has(Trait::Fallback) => {}
            _ => claim.valid_from = Some(mention.start),
        }
        Some(())
    }

    fn fill(&self, template: &str) -> Option<String> {
        let mut text = String::new();
        for (index, piece) in template.split(['{', '}']).enumerate() {
            text.push_str(&match piece {
                _ if index % 2 == 0 => piece.to_owned(),
                "object" => self.value(self.found.object?),
                "topic" => self.value(self.found.topic?),
                "verb" => self.verb()?,
                "counted" => self.counted()?,
                "activity" => self.activity()?,
                _ => self.day()?,
            });
        }
        Some(text)
    }

    /// A past verb as it was said, and any other in its base form.
    fn verb(&self) -> Option<String> {
        let verb = &self.clause?.verb;
        let main = &self.line.tokens.get(verb.end.checked_sub(1)?)?.word;
        Some(match verb.tense {
            Tense::Begun => format!("started {}", gerund(&verb.lemma)),
            Tense::Past | Tense::Perfect => main.clone(),
            _ => verb.lemma.clone(),
        })
    }

    /// The day of an event, so that two of a kind stay apart. Empty for "recently"; none if no time is given at all.
    fn day(&self) -> Option<String> {
        let clause = self.clause?;
        let Some((words, mention)) = self.mention() else {
            let is_recent = self.line.tokens[clause.extent.clone()].iter().any(|token| token.is(&["recently"]))
                || self.line.tokens[clause.verb.start..clause.verb.end]
                    .iter()
                    .any(|token| token.is(&["just", "finally"]));
            // With no date to make it useful, "signed up" or "had some delays" says too little.
            let is_telling = self.found.object.is_some_and(|object| {
                let words = &self.line.tokens[object.phrase.range()];
                words.len() > 2 || words.iter().any(|word| matches!(word.tag, Tag::Name | Tag::Possessive))
            });
            return (is_recent && (is_telling || self.line.style.is_short)).then(String::new);
        };
        let is_habit = self.line.tokens[clause.extent.clone()].iter().any(|token| token.is(&["every", "each"]));
        let is_when = !is_habit
            && mention.start <= self.said_at
            && !self.line.tokens.word_is(words.start.wrapping_sub(1), &["for", "until", "by", "since"]);
        is_when.then(|| day_of(mention))
    }

    /// What is counted, in the plural: "followers", or "instagram followers" for "followers on Instagram".
    fn counted(&self) -> Option<String> {
        let tokens = self.line.tokens;
        let phrase = self.found.topic.or(self.found.object)?.phrase;
        let site = (tokens.word_is(phrase.end, &["on"]) && tokens.tag_is(phrase.end + 1, &[Tag::Name]))
            .then(|| tokens[phrase.end + 1].word.clone());
        let names =
            tokens[phrase.core..phrase.head()].iter().filter(|token| token.is_noun()).map(|token| token.word.clone());
        let head = match tokens[phrase.head()].word.as_str() {
            "kid" | "kids" => "children".to_owned(),
            head => plural(head),
        };
        Some(site.into_iter().chain(names).chain([head]).collect::<Vec<_>>().join(" "))
    }

    /// What is done, in the fewest words: "swim" for "go swimming" too, "gym", "walk dog".
    fn activity(&self) -> Option<String> {
        let (clause, until) = (self.clause?, self.found.object?.phrase.start);
        let (tokens, verb) = (&self.line.tokens[..until], &clause.verb);
        if let Some(topic) = self.found.topic {
            return tokens[topic.phrase.head()].verb.clone().map(|verb| verb.lemma).or(Some(self.topic(topic)));
        }
        let is_light = self.line.table.lists("light", &verb.lemma);
        let start = tokens.skip(verb.end, if is_light { &[Tag::Adverb, Tag::Preposition] } else { &[Tag::Adverb] });
        let is_only_meant = !is_light
            && tokens.word_is(start, &["to"])
            && tokens.form_is(start + 1, &[Form::Base, Form::BaseOrPast])
            && !tokens.word_is(start + 1, &["work"])
            || verb.lemma == "try";
        if is_only_meant
            || is_light && tokens.word_is(verb.end, &["with"])
            || tokens.tag_is(start, &[Tag::Pronoun])
            || tokens.word_is(start, &["this", "that", "these", "those"])
        {
            return None;
        }
        let is_measure = |head: usize| {
            tokens[head].tag == Tag::Time
                || self.line.table.lists("unit", &tokens[head].word)
                || tokens[head].is(&["laps", "lengths"])
        };
        let Some(head) = noun_phrase(tokens, start, Place::Object)
            .map(|phrase| phrase.with_of(tokens).unwrap_or(phrase).head())
            .filter(|&head| !is_measure(head) && tokens[head].tag != Tag::Adjective)
        else {
            let particle = if tokens.word_is(verb.end, &["out"]) { " out" } else { "" };
            return (!is_light || !particle.is_empty()).then(|| format!("{}{particle}", verb.lemma));
        };
        let is_named_by_modifier = tokens[head]
            .is(&["class", "classes", "lesson", "lessons", "session", "sessions", "practice"])
            && head > start
            && (tokens[head - 1].is_noun() || tokens[head - 1].tag == Tag::Verb);
        let head = head - usize::from(is_named_by_modifier);
        let noun = match &tokens[head].verb {
            Some(verb) if verb.form == Form::Ing && is_light => verb.lemma.clone(),
            _ => singular(&tokens[head].word),
        };
        Some(if is_light { noun } else { format!("{} {noun}", verb.lemma) })
    }

    fn topic(&self, filler: Filler<'_>) -> String {
        let words = self.plain(filler).to_lowercase();
        let words = if self.has(Trait::SingularTopic) { singular(&words) } else { words };
        self.line
            .table
            .topic_of(&words)
            .filter(|_| !self.line.table.lists("channel", &words))
            .map_or(words.clone(), str::to_owned)
    }

    fn value(&self, filler: Filler<'_>) -> String {
        let (tokens, phrase) = (self.line.tokens, filler.phrase);
        let value = match filler.kind {
            Kind::Rest | Kind::Time | Kind::Frequency | Kind::Money | Kind::Measure | Kind::Number => {
                return self.line.retold(phrase.range());
            }
            Kind::Counted => return self.line.retold(phrase.number..phrase.end),
            Kind::Activity if tokens[phrase.start].is(&["to"]) => {
                format!("{} {}", gerund(&tokens[phrase.core].word), self.line.retold(phrase.core + 1..phrase.end))
                    .trim_end()
                    .to_owned()
            }
            Kind::Activity if tokens.form_is(phrase.core, &[Form::Ing]) => self.line.retold(phrase.core..phrase.end),
            _ => self.plain(filler),
        };
        if self.has(Trait::Canonical) {
            let filed = self
                .line
                .table
                .topic_of(&value.to_lowercase())
                .or(self.line.table.topic_of(&tokens[phrase.head()].word));
            return filed.map_or(value, str::to_owned);
        }
        if self.has(Trait::Singular) { singular(&value) } else { value }
    }

    /// A noun phrase without its determiner, its number and its praise.
    fn plain(&self, filler: Filler<'_>) -> String {
        let (tokens, phrase) = (self.line.tokens, filler.phrase);
        if let (Kind::Listed(list), true) = (filler.kind, self.has(Trait::Bare)) {
            let mut endings = (phrase.core..phrase.end).map(|start| self.line.lower(start..phrase.end));
            if let Some(listed) = endings.find(|words| self.line.table.lists(list, words)) {
                return listed;
            }
        }
        let is_fixed = matches!(filler.kind, Kind::Name | Kind::Title | Kind::Place)
            || matches!(filler.kind, Kind::Listed(list) if list == "region");
        let is_incidental = |at: &usize| {
            let token = &tokens[*at];
            let describes_pet = self.has(Trait::Singular)
                && token.tag == Tag::Adjective
                && !token.is(&["golden"])
                && !self.line.table.lists("colour", &token.word);
            !is_fixed
                && token.tag != Tag::Name
                && (describes_pet || token.word.ends_with("-old") || self.line.table.lists("incidental", &token.word))
        };
        let is_title =
            tokens[phrase.start].shown == "The" || phrase.is_counted() && tokens[phrase.core].tag == Tag::Name;
        let is_kept_whole = self.line.style.is_uncased
            && phrase.has_determiner(tokens, &["the"])
            && !self.has(Trait::Countable)
            && matches!(filler.kind, Kind::General | Kind::Noun)
            && !self.line.table.lists("scenery", &tokens[phrase.head()].word);
        let start = match (phrase.core..phrase.head()).find(|at| !is_incidental(at)) {
            _ if is_title => phrase.number,
            _ if is_kept_whole => phrase.core - 1,
            first => first.unwrap_or(phrase.head()),
        };
        join(&tokens[start..phrase.end], |_, token| Some(token.shown.clone()))
    }
}
