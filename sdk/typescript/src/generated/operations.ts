// Generated from the OpenAPI document by scripts/generate.js.

import { type CallOptions, Caller, type Reply, type Request } from "../transport.js";

export abstract class EntityOperations extends Caller {
  /** Stores episodes, all of them or none. */
  remember(request: Request<"remember"> = {}, options?: CallOptions): Promise<Reply<"remember">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes","repeatable":"with_external_ids"}, request, options);
  }

  /** Lists episodes in the order in which they were stored. */
  episodes(request: Request<"episodes"> = {}, options?: CallOptions): Promise<Reply<"episodes">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/episodes","repeatable":"always"}, request, options);
  }

  /** Finds the episodes and facts that bear on a query, best first. */
  recall(request: Request<"recall"> = {}, options?: CallOptions): Promise<Reply<"recall">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/recall","repeatable":"always"}, request, options);
  }

  /** Writes what is worth knowing as text for a prompt, inside a token budget. */
  context(request: Request<"context"> = {}, options?: CallOptions): Promise<Reply<"context">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/context","repeatable":"always"}, request, options);
  }

  /** Writes who this is, what is open, what keeps going wrong, what changed, and where the last conversation stopped. */
  brief(request: Request<"brief"> = {}, options?: CallOptions): Promise<Reply<"brief">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/brief","repeatable":"always"}, request, options);
  }

  /** Primes a context for a conversation, and stores its new messages. */
  beginTurn(request: Request<"begin_turn"> = {}, options?: CallOptions): Promise<Reply<"begin_turn">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/turns/begin","repeatable":"always"}, request, options);
  }

  /** Stores the model's reply. */
  endTurn(request: Request<"end_turn">, options?: CallOptions): Promise<Reply<"end_turn">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/turns/end","repeatable":"always"}, request, options);
  }

  /** Reads one episode. */
  episode(request: Request<"episode">, options?: CallOptions): Promise<Reply<"episode">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/episodes/{id}","repeatable":"always"}, request, options);
  }

  /** Erases an episode, and what came of it. */
  forgetEpisode(request: Request<"forget_episode">, options?: CallOptions): Promise<Reply<"forget_episode">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}/episodes/{id}","repeatable":"never"}, request, options);
  }

  /** Marks an episode as useful or not, which moves it up or down in later recalls. */
  feedback(request: Request<"feedback">, options?: CallOptions): Promise<Reply<"feedback">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes/{id}/feedback","repeatable":"never"}, request, options);
  }

  /** Reads the short-term buffer: the last turns of a session, oldest first. */
  buffer(request: Request<"buffer">, options?: CallOptions): Promise<Reply<"buffer">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/sessions/{session}","repeatable":"always"}, request, options);
  }

  /** Waits for the background work on what has been stored so far. */
  settle(request: Request<"settle"> = {}, options?: CallOptions): Promise<Reply<"settle">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/settle","repeatable":"always"}, request, options);
  }

  /** Puts a working memory aside in the store. */
  pause(request: Request<"pause"> = {}, options?: CallOptions): Promise<Reply<"pause">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/paused","repeatable":"never"}, request, options);
  }

  /** Reads a paused working memory. */
  resume(request: Request<"resume">, options?: CallOptions): Promise<Reply<"resume">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/paused/{id}","repeatable":"always"}, request, options);
  }

  /** Drops a paused working memory. */
  discardPaused(request: Request<"discard_paused">, options?: CallOptions): Promise<Reply<"discard_paused">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}/paused/{id}","repeatable":"never"}, request, options);
  }

  /** Describes the entity itself. */
  describe(request: Request<"describe"> = {}, options?: CallOptions): Promise<Reply<"describe">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}","repeatable":"always"}, request, options);
  }

  /** Sets the entity's type and aliases. */
  setEntity(request: Request<"set_entity"> = {}, options?: CallOptions): Promise<Reply<"set_entity">> {
    return this.call({"method":"PATCH","path":"/v1/entities/{entity}","repeatable":"always"}, request, options);
  }

  /** Erases the entity. */
  forgetEntity(request: Request<"forget_entity"> = {}, options?: CallOptions): Promise<Reply<"forget_entity">> {
    return this.call({"method":"DELETE","path":"/v1/entities/{entity}","repeatable":"never"}, request, options);
  }

  /** Lists facts: the current ones by default. */
  facts(request: Request<"facts"> = {}, options?: CallOptions): Promise<Reply<"facts">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/facts","repeatable":"always"}, request, options);
  }

  /** Writes facts with no extraction, all of them or none. */
  writeFacts(request: Request<"write_facts">, options?: CallOptions): Promise<Reply<"write_facts">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts","repeatable":"with_external_ids"}, request, options);
  }

  /** Reads the standing rules, and what is firmly known. */
  profile(request: Request<"profile"> = {}, options?: CallOptions): Promise<Reply<"profile">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/profile","repeatable":"always"}, request, options);
  }

  /** Reads one fact, with its sources and its revisions. */
  fact(request: Request<"fact">, options?: CallOptions): Promise<Reply<"fact">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/facts/{id}","repeatable":"always"}, request, options);
  }

  /** Withdraws a fact and writes the right value, which it returns. */
  correct(request: Request<"correct">, options?: CallOptions): Promise<Reply<"correct">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts/{id}/correct","repeatable":"never"}, request, options);
  }

  /** Withdraws a fact, with a reason. */
  invalidate(request: Request<"invalidate">, options?: CallOptions): Promise<Reply<"invalidate">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts/{id}/invalidate","repeatable":"never"}, request, options);
  }

  /** Marks a task, a promise, a plan or a problem as done or dropped. */
  closeFact(request: Request<"close_fact">, options?: CallOptions): Promise<Reply<"close_fact">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/facts/{id}/close","repeatable":"never"}, request, options);
  }

  /** Lists what is open: tasks, promises, problems and coming dates. */
  open(request: Request<"open"> = {}, options?: CallOptions): Promise<Reply<"open">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/open","repeatable":"always"}, request, options);
  }

  /** Adds up what was spent or logged, by kind and period. */
  totals(request: Request<"totals"> = {}, options?: CallOptions): Promise<Reply<"totals">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/totals","repeatable":"always"}, request, options);
  }

  /** Lists the disputed facts, each with what stands against it. */
  conflicts(request: Request<"conflicts"> = {}, options?: CallOptions): Promise<Reply<"conflicts">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/conflicts","repeatable":"always"}, request, options);
  }

  /** Reads the graph of named things, whole or from one of them. */
  graph(request: Request<"graph"> = {}, options?: CallOptions): Promise<Reply<"graph">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/graph","repeatable":"always"}, request, options);
  }

  /** Counts how often each action has worked, for each kind of problem. */
  worked(request: Request<"worked"> = {}, options?: CallOptions): Promise<Reply<"worked">> {
    return this.call({"method":"GET","path":"/v1/entities/{entity}/worked","repeatable":"always"}, request, options);
  }

  /** Queues episodes to be read again for facts, in place of what was learned from them. */
  consolidate(request: Request<"consolidate"> = {}, options?: CallOptions): Promise<Reply<"consolidate">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/consolidate","repeatable":"never"}, request, options);
  }

  /** Lets a quarantined episode into recall, contexts and facts. */
  release(request: Request<"release">, options?: CallOptions): Promise<Reply<"release">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/episodes/{id}/release","repeatable":"never"}, request, options);
  }

  /** Erases an episode, a session, a person, a fact or the entity, with all that was made from it. */
  forget(request: Request<"forget"> = {}, options?: CallOptions): Promise<Reply<"forget">> {
    return this.call({"method":"POST","path":"/v1/entities/{entity}/forget","repeatable":"never"}, request, options);
  }
}

