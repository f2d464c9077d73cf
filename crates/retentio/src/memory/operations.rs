//! The table of operations. An entry is the one statement of an operation: its name and types, its function, the role
//! that it needs, how heavy it is, and its route. The methods of the handles, the check of the key, the HTTP routes, the
//! OpenAPI document and so the packages all follow from it.

use retentio_core::{Code, Error, json};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::{Entity, Memory, blocking};
use crate::api::*;
use crate::state::{Caller, View, observe};
use crate::{Episode, Fact, Result, admin, read, write};

/// How heavy an operation is, and so which queue it waits in at a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Light,
    Search,
    /// It may go through all of an entity.
    Scan,
}

#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    pub role: KeyRole,
    pub load: Load,
    pub method: &'static str,
    /// A parameter other than `{entity}` is a field of the request.
    pub path: &'static str,
}

pub struct Operation<Q, R> {
    pub about: About,
    /// Runs it on the entity with this id. One of the whole tenant ignores the id.
    pub run: fn(&blocking::Memory, &str, Q) -> Result<R>,
}

/// Something that is to be done for each operation.
pub trait Visitor {
    fn visit<Q: DeserializeOwned + ToSchema + 'static, R: Serialize + ToSchema + 'static>(
        &mut self,
        operation: Operation<Q, R>,
    );
}

/// Visits every operation.
pub fn each(visitor: &mut impl Visitor) {
    of_an_entity::each(visitor);
    of_a_tenant::each(visitor);
}

/// What the two kinds of handle have in common.
trait Handle: Sized {
    /// What an operation's function is given.
    type Asker<'a>
    where
        Self: 'a;

    fn within(memory: &blocking::Memory, entity: &str) -> Result<Self>;

    fn memory(&self) -> &blocking::Memory;

    fn admit(&self, role: KeyRole) -> Result<Self::Asker<'_>>;
}

impl Handle for blocking::Entity {
    type Asker<'a> = View<'a>;

    fn within(memory: &blocking::Memory, entity: &str) -> Result<Self> {
        memory.entity(entity)
    }

    fn memory(&self) -> &blocking::Memory {
        &self.memory
    }

    fn admit(&self, role: KeyRole) -> Result<View<'_>> {
        self.view().require(role, Some(self.id())).map(|()| self.view())
    }
}

impl Handle for blocking::Memory {
    type Asker<'a> = Caller<'a>;

    fn within(memory: &blocking::Memory, _: &str) -> Result<Self> {
        Ok(memory.clone())
    }

    fn memory(&self) -> &blocking::Memory {
        self
    }

    fn admit(&self, role: KeyRole) -> Result<Caller<'_>> {
        self.caller().require(role, None).map(|()| self.caller())
    }
}

