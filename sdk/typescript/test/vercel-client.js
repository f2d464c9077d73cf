// The Vercel AI SDK with its default API, given only a base URL and a key. tests/python/test_clients.py runs it.

import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText } from "ai";

const [baseURL, apiKey] = process.argv.slice(2);
const model = createOpenAI({ baseURL, apiKey })("any");
const messages = [];
for (const content of ["I live in Porto.", "Thanks.", "Bye."]) {
  messages.push({ role: "user", content });
  messages.push(...(await generateText({ model, messages })).response.messages);
}
console.log(await streamText({ model, system: "Be brief.", prompt: "Where do I live?" }).text);
