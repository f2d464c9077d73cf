//! What a verdict comes to: a repeat, an end, or neither. A wrong end is worse than a missed one, so in doubt both stand.

use std::collections::BTreeSet;

use retentio_core::Effect;
use retentio_core::link::{Sign, Verdict};
use retentio_core::name::{self, Mentions};
use retentio_core::predicate::{PROBLEM, RULE, SPENT};

use super::candidates::Candidate;
use super::said::{Kind, Said, Statement};
use super::wording::Wording;
use super::{Setting, restate};

/// How likely it must be that the earlier has ended: as a rule, where the reader saw an end of its kind too, where that
/// end is very near in its words as well, and for a note or an allergy.
const ENDS: f32 = 0.8;
const ENDS_AS_READ: f32 = 0.5;
const ENDS_AS_NAMED: f32 = 0.15;
const ENDS_SURELY: f32 = 0.92;
/// Cosines of gists.
const VERY_NEAR: f32 = 0.65;
const OF_ONE_KIND: f32 = 0.48;
const OF_ONE_USE: f32 = 0.44;
const SAME: f32 = 0.8;
/// Two reports of one fault are seldom worded alike, and to count them apart is the likelier mistake.
const SAME_PROBLEM: f32 = 0.6;
/// Below this, two rules on one topic are taken not to conflict.
const NO_CONFLICT: f32 = 0.3;
/// Shares of a fact's words that a statement has.
pub(super) const NEARLY_ALL: f32 = 0.7;
pub(super) const HALF: f32 = 0.5;
const SWITCHING: [&str; 3] = ["moved to", "switched to", "migrated to"];

/// Whether a word must match letter for letter: a code, a number, a flag or a quoted name.
fn is_exact(word: &str) -> bool {
    word.contains(|it: char| it.is_ascii_digit() || "_@`/".contains(it)) || word.starts_with(['\'', '"', '-'])
}

pub(super) struct Judged<'a> {
    pub setting: Setting<'a>,
    pub statement: &'a Statement,
    pub wording: &'a Wording<'a>,
    pub candidate: &'a Candidate,
    pub earlier: &'a Said,
    /// The statement's claim that is most like the earlier.
    pub later: &'a Said,
    pub verdict: Verdict,
}

