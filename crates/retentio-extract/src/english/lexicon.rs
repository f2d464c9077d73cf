//! What a word can be, out of context: from `words.txt`, or else from its ending.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::morphology::{self, Form};

/// A part of speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Noun,
    Name,
    Adjective,
    Number,
    /// A unit of time, a day or a month.
    Time,
    /// Only a verb. Nouns and adjectives may be verbs too: see [`Entry::verb`].
    Verb,
    Modal,
    Adverb,
    Determiner,
    Possessive,
    /// The `'s` of "Ana's".
    Genitive,
    Pronoun,
    Preposition,
    Conjunction,
    Subordinator,
    Wh,
    Filler,
    Punctuation,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verb {
    pub lemma: String,
    pub form: Form,
}

pub struct Entry {
    pub tag: Tag,
    /// Its reading as a verb, if it has one.
    pub verb: Option<Verb>,
    /// It is listed, and not guessed.
    pub known: bool,
}

/// Words that `words.txt` may lack, in their base form.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    pub verbs: HashSet<String>,
    /// Common nouns, which text without capitals would otherwise have taken for names.
    pub nouns: HashSet<String>,
    /// Names made of common words, such as "green day", which only capitals would otherwise show. By first word.
    pub titles: HashMap<String, Vec<String>>,
}

#[derive(Default)]
struct Lexicon {
    tags: HashMap<&'static str, Tag>,
    verbs: HashMap<&'static str, (&'static str, Form)>,
}

const AUXILIARIES: [(&str, &str, Form); 17] = [
    ("be", "be", Form::Base),
    ("am", "be", Form::Base),
    ("are", "be", Form::Base),
    ("is", "be", Form::Third),
    ("was", "be", Form::Past),
    ("were", "be", Form::Past),
    ("been", "be", Form::Participle),
    ("being", "be", Form::Ing),
    ("have", "have", Form::Base),
    ("has", "have", Form::Third),
    ("had", "have", Form::Past),
    ("having", "have", Form::Ing),
    ("do", "do", Form::Base),
    ("does", "do", Form::Third),
    ("did", "do", Form::Past),
    ("done", "do", Form::Participle),
    ("doing", "do", Form::Ing),
];

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    lexicon.verbs.extend(AUXILIARIES.map(|(word, lemma, form)| (word, (lemma, form))));
    let mut tag = Tag::Noun;
    let lines = include_str!("words.txt").lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_ascii_whitespace) {
        if word.starts_with('[') {
            tag = section(word);
        } else if tag == Tag::Verb {
            let lemma = word.split(':').next().unwrap_or(word);
            for (inflected, form) in word.split(':').zip([Form::Base, Form::Past, Form::Participle]) {
                lexicon.verbs.entry(inflected).or_insert((lemma, form));
            }
            if word.split(':').nth(1) == Some(lemma) {
                lexicon.verbs.insert(lemma, (lemma, Form::BaseOrPast));
            }
        } else {
            lexicon.tags.entry(word).or_insert(tag);
        }
    }
    lexicon
});

fn section(heading: &str) -> Tag {
    match heading {
        "[determiner]" => Tag::Determiner,
        "[possessive]" => Tag::Possessive,
        "[pronoun]" => Tag::Pronoun,
        "[preposition]" => Tag::Preposition,
        "[conjunction]" => Tag::Conjunction,
        "[subordinator]" => Tag::Subordinator,
        "[wh]" => Tag::Wh,
        "[modal]" => Tag::Modal,
        "[adverb]" => Tag::Adverb,
        "[filler]" => Tag::Filler,
        "[number]" => Tag::Number,
        "[time]" => Tag::Time,
        "[adjective]" => Tag::Adjective,
        "[noun]" => Tag::Noun,
        "[verb]" => Tag::Verb,
        "[name]" => Tag::Name,
        _ => unreachable!("words.txt has no section {heading}"),
    }
}