export abstract class TenantOperations extends Caller {
  /** Lists entities by id. */
  entities(request: Request<"entities"> = {}, options?: CallOptions): Promise<Reply<"entities">> {
    return this.call({"method":"GET","path":"/v1/entities","repeatable":"always"}, request, options);
  }

  /** Finds episodes in all entities, best first. */
  search(request: Request<"search">, options?: CallOptions): Promise<Reply<"search">> {
    return this.call({"method":"POST","path":"/v1/search","repeatable":"always"}, request, options);
  }

  /** Lists what is open in all entities. */
  allOpen(request: Request<"all_open"> = {}, options?: CallOptions): Promise<Reply<"all_open">> {
    return this.call({"method":"GET","path":"/v1/open","repeatable":"always"}, request, options);
  }

  /** Finds facts in all entities: by predicate, value and date, or those that share a problem. */
  findFacts(request: Request<"find_facts"> = {}, options?: CallOptions): Promise<Reply<"find_facts">> {
    return this.call({"method":"GET","path":"/v1/facts","repeatable":"always"}, request, options);
  }

  /** Lists background work that is pending or has failed. */
  jobs(request: Request<"jobs"> = {}, options?: CallOptions): Promise<Reply<"jobs">> {
    return this.call({"method":"GET","path":"/v1/jobs","repeatable":"always"}, request, options);
  }

