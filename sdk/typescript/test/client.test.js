import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { inspect, promisify } from "node:util";

import { Memory } from "../dist/index.js";
import { generate } from "../scripts/generate.js";
import { url } from "./server.js";

const memory = new Memory({ url });
const here = (path) => new URL(path, import.meta.url);
const node = async (...flags) =>
  (await promisify(execFile)("node", flags, { cwd: here(".."), env: { ...process.env, RETENTIO_URL: url } })).stdout;

/** A network that delivers every request, and loses the first reply. */
function losingTheFirstReply() {
  const network = async (...request) => {
    const response = await fetch(...request);
    if (++network.sent === 1) throw new TypeError("fetch failed");
    return response;
  };
  return Object.assign(network, { sent: 0 });
}

test("the generated code matches the server", async () => {
  for (const [name, text] of Object.entries(await generate(url))) {
    assert((await readFile(here(`../src/generated/${name}`), "utf8")) === text, `${name} is stale: npm run generate`);
  }
});

test("it remembers, recalls, corrects and forgets", async () => {
  const ana = memory.entity("team/ana é?");
  await ana.remember("The spare key is under the fern.");
  await ana.remember({ episodes: [{ content: "I live in Leeds." }], wait: "consolidated" });
  assert.match((await ana.recall("Where is the key?")).episodes[0].content, /fern/);
  const [fact] = (await ana.facts({ predicate: "lives_in", also: ["nobody"], history: true })).facts;
  await ana.correct({ id: fact.id, object: "York" });
  assert.match((await ana.context("Where do I live?")).text, /York/);
  await ana.forgetEntity();
  await assert.rejects(ana.describe(), { name: "RetentioError", code: "not_found", status: 404 });
});

test("a write whose reply is lost is stored once", async () => {
  for (const [id, write] of [
    ["episodes", (entity) => entity.remember("Hello")],
    ["facts", (entity) => entity.writeFacts({ facts: [{ predicate: "plan", object: "gold" }] })],
  ]) {
    const fetch = losingTheFirstReply();
    const { episodes } = await write(new Memory({ url, fetch }).entity(id));
    assert.deepEqual([fetch.sent, episodes[0].duplicate], [2, true]);
  }
});

test("a write that cannot be made safe is not sent again", async () => {
  const fetch = losingTheFirstReply();
  const write = new Memory({ url, fetch }).entity("once").remember({ messages: [{ role: "user", content: "Hi" }] });
  await assert.rejects(write, { code: "connection" });
  assert.equal(fetch.sent, 1);
});

test("a call times out, can be aborted, and never strays to another route", async () => {
  const fetch = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  await assert.rejects(new Memory({ url, fetch, timeoutMs: 5, retries: 0 }).status(), { code: "timeout" });
  await assert.rejects(memory.status({}, { signal: AbortSignal.abort() }), { name: "AbortError" });
  await assert.rejects(memory.entity("ana").forgetEpisode({ id: ".." }), { code: "invalid_input" });
  assert.doesNotMatch(inspect(new Memory({ apiKey: "hush" }).entity("ana")), /hush/);
});

test("the snippets in the READMEs run", async () => {
  for (const readme of ["../README.md", "../../../README.md"]) {
    const [, snippet] = (await readFile(here(readme), "utf8")).match(/```ts\n(.*?)```/s);
    assert.match(await node("--input-type=module", "--eval", snippet.replace("http://127.0.0.1:7377", url)), /Porto/);
  }
});

test("the example runs", async () => {
  assert.match(await node("--import=tsx", "../../examples/assistant.ts"), /vegetarian/);
});
