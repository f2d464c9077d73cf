//! From protobuf messages to the engine's requests.

use retentio::*;

use super::proto::{self, forget_request::Target};
use super::values::{Choice, decode_metadata, decode_time};

pub(super) fn remember(message: proto::RememberRequest) -> Result<Remember> {
    let mut request = Remember::default();
    request.episodes = each("episodes", message.episodes, new_episode)?;
    request.session = message.session;
    request.agent = message.agent;
    request.wait = proto::State::decode("wait", message.wait)?.unwrap_or_default();
    request.on_conflict = proto::OnConflict::decode("on_conflict", message.on_conflict)?.unwrap_or_default();
    request.restore_erased = message.restore_erased;
    request.deadline_ms = message.deadline_ms;
    Ok(request)
}

fn new_episode(message: proto::NewEpisode) -> Result<NewEpisode> {
    let mut episode = NewEpisode::new(message.content);
    episode.role = proto::Role::decode("role", message.role)?.unwrap_or_default();
    episode.name = message.name;
    episode.speaker_id = message.speaker_id;
    episode.session = message.session;
    episode.agent = message.agent;
    episode.time = decode_time("time", message.time)?;
    episode.external_id = message.external_id;
    episode.entity_type = message.entity_type;
    episode.summary = message.summary;
    episode.kind = message.kind;
    episode.actions = message.actions;
    episode.outcome = message.outcome;
    episode.sentiment = message.sentiment;
    episode.importance = message.importance;
    episode.visibility = proto::Visibility::decode("visibility", message.visibility)?;
    episode.expires_at = decode_time("expires_at", message.expires_at)?;
    episode.metadata = decode_metadata(message.metadata)?;
    episode.consolidate = message.consolidate;
    Ok(episode)
}

pub(super) fn recall(message: proto::RecallRequest) -> Result<Recall> {
    let mut request = search_options(message.options.unwrap_or_default())?;
    request.query = message.query;
    request.limit = message.limit.map(count);
    request.mode = proto::Mode::decode("mode", message.mode)?;
    request.now = decode_time("now", message.now)?;
    request.min_relevance = message.min_relevance;
    request.agent = message.agent;
    request.also = message.also;
    request.deadline_ms = message.deadline_ms;
    Ok(request)
}

fn search_options(message: proto::SearchOptions) -> Result<Recall> {
    let mut request = Recall::default();
    request.from_agent = message.from_agent;
    request.session = message.session;
    request.role = proto::Role::decode("role", message.role)?;
    request.kinds = message.kinds;
    request.outcome = message.outcome;
    request.since = decode_time("since", message.since)?;
    request.until = decode_time("until", message.until)?;
    request.min_importance = message.min_importance;
    request.metadata = decode_metadata(message.metadata)?;
    request.diverse = message.diverse;
    request.diversity_lambda = message.diversity_lambda;
    request.recency_weight = message.recency_weight;
    request.importance_weight = message.importance_weight;
    request.feedback_weight = message.feedback_weight;
    request.half_life_days = message.half_life_days;
    Ok(request)
}

pub(super) fn context(message: proto::ContextRequest) -> Result<Context> {
    let mut request = Context::default();
    request.query = message.query;
    request.budget = message.budget.map(count);
    request.encoding = proto::Encoding::decode("encoding", message.encoding)?;
    request.mode = proto::Mode::decode("mode", message.mode)?;
    request.now = decode_time("now", message.now)?;
    request.min_relevance = message.min_relevance;
    request.session = message.session;
    request.agent = message.agent;
    request.also = message.also;
    request.constraints = message.constraints;
    request.history = message.history;
    request.task = message.task;
    request.tool_results = message.tool_results;
    request.thoughts = message.thoughts;
    request.deadline_ms = message.deadline_ms;
    request.recall = message.options.map(search_options).transpose()?;
    Ok(request)
}

