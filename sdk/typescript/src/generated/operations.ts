// Generated from the OpenAPI document by scripts/generate.js.

import { type CallOptions, Caller, type Reply, type Request } from "../transport.js";

export abstract class EntityOperations extends Caller {
  /** Store episodes, all of them or none. */
  remember(request: Request<"remember"> = {}, options?: CallOptions): Promise<Reply<"remember">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes","repeatable":"with_external_ids"}, request, options);
  }

  /** List episodes in the order of storing. */
  episodes(request: Request<"episodes"> = {}, options?: CallOptions): Promise<Reply<"episodes">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/episodes","repeatable":"always"}, request, options);
  }

  /** Read one episode. */
  episode(request: Request<"episode">, options?: CallOptions): Promise<Reply<"episode">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/episodes/{id}","repeatable":"always"}, request, options);
  }

  /** Erase an episode and what came of it. */
  forgetEpisode(request: Request<"forget_episode">, options?: CallOptions): Promise<Reply<"forget_episode">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}/episodes/{id}","repeatable":"never"}, request, options);
  }

  /** Let an episode out of quarantine. */
  release(request: Request<"release">, options?: CallOptions): Promise<Reply<"release">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes/{id}/release","repeatable":"never"}, request, options);
  }

  /** Mark an episode as useful or not. */
  feedback(request: Request<"feedback">, options?: CallOptions): Promise<Reply<"feedback">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes/{id}/feedback","repeatable":"never"}, request, options);
  }

  /** Read the last turns of a session. */
  buffer(request: Request<"buffer">, options?: CallOptions): Promise<Reply<"buffer">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/sessions/{session}","repeatable":"always"}, request, options);
  }

  /** Find what bears on a query. */
  recall(request: Request<"recall"> = {}, options?: CallOptions): Promise<Reply<"recall">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/recall","repeatable":"always"}, request, options);
  }

  /** Write the text for a prompt, inside a budget. */
  context(request: Request<"context"> = {}, options?: CallOptions): Promise<Reply<"context">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/context","repeatable":"always"}, request, options);
  }

  /** Prime a context, and store what is new. */
  beginTurn(request: Request<"begin_turn"> = {}, options?: CallOptions): Promise<Reply<"begin_turn">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/turns/begin","repeatable":"always"}, request, options);
  }

  /** Store the model's reply to a turn. */
  endTurn(request: Request<"end_turn">, options?: CallOptions): Promise<Reply<"end_turn">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/turns/end","repeatable":"always"}, request, options);
  }

  /** Put a working memory aside. */
  pause(request: Request<"pause"> = {}, options?: CallOptions): Promise<Reply<"pause">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/paused","repeatable":"never"}, request, options);
  }

  /** Read a paused working memory. */
  resume(request: Request<"resume">, options?: CallOptions): Promise<Reply<"resume">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/paused/{id}","repeatable":"always"}, request, options);
  }

  /** Drop a paused working memory. */
  discardPaused(request: Request<"discard_paused">, options?: CallOptions): Promise<Reply<"discard_paused">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}/paused/{id}","repeatable":"never"}, request, options);
  }

  /** List facts, the current ones by default. */
  facts(request: Request<"facts"> = {}, options?: CallOptions): Promise<Reply<"facts">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/facts","repeatable":"always"}, request, options);
  }

  /** Write facts with no extraction. */
  writeFacts(request: Request<"write_facts">, options?: CallOptions): Promise<Reply<"write_facts">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts","repeatable":"with_external_ids"}, request, options);
  }

  /** Read a fact, its sources and its revisions. */
  fact(request: Request<"fact">, options?: CallOptions): Promise<Reply<"fact">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/facts/{id}","repeatable":"always"}, request, options);
  }

  /** Withdraw a fact, and write the right value. */
  correct(request: Request<"correct">, options?: CallOptions): Promise<Reply<"correct">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts/{id}/correct","repeatable":"never"}, request, options);
  }

  /** Withdraw a fact. */
  invalidate(request: Request<"invalidate">, options?: CallOptions): Promise<Reply<"invalidate">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts/{id}/invalidate","repeatable":"never"}, request, options);
  }

  /** Read the rules, and what is firmly known. */
  profile(request: Request<"profile"> = {}, options?: CallOptions): Promise<Reply<"profile">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/profile","repeatable":"always"}, request, options);
  }

  /** List the disputed facts. */
  conflicts(request: Request<"conflicts"> = {}, options?: CallOptions): Promise<Reply<"conflicts">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/conflicts","repeatable":"always"}, request, options);
  }

  /** Read the graph of named things. */
  graph(request: Request<"graph"> = {}, options?: CallOptions): Promise<Reply<"graph">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/graph","repeatable":"always"}, request, options);
  }

  /** Count how often each action has worked. */
  worked(request: Request<"worked"> = {}, options?: CallOptions): Promise<Reply<"worked">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/worked","repeatable":"always"}, request, options);
  }

  /** Describe the entity. */
  describe(request: Request<"describe"> = {}, options?: CallOptions): Promise<Reply<"describe">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}","repeatable":"always"}, request, options);
  }

  /** Set the entity's type and aliases. */
  setEntity(request: Request<"set_entity"> = {}, options?: CallOptions): Promise<Reply<"set_entity">> {
    return this.call({"method":"PATCH","path":"/v1/entities/{entity}","repeatable":"always"}, request, options);
  }

  /** Erase the entity. */
  forgetEntity(request: Request<"forget_entity"> = {}, options?: CallOptions): Promise<Reply<"forget_entity">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}","repeatable":"never"}, request, options);
  }

  /** Wait for the entity's background work. */
  settle(request: Request<"settle"> = {}, options?: CallOptions): Promise<Reply<"settle">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/settle","repeatable":"always"}, request, options);
  }

  /** Read episodes again for facts. */
  consolidate(request: Request<"consolidate"> = {}, options?: CallOptions): Promise<Reply<"consolidate">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/consolidate","repeatable":"never"}, request, options);
  }

  /** Erase a session, a person or the like. */
  forget(request: Request<"forget"> = {}, options?: CallOptions): Promise<Reply<"forget">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/forget","repeatable":"never"}, request, options);
  }
}

