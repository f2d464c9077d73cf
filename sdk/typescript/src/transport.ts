// One call over HTTP: its timeout, its retries and its errors.

import type { Code, operations } from "./generated/schema.js";
import { repeatable } from "./repeat.js";

export interface Options {
  /** The server's address; `http://127.0.0.1:7377` by default. */
  url?: string;
  /** Needed once the server has keys. */
  apiKey?: string;
  /** For each attempt; 30 seconds by default. 0 means none. */
  timeoutMs?: number;
  /** How many times a call is sent again, where that cannot write twice; 2 by default. */
  retries?: number;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : unknown;
type Part<T, Name extends string> = Name extends keyof T ? NonNullable<T[Name]> : unknown;
type Parameters<Id extends keyof operations> = operations[Id]["parameters"];

/** The fields of an operation, wherever HTTP carries them. */
export type Request<Id extends keyof operations> = Json<Part<operations[Id], "requestBody">> &
  Part<Parameters<Id>, "query"> &
  Omit<Part<Parameters<Id>, "path">, "entity">;
export type Reply<Id extends keyof operations> = Json<operations[Id]["responses"][200]>;

export interface Route {
  method: string;
  path: string;
  /** The operation's `x-repeatable` in the OpenAPI document. */
  repeatable: "always" | "with_external_ids" | "never";
}

export type Fields = Record<string, unknown>;

/** A failure. `code` is the server's, or else `timeout` or `connection`. */
export class RetentioError extends Error {
  override readonly name = "RetentioError";

  constructor(
    readonly code: Code | "timeout" | "connection",
    message: string,
    /** The HTTP status, if there was a reply. */
    readonly status?: number,
    readonly retryAfterMs?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const DEFAULT_URL = "http://127.0.0.1:7377";
const LONGEST_WAIT_MS = 30_000;

export abstract class Caller {
  // Private to the runtime too, so that logging a client does not show its key.
  readonly #options: Options;
  readonly #path: Fields;

  protected constructor(options: Options, path: Fields = {}) {
    this.#options = options;
    this.#path = path;
  }

  protected async call<T>(route: Route, request: object, options: CallOptions = {}): Promise<T> {
    const [fields, mayRepeat] = repeatable(route, request as Fields);
    const [url, body] = this.#encode(route, { ...fields, ...this.#path });
    for (let attempt = 0; ; attempt++) {
      try {
        return (await this.#send(route.method, url, body, options)) as T;
      } catch (error) {
        if (!(error instanceof RetentioError) || attempt >= (this.#options.retries ?? 2)) throw error;
        // Not `overloaded`: a node can run out of connections to the store after it has written.
        const wasNotBegun = error.code === "rate_limited";
        const mayPass = error.status === undefined || [502, 503, 504].includes(error.status);
        const wait = error.retryAfterMs ?? 200 * 2 ** attempt * (1 + Math.random());
        if (!(wasNotBegun || (mayPass && mayRepeat)) || wait > LONGEST_WAIT_MS) throw error;
        await sleep(wait, options.signal);
      }
    }
  }

  #encode(route: Route, fields: Fields): [URL, string | undefined] {
    const rest = new Map(Object.entries(fields));
    const path = route.path.replace(/{(\w+)}/g, (_, name: string) => {
      const value = rest.get(name);
      rest.delete(name);
      // A URL would lose such a segment, and the call would reach another route.
      if (typeof value !== "string" || ["", ".", ".."].includes(value)) {
        throw new RetentioError("invalid_input", `${name}: give text that is not empty, "." or ".."`);
      }
      return encodeURIComponent(value);
    });
    const server = this.#options.url ?? DEFAULT_URL;
    if (!/^https?:\/\//i.test(server) || !URL.canParse(server)) {
      throw new RetentioError("invalid_config", `url: give the server's address, such as ${DEFAULT_URL}`);
    }
    const url = new URL(server.replace(/\/+$/, "") + path);
    if (route.method !== "GET" && route.method !== "DELETE") return [url, JSON.stringify(Object.fromEntries(rest))];
    for (const [name, value] of rest) {
      for (const item of [value ?? []].flat()) {
        const plain = item instanceof Date ? item.toISOString() : item;
        url.searchParams.append(name, typeof plain === "string" ? plain : JSON.stringify(plain));
      }
    }
    return [url, undefined];
  }

  async #send(method: string, url: URL, body: string | undefined, options: CallOptions): Promise<unknown> {
    const { apiKey, fetch: send = fetch } = this.#options;
    const timeoutMs = options.timeoutMs ?? this.#options.timeoutMs ?? 30_000;
    const timeout = timeoutMs > 0 ? AbortSignal.timeout(timeoutMs) : undefined;
    const signal = AbortSignal.any([timeout, options.signal].filter((given) => given !== undefined));
    const headers = { "Content-Type": "application/json", ...(apiKey ? { Authorization: `Bearer ${apiKey}` } : {}) };
    let response: Response, text: string;
    try {
      response = await send(url, { method, headers, body, signal, redirect: "error" });
      text = await response.text();
    } catch (cause) {
      options.signal?.throwIfAborted();
      const [code, problem] = timeout?.aborted
        ? (["timeout", `did not answer in ${timeoutMs} ms`] as const)
        : (["connection", "cannot be reached; is `retentio serve` running?"] as const);
      throw new RetentioError(code, `${url.origin} ${problem}`, undefined, undefined, { cause });
    }
    const reply = parse(text);
    if (response.ok && reply) return reply;
    const wait = Number(response.headers.get("Retry-After") ?? NaN) * 1000;
    const detail = reply?.detail ?? `${url.origin} answered ${response.status}, and not as Retentio does`;
    throw new RetentioError(reply?.code ?? "internal", detail, response.status, Number.isNaN(wait) ? undefined : wait);
  }
}

function parse(text: string): { code?: Code; detail?: string } | undefined {
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}

function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
}
