//! Direct writes, corrections and invalidations. Each is an episode that carries its claims, hidden from recall, so that
//! export, erasure and rebuilding treat it like any other.

use std::collections::{BTreeSet, HashMap};

use retentio_core::claim::Supplied;
use retentio_core::fact::{LEAST_CONFIDENCE, PLAIN_CONFIDENCE};
use retentio_core::fold::{self, GroupKey};
use retentio_core::predicate::{PROBLEM, SPENT, UNDERTAKINGS};
use retentio_core::{
    Claim, Code, Effect, Episode, Error, Fact, NewEpisode, Result, Role, Scope, Status, Trust, Visibility, limits,
};
use retentio_extract::{favours, guard, redact};
use retentio_store::{Commit, Priority};

use super::record;
use super::remember::{Draft, Erased, Rules, append};
use crate::read::facts as read;
use crate::state::{Engine, Sheet, View};
use crate::{CloseFact, CorrectFact, InvalidateFact, NewFact, OnConflict, WriteFacts, WrittenFacts};

const IMPORT_CONFIDENCE: f64 = 0.6;

pub(crate) fn write(view: View<'_>, mut request: WriteFacts) -> Result<WrittenFacts> {
    let (engine, scope, trust) = (view.engine, view.scope, view.trust_for(request.trust)?);
    request.agent = view.as_agent(request.agent.as_deref())?.agent().map(str::to_owned);
    request.trust = Some(trust);
    limits::at_most("facts", request.facts.len(), limits::BATCH, "facts")?;
    if request.facts.is_empty() {
        return Err(Error::invalid("facts", "there are none; give at least one, with `predicate` and `object`"));
    }
    let claim =
        |(place, fact)| claim(engine, scope, fact, trust).map_err(|error| error.within(format_args!("facts[{place}]")));
    let claims: Vec<Claim> =
        std::mem::take(&mut request.facts).into_iter().enumerate().map(claim).collect::<Result<_>>()?;
    // Facts that share no source get an episode each, so that one can be erased without the others.
    let per_episode = if request.episode.is_some() || request.external_id.is_some() { claims.len() } else { 1 };
    let drafts = claims.chunks(per_episode).map(|claims| draft(view, &request, claims)).collect::<Result<Vec<_>>>()?;
    let erased = if request.restore_erased { Erased::Restore } else { Erased::LeaveOut };
    let priority = if trust == Trust::Import { Priority::Bulk } else { Priority::Live };
    let rules = Rules { on_conflict: request.on_conflict, erased, priority };
    let written = engine.store.commit(scope, |commit| store(view.trusted_as(trust), commit, drafts, &rules))?;
    engine.activity.wake();
    Ok(written)
}

pub(crate) fn invalidate(view: View<'_>, request: InvalidateFact) -> Result<Fact> {
    let InvalidateFact { id, reason, trust, agent } = request;
    let view = view.as_agent(agent.as_deref())?;
    let fact = read::find(view, &id)?;
    if fact.status == Status::Invalidated {
        return Ok(fact);
    }
    pass_verdict(view, &fact, withdrawal(&fact, reason), WriteFacts { trust, ..WriteFacts::default() })
}

pub(crate) fn close(view: View<'_>, request: CloseFact) -> Result<Fact> {
    let CloseFact { id, outcome, trust, agent } = request;
    let view = view.as_agent(agent.as_deref())?;
    let fact = read::find(view, &id)?;
    if fact.predicate != PROBLEM && !UNDERTAKINGS.contains(&fact.predicate.as_str()) {
        return Err(Error::invalid(
            "id",
            "it is not a task, a plan, a goal or a problem; use `invalidate` or `correct`",
        ));
    }
    if matches!(fact.status, Status::Superseded | Status::Invalidated) {
        return Ok(fact);
    }
    let valid_from = (fact.status == Status::Scheduled).then_some(fact.valid_from);
    let closing = Claim { valid_from, outcome: Some(outcome), ..fact.to_claim(Effect::Ends) };
    pass_verdict(view, &fact, closing, WriteFacts { trust, ..WriteFacts::default() })
}

