//! Words that are on a fact's subject, and that the judge takes for its end, but that leave it standing.

use retentio_core::predicate::TO_DO;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Effect, when};

use super::judged::{HALF, Judged};
use super::said::Kind;
use super::wording::Wording;

impl Judged<'_> {
    pub(super) fn plainly_holds(&self) -> bool {
        let (earlier, wording, verdict) = (self.earlier, self.wording, self.verdict);
        let (old, is_done) = (Wording::of(&earlier.claim.text), verdict.closes > verdict.drops.max(verdict.updates));
        match earlier.kind {
            _ if wording.signs_off() => true,
            Kind::Undertaking if self.names_another() => true,
            Kind::Undertaking if wording.goes_ahead() && verdict.drops > verdict.updates => true,
            Kind::Trait | Kind::Note if self.says_it_again() => true,
            Kind::Note if wording.tells_an_old_value() => true,
            Kind::Undertaking if is_done => {
                let is_a_habit = earlier.claim.predicate == "goal" && old.is_of_a_habit();
                is_a_habit || self.tells_of_an_earlier_time() || wording.only_looks_ahead() || self.only_arranges()
            }
            Kind::Note if !self.candidate.just_said => {
                let is_named_in_part = old.is_long() && wording.share_of(&earlier.claim.object) <= HALF;
                is_done && self.only_arranges() || is_named_in_part && wording.is_long()
            }
            Kind::Rule => {
                self.adds_another() || old.bans() && self.statement.words().to_lowercase().contains("instead of")
            }
            Kind::Figure | Kind::Trait => {
                let is_of_another =
                    wording.is_of_the_matter_in_hand() && earlier.conversation != self.later.conversation;
                wording.tells_an_old_value() || is_of_another && !wording.tells_of_moving() || self.ends_its_opposite()
            }
            _ => false,
        }
    }

    fn names_another(&self) -> bool {
        let object = &self.earlier.claim.object;
        let is_another = |title| Wording::of(title).share_of(object).max(Wording::of(object).share_of(title)) <= HALF;
        !self.candidate.just_said && self.wording.quoted().is_some_and(is_another)
    }

    fn says_it_again(&self) -> bool {
        let (object, [old, new]) = (&self.earlier.claim.object, self.identifiers());
        let has_new_figure = !old.is_empty() && !new.is_subset(&old);
        self.wording.share_of(object) > HALF && self.wording.only_turns_to(object) && !has_new_figure
    }

    /// What was done before a plan was made is not that plan.
    fn tells_of_an_earlier_time(&self) -> bool {
        let times = when::find(self.statement.words(), self.later.said_at);
        !times.is_empty() && times.iter().all(|time| time.end.plus_seconds(DAY_SECONDS) < self.earlier.said_at)
    }

    /// To arrange something is not to do it.
    fn only_arranges(&self) -> bool {
        let claim = &self.earlier.claim;
        let was_meant = ["schedul", "book", "arrang"].iter().any(|verb| claim.object.to_lowercase().starts_with(verb));
        self.wording.tells_of_arranging() && claim.predicate != TO_DO && !was_meant
    }

    /// "I used to like it" bears out a dislike.
    fn ends_its_opposite(&self) -> bool {
        let opposite = self.setting.registry.opposite(&self.earlier.claim.predicate);
        let mut ends = self.statement.claims.iter().filter(|it| it.claim.effect == Effect::Ends).peekable();
        ends.peek().is_some() && ends.all(|it| Some(it.claim.predicate.as_str()) == opposite)
    }

    /// Whether a rule asks for one more thing, and not for another in the earlier one's place.
    pub(super) fn adds_another(&self) -> bool {
        let [old, new] = self.identifiers();
        let [earlier, later] = [self.earlier, self.later].map(|it| Wording::of(&it.claim.object));
        let go_together = earlier.asks_to_add() && later.asks_to_add() || earlier.is_of_another_place_than(&later);
        let is_in_its_place = self.is_read_as_end() || self.wording.tells_of_replacing();
        go_together && !old.is_empty() && !new.is_subset(&old) && !is_in_its_place
    }
}