  /** Queues failed jobs again. */
  retryJobs(request: Request<"retry_jobs"> = {}, options?: CallOptions): Promise<Reply<"retry_jobs">> {
    return this.call({"method":"POST","path":"/v1/jobs/retry","repeatable":"never"}, request, options);
  }

  /** Makes this process's embedder that of the whole store, every tenant included, and queues what it has not embedded. */
  reembed(request: Request<"reembed"> = {}, options?: CallOptions): Promise<Reply<"reembed">> {
    return this.call({"method":"POST","path":"/v1/store/reembed","repeatable":"never"}, request, options);
  }

  /** Creates an API key for the server. */
  createKey(request: Request<"create_key"> = {}, options?: CallOptions): Promise<Reply<"create_key">> {
    return this.call({"method":"POST","path":"/v1/keys","repeatable":"never"}, request, options);
  }

  /** Lists API keys, without their secrets. */
  keys(request: Request<"keys"> = {}, options?: CallOptions): Promise<Reply<"keys">> {
    return this.call({"method":"GET","path":"/v1/keys","repeatable":"always"}, request, options);
  }

  /** Lists the API keys of the whole store, every tenant included. */
  allKeys(request: Request<"all_keys"> = {}, options?: CallOptions): Promise<Reply<"all_keys">> {
    return this.call({"method":"GET","path":"/v1/store/keys","repeatable":"always"}, request, options);
  }

  /** Revokes an API key. */
  revokeKey(request: Request<"revoke_key">, options?: CallOptions): Promise<Reply<"revoke_key">> {
    return this.call({"method":"DELETE","path":"/v1/keys/{id}","repeatable":"never"}, request, options);
  }

  /** Reports on the store, the queue and the models. */
  status(request: Request<"status"> = {}, options?: CallOptions): Promise<Reply<"status">> {
    return this.call({"method":"GET","path":"/v1/status","repeatable":"always"}, request, options);
  }

  /** Removes the text of expired episodes now, and what was to be forgotten by now. */
  sweep(request: Request<"sweep"> = {}, options?: CallOptions): Promise<Reply<"sweep">> {
    return this.call({"method":"POST","path":"/v1/store/sweep","repeatable":"never"}, request, options);
  }

  /** Lists erasures and changes of keys, newest first. */
  audit(request: Request<"audit"> = {}, options?: CallOptions): Promise<Reply<"audit">> {
    return this.call({"method":"GET","path":"/v1/audit","repeatable":"always"}, request, options);
  }
}
