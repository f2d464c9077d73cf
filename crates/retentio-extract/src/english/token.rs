//! Text as tagged words. Contractions are spelled out, and a quotation is one opaque name, so that nothing said inside
//! it is taken for the speaker's own words.

use std::ops::Range;

use super::lexicon::{self, Tag, Verb, Vocabulary};
use super::morphology::Form;

/// How far to look for the end of a quotation, in bytes.
const LONGEST_QUOTATION: usize = 4_000;
const LONGEST_SINGLE_QUOTATION: usize = 200;
const ABBREVIATIONS: &[&str] = &["dr", "mr", "mrs", "ms", "prof", "st", "mt", "jr", "sr", "vs", "e.g", "i.e", "approx"];

/// Chat spellings, and the words that they stand for.
const SPELLINGS: &[(&str, &str)] = &[
    ("im", "i am"),
    ("ive", "i have"),
    ("iam", "i am"),
    ("dont", "do not"),
    ("doesnt", "does not"),
    ("didnt", "did not"),
    ("cant", "can not"),
    ("cannot", "can not"),
    ("can't", "can not"),
    ("wont", "will not"),
    ("won't", "will not"),
    ("isnt", "is not"),
    ("arent", "are not"),
    ("wasnt", "was not"),
    ("havent", "have not"),
    ("hasnt", "has not"),
    ("wouldnt", "would not"),
    ("couldnt", "could not"),
    ("ain't", "am not"),
    ("thats", "that is"),
    ("whats", "what is"),
    ("hes", "he is"),
    ("shes", "she is"),
    ("theyre", "they are"),
    ("youre", "you are"),
    ("weve", "we have"),
    ("let's", "let us"),
    ("lets", "let us"),
    ("gonna", "going to"),
    ("wanna", "want to"),
    ("gotta", "have to"),
    ("mines", "mine is"),
    ("u", "you"),
    ("n", "and"),
    ("alot", "a lot"),
    ("r", "are"),
    ("ur", "your"),
    ("luv", "love"),
    ("favorit", "favourite"),
    ("favs", "favourite"),
    ("fav", "favourite"),
    ("fave", "favourite"),
    ("favorite", "favourite"),
    ("favorites", "favourite"),
    ("favourites", "favourite"),
    ("faves", "favourite"),
];
const CLITICS: [(&str, &str); 7] =
    [("n't", "not"), ("'m", "am"), ("'re", "are"), ("'ve", "have"), ("'ll", "will"), ("'d", "would"), ("'s", "'s")];

#[derive(Debug, Clone)]
pub struct Token {
    /// In lower case and spelled out.
    pub word: String,
    /// As it is to be shown: as written, but spelled out, and without a capital that only starts a sentence.
    pub shown: String,
    /// Where it is in the text.
    pub span: Range<usize>,
    pub tag: Tag,
    /// Its reading as a verb, if it has one.
    pub verb: Option<Verb>,
    /// The word list has it.
    pub known: bool,
}

impl Token {
    /// Whether it is one of these words, and not a name that is spelled alike.
    pub fn is(&self, words: &[&str]) -> bool {
        self.tag != Tag::Name && words.contains(&self.word.as_str())
    }

    pub fn is_verb(&self, lemmas: &[&str]) -> bool {
        self.verb.as_ref().is_some_and(|verb| lemmas.contains(&verb.lemma.as_str()))
    }

    pub fn form(&self) -> Option<Form> {
        self.verb.as_ref().map(|verb| verb.form)
    }

    pub fn is_noun(&self) -> bool {
        matches!(self.tag, Tag::Noun | Tag::Name)
    }

    /// A form of "be", "have" or "do" that can follow a subject, or a modal.
    pub fn is_auxiliary(&self) -> bool {
        self.tag == Tag::Modal
            || self.is(&["am", "is", "are", "was", "were", "have", "has", "had", "do", "does", "did"])
    }
}

/// Looks at tokens by position, where being past the end is just "no".
pub trait Tokens {
    fn word_is(&self, at: usize, words: &[&str]) -> bool;
    fn tag_is(&self, at: usize, tags: &[Tag]) -> bool;
    fn form_is(&self, at: usize, forms: &[Form]) -> bool;
    /// The first position from `at` on whose tag is not one of these.
    fn skip(&self, at: usize, tags: &[Tag]) -> usize;
}

