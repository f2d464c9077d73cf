//! Which earlier facts a statement is judged against. A verdict costs as much as reading a turn, so they are few.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use retentio_core::language::count_words;
use retentio_core::link::{Judge, Pair, Verdict};
use retentio_core::name::{self, Mentions};
use retentio_core::predicate::{PROBLEM, RULE, SPENT};
use retentio_core::quantity::Quantity;
use retentio_core::{Effect, Result, Trust};

use super::Setting;
use super::said::{Kind, Said, Statement};
use super::standing::Standing;

/// Rules are worded so alike that the one which conflicts is less often the nearest.
const MOST_JUDGED: usize = 4;
const MOST_RULES_JUDGED: usize = 8;
/// In words.
const TERSE_REMEDY: usize = 12;
const MOST_JUST_SAID: usize = 3;
/// Where the gists of a pair must reach, from the loosest to the strictest.
const LOOSE: f32 = 0.2;
const NEAR: f32 = 0.3;
const CLOSE: f32 = 0.42;
const VERY_CLOSE: f32 = 0.55;
/// A purchase is not looked for further back than this.
const PURCHASE_DAYS: f64 = 7.0;

pub(super) struct Candidate {
    pub earlier: Arc<Said>,
    /// The cosine of the two gists.
    pub fit: f32,
    pub is_open: bool,
    pub just_said: bool,
}

pub(super) fn best(
    setting: Setting<'_>,
    statement: &Statement,
    standing: &Standing,
    is_ours: &dyn Fn(&Said) -> bool,
) -> Result<Vec<Candidate>> {
    let repeats =
        |earlier: &Said| statement.claims.iter().any(|it| it.affirms() && it.identity.value == earlier.identity.value);
    let (mut found, mut repeated, mut judged) = (Vec::new(), HashSet::new(), HashSet::new());
    for (earlier, is_open) in standing.facts().filter(|(earlier, _)| statement.can_link() && is_ours(earlier)) {
        // "Take the MOT off my list" can be read as the task itself.
        if repeats(earlier) && (earlier.kind != Kind::Undertaking || statement.sign.is_none() || !is_open) {
            repeated.insert(standing.class_of(earlier));
        } else if let Some(fit) = fit(setting, statement, earlier)? {
            let just_said = statement.follows(earlier);
            found.push((fit, Candidate { earlier: earlier.clone(), fit, is_open, just_said }));
        }
    }
    // The sort is stable, so of equals the latest comes first.
    found.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let most =
        if statement.claims.iter().any(|it| it.claim.predicate == RULE) { MOST_RULES_JUDGED } else { MOST_JUDGED };
    // Of a fact with several wordings, the nearest is judged, and the first, which is often the fullest.
    let found = found.into_iter().map(|(_, it)| it).filter(|it| {
        let class = standing.class_of(&it.earlier);
        !repeated.contains(&class) && (judged.insert(class) || standing.is_first(&it.earlier))
    });
    let (just_said, others): (Vec<_>, Vec<_>) = found.partition(|it| it.just_said);
    Ok(just_said.into_iter().take(MOST_JUST_SAID).chain(others.into_iter().take(most)).collect())
}

/// How near the two are, if they are worth a verdict.
pub(super) fn fit(setting: Setting<'_>, statement: &Statement, earlier: &Said) -> Result<Option<f32>> {
    let Some(least) = least_fit(setting, statement, earlier).filter(|_| statement.can_be_judged()) else {
        return Ok(None);
    };
    let fit = statement.gist(setting.judge)?.cosine(earlier.gist(setting.judge)?);
    Ok((fit >= least && is_their_business(setting, statement, earlier)).then_some(fit))
}

fn least_fit(setting: Setting<'_>, statement: &Statement, earlier: &Said) -> Option<f32> {
    let now = statement.first().said_at;
    if !earlier.affirms() || earlier.has_lapsed(now) {
        return None;
    }
    let mut claims = statement.claims.iter().filter(|it| it.has_sentence());
    let has_sign = statement.sign.is_some();
    // "Well, vegetarian really" has no word of change.
    let is_rival = |it: &Arc<Said>| it.claim.predicate == earlier.claim.predicate && it.episode != earlier.episode;
    if statement.follows(earlier) && (has_sign || earlier.kind != Kind::Note && claims.clone().any(is_rival)) {
        return Some(f32::MIN);
    }
    if earlier.kind == Kind::Entry {
        let sum = |it: &Said| Quantity::of_money(&it.claim.object).filter(|_| it.claim.predicate == SPENT);
        let is_recent = now.days_since(earlier.said_at) <= PURCHASE_DAYS;
        return claims
            .any(|it| is_recent && it.kind == Kind::Entry && sum(it).is_some() && sum(it) == sum(earlier))
            .then_some(LOOSE);
    }
    let mut akin = claims.filter(|it| it.kind == earlier.kind && earlier.kind != Kind::Note);
    let family = setting.registry.family(&earlier.claim.predicate);
    if akin.clone().any(|it| it.identity.slot == earlier.identity.slot && (has_sign || it.kind == Kind::Rule)) {
        return Some(f32::MIN);
    }
    let (is_akin, is_ended) = (akin.clone().next().is_some(), akin.clone().any(|it| it.claim.effect == Effect::Ends));
    let is_of_family = akin.any(|it| setting.registry.family(&it.claim.predicate) == family);
    match earlier.kind {
        Kind::Undertaking | Kind::Problem | Kind::Rule if is_ended => Some(LOOSE),
        Kind::Problem | Kind::Rule if is_akin => Some(LOOSE),
        Kind::Undertaking | Kind::Problem | Kind::Rule if has_sign => Some(NEAR),
        Kind::Trait | Kind::Figure if has_sign && is_of_family => {
            Some(if earlier.claim.predicate == "prefers" { LOOSE } else { NEAR })
        }
        Kind::Trait | Kind::Figure | Kind::Health if has_sign => Some(CLOSE),
        Kind::Undertaking | Kind::Figure if is_akin => Some(CLOSE),
        Kind::Trait
            if is_of_family && statement.claims.iter().any(|it| it.claim.predicate != earlier.claim.predicate) =>
        {
            Some(VERY_CLOSE)
        }
        Kind::Note if has_sign => Some(VERY_CLOSE),
        _ => None,
    }
}

