//! The language in which a table says what a predicate sounds like: `{who} [live|reside] in {object:place}`.

/// What a slot's words are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Object,
    Topic,
    /// The value that the object replaces.
    Old,
    /// Matched, and not kept.
    Ignored,
}

/// What a slot accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// A noun phrase that means something outside the conversation.
    Noun,
    /// A noun phrase that names a kind of thing, or has a name: not "my boss" or "the colours".
    General,
    /// Capitalised, or in text without capitals, not a common word.
    Name,
    /// A name, or in text without capitals, any few words that run to the end of their clause.
    Title,
    /// A person's name.
    Given,
    /// A noun phrase for something that can be touched, as far as its ending tells.
    Concrete,
    /// A noun phrase with an owner: "my keys", "Acme's website".
    Owned,
    /// A name, with the region that may follow it.
    Place,
    /// A number and what it counts.
    Counted,
    Number,
    /// A number that could be someone's age.
    Age,
    Money,
    /// A number and a unit.
    Measure,
    Frequency,
    /// A day, a date or a time of day.
    Time,
    /// "hiking", "to play chess"
    Activity,
    /// The words to the end of the clause.
    Rest,
    /// Any one word.
    Word,
    /// A noun phrase whose head is in this word list.
    Listed(String),
}

/// Who may be the subject.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Who {
    Anyone,
    /// The speaker or the entity.
    Me,
    /// Them, or someone whom they have introduced.
    Known,
    /// A project or a product.
    Thing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Element {
    /// One of these words. One that starts with `@` names a word list.
    Words {
        words: Vec<String>,
        optional: bool,
    },
    Slot {
        part: Part,
        kinds: Vec<Kind>,
    },
    Who(Who),
    /// "my", "their", "Ana's"
    Whose,
    /// A few words of any kind.
    Gap,
    /// The start of the sentence, after any "oh" or "no,".
    Start,
    /// The end of the clause, or a comma.
    End,
}

#[derive(Debug, Clone, Default)]
pub struct Pattern {
    /// Marked with `~`: it is to be trusted only in a short remark, whose every word is to the point.
    pub loose: bool,
    /// What must cover the clause's subject. A pattern with no verb has all its elements here.
    pub subject: Vec<Element>,
    /// Base forms, "-ing" forms for the progressive, or `*` for any verb of action.
    pub verbs: Vec<String>,
    /// The verb must be denied, and that denial is part of the meaning: `[not like]`.
    pub denied: bool,
    /// The verb must go on happening: `[keep fail]` is "keeps failing".
    pub repeated: bool,
    pub rest: Vec<Element>,
    /// Templates from after `=>`, which replace what the slots matched.
    pub topic: Option<String>,
    pub object: Option<String>,
}

const VARIABLES: [&str; 6] = ["{object}", "{topic}", "{verb}", "{counted}", "{activity}", "{date}"];

impl Pattern {
    /// The error says what is wrong with it.
    pub fn parse(source: &str) -> Result<Self, String> {
        let (shape, result) = source.split_once("=>").map_or((source, None), |(shape, result)| (shape, Some(result)));
        let marked = shape.trim_start().strip_prefix('~');
        let shape = marked.unwrap_or(shape);
        let mut pattern = Self { loose: marked.is_some(), ..Self::default() };
        match shape.split_once('[') {
            Some((subject, tail)) => {
                let (verbs, rest) = tail.split_once(']').ok_or("its `[` has no `]`")?;
                let affirmed = verbs.trim().strip_prefix("not ");
                pattern.denied = affirmed.is_some();
                let once = verbs.trim().strip_prefix("keep ");
                pattern.repeated = once.is_some();
                pattern.verbs =
                    affirmed.or(once).unwrap_or(verbs).split('|').map(|verb| verb.trim().to_lowercase()).collect();
                (pattern.subject, pattern.rest) = (elements(subject)?, elements(rest)?);
            }
            None => pattern.subject = elements(shape)?,
        }
        if let Some(result) = result {
            let (topic, object) =
                result.split_once(':').map_or((None, result), |(topic, object)| (Some(topic), object));
            (pattern.topic, pattern.object) = (topic.map(template).transpose()?, Some(template(object)?));
        }
        pattern.check()?;
        Ok(pattern)
    }