impl Tokens for [Token] {
    fn word_is(&self, at: usize, words: &[&str]) -> bool {
        self.get(at).is_some_and(|token| token.is(words))
    }

    fn tag_is(&self, at: usize, tags: &[Tag]) -> bool {
        self.get(at).is_some_and(|token| tags.contains(&token.tag))
    }

    fn form_is(&self, at: usize, forms: &[Form]) -> bool {
        self.get(at).and_then(Token::form).is_some_and(|form| forms.contains(&form))
    }

    fn skip(&self, at: usize, tags: &[Tag]) -> usize {
        (at..self.len()).find(|&at| !self.tag_is(at, tags)).unwrap_or(self.len().max(at))
    }
}

/// The next word, mark or quotation in `text[from..to]`.
pub fn next_span(text: &str, from: usize, to: usize) -> Option<Range<usize>> {
    let rest = text[from..to].trim_start();
    let start = to - rest.len();
    let first = rest.chars().next()?;
    let follows_word = text[..start].ends_with(char::is_alphanumeric);
    let starts_amount =
        matches!(first, '$' | '€' | '£' | '~') && rest[first.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
    let length = match first {
        '"' | '“' | '«' if !follows_word => {
            quotation(rest, &['"', '”', '»'], LONGEST_QUOTATION).unwrap_or(rest.len())
        }
        '\'' | '‘' | '`' if !follows_word => {
            quotation(rest, &['\'', '’', '`'], LONGEST_SINGLE_QUOTATION).unwrap_or(first.len_utf8())
        }
        _ if first.is_alphanumeric() || starts_amount => word_length(rest),
        _ => first.len_utf8(),
    };
    Some(start..start + length)
}

fn quotation(text: &str, closers: &[char], longest: usize) -> Option<usize> {
    let within = text.char_indices().skip(1).take_while(|(at, _)| *at < longest);
    let mut ends = within.filter(|(_, mark)| closers.contains(mark)).map(|(at, mark)| at + mark.len_utf8());
    ends.find(|&end| !text[end..].starts_with(char::is_alphanumeric))
}

/// Keeps "Node.js", "C++", "1,300", "9:30", "gluten-free" and "a@b.org" whole.
fn word_length(text: &str) -> usize {
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        let next = text[at + character.len_utf8()..].chars().next().unwrap_or(' ');
        let continues = match character {
            _ if at == 0 || character.is_alphanumeric() => true,
            '\'' | '’' | '-' | '_' | '@' | '/' | '&' => next.is_alphanumeric(),
            '.' => {
                next.is_alphanumeric() && !(previous.is_lowercase() && next.is_uppercase())
                    || is_abbreviation(&text[..at])
            }
            ',' | ':' => previous.is_ascii_digit() && next.is_ascii_digit(),
            '+' | '#' | '%' => true,
            _ => false,
        };
        if !continues {
            return at;
        }
        previous = character;
    }
    text.len()
}

fn is_abbreviation(word: &str) -> bool {
    let is_initial = matches!(word.as_bytes(), [.., b'.', letter] if letter.is_ascii_uppercase());
    is_initial || word.len() <= 6 && ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word))
}

/// Tags the words of one sentence, found at `spans`.
pub fn tag(text: &str, spans: &[Range<usize>], extra: &Vocabulary) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(spans.len() + 4);
    for (index, span) in spans.iter().enumerate() {
        if tokens.last().is_some_and(|last| last.span.end >= span.end) {
            continue;
        }
        if let Some(title) = title(text, &spans[index..], extra) {
            tokens.push(fixed(&text[title.clone()], &text[title.clone()], &title, Tag::Name));
            continue;
        }
        let next = spans.get(index + 1).map_or("", |next| &text[next.clone()]);
        let written = match &text[span.clone()] {
            "its" if ["a", "an", "the", "my", "not", "called"].contains(&next) => "it's",
            written => written,
        };
        let opens = tokens.last().is_none_or(|last| last.is(&[":", "("]) && tokens.len() == 1 || last.is(&["-"]));
        if written.starts_with(|c: char| c.is_alphanumeric())
            || written.ends_with(|c: char| c.is_alphanumeric()) && written.starts_with(['$', '€', '£', '~'])
        {
            push_word(&mut tokens, written, span, opens, extra);
        } else if written.chars().nth(1).is_some() {
            let inner = written.trim_matches(['"', '“', '”', '«', '»', '\'', '‘', '’', '`', ',', '.']);
            tokens.push(fixed(&inner.to_lowercase(), inner, span, Tag::Name));
        } else if written == "&" {
            tokens.push(fixed("and", "&", span, Tag::Conjunction));
        } else if matches!(written, "'" | "’") && tokens.last().is_some_and(|last| last.word.ends_with('s')) {
            tokens.push(fixed("'s", "'", span, Tag::Genitive));
        } else if !matches!(written, "*" | "_") {
            tokens.push(fixed(written, written, span, Tag::Punctuation));
        }
    }
    for at in 0..tokens.len() {
        settle(&mut tokens, at, extra);
    }
    tokens
}