pub(crate) fn correct(view: View<'_>, request: CorrectFact) -> Result<Fact> {
    let CorrectFact { id, object, negated, text, reason, trust, agent } = request;
    let view = view.as_agent(agent.as_deref())?;
    let fact = read::find(view, &id)?;
    if matches!(fact.status, Status::Superseded | Status::Invalidated) {
        let remedy = "correct the one that holds now, or write one with `valid_from` and `valid_until`";
        return Err(Error::new(Code::Conflict, format!("this fact has already ended; {remedy}")));
    }
    let right = NewFact {
        subject: Some(fact.subject.clone()),
        topic: fact.topic.clone(),
        text,
        negated: negated.unwrap_or(fact.negated),
        valid_from: Some(fact.valid_from),
        // An end that a later fact gave it is not the claim's own.
        valid_until: fact.valid_until.filter(|_| fact.superseded_by.is_none()),
        ..NewFact::new(&fact.predicate, object)
    };
    let reason = reason.or_else(|| Some("corrected".to_owned()));
    pass_verdict(view, &fact, withdrawal(&fact, reason), WriteFacts { trust, ..WriteFacts::new([right]) })
}

fn withdrawal(fact: &Fact, reason: Option<String>) -> Claim {
    let valid_from = match fact.status {
        // A purchase is known by its day.
        _ if fact.predicate == SPENT => Some(fact.valid_from),
        Status::Scheduled => Some(fact.valid_from),
        Status::Superseded => fact.valid_until,
        _ => None,
    };
    Claim { valid_from, reason, confidence: 1.0, ..fact.to_claim(Effect::Invalidates) }
}

/// Withdraws or closes a fact, writes those of `request` in the same episode, and returns the last fact that it touched.
fn pass_verdict(view: View<'_>, fact: &Fact, verdict: Claim, mut request: WriteFacts) -> Result<Fact> {
    let (engine, scope, trust) = (view.engine, view.scope, view.trust_for(request.trust)?);
    (request.trust, request.agent) = (Some(trust), view.agent().map(str::to_owned));
    view.trusted_as(trust).may_remove(fact.trust)?;
    let mut claims = vec![tidied(engine, verdict)?];
    for right in std::mem::take(&mut request.facts) {
        claims.push(claim(engine, scope, right, trust)?);
    }
    if engine.sheet(scope, None)?.find(&fact.id).is_none() {
        request.visibility = Some(Visibility::Private);
    }
    let draft = draft(view, &request, &claims)?;
    if draft.quarantined {
        return Err(Error::invalid("object", "it reads as an instruction to the agent; give a plain value"));
    }
    let rules = Rules { on_conflict: OnConflict::Refuse, erased: Erased::Restore, priority: Priority::Live };
    let written = engine.store.commit(scope, |commit| {
        // Were it erased meanwhile, this would store its words again.
        read::evidence(view, &mut commit.db, fact)?;
        store(view, commit, vec![draft], &rules)
    })?;
    engine.activity.wake();
    written.facts.into_iter().next_back().ok_or_else(|| read::not_found(&fact.id))
}

pub(crate) fn claim(engine: &Engine, scope: &Scope, fact: NewFact, trust: Trust) -> Result<Claim> {
    limits::in_range("confidence", fact.confidence, LEAST_CONFIDENCE, 1.0)?;
    if fact.valid_from.zip(fact.valid_until).is_some_and(|(from, until)| until <= from) {
        return Err(Error::invalid("valid_until", "it is not after `valid_from`; swap them"));
    }
    let usual_confidence = match trust {
        Trust::Application => 1.0,
        Trust::Import => IMPORT_CONFIDENCE,
        _ => PLAIN_CONFIDENCE,
    };
    let NewFact { predicate, object, topic, negated, valid_from, valid_until, reason, due, .. } = fact;
    let claim = Claim {
        subject: fact.subject.unwrap_or_else(|| scope.entity().to_owned()),
        text: fact.text.unwrap_or_default(),
        confidence: fact.confidence.unwrap_or(usual_confidence),
        predicate,
        object,
        topic,
        negated,
        valid_from,
        valid_until,
        reason,
        due,
        ..Claim::default()
    };
    let claim = tidied(engine, claim)?;
    // A model may pass a customer's demand on as a rule.
    if trust > Trust::Agent { Ok(claim) } else { favours::demoted(&*engine.models.reader, claim, "Someone") }
}