/// The judge is not told who speaks, so this keeps one person's news off another's facts.
fn is_their_business(setting: Setting<'_>, statement: &Statement, earlier: &Said) -> bool {
    if statement.first().trust < earlier.trust && !statement.first().claim.quote.is_empty() {
        return false;
    }
    let subject = name::key(&earlier.claim.subject);
    let is_shared = !matches!(earlier.kind, Kind::Trait | Kind::Health | Kind::Entry);
    let is_of_entity = earlier.claim.subject == setting.entity;
    let is_a_promise = earlier.kind == Kind::Undertaking && (earlier.trust == Trust::Agent || subject == "assistant");
    let owned = subject.rsplit_once("'s ").map_or(subject.as_str(), |(_, thing)| thing);
    statement.claims.iter().any(|it| name::key(&it.claim.subject) == subject)
        || setting.is_group && (is_shared || is_of_entity)
        || is_a_promise
        || statement.follows(earlier) && (is_of_entity || statement.first().claim.subject == setting.entity)
        || Mentions::of(statement.words()).has(owned)
        || is_shared
            && is_of_entity
            && statement.claims.iter().any(|it| it.kind == earlier.kind && it.kind == Kind::Problem)
}

/// One for each candidate. `known` keeps them, since late history has many a pair judged again.
pub(super) fn verdicts(
    judge: &dyn Judge,
    statement: &Statement,
    candidates: &[Candidate],
    known: &mut HashMap<u64, Verdict>,
) -> Result<Vec<Verdict>> {
    let later = statement.words();
    let pairs = candidates.iter().map(|it| Pair { earlier: &it.earlier.claim.text, later, just_said: it.just_said });
    let key = |pair: &Pair<'_>| {
        let mut hasher = DefaultHasher::new();
        pair.hash(&mut hasher);
        hasher.finish()
    };
    let unknown: Vec<Pair<'_>> = pairs.clone().filter(|pair| !known.contains_key(&key(pair))).collect();
    if !unknown.is_empty() {
        known.extend(unknown.iter().map(key).zip(judge.judge(&unknown)?));
    }
    Ok(pairs.map(|pair| known.get(&key(&pair)).copied().unwrap_or_default()).collect())
}

/// The problem that a statement's remedies were for: its own, the last of its conversation, or the likest that is open.
pub(super) fn problem_tried<'a>(
    setting: Setting<'_>,
    statement: &'a Statement,
    standing: &'a Standing,
) -> Result<Option<&'a Said>> {
    if !statement.has_remedy() {
        return Ok(None);
    }
    let (first, is_problem) = (statement.first(), |it: &Said| it.claim.predicate == PROBLEM && it.affirms());
    let problems = || standing.facts().filter(|(it, _)| is_problem(it));
    let is_of_this_talk = |it: &Said| it.conversation.is_some() && it.conversation == first.conversation;
    // In a long conversation, a remedy that is told in detail may be for a problem that was never noted.
    let is_terse = count_words(statement.words()) <= TERSE_REMEDY;
    let is_at_hand = |it: &&Arc<Said>| statement.follows(it) || is_terse && is_of_this_talk(it);
    let own = statement.claims.iter().find(|it| is_problem(it));
    if let Some(problem) = own.or_else(|| problems().map(|(it, _)| it).find(is_at_hand)) {
        return Ok(Some(problem));
    }
    let mut best = (NEAR, None);
    for (problem, _) in problems().filter(|&(it, is_open)| is_open || is_of_this_talk(it)) {
        let fit = statement.gist(setting.judge)?.cosine(problem.gist(setting.judge)?);
        best = if fit > best.0 { (fit, Some(problem.as_ref())) } else { best };
    }
    Ok(best.1)
}