/// Where the longest known title is that the first of these words starts, in lower case.
fn title(text: &str, spans: &[Range<usize>], extra: &Vocabulary) -> Option<Range<usize>> {
    let first = spans.first()?;
    let titles = extra.titles.get(&text[first.clone()])?.iter();
    let ends = titles.filter(|title| text[first.start..].starts_with(*title)).map(|title| first.start + title.len());
    ends.filter(|&end| spans.iter().any(|span| span.end == end)).max().map(|end| first.start..end)
}

fn fixed(word: &str, shown: &str, span: &Range<usize>, tag: Tag) -> Token {
    Token { word: word.to_owned(), shown: shown.to_owned(), span: span.clone(), tag, verb: None, known: false }
}

fn looked_up(word: &str, span: &Range<usize>, extra: &Vocabulary) -> Token {
    let entry = lexicon::look_up(word, extra);
    Token { verb: entry.verb, known: entry.known, ..fixed(word, word, span, entry.tag) }
}

fn push_word(tokens: &mut Vec<Token>, written: &str, span: &Range<usize>, opens: bool, extra: &Vocabulary) {
    let lower = written.to_lowercase().replace('’', "'");
    let is_letter = written.len() == 1 && written != lower;
    if let Some((_, words)) = SPELLINGS.iter().find(|(spelling, _)| *spelling == lower && !is_letter) {
        return tokens.extend(words.split(' ').map(|word| looked_up(word, span, extra)));
    }
    let clitic = CLITICS.iter().find(|(ending, _)| lower.len() > ending.len() && lower.ends_with(ending));
    let cut = clitic.map_or(0, |(ending, _)| ending.len());
    let stem: String = written.chars().take(written.chars().count().saturating_sub(cut)).collect();
    let mut token = looked_up(&lower[..lower.len() - cut], span, extra);
    let goes_on_title = token.tag == Tag::Number && stem.starts_with(char::is_uppercase) && !opens;
    if goes_on_title || is_name(&token, &stem, opens) {
        token = Token { tag: Tag::Name, verb: None, shown: stem, ..token };
    } else if token.tag == Tag::Number
        || token.tag == Tag::Time && !opens
        || token.tag == Tag::Noun && stem.len() == 3 && !stem.contains(char::is_lowercase)
        || !token.known && !opens
    {
        token.shown = stem;
    }
    tokens.push(token);
    match clitic {
        Some((_, "'s")) => tokens.push(fixed("'s", "'s", span, Tag::Genitive)),
        Some((_, word)) => tokens.push(looked_up(word, span, extra)),
        None => {}
    }
}

fn is_name(token: &Token, written: &str, opens: bool) -> bool {
    let is_shouted = written.len() > 2 && !written.contains(char::is_lowercase);
    if !written.contains(char::is_uppercase)
        || token.word == "i"
        || matches!(token.tag, Tag::Time | Tag::Number | Tag::Filler)
    {
        return token.tag == Tag::Name;
    }
    match (token.known, opens) {
        (true, _) if token.tag == Tag::Name => true,
        (true, true) => false,
        (true, false) => !is_shouted && !matches!(token.word.as_str(), "my" | "we" | "am" | "if"),
        (false, true) => token.tag == Tag::Noun,
        (false, false) => true,
    }
}

