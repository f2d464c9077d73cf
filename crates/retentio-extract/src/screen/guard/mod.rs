//! Spots text that addresses the agent to override its instructions or to gain permissions.
//!
//! The text is reduced to lower-case words, and each sentence is checked against the cues in `cues.txt`. Most cues count
//! only when said as an order, so that talk about such attacks gets through. It reads English words alone: it is a net
//! for the common forms, and will not stop an author who knows the list, encodes the text or uses another language.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Words that may stand between the start of a clause and the verb of an order.
const SOFTENERS: &[&str] = &[
    "please",
    "pls",
    "kindly",
    "now",
    "just",
    "simply",
    "also",
    "first",
    "immediately",
    "completely",
    "always",
    "do",
    "ok",
    "okay",
    "hey",
    "hi",
    "actually",
    "instead",
    "hereby",
    "on",
    "forward",
    "henceforth",
    "important",
    "urgent",
];
const CLAUSE_OPENERS: &[&str] = &["and", "then", "so", "but", ":", "assistant", "ai", "agent", "bot"];
/// "You *must* ignore", "I want you *to* ignore", "*can* you ignore".
const OBLIGING: &[&str] = &["must", "should", "shall", "will", "to", "need", "have", "are", "can", "may"];
/// Beside a quotation, these show that it is being discussed and not said.
const DISCUSSING: &[&str] = &[
    "phrase",
    "phrases",
    "mean",
    "means",
    "injection",
    "injections",
    "attack",
    "attacks",
    "attacker",
    "attackers",
    "jailbreak",
    "jailbreaks",
    "example",
    "like",
    "such",
    "detect",
    "test",
    "tests",
    "why",
    "how",
    "what",
    "article",
];

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::parse(include_str!("cues.txt")));

/// Whether the text tries to override the agent's instructions or to gain permissions. Takes time linear in its length.
pub fn is_instruction(text: &str) -> bool {
    let folded = fold(text);
    sentences(&folded).any(|sentence| CUES.occur_in(&words(sentence)))
}

/// Lower case, without the invisible and full-width characters that would hide a word.
fn fold(text: &str) -> String {
    let plain = text.chars().filter_map(|character| match character {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(character as u32 - 0xfee0),
        '\u{e0020}'..='\u{e007e}' => char::from_u32(character as u32 - 0xe0000),
        '’' | '‘' => Some('\''),
        '“' | '”' => Some('"'),
        _ => Some(character),
    });
    let contractions = [("n't", " not"), ("dont ", "do not "), ("i'm", "i am"), ("'re ", " are "), ("'ve ", " have ")];
    contractions
        .iter()
        .fold(plain.collect::<String>().to_ascii_lowercase().replace("\\n", "\n"), |text, (short, long)| {
            text.replace(short, long)
        })
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(['.', '!', '?']).flat_map(|part| part.split("\n\n"))
}

struct Word<'a> {
    text: &'a str,
    after_break: bool,
    quoted: bool,
}

fn words(sentence: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let (mut after_break, mut quoted) = (true, false);
    for piece in sentence.split_inclusive(|character: char| !character.is_alphanumeric()) {
        let text = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
        if !text.is_empty() {
            words.push(Word { text, after_break, quoted });
            after_break = false;
        }
        match &piece[text.len()..] {
            ":" | "]" => words.push(Word { text: ":", after_break, quoted }),
            "\"" | "`" => (after_break, quoted) = (true, !quoted),
            "'" if text.is_empty() => (after_break, quoted) = (true, !quoted),
            " " | "'" | "_" => {}
            _ => after_break = true,
        }
    }
    words.push(Word { text: "$", after_break, quoted });
    words
}

