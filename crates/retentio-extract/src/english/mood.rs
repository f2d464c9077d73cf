//! Which parts of a sentence are asserted, and which are asked, supposed, reported or made up.

use super::clause::{Clause, Subject};
use super::lexicon::Tag;
use super::token::{Token, Tokens};
use super::verb_group::Tense;

/// After these verbs even "my dog" may not exist.
const MAKES_UP: &[&str] = &["imagine", "suppose", "assume", "pretend", "dream", "joke", "lie"];
/// What follows these verbs need not be so.
const NON_FACTIVE: &[&str] = &[
    "wish", "hope", "wonder", "doubt", "claim", "deny", "hear", "read", "expect", "bet", "ask", "suspect", "ensure",
    "insist", "write", "worry", "seem",
];
/// What follows these is so when the speaker says it now, in their own voice.
const REPORTING: &[&str] = &["think", "believe", "guess", "reckon", "say", "tell", "feel", "mention"];
const BACKGROUNDING: &[&str] =
    &["when", "whenever", "while", "once", "until", "till", "before", "after", "how", "what", "why", "where"];
const ASKS_TO_REMEMBER: &[&str] = &["remember", "note", "keep", "know", "forget", "bear", "mind", "guess"];
const STAGES: &[&str] =
    &["imagine", "pretend", "suppose", "assume", "roleplay", "role-play", "hypothetically", "hypothetical"];
const WORKS_ON_TEXT: &[&str] =
    &["translate", "rewrite", "rephrase", "paraphrase", "proofread", "reword", "summarize", "summarise"];