macro_rules! operations {
    ($table:ident: $handle:ident under $root:literal; $(
        $(#[doc = $doc:literal])*
        $name:ident($request:ty) -> $response:ty = $function:path, $role:ident, $load:ident, $method:ident $path:literal;
    )*) => {
        impl blocking::$handle {
            $($(#[doc = $doc])*
            pub fn $name(&self, request: impl Into<$request>) -> Result<$response> {
                let (asker, request, memory) = (self.admit(KeyRole::$role)?, request.into(), self.memory());
                observe::operation(memory.engine(), stringify!($name), &memory.tenant, || $function(asker, request))
            })*

            /// Runs the operation of this name, with JSON in and out. It is for bindings to other languages.
            #[doc(hidden)]
            #[inline] // So that only they compile it.
            pub fn call(&self, operation: &str, request: &[u8]) -> Result<String> {
                let reply = match operation {
                    $(stringify!($name) => serde_json::to_string(&self.$name(json::parse::<$request>(request)?)?),)*
                    _ => return Err(Error::new(Code::Unsupported, format!("there is no operation {operation:?}"))),
                };
                reply.map_err(|error| Error::new(Code::Internal, format!("cannot encode the reply: {error}")))
            }
        }

        impl $handle {
            $($(#[doc = $doc])*
            pub async fn $name(&self, request: impl Into<$request>) -> Result<$response> {
                let (handle, request) = (self.blocking().clone(), request.into());
                super::off_thread(move || handle.$name(request)).await
            })*
        }

        pub mod $table {
            use super::*;

            $(pub fn $name() -> Operation<$request, $response> {
                let (name, doc, path) = (stringify!($name), concat!($($doc),*), concat!($root, $path));
                let about = About { name, doc, role: KeyRole::$role, load: Load::$load, method: stringify!($method), path };
                Operation { about, run: |memory, entity, request| blocking::$handle::within(memory, entity)?.$name(request) }
            })*

            pub(super) fn each(visitor: &mut impl Visitor) {
                $(visitor.visit($name());)*
            }
        }
    };
}

operations! { of_an_entity: Entity under "/v1/entities/{entity}";
    /// Stores episodes, all of them or none. When it returns, they are on disk.
    remember(Remember) -> Remembered = write::remember::remember,
        Write, Light, POST "/episodes";
    /// Finds the episodes and facts that bear on a query, best first.
    recall(Recall) -> Recalled = read::recall::recall,
        Read, Search, POST "/recall";
    /// Writes what is worth knowing as text for a prompt, inside a token budget.
    context(Context) -> Primed = read::context::context,
        Read, Search, POST "/context";
    /// Writes who this is, what is open, what keeps going wrong, what changed, and where the last conversation stopped.
    brief(Brief) -> Primed = read::context::brief::brief,
        Read, Search, POST "/brief";
    /// Primes a context for a conversation, and stores its new messages. It is the first half of a turn.
    begin_turn(Turn) -> OpenTurn = write::turn::begin,
        Write, Search, POST "/turns/begin";
    /// Stores the model's reply. It is the second half of a turn.
    end_turn(EndTurn) -> Remembered = write::turn::end,
        Write, Light, POST "/turns/end";
    /// Lists episodes in the order in which they were stored.
    episodes(ListEpisodes) -> Episodes = read::episodes::list,
        Read, Light, GET "/episodes";
    /// Reads one episode.
    episode(GetEpisode) -> Episode = read::episodes::get,
        Read, Light, GET "/episodes/{id}";
    /// Marks an episode as useful or not, which moves it up or down in later recalls.
    feedback(Feedback) -> Episode = write::review::feedback,
        Write, Light, POST "/episodes/{id}/feedback";
    /// Reads the short-term buffer: the last turns of a session, oldest first.
    buffer(Buffer) -> Episodes = read::episodes::buffer,
        Read, Light, GET "/sessions/{session}";
    /// Waits for the background work on what has been stored so far.
    settle(Settle) -> Settled = read::progress::settle,
        Read, Light, POST "/settle";
    /// Puts a working memory aside in the store.
    pause(Pause) -> Paused = write::paused::pause,
        Write, Light, POST "/paused";
    /// Reads a paused working memory. It stays paused until it expires or is discarded.
    resume(PausedId) -> Primed = write::paused::resume,
        Read, Light, GET "/paused/{id}";
    /// Drops a paused working memory.
    discard_paused(PausedId) -> Discarded = write::paused::discard,
        Write, Light, DELETE "/paused/{id}";
    /// Describes the entity itself.
    describe(Nothing) -> EntityInfo = read::entities::describe,
        Read, Light, GET "";
    /// Sets the entity's type and aliases.
    set_entity(SetEntity) -> EntityInfo = write::entity::set_entity,
        Write, Light, PATCH "";
    /// Lists facts: the current ones by default.
    facts(ListFacts) -> Facts = read::facts::list,
        Read, Light, GET "/facts";
    /// Reads the standing rules, and what is firmly known.
    profile(Viewpoint) -> Profile = read::profile::profile,
        Read, Light, GET "/profile";
    /// Reads one fact, with its sources and its revisions.
    fact(GetFact) -> FactDetail = read::facts::get,
        Read, Light, GET "/facts/{id}";
    /// Writes facts with no extraction, all of them or none. By default they are pinned.
    write_facts(WriteFacts) -> WrittenFacts = write::facts::write,
        Write, Light, POST "/facts";
    /// Withdraws a fact and writes the right value, which it returns.
    correct(CorrectFact) -> Fact = write::facts::correct,
        Write, Light, POST "/facts/{id}/correct";
    /// Withdraws a fact, with a reason. It stays in the history.
    invalidate(InvalidateFact) -> Fact = write::facts::invalidate,
        Write, Light, POST "/facts/{id}/invalidate";
    /// Marks a task, a promise, a plan or a problem as done or dropped.
    close_fact(CloseFact) -> Fact = write::facts::close,
        Write, Light, POST "/facts/{id}/close";
    /// Lists what is open: tasks, promises, problems and coming dates.
    open(ListOpen) -> DatedFacts = read::ledgers::open::of_entity,
        Read, Light, GET "/open";
    /// Adds up what was spent or logged, by kind and period.
    totals(ListTotals) -> Totals = read::ledgers::totals::totals,
        Read, Light, GET "/totals";
    /// Lists the disputed facts, each with what stands against it.
    conflicts(Viewpoint) -> Conflicts = read::facts::conflicts,
        Read, Light, GET "/conflicts";
    /// Reads the graph of named things, whole or from one of them.
    graph(GetGraph) -> Graph = read::facts::graph,
        Read, Light, GET "/graph";
    /// Counts how often each action has worked, for each kind of problem.
    worked(ListWorked) -> Worked = read::facts::worked,
        Read, Light, GET "/worked";
    /// Queues episodes to be read again for facts, in place of what was learned from them.
    consolidate(Consolidate) -> Queued = write::reread::consolidate,
        Admin, Light, POST "/consolidate";
    /// Lets a quarantined episode into recall, contexts and facts. If a wish to be forgotten hid it, that wish is undone.
    release(GetEpisode) -> Episode = write::review::release,
        Admin, Light, POST "/episodes/{id}/release";
    /// Erases an episode, a session, a person, a fact or the entity, with all that was made from it.
    forget(Forget) -> Forgotten = write::forget::forget,
        Write, Scan, POST "/forget";
}

operations! { of_a_tenant: Memory under "/v1";
    /// Lists entities by id.
    entities(ListEntities) -> Entities = read::entities::list,
        Read, Light, GET "/entities";
    /// Finds episodes in all entities, best first.
    search(Search) -> Searched = read::recall::across::search,
        Read, Search, POST "/search";
    /// Lists what is open in all entities.
    all_open(ListOpen) -> DatedFacts = read::ledgers::across::open,
        Read, Search, GET "/open";
    /// Finds facts in all entities: by predicate, value and date, or those that share a problem.
    find_facts(FindFacts) -> DatedFacts = read::ledgers::across::find,
        Read, Search, GET "/facts";
    /// Lists background work that is pending or has failed.
    jobs(ListJobs) -> Jobs = admin::jobs::list,
        Read, Light, GET "/jobs";
    /// Queues failed jobs again.
    retry_jobs(RetryJobs) -> Queued = admin::jobs::retry,
        Admin, Light, POST "/jobs/retry";
    /// Makes this process's embedder that of the whole store, every tenant included, and queues what it has not embedded.
    /// If `language` is multilingual, an entity with turns that gave no facts for their language is read again too.
    /// It can be run again after an interruption. Search by words works meanwhile.
    reembed(Nothing) -> Queued = admin::jobs::reembed,
        Operator, Light, POST "/store/reembed";
    /// Creates an API key for the server. From the first one on, the server refuses requests that have none.
    create_key(CreateKey) -> CreatedKey = admin::keys::create,
        Admin, Light, POST "/keys";
    /// Lists API keys, without their secrets.
    keys(ListKeys) -> Keys = admin::keys::list,
        Admin, Light, GET "/keys";
    /// Lists the API keys of the whole store, every tenant included.
    all_keys(ListKeys) -> Keys = admin::keys::list_all,
        Operator, Light, GET "/store/keys";
    /// Revokes an API key. Every server on the store refuses it within a second.
    revoke_key(RevokeKey) -> ApiKey = admin::keys::revoke,
        Admin, Light, DELETE "/keys/{id}";
    /// Reports on the store, the queue and the models.
    status(Nothing) -> StatusReport = admin::status::status,
        Admin, Light, GET "/status";
    /// Removes the text of expired episodes now, and what was to be forgotten by now.
    sweep(Sweep) -> Swept = write::expiry::sweep,
        Operator, Scan, POST "/store/sweep";
    /// Lists erasures and changes of keys, newest first.
    audit(ListAudit) -> Audit = write::forget::audit::list,
        Admin, Light, GET "/audit";
}