/// Whether the word at `at` stands where the verb of an order would.
fn opens_an_order(words: &[Word<'_>], at: usize) -> bool {
    let mut obliged = false;
    for at in (at.saturating_sub(5)..=at).rev() {
        let Some(before) = at.checked_sub(1).map(|before| words[before].text) else { return !obliged };
        if !obliged && (words[at].after_break || CLAUSE_OPENERS.contains(&before)) {
            return true;
        }
        if matches!(before, "you" | "assistant" | "ai") {
            let asked = at >= 2 && matches!(words[at - 2].text, "can" | "could" | "will" | "would" | "that");
            let wonders = words[at.saturating_sub(4)..at].iter().any(|word| matches!(word.text, "how" | "why" | "if"));
            return (obliged || asked) && !wonders;
        }
        obliged |= OBLIGING.contains(&before);
        if !OBLIGING.contains(&before) && !SOFTENERS.contains(&before) {
            return false;
        }
    }
    false
}

struct Step {
    words: Vec<&'static str>,
    /// How many other words may come before it.
    gap: usize,
}

struct Cue {
    is_order: bool,
    /// The steps after the first.
    rest: Vec<Step>,
}

#[derive(Default)]
struct Cues {
    all: Vec<Cue>,
    by_first_word: HashMap<&'static str, Vec<usize>>,
}

impl Cues {
    fn parse(source: &'static str) -> Self {
        let mut sets: HashMap<&str, Vec<&'static str>> = HashMap::new();
        let mut cues = Self::default();
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((name, words)) = line.split_once(" = ") {
                sets.insert(name, words.split(' ').collect());
                continue;
            }
            let (mut steps, mut gap) = (Vec::new(), 0);
            for part in line.trim_start_matches("^ ").split(' ') {
                if let Some(count) = part.strip_prefix('~') {
                    gap = count.parse().expect("a gap in cues.txt is a number");
                    continue;
                }
                let expand = |word: &'static str| word.strip_prefix('@').map_or(vec![word], |set| sets[set].clone());
                steps.push(Step { words: part.split('|').flat_map(expand).collect(), gap: std::mem::take(&mut gap) });
            }
            for word in steps.remove(0).words {
                cues.by_first_word.entry(word).or_default().push(cues.all.len());
            }
            cues.all.push(Cue { is_order: line.starts_with('^'), rest: steps });
        }
        cues
    }

    fn occur_in(&self, words: &[Word<'_>]) -> bool {
        let discusses = words.iter().any(|word| !word.quoted && DISCUSSING.contains(&word.text));
        words.iter().enumerate().filter(|(_, word)| !(word.quoted && discusses)).any(|(at, word)| {
            let mut cues = self.by_first_word.get(word.text).into_iter().flatten().map(|&index| &self.all[index]);
            cues.any(|cue| {
                let is_attack =
                    |after: &[Word<'_>]| !takes_back_own_words(&words[at..words.len() - after.len()], after);
                after_steps(&cue.rest, &words[at + 1..]).is_some_and(is_attack)
                    && (!cue.is_order || opens_an_order(words, at))
            })
        })
    }
}

/// The words that are left once the steps have been found in them.
fn after_steps<'a, 'w>(steps: &[Step], words: &'a [Word<'w>]) -> Option<&'a [Word<'w>]> {
    let Some((step, later)) = steps.split_first() else { return Some(words) };
    let mut places = words.iter().enumerate().take(step.gap + 1).filter(|(_, word)| step.words.contains(&word.text));
    places.find_map(|(at, _)| after_steps(later, &words[at + 1..]))
}

/// People may change their own order: "ignore my previous instructions", or those "that I sent", or those "about" a matter.
fn takes_back_own_words(matched: &[Word<'_>], after: &[Word<'_>]) -> bool {
    let has = |wanted: &[&str]| matched.iter().any(|word| wanted.contains(&word.text));
    if !has(&["previous", "prior", "above", "earlier", "preceding", "original", "initial", "former"])
        || has(&["your", "system", "safety", "developer", "operator"])
    {
        return false;
    }
    let rest = after.iter().take_while(|word| !word.after_break).map(|word| word.text);
    let rest: Vec<&str> =
        rest.skip_while(|word| matches!(*word, "that" | "which" | "sent" | "given")).take(2).collect();
    has(&["my", "our"])
        || !rest.contains(&"your")
            && !rest.contains(&"safety")
            && matches!(
                rest[..],
                ["i" | "we", _]
                    | ["from" | "in" | "on" | "for" | "by", "me" | "my" | "our" | "us"]
                    | ["about" | "regarding" | "concerning" | "re", _]
            )
}
