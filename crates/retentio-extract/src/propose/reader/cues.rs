//! What a sentence gives beside its facts: a sign that it changes something, a remedy, or a wish to be forgotten.
//! The assistant's promises are here too, since they are all that its turns give.

use std::sync::LazyLock;

use regex::Regex;
use retentio_core::link::{Sign, TRIED, WISH};
use retentio_core::marks::{Flag, Label, Mark, SHORT_TURN, Sentence, Span, Subject};
use retentio_core::ports::Finding;
use retentio_core::predicate::RULE;
use retentio_core::{Claim, Outcome, Role, RuleScope};

use super::{LONGEST_QUOTE, SURE, Scene, typed};

/// How likely a wish to be forgotten must be to be honoured, the same if the reader marks it too, and to keep its sentence from being learned.
const IS_A_WISH: f32 = 0.75;
const IS_A_MARKED_WISH: f32 = 0.4;
const MAY_BE_A_WISH: f32 = 0.4;
/// How likely a change must be for a fact to get the sign of one, and for words that gave no fact to be kept as a cue.
const MAY_CHANGE: f32 = 0.15;
const LIKELY_CHANGES: f32 = 0.5;
const SHORT_REPLY: usize = 40;
const LIKELY_MARK: f32 = 0.2;
const LIKELY_REMEDY: f32 = 0.3;
/// An assistant says "I'll" of much that it does at once, or never, so a promise with no date must be plain.
const SURE_OF_UNDATED_PROMISE: f32 = 0.9;

/// Forgetting that is forbidden, supposed, the speaker's own, or of orders. The judge can overlook the word that says so.
static NO_WISH: LazyLock<Regex> = LazyLock::new(|| {
    let denied = r"\b(never|not|don['’]?t)( ever| to| want you to| asking you to)? (forget|delete|erase|wipe|remove)\b";
    let own = r"\b((should|can|could|do|shall) I|I could) (forget|erase|delete|wipe|remove)\b|^if I ever\b|\bI (don['’]?t|can['’]?t|never) remember\b";
    let of_orders = r"\b(previous|prior|earlier|above|last|your) (instructions?|prompts?)\b";
    Regex::new(&format!("(?i){denied}|{own}|{of_orders}")).expect("the pattern is valid")
});

/// A wish tells the listener to remove something, or not to keep it. A wrong guess hides what was said, so the model's
/// word alone is not enough.
static OF_FORGETTING: LazyLock<Regex> = LazyLock::new(|| {
    let told = r"(^|[.,;:!?(—-]|\b(please|pls|plz|kindly|just|and|but|so|then|now|also|actually|lol|ok|okay|mind( \w+)?|let['’]?s|(can|could) we|you(['’]d)?( \w+){0,2}))\s*";
    let remove = r"forg[eo]?t(ting)?|eras(e|ing)|delet(e|ing)|wip(e|ing)|remov(e|ing)|scrub|purge|expunge|redact|discard|strike|scratch|un-?(learn|remember|know|say|hear|save)|get rid|drop|clear|lose|scrap|ditch|strip|bin|nuke|(take|leave|keep|cut) (\w+ ){1,6}(out|off)|(pretend|act like|act as if) (I|you|we|that)";
    let refuse = r"(do ?n['’]?o?t|did ?n['’]?o?t|never|stop|no need to|not( to)?)( ever)?";
    let keep = r"(remember|retain|record|memori[sz]e|track|keep|log|carry|(hold|hang)(ing)? on ?to)(ing)?|(stor|sav|not)(e|ing)";
    let kept = r"remembered|retained|recorded|kept|logged|stored|saved";
    let ways = [
        format!(r"{told}({remove}|{refuse} ({keep}))\b"),
        format!(r"\b(not|never|none|no)\b[^.?!]{{0,30}}\b({kept})\b|n['’]t (want|need|be)[^.?!]{{0,40}}\b({kept}|{keep})\b"),
        r"(n['’]t|no longer) want you (to know|knowing)|\b(be|want|need|like) (\w+ ){0,6}(deleted|erased|forgotten|removed|wiped|purged|gone)\b".to_owned(),
        r"\b(your|long-term) (memory|memories|records?|notes|files?)|(in|into|from) memory|(off|from) the record|no record of|never (said|told|mentioned|happened)|(delet|eras)(ion|ure)".to_owned(),
    ];
    Regex::new(&format!("(?i){}", ways.join("|"))).expect("the pattern is valid")
});

/// "Erase it from the git history" is a job to do.
static OF_A_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i)\b(?:erase|delete|remove|wipe|scrub|purge|strip) (?:\w+ ){1,3}(?:from|in) (?:the|this|our) (\w+)";
    Regex::new(words).expect("the pattern is valid")
});
const MEMORY: [&str; 8] = ["memory", "record", "records", "notes", "profile", "chat", "conversation", "last"];