/// Looks up a word in lower case.
pub fn look_up(word: &str, extra: &Vocabulary) -> Entry {
    let verb = as_verb(word, extra);
    if let Some(tag) = listed_tag(word) {
        return Entry { tag, verb, known: true };
    }
    let is_noun =
        extra.nouns.contains(word) || word.ends_with('s') && extra.nouns.contains(&morphology::singular(word));
    match verb {
        Some(verb) => {
            // A verb that only a table knows may well be a noun too.
            let is_uninflected = matches!(verb.form, Form::Base | Form::Third);
            let may_be_noun = is_uninflected && (is_noun || !LEXICON.verbs.contains_key(verb.lemma.as_str()));
            Entry { tag: if may_be_noun { Tag::Noun } else { Tag::Verb }, verb: Some(verb), known: true }
        }
        None => {
            let tag = guess_tag(word);
            Entry { tag, verb: (tag == Tag::Verb).then(|| guess_verb(word)), known: is_noun }
        }
    }
}

fn guess_tag(word: &str) -> Tag {
    let ends = |endings: &[&str]| endings.iter().any(|end| word.len() > end.len() + 2 && word.ends_with(end));
    let is_numeral = word.trim_start_matches(['$', '€', '£', '~']).starts_with(|c: char| c.is_ascii_digit());
    match word.split_once('-') {
        Some((_, rest)) if is_numeral && rest.starts_with(char::is_alphabetic) => Tag::Adjective,
        _ if is_numeral => Tag::Number,
        Some(_) if word.split('-').all(|part| LEXICON.tags.get(part) == Some(&Tag::Number)) => Tag::Number,
        Some(_) if ends(&["ed", "free", "ly", "time", "term"]) => Tag::Adjective,
        Some(_) => Tag::Noun,
        None if ends(&["ly"]) && word != "italy" => Tag::Adverb,
        None if ends(&["ing", "ed"]) && !word.ends_with("eed") => Tag::Verb,
        None if ends(&["ful", "ous", "less", "able", "ical", "tive", "sive"]) => Tag::Adjective,
        None => Tag::Noun,
    }
}

/// The reading of an unlisted word that stands where only a verb can.
pub fn guess_verb(word: &str) -> Verb {
    let (lemma, form) = morphology::stems(word).into_iter().next().unwrap_or((word.to_owned(), Form::Base));
    Verb { lemma, form }
}

/// Whether a word says what something is like, or has a part in grammar, and so is not the name of anything.
pub fn describes(word: &str) -> bool {
    !matches!(look_up(word, &Vocabulary::default()).tag, Tag::Noun | Tag::Name | Tag::Number | Tag::Time)
}

/// Whether a word only holds a sentence together, as "the", "not" and "because" do.
pub fn is_grammar(word: &str) -> bool {
    let tag = look_up(word, &Vocabulary::default()).tag;
    !matches!(tag, Tag::Noun | Tag::Name | Tag::Number | Tag::Time | Tag::Adjective | Tag::Verb)
}

pub fn is_first_name(word: &str) -> bool {
    LEXICON.tags.get(word) == Some(&Tag::Name)
}

fn listed_tag(word: &str) -> Option<Tag> {
    if let Some(&tag) = LEXICON.tags.get(word) {
        return Some(tag);
    }
    let of_singular = || LEXICON.tags.get(morphology::singular(word).as_str()).copied();
    let plural = word.ends_with('s').then(of_singular).flatten().filter(|tag| matches!(tag, Tag::Noun | Tag::Time));
    plural.or_else(|| {
        let stem = word.strip_suffix("er").or(word.strip_suffix("est"))?;
        let mut stems = morphology::undo_spelling(stem).into_iter();
        let is_graded = stems.any(|stem| LEXICON.tags.get(stem.as_str()) == Some(&Tag::Adjective));
        (is_graded && !matches!(word, "owner" | "cleaner" | "dryer" | "opener")).then_some(Tag::Adjective)
    })
}

fn as_verb(word: &str, extra: &Vocabulary) -> Option<Verb> {
    if let Some(&(lemma, form)) = LEXICON.verbs.get(word) {
        return Some(Verb { lemma: lemma.to_owned(), form });
    }
    if extra.verbs.contains(word) {
        return Some(Verb { lemma: word.to_owned(), form: Form::Base });
    }
    let is_base = |stem: &str| {
        !matches!(stem, "be" | "do")
            && (LEXICON.verbs.get(stem).is_some_and(|(lemma, _)| *lemma == stem) || extra.verbs.contains(stem))
    };
    morphology::stems(word).into_iter().find(|(stem, _)| is_base(stem)).map(|(lemma, form)| Verb { lemma, form })
}