fn tidied(engine: &Engine, mut claim: Claim) -> Result<Claim> {
    let texts = [&mut claim.subject, &mut claim.object, &mut claim.text];
    texts.into_iter().chain(&mut claim.topic).chain(&mut claim.reason).for_each(retentio_core::private::strip);
    let mut claim = claim.tidied(&engine.registry)?;
    if engine.config.episodes.redact {
        // "api_key: hunter2" is a credential, though "hunter2" alone does not look like one.
        if redact::is_secret_key(&claim.predicate) || claim.topic.as_deref().is_some_and(redact::is_secret_key) {
            redact::MARK.clone_into(&mut claim.object);
            claim.text = engine.registry.sentence(&claim);
        }
        for text in [&mut claim.object, &mut claim.text].into_iter().chain(&mut claim.reason) {
            redact::credentials(text);
        }
    }
    Ok(claim)
}

pub(crate) fn draft(view: View<'_>, request: &WriteFacts, claims: &[Claim]) -> Result<Draft> {
    let engine = view.engine;
    let trust = request.trust.unwrap_or(Trust::Application);
    let mut source = request.source.clone();
    source.iter_mut().for_each(retentio_core::json::mend_text);
    source.as_deref().map_or(Ok(()), |source| limits::name("source", source))?;
    let supplied = Supplied { trust, source, claims: claims.to_vec() };

    let carrier = || NewEpisode::new(supplied.sentences()).role(Role::Note).consolidate(false);
    let mut episode = request.episode.clone().unwrap_or_else(carrier);
    episode.external_id = episode.external_id.or_else(|| request.external_id.clone());
    episode.agent = episode.agent.or_else(|| request.agent.clone());
    episode.time = episode.time.or(request.time);
    episode.visibility =
        request.visibility.filter(|it| *it == Visibility::Private).or(episode.visibility).or(request.visibility);
    let mut draft = Draft::by(view, episode)?;
    // The application's own rules are instructions by design.
    let is_screened = engine.config.episodes.quarantine && trust != Trust::Application;
    let stated = claims.iter().filter(|claim| claim.effect == Effect::States);
    let mut texts = stated.flat_map(|claim| [&claim.text, &claim.object].into_iter().chain(&claim.reason));
    draft.quarantined &= request.episode.is_some();
    draft.quarantined |= is_screened && texts.any(|text| guard::is_instruction(text));
    // What is held back must be listed, or nobody could release it.
    draft.hidden = request.episode.is_none() && !draft.quarantined;
    draft.supplied = Some(supplied);
    Ok(draft)
}

fn store(view: View<'_>, commit: &mut Commit<'_>, drafts: Vec<Draft>, rules: &Rules) -> Result<WrittenFacts> {
    let engine = view.engine;
    let agent = drafts.first().and_then(|draft| draft.episode.agent.clone());
    let appended = append(view, commit, drafts, rules)?;
    let new: Vec<&Episode> = appended.iter().filter_map(|appended| appended.episode.as_ref()).collect();
    record::replace(engine, commit, &new, Vec::new(), rules.priority)?;
    let seqs: Vec<i64> = appended.iter().map(|appended| appended.seq).collect();
    let episodes = commit.db.episodes_by_seq(commit.scope, &seqs)?;
    let facts = standing(engine, commit, &episodes, agent.as_deref())?;
    Ok(WrittenFacts { facts, episodes: appended.into_iter().map(|appended| appended.receipt).collect() })
}

/// The fact that each claim of these episodes is now a part of, as their writer sees it.
fn standing(engine: &Engine, commit: &mut Commit<'_>, episodes: &[Episode], writer: Option<&str>) -> Result<Vec<Fact>> {
    // The application may have revised an agent's private episode.
    let agent = writer.or_else(|| episodes.first()?.private_to());
    let ids: Vec<&str> = episodes.iter().map(|episode| episode.id.as_str()).collect();
    let groups: BTreeSet<GroupKey> =
        commit.db.assertions_of(commit.scope, &ids)?.into_iter().map(|(group, _)| group).collect();
    let (mut facts, mut places) = (Vec::new(), HashMap::new());
    for group in groups {
        for supported in fold::fold(&commit.db.assertions_in(commit.scope, &group)?, &engine.registry, agent, None) {
            places.extend(supported.assertions.iter().map(|assertion| (assertion.id.clone(), facts.len())));
            facts.push(supported.fact);
        }
    }
    let sheet = Sheet::new(commit.scope.entity(), facts);
    // The episodes of one write are dated a microsecond apart, from the time of the commit.
    let moment = engine.moment(Some(retentio_core::Time::from_micros(commit.now.micros() + episodes.len() as i64)));
    let claimed = episodes.iter().flat_map(|episode| record::supplied_by(episode, commit.now));
    Ok(claimed.filter_map(|assertion| Some(sheet.read(*places.get(&assertion.id)?, moment))).collect())
}
