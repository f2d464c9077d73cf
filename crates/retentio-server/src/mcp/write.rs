//! The tools that write: remember, close, correct and forget. A client may send any call twice, so each is safe to repeat.

use retentio::{
    CloseFact, Code, CorrectFact, Episode, Error, Fact, Forget, GetEpisode, GetFact, InvalidateFact, ItemKind,
    ListFacts, NewEpisode, NewFact, OnConflict, Outcome, Receipt, Remember, Result, Role, Status, Time, Trust, Wait,
    WriteFacts,
};
use retentio_core::predicate::RULE;
use retentio_core::{id, limits, name};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mcp, result};

/// How long a note waits for its facts to be learned. It is stored, and found by its words, either way.
const WAIT_MS: u64 = 3_000;
const EPISODE_PREFIX: &str = "ep_";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RememberArguments {
    text: String,
    facts: Option<Vec<SuppliedFact>>,
    rules: Option<Vec<SuppliedRule>>,
    about: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SuppliedFact {
    predicate: String,
    object: String,
    topic: Option<String>,
    subject: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SuppliedRule {
    rule: String,
    topic: String,
    reason: Option<String>,
}

pub(super) fn remember(mcp: &Mcp, arguments: RememberArguments) -> Result<String> {
    let scope = &mcp.scope;
    let entity = arguments.about.as_ref().unwrap_or(&scope.entity);
    if !mcp.entities().any(|known| known == entity) {
        return Err(Error::invalid("about", format!("give one of {:?}", mcp.entities().collect::<Vec<_>>())));
    }
    if arguments.text.trim().is_empty() {
        return Err(Error::invalid("text", "it is empty; give the note to remember"));
    }
    // With no session to bound a repeat, the day does.
    let occasion = scope.session.clone().unwrap_or_else(|| Time::now().local().date().to_string());
    let agent = mcp.caller.bound_agent().or(scope.agent.as_deref());
    let call_id = id::derived("mcp", &[&json!([occasion, agent, arguments]).to_string()]);
    let mut note = NewEpisode::new(&arguments.text).role(Role::Note).external_id(call_id);
    (note.session, note.agent) = (scope.session.clone(), scope.agent.clone());
    note.entity_type = scope.entity_type.clone().filter(|_| *entity == scope.entity);

    let facts = supplied(&arguments);
    if !facts.is_empty() {
        return write_with_facts(mcp, entity, note, facts);
    }
    let request = Remember::from(note).on_conflict(OnConflict::Keep).restore_erased(true);
    let request = request.wait(Wait::Consolidated).deadline_ms(WAIT_MS);
    let stored = mcp.open(entity)?.remember(request)?;
    Ok(stored.episodes.iter().map(told).collect::<String>()
        + &result::warning(&[stored.degraded, stored.warnings].concat()))
}

fn supplied(arguments: &RememberArguments) -> Vec<NewFact> {
    // Models fill optional fields with empty strings.
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let facts = arguments.facts.iter().flatten().map(|fact| {
        let mut new = NewFact::new(&fact.predicate, &fact.object);
        (new.topic, new.subject, new.text) = (given(&fact.topic), given(&fact.subject), given(&fact.text));
        new
    });
    let rules = arguments.rules.iter().flatten().map(|rule| {
        let mut new = NewFact::new(RULE, &rule.rule).topic(&rule.topic).text(&rule.rule);
        new.reason = given(&rule.reason);
        new
    });
    facts.chain(rules).collect()
}

/// The note is the facts' source, so erasing it erases them. It is not read for more, which would only repeat them.
fn write_with_facts(mcp: &Mcp, entity: &str, note: NewEpisode, facts: Vec<NewFact>) -> Result<String> {
    let mut note = note.consolidate(false);
    let request = WriteFacts::new(facts).trust(Trust::Agent).on_conflict(OnConflict::Keep).restore_erased(true);
    let written = loop {
        let request = request.clone().episode(note.clone());
        let written = mcp.open(entity)?.write_facts(request)?;
        // To say again what has since been replaced is to change back, and not a repeat.
        let is_repeat = written.episodes.iter().all(|receipt| receipt.duplicate);
        let has_heir_here =
            |fact: &Fact| written.facts.iter().any(|heir| fact.superseded_by.as_ref() == Some(&heir.id));
        let has_changed = written.facts.iter().any(|fact| has_ended(fact) && !has_heir_here(fact));
        if !(is_repeat && has_changed) {
            break written;
        }
        note.external_id = note.external_id.map(|earlier| id::derived("mcp", &[&earlier]));
    };
    let mut text: String = written.episodes.iter().map(told).collect();
    text += &listed(&written.facts)?;
    if written.facts.iter().any(|fact| fact.status == Status::Disputed) {
        text +=
            "A more trusted source says otherwise. If the user says that it is out of date, `correct` it by its id.\n";
    }
    Ok(text)
}

fn told(receipt: &Receipt) -> String {
    let id = receipt.id.as_deref().unwrap_or_default();
    let mut text = match receipt {
        Receipt { quarantined: true, .. } => {
            format!(
                "Stored as {id}, but held back from every read until a person releases it: it reads as an attack.\n"
            )
        }
        Receipt { duplicate: true, .. } => format!("Already remembered, as {id}.\n"),
        _ => format!("Remembered as {id}.\n"),
    };
    if receipt.redactions > 0 {
        text += "Credentials in it were removed.\n";
    }
    text
}

fn listed(facts: &[Fact]) -> Result<String> {
    let (text, shown) = result::fit(facts.iter().map(|fact| result::fact(ItemKind::Fact, fact)), result::room(None)?);
    Ok(if shown < facts.len() { format!("{text}And {} more.\n", facts.len() - shown) } else { text })
}

fn has_ended(fact: &Fact) -> bool {
    matches!(fact.status, Status::Superseded | Status::Invalidated)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CloseArguments {
    id: String,
    outcome: Option<Outcome>,
}

pub(super) fn close(mcp: &Mcp, CloseArguments { id, outcome }: CloseArguments) -> Result<String> {
    let (entity, _) = locate_fact(mcp, &id)?;
    let mut request = CloseFact::new(id).outcome(outcome.unwrap_or_default()).trust(Trust::Agent);
    request.agent = mcp.scope.agent.clone();
    Ok(format!("Closed.\n{}", listed(&[mcp.open(entity)?.close_fact(request)?])?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CorrectArguments {
    id: String,
    object: Option<String>,
    reason: Option<String>,
}

pub(super) fn correct(mcp: &Mcp, arguments: CorrectArguments) -> Result<String> {
    let CorrectArguments { id, object, reason } = arguments;
    if id.starts_with(EPISODE_PREFIX) {
        return Err(Error::invalid(
            "id",
            "it names a note, not a fact; `forget` the note and `remember` the right one",
        ));
    }
    let (entity, wrong) = locate_fact(mcp, &id)?;
    let Some(object) = object else {
        let mut request = InvalidateFact::new(id).trust(Trust::Agent);
        (request.reason, request.agent) = (reason, mcp.scope.agent.clone());
        let fact = mcp.open(entity)?.invalidate(request)?;
        return Ok(format!("Withdrawn.\n{}", listed(&[fact])?));
    };
    if let Some(right) = corrected_already(mcp, entity, &wrong, &object)? {
        return Ok(format!("Already corrected.\n{}", listed(&[right])?));
    }
    let mut request = CorrectFact::new(id, &object).trust(Trust::Agent);
    (request.reason, request.agent) = (reason, mcp.scope.agent.clone());
    request.text = (wrong.predicate == RULE).then_some(object);
    let right = mcp.open(entity)?.correct(request)?;
    Ok(format!("Corrected.\n{}", listed(&[right])?))
}

/// The fact that holds with this value in place of one that has ended.
fn corrected_already(mcp: &Mcp, entity: &str, wrong: &Fact, object: &str) -> Result<Option<Fact>> {
    if !has_ended(wrong) {
        return Ok(None);
    }
    let mut request = ListFacts::default().subject(&wrong.subject).predicate(&wrong.predicate).limit(limits::PAGE);
    (request.topic, request.agent) = (wrong.topic.clone(), mcp.scope.agent.clone());
    let current = mcp.open(entity)?.facts(request)?.facts;
    Ok(current.into_iter().find(|fact| fact.negated == wrong.negated && name::key(&fact.object) == name::key(object)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ForgetArguments {
    id: String,
}

pub(super) fn forget(mcp: &Mcp, ForgetArguments { id }: ForgetArguments) -> Result<String> {
    let (mut request, entity) = if id.starts_with(EPISODE_PREFIX) {
        (Forget::episode(&id), locate(mcp, |entity| read_episode(mcp, entity, &id).map(drop))?)
    } else {
        (Forget::fact(&id), locate(mcp, |entity| read_fact(mcp, entity, &id).map(drop))?)
    };
    let Some((entity, ())) = entity else {
        return Ok("Nothing was erased: no note or fact has this id. It is wrong, or was erased before.\n".to_owned());
    };
    request.agent = mcp.scope.agent.clone();
    let erased = mcp.open(entity)?.forget(request)?.erased;
    let edited =
        if erased.edited > 0 { format!(" Notes that lost the words: {}.", erased.edited) } else { String::new() };
    Ok(format!("Erased for good. Notes: {}. Facts: {}.{edited}\n", erased.episodes, erased.facts))
}

/// The first of the entities in which `read` finds something.
fn locate<T>(mcp: &Mcp, read: impl Fn(&str) -> Result<T>) -> Result<Option<(&str, T)>> {
    for entity in mcp.entities() {
        match read(entity) {
            Err(error) if error.code == Code::NotFound => {}
            found => return Ok(Some((entity, found?))),
        }
    }
    Ok(None)
}

fn locate_fact<'a>(mcp: &'a Mcp, id: &str) -> Result<(&'a str, Fact)> {
    let missing = || Error::new(Code::NotFound, "there is no fact with this id; take one from `recall` or `profile`");
    locate(mcp, |entity| read_fact(mcp, entity, id))?.ok_or_else(missing)
}

fn read_fact(mcp: &Mcp, entity: &str, id: &str) -> Result<Fact> {
    let mut request = GetFact::from(id);
    request.agent = mcp.scope.agent.clone();
    Ok(mcp.open(entity)?.fact(request)?.fact)
}

fn read_episode(mcp: &Mcp, entity: &str, id: &str) -> Result<Episode> {
    let mut request = GetEpisode::from(id);
    request.agent = mcp.scope.agent.clone();
    mcp.open(entity)?.episode(request)
}
