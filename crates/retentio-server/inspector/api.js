// The public HTTP API. The key is kept for this tab only, and sent nowhere else.

import { ask, field, h } from "./dom.js";

const KEY = "retentio-key";
let asking;

/** Calls a route under /v1. A reply that is not a success is thrown, with the server's own words. A quiet call asks for no key. */
export async function call(method, path, { query = {}, body, isQuiet = false } = {}) {
  const url = new URL(`../v1${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== "") url.searchParams.set(name, value);
  }
  const isFile = body instanceof Blob;
  const key = sessionStorage.getItem(KEY);
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(url, { method, headers, body: isFile ? body : JSON.stringify(body) }).catch(() => {
    throw new Error("The server did not answer. Is `retentio serve` still running?");
  });
  const reply = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (response.status === 401 && !isQuiet && (await askForKey(key && reply.detail))) {
    return call(method, path, { query, body });
  }
  if (!response.ok) throw Object.assign(new Error(reply.detail), { code: reply.code });
  return reply;
}

/** The routes of one entity. */
export function entityApi(id) {
  const root = `/entities/${encodeURIComponent(id)}`;
  return {
    id,
    root,
    get: (path, query) => call("GET", root + path, { query }),
    watch: (path, query) => call("GET", root + path, { query, isQuiet: true }),
    post: (path, body = {}) => call("POST", root + path, { body }),
  };
}

/** The entity to which the key is bound, which the server names when it refuses the whole tenant. */
export function boundEntity(error) {
  const quoted = error.code === "forbidden" && error.message.match(/bound to the entity "(.*)";/)?.[1];
  if (!quoted) return undefined;
  const unescaped = (_, code, letter) => (code ? String.fromCodePoint(parseInt(code, 16)) : letter);
  return quoted.replaceAll(/\\(?:u\{(\w+)\}|(.))/g, unescaped);
}

export function askForKey(refusal, title = "This server needs a key") {
  const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  asking ??= ask({
    title,
    text: refusal || "Create one with `retentio keys create`. It is kept until you close this tab.",
    inputs: field("API key", input),
    verb: "Use this key",
    act: () => sessionStorage.setItem(KEY, input.value.trim()),
  }).finally(() => (asking = undefined));
  return asking;
}
