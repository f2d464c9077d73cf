//! The table of routes.

use axum::http::Method;
use retentio::blocking::{Entity, Memory};
use retentio::*;

use super::erase::{ForgetEntity, ForgetEpisode};
use super::route::{Head, Route};
use crate::Need;

/// Each row: the method, the path, the role needed, the engine's operation with its request, and a summary. An
/// operation's second route names itself with `as`.
macro_rules! routes {
    ($kind:ident on $handle:ident under $root:literal:
     $($method:ident $path:literal $need:ident $run:ident($request:ty) $(as $name:ident)? $summary:literal;)*) => {
        vec![$({
            let (path, name) = (concat!($root, $path), [$(stringify!($name),)? stringify!($run)][0]);
            let head = Head { method: Method::$method, path, need: Need::$need, name, summary: $summary };
            Route::$kind::<$request, _>(head, $handle::$run)
        }),*]
    };
}

pub(super) fn all() -> Vec<Route> {
    let of_an_entity = routes! { entity on Entity under "/v1/entities/{entity}":
        POST   "/episodes"              Write remember(Remember)         "Store episodes, all of them or none";
        GET    "/episodes"              Read  episodes(ListEpisodes)     "List episodes in the order of storing";
        GET    "/episodes/{id}"         Read  episode(GetEpisode)        "Read one episode";
        POST   "/episodes/{id}/release" Admin release(GetEpisode)        "Let an episode out of quarantine";
        POST   "/episodes/{id}/feedback" Write feedback(Feedback)        "Mark an episode as useful or not";
        GET    "/sessions/{session}"    Read  buffer(Buffer)             "Read the last turns of a session";

        POST   "/recall"                Read  recall(Recall)             "Find what bears on a query";
        POST   "/context"               Read  context(Context)           "Write the text for a prompt, inside a budget";
        POST   "/turns/begin"           Write begin_turn(Turn)           "Prime a context, and store what is new";
        POST   "/turns/end"             Write end_turn(EndTurn)          "Store the model's reply to a turn";
        POST   "/paused"                Write pause(Pause)               "Put a working memory aside";
        GET    "/paused/{id}"           Read  resume(PausedId)           "Read a paused working memory";
        DELETE "/paused/{id}"           Write discard_paused(PausedId)   "Drop a paused working memory";

        GET    "/facts"                 Read  facts(ListFacts)           "List facts, the current ones by default";
        POST   "/facts"                 Write write_facts(WriteFacts)    "Write facts with no extraction";
        GET    "/facts/{id}"            Read  fact(GetFact)              "Read a fact, its sources and its revisions";
        POST   "/facts/{id}/correct"    Write correct(CorrectFact)       "Withdraw a fact, and write the right value";
        POST   "/facts/{id}/invalidate" Write invalidate(InvalidateFact) "Withdraw a fact";
        GET    "/profile"               Read  profile(Viewpoint)         "Read the rules, and what is firmly known";
        GET    "/conflicts"             Read  conflicts(Viewpoint)       "List the disputed facts";
        GET    "/graph"                 Read  graph(GetGraph)            "Read the graph of named things";
        GET    "/worked"                Read  worked(ListWorked)         "Count how often each action has worked";

        GET    ""                       Read  describe(Nothing)          "Describe the entity";
        PATCH  ""                       Write set_entity(SetEntity)      "Set the entity's type and aliases";
        POST   "/settle"                Read  settle(Settle)             "Wait for the entity's background work";
        POST   "/consolidate"           Admin consolidate(Consolidate)   "Read episodes again for facts";

        POST   "/forget"        Write forget(Forget)                          "Erase a session, a person or the like";
        DELETE "/episodes/{id}" Write forget(ForgetEpisode) as forget_episode "Erase an episode and what came of it";
        DELETE ""               Write forget(ForgetEntity) as forget_entity   "Erase the entity";
    };
    let of_a_tenant = routes! { tenant on Memory under "/v1":
        GET    "/entities"   Read  entities(ListEntities) "List entities";
        POST   "/search"     Read  search(Search)         "Find episodes in all entities";
        GET    "/jobs"       Read  jobs(ListJobs)         "List background work that is pending or has failed";
        POST   "/jobs/retry" Admin retry_jobs(RetryJobs)  "Queue failed jobs again";
        GET    "/status"     Admin status(Nothing)        "Report on the store, the queue and the models";
        GET    "/audit"      Admin audit(ListAudit)       "List erasures and changes of keys, newest first";
        POST   "/keys"       Admin create_key(CreateKey)  "Create an API key, of no higher role than the caller's";
        GET    "/keys"       Admin keys(ListKeys)         "List API keys";
        DELETE "/keys/{id}"  Admin revoke_key(RevokeKey)  "Revoke an API key";
    };
    let of_the_store = routes! { tenant on Memory under "/v1/store":
        GET    "/keys"    Operator all_keys(ListKeys) "List every tenant's API keys";
        POST   "/reembed" Operator reembed(Nothing)   "Embed the whole store with this node's embedder";
        POST   "/sweep"   Operator sweep(Sweep)       "Remove the tenant's expired text now";
    };
    [of_an_entity, of_a_tenant, of_the_store, super::transfer::routes()].into_iter().flatten().collect()
}
