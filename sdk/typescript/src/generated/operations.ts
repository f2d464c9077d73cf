// Generated from the OpenAPI document by scripts/generate.js.

import { type CallOptions, Caller, type Reply, type Request } from "../transport.js";

export abstract class EntityOperations extends Caller {
  /** Store episodes, all of them or none. */
  remember(request: Request<"remember"> = {}, options?: CallOptions): Promise<Reply<"remember">> {
    return this.call({"id":"remember","method":"POST","path":"/v1/entities/{entity}/episodes","reads":false}, request, options);
  }

  /** List episodes in the order of storing. */
  episodes(request: Request<"episodes"> = {}, options?: CallOptions): Promise<Reply<"episodes">> {
    return this.call({"id":"episodes","method":"GET","path":"/v1/entities/{entity}/episodes","reads":true}, request, options);
  }

  /** Read one episode. */
  episode(request: Request<"episode">, options?: CallOptions): Promise<Reply<"episode">> {
    return this.call({"id":"episode","method":"GET","path":"/v1/entities/{entity}/episodes/{id}","reads":true}, request, options);
  }

  /** Erase an episode and what came of it. */
  forgetEpisode(request: Request<"forget_episode">, options?: CallOptions): Promise<Reply<"forget_episode">> {
    return this.call({"id":"forget_episode","method":"DELETE","path":"/v1/entities/{entity}/episodes/{id}","reads":false}, request, options);
  }

  /** Let an episode out of quarantine. */
  release(request: Request<"release">, options?: CallOptions): Promise<Reply<"release">> {
    return this.call({"id":"release","method":"POST","path":"/v1/entities/{entity}/episodes/{id}/release","reads":false}, request, options);
  }

  /** Mark an episode as useful or not. */
  feedback(request: Request<"feedback">, options?: CallOptions): Promise<Reply<"feedback">> {
    return this.call({"id":"feedback","method":"POST","path":"/v1/entities/{entity}/episodes/{id}/feedback","reads":false}, request, options);
  }

  /** Read the last turns of a session. */
  buffer(request: Request<"buffer">, options?: CallOptions): Promise<Reply<"buffer">> {
    return this.call({"id":"buffer","method":"GET","path":"/v1/entities/{entity}/sessions/{session}","reads":true}, request, options);
  }

  /** Find what bears on a query. */
  recall(request: Request<"recall"> = {}, options?: CallOptions): Promise<Reply<"recall">> {
    return this.call({"id":"recall","method":"POST","path":"/v1/entities/{entity}/recall","reads":true}, request, options);
  }

  /** Write the text for a prompt, inside a budget. */
  context(request: Request<"context"> = {}, options?: CallOptions): Promise<Reply<"context">> {
    return this.call({"id":"context","method":"POST","path":"/v1/entities/{entity}/context","reads":true}, request, options);
  }

  /** Prime a context, and store what is new. */
  beginTurn(request: Request<"begin_turn"> = {}, options?: CallOptions): Promise<Reply<"begin_turn">> {
    return this.call({"id":"begin_turn","method":"POST","path":"/v1/entities/{entity}/turns/begin","reads":false}, request, options);
  }

  /** Store the model's reply to a turn. */
  endTurn(request: Request<"end_turn">, options?: CallOptions): Promise<Reply<"end_turn">> {
    return this.call({"id":"end_turn","method":"POST","path":"/v1/entities/{entity}/turns/end","reads":false}, request, options);
  }

  /** Put a working memory aside. */
  pause(request: Request<"pause"> = {}, options?: CallOptions): Promise<Reply<"pause">> {
    return this.call({"id":"pause","method":"POST","path":"/v1/entities/{entity}/paused","reads":false}, request, options);
  }

  /** Read a paused working memory. */
  resume(request: Request<"resume">, options?: CallOptions): Promise<Reply<"resume">> {
    return this.call({"id":"resume","method":"GET","path":"/v1/entities/{entity}/paused/{id}","reads":true}, request, options);
  }

