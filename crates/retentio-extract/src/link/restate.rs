//! A fact said again with one part changed. "No wait, it's the 13th" is no fact by itself, and makes one of the last.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use retentio_core::when::{self, Mention};
use retentio_core::{Assertion, Claim, Time, fold};

use super::Setting;
use crate::english::lexicon::{Tag, Vocabulary, look_up};
use crate::resolve::dates::{OF_TIME, spell_date, word_before};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static DAY_OF_MONTH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(\d{1,2})(st|nd|rd|th)\b"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b\d{1,2}([:.]\d\d)? ?[ap]m\b|\b\d{1,2}:\d\d\b"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d+([.,]\d+)*k?\b"));
/// "is Max's", "was my son's", with nothing after it that is owned.
static OWNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\bis|\bwas|['’]s) (?:actually )?(my )?(\w+)['’]s(?:$|[,.;!]| not\b)"));

/// Whether the words before a place say that it is the old value: "from Friday", "not the 12th".
fn is_the_old_one(words: &str, start: usize) -> bool {
    let lead = words[..start].trim_end_matches(['$', '€', '£']);
    let lead = lead.strip_suffix("the ").or_else(|| lead.strip_suffix("on ")).unwrap_or(lead);
    ["from", "not", "than", "of", "said", "was"].contains(&word_before(words, lead.len()).as_str())
}

/// The claim with the date, the hour or the number that `words` give in place of its own.
pub(super) fn with_new_figure(earlier: &Assertion, words: &str, said_at: Time) -> Option<Claim> {
    let mut claim = Claim { reason: None, due: None, ..earlier.claim.clone() };
    let old = fold::due_in(&claim.text, earlier.said_at);
    let is_datable = old.is_some() || retentio_core::predicate::UNDERTAKINGS.contains(&claim.predicate.as_str());
    let date = new_date(words, said_at, old.as_ref()).filter(|_| is_datable && claim.predicate != "spent");
    if let Some(new) = &date {
        let replace = |text: &mut String| {
            let old = fold::due_in(text, earlier.said_at)?;
            let has_preposition = old.span.start == 0 || OF_TIME.contains(&word_before(text, old.span.start).as_str());
            text.replace_range(
                old.span,
                &spell_date(new, has_preposition || text.contains(" is ") || text.contains(": ")),
            );
            Some(())
        };
        replace(&mut claim.object);
        if replace(&mut claim.text).is_none() {
            claim.text = format!("{} (due {}).", claim.text.trim_end_matches('.'), spell_date(new, false));
        }
        claim.valid_from = claim.valid_from.filter(|&from| from > earlier.said_at).map(|_| new.start);
        claim.valid_until = claim.valid_until.map(|_| new.end);
    }
    let finder = if CLOCK.is_match(&claim.text) { &CLOCK } else { &NUMBER };
    if date.is_none() && old.is_none() || CLOCK.is_match(&claim.text) {
        let mut new = finder.find_iter(words).filter(|it| !is_the_old_one(words, it.start()));
        let old =
            finder.find_iter(&claim.object).chain(CLOCK.find_iter(&claim.text)).next().map(|it| it.as_str().to_owned());
        if let Some((old, new)) = old.zip(new.next().filter(|_| new.next().is_none())) {
            for text in [&mut claim.object, &mut claim.text] {
                let place: Option<Range<usize>> =
                    finder.find_iter(text).find(|it| it.as_str() == old).map(|it| it.range());
                place.into_iter().for_each(|place| text.replace_range(place, new.as_str()));
            }
        }
    }
    (claim.text != earlier.claim.text).then_some(claim)
}

fn new_date(words: &str, said_at: Time, old: Option<&Mention>) -> Option<Mention> {
    let is_new = |it: &Mention| !is_the_old_one(words, it.span.start) && old.is_none_or(|old| old.start != it.start);
    let named = when::find_ahead(words, said_at).into_iter().filter(|it| it.end > said_at).rfind(is_new);
    named.or_else(|| {
        // A bare day is of the month that was meant before, unless that day has passed.
        let day = DAY_OF_MONTH.captures_iter(words).find(|it| !is_the_old_one(words, it.get_match().start()))?;
        let month = old.map_or(said_at, |old| old.start).local().date();
        let months = [month, month.checked_add(jiff::Span::new().months(1)).ok()?];
        let dates =
            months.into_iter().flat_map(|it| when::find(&format!("{} {}", &day[1], it.strftime("%B %Y")), said_at));
        dates.into_iter().find(|it| it.end > said_at && it.grain == when::Grain::Day)
    })
}

/// The claim about whoever `words` say that it belongs to: "the allergy is Max's, not mine".
pub(super) fn about_another(earlier: &Claim, words: &str, setting: Setting<'_>) -> Option<Claim> {
    let found = OWNER.captures(words)?;
    let (owner, entry) = (&found[2], look_up(&found[2].to_lowercase(), &Vocabulary::default()));
    let (subject, label) = match found.get(1) {
        Some(_) if earlier.subject == setting.entity => {
            (format!("{}'s {owner}", setting.entity), format!("The user's {owner}"))
        }
        Some(_) => (format!("{}'s {owner}", earlier.subject), format!("{}'s {owner}", earlier.subject)),
        None if owner.starts_with(char::is_uppercase) || entry.tag == Tag::Name => (owner.to_owned(), owner.to_owned()),
        None => return None,
    };
    let text = setting.registry.sentence(&Claim { subject: label, ..earlier.clone() });
    Some(Claim { subject, text, ..earlier.clone() })
}