    fn check(&self) -> Result<(), String> {
        let has_object = self.elements().any(|element| matches!(element, Element::Slot { part: Part::Object, .. }));
        let problem = if self.verbs.iter().any(|verb| verb.is_empty() || verb.contains(' ')) {
            "each verb is one word; put a particle after the brackets, as in `[give] up`"
        } else if self.elements().filter(|element| matches!(element, Element::Who(_) | Element::Whose)).count() > 1 {
            "it may have one {who} or one {whose}, and no more"
        } else if self.elements().any(|element| matches!(element, Element::Who(_)))
            && (self.subject.len() != 1 && !self.verbs.is_empty()
                || !matches!(self.subject.first(), Some(Element::Who(_))))
        {
            "{who} comes first, and alone before the verb, as in `{who} [keep] {object}`"
        } else if self.subject.is_empty() {
            "it needs a subject before the verb, such as {who}"
        } else if !has_object && self.object.as_ref().is_none_or(|object| object.contains("{object}")) {
            "it needs an {object}, or a fixed one after `=>`"
        } else if self.elements().count() > 16
            || self.elements().filter(|element| **element == Element::Gap).count() > 2
        {
            "it is too long; use at most 16 parts and two gaps"
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.subject.iter().chain(&self.rest)
    }

    /// The word lists that it names.
    pub fn lists(&self) -> Vec<&str> {
        let mut lists = Vec::new();
        for element in self.elements() {
            match element {
                Element::Words { words, .. } => lists.extend(words.iter().filter_map(|word| word.strip_prefix('@'))),
                Element::Slot { kinds, .. } => lists.extend(kinds.iter().filter_map(|kind| match kind {
                    Kind::Listed(list) => Some(list.as_str()),
                    _ => None,
                })),
                _ => {}
            }
        }
        lists
    }
}

fn template(source: &str) -> Result<String, String> {
    let unfilled = VARIABLES.iter().fold(source.to_owned(), |text, variable| text.replace(variable, ""));
    if source.trim().is_empty() || unfilled.contains(['{', '}']) {
        return Err(format!("after `=>` comes `object` or `topic: object`, in words and {}", VARIABLES.join(", ")));
    }
    Ok(source.trim().to_owned())
}

fn elements(source: &str) -> Result<Vec<Element>, String> {
    source.split_whitespace().map(element).collect()
}

fn element(source: &str) -> Result<Element, String> {
    let Some(slot) = source.strip_prefix('{').and_then(|slot| slot.strip_suffix('}')) else {
        return match source {
            "..." => Ok(Element::Gap),
            "^" => Ok(Element::Start),
            "$" => Ok(Element::End),
            _ if source.contains(['{', '}', '[', ']']) => {
                Err(format!("`{source}` is neither a word nor a slot; a slot has no spaces inside"))
            }
            _ => {
                let words = source.trim_end_matches('?').split('|').map(str::to_lowercase).collect();
                Ok(Element::Words { words, optional: source.ends_with('?') })
            }
        };
    };
    let (name, kinds) = slot.split_once(':').unwrap_or((slot, "noun"));
    let part = match (name, kinds) {
        ("who", "noun") => return Ok(Element::Who(Who::Anyone)),
        ("who", "me") => return Ok(Element::Who(Who::Me)),
        ("who", "known") => return Ok(Element::Who(Who::Known)),
        ("who", "thing") => return Ok(Element::Who(Who::Thing)),
        ("whose", "noun") => return Ok(Element::Whose),
        ("object", _) => Part::Object,
        ("topic", _) => Part::Topic,
        ("old", _) => Part::Old,
        ("_", _) => Part::Ignored,
        _ => {
            return Err(format!(
                "`{source}` is not a slot; use who, who:me, who:known, who:thing, whose, object, topic, old or _"
            ));
        }
    };
    Ok(Element::Slot { part, kinds: kinds.split('|').map(kind).collect() })
}

fn kind(name: &str) -> Kind {
    match name {
        "noun" => Kind::Noun,
        "general" => Kind::General,
        "name" => Kind::Name,
        "title" => Kind::Title,
        "given" => Kind::Given,
        "concrete" => Kind::Concrete,
        "owned" => Kind::Owned,
        "age" => Kind::Age,
        "place" => Kind::Place,
        "counted" => Kind::Counted,
        "number" => Kind::Number,
        "money" => Kind::Money,
        "measure" => Kind::Measure,
        "frequency" => Kind::Frequency,
        "time" => Kind::Time,
        "activity" => Kind::Activity,
        "rest" => Kind::Rest,
        "word" => Kind::Word,
        list => Kind::Listed(list.to_owned()),
    }
}