  /** Drop a paused working memory. */
  discardPaused(request: Request<"discard_paused">, options?: CallOptions): Promise<Reply<"discard_paused">> {
    return this.call({"id":"discard_paused","method":"DELETE","path":"/v1/entities/{entity}/paused/{id}","reads":false}, request, options);
  }

  /** List facts, the current ones by default. */
  facts(request: Request<"facts"> = {}, options?: CallOptions): Promise<Reply<"facts">> {
    return this.call({"id":"facts","method":"GET","path":"/v1/entities/{entity}/facts","reads":true}, request, options);
  }

  /** Write facts with no extraction. */
  writeFacts(request: Request<"write_facts">, options?: CallOptions): Promise<Reply<"write_facts">> {
    return this.call({"id":"write_facts","method":"POST","path":"/v1/entities/{entity}/facts","reads":false}, request, options);
  }

  /** Read a fact, its sources and its revisions. */
  fact(request: Request<"fact">, options?: CallOptions): Promise<Reply<"fact">> {
    return this.call({"id":"fact","method":"GET","path":"/v1/entities/{entity}/facts/{id}","reads":true}, request, options);
  }

  /** Withdraw a fact, and write the right value. */
  correct(request: Request<"correct">, options?: CallOptions): Promise<Reply<"correct">> {
    return this.call({"id":"correct","method":"POST","path":"/v1/entities/{entity}/facts/{id}/correct","reads":false}, request, options);
  }

  /** Withdraw a fact. */
  invalidate(request: Request<"invalidate">, options?: CallOptions): Promise<Reply<"invalidate">> {
    return this.call({"id":"invalidate","method":"POST","path":"/v1/entities/{entity}/facts/{id}/invalidate","reads":false}, request, options);
  }

  /** Read the rules, and what is firmly known. */
  profile(request: Request<"profile"> = {}, options?: CallOptions): Promise<Reply<"profile">> {
    return this.call({"id":"profile","method":"GET","path":"/v1/entities/{entity}/profile","reads":true}, request, options);
  }

  /** List the disputed facts. */
  conflicts(request: Request<"conflicts"> = {}, options?: CallOptions): Promise<Reply<"conflicts">> {
    return this.call({"id":"conflicts","method":"GET","path":"/v1/entities/{entity}/conflicts","reads":true}, request, options);
  }

  /** Read the graph of named things. */
  graph(request: Request<"graph"> = {}, options?: CallOptions): Promise<Reply<"graph">> {
    return this.call({"id":"graph","method":"GET","path":"/v1/entities/{entity}/graph","reads":true}, request, options);
  }

  /** Count how often each action has worked. */
  worked(request: Request<"worked"> = {}, options?: CallOptions): Promise<Reply<"worked">> {
    return this.call({"id":"worked","method":"GET","path":"/v1/entities/{entity}/worked","reads":true}, request, options);
  }

  /** Describe the entity. */
  describe(request: Request<"describe"> = {}, options?: CallOptions): Promise<Reply<"describe">> {
    return this.call({"id":"describe","method":"GET","path":"/v1/entities/{entity}","reads":true}, request, options);
  }

  /** Set the entity's type and aliases. */
  setEntity(request: Request<"set_entity"> = {}, options?: CallOptions): Promise<Reply<"set_entity">> {
    return this.call({"id":"set_entity","method":"PATCH","path":"/v1/entities/{entity}","reads":false}, request, options);
  }

  /** Erase the entity. */
  forgetEntity(request: Request<"forget_entity"> = {}, options?: CallOptions): Promise<Reply<"forget_entity">> {
    return this.call({"id":"forget_entity","method":"DELETE","path":"/v1/entities/{entity}","reads":false}, request, options);
  }

  /** Wait for the entity's background work. */
  settle(request: Request<"settle"> = {}, options?: CallOptions): Promise<Reply<"settle">> {
    return this.call({"id":"settle","method":"POST","path":"/v1/entities/{entity}/settle","reads":true}, request, options);
  }

