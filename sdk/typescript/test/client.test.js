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
  await ana.remember({ content: "I live in Leeds.", time: "2024-05-01", wait: "consolidated" });
  assert.deepEqual((await ana.facts({ as_of: new Date("2020-01-01") })).facts, []);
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

test("the ids that the client adds change nothing else", async () => {
  const bo = memory.entity("bo");
  const facts = ["tea", "rain"].map((object) => ({ predicate: "likes", object }));
  await bo.forget({ fact: (await bo.writeFacts({ facts })).facts[0].id });
  assert.equal((await bo.facts()).facts.length, 1);

  const named = { facts, external_id: "form-1", episode: { content: "Likes tea and rain." } };
  await bo.writeFacts(named);
  assert.equal((await bo.writeFacts(named)).episodes[0].duplicate, true);
});

test("a write that cannot be made safe is not sent again", async () => {
  const fetch = losingTheFirstReply();
  const write = new Memory({ url, fetch }).entity("once").remember({ messages: [{ role: "user", content: "Hi" }] });
  await assert.rejects(write, { code: "connection" });
  assert.equal(fetch.sent, 1);
});

test("a write with no ids is sent again only if the server cannot have begun it", async () => {
  for (const [status, code, attempts] of [
    [429, "rate_limited", 3],
    [503, "overloaded", 1],
  ]) {
    let sent = 0;
    const fetch = async () => (sent++, Response.json({ code }, { status, headers: { "Retry-After": "0" } }));
    await assert.rejects(new Memory({ url, fetch }).entity("ana").feedback({ id: "ep_1" }), { code });
    assert.equal(sent, attempts);
  }
});

test("a call times out, can be aborted, and never strays to another route", async () => {
  const fetch = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  await assert.rejects(new Memory({ url, fetch, timeoutMs: 5, retries: 0 }).status(), { code: "timeout" });
  await assert.rejects(memory.status({}, { signal: AbortSignal.abort() }), { name: "AbortError" });
  await assert.rejects(memory.entity("ana").forgetEpisode({ id: ".." }), { code: "invalid_input" });
  await assert.rejects(new Memory({ url: "localhost:7377" }).status(), { code: "invalid_config" });
  assert.doesNotMatch(inspect(new Memory({ apiKey: "hush" }).entity("ana")), /hush/);
});

test("the first snippet of each page runs", async () => {
  for (const page of ["sdk/typescript/README.md", "README.md", "docs/agent.md", "docs/typescript.md"]) {
    const [, snippet] = (await readFile(here(`../../../${page}`), "utf8")).match(/```ts\n(.*?)```/s);
    assert.match(await node("--input-type=module", "--eval", snippet.replace("http://127.0.0.1:7377", url)), /Porto/);
  }
});

test("the example runs", async () => {
  assert.match(await node("--import=tsx", "../../examples/assistant.ts"), /vegetarian/);
});
