//! From a mark to typed claims: the stored predicate, a value of the right kind, its dates and its sentence.

use std::sync::LazyLock;

use regex::Regex;
use retentio_core::Role;
use retentio_core::fact::PLAIN_CONFIDENCE;
use retentio_core::marks::{Flag, Label, Mark, Span, Subject};
use retentio_core::name::Mentions;
use retentio_core::ports::Finding;
use retentio_core::predicate::LOGGED;
use retentio_core::when::Mention;
use retentio_core::{Claim, Effect};

use super::party::Party;
use super::{Scene, is_of_health, note};
use crate::english::lexicon::{Tag, Vocabulary, look_up};
use crate::english::morphology::{is_plural, singular};
use crate::resolve::dates::{Bearing, day_of, word_before};
use crate::resolve::wording::{in_third_person, sentence, with_article};
use crate::table::Trait;

/// In bytes. A longer value is a pasted text, and a longer clause has run on.
const LONGEST_VALUE: usize = 120;
const LONGEST_CLAUSE: usize = 400;
const LONGEST_TOPIC: usize = 200;

static OF_NAMING: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        r"(?i)\b(\w*names?|named|call(s|ed)?|i['’]?m|i am|this is|it['’]?s|go(es)? by|known as|here|speaking|who)\b";
    Regex::new(words).expect("the pattern is valid")
});
static OF_MEDICINE: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i)\d ?(mg|mcg|ml|units)\b|\b(med\w*|prescri\w+|dos(e|age)|pills?|tablets?|patient|pt|daily|nightly|rx|\w+ for (his|her|their))\b|\b(takes|is on|started|stopped)\b";
    Regex::new(words).expect("the pattern is valid")
});

/// Empty if the mark is of no typed label, or its subject or its value will not do.
pub fn findings(scene: &Scene<'_>, mark: &Mark) -> Vec<Finding> {
    let project = scene.project_of_part(mark);
    let label = match mark.label {
        _ if project.is_some() => Label::BuiltWith,
        // A person is not built with anything.
        Label::BuiltWith if matches!(mark.subject, Subject::Writer) => Label::Uses,
        label => label,
    };
    let Some(party) = project.or_else(|| scene.party(mark)) else { return Vec::new() };
    let maker = Maker { scene, mark, label, party: &party };
    let leans_back = mark.spans().any(|span| span.in_before);
    let claims = maker.claim().into_iter().flat_map(|claim| [Some(claim), maker.pet_name()]).flatten();
    let with_source = |claim| {
        let mut finding = scene.finding(claim, &mark.object, leans_back);
        finding.read.extend(party.from_turn.clone().filter(|id| !finding.read.contains(id)));
        finding
    };
    claims.map(with_source).collect()
}

struct Maker<'a> {
    scene: &'a Scene<'a>,
    mark: &'a Mark,
    label: Label,
    party: &'a Party,
}