pub(super) fn brief(message: proto::BriefRequest) -> Result<Brief> {
    let mut request = Brief::default().also(message.also);
    request.budget = message.budget.map(count);
    request.encoding = proto::Encoding::decode("encoding", message.encoding)?;
    request.now = decode_time("now", message.now)?;
    (request.session, request.agent, request.deadline_ms) = (message.session, message.agent, message.deadline_ms);
    Ok(request)
}

pub(super) fn list_episodes(message: proto::ListEpisodesRequest) -> Result<ListEpisodes> {
    let mut request = ListEpisodes::default();
    request.session = message.session;
    request.external_id = message.external_id;
    request.quarantined = message.quarantined;
    request.include_private = message.include_private;
    request.newest_first = message.newest_first;
    request.agent = message.agent;
    request.limit = message.limit.map(count);
    request.cursor = message.cursor;
    Ok(request)
}

pub(super) fn get_episode(message: proto::IdRequest) -> Result<GetEpisode> {
    let mut request = GetEpisode::from(message.id.as_str());
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn buffer(message: proto::BufferRequest) -> Result<Buffer> {
    let mut request = Buffer::from(message.session.as_str());
    request.turns = message.turns.map(count);
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn profile(message: proto::ProfileRequest) -> Result<Viewpoint> {
    let mut request = Viewpoint::default();
    request.agent = message.agent;
    request.as_of = decode_time("as_of", message.as_of)?;
    Ok(request)
}

pub(super) fn list_facts(message: proto::ListFactsRequest) -> Result<ListFacts> {
    let mut request = ListFacts::default();
    request.subject = message.subject;
    request.predicate = message.predicate;
    request.topic = message.topic;
    request.as_of = decode_time("as_of", message.as_of)?;
    request.known_at = decode_time("known_at", message.known_at)?;
    request.history = message.history;
    request.status = proto::FactStatus::decode("status", message.status)?;
    request.agent = message.agent;
    request.also = message.also;
    request.limit = message.limit.map(count);
    request.cursor = message.cursor;
    Ok(request)
}

pub(super) fn get_fact(message: proto::IdRequest) -> Result<GetFact> {
    let mut request = GetFact::from(message.id.as_str());
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn write_facts(message: proto::WriteFactsRequest) -> Result<WriteFacts> {
    let mut request = WriteFacts::default();
    request.facts = each("facts", message.facts, new_fact)?;
    request.trust = proto::Trust::decode("trust", message.trust)?;
    request.source = message.source;
    request.external_id = message.external_id;
    request.on_conflict = proto::OnConflict::decode("on_conflict", message.on_conflict)?.unwrap_or_default();
    request.restore_erased = message.restore_erased;
    request.time = decode_time("time", message.time)?;
    request.agent = message.agent;
    request.visibility = proto::Visibility::decode("visibility", message.visibility)?;
    request.episode = message.episode.map(new_episode).transpose().map_err(|error| error.within("episode"))?;
    Ok(request)
}

fn new_fact(message: proto::NewFact) -> Result<NewFact> {
    let mut fact = NewFact::new(message.predicate, message.object);
    fact.subject = message.subject;
    fact.topic = message.topic;
    fact.negated = message.negated;
    fact.text = message.text;
    fact.valid_from = decode_time("valid_from", message.valid_from)?;
    fact.valid_until = decode_time("valid_until", message.valid_until)?;
    fact.confidence = message.confidence;
    fact.reason = message.reason;
    fact.due = decode_time("due", message.due)?;
    Ok(fact)
}

pub(super) fn correct_fact(message: proto::CorrectFactRequest) -> Result<CorrectFact> {
    let mut request = CorrectFact::new(message.id, message.object);
    request.negated = message.negated;
    request.text = message.text;
    request.reason = message.reason;
    request.trust = proto::Trust::decode("trust", message.trust)?;
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn invalidate_fact(message: proto::InvalidateFactRequest) -> Result<InvalidateFact> {
    let mut request = InvalidateFact::new(message.id);
    request.reason = message.reason;
    request.trust = proto::Trust::decode("trust", message.trust)?;
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn close_fact(message: proto::CloseFactRequest) -> Result<CloseFact> {
    let mut request = CloseFact::new(message.id);
    request.outcome = proto::Outcome::decode("outcome", message.outcome)?.unwrap_or_default();
    request.trust = proto::Trust::decode("trust", message.trust)?;
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn list_open(message: proto::ListOpenRequest) -> Result<ListOpen> {
    let mut request = ListOpen::default();
    (request.until, request.now) = (decode_time("until", message.until)?, decode_time("now", message.now)?);
    (request.agent, request.limit, request.cursor) = (message.agent, message.limit.map(count), message.cursor);
    Ok(request)
}

pub(super) fn find_facts(message: proto::FindFactsRequest) -> Result<FindFacts> {
    let mut request = FindFacts::default();
    (request.predicate, request.value, request.problem) = (message.predicate, message.value, message.problem);
    (request.since, request.until) = (decode_time("since", message.since)?, decode_time("until", message.until)?);
    (request.agent, request.limit, request.cursor) = (message.agent, message.limit.map(count), message.cursor);
    Ok(request)
}

pub(super) fn list_totals(message: proto::ListTotalsRequest) -> Result<ListTotals> {
    let mut request = ListTotals::default();
    (request.since, request.until) = (decode_time("since", message.since)?, decode_time("until", message.until)?);
    (request.kind, request.agent) = (message.kind, message.agent);
    Ok(request)
}

pub(super) fn pause(message: proto::PauseRequest) -> Result<Pause> {
    let mut request = Pause::default();
    request.id = message.id;
    request.items = each("items", message.items, item)?;
    request.budget = message.budget.map(count);
    request.encoding = proto::Encoding::decode("encoding", message.encoding)?;
    request.ttl_seconds = message.ttl_seconds;
    request.agent = message.agent;
    Ok(request)
}

fn item(message: proto::Item) -> Result<Item> {
    let kind = proto::ItemKind::decode("kind", message.kind)?;
    let mut item = Item::new(kind.ok_or_else(|| Error::invalid("kind", "it is unspecified; give it"))?, message.text);
    item.id = message.id.unwrap_or(item.id);
    item.priority = message.priority;
    item.expires_at = decode_time("expires_at", message.expires_at)?;
    item.speaker = message.speaker;
    item.remark = message.remark;
    item.heading = message.heading;
    item.order = match message.order[..] {
        [] => None,
        [first, second, third] => Some([first, second, third]),
        _ => return Err(Error::invalid("order", "give three numbers, or none")),
    };
    Ok(item)
}

pub(super) fn paused_id(message: proto::IdRequest) -> Result<PausedId> {
    let mut request = PausedId::from(message.id.as_str());
    request.agent = message.agent;
    Ok(request)
}

pub(super) fn forget(message: proto::ForgetRequest) -> Result<Forget> {
    let mut request = match message.target {
        Some(Target::Episode(id)) => Forget::episode(id),
        Some(Target::Session(session)) => Forget::session(session),
        Some(Target::Person(name)) => Forget::person(name),
        Some(Target::Fact(id)) => Forget::fact(id),
        Some(Target::Everything(true)) => Forget::everything(),
        // The engine says what is missing.
        Some(Target::Everything(false)) | None => Forget::default(),
    };
    request.dry_run = message.dry_run;
    request.agent = message.agent;
    request.wait = message.wait;
    Ok(request)
}

fn each<M, T>(field: &str, messages: Vec<M>, decode: fn(M) -> Result<T>) -> Result<Vec<T>> {
    let placed = |(place, message)| decode(message).map_err(|error| error.within(format_args!("{field}[{place}]")));
    messages.into_iter().enumerate().map(placed).collect()
}

fn count(number: u32) -> usize {
    number as usize
}
