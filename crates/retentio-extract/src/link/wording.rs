//! What the words of a statement show by themselves. The judge takes much for an end that is only on the same subject,
//! so its verdict counts only where the words bear it out.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::english::lexicon::{Tag, Vocabulary, look_up};

/// Words are compared by so many letters of their base form.
const STEM: usize = 5;
/// In words.
const LONG: usize = 18;
/// The words that a fact's sentence has from its predicate, and verbs that fit any task.
const EMPTY: [&str; 16] = [
    "user", "task", "plan", "goal", "problem", "standing", "rule", "said", "be", "have", "do", "get", "make", "go",
    "use", "like",
];

fn any_of(words: &[&str]) -> Regex {
    Regex::new(&format!(r"(?i)\b({})\b", words.join("|").replace('\'', "['’]?"))).expect("the pattern is valid")
}

static OF_CEASING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        "no longer|no more|any ?more|used to|never ?mind|no need|(do|does|wo|ca|is|are)n't|not (\\w+ ){0,3}after all",
        "stop(ped|ping)?|quit|left|ended|gone|rid|lost|died|passed away|sold|traded|expired|closed|ignore|forget",
        "(is|are|'s|come|came|gone|went|take|took|taken|turn|turned|called|laid) (\\w+ ){0,4}off|(is|'s) over",
        "(gave|given|giving|broke|broken|split) up|(got|was|been) fired|divorced|retired|resigned|graduated",
        "(scrap|ditch|cancel|remov|delet|scratch|skip|abandon|shelv|revert|uninstall|withdr)\\w*|lifted",
        "drop(ped|ping)? (the|that|it|my|our|out)|instead|(switch|swap|replac|migrat)\\w*|changed|moved|shifted",
        "these days|nowadays|from now|outgr[eo]wn?|(tired|sick) of",
    ])
});
static OF_FINISHING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        "done|finished|completed?|sorted|(taken|took) care|already|finally|sent|shipped|released|deployed|live",
        "fix(ed|es)|resolved|solved|works|worked|working (again|now|fine)|back to normal|cleared|passes",
    ])
});
static OF_DELAY: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&["slipped|delayed|postponed|still (not|need|have|waiting)|waiting (on|for)|(not|n't) yet"])
});
static OF_INTENT: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["(trying|hoping|planning) to|thinking (of|about)|considering|should (i|we)|might"]));

static OF_MOVING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        "mov(ed?|ing)|push(ed|ing)?|reschedul\\w*|postponed|delayed|slipped|extend\\w*|forward|instead|now|new|changed?",
    ])
});
static OF_REPLACING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["instead|rather than|in place of|no longer|any ?more|(switch|swap|replac)\\w*"]));
static OF_ARRANGING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["schedul(e|ed|ing)|book(ed|ing)|calendar|arrang\\w+"]));
static OF_THE_PAST: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&["(was|were) (previously|originally|formerly|mistakenly|wrongly|accidentally) (\\w+ )?(to|at|as)"])
});
static OF_REACHING: LazyLock<Regex> = LazyLock::new(|| any_of(&["reached|achieved|hit|managed|made it|passed"]));
/// One can add two things and import two, but a name has only one start and one end.
static OF_ADDING: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["add|remove|import|include|install|attach|cc|decorators?"]));
static OF_ONE_PLACE: LazyLock<Regex> = LazyLock::new(|| any_of(&["prefix|suffix|start|begin|end|only"]));
static PLACES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        "(prefix|start|begin)(ed|s|ing)?( \\w+){0,5} with|prefix\\w*",
        "end(s|ing)?( \\w+){0,5} with|suffix\\w*",
        "(includ|contain)\\w*",
    ]
    .map(|words| any_of(&[words]))
});
static OF_WHAT_IS_TO_COME: LazyLock<Regex> = LazyLock::new(|| any_of(&["let's|(i|we)('ll| will)|going to|about to"]));
static OF_A_DEED: LazyLock<Regex> = LazyLock::new(|| {
    let past = r"\w*[^e\W]ed|did|done|got|went|bought|paid|met|made|wrote|written|took|taken|spoke|gave|ran|saw|put|read|had|built|rang";
    let lead = r"^\W*|\b(i|we|he|she|they|just|ha(ve|s|d)|ve|s|was|were|been|got|and|all|now|finally|(?-i:[A-Z])\w+) (\w+ly )?";
    Regex::new(&format!(r"(?i)({lead})({past})\b|\b({past})\W*$")).expect("the pattern is valid")
});
static OF_A_HABIT: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["(per|a|every|each) (day|week|month)|daily|weekly|monthly"]));
/// A switch or a change can as well be to the thing as away from it.
static OF_EITHER_WAY: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["instead|(switch|swap|migrat)\\w*|changed|moved|shifted|non-stop|these days|nowadays"]));
static LEFT_BEHIND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:from|instead of|off|swapp?\w*) (.+?)(?: to | for |[,;.!]|$)").expect("the pattern is valid")
});
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|\s)['"“‘](\w[^"”]*? [^"”]*?)['"”’](?:\W|$)"#).expect("the pattern is valid"));
static OF_GOING_AHEAD: LazyLock<Regex> =
    LazyLock::new(|| any_of(&["(let's|(i|we)('ll| will)|please) (proceed|go ahead|carry on|continue|get on|start)"]));
static OF_SIGNING_OFF: LazyLock<Regex> = LazyLock::new(|| any_of(&["that('s| is| was) (all|it) for"]));
static OF_BANNING: LazyLock<Regex> = LazyLock::new(|| any_of(&["never|do not|don't|avoid"]));
static OF_THIS_ONE: LazyLock<Regex> = LazyLock::new(|| any_of(&["(for|of|on) this \\w+"]));

pub(super) struct Wording<'a> {
    words: &'a str,
    stems: OnceCell<HashSet<String>>,
}