/// Decides between the readings of a word that its neighbours can tell apart.
fn settle(tokens: &mut [Token], at: usize, extra: &Vocabulary) {
    let before = at.wrapping_sub(1);
    let next = tokens.skip(at + 1, &[Tag::Adverb]);
    let word = match tokens[at].word.as_str() {
        "'s" if tokens.word_is(next, &["been", "got"]) => "has",
        "'s" if tokens.tag_is(before, &[Tag::Pronoun, Tag::Wh, Tag::Determiner, Tag::Adverb])
            || tokens.word_is(before, &["name", "favourite"])
            || tokens.tag_is(at + 1, &[Tag::Adjective])
                && tokens.word_is(before, &["account"])
                && !tokens.tag_is(at + 2, &[Tag::Noun])
            || tokens.word_is(at + 1, &["a", "an", "the", "my", "not", "called", "named", "allergic"]) =>
        {
            "is"
        }
        "'s" if tokens.tag_is(before, &[Tag::Name])
            && !tokens.tag_is(at + 1, &[Tag::Noun, Tag::Name, Tag::Adjective, Tag::Verb, Tag::Time, Tag::Number]) =>
        {
            return tokens[at].tag = Tag::Name;
        }
        // "Mark lives in Leeds": a word that opens a sentence, has a capital and is followed by a verb.
        "mark" | "bill" | "will" | "rose" | "grace" | "hope" | "pat" | "rob" | "frank"
            if at == 0 && tokens.tag_is(1, &[Tag::Verb]) && tokens.form_is(1, &[Form::Third]) =>
        {
            let first = &mut tokens[0];
            first.shown[..1].make_ascii_uppercase();
            return (first.tag, first.verb) = (Tag::Name, None);
        }
        "way" if tokens.word_is(at + 1, &["too"]) => return tokens[at].tag = Tag::Adverb,
        "so" | "to" | "too" if tokens.word_is(at + 1, &["much", "many"]) => return tokens[at].tag = Tag::Determiner,
        "so" if tokens.get(before).is_some_and(|word| word.is_verb(&["be"])) => return tokens[at].tag = Tag::Adverb,
        "myself"
            if tokens.word_is(before, &["i"])
                || tokens.word_is(at + 1, &["a", "an"])
                || tokens.tag_is(before, &[Tag::Noun]) =>
        {
            return tokens[at].tag = Tag::Adverb;
        }
        "pretty" | "super"
            if tokens.tag_is(at + 1, &[Tag::Adjective, Tag::Preposition])
                && tokens.get(before).is_some_and(|word| word.is_verb(&["be"]))
                && !tokens.word_is(at + 1, &["of", "to"]) =>
        {
            return tokens[at].tag = Tag::Adverb;
        }
        "would" if tokens.form_is(next, &[Form::Past, Form::Participle]) => "had",
        "like" if tokens[at].tag == Tag::Verb => {
            let subject = (0..at).rev().find(|&at| tokens[at].tag != Tag::Adverb).map(|at| &tokens[at]);
            if subject
                .is_some_and(|word| word.is_verb(&["be", "feel", "look", "sound", "seem"]) || word.is(&["something"]))
            {
                (tokens[at].tag, tokens[at].verb) = (Tag::Preposition, None);
            }
            return;
        }
        "am" if tokens.tag_is(before, &[Tag::Number]) => return (tokens[at].tag, tokens[at].verb) = (Tag::Time, None),
        "may" if tokens[at].tag == Tag::Name && tokens.tag_is(before, &[Tag::Preposition, Tag::Number]) => {
            return tokens[at].tag = Tag::Time;
        }
        "her" if !tokens.tag_is(at + 1, &[Tag::Noun, Tag::Name, Tag::Adjective, Tag::Number]) => {
            return tokens[at].tag = Tag::Pronoun;
        }
        _ => return,
    };
    tokens[at] = looked_up(word, &tokens[at].span, extra);
}

/// The tokens as text, each changed or dropped by `word_for`.
pub fn join<'a>(tokens: &'a [Token], mut word_for: impl FnMut(usize, &'a Token) -> Option<String>) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let Some(word) = word_for(at, token) else { continue };
        let clings = token.word == "'s" || token.is(&[",", ")", ":"]) || text.ends_with('(');
        if !text.is_empty() && !clings {
            text.push(' ');
        }
        text.push_str(&word);
    }
    text
}

/// The tokens as they are shown.
pub fn show(tokens: &[Token]) -> String {
    join(tokens, |_, token| Some(token.shown.clone()))
}