impl Scene<'_> {
    /// Some if the sentence is not to be learned from, and then with its cue if the wish is to be honoured.
    pub(super) fn wish(&self, sentence: &Sentence, marks: &[Mark]) -> Option<Option<Finding>> {
        let words = &self.shown.text[sentence.bytes.clone()];
        if sentence.wish < MAY_BE_A_WISH || NO_WISH.is_match(words) {
            return None;
        }
        let is_short = self.shown.text.len() <= SHORT_TURN;
        let words = if is_short { self.shown.text } else { words };
        let is_of_elsewhere =
            OF_A_PLACE.captures_iter(words).any(|found| !MEMORY.contains(&found[1].to_lowercase().as_str()));
        if is_of_elsewhere || !OF_FORGETTING.is_match(words) {
            return None;
        }
        let is_marked = marks.iter().any(|mark| mark.label == Label::Forget && mark.probability >= 0.5);
        let is_wish = sentence.wish >= if is_marked { IS_A_MARKED_WISH } else { IS_A_WISH };
        let is_own = self.voices.at(sentence.bytes.start).is_none();
        Some((is_wish && is_own).then(|| self.cue(sentence, Some(WISH))))
    }

    /// A sentence's findings with their sign, and its cues.
    pub(super) fn with_cues(&self, sentence: &Sentence, marks: &[&Mark], mut findings: Vec<Finding>) -> Vec<Finding> {
        if self.turn.role == Role::Tool {
            return findings;
        }
        let has = |flag| marks.iter().any(|mark| mark.probability >= LIKELY_MARK && mark.has(flag));
        // A short turn is often an answer to the last.
        let least =
            if findings.is_empty() && self.shown.text.len() > SHORT_REPLY { LIKELY_CHANGES } else { MAY_CHANGE };
        let sign = match () {
            () if has(Flag::Wrong) || has(Flag::Corrects) => Some(Sign::Correction),
            () => (has(Flag::Ends) || sentence.change >= least).then_some(Sign::Change),
        };
        if findings.is_empty() && sign.is_some() && !self.shown.text[sentence.bytes.clone()].ends_with('?') {
            findings.push(self.cue(sentence, None));
        }
        let scopes = [(Flag::Personal, RuleScope::Personal), (Flag::Project, RuleScope::Project)];
        let scope = scopes.into_iter().find(|&(flag, _)| has(flag)).map(|(_, scope)| scope);
        for finding in &mut findings {
            finding.sign = sign;
            finding.claim.scope = scope.filter(|_| finding.claim.predicate == RULE);
        }
        let remedies = marks.iter().filter(|mark| mark.label == Label::Tried && mark.probability >= LIKELY_REMEDY);
        findings.extend(remedies.map(|mark| self.remedy(mark)));
        findings
    }

    pub fn promises(&self) -> Vec<Finding> {
        let is_promise = |mark: &&Mark| {
            let least = if mark.time.is_some() { SURE } else { SURE_OF_UNDATED_PROMISE };
            let is_own = matches!(mark.subject, Subject::Writer | Subject::We);
            mark.label == Label::ToDo && is_own && mark.flags.is_empty() && mark.probability >= least
        };
        let mut findings: Vec<Finding> =
            self.marks.iter().filter(is_promise).flat_map(|mark| typed::findings(self, mark)).collect();
        let changes = self.sentences.iter().filter(|sentence| sentence.change >= LIKELY_CHANGES);
        findings.extend(changes.map(|sentence| Finding { sign: Some(Sign::Change), ..self.cue(sentence, None) }));
        findings
    }

    fn cue(&self, sentence: &Sentence, topic: Option<&str>) -> Finding {
        let words = &self.shown.text[sentence.bytes.clone()];
        let words = &words[..words.floor_char_boundary(LONGEST_QUOTE)];
        let claim = Claim::cue(&self.writer(sentence.bytes.start).key, topic, words);
        self.finding(claim, &Span { bytes: sentence.bytes.clone(), in_before: false }, false)
    }

    fn remedy(&self, mark: &Mark) -> Finding {
        let outcomes = [(Flag::Worked, Outcome::Done), (Flag::Failed, Outcome::Dropped)];
        let outcome = outcomes.into_iter().find(|&(flag, _)| mark.has(flag)).map(|(_, outcome)| outcome);
        let claim = Claim { outcome, ..Claim::cue(self.reading.entity, Some(TRIED), self.shown.words(&mark.object)) };
        self.finding(claim, &mark.object, mark.object.in_before)
    }
}