export abstract class TenantOperations extends Caller {
  /** List entities. */
  entities(request: Request<"entities"> = {}, options?: CallOptions): Promise<Reply<"entities">> {
    return this.call({"method":"GET","path":"/v1/entities","repeatable":"always"}, request, options);
  }

  /** Find episodes in all entities. */
  search(request: Request<"search">, options?: CallOptions): Promise<Reply<"search">> {
    return this.call({"method":"POST","path":"/v1/search","repeatable":"always"}, request, options);
  }

  /** List background work that is pending or has failed. */
  jobs(request: Request<"jobs"> = {}, options?: CallOptions): Promise<Reply<"jobs">> {
    return this.call({"method":"GET","path":"/v1/jobs","repeatable":"always"}, request, options);
  }

  /** Queue failed jobs again. */
  retryJobs(request: Request<"retry_jobs"> = {}, options?: CallOptions): Promise<Reply<"retry_jobs">> {
    return this.call({"method":"POST","path":"/v1/jobs/retry","repeatable":"never"}, request, options);
  }

  /** Report on the store, the queue and the models. */
  status(request: Request<"status"> = {}, options?: CallOptions): Promise<Reply<"status">> {
    return this.call({"method":"GET","path":"/v1/status","repeatable":"always"}, request, options);
  }

  /** List erasures and changes of keys, newest first. */
  audit(request: Request<"audit"> = {}, options?: CallOptions): Promise<Reply<"audit">> {
    return this.call({"method":"GET","path":"/v1/audit","repeatable":"always"}, request, options);
  }

  /** Create an API key, of no higher role than the caller's. */
  createKey(request: Request<"create_key"> = {}, options?: CallOptions): Promise<Reply<"create_key">> {
    return this.call({"method":"POST","path":"/v1/keys","repeatable":"never"}, request, options);
  }

  /** List API keys. */
  keys(request: Request<"keys"> = {}, options?: CallOptions): Promise<Reply<"keys">> {
    return this.call({"method":"GET","path":"/v1/keys","repeatable":"always"}, request, options);
  }

  /** Revoke an API key. */
  revokeKey(request: Request<"revoke_key">, options?: CallOptions): Promise<Reply<"revoke_key">> {
    return this.call({"method":"DELETE","path":"/v1/keys/{id}","repeatable":"never"}, request, options);
  }

  /** List every tenant's API keys. */
  allKeys(request: Request<"all_keys"> = {}, options?: CallOptions): Promise<Reply<"all_keys">> {
    return this.call({"method":"GET","path":"/v1/store/keys","repeatable":"always"}, request, options);
  }

  /** Embed the whole store with this node's embedder. */
  reembed(request: Request<"reembed"> = {}, options?: CallOptions): Promise<Reply<"reembed">> {
    return this.call({"method":"POST","path":"/v1/store/reembed","repeatable":"never"}, request, options);
  }

  /** Remove the tenant's expired text now. */
  sweep(request: Request<"sweep"> = {}, options?: CallOptions): Promise<Reply<"sweep">> {
    return this.call({"method":"POST","path":"/v1/store/sweep","repeatable":"never"}, request, options);
  }
}