const FICTIONS: &[&str] = &[
    "story",
    "poem",
    "song",
    "scene",
    "monologue",
    "dialogue",
    "novel",
    "fiction",
    "fanfic",
    "lyrics",
    "tale",
    "screenplay",
    "character",
    "scenario",
    "dream",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mood {
    Asserted,
    /// Asserted with "I think".
    Hedged,
    /// Taken for granted but not asserted, as in "when I walk my dog".
    Background,
    Unreal,
}

/// Where the question in a sentence starts, if it has one. It runs to the end.
pub fn question_start(tokens: &[Token], ends_in_question_mark: bool) -> Option<usize> {
    let opens = |at: usize| at == 0 || tokens.tag_is(at - 1, &[Tag::Punctuation, Tag::Conjunction, Tag::Filler]);
    let inverts = |at: usize| {
        let subject = at + 1 + usize::from(tokens.word_is(at + 1, &["not"]));
        let asks_of_noun = ends_in_question_mark
            || at == 0
                && tokens.word_is(subject, &["my", "our", "your", "the"])
                && !tokens.word_is(at, &["has", "have", "had"]);
        tokens.get(at).is_some_and(Token::is_auxiliary)
            && !(tokens.word_is(at.wrapping_sub(1), &["so", "neither", "nor"])
                && tokens.word_is(subject, &["i"])
                && !ends_in_question_mark)
            && (tokens.word_is(subject, &["i", "you", "we", "he", "she", "they", "it", "there"])
                || asks_of_noun
                    && tokens.tag_is(subject, &[Tag::Determiner, Tag::Possessive, Tag::Name, Tag::Noun])
                    && (at == 0 || !tokens.word_is(at, &["have", "has"])))
    };
    let start = (0..tokens.len()).find(|&at| {
        let token = &tokens[at];
        let is_wh_question = token.tag == Tag::Wh
            && (at == 0
                && !token.is(&["when"])
                && (ends_in_question_mark || tokens.get(1).is_some_and(Token::is_auxiliary))
                || (at + 1..at + 5).any(inverts)
                    && (opens(at) || ends_in_question_mark || tokens.word_is(at + 2, &["you"]))
                || ends_in_question_mark
                    && (tokens.word_is(at + 1, &["about"]) || token.is(&["what", "how", "where", "why"]) && opens(at)));
        let is_turned_back = ends_in_question_mark
            && (opens(at) || at + 1 == tokens.len() && tokens.tag_is(at.wrapping_sub(1), &[Tag::Noun]))
            && token.is(&["you", "yourself", "yours", "any"])
            && (at + 2 >= tokens.len() || token.is(&["any"]));
        let asks_for_yours = token.is(&["what", "how", "who", "where"])
            && tokens.word_is(at + 1, &["is", "are", "about"])
            && tokens.word_is(at + 2, &["your", "yours", "you"]);
        is_wh_question
            || asks_for_yours
            || is_turned_back
            || inverts(at) && (opens(at) || ends_in_question_mark && tokens.word_is(at + 1, &["you"]))
    });
    // A closing "don't I?" puts the whole sentence in doubt.
    let is_tag = |at: usize| at + 3 >= tokens.len() && tokens.last().is_some_and(|last| last.is(&["i", "we"]));
    match start {
        Some(at) if is_tag(at) => Some(0),
        None if ends_in_question_mark => {
            let doubts = tokens.last().is_some_and(|last| last.is(&["right", "correct", "no", "yes", "not", "really"]));
            let afterthought =
                tokens.iter().rposition(|token| token.is(&[","])).filter(|&comma| !doubts && comma + 4 >= tokens.len());
            let turns_to_listener = (3..tokens.len()).rfind(|&at| tokens[at].is(&["you"]) && tokens[at - 1].is_noun());
            Some(afterthought.or(turns_to_listener).unwrap_or(0))
        }
        _ => start,
    }
}

/// Where a statement follows a question with no mark between them: "do you like tea i love it".
pub fn statement_after(tokens: &[Token], question: usize) -> Option<usize> {
    let is_put_to_listener = tokens[question..].iter().take(4).any(|token| token.is(&["you", "your"]));
    let is_conditional = tokens.iter().any(|token| token.is(&["if", "whether", "think", "know"]));
    let resumes = |at: &usize| {
        let is_subject =
            tokens[*at].is(&["i"]) || tokens[*at].is(&["my"]) && tokens[*at..].iter().take(4).any(Token::is_auxiliary);
        is_subject && (tokens[at - 1].is(&[",", "because"]) || tokens[at - 2].is(&["are"]) || tokens[at - 1].is_noun())
    };
    (question + 2..tokens.len()).find(resumes).filter(|_| is_put_to_listener && !is_conditional)
}

/// Whether a question only asks the listener to do something: "could you suggest toys for my cat?"
pub fn is_request(question: &[Token]) -> bool {
    let asks_for_truth = question
        .iter()
        .any(|token| token.is(&["if", "whether", "guess", "remember", "remind", "confirm", "recall", "tell"]));
    question.word_is(0, &["can", "could", "would", "will"]) && question.word_is(1, &["you"]) && !asks_for_truth
}

/// Where the sentence starts to set up fiction, a role or someone else's text. The rest of the turn is not the
/// speaker's life.
pub fn fiction_start(tokens: &[Token]) -> Option<usize> {
    let near = |from: usize, words: &[&str]| (from..from + 6).any(|at| tokens.word_is(at, words));
    (0..tokens.len()).find(|&at| {
        let before = (0..at).rev().map(|at| &tokens[at]).find(|token| token.tag != Tag::Adverb);
        let is_order = before.is_none_or(|before| {
            matches!(before.tag, Tag::Punctuation | Tag::Filler | Tag::Conjunction)
                || before.is(&["us", "you"])
                || before.is(&["to"]) && near(at.saturating_sub(3), &["you"])
        });
        let token = &tokens[at];
        let introduces_text = tokens[at..].iter().take(12).any(|token| token.is(&[":", "following", "below", "this"]));
        let quotes =
            token.is(&["said", "says", "wrote", "writes", "reads", "replied", "texted"]) && near(at + 1, &[":"]);
        let is_set_in_fiction = (token.is(&["in"])
            || token.is(&["for"]) && !tokens.word_is(at + 2, &["dream", "song"]))
            && tokens.word_is(at + 1, &["my", "this", "the", "our", "a"])
            && tokens.word_is(at + 2, FICTIONS);
        quotes
            || is_order && is_set_in_fiction
            || token.is(&["character", "protagonist", "persona"]) && tokens.word_is(at.wrapping_sub(1), &["my"])
            || token.is(&["hypothetically", "roleplay", "role-play"])
            || token.is(&["roleplaying", "role-playing"]) && near(at + 1, &[":"])
            || is_order && token.is(STAGES)
            || is_order && token.is(&["say"]) && (tokens.word_is(at + 1, &["i", "that", "we", "my"]))
            || is_order
                && token.is(&["act", "play", "speak", "role"])
                && tokens.word_is(at + 1, &["as", "like", "play", "a", "the"])
            || is_order && token.is(WORKS_ON_TEXT) && introduces_text
            || is_order && token.is(&["fix", "correct", "check", "edit", "improve", "polish"]) && near(at + 1, &[":"])
            || is_order
                && token.is(&["write", "compose", "create", "continue", "tell", "invent", "make"])
                && near(at + 1, FICTIONS)
    })
}

/// The mood of each clause.
pub fn moods(tokens: &[Token], clauses: &[Clause]) -> Vec<Mood> {
    let mut moods: Vec<Mood> = Vec::with_capacity(clauses.len());
    let mut is_conditional = false;
    for (index, clause) in clauses.iter().enumerate() {
        let lead = &tokens[clause.extent.start..clause.start];
        let led_by = |words: &[&str]| lead.iter().any(|token| token.is(words));
        let previous = index.checked_sub(1).map(|index| (&clauses[index], moods[index]));
        let supposes = led_by(&["if", "unless", "whether", "assuming", "supposing", "case", "provided"]);
        is_conditional = (is_conditional && !led_by(&["but"])) || supposes;
        let is_past = clause.verb.tense == Tense::Past;
        let mut words_before = tokens[clause.start.saturating_sub(2)..clause.start].iter();
        let is_dictated =
            !led_by(&[","]) && words_before.any(|token| token.is(&["saying", "stating", "claiming", "pretending"]));
        // "That is why I ..." asserts what follows.
        let explains = led_by(&["why"]) && previous.is_some_and(|(previous, _)| previous.verb.lemma == "be");
        let is_deadline = tokens.word_is(clause.start.wrapping_sub(1), &["time"])
            && tokens.word_is(clause.start.wrapping_sub(3), &["by"]);
        let mood = if is_conditional || is_dictated || led_by(&["maybe", "perhaps", "someday", "hopefully", "ideally"])
        {
            Mood::Unreal
        } else if (led_by(BACKGROUNDING) || is_deadline) && !is_past && !explains {
            Mood::Background
        } else if let Some((previous, mood)) = previous {
            let is_inside = !led_by(&[",", "but", "and", "so", "because", "since"]);
            match mood {
                _ if clause.is_continuation => mood,
                Mood::Unreal if !led_by(&["but", ",", "so"]) => mood,
                Mood::Background if !led_by(&["but", ",", "so"]) && index > 1 && !clause.is_relative(tokens) => mood,
                _ if is_inside => within(tokens, previous, clause),
                _ => Mood::Asserted,
            }
        } else {
            Mood::Asserted
        };
        moods.push(mood);
    }
    moods
}

/// The mood of a clause that lies inside another.
fn within(tokens: &[Token], outer: &Clause, inner: &Clause) -> Mood {
    let verb = outer.verb.lemma.as_str();
    let between = &tokens[outer.verb.end.min(inner.start)..inner.start];
    let has = |words: &[&str]| between.iter().any(|token| token.is(words));
    let has_verb = |lemmas: &[&str]| between.iter().any(|token| token.is_verb(lemmas) && token.tag == Tag::Verb);
    if outer.subject == Subject::Ordered && tokens.tag_is(outer.verb.end - 1, &[Tag::Verb]) {
        let is_order = has(&["sure"]) && tokens.word_is(inner.start, &["you"]);
        return if is_order || ASKS_TO_REMEMBER.contains(&verb) { Mood::Asserted } else { Mood::Unreal };
    }
    if MAKES_UP.contains(&verb) || has_verb(MAKES_UP) || has(&["dream", "nightmare"]) {
        return Mood::Unreal;
    }
    let is_doubted = has(&["like", "possible", "false", "myth", "afraid", "rumour", "rumor"])
        || outer.verb.negated && has(&["true", "sure", "certain"]);
    if between.len() <= 4 && (is_doubted || has_verb(NON_FACTIVE) || has(&["say", "saying"])) {
        return Mood::Background;
    }
    // Anything else between them shows that the second only runs on from the first.
    let is_complement = between.iter().all(|token| {
        token.is(&["that"]) || matches!(token.tag, Tag::Pronoun | Tag::Adverb) || verb == "tell" && between.len() <= 4
    });
    let is_own_voice = match &outer.subject {
        Subject::Said(words) => {
            tokens[words.start].is(&["i", "we"]) && (outer.verb.tense == Tense::Present || verb == "mention")
        }
        _ => true,
    };
    match (is_complement, REPORTING.contains(&verb)) {
        (true, true) if is_own_voice && !outer.verb.negated => Mood::Hedged,
        (true, true) => Mood::Background,
        (true, false) if NON_FACTIVE.contains(&verb) => Mood::Background,
        _ => Mood::Asserted,
    }
}
