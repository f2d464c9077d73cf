//! Regular endings, taken off and put on.

/// The form of a verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Base,
    /// "lives"
    Third,
    /// "lived", which may be a participle too.
    Past,
    /// "driven"
    Participle,
    Ing,
    /// "quit", "hit", "read"
    BaseOrPast,
}

const IRREGULAR_PLURALS: [(&str, &str); 6] = [
    ("child", "children"),
    ("person", "people"),
    ("man", "men"),
    ("woman", "women"),
    ("mouse", "mice"),
    ("foot", "feet"),
];
/// Singulars that the rule for "-ies" would get wrong.
const ENDS_IN_IE: [&str; 9] = ["movie", "cookie", "pie", "brownie", "smoothie", "veggie", "collie", "budgie", "yorkie"];

fn is_vowel(letter: u8) -> bool {
    b"aeiou".contains(&letter)
}

/// The base forms that an inflected verb might have, likeliest first.
pub fn stems(word: &str) -> Vec<(String, Form)> {
    for (ending, form) in [("ing", Form::Ing), ("ed", Form::Past)] {
        if let Some(stem) = word.strip_suffix(ending).filter(|stem| stem.len() >= 2) {
            return undo_spelling(stem).into_iter().map(|stem| (stem, form)).collect();
        }
    }
    if !is_plural(word) {
        return Vec::new();
    }
    vec![(singular(word), Form::Third)]
}

/// What a word might have been before an ending that starts with a vowel was put on: "swimm", "bak", "studi".
pub fn undo_spelling(stem: &str) -> Vec<String> {
    let (plain, with_e) = (stem.to_owned(), format!("{stem}e"));
    match stem.as_bytes() {
        [.., b'i'] => vec![format!("{}y", &stem[..stem.len() - 1]), with_e, plain],
        [.., first, last] if first == last && last.is_ascii() => {
            let undoubled = stem[..stem.len() - 1].to_owned();
            if b"lsfz".contains(last) { vec![plain, undoubled] } else { vec![undoubled, plain] }
        }
        _ if is_short_syllable(stem) || stem.ends_with(['v', 'z', 'c']) => vec![with_e, plain],
        _ => vec![plain, with_e],
    }
}

/// One syllable that ends in one vowel and one consonant, which doubles before an ending.
fn is_short_syllable(word: &str) -> bool {
    let vowels = word.bytes().filter(|&letter| is_vowel(letter)).count();
    let [.., vowel, last] = *word.as_bytes() else { return false };
    vowels == 1 && is_vowel(vowel) && last.is_ascii_alphabetic() && !b"wxy".contains(&last)
}

pub fn is_plural(noun: &str) -> bool {
    let is_regular = noun.len() > 2
        && noun.ends_with('s')
        && !["ss", "us", "sis", "tis", "nis", "ris", "his", "'s"].iter().any(|end| noun.ends_with(end));
    is_regular && !matches!(noun, "series" | "news" | "diabetes")
        || IRREGULAR_PLURALS.iter().any(|(_, plural)| *plural == noun)
}

pub fn singular(noun: &str) -> String {
    if let Some((singular, _)) = IRREGULAR_PLURALS.iter().find(|(_, plural)| *plural == noun) {
        return (*singular).to_owned();
    }
    let Some(stem) = noun.strip_suffix('s').filter(|_| is_plural(noun)) else { return noun.to_owned() };
    if let Some(root) = stem.strip_suffix("ie").filter(|root| root.len() > 1 && !ENDS_IN_IE.contains(&stem)) {
        return format!("{root}y");
    }
    let drops_e =
        ["che", "she", "sse", "xe", "goe", "atoe"].iter().any(|end| stem.ends_with(end)) && !stem.ends_with("dache");
    stem[..stem.len() - usize::from(drops_e)].to_owned()
}

pub fn plural(noun: &str) -> String {
    match IRREGULAR_PLURALS.iter().find(|(singular, _)| *singular == noun) {
        Some((_, plural)) => (*plural).to_owned(),
        None if is_plural(noun) || noun.ends_with("fish") => noun.to_owned(),
        None => with_s(noun),
    }
}

/// "live" as "she" would have it.
pub fn third_person(verb: &str) -> String {
    match verb {
        "be" | "am" | "are" => "is".to_owned(),
        "have" => "has".to_owned(),
        "do" | "go" => format!("{verb}es"),
        _ => with_s(verb),
    }
}

fn with_s(word: &str) -> String {
    match word.as_bytes() {
        [.., before, b'y'] if !is_vowel(*before) => format!("{}ies", &word[..word.len() - 1]),
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => format!("{word}es"),
        _ => format!("{word}s"),
    }
}

pub fn gerund(verb: &str) -> String {
    match verb.as_bytes() {
        [_, .., before, b'e'] if *before != b'e' => format!("{}ing", &verb[..verb.len() - 1]),
        [.., last] if is_short_syllable(verb) => format!("{verb}{}ing", char::from(*last)),
        _ => format!("{verb}ing"),
    }
}