impl Maker<'_> {
    fn claim(&self) -> Option<Claim> {
        let (scene, mark) = (self.scene, self.mark);
        let is_clause = matches!(
            self.label,
            Label::Rule | Label::Decision | Label::Problem | Label::Event | Label::ToDo | Label::Plans | Label::Goal
        );
        if mark.object.bytes.len() > if is_clause { LONGEST_CLAUSE } else { LONGEST_VALUE } {
            return None;
        }
        let mut claim = Claim {
            subject: self.party.key.clone(),
            negated: (mark.has(Flag::Not) || mark.has(Flag::Wrong))
                && !mark.has(Flag::Ends)
                && !self.is_the_right_value(),
            effect: if mark.has(Flag::Ends) { Effect::Ends } else { Effect::States },
            confidence: PLAIN_CONFIDENCE,
            ..Claim::default()
        };
        let remark = if is_clause { self.fill_clause(&mut claim)? } else { self.fill_value(&mut claim)? };
        self.date(&mut claim);
        if claim.text.is_empty() {
            claim.text = sentence(scene.table, &claim, &self.party.label, &self.as_said(&claim));
        }
        let is_in_object = |time: &&Span| !time.overlaps(&mark.object);
        let time = mark.time.as_ref().filter(is_in_object).map(|time| self.resolved(time));
        let time = time
            .map(|it| if it.ends_with(')') || scene.is_english { it.replace(" (", ", ").replace(')', "") } else { it });
        let remarks: Vec<String> = remark.into_iter().chain(time).collect();
        if !remarks.is_empty() {
            claim.text = format!("{} ({}).", claim.text.trim_end_matches('.'), remarks.join(", "));
        }
        // Square brackets mark a blank to fill in.
        let is_value = claim.object.contains(char::is_alphanumeric) && (is_clause || !claim.object.contains('['));
        (is_value && claim.topic.as_ref().is_none_or(|topic| topic.len() <= LONGEST_TOPIC)).then_some(claim)
    }

    /// In "I meant walnuts, not peanuts" and "it is Max's, not mine", the reader can take the right value for the
    /// mistake, and an allergy would be denied.
    fn is_the_right_value(&self) -> bool {
        let owner = if let Subject::Words(span) = &self.mark.subject { Some(span) } else { None };
        let is_set_against_another = |span: &Span| {
            let text = self.scene.shown.text_of(span);
            let after =
                text[span.bytes.end..].trim_start_matches("'s").trim_start_matches("’s").trim_start_matches([',', ' ']);
            let lead = word_before(text, span.bytes.start);
            lead == "meant" || after.starts_with("not ") && text[span.bytes.end..].contains(", not ") && lead != "not"
        };
        is_set_against_another(&self.mark.object) || owner.is_some_and(is_set_against_another)
    }

    /// Sets the predicate, topic and object of a short value. Returns what its sentence must add, if it is a value.
    fn fill_value(&self, claim: &mut Claim) -> Option<Option<String>> {
        let (table, mark) = (self.scene.table, self.mark);
        let value = self.value(&mark.object);
        let (lower, said_topic) = (value.to_lowercase(), mark.topic.as_ref().map(|topic| self.value(topic)));
        let topic = said_topic.as_ref().map(|topic| topic.to_lowercase());
        let topic = topic.map(|topic| table.topic_of(&topic).map_or(topic, str::to_owned));
        let has_head_in = |list: &str, words: &str| words.split(' ').any(|word| table.lists(list, word));
        let has_number =
            || lower.split([' ', '-']).any(|word| word.contains(char::is_numeric) || tag_of(word) == Tag::Number);
        let (mut remark, own_name, is_english) = (None, self.label.name(), self.scene.is_english);
        let (predicate, topic, object) = match (self.label, topic) {
            (Label::Note | Label::Tried | Label::Claim | Label::Forget, _) => return None,
            (Label::Age | Label::Spent | Label::Logged, _) if is_english && !has_number() => return None,
            // In "Thanks, Odile!" from someone with a name of their own, Odile is someone else.
            (Label::Name, _) if self.scene.is_addressed(&mark.object) => return None,
            (Label::Name, _) if !self.introduces(&lower) => return None,
            // A colleague who is "taking Harrowmere" has a new account.
            (Label::TakesMedication, _)
                if self.scene.turn.role == Role::Note && !self.has_a_word_of_medicine(&value) =>
            {
                return None;
            }
            (Label::HasCondition, _) if is_english && describes_a_patient(&lower) => {
                let is = Claim { predicate: "is".to_owned(), ..claim.clone() };
                claim.text = sentence(table, &is, &self.party.label, &value);
                ("has_condition", None, value)
            }
            (Label::Age, _) => (
                "age",
                None,
                lower.find("year").map_or(value, |at| lower[..at].trim_end_matches([' ', '-']).to_owned()),
            ),
            (Label::Studies, _)
                if has_head_in("school", &lower) && claim.effect == Effect::States && !claim.negated =>
            {
                claim.text = format!("{} studies at {value}.", self.party.label);
                ("studies", None, value)
            }
            (Label::Is, _) if table.lists("marital", &lower) => ("marital_status", None, value),
            (Label::Practises, _) if table.lists("sport", &lower) => ("plays", None, value),
            (Label::HasFamily, Some(relation)) if table.lists("partner", &relation) => {
                remark = said_topic.filter(|_| relation != "partner");
                ("has_partner", None, value)
            }
            (Label::HasContact, Some(role)) if has_head_in("contact", &role) => ("has_contact", Some(role), value),
            (Label::HasFamily | Label::HasContact, Some(relation)) => ("knows", Some(self.singular(&relation)), value),
            (Label::HasPet, _) => ("has_pet", None, self.singular(&value)),
            (Label::PrefersContactChannel, _) => {
                ("prefers_contact_channel", None, table.topic_of(&lower).map_or(value, str::to_owned))
            }
            (Label::Favourite, Some(kind)) => ("favourite", Some(self.singular(&kind)), value),
            (Label::Favourite, None) => ("likes", None, value),
            (Label::Habit, _) => {
                let often = said_topic?;
                claim.text = self.denied_or(claim, format!("{} has a habit: {value}, {often}.", self.party.label))?;
                ("frequency", Some(lower), often)
            }
            (Label::Detail, topic) => self.detail(claim, topic?, value)?,
            (Label::Spent, topic) => {
                remark = said_topic.map(|what| format!("on {what}"));
                ("spent", topic, value)
            }
            (Label::Logged, _) => {
                let what = said_topic.map(|what| format!(" ({what})")).unwrap_or_default();
                claim.text = self.denied_or(claim, format!("{}{LOGGED}{value}{what}.", self.party.label))?;
                ("event", Some(self.day()), format!("{value}{what}"))
            }
            (Label::HasContact, None) => return None,
            // A dose is not a topic, or "I stopped taking it" would not meet it.
            (Label::TakesMedication, _) => {
                remark = said_topic;
                ("takes_medication", None, value)
            }
            (Label::Prefers, _) => {
                remark = said_topic.map(|other| format!("over {other}"));
                ("prefers", None, value)
            }
            _ => (own_name.as_str(), None, value),
        };
        (claim.predicate, claim.topic, claim.object) = (predicate.to_owned(), topic, object);
        Some(remark)
    }

    /// A signature and a lone word are read as names too, and a speaker's own name is no news.
    fn introduces(&self, name: &str) -> bool {
        let scene = self.scene;
        let is_known =
            scene.turn.name.as_deref().is_some_and(|it| Mentions::of(it).has(name) && self.party.label == it);
        let asked = scene.before.map_or("", |turn| &turn.content);
        let texts = [scene.shown.text_of(&self.mark.object), asked];
        !is_known && (!scene.is_english || texts.iter().any(|text| OF_NAMING.is_match(text)))
    }

    fn has_a_word_of_medicine(&self, value: &str) -> bool {
        !self.scene.is_english || !value.starts_with(char::is_uppercase) || OF_MEDICINE.is_match(self.scene.shown.text)
    }

    /// A detail's predicate follows from the kind of its value.
    fn detail(
        &self,
        claim: &mut Claim,
        topic: String,
        value: String,
    ) -> Option<(&'static str, Option<String>, String)> {
        let (table, object) = (self.scene.table, &self.mark.object);
        let (first, lower) = (value.split(' ').next()?, value.to_lowercase());
        let is_number = first.trim_start_matches('~').chars().all(|it| it.is_ascii_digit() || it == ',')
            || tag_of(&first.to_lowercase()) == Tag::Number && first.chars().all(char::is_alphabetic);
        let is_money =
            value.contains(['$', '€', '£', '¥', '₹']) || lower.split(' ').any(|word| table.lists("currency", word));
        let head = topic.rsplit(' ').next()?;
        let said_topic = self.value(self.mark.topic.as_ref()?);
        let dates = self.scene.dates(object, self.bearing());
        let (predicate, value) = match dates.within(&object.bytes) {
            Some(_) => ("schedule", self.resolved(object)),
            None if is_money || table.lists("sum", head) || head == "budget" => ("amount", value),
            None if is_number
                && first == value
                && self.scene.is_english
                && is_plural(head)
                && tag_of(head) == Tag::Noun =>
            {
                return Some(("count", Some(topic), format!("{value} {said_topic}")));
            }
            None if table.lists("state", &lower) => ("status", value),
            None => ("detail", value),
        };
        // "Renews" and "we quoted" cannot follow "acme's".
        let is_nominal =
            |word| matches!(tag_of(word), Tag::Noun | Tag::Name | Tag::Adjective | Tag::Time | Tag::Number);
        if !topic.split(' ').all(is_nominal) || tag_of(head) == Tag::Adjective {
            claim.text = self.denied_or(claim, format!("{}: {said_topic}: {value}.", self.party.label))?;
        }
        Some((predicate, Some(topic), value))
    }

    /// Sets the predicate, topic and object of a clause. Returns what its sentence must add, if it will do.
    fn fill_clause(&self, claim: &mut Claim) -> Option<Option<String>> {
        let (scene, mark) = (self.scene, self.mark);
        claim.predicate = self.label.name();
        let words = match self.label {
            // Its identifiers and flags must stay as they are, and "Friday" in it is every Friday.
            Label::Rule => scene.shown.words(&mark.object).to_owned(),
            _ => self.resolved(&mark.object),
        };
        claim.object = if scene.is_english { in_lower_case(&words) } else { words.clone() };
        claim.reason = mark.topic.as_ref().map(|reason| scene.shown.words(reason).to_owned());
        match self.label {
            // Only a rule in the same words could be ended, so the sentence says more as a note.
            Label::Rule if claim.effect == Effect::Ends || claim.negated => return None,
            // One rule replaces another on its topic, and none is known, so it is a topic of its own.
            Label::Rule => claim.topic = Some(words[..words.floor_char_boundary(LONGEST_TOPIC / 2)].to_lowercase()),
            Label::Event if !note::stands_alone(scene, mark) => return None,
            Label::Event => {
                let dated = scene.dates(&mark.object, Bearing::Back);
                claim.topic = dated.within(&mark.object.bytes).map(day_of);
                claim.text = self.denied_or(claim, note::attributed(scene, mark, &words))?;
            }
            Label::ToDo | Label::Plans | Label::Goal => claim.object = in_third_person(&claim.object),
            _ => {}
        }
        Some(claim.reason.as_ref().filter(|_| self.label == Label::Decision).map(|reason| format!("reason: {reason}")))
    }

    /// A sentence that is not from a template cannot be turned into its denial.
    fn denied_or(&self, claim: &Claim, text: String) -> Option<String> {
        (!claim.negated && claim.effect == Effect::States).then_some(text)
    }

    fn pet_name(&self) -> Option<Claim> {
        let mark = self.mark;
        let name = mark.topic.as_ref().filter(|_| self.label == Label::HasPet && mark.flags.is_empty())?;
        let claim = Claim {
            subject: self.party.key.clone(),
            predicate: "pet_name".to_owned(),
            topic: Some(self.singular(&self.value(&mark.object).to_lowercase())),
            object: self.scene.shown.words(name).to_owned(),
            confidence: PLAIN_CONFIDENCE,
            ..Claim::default()
        };
        Some(Claim { text: sentence(self.scene.table, &claim, &self.party.label, &claim.object), ..claim })
    }

    fn bearing(&self) -> Bearing {
        match self.label {
            _ if self.mark.has(Flag::Ends) => Bearing::Back,
            Label::ToDo | Label::Plans | Label::Goal | Label::Detail => Bearing::Ahead,
            Label::Event | Label::Spent | Label::Logged => Bearing::Back,
            _ if self.mark.has(Flag::Temporary) => Bearing::Ahead,
            _ => Bearing::Either,
        }
    }

    fn resolved(&self, span: &Span) -> String {
        self.scene.dates(span, self.bearing()).resolved(span.bytes.clone())
    }

    /// The date that the mark's time names or, for a date or an event, that its object does.
    fn mention(&self, claim: &Claim) -> Option<(Mention, String)> {
        let is_dated_itself = claim.predicate == "schedule" || matches!(self.label, Label::Event | Label::Plans);
        let spans = self.mark.time.iter().chain(Some(&self.mark.object).filter(|_| is_dated_itself));
        spans.into_iter().find_map(|span| {
            let mention = self.scene.dates(span, self.bearing()).within(&span.bytes)?.clone();
            let lead = word_before(self.scene.shown.text_of(span), mention.span.start);
            Some((mention, lead))
        })
    }

    fn date(&self, claim: &mut Claim) {
        let Some((mention, lead)) = self.mention(claim) else { return };
        let now = self.scene.turn.time;
        let (is_ahead, is_over) = (mention.start > now, mention.end <= now);
        let is_start = matches!(lead.as_str(), "since" | "from" | "starting");
        let is_end =
            matches!(lead.as_str(), "until" | "till" | "through") || self.mark.has(Flag::Temporary) && !is_start;
        match self.label {
            // A task stays open when it is overdue, and an allergy or a medicine ends only when someone says so.
            Label::ToDo | Label::Goal | Label::Birthday | Label::Decision => {}
            Label::Rule => {
                let is_for_a_while = is_end || lead == "for" || mention.relative && !is_start && !is_ahead;
                claim.valid_until = (is_for_a_while && !is_over).then_some(mention.end);
            }
            label if is_of_health(label) => {}
            _ if claim.effect == Effect::Ends => claim.valid_from = is_over.then_some(mention.start),
            _ if is_end || self.scene.table.has_trait(&claim.predicate, Trait::Expires) => {
                claim.valid_until = (!is_over && !is_start).then_some(mention.end);
            }
            Label::Event | Label::Spent | Label::Logged if !is_ahead => claim.valid_from = Some(mention.start),
            // "I moved today" must come after what was said this morning.
            _ if is_over || is_ahead && is_start => claim.valid_from = Some(mention.start),
            _ => {}
        }
    }

    /// The day of something done, so that two of a kind stay apart.
    fn day(&self) -> String {
        let said = self.mention(&Claim::default()).map(|(mention, _)| day_of(&mention));
        said.unwrap_or_else(|| self.scene.turn.time.local().date().to_string())
    }

    fn value(&self, span: &Span) -> String {
        let words = self.scene.shown.words(span).trim_matches([',', ';', ':', '!', '?', '"', '“', '”']);
        if !self.scene.is_english {
            return words.to_owned();
        }
        let is_lead = |first: &str| ["a", "an", "my", "our"].contains(&first);
        let words = words.split_once(' ').filter(|(first, _)| is_lead(first)).map_or(words, |(_, rest)| rest);
        let starts_sentence = self.scene.around(span).start == span.bytes.start && !words.contains(' ');
        in_third_person(&if starts_sentence { in_lower_case(words) } else { words.to_owned() })
    }

    fn singular(&self, words: &str) -> String {
        if self.scene.is_english { singular(words) } else { words.to_owned() }
    }

    fn precedes_a_noun(&self) -> bool {
        let after = self.scene.shown.text_of(&self.mark.object)[self.mark.object.bytes.end..].strip_prefix(' ');
        let next = after.and_then(|after| after.split(|it: char| !it.is_alphabetic()).next());
        next.is_some_and(|word| !word.is_empty() && tag_of(word) == Tag::Noun)
    }

    /// The object with the article that it needs in a sentence.
    fn as_said(&self, claim: &Claim) -> String {
        let (object, span) = (&claim.object, &self.mark.object);
        let said = self.value(span);
        let is_many = object.split(' ').any(|word| is_plural(word) || tag_of(word) == Tag::Number);
        let is_counted = self.scene.table.has_trait(&claim.predicate, Trait::Countable)
            || claim.predicate == "has_family"
            || claim.predicate == "occupation" && !object.contains(" of ") && tag_of(object) != Tag::Verb;
        match word_before(self.scene.shown.text_of(span), span.bytes.start).as_str() {
            _ if !self.scene.is_english => object.clone(),
            _ if claim.predicate == "has_pet" && is_plural(&said) => said,
            _ if said != *object || claim.topic.is_some() => object.clone(),
            _ if is_counted && !is_many => with_article(object),
            "to" if matches!(self.label, Label::Likes | Label::Dislikes | Label::Prefers) => format!("to {object}"),
            "the" if claim.predicate == "has_family" || is_of_health(self.label) => object.clone(),
            // In "a 38-year-old" and "a Bonvoy member" the article is another word's.
            _ if self.label == Label::Age || self.precedes_a_noun() => object.clone(),
            lead @ ("a" | "an" | "the") => format!("{lead} {object}"),
            "my" | "our" if matches!(self.label, Label::Likes | Label::Dislikes | Label::WorksOn) => {
                format!("their {object}")
            }
            _ => object.clone(),
        }
    }
}

/// "Diabetic" and "20 weeks pregnant" follow "is", and not "has".
fn describes_a_patient(condition: &str) -> bool {
    let last = condition.rsplit([' ', '-']).next().unwrap_or_default();
    let has_ending = ["tic", "xic", "mic", "nant", "rant", "blind", "deaf"].iter().any(|ending| last.ends_with(ending));
    has_ending || condition == "hard of hearing"
}

fn tag_of(word: &str) -> Tag {
    look_up(word, &Vocabulary::default()).tag
}

/// Without a capital that only starts a sentence.
pub(super) fn in_lower_case(words: &str) -> String {
    let (first, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
    let lower = first.to_lowercase();
    let entry = look_up(&lower, &Vocabulary::default());
    let is_common = entry.known && !matches!(entry.tag, Tag::Name | Tag::Time) && lower != "i";
    let has_one_capital =
        !first.chars().skip(1).any(char::is_uppercase) && !rest.trim_start().starts_with(char::is_uppercase);
    if is_common && has_one_capital { lower + rest } else { words.to_owned() }
}