impl<'a> Wording<'a> {
    pub fn of(words: &'a str) -> Self {
        Self { words, stems: OnceCell::new() }
    }

    /// How much of another text it has, from 0 to 1.
    pub fn share_of(&self, text: &str) -> f32 {
        let wanted = stems(text);
        wanted.intersection(self.stems.get_or_init(|| stems(self.words))).count() as f32 / wanted.len().max(1) as f32
    }

    pub fn tells_of_ceasing(&self) -> bool {
        OF_CEASING.is_match(self.words)
    }

    /// Whether one clause both names a part of the text and says that something has ceased.
    pub fn tells_of_ceasing_of(&self, text: &str) -> bool {
        let mut clauses = self.words.split([',', ';']).flat_map(|part| part.split(" and ")).map(Wording::of);
        clauses.any(|clause| clause.tells_of_ceasing() && clause.share_of(text) > 0.0)
    }

    pub fn tells_of_finishing(&self) -> bool {
        OF_FINISHING.is_match(self.words)
    }

    pub fn tells_of_a_delay(&self) -> bool {
        OF_DELAY.is_match(self.words)
    }

    pub fn tells_of_replacing(&self) -> bool {
        OF_REPLACING.is_match(self.words)
    }

    pub fn tells_of_moving(&self) -> bool {
        OF_MOVING.is_match(self.words)
    }

    pub fn tells_of_arranging(&self) -> bool {
        OF_ARRANGING.is_match(self.words)
    }

    pub fn tells_of_reaching(&self) -> bool {
        OF_REACHING.is_match(self.words) || self.tells_of_finishing()
    }

    pub fn tells_an_old_value(&self) -> bool {
        OF_THE_PAST.is_match(self.words) && !self.words.contains(", ")
    }

    pub fn asks_to_add(&self) -> bool {
        OF_ADDING.is_match(self.words) && !OF_ONE_PLACE.is_match(self.words)
    }

    /// Whether they speak of different parts of a name: its start, its end, or anywhere in it.
    pub fn is_of_another_place_than(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|it| PLACES.iter().position(|place| place.is_match(it.words)));
        own.zip(other).is_some_and(|(own, other)| own != other)
    }

    pub fn only_looks_ahead(&self) -> bool {
        OF_WHAT_IS_TO_COME.is_match(self.words) && !self.tells_of_finishing() && !self.tells_of_a_deed()
    }

    pub fn tells_of_a_deed(&self) -> bool {
        OF_A_DEED.is_match(self.words)
    }

    pub fn is_of_a_habit(&self) -> bool {
        OF_A_HABIT.is_match(self.words)
    }

    /// Whether its only word of change leads to the text, and not away from it.
    pub fn only_turns_to(&self, text: &str) -> bool {
        let is_left = |found: regex::Captures<'_>| Wording::of(&found[1]).share_of(text) >= 0.5;
        OF_EITHER_WAY.is_match(self.words)
            && !OF_CEASING.is_match(&OF_EITHER_WAY.replace_all(self.words, ""))
            && !LEFT_BEHIND.captures_iter(self.words).any(is_left)
    }

    /// A title of several words, in quotation marks.
    pub fn quoted(&self) -> Option<&'a str> {
        Some(QUOTED.captures(self.words)?.get(1)?.as_str())
    }

    pub fn goes_ahead(&self) -> bool {
        OF_GOING_AHEAD.is_match(self.words) && !self.tells_of_ceasing()
    }

    pub fn signs_off(&self) -> bool {
        OF_SIGNING_OFF.is_match(self.words)
    }

    pub fn bans(&self) -> bool {
        OF_BANNING.is_match(self.words)
    }

    /// "For this project" means another one in another conversation.
    pub fn is_of_the_matter_in_hand(&self) -> bool {
        OF_THIS_ONE.is_match(self.words)
    }

    /// A long sentence has some of a fact's words by chance.
    pub fn is_long(&self) -> bool {
        self.words.split_whitespace().count() > LONG
    }

    pub fn only_intends(&self) -> bool {
        OF_INTENT.is_match(self.words)
    }
}

fn stems(text: &str) -> HashSet<String> {
    let vocabulary = Vocabulary::default();
    let stem = |word: &str| {
        let word = word.to_lowercase();
        let entry = look_up(&word, &vocabulary);
        let is_verb = entry.verb.is_some();
        let base = entry.verb.map_or(word, |verb| verb.lemma);
        let is_code = base.contains(char::is_numeric) && base.contains(char::is_alphabetic);
        let is_content = is_code || is_verb || matches!(entry.tag, Tag::Noun | Tag::Name | Tag::Adjective | Tag::Verb);
        (is_content && base.len() > 1 && !EMPTY.contains(&base.as_str()))
            .then(|| without_ending(&base).chars().take(STEM).collect())
    };
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).filter_map(stem).collect()
}

/// The lexicon does not know every verb, and "timing" is to meet "time".
fn without_ending(word: &str) -> &str {
    let word = word.trim_end_matches('s');
    ["ing", "ed", "e"].iter().find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() > 2)).unwrap_or(word)
}