impl Judged<'_> {
    pub fn repeats(&self) -> bool {
        let (earlier, later, same) = (self.earlier, self.later, self.verdict.same);
        let is_twin = later.affirms() && later.claim.predicate == earlier.claim.predicate;
        let is_of_one_subject = name::key(&later.claim.subject) == name::key(&earlier.claim.subject);
        let [old, new] = self.identifiers();
        match earlier.claim.predicate.as_str() {
            PROBLEM if is_twin => {
                // The reader saw a report, so what the judge takes for the fault's end is the fault once more.
                let is_worded_alike = self.candidate.fit >= VERY_NEAR && self.overlap(later) > HALF;
                let same = if is_worded_alike { same + self.verdict.ends() } else { same };
                same >= SAME_PROBLEM && (old.is_empty() || new.is_empty() || !old.is_disjoint(&new))
            }
            PROBLEM => same >= SAME && later.has_sentence() && !self.candidate.just_said,
            _ if !is_twin || !is_of_one_subject || same < SAME || later.identity.value == earlier.identity.value => {
                false
            }
            SPENT => self.is_the_same_purchase(),
            name => (name == RULE || earlier.kind == Kind::Undertaking) && new.is_subset(&old),
        }
    }

    /// The same sum on another day is another coffee, unless the words point back to it.
    fn is_the_same_purchase(&self) -> bool {
        let day = |it: &Said| it.claim.valid_from.unwrap_or(it.said_at).local().date();
        let (words, what) =
            (Mentions::of(self.statement.words()), self.later.claim.topic.as_deref().unwrap_or_default());
        let points_back =
            [what, &self.later.claim.object].iter().any(|it| words.has(&format!("that {}", name::key(it))));
        let is_undated = self.later.claim.valid_from.is_none();
        !words.has("another") && (day(self.earlier) == day(self.later) || points_back && is_undated)
    }

    pub fn identifiers(&self) -> [BTreeSet<&str>; 2] {
        [self.earlier, self.later].map(|said| {
            let words = said.claim.object.split_whitespace().filter(|word| is_exact(word));
            words.map(|word| word.trim_matches(['\'', '"', '`', ',', '.', ';', '(', ')'])).collect()
        })
    }

    pub fn has_ended(&self) -> bool {
        self.is_called_wrong() || self.is_judged_ended() && !self.plainly_holds() && self.is_borne_out()
    }

    pub fn is_read_as_end(&self) -> bool {
        let mut akin = self.statement.claims.iter().filter(|it| it.kind == self.earlier.kind);
        akin.any(|it| it.claim.effect == Effect::Ends || it.claim.negated)
    }

    /// Whether the words are about this very fact, and show how it ends.
    fn is_borne_out(&self) -> bool {
        let (earlier, later, wording, verdict) = (self.earlier, self.later, self.wording, self.verdict);
        let Candidate { fit, just_said, .. } = *self.candidate;
        let is_correction = self.statement.sign == Some(Sign::Correction);
        let has_ceased = self.is_read_as_end() || wording.tells_of_ceasing() || is_correction;
        let says_end = has_ceased || wording.tells_of_finishing();
        let share = wording.share_of(&earlier.claim.object);
        let is_touched = wording.share_of(&earlier.claim.text) > 0.0;
        let is_twin = later.affirms() && later.claim.predicate == earlier.claim.predicate;
        let is_of_one_kind = fit >= OF_ONE_KIND;
        let [old, new] = self.identifiers();
        let is_said_again =
            later.affirms() && share >= 1.0 && !self.is_read_as_end() && (old.is_empty() || old.is_subset(&new));
        match earlier.kind {
            Kind::Health | Kind::Entry => true,
            _ if just_said && is_correction => true,
            Kind::Undertaking if earlier.claim.predicate == "goal" => match is_twin {
                true => share >= NEARLY_ALL,
                false => {
                    let is_over = verdict.drops > verdict.closes && has_ceased || self.is_read_as_end();
                    share >= HALF && (is_over || wording.tells_of_reaching())
                }
            },
            Kind::Undertaking if verdict.updates > verdict.closes + verdict.drops => {
                match (wording.tells_of_moving(), wording.is_long()) {
                    (true, is_long) => just_said || share > HALF || share > 0.0 && is_of_one_kind && !is_long,
                    (false, is_long) => {
                        let has_new_figure =
                            restate::with_new_figure(earlier, self.statement.words(), later.said_at).is_some();
                        (just_said || share >= NEARLY_ALL) && !is_long && (has_new_figure || has_ceased)
                    }
                }
            }
            Kind::Undertaking | Kind::Problem if verdict.closes > verdict.drops && wording.tells_of_a_delay() => false,
            Kind::Undertaking => {
                let is_sure = verdict.ends() >= ENDS_SURELY && (fit >= VERY_NEAR || verdict.drops > verdict.closes);
                let is_named = match says_end {
                    true => share > HALF || share >= HALF && !wording.is_long(),
                    false => wording.tells_of_a_deed() && (share >= NEARLY_ALL || share >= HALF && !wording.is_long()),
                };
                is_named || says_end && (just_said || is_touched && is_sure && !wording.is_long())
            }
            Kind::Problem => says_end && (just_said || is_touched || is_of_one_kind || !wording.is_long()),
            Kind::Figure if just_said && !wording.is_long() => {
                has_ceased || is_of_one_kind || verdict.corrects >= ENDS_SURELY
            }
            Kind::Figure if wording.is_long() && !wording.tells_of_moving() && !has_ceased => false,
            Kind::Figure => is_of_one_kind && is_touched,
            _ if wording.only_intends() && !self.is_read_as_end() => false,
            _ if is_said_again && !wording.tells_of_ceasing_of(&earlier.claim.object) => false,
            Kind::Rule if is_twin && earlier.claim.predicate == RULE => {
                let (overlap, is_sure) = (self.overlap(later), is_of_one_kind && verdict.ends() >= ENDS_SURELY);
                match old.is_empty() || new.is_empty() {
                    true => is_sure && !wording.is_long() || overlap >= HALF && verdict.ends() >= ENDS,
                    false => is_sure || overlap >= NEARLY_ALL,
                }
            }
            Kind::Trait if is_twin && earlier.claim.predicate == "prefers" => true,
            // "Well, vegetarian really."
            Kind::Trait if just_said && is_twin && verdict.corrects >= ENDS_AS_READ => true,
            Kind::Trait if ["likes", "dislikes"].contains(&earlier.claim.predicate.as_str()) => {
                let mut ends = self.statement.claims.iter().filter(|it| it.has_sentence() && !it.affirms());
                ends.any(|it| self.overlap(it) >= HALF) || share > HALF && has_ceased
            }
            Kind::Rule | Kind::Trait | Kind::Note => {
                let is_sure = verdict.ends() >= ENDS_SURELY;
                wording.tells_of_ceasing_of(&earlier.claim.object)
                    || self.tells_of_a_switch()
                    || self.is_read_as_end() && (share > 0.0 || is_of_one_kind && is_sure)
                    || has_ceased && share <= 0.0 && (just_said || is_of_one_kind) && is_sure
            }
        }
    }

    /// How much of the shorter of two values is in the other, identifiers aside.
    fn overlap(&self, later: &Said) -> f32 {
        let plain = |said: &Said| {
            said.claim.object.split_whitespace().filter(|word| !is_exact(word)).collect::<Vec<_>>().join(" ")
        };
        let (old, new) = (plain(self.earlier), plain(later));
        Wording::of(&new).share_of(&old).max(Wording::of(&old).share_of(&new))
    }

    fn is_judged_ended(&self) -> bool {
        let (earlier, later, verdict) = (self.earlier, self.later, self.verdict);
        let claims = || self.statement.claims.iter();
        let is_read_as_end = self.is_read_as_end();
        let is_only_planned = claims().all(|it| it.kind == Kind::Undertaking && it.affirms());
        let (ends, is_near) = (verdict.ends(), self.candidate.fit >= VERY_NEAR);
        let least = if !is_read_as_end {
            ENDS
        } else if is_near {
            ENDS_AS_NAMED
        } else {
            ENDS_AS_READ
        };
        let is_corrected = self.candidate.just_said
            && verdict.corrects >= if self.statement.sign == Some(Sign::Correction) { ENDS_AS_READ } else { ENDS };
        match earlier.kind {
            Kind::Health => {
                let names_it = Mentions::of(self.statement.words()).has(&name::key(&earlier.claim.object));
                let is_plain = names_it && ends >= if is_read_as_end { ENDS } else { ENDS_SURELY };
                is_plain && !is_only_planned || is_corrected
            }
            Kind::Entry => is_corrected,
            Kind::Undertaking => ends >= least,
            // To mean to fix, move or stop something is not yet to have done so.
            _ if is_only_planned && verdict.corrects < ENDS && earlier.kind != Kind::Figure => false,
            // A workaround is not a fix.
            Kind::Problem if self.statement.has_remedy() && !is_read_as_end => verdict.closes >= ENDS_SURELY,
            Kind::Problem => ends - verdict.updates >= least,
            Kind::Rule if later.claim.predicate == RULE && later.affirms() => {
                // A rule that says the same of another identifier conflicts with it.
                let [old, new] = self.identifiers();
                let differs = !old.is_empty() && !new.is_empty() && old.is_disjoint(&new);
                let least = if differs && self.candidate.fit >= OF_ONE_KIND { NO_CONFLICT } else { ENDS };
                let is_worded_alike = differs && self.overlap(later) >= 1.0;
                ends >= if is_worded_alike { ENDS_AS_NAMED } else { least }
                    || differs && is_near && ends + verdict.same >= ENDS
            }
            // The judge does not know that Drizzle does Prisma's job, but the gists do.
            Kind::Rule | Kind::Trait if self.tells_of_a_switch() => verdict.updates >= ENDS_AS_NAMED || ends >= ENDS,
            Kind::Note => ends >= ENDS_SURELY,
            // One prefers a single thing of a kind, and the gists say that these are of one.
            Kind::Trait if [earlier, later].iter().all(|it| it.claim.predicate == "prefers") && later.affirms() => {
                let least = if self.wording.tells_of_ceasing() { ENDS_AS_NAMED } else { NO_CONFLICT };
                ends >= if self.candidate.fit >= OF_ONE_KIND { least } else { ENDS }
            }
            Kind::Trait if is_near => ends >= least.max(ENDS_AS_READ),
            Kind::Rule | Kind::Figure | Kind::Trait => ends >= ENDS,
        }
    }

    fn tells_of_a_switch(&self) -> bool {
        let words = Mentions::of(self.statement.words());
        self.candidate.fit >= OF_ONE_USE && SWITCHING.iter().any(|it| words.has(it))
    }

    /// Whether the reader saw this very value called a mistake.
    pub fn is_called_wrong(&self) -> bool {
        let (earlier, later) = (&self.earlier.claim, &self.later.claim);
        let is_denied = later.negated && self.later.identity.slot == self.earlier.identity.slot;
        self.statement.sign == Some(Sign::Correction)
            && is_denied
            && name::key(&later.object) == name::key(&earlier.object)
    }

    pub fn stands_beside(&self) -> bool {
        let (earlier, later) = (self.earlier, self.later);
        // A caller who gives a rule a topic means it to replace the last.
        let is_read = !later.claim.quote.is_empty() && later.claim.predicate == RULE && later.affirms();
        // "Answer in English" and "answer in French".
        let [old, new] = [earlier, later].map(|it| it.claim.object.split_whitespace().collect::<Vec<_>>());
        let mut changed = old.iter().zip(&new).filter(|(old, new)| !old.eq_ignore_ascii_case(new));
        let is_its_opposite =
            old.len() == new.len() && changed.next().is_some_and(|(old, _)| !is_exact(old)) && changed.next().is_none();
        let is_apart = self.candidate.fit < OF_ONE_KIND && self.overlap(later) < HALF;
        let has_no_conflict = is_apart || self.adds_another() || self.verdict.ends() < NO_CONFLICT && !is_its_opposite;
        is_read && later.identity.slot == earlier.identity.slot && has_no_conflict
    }
}
