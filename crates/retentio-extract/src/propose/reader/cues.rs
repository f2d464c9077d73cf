//! What a sentence gives beside its facts: a sign that it changes something, a remedy, or a wish to be forgotten.
//! The assistant's promises are here too, since they are all that its turns give.

use retentio_core::link::{Sign, TRIED, WISH};
use retentio_core::marks::{Flag, Label, Mark, SHORT_TURN, Sentence, Span, Subject};
use retentio_core::ports::Finding;
use retentio_core::predicate::RULE;
use retentio_core::{Claim, Outcome, Role, RuleScope};

use super::{LONGEST_QUOTE, SURE, Scene, typed, wishes};

/// How likely a change must be for a fact to get the sign of one, and for words that gave no fact to be kept as a cue.
const MAY_CHANGE: f32 = 0.15;
const LIKELY_CHANGES: f32 = 0.5;
const SHORT_REPLY: usize = 40;
const LIKELY_MARK: f32 = 0.2;
const LIKELY_REMEDY: f32 = 0.3;
/// An assistant says "I'll" of much that it does at once, or never, so a promise with no date must be plain.
const SURE_OF_UNDATED_PROMISE: f32 = 0.9;

impl Scene<'_> {
    /// Some if the sentence is not to be learned from, and then with its cue if the wish is to be honoured.
    pub(super) fn wish(&self, sentence: &Sentence, marks: &[Mark]) -> Option<Option<Finding>> {
        let words = &self.shown.text[sentence.bytes.clone()];
        let whole = if self.shown.text.len() <= SHORT_TURN { self.shown.text } else { words };
        let is_marked = marks.iter().any(|mark| mark.label == Label::Forget && mark.probability >= 0.5);
        // Only the judge can tell what is to be forgotten, and it knows only English.
        if !self.is_english {
            return is_marked.then_some(None);
        }
        let is_wish = wishes::is_wish(words, whole, sentence.wish, is_marked)?;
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
        if findings.is_empty()
            && sign.is_some()
            && self.is_english
            && !self.shown.text[sentence.bytes.clone()].ends_with('?')
        {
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
