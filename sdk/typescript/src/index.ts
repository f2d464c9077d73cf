import { EntityOperations, TenantOperations } from "./generated/operations.js";
import type { Context, NewEpisode, Primed, Recall, Recalled, Remember, Remembered } from "./generated/schema.js";
import type { CallOptions, Options } from "./transport.js";

export type * from "./generated/types.js";
export { type CallOptions, type Options, RetentioError } from "./transport.js";

/** A Retentio server, as one key's tenant sees it. */
export class Memory extends TenantOperations {
  readonly #options: Options;

  constructor(options: Options = {}) {
    super(options);
    this.#options = options;
  }

  /** The memory of one user, customer or project. It comes into being with its first write. */
  entity(id: string): Entity {
    return new Entity(id, this.#options);
  }
}

/** One episode, and how to write it. */
export type OneEpisode = NewEpisode & Pick<Remember, "wait" | "on_conflict" | "restore_erased" | "deadline_ms">;

/** The memory of one user, customer or project. */
export class Entity extends EntityOperations {
  constructor(
    readonly id: string,
    options: Options = {},
  ) {
    super(options, { entity: id });
  }

  /** Stores a user's words, one episode, several, or a whole request: all of it or none. */
  override remember(
    what: string | OneEpisode | NewEpisode[] | Remember = {},
    options?: CallOptions,
  ): Promise<Remembered> {
    const given = typeof what === "string" ? { content: what } : what;
    if (Array.isArray(given)) return super.remember({ episodes: given }, options);
    if (!("content" in given)) return super.remember(given, options);
    const { wait, on_conflict, restore_erased, deadline_ms, ...episode } = given;
    return super.remember({ episodes: [episode], wait, on_conflict, restore_erased, deadline_ms }, options);
  }

  /** Finds the episodes and facts that bear on a query, best first. */
  override recall(query: string | Recall = {}, options?: CallOptions): Promise<Recalled> {
    return super.recall(typeof query === "string" ? { query } : query, options);
  }

  /** Writes what is worth knowing as text for a prompt, inside a token budget. */
  override context(query: string | Context = {}, options?: CallOptions): Promise<Primed> {
    return super.context(typeof query === "string" ? { query } : query, options);
  }
}