  /** Read episodes again for facts. */
  consolidate(request: Request<"consolidate"> = {}, options?: CallOptions): Promise<Reply<"consolidate">> {
    return this.call({"id":"consolidate","method":"POST","path":"/v1/entities/{entity}/consolidate","reads":false}, request, options);
  }

  /** Erase a session, a person or the like. */
  forget(request: Request<"forget"> = {}, options?: CallOptions): Promise<Reply<"forget">> {
    return this.call({"id":"forget","method":"POST","path":"/v1/entities/{entity}/forget","reads":false}, request, options);
  }
}

export abstract class TenantOperations extends Caller {
  /** List entities. */
  entities(request: Request<"entities"> = {}, options?: CallOptions): Promise<Reply<"entities">> {
    return this.call({"id":"entities","method":"GET","path":"/v1/entities","reads":true}, request, options);
  }

  /** Find episodes in all entities. */
  search(request: Request<"search">, options?: CallOptions): Promise<Reply<"search">> {
    return this.call({"id":"search","method":"POST","path":"/v1/search","reads":true}, request, options);
  }

  /** List background work that is pending or has failed. */
  jobs(request: Request<"jobs"> = {}, options?: CallOptions): Promise<Reply<"jobs">> {
    return this.call({"id":"jobs","method":"GET","path":"/v1/jobs","reads":true}, request, options);
  }

  /** Queue failed jobs again. */
  retryJobs(request: Request<"retry_jobs"> = {}, options?: CallOptions): Promise<Reply<"retry_jobs">> {
    return this.call({"id":"retry_jobs","method":"POST","path":"/v1/jobs/retry","reads":false}, request, options);
  }

  /** Report on the store, the queue and the models. */
  status(request: Request<"status"> = {}, options?: CallOptions): Promise<Reply<"status">> {
    return this.call({"id":"status","method":"GET","path":"/v1/status","reads":true}, request, options);
  }

  /** List erasures and changes of keys, newest first. */
  audit(request: Request<"audit"> = {}, options?: CallOptions): Promise<Reply<"audit">> {
    return this.call({"id":"audit","method":"GET","path":"/v1/audit","reads":true}, request, options);
  }

  /** Create an API key, of no higher role than the caller's. */
  createKey(request: Request<"create_key"> = {}, options?: CallOptions): Promise<Reply<"create_key">> {
    return this.call({"id":"create_key","method":"POST","path":"/v1/keys","reads":false}, request, options);
  }

  /** List API keys. */
  keys(request: Request<"keys"> = {}, options?: CallOptions): Promise<Reply<"keys">> {
    return this.call({"id":"keys","method":"GET","path":"/v1/keys","reads":true}, request, options);
  }

  /** Revoke an API key. */
  revokeKey(request: Request<"revoke_key">, options?: CallOptions): Promise<Reply<"revoke_key">> {
    return this.call({"id":"revoke_key","method":"DELETE","path":"/v1/keys/{id}","reads":false}, request, options);
  }

  /** List every tenant's API keys. */
  allKeys(request: Request<"all_keys"> = {}, options?: CallOptions): Promise<Reply<"all_keys">> {
    return this.call({"id":"all_keys","method":"GET","path":"/v1/store/keys","reads":true}, request, options);
  }

  /** Embed the whole store with this node's embedder. */
  reembed(request: Request<"reembed"> = {}, options?: CallOptions): Promise<Reply<"reembed">> {
    return this.call({"id":"reembed","method":"POST","path":"/v1/store/reembed","reads":false}, request, options);
  }

  /** Remove the tenant's expired text now. */
  sweep(request: Request<"sweep"> = {}, options?: CallOptions): Promise<Reply<"sweep">> {
    return this.call({"id":"sweep","method":"POST","path":"/v1/store/sweep","reads":false}, request, options);
  }
}
