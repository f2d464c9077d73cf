import assert from "node:assert/strict";
import { test } from "node:test";

import { generateText, jsonSchema, simulateReadableStream, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";

import { withMemory } from "../dist/ai.js";
import { Memory } from "../dist/index.js";
import { url } from "./server.js";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const ending = (part) => ({ usage, finishReason: { unified: part.type === "text" ? "stop" : "tool-calls" } });

/** A model that gives these parts in turn, whole or streamed. */
function scripted(...parts) {
  const prompts = [];
  const next = ({ prompt }) => parts[prompts.push(prompt) - 1];
  const deltas = ({ text }) => [...text].map((delta) => ({ type: "text-delta", id: "t", delta }));
  const model = new MockLanguageModelV3({
    async doGenerate(call) {
      const part = next(call);
      return { content: [part], warnings: [], ...ending(part) };
    },
    async doStream(call) {
      const part = next(call);
      const body =
        part.type === "text"
          ? [{ type: "text-start", id: "t" }, ...deltas(part), { type: "text-end", id: "t" }]
          : [part];
      return { stream: simulateReadableStream({ chunks: [...body, { type: "finish", ...ending(part) }] }) };
    },
  });
  return { model, prompts };
}

for (const run of [generateText, streamText]) {
  test(`${run.name} is primed, and a tool loop is stored once`, async () => {
    const entity = new Memory({ url }).entity(run.name);
    await entity.remember({ episodes: [{ content: "I live in Porto." }], wait: "consolidated" });
    const call = { type: "tool-call", toolCallId: "1", toolName: "weather", input: '{ "city": "Porto" }' };
    const { model, prompts } = scripted(call, { type: "text", text: "Sunny." });
    const result = await run({
      model: wrapLanguageModel({ model, middleware: withMemory(entity, { session: "today" }) }),
      system: "Be brief.",
      prompt: "Weather here?",
      tools: { weather: tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => ({ degrees: 21 }) }) },
      stopWhen: stepCountIs(3),
    });
    assert.equal(await result.text, "Sunny.");
    assert.equal(prompts[0][0].content, "Be brief.");
    assert.match(prompts[0][1].content, /lives in Porto/);
    const stored = (await entity.episodes({ session: "today" })).episodes.map((episode) => episode.content);
    assert.deepEqual(stored, ["Weather here?", 'weather({"city":"Porto"})', '{"degrees":21}', "Sunny."]);
  });
}

test("a reply that breaks off with no error is marked", async () => {
  const entity = new Memory({ url }).entity("broken off");
  const chunks = [
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: "Half a" },
    { type: "finish", usage, finishReason: { unified: "other" } },
  ];
  const model = new MockLanguageModelV3({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
  await streamText({ model: wrapLanguageModel({ model, middleware: withMemory(entity) }), prompt: "Hello" }).text;
  assert.deepEqual(
    (await entity.episodes()).episodes.map((episode) => episode.outcome),
    [null, "incomplete"],
  );
});
