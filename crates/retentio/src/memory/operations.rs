//! The table of operations. Each line gives a method to both the blocking and the async handle.

use retentio_core::{Code, Error, json};

use super::{Entity, Memory, blocking};
use crate::api::*;
use crate::{Episode, Fact, Result, admin, read, write};

macro_rules! operations {
    ($handle:ident, $whose:ident: $($(#[$doc:meta])* $name:ident($request:ty) -> $response:ty = $function:path;)*) => {
        impl blocking::$handle {
            $($(#[$doc])*
            pub fn $name(&self, request: impl Into<$request>) -> Result<$response> {
                let (engine, request) = (self.engine(), request.into());
                let run = || $function(engine, &self.$whose, request);
                crate::state::observe::operation(engine, stringify!($name), self.owner(), run)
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
            $($(#[$doc])*
            pub async fn $name(&self, request: impl Into<$request>) -> Result<$response> {
                let (handle, request) = (self.blocking().clone(), request.into());
                crate::memory::off_thread(move || handle.$name(request)).await
            })*
        }
    };
}

operations! { Entity, scope:
    /// Stores episodes, all of them or none. When it returns, they are on disk.
    remember(Remember) -> Remembered = write::remember::remember;
    /// Finds the episodes and facts that bear on a query, best first.
    recall(Recall) -> Recalled = read::recall::recall;
    /// Writes what is worth knowing as text for a prompt, inside a token budget.
    context(Context) -> Primed = read::context::context;
    /// The first half of [`turn`](Self::turn): primes a context for a conversation, and stores its new messages.
    begin_turn(Turn) -> OpenTurn = write::turn::begin;
    /// The second half of [`turn`](Self::turn): stores the model's reply.
    end_turn(EndTurn) -> Remembered = write::turn::end;
    /// Lists episodes in the order in which they were stored.
    episodes(ListEpisodes) -> Episodes = read::episodes::list;
    /// Reads one episode.
    episode(GetEpisode) -> Episode = read::episodes::get;
    /// Marks an episode as useful or not, which moves it up or down in later recalls.
    feedback(Feedback) -> Episode = write::review::feedback;
    /// Reads the short-term buffer: the last turns of a session, oldest first.
    buffer(Buffer) -> Episodes = read::episodes::buffer;
    /// Waits for the background work on what has been stored so far.
    settle(Settle) -> Settled = read::progress::settle;
    /// Puts a working memory aside in the store.
    pause(Pause) -> Paused = write::paused::pause;
    /// Reads a paused working memory. It stays paused until it expires or is discarded.
    resume(PausedId) -> Primed = write::paused::resume;
    /// Drops a paused working memory.
    discard_paused(PausedId) -> Discarded = write::paused::discard;
    /// Describes the entity itself.
    describe(Nothing) -> EntityInfo = read::entities::describe;
    /// Sets the entity's type and aliases.
    set_entity(SetEntity) -> EntityInfo = write::entity::set_entity;
    /// Lists facts: the current ones by default.
    facts(ListFacts) -> Facts = read::facts::list;
    /// Reads the standing rules, and what is firmly known.
    profile(Viewpoint) -> Profile = read::profile::profile;
    /// Reads one fact, with its sources and its revisions.
    fact(GetFact) -> FactDetail = read::facts::get;
    /// Writes facts with no extraction, all of them or none. By default they are pinned.
    write_facts(WriteFacts) -> WrittenFacts = write::facts::write;
    /// Withdraws a fact and writes the right value, which it returns.
    correct(CorrectFact) -> Fact = write::facts::correct;
    /// Withdraws a fact, with a reason. It stays in the history.
    invalidate(InvalidateFact) -> Fact = write::facts::invalidate;
    /// Lists the disputed facts, each with what stands against it.
    conflicts(Viewpoint) -> Conflicts = read::facts::conflicts;
    /// Reads the graph of named things, whole or from one of them.
    graph(GetGraph) -> Graph = read::facts::graph;
    /// Counts how often each action has worked, for each kind of problem.
    worked(ListWorked) -> Worked = read::facts::worked;
    /// Queues episodes to be read again for facts, in place of what was learned from them.
    consolidate(Consolidate) -> Queued = write::reread::consolidate;
    /// Lets a quarantined episode into recall, contexts and facts.
    release(GetEpisode) -> Episode = write::review::release;
    /// Erases an episode, a session, a person, a fact's sources or the entity, with all that was made from it.
    forget(Forget) -> Forgotten = write::forget::forget;
}

operations! { Memory, tenant:
    /// Lists entities by id.
    entities(ListEntities) -> Entities = read::entities::list;
    /// Finds episodes in all entities, best first.
    search(Search) -> Searched = read::recall::across::search;
    /// Lists background work that is pending or has failed.
    jobs(ListJobs) -> Jobs = admin::jobs::list;
    /// Queues failed jobs again.
    retry_jobs(RetryJobs) -> Queued = admin::jobs::retry;
    /// Makes this process's embedder that of the whole store, every tenant included, and queues what it has not embedded.
    /// It can be run again after an interruption. Search by words works meanwhile.
    reembed(Nothing) -> Queued = admin::jobs::reembed;
    /// Creates an API key for the server. From the first one on, the server refuses requests that have none.
    create_key(CreateKey) -> CreatedKey = admin::keys::create;
    /// Lists API keys, without their secrets.
    keys(ListKeys) -> Keys = admin::keys::list;
    /// Lists the API keys of the whole store, every tenant included.
    all_keys(ListKeys) -> Keys = admin::keys::list_all;
    /// Revokes an API key. Every server on the store refuses it within a second.
    revoke_key(RevokeKey) -> ApiKey = admin::keys::revoke;
    /// Reports on the store, the queue and the models.
    status(Nothing) -> StatusReport = admin::status::status;
    /// Removes the text of expired episodes now.
    sweep(Sweep) -> Swept = write::forget::sweep::sweep;
    /// Lists erasures and changes of keys, newest first.
    audit(ListAudit) -> Audit = write::forget::audit::list;
}
